//! Gives out counted work to the provers.
//!
//! Two lanes run side by side. The first tries the exact state space, which is enough for most stories. If not, it goes
//! on to the abstractions, which can only prove, and then back to the state space with ever more work. The second runs the
//! cheap provers, and hunts for the flaws of a story that the first try has failed on.
//!
//! The report does not depend on which lane is the quicker, since where both find a flaw it is fixed whose replay counts.
//! The first lane has the first word until it has tried each of its provers, then the first round of hunting, then the
//! first lane again, and then the second.

use super::Checker;
use super::abstraction::Widening;
use super::board::Board;
use super::obligation::{Ledger, Obligation};
use super::provers::*;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::with_deep_stack;
use crate::model::Watch;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

/// An engine or an abstraction.
pub trait Prover<'a> {

    /// Whether it is sound for an obligation, and so may settle it.
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool;

    /// Settles what it can in about `steps`. After [`Stop::Work`] it may be called again with more; after anything else
    /// it has no more to give.
    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop>;
}

/// A prover, with its work for the next round and for the last.
struct Turn<'p, 'a> {
    prover: &'p mut dyn Prover<'a>,
    steps: u64,
    most: u64,
    budget: &'p Budget<'a>,
}

/// By how much each round's work is more than the last's.
const GROWTH: u64 = 4;

const UNLIMITED: u64 = u64::MAX;

/// The second lane's first round: enough for a tour, and then mostly hunting.
const FOR_A_TOUR: Threshold<u64> = Threshold { usual: 1 << 24, tiny: 1 << 6 };
const FOR_HUNTING: Threshold<u64> = Threshold { usual: 1 << 25, tiny: 1 << 8 };
const FOR_A_FIRST_TRY: Threshold<u64> = Threshold { usual: 1 << 21, tiny: 1 << 8 };
/// The most that a warning gets while errors may be waiting to be found.
const FOR_A_HEAD_START: Threshold<u64> = Threshold { usual: 1 << 24, tiny: 1 << 10 };
/// Warnings follow every flag that picks a text, so they can be far harder than the errors. Afterwards they get this
/// many times the errors' work and this much besides, so that they never hold up the verdict for long.
const TIMES_THE_ERRORS: u64 = 20;
const BESIDES: u64 = 1 << 25;
const MANY_VARIABLES: Threshold = Threshold { usual: 256, tiny: 10 };
/// Past this, the over-approximation is tried before the exact state space.
const VERY_MANY_VARIABLES: Threshold = Threshold { usual: 600, tiny: 12 };
const FOR_A_LOOSE_PROOF: Threshold<u64> = Threshold { usual: 1 << 29, tiny: 1 << 19 };

/// The first lane's first round after its first try.
const FOR_AN_ABSTRACTION: Threshold<u64> = Threshold { usual: 1 << 23, tiny: 1 << 20 };

pub(super) fn settle(checker: &Checker, mut ledger: Ledger, budget: &Budget) -> Ledger {
    let board = &Arc::new(Board::of(ledger.open(|open| Exact::default().decides(checker, open))));
    let (for_the_second, beside) = (budget.memory() / 8, ledger.clone());
    let (mut exact, (trying, first_try_is_over)) = (Exact::default(), mpsc::channel());
    let (hunted, first_hunt) = mpsc::channel();
let (first, (early, beside)) = budget.side_by_side(
        |budget| {
            let budget = &budget.beside(for_the_second);
            with_deep_stack(&checker.model.signature, || prove(checker, &mut exact, &mut ledger, (board, trying, first_hunt), budget))
        },
        |budget| {
            let budget = budget.beside(budget.memory() - for_the_second);
            with_deep_stack(&checker.model.signature, || take_turns(checker, beside, (board, first_try_is_over, hunted), &budget))
        },
    );
    ledger.post_to(None);
    if !board.has_no_win.load(Ordering::Relaxed) {
        ledger.defer_to(&early);
ledger.defer_to(&first);
        ledger.absorb(beside);
    }
    with_deep_stack(&checker.model.signature, || finish(checker, &mut exact, &mut ledger, budget));
    ledger
}

/// The steps for the first try. Even an easy proof takes more if the story is large, and few that count time are easy.
fn an_easy_proof(checker: &Checker, budget: &Budget) -> u64 {
    let (model, size) = (checker.model, (checker.model.vars.len() as u64).pow(2));
    let is_timed = !checker.suspects.to_hold(model, budget).is_ok_and(<[_]>::is_empty);
    let usual = match is_timed || Widening::is_called_for(checker, &checker.task(Watch::Nothing)) {
        true => (4 * size).max(1 << 19),
        false => (64 * size).max(1 << 21),
    };
    Threshold { usual, tiny: 1 << 8 }.get()
}

