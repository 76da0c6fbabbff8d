//! An ink story as a program over finite variables, which allows every real play.
//!
//! A location is a `Point` of the machine. The variables are the `slots` that the `precision` tracks and that are still
//! live there, kept in `cells`. To learn a case, a `segment` of the code is run on one state, noting what it reads; what is
//! not tracked is `vague`, and a test of that may go either way. Each such test names the knob that would settle it.

mod cases;
mod cells;
mod gates;
mod lists;
pub mod liveness;
mod numbers;
mod point;
pub mod precision;
mod segment;
mod skim;
pub mod slots;
mod symbols;
mod vague;
mod variables;

pub use segment::Deed;

use super::code::{Code, Op, Pc};
use super::graph::{Edge, Graph};
use super::runtime::Memory;
use super::runtime::machine::{Machine, Thread};
use crate::base::budget::{Budget, Stop};
use crate::model::program::flow::{Case, Location, Stage, Unfolding, Update};
use crate::model::program::{State, VarId};
use cells::Cells;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use liveness::Liveness;
use point::{Menu, Point};
use precision::{Blame, Knowledge, Precision};
use vague::Known;

pub struct Abstraction<'c> {
    pub code: &'c Code,
    pub liveness: &'c Liveness,
    pub precision: Precision,
    pub knowledge: Knowledge,
    /// How often a summary has had to grow.
    surprises: usize,
    /// Whether a spread list has been given an item that has no variable.
    lacks_an_item: bool,
    /// The instructions that lead to [`Outcome::Passes`].
    watched: FixedBitSet,
    cells: Cells,
    /// For each variable, the number of its slot.
    slot_numbers: Vec<usize>,
    /// The instructions from which a tracked slot may change, or the story end, within the turn and the frame.
    noisy: FixedBitSet,
    always_live: FixedBitSet,
    /// Each with the number of its layout.
    locations: IndexMap<Node, usize>,
    layouts: IndexSet<Vec<VarId>>,
    crowds: HashMap<Point<()>, usize>,
    notes: Vec<Vec<Note>>,
    skims: skim::Skims,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Point(Point<Known>),
    Final(Outcome),
}

/// What a final location stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    Ending(Pc),
    Fault(Pc),
    /// These two happen on the way, and play goes on.
    Slip(Pc),
    Passes(Pc),
    /// Choices were offered, and the guess was to take none.
    NoChoice,
    /// What happens next has been forgotten, so nothing is proved.
    Lost(Blame),
}

/// What the engine need not know of a case.
pub struct Note {
    /// What would settle which step is taken.
    pub steering: Blame,
    /// That, and what would settle what is passed on the way.
    pub blame: Blame,
    /// For each step, the luck and the choices of one way to take it.
    pub deeds: Vec<Vec<Deed>>,
}

