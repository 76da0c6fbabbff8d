//! The tests that stand in the way of a statement.

use crate::base::source::Span;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::*;

/// Collects the tests that a turn must pass to run a statement that `is_it`, leaving out any that looks at
/// what the turn itself may have written. False if there is no such statement.
pub fn tests_before(
    model: &Model,
    task: &Task,
    block: &[Stmt],
    is_it: &impl Fn(&Stmt) -> bool,
    tests: &mut Vec<(Cond, Span)>,
    written: &mut Vec<VarId>,
) -> bool {
    let holds_it = |block: &[Stmt]| {
        let mut found = false;
        walk(block, &task.routines, &mut |stmt| found |= is_it(stmt));
        found
    };
    if !holds_it(block) {
        return false;
    }
    let has_several = block.chunks(1).filter(|stmt| holds_it(stmt)).nth(1).is_some();
    let mut is_found = false;
    for stmt in block {
        let mut test = |cond: Cond| {
            if task.reads_of(&cond).iter().all(|var| !written.contains(var)) {
                tests.push((cond, model.origins[stmt.site]));
            }
        };
        let mut inner = None;
        match &stmt.kind {
            StmtKind::Guard(cond, _) => test(cond.clone()),
            _ if is_found => {}
            _ if has_several => is_found = holds_it(std::slice::from_ref(stmt)),
            StmtKind::If(arms, otherwise) if stmt.blocks().filter(|block| holds_it(block)).nth(1).is_some() => {
                let ways = arms.iter().filter(|(_, body)| holds_it(body)).map(|(cond, _)| cond.clone());
                test(Cond::any(ways.chain([Cond::Const(holds_it(otherwise))])));
                is_found = true;
            }
            StmtKind::If(arms, otherwise) if holds_it(std::slice::from_ref(stmt)) => {
                let taken = arms.iter().position(|(_, body)| holds_it(body));
                arms[..taken.unwrap_or(arms.len())].iter().for_each(|(cond, _)| test(cond.negated()));
                taken.inspect(|&at| test(arms[at].0.clone()));
                inner = Some(taken.map_or(otherwise, |at| &arms[at].1));
            }
            StmtKind::Call(routine) => inner = Some(&task.routines[*routine]),
            _ => inner = stmt.blocks().find(|block| holds_it(block)),
        }
        is_found |= is_it(stmt) || inner.is_some_and(|inner| tests_before(model, task, inner, is_it, tests, written));
        written.extend(task.writes(std::slice::from_ref(stmt)));
    }
    true
}

/// Whether a condition can never hold, with the simple parts of it that are to blame.
pub fn is_impossible(cond: &Cond, eval: Evaluator, facts: &Facts, atoms: &mut Vec<Cond>) -> bool {
    if eval.test(facts, cond).can_hold {
        return false;
    }
    match cond {
        Cond::All(parts) => parts.iter().any(|part| is_impossible(part, eval, facts, atoms)),
        Cond::Any(parts) => parts.iter().all(|part| is_impossible(part, eval, facts, atoms)),
        // A count that falls short lacks any one of the members that cannot be had.
        Cond::Among(sum, wanted)
            if eval.values(facts, sum).bounds().zip(wanted.bounds()).is_some_and(|(is, want)| is.1 < want.0) =>
        {
            let known = atoms.len();
            for (sign, term) in if let Expr::Sum(_, terms) = &**sum { &terms[..] } else { &[] } {
                if let (1, Expr::Truth(member)) = (sign, term) {
                    is_impossible(member, eval, facts, atoms);
                }
            }
            atoms.extend((atoms.len() == known).then(|| cond.clone()));
            true
        }
        atom => {
            atoms.push(atom.clone());
            true
        }
    }
}
