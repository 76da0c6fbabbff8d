//! The exact engine that lists no states. A task becomes a system of rules (`ground`), shrinks (`background`,
//! `shorthands`, `control`, `merge`), and is explored as decision diagrams (`mdd`, `relation`, `saturation`) by an
//! [`Explorer`]. A program whose control is a graph keeps one diagram for each location instead: see [`flow`].

mod background;
pub mod control;
mod cubes;
mod explorer;
pub mod flow;
mod ground;
mod implied;
mod layers;
mod mdd;
mod memo;
mod merge;
mod order;
pub mod prune;
mod relation;
mod saturation;
mod shorthands;
mod system;
mod untangle;

pub use background::is_a_background;
pub use explorer::{Explorer, Reductions, Rules, with_deep_stack};
pub use ground::{quiet_moves, rules};
pub use layers::{reaches_goal, shortest_route};
pub use mdd::{EMPTY, Set};
pub use system::{Change, Clause, ENDED, Effort, Event, IDLE, Label, Rule, System, Tally};
