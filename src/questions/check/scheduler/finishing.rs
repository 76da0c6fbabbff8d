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
    let (mut lints, mut marks, mut races, mut sights) = (StateSpaceLints(exact), Marks, Races, Sights);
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

    let (mut beside, steps) = (ledger.clone(), 2 * FOR_AN_ABSTRACTION.get());
    budget.beside(budget.memory() / 2).side_by_side(
        |budget| {
            run(checker, ledger, vec![Turn::once(&mut Unseen, steps, budget), Turn::once(&mut Sights, BESIDES, budget)])
        },
        |budget| {
            with_deep_stack(&checker.model.signature, || {
                run(
                    checker,
                    &mut beside,
                    vec![Turn::once(&mut Meetings, steps, budget), Turn::once(&mut Careful, steps, budget)],
                )
            })
        },
    );
    ledger.absorb(beside);
}
