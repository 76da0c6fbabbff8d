//! One run of the machine on abstract values, from a location to the next.

use super::point::{FORGOTTEN, Menu, Point, resumptions};
use super::precision::{Blame, Knob};
use super::slots::Slot;
use super::symbols::{Abstract, Symbol};
use super::vague::{Interval, Known, Vague};
use super::{Abstraction, Outcome};
use crate::base::budget::{Budget, Stop};
use crate::front::ink::code::*;
use crate::front::ink::runtime::machine::{Fault, Halt, Machine, Thread, World};
use crate::front::ink::runtime::output::{self, Event};
use crate::front::ink::runtime::{Memory, Reference, UNDECLARED, Value};
use crate::model::program::VarId;
use crate::model::program::flow::Step;
use hashbrown::HashMap;
use indexmap::IndexMap;

pub struct Segment<'s, 'c> {
    pub abstraction: &'s mut Abstraction<'c>,
    pub code: &'c Code,
    pub budget: &'s Budget<'s>,
    /// The location's variables, with their values.
    pub state: &'s [(VarId, i64)],
    /// All that the run has depended on.
    pub needs: HashMap<VarId, Interval>,
    /// Those that have been met, and then any that the script still holds.
    pub forks: Vec<Fork>,
    forks_met: usize,
    /// The product of their ways, without the reader's.
    pub weight: usize,
    pub symbols: Vec<Symbol>,
    /// Each slot that has been looked at, and whether it has been changed.
    pub slots: HashMap<Slot, (Abstract, bool)>,
    pub deeds: Vec<(Deed, Option<Abstract>)>,
    /// Each with how many deeds came before it.
    pub passed: IndexMap<Outcome, usize>,
    pub pc: Pc,
    steps: usize,
    menu: Menu<Abstract>,
    choice_count: i64,
    /// For each string that is being built, what it holds; or why that is not known.
    pub strings: Vec<Result<Vec<Event>, Blame>>,
    /// Whether it is within a function that is being summed up.
    pub is_skimming: bool,
    is_picked_early: bool,
    /// Where a function that was summed up has gone wrong.
    pub fault: Option<Pc>,
}

#[derive(Clone)]
pub struct Fork {
    pub taken: usize,
    pub ways: usize,
    /// `None` if it is for the reader or for luck to settle.
    pub hidden_by: Option<Blame>,
}

/// Something that a real play must do to follow a step.
#[derive(Clone, Debug)]
pub enum Deed {
    Draws(Pc, Value),
    PassesOver(ChoiceId),
    Picks(ChoiceId),
}

/// Where a run has got to.
pub enum End {
    Point(Point<Abstract>),
    Final(Outcome),
}

impl<'s, 'c> Segment<'s, 'c> {
    pub fn new(
        abstraction: &'s mut Abstraction<'c>,
        state: &'s [(VarId, i64)],
        forks: Vec<Fork>,
        budget: &'s Budget<'s>,
    ) -> Self {
        let (needs, symbols, slots, deeds, passed, strings) = Default::default();
        Segment {
            code: abstraction.code,
            abstraction,
            budget,
            state,
            needs,
            forks,
            forks_met: 0,
            weight: 1,
            symbols,
            slots,
            deeds,
            passed,
            pc: 0,
            steps: 0,
            menu: Menu::Empty(None),
            choice_count: 0,
            strings,
            is_skimming: false,
            is_picked_early: false,
            fault: None,
        }
    }

    /// A step from nowhere into a real state.
    pub fn entering(
        abstraction: &'s mut Abstraction<'c>,
        memory: &Memory,
        point: &Point<Value>,
        budget: &'s Budget<'s>,
    ) -> Step {
        let mut segment = Segment::new(abstraction, &[], Vec::new(), budget);
        for slot in Slot::all(segment.code) {
            segment.write(slot, slot.within(memory, segment.code).into());
        }
        segment.step_to(point.map(|value| value.clone().into()), false)
    }