/// Gives its ledger as it was before it began to heed the other lane.
fn prove<'a>(
    checker: &Checker<'a>,
    exact: &mut Exact<'a>,
    ledger: &mut Ledger,
    (board, trying, first_hunt): (&'a Arc<Board>, mpsc::Sender<()>, mpsc::Receiver<Ledger>),
    budget: &Budget<'a>, ) -> Ledger { let is_settled = |exact: &Exact<'a>, ledger: &Ledger| {
        let is_settled = ledger.open(|open| exact.decides(checker, open)).is_empty()
            && !ledger.findings().any(|finding| finding.lacks_its_replay());
        board.has_no_win.store(is_settled && ledger.is_winnable() == Some(false), Ordering::Relaxed);
        is_settled
    };
    if checker.model.vars.len() > VERY_MANY_VARIABLES.get() {
        run(checker, ledger, vec![Turn::once(&mut OverApproximation, FOR_A_LOOSE_PROOF.get(), budget)]);
    }
    run(checker, ledger, vec![Turn::once(exact, an_easy_proof(checker, budget), budget)]);
    if is_settled(exact, ledger) {
        board.is_hard.store(ledger.is_winnable() == Some(false), Ordering::Relaxed);
        board.clear();
return Ledger::default();
    }
    board.is_hard.store(true, Ordering::Relaxed);
    drop(trying);

    ledger.post_to(Some((board.clone(), true)));
let (steps, mut tracker) = (FOR_AN_ABSTRACTION.get(), Tracker::default());
    let (mut ladder, mut absence) = (Ladder::default(), Absence::default());
    
    let mut undo = Undo;
let likeliest = vec![
        Turn::once(&mut ladder, steps, budget),
        Turn::once(&mut absence, steps / GROWTH, budget),
Turn::once(&mut undo, GROWTH * steps, budget),
        
];
run(checker, ledger, likeliest);
let urgent = &budget.clone().called_off_by(&board.is_clear);
run(checker, ledger, vec![Turn::once(&mut ladder, steps / GROWTH, urgent)]);
// Most flaws are found by the first of the hunts, which has been going on meanwhile.
if let Ok(hunted) = first_hunt.recv() { ledger.absorb(hunted); }
run(checker, ledger, vec![Turn::once(&mut tracker, steps, budget)]);
ledger.post_to(Some((board.clone(), false)));
let (first, budget) = (ledger.clone(), urgent);
    
let turns = vec![  Turn::rounds(&mut tracker, GROWTH * steps, UNLIMITED, budget), Turn::rounds(&mut ladder, steps, UNLIMITED, budget),
        Turn::rounds(&mut absence, steps, UNLIMITED, budget),
        
        
Turn::rounds(exact, 2 * steps, UNLIMITED, budget),
    ];
    run(checker, ledger, turns);
    run(checker, ledger, vec![Turn::once(&mut OverApproximation, UNLIMITED, budget)]);
    board.is_settled.fetch_or(is_settled(exact, ledger), Ordering::Relaxed); first }

/// Gives its ledger after the first round of hunting, if there is one, and at the end.
fn take_turns<'a>(
    checker: &Checker<'a>,
    mut ledger: Ledger,
    (board, first_try_is_over, hunted): (&'a Arc<Board>, mpsc::Receiver<()>, mpsc::Sender<Ledger>),
    budget: &Budget<'a>,
) -> (Ledger, Ledger) {
    let [easy, urgent, errors, warnings] = &[&board.is_hard, &board.is_clear, &board.is_settled, &board.has_no_win]
        .map(|signal| budget.clone().called_off_by(signal));
    let (first_try, head_start) = (FOR_A_FIRST_TRY.get(), FOR_A_HEAD_START.get());
    let (mut dataflow, mut text, mut tour, mut marks, mut races) = (Dataflow, Text, Tour, Marks, Races { only_roughly: false });
    let (mut hunter, mut goals, mut claims) = (Hunter::default(), Goals, Claims);
    // A large story in which time is no threat is usually slow and not hard, so its warnings need not give way.
    let is_just_large = checker.model.vars.len() > MANY_VARIABLES.get()
        && checker.suspects.to_hold(checker.model, warnings).is_ok_and(<[_]>::is_empty);
    let easy = if is_just_large { warnings } else { easy };
    let while_it_is_easy = vec![
        Turn::once(&mut dataflow, UNLIMITED, warnings),
        Turn::once(&mut text, UNLIMITED, warnings),
        Turn::once(&mut tour, FOR_A_TOUR.get(), warnings),
        Turn::once(&mut marks, head_start, easy),
        Turn::once(&mut races, head_start, easy),
        Turn::once(&mut claims, first_try, warnings),
    ];
    run(checker, &mut ledger, while_it_is_easy);
    // Hunting would only slow an easy proof, where two threads share a core.
    let _ = first_try_is_over.recv();

    ledger.post_to(Some((board.clone(), true)));
    let (hunting, more) = (FOR_HUNTING.get(), GROWTH * GROWTH * first_try);
let (mut modest, mut wishes) = (Wishes, Wishes);
let first_hunt = vec![Turn::once(&mut modest, first_try / GROWTH, urgent), Turn::once(&mut hunter, hunting / GROWTH, urgent), Turn::once(&mut wishes, more, urgent), Turn::once(&mut goals, first_try, urgent)];
run(checker, &mut ledger, first_hunt);
let _ = hunted.send(ledger.clone());
let first_round = vec![Turn::rounds(&mut goals, GROWTH * first_try, more, urgent), Turn::once(&mut hunter, hunting, urgent)];
    run(checker, &mut ledger, first_round);
    ledger.post_to(None);
    let early = ledger.clone();
    let turns = vec![
        Turn::rounds(&mut goals, GROWTH * more, UNLIMITED, errors),
        Turn::rounds(&mut claims, first_try, UNLIMITED, warnings),
        Turn::rounds(&mut hunter, GROWTH * hunting, UNLIMITED, errors),
    ];
    run(checker, &mut ledger, turns);
    (early, ledger)
}

