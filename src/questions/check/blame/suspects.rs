//! What can be to blame for a dead end.

use super::Verdict;
use super::clock::{Clock, Step, find_steps};
use crate::base::source::Span;
use crate::model::*;
use crate::questions::check::{Blame, Checker};
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Suspect {
    Start,
    /// A declaration, by the first action that is made of it.
    Action(ActionId),
    /// A timer or a timeline.
    Timer(VarId),
    /// By its place in [`Model::after_turn`].
    Thread(usize),
    Script(ScriptId),
    /// A rule or a hook, by the waiver that marks it. Without a mark it is just a part of the action.
    Marked(usize),
}

pub struct Suspects {
    /// The clocks, the longest first, and then the threads that are no clocks.
    pub holdable: Vec<Suspect>,
    pub(super) is_a_background: OnceLock<bool>,
    clocks: IndexMap<Suspect, Clock>,
    /// The statements that are left out to hold a suspect back.
    statements: HashMap<StmtId, Suspect>,
    /// For each action, the first of its declaration.
    declarations: Vec<ActionId>,
}

impl Suspect {
    pub fn span(self, model: &Model) -> Span {
        match self {
            Suspect::Start => model.start_span,
            Suspect::Action(action) => model.actions[action].span,
            Suspect::Timer(var) => model.vars[var].span,
            Suspect::Thread(stage) => model.origins[model.after_turn[stage].site],
            Suspect::Script(script) => model.scripts[script].span,
            Suspect::Marked(waiver) => model.waivers[waiver].span,
        }
    }

    /// Whether it runs within a piece of a turn, and can take the blame from that piece.
    pub fn is_an_accomplice(self) -> bool {
        matches!(self, Suspect::Script(_) | Suspect::Marked(_))
    }
}

impl Suspects {
    pub fn of(model: &Model) -> Suspects {
        let (mut clocks, mut statements, mut threads) = (IndexMap::new(), HashMap::new(), Vec::new());
        let mut wound: Vec<Vec<Value>> = model.vars.iter().map(|var| vec![var.initial]).collect();
        for body in model.bodies().filter(|_| !model.after_turn.is_empty()) {
            walk(body, &[], &mut |stmt| match stmt.kind {
                StmtKind::Set(var, Expr::Const(value)) if model.vars[var].kind.is_number() => wound[var].push(value),
                _ => {}
            });
        }
        let has_timers = model.signature.roles.contains(&Role::Timer);
        for (index, stage) in model.after_turn.chunks(1).enumerate() {
            let mut steps = Vec::new();
            find_steps(model, stage, &mut Vec::new(), &mut steps);
            let clock = |step: &Step| Clock::of(model, step, &wound[step.var]);
            if index == 0 && has_timers {
                for step in steps.iter().filter(|step| model.vars[step.var].kind == VarKind::Timer) {
                    statements.insert(step.id, Suspect::Timer(step.var));
                    clocks.insert(Suspect::Timer(step.var), clock(step));
                }
                continue;
            }
            statements.insert(stage[0].id, Suspect::Thread(index));
            match steps.iter().find(|step| step.is_one_way(model, stage)) {
                Some(step) => _ = clocks.insert(Suspect::Thread(index), clock(step)),
                None => threads.push(Suspect::Thread(index)),
            }
        }
        for (id, script) in model.scripts.iter().enumerate().filter(|(_, script)| script.kind != ScriptKind::With) {
            // The first statement only takes it out of the queue.
            statements.extend(model.routines[script.routine].get(1).map(|body| (body.id, Suspect::Script(id))));
        }
        let marked = model
            .waivers
            .iter()
            .enumerate()
            .flat_map(|(waiver, own)| own.copies.iter().map(move |copy| (waiver, &copy.1)));
        let marked: HashMap<StmtId, usize> =
            marked.flat_map(|(waiver, ids)| ids.clone().map(move |id| (id, waiver))).collect();
        for body in model.bodies().filter(|_| !marked.is_empty()) {
            walk(body, &[], &mut |stmt| match (&stmt.kind, marked.get(&stmt.id)) {
                (StmtKind::Set(var, _), Some(&waiver)) if !model.vars[*var].kind.is_temporary() => {
                    statements.insert(stmt.id, Suspect::Marked(waiver));
                }
                _ => {}
            });
        }
        let mut declarations: Vec<ActionId> = Vec::new();
        for same in model.actions.chunk_by(|a, b| a.span == b.span) {
            declarations.extend(std::iter::repeat_n(declarations.len(), same.len()));
        }
        clocks.sort_by_cached_key(|_, clock| std::cmp::Reverse(clock.length(model)));
        let holdable = clocks.keys().copied().chain(threads).collect();
        Suspects { holdable, is_a_background: OnceLock::new(), clocks, statements, declarations }
    }