    /// The steps that it comes to, between which the choice is free.
    pub fn run(&mut self, from: &Point<Known>) -> Result<Vec<Step>, Stop> {
        Ok(match self.advance(from)? {
            End::Point(point) => {
                let ends_a_turn = point.begins_a_turn;
                vec![self.step_to(point, ends_a_turn)]
            }
            End::Final(outcome) => {
                let entries = self.code.entries.filter(|_| matches!(outcome, Outcome::Ending(_)));
                let onward = entries.map(|entries| self.step_to(Point::on(Thread::at(entries), false), false));
                [self.finish(outcome)].into_iter().chain(onward).collect()
            }
        })
    }

    pub fn advance(&mut self, from: &Point<Known>) -> Result<End, Stop> {
        let Point { mut machine, menu, choice_count, open_strings, .. } = from.map(|known| self.admitted(known));
        (self.menu, self.choice_count, self.strings) = (menu, choice_count, vec![Err(Blame::new()); open_strings]);
        let end = loop {
            let (halt, pc) = (machine.run(self.code, self), machine.thread.pc);
            if let Some(pc) = self.fault {
                break End::Final(Outcome::Fault(pc));
            }
            match (halt, std::mem::replace(&mut self.menu, Menu::Empty(None))) {
                (Halt::Paused, Menu::Picked(thread)) if self.is_picked_early => {
                    break End::Point(Point::on(thread, true));
                }
                (Halt::Paused, _) if machine.thread.top().way == FORGOTTEN => {
                    break End::Final(Outcome::Lost([Knob::Depth].into()));
                }
                (Halt::Paused, menu) => {
                    let (choice_count, open_strings) = (self.choice_count, self.strings.len());
                    break End::Point(Point { machine, menu, choice_count, open_strings, begins_a_turn: false });
                }
                (Halt::Fault(Fault::TooLarge), _) => break End::Final(Outcome::Lost(Blame::new())),
                (Halt::Fault(_), _) => break End::Final(Outcome::Fault(pc)),
                (Halt::End, _) | (Halt::Done, Menu::Empty(None)) => break End::Final(Outcome::Ending(pc)),
                (Halt::RanOut, Menu::Empty(None)) => break End::Final(Outcome::Fault(pc)),
                (_, Menu::Empty(Some(fallback))) => (machine.thread, self.choice_count) = (fallback, 0),
                (_, Menu::Passed) => break End::Final(Outcome::NoChoice),
                (_, Menu::Picked(thread)) => break End::Point(Point::on(thread, true)),
            }
        };
        self.budget.spend(8 + self.steps / 4)?;
        Ok(end)
    }

    pub fn finish(&mut self, outcome: Outcome) -> Step {
        Step { updates: Vec::new(), to: self.abstraction.final_location(outcome) }
    }

    fn step_to(&mut self, point: Point<Abstract>, ends_a_turn: bool) -> Step {
        let point = self.settled(point);
        let to = self.abstraction.location(point);
        Step { updates: self.updates(to, ends_a_turn), to }
    }

    /// A point that no longer depends on this run.
    pub fn settled(&mut self, mut point: Point<Abstract>) -> Point<Known> {
        self.abstraction.prune(&mut point, Segment::reference);
        point.map(|value| self.known(value))
    }

    pub fn fork(&mut self, ways: usize, hidden_by: Option<&Blame>) -> usize {
        if ways < 2 {
            return 0;
        } else if self.forks_met == self.forks.len() {
            self.forks.push(Fork { taken: 0, ways, hidden_by: hidden_by.cloned() });
        }
        self.weight = self.weight.saturating_mul(ways);
        self.forks_met += 1;
        self.forks[self.forks_met - 1].taken
    }

    pub fn guess(&mut self, blame: &Blame) -> bool {
        self.fork(2, Some(blame)) == 1
    }

    pub fn draws(&mut self, value: Abstract) {
        self.deeds.push((Deed::Draws(self.pc, Value::Void), Some(value)));
    }

