//! Playing a story on the reference interpreter, and transcripts of play.

mod game;
mod transcript;

pub use game::{Game, Outcome, Reply, Response};
pub use transcript::{Path, Replay, Step, replay};
