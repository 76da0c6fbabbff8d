//! The questions about an ink story. Each is put in a `ledger`, and the `scheduler` settles it: the `hunt` shows what can
//! happen by playing, and `prove` explores abstractions for the rest. `findings` puts the answers in words.

mod check;
mod findings;
mod hunt;
mod ledger;
mod prove;
mod scheduler;
mod shrink;
mod solve;
pub mod testing;

pub use check::check;
pub use findings::kinds::INK_KINDS;
pub use solve::{BadGoal, InkQuestion, InkSolution, solve};