    /// The first few, each draw with a value that fits all that has been decided of it.
    pub fn deeds(&self, count: usize) -> Vec<Deed> {
        let settled = |(deed, drawn): &(Deed, Option<Abstract>)| match (deed, drawn) {
            (&Deed::Draws(pc, _), Some(Abstract::Exact(value))) => Deed::Draws(pc, value.clone()),
            (&Deed::Draws(pc, _), Some(number)) => {
                let (least, most) = self.interval(number).unwrap_or_default();
                Deed::Draws(pc, Value::Int(0.clamp(least, most)))
            }
            _ => deed.clone(),
        };
        self.deeds[..count].iter().map(settled).collect()
    }

    pub fn passes(&mut self, outcome: Outcome) {
        self.passed.entry(outcome).or_insert(self.deeds.len());
    }

    /// Whether this is the place to end the run. To end often lets paths meet; to end seldom saves locations.
    fn is_time_to_stop(&self, machine: &Machine<Abstract>) -> bool {
        const LONG: usize = 20_000;
        const HEAVY: usize = 256;
        const MANY_READS: usize = 12;
        const READS_IN_A_FUNCTION: usize = 4;
        let is_overdue = self.weight > HEAVY || self.steps > 2 * LONG;
        let op = self.code.op(machine.thread.pc);
        if self.steps == 0 || !matches!(op, Op::Join | Op::Landing) {
            return self.steps > 0 && is_overdue;
        } else if is_overdue || self.steps > LONG {
            return true;
        }
        let temps = machine
            .thread
            .top()
            .temps
            .iter()
            .filter(|temp| self.abstraction.liveness.is_live(temp.0, machine.thread.pc));
        let is_costly = temps.map(|temp| &temp.1).chain(&machine.stack).any(|value| self.is_costly_to_keep(value));
        if is_costly || self.strings.iter().any(Result::is_ok) && self.weight == 1 {
            self.needs.len() > MANY_READS
        } else if machine.thread.top().way == Way::Call {
            self.weight > 1 || self.needs.len() >= READS_IN_A_FUNCTION
        } else {
            self.weight > 1 || !self.needs.is_empty() || op == Op::Landing
        }
    }

    /// Whether the rest of the turn can change nothing that is tracked.
    fn is_quiet(&self, machine: &Machine<Abstract>) -> bool {
        let Abstraction { noisy, liveness, .. } = &*self.abstraction;
        let threads = || [&machine.thread].into_iter().chain(&machine.waiting);
        let mut temps = threads().flat_map(|thread| &thread.frames).flat_map(|frame| &frame.temps);
        !temps.any(|temp| matches!(Segment::reference(&temp.1), Some(Reference::Global(_))))
            && !threads().flat_map(|thread| resumptions(thread, liveness)).any(|pc| noisy[pc as usize])
    }
}

impl World for Segment<'_, '_> {
    type Value = Abstract;

    fn goes_on(&mut self, machine: &mut Machine<Abstract>) -> bool {
        if matches!((&self.menu, self.code.op(self.pc)), (Menu::Picked(_), Op::Offer(_))) && self.steps > 0 {
            self.is_picked_early = self.is_quiet(machine);
        }
        let has_returned = self.is_skimming && machine.thread.frames.len() == 1;
        if self.is_picked_early
            || has_returned
            || machine.thread.top().way == FORGOTTEN
            || self.is_time_to_stop(machine)
        {
            return false;
        }
        self.steps += 1;
        if let Op::Go(Way::Call, Some(entry)) = self.code.op(machine.thread.pc) {
            self.skim(entry, machine);
            if self.fault.is_some() {
                return false;
            }
        }
        self.pc = machine.thread.pc;
        if matches!(self.code.op(self.pc), Op::Visit(_)) {
            for &slot in self.abstraction.liveness.fresh.get(&self.pc).into_iter().flatten() {
                self.write(slot, slot.initial(self.code).into());
            }
        }
        if self.abstraction.watched[self.pc as usize] {
            self.passes(Outcome::Passes(self.pc));
        }
        true
    }

    fn reference(value: &Abstract) -> Option<Reference> {
        if let Abstract::Exact(Value::Reference(reference)) = value { Some(*reference) } else { None }
    }

    fn global(&mut self, global: GlobalId) -> Abstract {
        self.read(Slot::Global(global))
    }

