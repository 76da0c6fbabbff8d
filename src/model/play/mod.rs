//! Playing a story on the reference interpreter, and transcripts of play.

mod game;
mod luck;
mod observation;
mod save;
pub mod transcript;
mod typing;

pub use game::{Fired, Game, Outcome, Position, Reply, Response};
pub use luck::Reading;
pub use observation::Observation;
pub use observation::room_inside_itself;
pub use transcript::{Path, Replay, Step, replay};
