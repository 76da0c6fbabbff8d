//! Spells out the queue of scripts in plain counters: each flag holds its script's place in the queue.

use crate::model::program::*;

/// The task with one more variable, the length of the queue, and two more routines. The first is its only
/// [`StmtKind::Settle`], and the last moves every script up a place.
pub fn with_places<'m>(task: &Task<'m>) -> Task<'m> {
    let (signature, length) = (task.signature, task.domains.len());
    let woken = || signature.scripts.iter().filter(|script| task.domains[script.waiting].contains(1));
    let scripts: Scripts = woken().map(|script| (script.waiting, script.routine)).collect();
    let mut placed = task.rewritten(|block| {
        let mut block = block.to_vec();
        spell_out(&mut block, signature, length, task.routines.len());
        block
    });
    let places = Values::between(0, scripts.len() as Value);
    scripts.iter().for_each(|&(flag, _)| placed.domains[flag] = places.clone());
    placed.domains.push(places);
    placed.initial.push(0);

    let stmt = Stmt::ghost;
    let move_up = |&(flag, _): &(VarId, RoutineId)| {
        stmt(StmtKind::If(vec![(Cond::Is(flag, Values::at_least(2)), vec![stmt(added(flag, -1))])], Vec::new()))
    };
    let move_up = scripts.iter().map(move_up).chain([stmt(added(length, -1))]).collect();
    placed.routines.extend([vec![stmt(StmtKind::Settle(scripts))], move_up]);
    placed
}

fn added(var: VarId, step: Value) -> StmtKind {
    StmtKind::Set(var, Expr::sum([(1, Expr::Var(var)), (1, Expr::Const(step))]))
}

fn spell_out(block: &mut Block, signature: &Signature, length: VarId, run: RoutineId) {
    for stmt in block {
        stmt.blocks_mut().for_each(|inner| spell_out(inner, signature, length, run));
        match stmt.kind {
            StmtKind::Set(flag, Expr::Const(1)) if matches!(signature.roles[flag], Role::Waiting(_)) => {
                let join = [added(length, 1), StmtKind::Set(flag, Expr::Var(length))].map(|kind| stmt.with(kind));
                stmt.kind = StmtKind::If(vec![(is_waiting(flag).negated(), join.into())], Vec::new());
            }
            StmtKind::Settle(_) => stmt.kind = StmtKind::Call(run),
            _ => {}
        }
    }
}
