//! What ink means. The `machine` runs instructions in some world of values; a [`Game`] is that machine on exact ones.

mod game;
mod list;
mod luck;
pub mod machine;
pub mod operations;
pub mod output;
mod value;

pub use game::{Game, Memory, Offer, Status, Watcher};
pub use list::{Item, List, Lists, Origins};
pub use luck::{Luck, UNDECLARED};
pub use value::{LARGEST, LARGEST_EXACT, Reference, Value};
