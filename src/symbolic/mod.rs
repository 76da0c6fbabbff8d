//! The exact engine that lists no states. A task becomes a system of rules (`ground`), shrinks (`background`,
//! `shorthands`, `merge`), and is explored as decision diagrams (`forest`, `sweep`) by an [`Explorer`].

mod background;
mod cues;
mod explorer;
mod forest;
mod ground;
mod implied;
mod layers;
mod merge;
mod order;
mod shorthands;
mod sweep;
mod system;
mod untangle;

pub use explorer::{Explorer, Rules, Shrink, Stuck, with_deep_stack};
pub use forest::{EMPTY, Set};
pub use ground::rules;
pub use layers::{reaches_goal, shortest_route};
pub use system::{Change, Clause, ENDED, Event, IDLE, Label, Rule, System};
