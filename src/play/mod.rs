//! Playing a story on the reference interpreter, and transcripts of play.

mod game;
mod save;
mod transcript;

pub use game::{Fired, Game, Outcome, Position, Reply, Response};
pub use transcript::{Path, Replay, Step, replay};
