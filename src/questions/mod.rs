//! One module to a question: it poses tasks, runs the engines and replays what they find.

pub mod analyze;
pub mod check;
pub mod count;
pub mod director;
pub mod ink;
pub mod instrument;
pub mod metrics;
pub mod net;
#[doc(hidden)]
pub mod puzzles;
pub mod solve;
pub mod start;
pub mod testing;
