//! What there is for transcripts to cover.

use crate::base::source::{Source, Span};
use crate::model::play::{Reply, Response};
use crate::model::*;
use std::collections::BTreeSet;

/// Each as it was written, however many copies a set or a function makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Action(Span),
    Text(Span),
    /// Any other body or branch. It is not reported on, but a generated test goes there.
    Part(PartId),
}

impl Target {
    pub fn of(stmt: &Stmt, model: &Model) -> Option<Target> {
        match &stmt.kind {
            StmtKind::Guard(Cond::Const(true), _) => None,
            StmtKind::Say(_) | StmtKind::Guard(_, Failure::Refusal(Some(_))) => {
                Some(Target::Text(model.origins[stmt.site]))
            }
            StmtKind::Mark(part) if *part != PAST_A_STOP => Some(Target::Part(*part)),
            _ => None,
        }
    }

    pub fn hit_by<'a>(reply: &'a Reply, model: &'a Model) -> impl Iterator<Item = Target> + 'a {
        let action = reply.ran.action.map(|action| Target::Action(model.actions[action].span));
        let run = reply.ran.marks.iter().map(|&(part, _)| Target::Part(part)).chain(action);
        let shown = reply.ran.speakers.iter().map(|&span| Target::Text(span));
        run.filter(|_| reply.response == Response::Accepted).chain(shown)
    }
}

/// Which of a story's actions have been accepted, and which of its texts shown, in some transcripts.
#[derive(Clone, Debug)]
pub struct Covered {
    /// How many actions the story declares.
    pub actions: usize,
    /// How many texts it has.
    pub texts: usize,
    pub(super) open: BTreeSet<Target>,
}

/// An action or a text that is not covered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// False for a text.
    pub is_an_action: bool,
    /// Where it is in [`crate::Story::source`].
    pub span: Span,
    /// How it begins.
    pub excerpt: String,
}

impl Covered {
    pub(crate) fn nothing(model: &Model, source: &Source) -> Covered {
        // An action that is there to say no is covered by its text.
        let refuses = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Guard(Cond::Const(false), _));
        let acceptable = model.actions.iter().filter(|action| !action.body.iter().any(refuses));
        let mut open: BTreeSet<Target> = acceptable.map(|action| Target::Action(action.span)).collect();
        for body in model.bodies() {
            walk(body, &[], &mut |stmt| {
                open.extend(Target::of(stmt, model).filter(|_| !source.is_standard(model.origins[stmt.site])))
            });
        }
        Covered::none_of(open)
    }

    pub(crate) fn none_of(open: BTreeSet<Target>) -> Covered {
        let count = |is_wanted: fn(&&Target) -> bool| open.iter().filter(is_wanted).count();
        let (actions, texts) =
            (count(|target| matches!(target, Target::Action(_))), count(|target| matches!(target, Target::Text(_))));
        Covered { actions, texts, open }
    }

    pub(crate) fn cover(&mut self, target: Target) {
        self.open.remove(&target);
    }

    /// Those that are left, the actions first.
    pub fn gaps(&self, source: &Source) -> Vec<Gap> {
        self.open.iter().filter_map(|&target| Gap::of(target, source)).collect()
    }
}

impl Gap {
    pub(crate) fn of(target: Target, source: &Source) -> Option<Gap> {
        const LONGEST: usize = 70;
        let (Target::Action(span) | Target::Text(span)) = target else { return None };
        let (written, is_an_action) = (source.slice(span), target == Target::Action(span));
        let text = &written[written.find('"').filter(|_| !is_an_action && !source.is_ink()).unwrap_or(0)..];
        let mut excerpt: String = text.chars().take(LONGEST).take_while(|&letter| letter != '\n').collect();
        excerpt.extend((excerpt.len() < text.len()).then_some('…'));
        Some(Gap { is_an_action, span, excerpt })
    }
}
