//! A play of an ink story, on exact values. Every finding is replayed on this.

use super::machine::{Fault, Halt, Machine, Thread, World};
use super::output::{self, Event, InkLine};
use super::{Luck, Reference, Value, operations};
use crate::base::limits;
use crate::front::ink::code::*;
use smallvec::SmallVec;
use std::ops::Range;

/// All that a story remembers from one turn to the next, apart from where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub globals: Vec<Value>,
    pub counts: Vec<u32>,
    /// The turn of each counter's last visit.
    pub visited_at: Vec<u32>,
    /// How far each sequence is through its round.
    pub progress: Vec<u32>,
    /// The alternatives that shuffles have shown in this round, in order.
    pub dealt: Vec<(SequenceId, u32)>,
    pub turns: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Choosing,
    /// At that instruction. The game may still go to an entry knot.
    Ended(Pc),
    Faulted(Pc, Fault),
    /// The turn has been cut off, and if it can be, where the machine and the offers say all that is pending.
    Overlong {
        is_tidy: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Offer {
    pub choice: ChoiceId,
    pub thread: Thread<Value>,
    label: Range<usize>,
}

/// Follows a turn.
pub trait Watcher {
    fn runs(&mut self, _pc: Pc) {}
    /// A choice is offered at this instruction, if it can be.
    fn considers(&mut self, _pc: Pc) {}
    fn falls_back(&mut self) {}
    /// See [`World::slip`].
    fn slips(&mut self, _pc: Pc) {}
}

impl Watcher for () {}

#[derive(Clone)]
pub struct Game<'c> {
    pub code: &'c Code,
    pub memory: Memory,
    pub luck: Luck,
    pub status: Status,
    /// Those that the reader sees.
    pub offers: Vec<Offer>,
    /// The instructions that a turn may run.
    pub patience: usize,
    /// How many the last one ran.
    pub steps: usize,
    /// Where an overlong turn was cut off.
    pub machine: Machine<Value>,
    /// If the turn has come by a `-> DONE`, how many events it had then.
    done_after: Option<usize>,
    events: Vec<Event>,
    labels: Vec<Event>,
}

struct Turn<'g, 'c, W> {
    game: &'g mut Game<'c>,
    watcher: &'g mut W,
    pc: Pc,
    /// Where each string that is being built begins in the events.
    strings: SmallVec<[usize; 2]>,
    label: Range<usize>,
    fallback: Option<Thread<Value>>,
    choice_count: i64,
}

impl<'c> Game<'c> {
    /// A game that has not begun.
    pub fn new(code: &'c Code, luck: Luck) -> Game<'c> {
        let memory = Memory {
            globals: code.globals.iter().map(|global| global.initial.clone()).collect(),
            counts: vec![0; code.counters.len()],
            visited_at: vec![0; code.counters.len()],
            progress: vec![0; code.sequences.len()],
            dealt: Vec::new(),
            turns: 0,
        };
        Game {
            code,
            memory,
            luck,
            status: Status::Choosing,
            offers: Vec::with_capacity(8),
            patience: limits::INK_STEPS,
            steps: 0,
            machine: Machine::on(Thread::at(0)),
            done_after: None,
            events: Vec::with_capacity(64),
            labels: Vec::with_capacity(16),
        }
    }

    pub fn begin(&mut self, watcher: &mut impl Watcher) {
        self.turn(Thread::at(0), watcher);
    }

    pub fn choose(&mut self, index: usize, watcher: &mut impl Watcher) {
        let mut thread = self.offers.swap_remove(index).thread;
        thread.bury();
        self.memory.turns += 1;
        self.turn(thread, watcher);
    }

    /// Whether there is a choice to take.
    pub fn goes_on(&self) -> bool {
        !self.offers.is_empty() && !matches!(self.status, Status::Overlong { .. })
    }

    /// What the last turn printed.
    pub fn lines(&self) -> Vec<InkLine<'c>> {
        output::lines(&self.events, self.code)
    }

