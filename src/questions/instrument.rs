//! Turns "which play gets to one of these statements?" into a question for the solver: a copy of the story sets a
//! flag there, and the flag is the goal.
//!
//! A guard that fails would undo its flag, so in the copy it ends the story instead, and the rest of its turn is skipped.

use super::solve::{Goal, Question, Shortcuts, Solution, solve_with};
use crate::base::budget::Budget;
use crate::base::source::Span;
use crate::model::play::Game;
use crate::model::*;
use hashbrown::HashMap;

/// What a play is to get to.
pub struct Wanted<'a> {
    /// A text, a mark or an assignment that is run, or a guard or an `assert` that fails.
    pub statement: &'a dyn Fn(&Stmt) -> bool,
    /// An action that is accepted.
    pub action: &'a dyn Fn(ActionId) -> bool,
    /// Whether a mark counts even in a turn that is then undone.
    pub even_if_undone: bool,
    /// Whether the turn may end the story.
    pub may_end: bool,
}

impl Wanted<'_> {
    pub const NOTHING: Self =
        Wanted { statement: &|_| false, action: &|_| false, even_if_undone: false, may_end: true };
}

/// A path of the solution holds only the turns after `from`. In the story itself, the last may be undone.
pub fn reach(model: &Model, wanted: &Wanted, from: Option<&State>, shortcuts: Shortcuts, budget: &Budget) -> Solution {
    let copy = instrumented(model, wanted);
    let [shown, refused] = [0, 1].map(|offset| Cond::Is(model.vars.len() + offset, Values::one(1)));
    let goal = Cond::any([refused, if wanted.may_end { shown } else { Cond::all([shown, model.playing()]) }]);
    let from = from.map(|state| Game::at(&copy, [state, &[0, 0][..]].concat()));
    let question = Question { goal: Some(Goal(goal)), from: from.as_ref(), ..Question::default() };
    solve_with(&copy, &question, shortcuts, budget).unwrap_or_default()
}

fn instrumented(model: &Model, wanted: &Wanted) -> Model {
    let mut copy = model.clone();
    let (shown, refused) = (model.vars.len(), model.vars.len() + 1);
    let flag =
        |name: &str| Var { name: name.into(), kind: VarKind::State, min: 0, max: 1, initial: 0, span: Span::default() };
    copy.vars.extend(["(shown)", "(refused)"].map(flag));
    copy.sign();
    let mut instrumenter = Instrumenter { model, wanted, shown, refused, may_refuse: HashMap::new() };
    let bodies = [&mut copy.start].into_iter().chain(&mut copy.routines);
    bodies.for_each(|body| *body = instrumenter.block(body, &mut false));
    copy.after_turn = model.after_turn.chunks(1).flat_map(|stage| instrumenter.block(stage, &mut false)).collect();
    for (id, action) in copy.actions.iter_mut().enumerate() {
        let own_part = action.body.iter().take_while(|stmt| !matches!(stmt.kind, StmtKind::Settle(_))).count();
        let (own, scripts) = action.body.split_at(own_part);
        let mut body = instrumenter.block(own, &mut false);
        if (wanted.action)(id) {
            body.push(Stmt::ghost(StmtKind::Set(shown, Expr::Const(1))));
        }
        action.body = [&body, scripts].concat();
    }
    copy
}

struct Instrumenter<'a> {
    model: &'a Model,
    wanted: &'a Wanted<'a>,
    shown: VarId,
    refused: VarId,
    may_refuse: HashMap<RoutineId, bool>,
}

impl Instrumenter<'_> {
    /// `may_be_over` says whether a wanted guard may have undone the turn by now.
    fn block(&mut self, block: &[Stmt], may_be_over: &mut bool) -> Block {
        let mut out = Vec::new();
        for stmt in block {
            let is_wanted = (self.wanted.statement)(stmt);
            let set = |var, value| stmt.with(StmtKind::Set(var, Expr::Const(value)));
            let is_over = Cond::Is(self.refused, Values::one(1));
            let goes_on = if *may_be_over { is_over.negated() } else { Cond::Const(true) };
            let only_if = |cond: Cond, body: Block| match cond {
                Cond::Const(true) => body,
                Cond::Const(false) => Vec::new(),
                cond => vec![stmt.with(StmtKind::If(vec![(cond, body)], Vec::new()))],
            };
            out.extend(match &stmt.kind {
                StmtKind::Guard(cond, _) if is_wanted => {
                    *may_be_over = true;
                    only_if(
                        Cond::all([goes_on, cond.negated()]),
                        vec![set(self.refused, 1), set(self.model.ending, LOST)],
                    )
                }
                StmtKind::Mark(_) if is_wanted && self.wanted.even_if_undone => {
                    *may_be_over = true;
                    only_if(goes_on, vec![set(self.refused, 1), set(self.model.ending, LOST)])
                }
                StmtKind::Assert(cond, _) if is_wanted => only_if(cond.negated(), vec![set(self.shown, 1)]),
                StmtKind::Guard(cond, failure) => {
                    vec![stmt.with(StmtKind::Guard(Cond::any([cond.clone(), goes_on.negated()]), failure.clone()))]
                }
                StmtKind::Say(_) | StmtKind::Mark(_) => Vec::from_iter(is_wanted.then(|| set(self.shown, 1))),
                StmtKind::Set(var, Expr::Const(0)) if self.model.vars[*var].kind.is_temporary() => vec![stmt.clone()],
                StmtKind::Set(..) if is_wanted => only_if(goes_on, vec![stmt.clone(), set(self.shown, 1)]),
                StmtKind::Set(..) => only_if(goes_on, vec![stmt.clone()]),
                StmtKind::Call(routine) => {
                    *may_be_over |= self.may_refuse(*routine);
                    only_if(goes_on, vec![stmt.clone()])
                }
                _ => {
                    let (mut copy, before) = (stmt.clone(), *may_be_over);
                    for branch in copy.blocks_mut() {
                        let mut after = before;
                        *branch = self.block(branch, &mut after);
                        *may_be_over |= after;
                    }
                    vec![copy]
                }
            });
        }
        out
    }

    fn may_refuse(&mut self, routine: RoutineId) -> bool {
        if !self.may_refuse.contains_key(&routine) {
            let mut may_be_over = false;
            self.block(&self.model.routines[routine], &mut may_be_over);
            self.may_refuse.insert(routine, may_be_over);
        }
        self.may_refuse[&routine]
    }
}
