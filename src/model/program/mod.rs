//! The one program form that front ends lower to and engines work on: finite variables with roles, and loop-free
//! bodies. It holds no names, texts or spans.
//!
//! A turn is a move's body followed, if it takes time, by each stage of [`Task::after_turn`]. Every way that a turn can
//! be refused or fault is a [`StmtKind::Guard`], so an assignment always succeeds and stays in its variable's bounds.

mod code;
mod expr;
pub mod flow;
mod signature;
mod task;
mod values;

pub use code::*;
pub use expr::*;
pub use signature::*;
pub use task::*;
pub use values::*;

pub type Value = i64;
/// A value for every variable.
pub type State = Vec<Value>;
pub type VarId = usize;
pub type ActionId = usize;
pub type RoutineId = usize;
pub type ScriptId = usize;
pub type PartId = usize;
/// For the mark on what a `stop` can skip, which is no part of its own.
pub const PAST_A_STOP: PartId = PartId::MAX;