    pub fn label(&self, index: usize) -> InkLine<'c> {
        output::label(&self.labels[self.offers[index].label.clone()], self.code)
    }

    /// Whether it has run out of content in a way that ink does not notice: within a line of a `-> DONE`.
    pub fn ran_out_unnoticed(&self) -> bool {
        let Some(length) = self.done_after.filter(|_| matches!(self.status, Status::Faulted(_, Fault::RanOut { .. })))
        else {
            return false;
        };
        let finished =
            |events: &[Event]| output::lines(&[events, &[Event::Value(Value::Int(0))]].concat(), self.code).len();
        self.lines().len() <= finished(&self.events[..length])
    }

    fn turn(&mut self, thread: Thread<Value>, watcher: &mut impl Watcher) {
        self.events.clear();
        self.labels.clear();
        self.luck.drawn.clear();
        (self.steps, self.done_after) = (0, None);
        self.status = self.run(thread, watcher);
        if let (Status::Ended(_), Some(entries)) = (&self.status, self.code.entries) {
            self.run(Thread::at(entries), watcher);
        }
    }

    fn run(&mut self, thread: Thread<Value>, watcher: &mut impl Watcher) -> Status {
        self.offers.clear();
        let code = self.code;
        let mut machine = Machine { thread, waiting: Vec::new(), stack: std::mem::take(&mut self.machine.stack) };
        machine.stack.clear();
        let mut turn =
            Turn { game: self, watcher, pc: 0, strings: SmallVec::new(), label: 0..0, fallback: None, choice_count: 0 };
        let status = loop {
            let (halt, pc) = (machine.run(code, &mut turn), machine.thread.pc);
            if matches!(halt, Halt::Done) || pc == code.top_runs_out_at {
                turn.game.done_after = Some(turn.game.events.len());
            }
            match (halt, turn.fallback.take()) {
                (Halt::Paused, fallback) => {
                    break Status::Overlong { is_tidy: fallback.is_none() && turn.strings.is_empty() };
                }
                (Halt::Fault(Fault::TooLarge), _) => break Status::Overlong { is_tidy: false },
                (Halt::Fault(fault), _) => break Status::Faulted(pc, fault),
                (Halt::Done | Halt::RanOut, _) if !turn.game.offers.is_empty() => break Status::Choosing,
                (Halt::End, _) | (Halt::Done, None) => break Status::Ended(pc),
                (Halt::RanOut, None) => {
                    break Status::Faulted(pc, Fault::RanOut { in_a_tunnel: machine.thread.depth() > 1 });
                }
                (_, Some(fallback)) => {
                    turn.watcher.falls_back();
                    (machine.thread, turn.choice_count) = (fallback, 0);
                }
            }
        };
        if matches!(status, Status::Ended(_) | Status::Faulted(..)) {
            self.offers.clear();
        }
        self.machine = machine;
        status
    }

    fn deal(&mut self, id: SequenceId, sequence: Sequence, at: Pc) -> u32 {
        self.luck.at = at;
        let dealt = &mut self.memory.dealt;
        let own = dealt.partition_point(|card| card.0 < id)..dealt.partition_point(|card| card.0 <= id);
        let left = Vec::from_iter(
            (0..sequence.round()).filter(|&index| dealt[own.clone()].binary_search(&(id, index)).is_err()),
        );
        let index = left[self.luck.among(left.len(), |at| Value::Int(left[at].into()))];
        if left.len() == 1 {
            dealt.drain(own);
        } else {
            dealt.insert(dealt.partition_point(|&card| card < (id, index)), (id, index));
        }
        index
    }
}

impl<W> Turn<'_, '_, W> {
    fn luck(&mut self) -> &mut Luck {
        self.game.luck.at = self.pc;
        &mut self.game.luck
    }
}

impl<W: Watcher> World for Turn<'_, '_, W> {
    type Value = Value;

    #[inline]
    fn goes_on(&mut self, machine: &mut Machine<Value>) -> bool {
        self.pc = machine.thread.pc;
        self.watcher.runs(self.pc);
        self.game.steps += 1;
        let is_pending = || self.fallback.is_some() || !self.strings.is_empty();
        self.game.steps <= self.game.patience || is_pending() && self.game.steps <= 2 * self.game.patience
    }

    fn reference(value: &Value) -> Option<Reference> {
        if let Value::Reference(reference) = value { Some(*reference) } else { None }
    }

    fn global(&mut self, global: GlobalId) -> Value {
        self.game.memory.globals[global.index()].clone()
    }

    fn set_global(&mut self, global: GlobalId, value: Value) {
        let slot = &mut self.game.memory.globals[global.index()];
        *slot = value.replacing(slot);
    }

    fn replacing(&mut self, new: Value, old: &Value) -> Value {
        new.replacing(old)
    }

    fn visit(&mut self, counter: CounterId) {
        let memory = &mut self.game.memory;
        memory.counts[counter.index()] = memory.counts[counter.index()].saturating_add(1);
        memory.visited_at[counter.index()] = memory.turns;
    }

