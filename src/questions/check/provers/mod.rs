//! The engines and abstractions that settle obligations, each behind [`Prover`](super::scheduler::Prover).

mod absence;
mod careful;
mod claims;
mod dataflow;
mod exact;
mod goals;
mod hunter;
mod ladder;
mod marks;
mod races;
mod tour;

mod undo;
mod unseen;
mod warnings;

pub use absence::Absence;
pub use careful::Careful;
pub use claims::Claims;
pub use dataflow::Dataflow;
pub use exact::{Exact, OverApproximation};
pub use goals::{Goals, Sights, Wishes};
pub use hunter::{Hunter, Tracker};
pub use ladder::Ladder;
pub use marks::Marks;
pub use races::{Meetings, Races};
pub use tour::Tour;

pub use undo::Undo;
pub use unseen::Unseen;
pub use warnings::{StateSpaceLints, Text};

/// What every prover imports.
mod prelude {
    pub use crate::base::budget::{Budget, Stop};
    pub use crate::model::*;
    pub use crate::questions::check::Checker;
    pub use crate::questions::check::coverage::Sight;
    pub use crate::questions::check::obligation::{Ledger, Obligation};
    pub use crate::questions::check::scheduler::Prover;
    pub use crate::questions::check::state_space::StateSpace;
}
