//! Turns what others wrote into stories. Each importer writes text, so nothing after it knows of any format.

mod bounds;
mod pnml;
mod scenario;
mod scott;
mod tokens;
mod writing;

pub use pnml::{declared_encoding, import_net};
pub use scenario::{Narrative, Scenario};
pub use scott::import_game;

/// A story made from a file of another format.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The story's text.
    pub story: String,
    /// What the user should know about it.
    pub remarks: Vec<String>,
}
