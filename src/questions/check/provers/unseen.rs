//! Settles on an abstraction what the tour has not seen.

use super::marks::is_open;
use super::prelude::*;
use crate::engines::symbolic::{Event, Rules};
use crate::questions::check::abstraction::{
    Abstraction, Coarseness, Holding, Widening, holdable_in, is_long, lean_task,
};
use crate::questions::check::coverage::assigning_marks;
use crate::questions::check::lints;
use hashbrown::HashSet;
use indexmap::IndexMap;

pub struct Unseen;

/// In the place of a part, plus an action's number: that action's own body has been got through.
const ACCEPTED: PartId = PartId::MAX / 4;

impl<'a> Prover<'a> for Unseen {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Never(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        if ledger.iter().all(|(own, _)| !matches!(own, Obligation::Safe(_)) || ledger.is_proved(own)) {
            ledger.prove_the_rest(|own| matches!(own, Obligation::Never(Sight::Faults(_))));
        }
        if lints::absences(checker, ledger, None).open.is_empty() {
            return Ok(());
        }
        let budget = budget.share(steps);
        let (task, asked) = watching_the_unseen(checker, ledger, &budget)?;
        let holdable = holdable_in(checker, &task, &budget)?.0;
        let clocks = holdable.iter().take_while(|&&own| is_long(checker, own)).count();
        let holding = Holding { holdable: &holdable, freely: clocks, ranks: clocks };
        // Where what it shows can be real, a widened counter would make that dear to confirm.
        let keeps_counts = clocks == 0 && !Widening::is_called_for(checker, &task);
        let widening = if keeps_counts { Widening::Clocks } else { Widening::Renewables };
        let mut space = Abstraction::of(checker, &task, holding, Coarseness { widening, is_lax: true }, budget)?;

        let watched = space.explorer.rules_where(|label| label.is_watched());
        let (mut shown_by, mut may_be) = (IndexMap::<Sight, Vec<usize>>::new(), HashSet::new());
        for rule in space.explorer.crossing(&watched, space.reachable, space.reachable)? {
            let label = space.explorer.label(rule);
            for event in &label.events {
                let [sure, possible] = sights_of(checker, *event, label.is_probe);
                sure.into_iter().for_each(|sight| shown_by.entry(sight).or_default().push(rule));
                may_be.extend(possible);
            }
        }
        let is_absent = |sight| !shown_by.contains_key(&sight) && !may_be.contains(&sight);
        ledger.prove_the_rest(|own| match own {
            Obligation::Never(Sight::Faults(_)) => false,
            Obligation::Never(Sight::Accepted(action)) if !asked.contains(&action) => false,
            Obligation::Never(sight) => is_absent(sight),
            _ => false,
        });
        // With no clock held back and nothing left unsure, what can follow the start is real.
        if clocks == 0 && !space.explorer.allows_too_much() {
            shown_by.retain(|&sight, _| ledger.is_open(Obligation::Never(sight)));
            see(&mut space, shown_by, task.probes.len() - 1, ledger)?;
        }
        Ok(())
    }
}

/// The task with only what is in doubt, and a last probe for the end of any turn; and the actions that it asks about.
fn watching_the_unseen<'a>(
    checker: &Checker<'a>,
    ledger: &mut Ledger,
    budget: &Budget,
) -> Result<(Task<'a>, HashSet<ActionId>), Stop> {
    let lean = lean_task(checker, Watch::Parts, ledger, budget)?;
    let mut task = lean
        .rewritten(|block| filtered(block, &|stmt| !matches!(stmt.kind, StmtKind::Mark(_)) || is_open(stmt, ledger)));
    let is_in_doubt = |sight| ledger.is_open(Obligation::Never(sight));
    let probe = |(probe, cond): (usize, &Cond)| {
        if is_in_doubt(Sight::Probe(probe)) { cond.clone() } else { Cond::Const(false) }
    };
    task.probes = checker.probes.conditions.iter().enumerate().map(probe).chain([Cond::Const(true)]).collect();
    task.goal = Cond::Const(false);

    // A walk that is watched cannot be folded away, and a declaration needs only one of its actions to be seen.
    let declaration = |action| checker.suspects.of_action(action);
    let is_seen = |&action: &ActionId| ledger.is_refuted(Obligation::Never(Sight::Accepted(action)));
    let (seen, mut asked) =
        (HashSet::<_>::from_iter(checker.model.playable().filter(is_seen).map(declaration)), HashSet::new());
    for Move { action, body, .. } in &mut task.moves {
        if is_in_doubt(Sight::Accepted(*action)) && !seen.contains(&declaration(*action)) {
            let before_scripts = body.iter().position(|stmt| matches!(stmt.kind, StmtKind::Settle(_)));
            body.insert(before_scripts.unwrap_or(body.len()), Stmt::ghost(StmtKind::Mark(ACCEPTED + *action)));
            asked.insert(*action);
        }
    }
    Ok((task, asked))
}

/// What an event shows, if its rule is a probe or its turn is kept; and what else it may.
fn sights_of(checker: &Checker, event: Event, is_probe: bool) -> [Vec<Sight>; 2] {
    match event {
        Event::Holds(Some(probe)) => [vec![Sight::Probe(probe)], Vec::new()],
        Event::Reached(part @ ACCEPTED..PAST_A_STOP, _) if is_probe => {
            [Vec::new(), vec![Sight::Accepted(part - ACCEPTED)]]
        }
        Event::Reached(part @ ACCEPTED..PAST_A_STOP, _) => [vec![Sight::Accepted(part - ACCEPTED)], Vec::new()],
        Event::Reached(part, Some(_)) if is_probe => [vec![Sight::Reached(part)], Vec::new()],
        Event::Reached(part, Some(mark)) => {
            [vec![Sight::Reached(part), Sight::Kept(part), Sight::Mark(mark)], Vec::new()]
        }
        // A mark that is probed on the side may be in a turn that is undone.
        Event::Reached(part, None) => {
            let marks =
                assigning_marks(checker.model).into_iter().filter(|own| own.0 == part).map(|own| Sight::Mark(own.1));
            [vec![Sight::Reached(part)], marks.chain([Sight::Kept(part)]).collect()]
        }
        _ => Default::default(),
    }
}

fn see(
    space: &mut Abstraction,
    shown_by: IndexMap<Sight, Vec<usize>>,
    turn_is_over: usize,
    ledger: &mut Ledger,
) -> Result<(), Stop> {
    let (reachable, play) = (space.reachable, space.play(0));
    let resting = space.satisfying(reachable, Some(turn_is_over))?;
    let live = space.explorer.reach_back(Rules::Listed(&play), resting, reachable)?;
    for (sight, rules) in shown_by {
        let to = if matches!(sight, Sight::Reached(_) | Sight::Probe(_)) { reachable } else { live };
        let before = space.explorer.step_back(Rules::Listed(&rules), to, reachable)?;
        if space.gets_into(before)? {
            ledger.see(sight);
        }
    }
    Ok(())
}
