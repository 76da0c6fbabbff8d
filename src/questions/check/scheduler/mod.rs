//! Gives out counted work to the provers.
//!
//! Two lanes run side by side until the errors are settled: one `proving`, and one `hunting`. Then the warnings that are
//! left get their turn, in `finishing`.
//!
//! The report does not depend on which lane is the quicker, since where both find a flaw it is fixed whose replay counts.
//! The first lane has the first word until it has tried each of its provers, then the first round of hunting, then the
//! first lane again, and then the second.

mod board;
mod finishing;
mod first_try;
mod hunting;
mod proving;

pub use board::{Board, Posts};

use super::Checker;
use super::obligation::{Ledger, Obligation};
use super::provers::Exact;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::with_deep_stack;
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
const FOR_A_TOUR: Threshold<u64> = Threshold { usual: 1 << 24, tiny: 1 << 6 };
const FOR_AN_ABSTRACTION: Threshold<u64> = Threshold { usual: 1 << 23, tiny: 1 << 20 };
/// In bytes. The second lane has this much if it is between an eighth and a quarter of the memory.
const FOR_A_LONG_SEARCH: usize = 192 << 20;

pub(super) fn settle(checker: &Checker, mut ledger: Ledger, budget: &Budget) -> Ledger {
    let board = &Arc::new(Board::of(ledger.open(|open| Exact::default().decides(checker, open))));
    let for_hunting = FOR_A_LONG_SEARCH.clamp(budget.memory() / 8, budget.memory() / 4);
    let (beside, signature) = (ledger.clone(), &checker.model.signature);
    let ((trying, first_try_is_over), (hunted, first_hunt)) = (mpsc::channel(), mpsc::channel());
    let (proving, hunting) =
        (proving::Lane { board, trying, first_hunt }, hunting::Lane { board, first_try_is_over, hunted });
    let mut exact = Exact::default();
    let (first_word, (second_word, last_word)) = budget.side_by_side(
        |budget| {
            with_deep_stack(signature, || proving.run(checker, &mut exact, &mut ledger, &budget.beside(for_hunting)))
        },
        |budget| {
            with_deep_stack(signature, || hunting.run(checker, beside, &budget.beside(budget.memory() - for_hunting)))
        },
    );
    ledger.post_to(None);
    if !board.has_no_win.load(Ordering::Relaxed) {
        ledger.defer_to(&second_word);
        ledger.defer_to(&first_word);
        ledger.absorb(last_word);
    }
    with_deep_stack(signature, || finishing::finish(checker, &mut exact, &mut ledger, budget));
    ledger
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