/// What is left has both lanes' memory.
fn finish<'a>(checker: &Checker<'a>, exact: &mut Exact<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    let (beside, is_hard) = (&budget.beside(exact.bytes()), exact.space.is_none());
    let most = match checker.asked.options.every_warning {
        true => UNLIMITED,
        false if is_hard => BESIDES / GROWTH,
false => TIMES_THE_ERRORS * exact.steps() + BESIDES,
    };
    let first = most.min(BESIDES);
    let mut lints = StateSpaceLints(exact);
    let (mut dataflow, mut text, mut tour, mut marks, mut races) = (Dataflow, Text, Tour, Marks, Races { only_roughly: false });
    let (mut claims, mut sights) = (Claims, Sights);
    run(checker, ledger, vec![Turn::once(&mut claims, UNLIMITED, beside)]);
    let turns = vec![
        Turn::once(&mut dataflow, UNLIMITED, beside),
        Turn::once(&mut text, UNLIMITED, beside),
        Turn::once(&mut tour, FOR_A_TOUR.get(), beside),
];
run(checker, ledger, turns);
if is_hard {
    without_the_state_space(checker, ledger, beside);
}
let turns = vec![
Turn::rounds(&mut lints, first, most, budget),
        Turn::rounds(&mut marks, first, most, beside),
        Turn::rounds(&mut races, first, most, beside),
        Turn::rounds(&mut sights, first, most, beside),
    ];
    run(checker, ledger, turns);
}

/// Settles the warnings of a story whose errors took abstractions.
fn without_the_state_space<'a>(checker: &Checker<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    // A win shows most of a story, so a tour that lacked one is made again with work and memory to find it.
ledger.has_toured = false;
run(checker, ledger, vec![Turn::once(&mut Tour, FOR_A_TOUR.get() + 4 * an_easy_proof(checker, budget), budget)]);
let (mut beside, steps) = (ledger.clone(), 2 * FOR_AN_ABSTRACTION.get());
    budget.beside(budget.memory() / 2).side_by_side(
        |budget| run(checker, ledger, vec![Turn::once(&mut Unseen, steps, budget)]),
        |budget| {
            let (mut races, mut careful) = (Races { only_roughly: true }, Careful);
            let turns = vec![Turn::once(&mut races, steps, budget), Turn::once(&mut careful, steps, budget)];
            with_deep_stack(&checker.model.signature, || run(checker, &mut beside, turns));
        },
    );
    ledger.absorb(beside);
    run(checker, ledger, vec![Turn::once(&mut Sights, BESIDES, budget)]);
}

impl<'p, 'a> Turn<'p, 'a> {
    fn once(prover: &'p mut dyn Prover<'a>, steps: u64, budget: &'p Budget<'a>) -> Self {
        Turn::rounds(prover, steps, steps, budget)
    }

    fn rounds(prover: &'p mut dyn Prover<'a>, steps: u64, most: u64, budget: &'p Budget<'a>) -> Self {
        Turn { prover, steps, most, budget }
    }
}

/// Goes round the provers until none has both something to decide and work left.
fn run<'a>(checker: &Checker<'a>, ledger: &mut Ledger, mut turns: Vec<Turn<'_, 'a>>) {
    while !turns.is_empty() {
        turns.retain_mut(|Turn { prover, steps, most, budget }| {
            if ledger.open(|open| prover.decides(checker, open)).is_empty() {
                return false;
            }
            let result = budget.look().and_then(|()| prover.attempt(checker, ledger, *steps, budget));

            let Err(stop) = result else { return false };
            ledger.open(|open| prover.decides(checker, open)).into_iter().for_each(|open| ledger.give_up(open, stop));
            let has_more = stop == Stop::Work && *steps <= *most / 2 && budget.look().is_ok();
            *steps = steps.saturating_mul(GROWTH).min(*most);
            has_more
        });
    }
}
