//! A program's variables, by the role that each plays.

use super::{Cond, RoutineId, ScriptId, Value, Values, VarId};

/// The first variables are **places**, and make a tree: each holds the number of its parent. This is the root.
pub const ROOT: VarId = 0;
/// The control position, which decides the moves that exist. It is a place too.
pub const POSITION: VarId = 1;
/// The value of a place that goes wherever the position does.
pub const CARRIED: Value = POSITION as Value;

/// The values of [`Signature::ending`].
pub const PLAYING: Value = 0;
pub const WON: Value = 1;
pub const LOST: Value = 2;

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub roles: Vec<Role>,
    /// How many variables are places, and how many of those, which come first, can be parents.
    pub places: usize,
    pub holders: usize,
    pub ending: VarId,
    pub scripts: Vec<Queued>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Place,
    Flag,
    /// A number that is added to and taken from.
    Resource,
    /// A number that the first stage of a turn raises.
    Timer,
    /// One of a few alternatives, which are numbered.
    Selector,
    Ending,
    /// Holds a place for a moment within a turn, and the root between turns.
    Temporary,
    /// Holds a number for a moment within a turn, and 0 between turns.
    Scratch,
    /// The same, and setting it from 0 to 1 puts this script at the back of the queue.
    Waiting(ScriptId),
}

/// A routine that runs from the queue, with its variable of role [`Role::Waiting`].
#[derive(Clone, Copy, Debug)]
pub struct Queued {
    pub waiting: VarId,
    pub routine: RoutineId,
}

impl Role {
    pub fn is_number(self) -> bool {
        matches!(self, Role::Resource | Role::Timer | Role::Selector | Role::Scratch)
    }

    /// Whether it is 0 between turns, and between the stages of one.
    pub fn is_temporary(self) -> bool {
        matches!(self, Role::Temporary | Role::Scratch | Role::Waiting(_))
    }

    pub fn holds_a_place(self) -> bool {
        matches!(self, Role::Place | Role::Temporary)
    }
}

impl Signature {
    pub fn won(&self) -> Cond {
        Cond::Is(self.ending, Values::one(WON))
    }

    pub fn playing(&self) -> Cond {
        Cond::Is(self.ending, Values::one(PLAYING))
    }
}