    /// All that a finding can be about.
    pub fn all(&self, model: &Model) -> impl Iterator<Item = Suspect> {
        let actions = model.playable().filter(|&action| self.declarations[action] == action).map(Suspect::Action);
        let scripts = self.accomplices(model).into_iter().filter(|suspect| matches!(suspect, Suspect::Script(_)));
        let start = if model.start.is_empty() { None } else { Some(Suspect::Start) };
        self.holdable.iter().copied().chain(actions).chain(scripts).chain(start)
    }

    /// Those with marks come first, and then the scripts in the order of the text.
    pub fn accomplices(&self, model: &Model) -> Vec<Suspect> {
        let marked = (0..model.waivers.len()).filter(|&waiver| !model.waivers[waiver].copies.is_empty());
        let scripts = (0..model.scripts.len()).filter(|&script| model.scripts[script].kind != ScriptKind::With);
        let mut all: Vec<Suspect> = marked.map(Suspect::Marked).chain(scripts.map(Suspect::Script)).collect();
        all.sort_by_key(|&suspect| self.waiver(model, suspect).is_none());
        all
    }

    /// The marked threads and scripts that are no clocks. A clock may strand a player only through one of them.
    pub fn agents(&self, model: &Model) -> Vec<Suspect> {
        let scripts = self.accomplices(model).into_iter().filter(|suspect| matches!(suspect, Suspect::Script(_)));
        let threads = self.holdable.iter().copied().filter(|&suspect| self.clock(suspect).is_none());
        threads.chain(scripts).filter(|&suspect| self.waiver(model, suspect).is_some()).collect()
    }

    pub fn of_action(&self, action: ActionId) -> Suspect {
        Suspect::Action(self.declarations[action])
    }

    /// Who answers for a stage as a whole.
    pub fn of_stage(&self, stage: usize) -> Suspect {
        let timer = self.holdable.iter().copied().find(|own| stage == 0 && matches!(own, Suspect::Timer(_)));
        timer.unwrap_or(Suspect::Thread(stage))
    }

    pub fn of_statement(&self, stmt: &Stmt) -> Option<Suspect> {
        self.statements.get(&stmt.id).copied()
    }

    pub fn clock(&self, suspect: Suspect) -> Option<&Clock> {
        self.clocks.get(&suspect)
    }

    pub fn is_a_clock(&self, var: VarId) -> bool {
        self.clocks.values().any(|clock| clock.var == var)
    }

    /// How many values a clock has.
    pub fn length(&self, model: &Model, suspect: Suspect) -> u64 {
        self.clock(suspect).map_or(0, |clock| clock.length(model))
    }

    /// Those that might be blamed for starting a clock: the pieces of a turn that can, and their scripts.
    pub fn starters(&self, model: &Model, suspect: Suspect) -> Vec<Suspect> {
        let Some(clock) = self.clock(suspect).filter(|clock| !clock.wound.is_empty()) else { return Vec::new() };
        let actions = model.playable().map(|action| (self.of_action(action), &model.actions[action].body[..]));
        let stages = model.after_turn.chunks(1).enumerate().map(|(stage, code)| (self.of_stage(stage), code));
        let mut starters = IndexSet::new();
        for (piece, code) in actions.chain(stages).filter(|(_, code)| clock.can_be_started_by(model, code)) {
            starters.insert(piece);
            walk(code, &model.routines, &mut |stmt| {
                starters.extend(self.of_statement(stmt).filter(|own| own.is_an_accomplice()))
            });
        }
        starters.into_iter().collect()
    }

    pub fn waiver(&self, model: &Model, suspect: Suspect) -> Option<usize> {
        match suspect {
            Suspect::Marked(waiver) => Some(waiver),
            _ => model.waivers.iter().position(|waiver| waiver.declarations.contains(&suspect.span(model))),
        }
    }

    /// The verdict on a suspect for what it did itself, and not for the time that it took.
    pub fn for_its_deed(&self, model: &Model, suspect: Suspect) -> Verdict {
        let blame = if matches!(suspect, Suspect::Action(_) | Suspect::Start) { Blame::Action } else { Blame::Event };
        self.waiver(model, suspect).map_or(Verdict::Blamed(suspect, blame), Verdict::Waived)
    }
}

impl Checker<'_> {
    pub fn name(&self, suspect: Suspect) -> String {
        let (model, span) = (self.model, suspect.span(self.model));
        match suspect {
            Suspect::Start => "`start`".into(),
            Suspect::Action(action) => match model.actions[action].home {
                Some(room) => format!("{} in `{}`", self.declared(span), model.things[room].name),
                None => self.declared(span),
            },
            Suspect::Timer(var) => {
                let is_a_timeline = model.vars.get(var + 1).is_some_and(|next| next.kind == VarKind::Pace);
                format!("the {} `{}`", if is_a_timeline { "timeline" } else { "timer" }, model.vars[var].name)
            }
            Suspect::Thread(_) => format!("the thread on line {}", self.line(span)),
            Suspect::Script(_) => format!("the script on line {}", self.line(span)),
            Suspect::Marked(_) => format!("the rule on line {}", self.line(span)),
        }
    }
}
