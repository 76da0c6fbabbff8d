//! How values are held in places, and the smallest steps that the net is built from.

use super::{Label, Marking, Net, PlaceId, Transition};
use crate::model::program::{Site, Value};
use smallvec::smallvec;
use std::rc::Rc;

/// Two places, of which exactly one has a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(PlaceId);

impl Cell {
    fn place(self, on: bool) -> PlaceId {
        self.0 + PlaceId::from(on)
    }

    pub fn is(self, on: bool) -> Touch {
        self.turns(on, on)
    }

    pub fn turns(self, before: bool, after: bool) -> Touch {
        Touch { takes: self.place(before), gives: self.place(after) }
    }
}

/// What a transition does to one cell.
#[derive(Clone, Copy)]
pub struct Touch {
    takes: PlaceId,
    gives: PlaceId,
}

/// What two cells can hold.
pub const BOTH_WAYS: [(bool, bool); 4] = [(false, false), (false, true), (true, false), (true, true)];

#[derive(Clone, PartialEq)]
pub enum Register {
    /// It never changes, so it needs no place.
    Fixed(Value),
    /// A cell for each room that it can hold, sorted by room.
    Rooms(Rc<[(Value, Cell)]>),
    /// `least` plus a binary number, lowest bit first. For a room, `least` is 0 and every such register is as wide.
    Binary { least: Value, bits: Rc<[Cell]> },
}

impl Register {
    pub fn value(&self, marking: &Marking) -> Value {
        let is_on = |cell: Cell| marking[cell.place(true) as usize];
        match self {
            Register::Fixed(value) => *value,
            Register::Rooms(cells) => cells.iter().find(|(_, cell)| is_on(*cell)).map_or(0, |(room, _)| *room),
            Register::Binary { least, bits } => {
                least + bits.iter().rfold(0, |high, &bit| 2 * high + Value::from(is_on(bit)))
            }
        }
    }

    /// What a transition must find for it to hold this value. `None` if it never does.
    pub fn holding(&self, value: Value) -> Option<Vec<Touch>> {
        match self {
            Register::Fixed(fixed) => (*fixed == value).then(Vec::new),
            Register::Rooms(_) => Some(vec![self.cell(value)?.is(true)]),
            Register::Binary { least, bits } => {
                Some(bits.iter().enumerate().map(|(index, bit)| bit.is((value - least) >> index & 1 == 1)).collect())
            }
        }
    }

    pub fn cell(&self, room: Value) -> Option<Cell> {
        let Register::Rooms(cells) = self else { return None };
        cells.binary_search_by_key(&room, |entry| entry.0).ok().map(|at| cells[at].1)
    }
}

/// The bits needed to count from 0 to `most`.
pub fn width(most: Value) -> usize {
    (Value::BITS - most.leading_zeros()) as usize
}

/// Adds places and transitions to a net.
#[derive(Default)]
pub struct Sketch {
    pub net: Net,
    /// The statement being drawn.
    pub site: Site,
}

impl Sketch {
    pub fn named_place(&mut self, name: &str, marked: bool) -> PlaceId {
        self.net.places.push(name.into());
        self.net.initial.push(marked);
        self.net.places.len() as PlaceId - 1
    }

    /// A place for the control.
    pub fn place(&mut self) -> PlaceId {
        self.named_place("", false)
    }

    pub fn cell(&mut self, on_name: &str, off_name: &str, on: bool) -> Cell {
        let off = self.named_place(off_name, !on);
        self.named_place(on_name, on);
        Cell(off)
    }

    pub fn bit(&mut self, name: &str, index: usize, on: bool) -> Cell {
        self.cell(&format!("{name} bit {index} is 1"), &format!("{name} bit {index} is 0"), on)
    }

    pub fn binary(&mut self, name: &str, least: Value, most: Value, initial: Value) -> Register {
        let bit = |index: usize| self.bit(name, index, (initial - least) >> index & 1 == 1);
        Register::Binary { least, bits: (0..width(most - least)).map(bit).collect() }
    }

    /// A transition that takes the control from one place to another.
    pub fn step(&mut self, from: PlaceId, to: PlaceId, touches: impl IntoIterator<Item = Touch>) -> &mut Transition {
        let mut transition =
            Transition { inputs: smallvec![from], outputs: smallvec![to], label: Label::Step, site: self.site };
        for touch in touches {
            transition.inputs.push(touch.takes);
            transition.outputs.push(touch.gives);
        }
        let index = self.net.transitions.len();
        self.net.transitions.push(transition);
        &mut self.net.transitions[index]
    }

    /// Runs a shared subnet, given by its entry and exit. The caller leaves a token to be found again on the way out.
    pub fn call(&mut self, (entry, exit): (PlaceId, PlaceId), from: PlaceId, to: PlaceId) {
        let caller = self.place();
        self.step(from, entry, []).outputs.push(caller);
        self.step(exit, to, []).inputs.push(caller);
    }

    /// The places between `count` steps in a row, as a pair for each step. No steps make one empty step.
    pub fn chain(&mut self, count: usize, from: PlaceId, to: PlaceId) -> Vec<(PlaceId, PlaceId)> {
        if count == 0 {
            self.step(from, to, []);
            return Vec::new();
        }
        let stops: Vec<PlaceId> = [from].into_iter().chain((1..count).map(|_| self.place())).chain([to]).collect();
        stops.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }
}