impl<'c> Abstraction<'c> {
    /// `faults` are those that are known to happen.
    pub fn new(
        code: &'c Code,
        liveness: &'c Liveness,
        precision: Precision,
        knowledge: Knowledge,
        watched: FixedBitSet,
        faults: &[Pc],
    ) -> Abstraction<'c> {
        let cells = Cells::new(&precision, liveness, &knowledge, code);
        let is_noisy = |pc| {
            let changes = liveness::writes(code.op(pc)).iter().any(|slot| cells.slots.contains_key(slot));
            let stops = faults.contains(&pc) && code.op(pc) != Op::RunOut;
            changes || stops || matches!(code.op(pc), Op::End | Op::Go(_, None) | Op::Onwards { has_a_target: true })
        };
        let noisy = Graph::of(code).leading_to(is_noisy, |edge| matches!(edge, Edge::Next | Edge::Into(_)));
        let mut always_live = FixedBitSet::with_capacity(liveness.slots.len());
        knowledge
            .summaries
            .iter()
            .flat_map(Known::targets)
            .for_each(|place| liveness.add_target(&mut always_live, place, code));
        let (locations, crowds, notes, skims) = Default::default();
        let slot_numbers = cells.owners.iter().filter_map(|owner| liveness.slots.get_index_of(&owner.0)).collect();
        let layouts = IndexSet::from([Vec::new()]);
        Abstraction {
            code,
            liveness,
            precision,
            knowledge,
            surprises: 0,
            lacks_an_item: false,
            watched,
            cells,
            slot_numbers,
            noisy,
            always_live,
            locations,
            layouts,
            crowds,
            notes,
            skims,
        }
    }

    /// The state in which a choice has just been taken, or the story is about to begin.
    pub fn turn_start(
        &mut self,
        memory: &Memory,
        thread: &Thread<super::runtime::Value>,
        budget: &Budget,
    ) -> (Location, State) {
        self.state_of(memory, Point::on(thread.clone(), true), budget)
    }

    /// The state in which a turn was cut off, with so many choices on offer.
    pub fn mid_turn(
        &mut self,
        memory: &Memory,
        machine: &Machine<super::runtime::Value>,
        offers: usize,
        budget: &Budget,
    ) -> (Location, State) {
        let menu = if offers == 0 { Menu::Empty(None) } else { Menu::Passed };
        let point = Point {
            machine: machine.clone(),
            menu,
            choice_count: offers as i64,
            open_strings: 0,
            begins_a_turn: false,
        };
        self.state_of(memory, point, budget)
    }

    fn state_of(&mut self, memory: &Memory, point: Point<super::runtime::Value>, budget: &Budget) -> (Location, State) {
        let step = segment::Segment::entering(self, memory, &point, budget);
        let value = |&(_, update): &(VarId, Update)| if let Update::To(value) = update { value } else { cells::OTHER };
        (step.to, step.updates.iter().map(value).collect())
    }

    /// Whether something that it assumed has turned out false, so that it proves nothing. A new one will assume less.
    pub fn is_stale(&self) -> bool {
        self.surprises > 0 || self.lacks_an_item
    }

    pub fn outcome(&self, at: Location) -> Option<&Outcome> {
        if let Node::Final(outcome) = self.node(at) { Some(outcome) } else { None }
    }

    pub fn location_of(&self, outcome: &Outcome) -> Option<Location> {
        self.locations.get_index_of(&Node::Final(outcome.clone()))
    }

    /// The next instruction.
    pub fn pc(&self, at: Location) -> Option<Pc> {
        if let Node::Point(point) = self.node(at) { Some(point.machine.thread.pc) } else { None }
    }

    /// Whether a state there is one that a real play is in, with no guess at what the reader will choose.
    pub fn is_before_any_offer(&self, at: Location) -> bool {
        matches!(self.node(at), Node::Point(Point { menu: Menu::Empty(_), .. }))
    }

    /// Whether a location is inside a routine or a thread that is running twice over.
    pub fn is_in_a_recursion(&self, at: Location) -> bool {
        let Node::Point(Point { machine: Machine { thread, waiting, .. }, .. }) = self.node(at) else { return false };
        let mut seen = hashbrown::HashSet::new();
        !thread
            .frames
            .iter()
            .map(|frame| frame.return_to)
            .chain(waiting.iter().map(|thread| thread.pc))
            .all(|pc| seen.insert(pc))
    }

    pub fn note(&self, at: Location, case: usize) -> &Note {
        &self.notes[at][case]
    }

    fn node(&self, at: Location) -> &Node {
        self.locations.get_index(at).expect("it has been given out").0
    }

    fn final_location(&mut self, outcome: Outcome) -> Location {
        self.locations.insert_full(Node::Final(outcome), 0).0
    }

    fn location(&mut self, point: Point<Known>) -> Location {
        let node = Node::Point(point);
        if let Some(known) = self.locations.get_index_of(&node) {
            return known;
        }
        let Node::Point(point) = node else { unreachable!() };
        let point = self.thinned(point);
        let live = self.live_slots(&point);
        let variables = Vec::from_iter((0..self.slot_numbers.len()).filter(|&var| live[self.slot_numbers[var]]));
        let layout = self.layouts.insert_full(variables).0;
        self.locations.insert_full(Node::Point(point), layout).0
    }
}

impl Unfolding for Abstraction<'_> {
    fn variables(&self, at: Location) -> &[VarId] {
        &self.layouts[self.locations[at]]
    }

    fn stage(&self, at: Location) -> Stage {
        match self.node(at) {
            Node::Final(_) => Stage::Final,
            Node::Point(point) if point.begins_a_turn => Stage::BeginsATurn,
            Node::Point(_) => Stage::WithinATurn,
        }
    }

    fn case(&mut self, at: Location, state: &[i64], budget: &Budget) -> Result<Case, Stop> {
        let (case, note) = cases::learn(self, at, state, budget)?;
        self.notes.resize_with(self.notes.len().max(at + 1), Vec::new);
        self.notes[at].push(note);
        Ok(case)
    }
}
