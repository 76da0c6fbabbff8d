//! The story as a 1-safe Petri net, the Narrative Flow Graph, and its token game.
//!
//! Data lives in *cells*: pairs of places, "on" and "off", with one token between them. One more token, the
//! control, walks through the statements of a turn, and rests on `idle`, `win` or `lose` between turns.

mod build;
mod numbers;
mod queue;
mod registers;
mod things;

pub use build::{Legend, TooLarge, build};

use crate::model::program::{ActionId, Site, Value, VarId};
use bitvec::prelude::*;
use registers::Register;
use smallvec::SmallVec;

pub type PlaceId = u32;
pub type Marking = BitSlice<u64, Lsb0>;

pub const IDLE: PlaceId = 0;
pub const WIN: PlaceId = 1;
pub const LOSE: PlaceId = 2;
/// A turn that is undone leaves the control on one of these two, where nothing takes it.
pub const REFUSED: PlaceId = 3;
pub const FAULT: PlaceId = 4;

#[derive(Default)]
pub struct Net {
    /// The name of each place; empty for a step within a turn.
    pub places: Vec<Box<str>>,
    pub transitions: Vec<Transition>,
    pub initial: BitVec<u64, Lsb0>,
    /// Where the control begins.
    pub entry: PlaceId,
    registers: Vec<Register>,
}

/// The first input and the first output are the control's.
pub struct Transition {
    pub inputs: SmallVec<[PlaceId; 4]>,
    pub outputs: SmallVec<[PlaceId; 4]>,
    pub label: Label,
    /// The statement that it is part of.
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Command(ActionId),
    Luck(bool),
    Step,
}

impl Transition {
    pub fn is_enabled(&self, marking: &Marking) -> bool {
        self.inputs.iter().all(|&place| marking[place as usize])
    }

    pub fn fire(&self, marking: &mut Marking) {
        self.inputs.iter().for_each(|&place| marking.set(place as usize, false));
        for &place in &self.outputs {
            let was_marked = marking.replace(place as usize, true);
            debug_assert!(!was_marked, "the net is not 1-safe");
        }
    }
}

impl Net {
    pub fn nodes(&self) -> usize {
        self.places.len() + self.transitions.len()
    }

    /// A variable's value in a marking between turns.
    pub fn value(&self, marking: &Marking, var: VarId) -> Value {
        self.registers[var].value(marking)
    }
}
