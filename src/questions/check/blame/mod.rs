//! Whose fault a point of no return is. `docs/analyses.md` has the definition, of which this is the outline.
//!
//! The timers and threads stand in an order. The **rank** of a state is how many of the first of them a player must be
//! allowed to hold back, on any turns, to win from it. Take the first piece of the fatal turn, its action or a stage,
//! after which the rank is not 0. If no rank wins, or the piece has just started the clock that the rank names, that
//! piece is to blame; or a script or marked rule in it, if leaving that out would lower the rank. Otherwise the blame
//! goes to the timer or thread that the rank names.
//!
//! `by_sets` works this out for every turn at once, and `by_search` for one.

pub mod by_search;
pub mod by_sets;
mod clock;
mod holding;
mod lingering;
mod suspects;

pub use clock::Clock;
pub use holding::either;
pub use lingering::ends_in_time;
pub use suspects::{Suspect, Suspects};

use super::Blame;
use super::obligation::Obligation;

/// The outcome for one fatal turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// By this one of the story's waivers.
    Waived(usize),
    Blamed(Suspect, Blame),
    /// A clock is to blame, and will end the story.
    Deadline(Suspect),
}

impl Verdict {
    /// What it refutes.
    pub fn obligation(self) -> Obligation {
        match self {
            Verdict::Waived(waiver) => Obligation::Needless(waiver),
            Verdict::Blamed(suspect, _) => Obligation::Harmless(suspect),
            Verdict::Deadline(clock) => Obligation::InTime(clock),
        }
    }
}
