//! The program, for a front end that can only tell what its moves are by running them.
//!
//! Control is a graph of locations, each with the variables that still matter there. An engine asks for the moves at a
//! location one state at a time, and is told all the states for which the answer is the same.

use super::{Value, VarId};
use crate::base::budget::{Budget, Stop};

pub type Location = usize;

pub trait Unfolding {
    /// In order.
    fn variables(&self, at: Location) -> &[VarId];
    fn stage(&self, at: Location) -> Stage;
    /// What can happen in a state, which has a value for each of the location's variables. The cases of one location do
    /// not overlap.
    fn case(&mut self, at: Location, state: &[Value], budget: &Budget) -> Result<Case, Stop>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    BeginsATurn,
    WithinATurn,
    /// Nothing follows, and it has no variables.
    Final,
}

#[derive(Debug)]
pub struct Case {
    /// The least and the greatest value of some variables, in order.
    pub needs: Vec<(VarId, Value, Value)>,
    /// One that the decision leaves out only records that something may have happened on the way.
    pub steps: Vec<Step>,
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// In order, and with one for each variable that `to` has and the location before it lacks.
    pub updates: Vec<(VarId, Update)>,
    pub to: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    To(Value),
    By(Value),
    /// Adds 1 to a value that is at least 0 and less than this.
    Towards(Value),
}

/// Who settles which step is taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Decision {
    Step(usize),
    /// The player or luck, so that each is possible.
    Free(Vec<Decision>),
    /// Something that the variables leave out, so that all that is known is that one of them is.
    Hidden(Vec<Decision>),
}
