//! The one dataflow solver. Bodies have no loops, so a single walk in either direction is the fixed point;
//! an analysis supplies only its facts and how statements change them. Calls are followed in their context.
//! Scripts can run in any order and again, so nothing is taken as known of what they write.

use crate::model::program::*;

pub trait Forward {
    type Fact: Clone;
    /// The fact after a statement that has no blocks; `None` if nothing gets past it.
    fn step(&mut self, stmt: &Stmt, before: Self::Fact) -> Option<Self::Fact>;
    /// The facts where an arm's condition holds and where it does not.
    fn split(&mut self, stmt: &Stmt, arm: usize, cond: &Cond, before: Self::Fact) -> [Option<Self::Fact>; 2];
    fn join(&mut self, a: Self::Fact, b: Self::Fact) -> Self::Fact;
    fn forget(fact: &mut Self::Fact, var: VarId);
}

pub fn forward<A: Forward>(analysis: &mut A, routines: &[Block], block: &[Stmt], entry: A::Fact) -> Option<A::Fact> {
    block.iter().try_fold(entry, |mut fact, stmt| {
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
            StmtKind::Settle(scripts) => {
                walk(std::slice::from_ref(stmt), routines, &mut |inner| {
                    if let StmtKind::Set(var, _) = inner.kind {
                        A::forget(&mut fact, var);
                    }
                });
                for (arm, &(flag, routine)) in scripts.iter().enumerate() {
                    let [woken, _] = analysis.split(stmt, arm, &is_waiting(flag), fact.clone());
                    woken.and_then(|woken| forward(analysis, routines, &routines[routine], woken));
                }
                return Some(fact);
            }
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
    /// The fact before the queue of scripts is run.
    fn settle(&mut self, routines: &[Block], scripts: &Scripts, after: Self::Fact) -> Self::Fact;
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
        StmtKind::Settle(scripts) => analysis.settle(routines, scripts, after),
        _ => analysis.step(stmt, after),
    })
}
