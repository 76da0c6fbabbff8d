//! Post-conditions: what holds after a body that was neither refused nor faulted.

use super::facts::{Evaluator, Facts, Outcomes};
use super::solver::{Forward, forward};
use crate::model::program::*;

/// A condition in the code: its statement, and its arm if that is an `if`.
pub type TestId = (StmtId, usize);

pub struct Post<'a> {
    pub eval: Evaluator<'a>,
    /// Each assignment met that may change its variable, with the values that it may give.
    pub changes: Vec<(VarId, Values)>,
    /// How each condition met may go.
    pub tests: Vec<(TestId, Outcomes)>,
}

impl<'a> Post<'a> {
    pub fn new(eval: Evaluator<'a>) -> Post<'a> {
        Post { eval, changes: Vec::new(), tests: Vec::new() }
    }

    /// `None` if the body can never get to its end.
    pub fn of(&mut self, task: &Task, body: &[Stmt], entry: Facts) -> Option<Facts> {
        forward(self, &task.routines, body, entry)
    }
}

impl Forward for Post<'_> {
    type Fact = Facts;

    fn step(&mut self, stmt: &Stmt, before: Facts) -> Option<Facts> {
        match &stmt.kind {
            StmtKind::Set(var, value) => {
                let values = self.eval.values(&before, value);
                if values.only().is_none() || before.known(*var) != Some(&values) {
                    self.changes.push((*var, values.clone()));
                }
                Some(before.with(*var, values))
            }
            StmtKind::Guard(cond, _) => {
                let [passes, _] = self.split(stmt, 0, cond, before);
                passes
            }
            StmtKind::Assert(cond, _) => {
                self.split(stmt, 0, cond, before.clone());
                Some(before)
            }
            _ => Some(before),
        }
    }

    fn split(&mut self, stmt: &Stmt, arm: usize, cond: &Cond, before: Facts) -> [Option<Facts>; 2] {
        let ways = [self.eval.assume(before.clone(), cond, true), self.eval.assume(before, cond, false)];
        self.tests.push(((stmt.id, arm), Outcomes { can_hold: ways[0].is_some(), can_fail: ways[1].is_some() }));
        ways
    }

    fn join(&mut self, a: Facts, b: Facts) -> Facts {
        self.eval.join(a, &b)
    }

    fn forget(facts: &mut Facts, var: VarId) {
        facts.forget(var);
    }
}

/// What holds whenever a move can be tried; `None` if the player can never be where it exists.
pub fn on_trying(task: &Task, eval: Evaluator, candidate: &Move, facts: Facts) -> Option<Facts> {
    let facts = eval.assume(facts, &task.signature.playing(), true)?;
    eval.narrow(facts, &Expr::POSITION, &candidate.scope)
}