    fn set_global(&mut self, global: GlobalId, value: Abstract) {
        let old = self.read(Slot::Global(global));
        let value = self.replacing(value, &old);
        self.write(Slot::Global(global), value);
    }

    fn replacing(&mut self, new: Abstract, old: &Abstract) -> Abstract {
        self.with_origins_of(new, old)
    }

    fn visit(&mut self, counter: CounterId) {
        self.count_up(Slot::Count(counter));
        self.write(Slot::Age(counter), Value::Int(0).into());
    }

    fn count(&mut self, counter: CounterId) -> Abstract {
        self.read(Slot::Count(counter))
    }

    fn turns_since(&mut self, counter: CounterId) -> Abstract {
        self.read(Slot::Age(counter))
    }

    fn turns(&mut self) -> Abstract {
        self.read(Slot::Turns)
    }

    fn alternative(&mut self, sequence: SequenceId) -> u32 {
        self.next_alternative(sequence)
    }

    fn supply(&mut self, supply: &Supply) -> Abstract {
        match supply {
            Supply::Range(least, most) => self.luck((*least, *most)),
            Supply::Undeclared => self.luck(UNDECLARED),
            Supply::OneOf(values) => {
                let value = Abstract::from(values[self.fork(values.len(), None)].clone());
                self.draws(value.clone());
                value
            }
        }
    }

    fn truth(&mut self, value: &Abstract) -> Result<bool, Fault> {
        self.is_true(value)
    }

    fn apply(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Abstract, Fault> {
        self.operate_lazily(builtin, operands)
    }

    fn target(&mut self, value: &Abstract) -> Result<PlaceId, String> {
        if let Abstract::Exact(Value::Target(place)) = self.resolved(value) { Ok(place) } else { Err(String::new()) }
    }

    fn emit(&mut self, event: Event) {
        if let Some(Ok(events)) = self.strings.last_mut() {
            events.push(event);
        }
    }

    fn print(&mut self, value: Abstract) {
        if let Some(Ok(_)) = self.strings.last() {
            match self.known(&value) {
                Known::Exact(value) => self.emit(Event::Value(value)),
                Known::Vague(vague) => self.blur_string(&vague.blame),
            }
        }
    }

    fn begin_string(&mut self) {
        let is_a_label = self.code.op(self.pc) == Op::BeginLabel;
        self.strings.push(if is_a_label { Err(Blame::new()) } else { Ok(Vec::new()) });
    }

    fn end_string(&mut self) -> Result<Abstract, Fault> {
        Ok(match self.strings.pop().unwrap_or(Err(Blame::new())) {
            Ok(events) => Value::string(output::string(&events, self.code).text).into(),
            Err(blame) => self.admitted(&Vague { may_be_a_string: true, blame, ..Vague::default() }.into()),
        })
    }

    fn end_label(&mut self) {
        self.strings.pop();
    }

    fn choice_count(&mut self) -> Abstract {
        Value::Int(self.choice_count).into()
    }

    fn heeds(&mut self, id: ChoiceId) -> bool {
        let is_moot = match self.menu {
            Menu::Empty(None) => false,
            Menu::Picked(_) => true,
            Menu::Empty(Some(_)) | Menu::Passed => self.code.choices[id.index()].is_fallback,
        };
        !is_moot || self.abstraction.liveness.has_a_choice_count
    }

    fn offer(&mut self, id: ChoiceId, thread: &Thread<Abstract>) {
        let choice = &self.code.choices[id.index()];
        let chosen = || thread.fork(choice.body);
        self.choice_count += 1;
        match &mut self.menu {
            Menu::Empty(fallback) if choice.is_fallback => _ = fallback.get_or_insert_with(chosen),
            Menu::Picked(_) => {}
            _ if choice.is_fallback => {}
            _ => {
                let weight = self.weight;
                let is_picked = self.fork(2, None) == 1;
                self.weight = weight;
                self.menu = if is_picked { Menu::Picked(chosen()) } else { Menu::Passed };
                self.deeds.push((if is_picked { Deed::Picks(id) } else { Deed::PassesOver(id) }, None));
            }
        }
    }

    fn slip(&mut self) {
        self.passes(Outcome::Slip(self.pc));
    }
}
