//! What the passes alone can prove. They over-approximate play, so they can only show that something never happens.

use super::prelude::*;
use crate::engines::dataflow::{Evaluator, Facts, Keep, Reach, Relevance, fold};
use crate::questions::check::blame::Suspect;
use crate::questions::check::obligation::of_statement;
use hashbrown::HashSet;

pub struct Dataflow;

impl<'a> Prover<'a> for Dataflow {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        use Obligation::*;
        matches!(obligation, Harmless(_) | InTime(_) | Safe(_) | Holds(_) | Claim(_) | Never(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        if ledger.domains.is_some() {
            return Ok(());
        }
        let (whole, budget) = (checker.task(Watch::All), &budget.share(steps));
        let reach = Reach::of(&whole, budget)?;
        let task = fold(&whole, &reach);
        let possible = possible(checker, &task, &reach);
        ledger.prove_the_rest(|own| {
            matches!(own, Obligation::Safe(_) | Obligation::Holds(_) | Obligation::Never(_)) && !possible.contains(&own)
        });
        for (number, assertion) in checker.model.assertions.iter().enumerate() {
            let may_fail = |probe| possible.contains(&Obligation::Never(Sight::Probe(probe)));
            if matches!(assertion.claim, Claim::Always(_)) && !checker.probes.claims[number][0].is_some_and(may_fail) {
                ledger.prove(Obligation::Claim(number));
            }
        }
        ledger.domains = Some(reach.domains);
        clear_the_irrelevant(checker, &task, ledger, budget)
    }
}

/// The obligations that are still in doubt once a task has been folded.
fn possible(checker: &Checker, task: &Task, reach: &Reach) -> HashSet<Obligation> {
    let mut possible = HashSet::new();
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| {
            possible.extend(of_statement(stmt));
            if let StmtKind::Mark(part) = stmt.kind {
                possible.extend([Sight::Reached(part), Sight::Kept(part), Sight::Mark(stmt.id)].map(Obligation::Never));
            }
        });
    }
    let can_fault = |body: &[Stmt]| {
        let mut can_fault = false;
        walk(body, &task.routines, &mut |stmt| can_fault |= matches!(stmt.kind, StmtKind::Guard(_, Failure::Fault(_))));
        can_fault
    };
    let time_can_fault = can_fault(&task.after_turn);
    for Move { action, takes_time, body, .. } in &task.moves {
        if reach.can_finish[*action] {
            possible.insert(Obligation::Never(Sight::Accepted(*action)));
        }
        if can_fault(body) || *takes_time && time_can_fault {
            possible.insert(Obligation::Never(Sight::Faults(*action)));
        }
    }
    let can_hold = |cond: &Cond| Evaluator::new(&task.domains).test(&Facts::default(), cond).can_hold;
    let probes = checker.probes.conditions.iter().enumerate().filter(|(_, cond)| can_hold(cond));
    possible.extend(probes.map(|(probe, _)| Obligation::Never(Sight::Probe(probe))));
    possible
}

/// What changes nothing that bears on winning cannot be to blame: with time held back, it leaves the state as it was.
fn clear_the_irrelevant(checker: &Checker, folded: &Task, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
    let task = folded
        .rewritten(|block| filtered(block, &|stmt| !matches!(stmt.kind, StmtKind::Mark(_) | StmtKind::Assert(..))));
    let task = Relevance::of(&task, Keep::AllMoves, budget)?.slice(&task);
    let mut left = checker.suspects.left_in(&task, checker.model);
    let changing = task.moves.iter().filter(|candidate| !task.writes(&candidate.body).is_empty());
    left.extend(changing.map(|candidate| checker.suspects.of_action(candidate.action)));
    if !task.start.is_empty() {
        left.insert(Suspect::Start);
    }
    // The first timer answers for the luck of the whole stage.
    if left.iter().any(|suspect| matches!(suspect, Suspect::Timer(_))) {
        left.insert(checker.suspects.of_stage(0));
    }
    ledger
        .prove_the_rest(|own| matches!(own, Obligation::Harmless(it) | Obligation::InTime(it) if !left.contains(&it)));
    Ok(())
}
