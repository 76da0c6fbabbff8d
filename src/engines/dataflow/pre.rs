//! Pre-conditions and accurate match: what must hold for a move to be accepted, and for it to change anything.
//!
//! Both are necessary conditions, so a move that fails them need not be tried. They see the move's own body only:
//! a thread may still undo the turn, and a turn that changes nothing still passes time (see `waits`).

use super::facts::{Evaluator, Facts};
use super::post::on_trying;
use super::solver::{Backward, backward};
use crate::model::program::*;

/// `None` is a condition that nothing meets.
#[derive(Clone)]
pub struct Needs {
    pub to_be_accepted: Option<Facts>,
    pub to_change_anything: Option<Facts>,
}

impl Needs {
    pub fn of(task: &Task, candidate: &Move) -> Needs {
        let eval = Evaluator::new(&task.domains);
        let exit = Needs { to_be_accepted: Some(Facts::default()), to_change_anything: None };
        backward(&mut Pre(eval, task.signature), &task.routines, &candidate.body, exit)
            .map(|facts| on_trying(task, eval, candidate, facts))
    }

    fn map(self, transfer: impl Fn(Facts) -> Option<Facts>) -> Needs {
        Needs {
            to_be_accepted: self.to_be_accepted.and_then(&transfer),
            to_change_anything: self.to_change_anything.and_then(&transfer),
        }
    }
}

struct Pre<'a>(Evaluator<'a>, &'a Signature);

impl Backward for Pre<'_> {
    type Fact = Needs;

    fn step(&mut self, stmt: &Stmt, after: Needs) -> Needs {
        match &stmt.kind {
            StmtKind::Guard(cond, _) => after.map(|facts| self.0.assume(facts, cond, true)),
            StmtKind::Set(var, value) => {
                let mut before = after.map(|mut facts| match facts.forget(*var) {
                    Some(wanted) => self.0.narrow(facts, value, &wanted),
                    None => Some(facts),
                });
                let lasts = self.1.roles[*var] != Role::Scratch;
                let changes_here = before.to_be_accepted.clone().filter(|_| lasts).and_then(|facts| match value {
                    Expr::Const(value) => self.0.assume(facts, &Cond::Is(*var, Values::one(*value)), false),
                    _ => Some(facts),
                });
                before.to_change_anything = Facts::either(before.to_change_anything, changes_here);
                before
            }
            _ => after,
        }
    }

    /// No script runs unless it has been woken, which counts as a change.
    fn settle(&mut self, _: &[Block], _: &Scripts, after: Needs) -> Needs {
        after.map(|_| Some(Facts::default()))
    }

    fn merge(&mut self, cond: Option<&Cond>, taken: Needs, passed: Needs) -> Needs {
        let under = |needs: Needs, truth: bool| match cond {
            Some(cond) => needs.map(|facts| self.0.assume(facts, cond, truth)),
            None => needs,
        };
        let (taken, passed) = (under(taken, true), under(passed, false));
        Needs {
            to_be_accepted: Facts::either(taken.to_be_accepted, passed.to_be_accepted),
            to_change_anything: Facts::either(taken.to_change_anything, passed.to_change_anything),
        }
    }
}
