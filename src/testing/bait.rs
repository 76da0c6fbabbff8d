//! Turns "which play gets to one of these statements?" into a question for the solver: a copy of the story sets a
//! flag there, and the flag is the goal.
//!
//! A refusal would undo its flag, so in the copy it ends the story instead, and the rest of its turn is skipped.

use super::targets::Target;
use crate::model::*;
use crate::source::Span;
use hashbrown::HashMap;
use std::collections::BTreeSet;

pub struct Baited {
    pub model: Model,
    /// That a turn which was kept has got to a target, and that one has been refused by a target.
    pub shown: Cond,
    pub refused: Cond,
}

pub fn bait(model: &Model, targets: &BTreeSet<Target>) -> Baited {
    let mut copy = model.clone();
    let (shown, refused) = (model.vars.len(), model.vars.len() + 1);
    let flag =
        |name: &str| Var { name: name.into(), kind: VarKind::State, min: 0, max: 1, initial: 0, span: Span::default() };
    copy.vars.extend(["(shown)", "(refused)"].map(flag));
    let mut baiter = Baiter { model, targets, shown, refused, may_refuse: HashMap::new() };
    let bodies = [&mut copy.start].into_iter().chain(&mut copy.routines);
    bodies.for_each(|body| *body = baiter.block(body, &mut false));
    copy.after_turn = model.after_turn.chunks(1).flat_map(|stage| baiter.block(stage, &mut false)).collect();
    for action in &mut copy.actions {
        let own_part = action.body.iter().take_while(|stmt| !matches!(stmt.kind, StmtKind::Settle(_))).count();
        let (own, scripts) = action.body.split_at(own_part);
        let mut body = baiter.block(own, &mut false);
        let set = Stmt { id: 0, span: action.span, kind: StmtKind::Set(shown, Expr::Const(1)) };
        body.extend(targets.contains(&Target::Action(action.span)).then_some(set));
        action.body = [&body, scripts].concat();
    }
    Baited { model: copy, shown: Cond::Is(shown, Values::one(1)), refused: Cond::Is(refused, Values::one(1)) }
}

struct Baiter<'a> {
    model: &'a Model,
    targets: &'a BTreeSet<Target>,
    shown: VarId,
    refused: VarId,
    may_refuse: HashMap<RoutineId, bool>,
}

impl Baiter<'_> {
    /// `may_be_over` says whether a target may have refused the turn by now.
    fn block(&mut self, block: &[Stmt], may_be_over: &mut bool) -> Block {
        let mut out = Vec::new();
        for stmt in block {
            let is_wanted = Target::of(stmt).is_some_and(|target| self.targets.contains(&target));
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
                StmtKind::Guard(cond, failure) => {
                    vec![stmt.with(StmtKind::Guard(Cond::any([cond.clone(), goes_on.negated()]), failure.clone()))]
                }
                StmtKind::Say(_) | StmtKind::Mark(_) => Vec::from_iter(is_wanted.then(|| set(self.shown, 1))),
                StmtKind::Set(var, Expr::Const(0)) if self.model.vars[*var].kind.is_temporary() => vec![stmt.clone()],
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
