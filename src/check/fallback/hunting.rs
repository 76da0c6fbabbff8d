//! Looks for a play in which one statement faults or one `assert` fails, by making that the win of a story.

use crate::budget::{Budget, Stop};
use crate::check::Checker;
use crate::check::witness::Shown;
use crate::dataflow::{self, Passes};
use crate::model::*;
use crate::play::{Game, Response};
use crate::search::{Better, End, Estimator, Greedy, Packed, Stats, trim};
use crate::solve::Witness;
use crate::source::Span;
use std::collections::BTreeSet;

/// The statements that can fault and the `assert`s that can fail, as far as the passes have left them in a task.
pub fn doubtful(task: &Task) -> [BTreeSet<Span>; 2] {
    let (mut faults, mut asserts) = (BTreeSet::new(), BTreeSet::new());
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| match stmt.kind {
            StmtKind::Guard(_, Failure::Fault(_)) => _ = faults.insert(stmt.span),
            StmtKind::Assert(..) => _ = asserts.insert(stmt.span),
            _ => {}
        });
    }
    [faults, asserts]
}

/// Finding none proves nothing.
pub(in crate::check) fn hunt<'a>(
    checker: &Checker<'a>,
    real: &Task<'a>,
    span: Span,
    budget: &Budget,
) -> Result<Option<Shown<'a>>, Stop> {
    let (model, chances) = (checker.model, real.chances());
    let mut task = real.rewritten(|block| {
        let mut block = block.to_vec();
        win_at(span, &mut block, model.ending);
        block
    });
    (task.goal, task.domains[model.ending]) = (model.won(), Values::between(PLAYING, LOST));
    let task = dataflow::reduce(task, Passes::ALL, false, budget)?;
    let (space, Some(estimator)) = (Packed::new(&task), Estimator::new(&task, budget)?) else { return Ok(None) };
    let End::Found(route) = Greedy::new(&space, &task, estimator).finish(&mut Stats::default(), budget)? else {
        return Ok(None);
    };

    let mut route = trim(&space, &task, route, Better::Shorter, u64::MAX, budget);
    let last = route.actions.pop().inspect(|_| _ = route.states.pop());
    let Ok((path, _)) = Witness::new(&task, &Cond::Const(true), None).path(&space, &route) else { return Ok(None) };
    let game = Game::after(model, &path);
    for shown in checker.every_outcome(&chances, last.map(|action| (&game, action))) {
        budget.spend(model.vars.len())?;
        if shown.reply.response == Response::Fault(span) || shown.reply.broken_asserts.contains(&span) {
            return Ok(Some(shown));
        }
    }
    Ok(None)
}

fn win_at(span: Span, block: &mut Block, ending: VarId) {
    let mut stmts = std::mem::take(block).into_iter().peekable();
    while let Some(mut stmt) = stmts.next() {
        stmt.blocks_mut().for_each(|inner| win_at(span, inner, ending));
        match &stmt.kind {
            StmtKind::Set(var, _) if *var == ending => stmt.kind = StmtKind::Set(ending, Expr::Const(LOST)),
            StmtKind::Guard(cond, Failure::Fault(_)) | StmtKind::Assert(cond, _) if stmt.span == span => {
                // What a guard protects must not run if it fails. That is the rest of its statement in the source;
                // or of its script, which would keep the cascade going.
                let bounds_a_cascade = matches!(stmt.kind, StmtKind::Guard(_, Failure::Fault(Fault::Runaway)));
                let is_protected = |next: &Stmt| bounds_a_cascade || next.span == span;
                let mut protected = Vec::from_iter(std::iter::from_fn(|| stmts.next_if(is_protected)));
                win_at(span, &mut protected, ending);
                let win = stmt.with(StmtKind::Set(ending, Expr::Const(WON)));
                stmt.kind = StmtKind::If(vec![(cond.negated(), vec![win])], protected);
            }
            _ => {}
        }
        block.push(stmt);
    }
}