    fn count(&mut self, counter: CounterId) -> Value {
        Value::Int(self.game.memory.counts[counter.index()].into())
    }

    fn turns_since(&mut self, counter: CounterId) -> Value {
        Value::Int(self.game.memory.turns_since(counter))
    }

    fn turns(&mut self) -> Value {
        Value::Int(self.game.memory.turns.into())
    }

    fn alternative(&mut self, id: SequenceId) -> u32 {
        let (sequence, progress) = (self.game.code.sequences[id.index()], self.game.memory.progress[id.index()]);
        self.game.memory.progress[id.index()] = sequence.after(progress);
        if sequence.order.is_shuffled && progress < sequence.round() {
            self.game.deal(id, sequence, self.pc)
        } else {
            progress
        }
    }

    fn supply(&mut self, supply: &Supply) -> Value {
        self.luck().supply(supply)
    }

    fn truth(&mut self, value: &Value) -> Result<bool, Fault> {
        operations::truth(value)
    }

    fn apply(&mut self, builtin: Builtin, operands: &[Value]) -> Result<Value, Fault> {
        let result = operations::apply(builtin, operands, self.game.code)?;
        if operations::divides_by_zero(builtin, operands) {
            self.slip();
        }
        if let Value::String(text) = &result {
            self.game.steps += text.len() / BYTES_IN_A_STEP;
        }
        let (lists, luck) = (&self.game.code.lists, self.luck());
        Ok(match (builtin, operands) {
            (Builtin::Random, [Value::Int(least), Value::Int(most)]) => Value::Int(luck.between(*least, *most)),
            (Builtin::SeedRandom, [Value::Int(seed)]) if !luck.ignores_seeds => {
                luck.dice.seed(*seed as u64);
                result
            }
            (Builtin::ListRandom, [Value::List(list)]) if list.is_empty() => lists.of(None).into(),
            (Builtin::ListRandom, [Value::List(list)]) => {
                let single = |index| lists.of(list.iter().nth(index)).into();
                single(luck.among(list.len(), single))
            }
            _ => result,
        })
    }

    fn target(&mut self, value: &Value) -> Result<PlaceId, String> {
        if let Value::Target(place) = value { Ok(*place) } else { Err(value.written(self.game.code)) }
    }

    fn emit(&mut self, event: Event) {
        self.game.events.push(event);
    }

    fn print(&mut self, value: Value) {
        if let Value::String(text) = &value {
            self.game.steps += text.len() / BYTES_IN_A_STEP;
        }
        self.game.events.push(Event::Value(value));
    }

    fn begin_string(&mut self) {
        self.strings.push(self.game.events.len());
    }

    fn end_string(&mut self) -> Result<Value, Fault> {
        let start = self.strings.pop().unwrap_or(self.game.events.len());
        let text = output::string(&self.game.events[start..], self.game.code).text;
        self.game.events.truncate(start);
        if text.len() > limits::INK_STRING_BYTES { Err(Fault::TooLarge) } else { Ok(Value::string(text)) }
    }

    fn end_label(&mut self) {
        let Game { events, labels, .. } = self.game;
        let first = labels.len();
        labels.extend(events.drain(self.strings.pop().unwrap_or(events.len())..));
        self.label = first..labels.len();
    }

    fn choice_count(&mut self) -> Value {
        Value::Int(self.choice_count)
    }

    fn heeds(&mut self, _choice: ChoiceId) -> bool {
        self.watcher.considers(self.pc);
        true
    }

    fn offer(&mut self, id: ChoiceId, thread: &Thread<Value>) {
        let choice = &self.game.code.choices[id.index()];
        let thread = thread.fork(choice.body);
        self.game.steps += thread.frames.len();
        self.choice_count += 1;
        if choice.is_fallback {
            self.fallback.get_or_insert(thread);
        } else {
            self.game.offers.push(Offer { choice: id, thread, label: self.label.clone() });
        }
    }

    fn slip(&mut self) {
        self.watcher.slips(self.pc);
    }
}

/// Long strings count against a turn's patience, which so bounds its memory too.
const BYTES_IN_A_STEP: usize = 16;

impl Memory {
    pub fn turns_since(&self, counter: CounterId) -> i64 {
        if self.counts[counter.index()] == 0 { -1 } else { (self.turns - self.visited_at[counter.index()]).into() }
    }
}
