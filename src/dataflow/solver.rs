//! The one dataflow solver. Bodies have no loops, so a single walk in either direction is the fixed point;
//! an analysis supplies only its facts and how statements change them. Calls are followed in their context.

use crate::model::{Block, Cond, Stmt, StmtKind};

pub trait Forward {
    type Fact: Clone;
    /// The fact after a statement that has no blocks; `None` if nothing gets past it.
    fn step(&mut self, stmt: &Stmt, before: Self::Fact) -> Option<Self::Fact>;
    /// The facts where an arm's condition holds and where it does not.
    fn split(&mut self, stmt: &Stmt, arm: usize, cond: &Cond, before: Self::Fact) -> [Option<Self::Fact>; 2];
    fn join(&mut self, a: Self::Fact, b: Self::Fact) -> Self::Fact;
}

pub fn forward<A: Forward>(analysis: &mut A, routines: &[Block], block: &[Stmt], entry: A::Fact) -> Option<A::Fact> {
    block.iter().try_fold(entry, |fact, stmt| {
        let mut joined = None;
        let mut run = |analysis: &mut A, block: &[Stmt], fact: Option<A::Fact>| {
            joined = match (joined.take(), fact.and_then(|fact| forward(analysis, routines, block, fact))) {
                (Some(a), Some(b)) => Some(analysis.join(a, b)),
                (a, b) => a.or(b),
            };
        };
        match &stmt.kind {
            StmtKind::If(arms, otherwise) => {
                let mut rest = Some(fact);
                for (arm, (cond, block)) in arms.iter().enumerate() {
                    let Some(fact) = rest else { break };
                    let [taken, passed] = analysis.split(stmt, arm, cond, fact);
                    run(analysis, block, taken);
                    rest = passed;
                }
                run(analysis, otherwise, rest);
            }
            StmtKind::Chance { then, otherwise, .. } => {
                run(analysis, then, Some(fact.clone()));
                run(analysis, otherwise, Some(fact));
            }
            StmtKind::Call(routine) => run(analysis, &routines[*routine], Some(fact)),
            _ => return analysis.step(stmt, fact),
        }
        joined
    })
}

pub trait Backward {
    type Fact: Clone;
    /// The fact before a statement that has no blocks.
    fn step(&mut self, stmt: &Stmt, after: Self::Fact) -> Self::Fact;
    /// The fact before a choice, by a condition or else by luck, given those at the head of its two ways.
    fn merge(&mut self, cond: Option<&Cond>, taken: Self::Fact, passed: Self::Fact) -> Self::Fact;
}

pub fn backward<A: Backward>(analysis: &mut A, routines: &[Block], block: &[Stmt], exit: A::Fact) -> A::Fact {
    block.iter().rfold(exit, |after, stmt| match &stmt.kind {
        StmtKind::If(arms, otherwise) => {
            let last = backward(analysis, routines, otherwise, after.clone());
            arms.iter().rfold(last, |passed, (cond, block)| {
                let taken = backward(analysis, routines, block, after.clone());
                analysis.merge(Some(cond), taken, passed)
            })
        }
        StmtKind::Chance { then, otherwise, .. } => {
            let taken = backward(analysis, routines, then, after.clone());
            let passed = backward(analysis, routines, otherwise, after);
            analysis.merge(None, taken, passed)
        }
        StmtKind::Call(routine) => backward(analysis, routines, &routines[*routine], after),
        _ => analysis.step(stmt, after),
    })
}
