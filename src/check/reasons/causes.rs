//! Tells the actions that are fatal in themselves from those that a deadline or a shared statement makes so, by
//! checking the story again without each suspect.

use crate::check::errors::dead_end::{Fatal, is_fatal};
use crate::check::survey::Survey;
use crate::check::witness::Shown;
use crate::check::{Cause, Checker};
use crate::model::*;
use crate::source::Span;
use crate::symbolic::EMPTY;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Blame<'a> {
    causes: BTreeMap<Span, Cause>,
    /// The story without the first cause found, and what is fatal even there.
    without: Option<(Survey<'a>, Fatal)>,
}

impl<'a> Blame<'a> {
    pub(in crate::check) fn of(checker: &Checker<'a>, survey: &Survey, fatal: &Fatal) -> Blame<'a> {
        const MOST_SUSPECTS: usize = 24;
        let mut blame = Blame::default();
        for suspect in suspects(checker, &survey.task, fatal).into_iter().take(MOST_SUSPECTS) {
            let open: Vec<Span> =
                fatal.rules.keys().copied().filter(|declaration| !blame.causes.contains_key(declaration)).collect();
            if open.len() < 2 {
                break;
            }
            let is_innocent = |stmt: &Stmt| {
                stmt.span != suspect.span || !lasts(checker.model, stmt) && !is_thread(checker.model, stmt.span)
            };
            let task = Task::win(checker.model).rewritten(|block| filtered(block, &is_innocent));
            let budget = checker
                .budget
                .share(4 * survey.explorer.budget.spent() + (1 << 20), 0.2)
                .beside(survey.explorer.bytes());
            let Ok(mut other) = checker.full_survey(&task, budget) else {
                continue;
            };
            let Some(still) = Fatal::of(&mut other).ok().filter(|_| other.won != EMPTY) else { continue };
            let cleared: Vec<Span> =
                open.into_iter().filter(|declaration| !still.rules.contains_key(declaration)).collect();
            if cleared.len() >= 2 {
                blame.causes.extend(cleared.into_iter().map(|declaration| (declaration, suspect.clone())));
                other.explorer.budget.extend_to(checker.budget);
                blame.without.get_or_insert((other, still));
            }
        }
        blame
    }

    pub fn cause_of(&self, declaration: Span) -> Option<Cause> {
        self.causes.get(&declaration).cloned()
    }

    /// For an action that is fatal in itself, a replay that shows why, and not merely that it takes time.
    pub(in crate::check) fn own_example(
        &mut self,
        checker: &Checker<'a>,
        survey: &Survey,
        declaration: Span,
    ) -> Option<Shown<'a>> {
        let (other, still) = self.without.as_mut().filter(|(_, still)| still.rules.contains_key(&declaration))?;
        still.show(checker, other, declaration).ok().filter(|shown| is_fatal(survey, shown))
    }
}

/// Whether a statement makes a change that can outlast its turn.
fn lasts(model: &Model, stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Set(var, _) if !model.vars[var].kind.is_temporary())
}

fn is_thread(model: &Model, span: Span) -> bool {
    model.parts.iter().any(|part| part.span == span && part.kind == PartKind::Thread)
}

/// The threads that matter, the assignments that several fatal actions share, and the timers that matter.
fn suspects(checker: &Checker, task: &Task, fatal: &Fatal) -> Vec<Cause> {
    let model = checker.model;
    let on_line = |what: &str, span: Span| Cause { name: format!("the {what} on line {}", checker.line(span)), span };
    let is_thread = |part: &&Part| part.kind == PartKind::Thread;
    let matters = |part: &&Part| {
        let mut stages = model.after_turn.chunks(1).filter(|stage| stage[0].span == part.span);
        stages.any(|stage| {
            task.writes(stage).iter().any(|&var| task.domains[var].only().is_none())
                || task.after_turn.iter().any(|kept| kept.id == stage[0].id)
        })
    };
    let threads = model.parts.iter().filter(is_thread).filter(matters).map(|part| on_line("thread", part.span));

    let mut users: BTreeMap<Span, BTreeSet<Span>> = BTreeMap::new();
    for candidate in &task.moves {
        let declaration = model.actions[candidate.action].span;
        walk(&candidate.body, &task.routines, &mut |stmt| {
            if lasts(model, stmt) && fatal.rules.contains_key(&declaration) {
                users.entry(stmt.span).or_default().insert(declaration);
            }
        });
    }
    let shared = users.into_iter().filter(|(_, users)| users.len() >= 2).map(|(span, _)| on_line("statement", span));
    let timers = model
        .vars
        .iter()
        .zip(&task.domains)
        .filter(|(var, domain)| var.kind == VarKind::Timer && domain.only().is_none());
    threads
        .chain(shared)
        .chain(timers.map(|(var, _)| Cause { name: format!("the timer `{}`", var.name), span: var.span }))
        .collect()
}
