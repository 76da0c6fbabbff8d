//! Settles what the lanes have left, which is mostly warnings, with the memory of both.

use super::*;
use crate::questions::check::lints;
use crate::questions::check::provers::*;

/// Warnings follow every flag that picks a text, so they can be far harder than the errors. They get this many times the
/// errors' work and this much besides, so that they never hold up the verdict for long.
const TIMES_THE_ERRORS: u64 = 20;
const BESIDES: u64 = 1 << 25;

pub fn finish<'a>(checker: &Checker<'a>, exact: &mut Exact<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    let (beside, is_hard) = (&budget.beside(exact.bytes()), exact.space.is_none());
    run(
        checker,
        ledger,
        vec![
            Turn::once(&mut Claims, UNLIMITED, beside),
            Turn::once(&mut Dataflow, UNLIMITED, beside),
            Turn::once(&mut Text, UNLIMITED, beside),
            Turn::once(&mut Tour, FOR_A_TOUR.get(), beside),
        ],
    );
    if is_hard {
        without_the_state_space(checker, ledger, beside);
    }
    let most = match checker.asked.options.every_warning {
        true => UNLIMITED,
        false if is_hard => BESIDES / GROWTH,
        false => TIMES_THE_ERRORS * exact.steps() + BESIDES,
    };
    let first = most.min(BESIDES);
    // The marks need a state space of their own, which a hard story is unlikely to have.
    let is_spared = is_hard && lints::absences(checker, ledger, None).open.is_empty();
    let (mut lints, mut marks, mut races, mut sights) = (StateSpaceLints(exact), Marks, Races, Sights::All);
    let mut turns = vec![Turn::rounds(&mut lints, first, most, budget)];
    if !is_spared {
        turns.push(Turn::rounds(&mut marks, first, most, beside));
    }
    turns.extend([Turn::rounds(&mut races, first, most, beside), Turn::rounds(&mut sights, first, most, beside)]);
    run(checker, ledger, turns);
}

fn without_the_state_space<'a>(checker: &Checker<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    // A win shows most of a story, so a tour that lacked one is made again with work and memory to find it.
    ledger.has_toured = false;
    let for_a_tour = FOR_A_TOUR.get() + GROWTH * first_try::an_easy_proof(checker, budget);
    run(checker, ledger, vec![Turn::once(&mut Tour, for_a_tour, budget)]);

    let steps = 2 * FOR_AN_ABSTRACTION.get();
    in_two_lanes(
        checker,
        ledger,
        budget,
        [vec![(&mut Unseen, steps)], vec![(&mut Meetings, steps), (&mut Careful, steps)]],
    );
    if !lints::absences(checker, ledger, None).open.is_empty() {
        in_two_lanes(
            checker,
            ledger,
            budget,
            [vec![(&mut Sights::Half(0), BESIDES)], vec![(&mut Sights::Half(1), BESIDES)]],
        );
    }
    run(checker, ledger, vec![Turn::once(&mut Sights::All, BESIDES, budget)]);
}

/// Provers, each with its work.
type Lane<'p, 'a> = Vec<(&'p mut (dyn Prover<'a> + Send), u64)>;

fn in_two_lanes<'a>(
    checker: &Checker<'a>,
    ledger: &mut Ledger,
    budget: &Budget<'a>,
    [first, second]: [Lane<'_, 'a>; 2],
) {
    let go = |lane: Lane<'_, 'a>, ledger: &mut Ledger, budget: &Budget<'a>| {
        run(checker, ledger, lane.into_iter().map(|(prover, steps)| Turn::once(prover, steps, budget)).collect())
    };
    let mut beside = ledger.clone();
    budget.beside(budget.memory() / 2).side_by_side(
        |budget| go(first, ledger, budget),
        |budget| with_deep_stack(&checker.model.signature, || go(second, &mut beside, budget)),
    );
    ledger.absorb(beside);
}
