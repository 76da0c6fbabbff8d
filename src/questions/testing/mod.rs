//! Transcripts as tests: running them, measuring what they cover, and writing a set that covers everything.

mod generate;
mod run;
mod scout;
mod targets;

pub use generate::{Suite, generate};
pub use run::{Test, run};
pub use targets::{Covered, Gap, Target};
