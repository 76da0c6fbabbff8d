//! Gives out counted work to the provers.
//!
//! Two lanes run side by side. One attempts the whole proof. The other takes turns among the cheap provers, with more
//! work for each in every round, and is the one that finds the flaws of a story too hard to prove. What it finds of the
//! errors counts only where the proof leaves them open, so the report does not depend on which lane is the quicker.

use super::Checker;
use super::obligation::{Ledger, Obligation};
use super::provers::*;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::with_deep_stack;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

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
const A_MOMENT: Duration = Duration::from_millis(2);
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

/// What the first lane tells the second. They change what the second does next, and never what comes of the two.
#[derive(Default)]
struct Signals {
    /// The proof is taking long, so hunting is now more urgent than the warnings.
    is_hard: AtomicBool,
    /// The proof has left no error open.
    is_settled: AtomicBool,
    /// Nor is there a win, so what the second lane has done is of no use.
    has_no_win: AtomicBool,
}

pub(super) fn settle(checker: &Checker, mut ledger: Ledger, budget: &Budget) -> Ledger {
    let signals = Signals::default();
    let (for_the_second, beside) = (budget.memory() / 8, ledger.clone());
    let (mut exact, (proving, proof_is_over)) = (Exact::default(), mpsc::channel());
    let ((), beside) = budget.side_by_side(
        |budget| {
            let budget = &budget.beside(for_the_second).raising(&signals.is_hard, an_easy_proof(checker));
            with_deep_stack(&checker.model.signature, || prove(checker, &mut exact, &mut ledger, budget));
            let lacks_a_replay = ledger.findings().any(|finding| finding.lacks_its_replay());
            let is_settled = ledger.open(|open| exact.decides(checker, open)).is_empty() && !lacks_a_replay;
            signals.has_no_win.store(is_settled && ledger.is_winnable() == Some(false), Ordering::Relaxed);
            signals.is_settled.store(is_settled, Ordering::Relaxed);
            signals.is_hard.fetch_or(!is_settled || ledger.is_winnable() == Some(false), Ordering::Relaxed);
            drop(proving);
        },
        |budget| {
            let budget = budget.beside(budget.memory() - for_the_second);
            with_deep_stack(&checker.model.signature, || {
                take_turns(checker, beside, (&signals, proof_is_over), &budget)
            })
        },
    );
    if !signals.has_no_win.load(Ordering::Relaxed) {
        ledger.absorb(beside);
    }
    with_deep_stack(&checker.model.signature, || finish(checker, &mut exact, &mut ledger, budget));
    ledger
}

/// The steps that a proof may take before the story is thought hard. Even an easy one takes more if it is large.
fn an_easy_proof(checker: &Checker) -> u64 {
    let variables = checker.model.vars.len() as u64;
    Threshold { usual: (64 * variables * variables).max(1 << 22), tiny: 1 << 8 }.get()
}

fn prove<'a>(checker: &Checker<'a>, exact: &mut Exact<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    if checker.model.vars.len() > VERY_MANY_VARIABLES.get() {
        run(checker, ledger, vec![Turn::once(&mut OverApproximation, FOR_A_LOOSE_PROOF.get(), budget)]);
    }
    run(checker, ledger, vec![Turn::once(exact, UNLIMITED, budget)]);
    run(checker, ledger, vec![Turn::once(&mut OverApproximation, UNLIMITED, budget)]);
}

fn take_turns<'a>(
    checker: &Checker<'a>,
    mut ledger: Ledger,
    (signals, proof_is_over): (&'a Signals, mpsc::Receiver<()>),
    budget: &Budget<'a>,
) -> Ledger {
    let [easy, errors, warnings] = &[&signals.is_hard, &signals.is_settled, &signals.has_no_win]
        .map(|signal| budget.clone().called_off_by(signal));
    let (first_try, head_start) = (FOR_A_FIRST_TRY.get(), FOR_A_HEAD_START.get());
    let (mut dataflow, mut text, mut tour, mut marks, mut races) = (Dataflow, Text, Tour, Marks, Races);
    let (mut hunter, mut goals, mut untimed, mut claims) = (Hunter::default(), Goals, Untimed, Claims);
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
    while !signals.is_hard.load(Ordering::Relaxed) {
        if proof_is_over.recv_timeout(A_MOMENT) == Err(RecvTimeoutError::Disconnected) {
            break;
        }
    }
    let turns = vec![
        Turn::rounds(&mut goals, first_try, UNLIMITED, errors),
        Turn::rounds(&mut claims, first_try, UNLIMITED, warnings),
        Turn::rounds(&mut untimed, first_try, UNLIMITED, errors),
        Turn::rounds(&mut hunter, FOR_HUNTING.get(), UNLIMITED, errors),
        Turn::rounds(&mut marks, first_try, head_start, errors),
        Turn::rounds(&mut races, first_try, head_start, errors),
    ];
    run(checker, &mut ledger, turns);
    ledger
}

/// What is left has both lanes' memory.
fn finish<'a>(checker: &Checker<'a>, exact: &mut Exact<'a>, ledger: &mut Ledger, budget: &Budget<'a>) {
    let beside = &budget.beside(exact.bytes());
    let most = match checker.asked.options.every_warning {
        true => UNLIMITED,
        false => TIMES_THE_ERRORS * exact.steps() + BESIDES,
    };
    let first = most.min(BESIDES);
    let mut lints = StateSpaceLints(exact);
    let (mut dataflow, mut text, mut tour, mut marks, mut races) = (Dataflow, Text, Tour, Marks, Races);
    let (mut claims, mut sights) = (Claims, Sights);
    run(checker, ledger, vec![Turn::once(&mut claims, UNLIMITED, beside)]);
    let turns = vec![
        Turn::once(&mut dataflow, UNLIMITED, beside),
        Turn::once(&mut text, UNLIMITED, beside),
        Turn::once(&mut tour, FOR_A_TOUR.get(), beside),
        Turn::rounds(&mut lints, first, most, budget),
        Turn::rounds(&mut marks, first, most, beside),
        Turn::rounds(&mut races, first, most, beside),
        Turn::rounds(&mut sights, first, most, beside),
    ];
    run(checker, ledger, turns);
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
