//! The flow of control: calls, tunnels, threads and temporaries. It is the same for exact values and for abstract ones.

use super::output::Event;
use super::{Reference, Value};
use crate::base::limits;
use crate::base::threshold::Threshold;
use crate::front::ink::code::*;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// An error that stops the story.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    RanOut {
        in_a_tunnel: bool,
    },
    Said(String),
    /// No error of ink's: a string or the stack has passed this tool's limit.
    TooLarge,
}

impl Fault {
    pub fn said(message: impl Into<String>) -> Fault {
        Fault::Said(message.into())
    }
}

/// Why the machine stopped. Its instruction is then the one that stopped it.
#[derive(Debug)]
pub enum Halt {
    /// The world asked for that.
    Paused,
    /// The last thread has come to `-> DONE`.
    Done,
    RanOut,
    End,
    Fault(Fault),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame<V> {
    /// [`Way::Tunnel`] or [`Way::Call`]; for the first, [`Way::Divert`].
    pub way: Way,
    pub return_to: Pc,
    pub temps: Vec<(TempId, V)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thread<V> {
    pub pc: Pc,
    /// Mostly one, and it is copied for each choice on offer.
    pub frames: SmallVec<[Frame<V>; 1]>,
    buried: Option<Arc<Buried<V>>>,
}

/// A thread's lower frames, which its copies share. Many stories enter tunnels that they never leave.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Buried<V> {
    thread: Thread<V>,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine<V> {
    pub thread: Thread<V>,
    /// The threads that go on when this one is done, the next one last.
    pub waiting: Vec<Thread<V>>,
    pub stack: Vec<V>,
}

/// Values, variables, luck, text and choices.
pub trait World: Sized {
    type Value: Clone + From<Value>;

    /// Is asked before each instruction.
    fn goes_on(&mut self, machine: &mut Machine<Self::Value>) -> bool;
    fn reference(value: &Self::Value) -> Option<Reference>;
    fn global(&mut self, global: GlobalId) -> Self::Value;
    fn set_global(&mut self, global: GlobalId, value: Self::Value);
    /// See [`Value::replacing`].
    fn replacing(&mut self, new: Self::Value, old: &Self::Value) -> Self::Value;
    fn visit(&mut self, counter: CounterId);
    fn count(&mut self, counter: CounterId) -> Self::Value;
    fn turns_since(&mut self, counter: CounterId) -> Self::Value;
    fn turns(&mut self) -> Self::Value;
    fn alternative(&mut self, sequence: SequenceId) -> u32;
    fn supply(&mut self, supply: &Supply) -> Self::Value;
    fn truth(&mut self, value: &Self::Value) -> Result<bool, Fault>;
    fn apply(&mut self, builtin: Builtin, operands: &[Self::Value]) -> Result<Self::Value, Fault>;
    /// The place that it names, or else what it is.
    fn target(&mut self, value: &Self::Value) -> Result<PlaceId, String>;
    fn emit(&mut self, event: Event);
    fn print(&mut self, value: Self::Value);
    fn begin_string(&mut self);
    fn end_string(&mut self) -> Result<Self::Value, Fault>;
    fn end_label(&mut self);
    fn choice_count(&mut self) -> Self::Value;
    /// False if it makes no difference whether the choice is on offer.
    fn heeds(&mut self, choice: ChoiceId) -> bool;
    fn offer(&mut self, choice: ChoiceId, thread: &Thread<Self::Value>);
    /// Something is wrong at this instruction, but the story goes on.
    fn slip(&mut self);
}

impl<V> Thread<V> {
    pub fn at(pc: Pc) -> Thread<V> {
        Thread { pc, frames: smallvec![Frame { way: Way::Divert, return_to: 0, temps: Vec::new() }], buried: None }
    }

    fn buried_depth(&self) -> usize {
        self.buried.as_ref().map_or(0, |buried| buried.depth)
    }

    pub fn depth(&self) -> usize {
        self.buried_depth() + self.frames.len()
    }

    pub fn top(&self) -> &Frame<V> {
        &self.frames[self.frames.len() - 1]
    }

    fn slot(&mut self, frame: u32, name: TempId) -> Option<&mut V> {
        let index = frame as usize - self.buried_depth();
        let temps = &mut self.frames.get_mut(index)?.temps;
        temps.iter_mut().find(|temp| temp.0 == name).map(|temp| &mut temp.1)
    }

    /// The result has no buried frames.
    pub fn map<U>(&self, mut change: impl FnMut(&V) -> U) -> Thread<U> {
        let frame = |frame: &Frame<V>| Frame {
            way: frame.way,
            return_to: frame.return_to,
            temps: frame.temps.iter().map(|(name, value)| (*name, change(value))).collect(),
        };
        let layers = std::iter::successors(Some(self), |thread| thread.buried.as_ref().map(|buried| &buried.thread));
        let layers = SmallVec::<[_; 1]>::from_iter(layers);
        let frames = layers.iter().rev().flat_map(|layer| &layer.frames).map(frame).collect();
        Thread { pc: self.pc, frames, buried: None }
    }
}

impl<V: Clone> Thread<V> {
    /// A copy that goes on elsewhere.
    #[inline]
    pub fn fork(&self, pc: Pc) -> Thread<V> {
        let frames = if let [only] = &self.frames[..] { [only.clone()].into() } else { self.frames.clone() };
        Thread { pc, frames, buried: self.buried.clone() }
    }
}

impl Thread<Value> {
    /// Makes a deep thread cheap to copy.
    pub fn bury(&mut self) {
        const SHALLOW: Threshold = Threshold { usual: 8, tiny: 1 };
        let refers_down = |temp: &(TempId, Value)| matches!(temp.1, Value::Reference(Reference::Temp { .. }));
        if self.frames.len() > SHALLOW.get() && !self.top().temps.iter().any(refers_down) {
            let top = Thread { pc: self.pc, frames: self.frames.pop().into_iter().collect(), buried: None };
            let thread = std::mem::replace(self, top);
            self.buried = Some(Arc::new(Buried { depth: thread.depth(), thread }));
        }
    }
}

impl<V> Machine<V> {
    pub fn on(thread: Thread<V>) -> Machine<V> {
        Machine { thread, waiting: Vec::new(), stack: Vec::new() }
    }
}

impl<V: Clone + From<Value>> Machine<V> {
    pub fn run<W: World<Value = V>>(&mut self, code: &Code, world: &mut W) -> Halt {
        while world.goes_on(self) {
            let pc = self.thread.pc;
            self.thread.pc += 1;
            if let Err(halt) = self.step(code.op(pc), code, world) {
                self.thread.pc = pc;
                return halt;
            }
        }
        Halt::Paused
    }

    /// A divert through a variable may pass too few arguments, and ink takes the rest for 0.
    fn pop(&mut self) -> V {
        self.stack.pop().unwrap_or_else(|| Value::Int(0).into())
    }

    #[inline(always)]
    fn step<W: World<Value = V>>(&mut self, op: Op, code: &Code, world: &mut W) -> Result<(), Halt> {
        match op {
            Op::Mark | Op::Join | Op::Landing => {}
            Op::Text(text) => world.emit(Event::Text(text)),
            Op::Newline => world.emit(Event::Newline),
            Op::Glue => world.emit(Event::Glue),
            Op::BeginTag => world.emit(Event::BeginTag),
            Op::EndTag => world.emit(Event::EndTag),
            Op::Print => world.print(self.pop()),
            Op::BeginString | Op::BeginLabel => world.begin_string(),
            Op::EndString => self.stack.push(world.end_string()?),
            Op::EndLabel => world.end_label(),

            Op::Push(constant) => self.stack.push(code.constants[constant as usize].clone().into()),
            Op::Duplicate => self.stack.extend(self.stack.last().cloned()),
            Op::Pop => _ = self.pop(),
            Op::Global(global) => self.stack.push(world.global(global)),
            Op::SetGlobal(global) => world.set_global(global, self.pop()),
            Op::ReferToGlobal(global) => self.stack.push(Value::Reference(Reference::Global(global)).into()),
            Op::Temp(name) => self.read_temp(name, world),
            Op::DeclareTemp(name) => self.declare_temp::<W>(name),
            Op::SetTemp(name) => self.set_temp(name, code, world)?,
            Op::ReferToTemp(name) => {
                let reference = self.resolve::<W>(name);
                self.stack.push(Value::Reference(reference).into());
            }
            Op::Visit(counter) => world.visit(counter),
            Op::Count(counter) => self.stack.push(world.count(counter)),
            Op::TurnsSince(counter) => self.stack.push(world.turns_since(counter)),
            Op::CountOfTarget | Op::TurnsSinceTarget => {
                let place = self.pop_target(world, "to count")?;
                let counter = place_counter(code, place);
                self.stack.push(if op == Op::CountOfTarget {
                    world.count(counter)
                } else {
                    world.turns_since(counter)
                });
            }
            Op::Turns => self.stack.push(world.turns()),
            Op::ChoiceCount => self.stack.push(world.choice_count()),
            Op::Apply(builtin) => {
                let first = self.stack.len().saturating_sub(builtin.arity());
                let result = world.apply(builtin, &self.stack[first..])?;
                // Values that need no dropping are far cheaper to pop than to truncate.
                while self.stack.len() > first {
                    self.stack.pop();
                }
                self.stack.push(result);
            }
            Op::Supply(supply) => self.stack.push(world.supply(&code.supplies[supply as usize])),
            Op::Assert => {
                if world.truth(&self.pop()) != Ok(true) {
                    world.slip();
                }
            }

            Op::Jump(to) => self.thread.pc = to,
            Op::JumpUnless(to) => {
                if !world.truth(&self.pop())? {
                    self.thread.pc = to;
                }
            }
            Op::Alternative(sequence) => self.thread.pc += world.alternative(sequence),
            Op::Go(way, Some(to)) => self.go(way, to, world)?,
            Op::Go(way, None) => {
                let place = self.pop_target(world, "to go to")?;
                self.go(way, code.places[place.index()].entry, world)?;
            }
            Op::Return => self.leave(Way::Call, world)?,
            Op::Onwards { has_a_target: false } => self.leave(Way::Tunnel, world)?,
            Op::Onwards { has_a_target: true } => {
                let place = self.pop_target(world, "to go on to")?;
                self.leave(Way::Tunnel, world)?;
                self.thread.pc = code.places[place.index()].entry;
            }
            Op::Offer(id) => {
                let choice = &code.choices[id.index()];
                let condition = if choice.conditions.is_empty() { Value::Bool(true).into() } else { self.pop() };
                let count = choice.once.map_or(Value::Int(0).into(), |counter| world.count(counter));
                if world.heeds(id) && !world.truth(&count)? && world.truth(&condition)? {
                    world.offer(id, &self.thread);
                }
            }
            Op::Done => self.thread = self.waiting.pop().ok_or(Halt::Done)?,
            Op::End => return Err(Halt::End),
            Op::RunOut if self.thread.top().way == Way::Call => {
                self.stack.push(Value::Void.into());
                self.leave(Way::Call, world)?;
            }
            Op::RunOut => self.thread = self.waiting.pop().ok_or(Halt::RanOut)?,
        }
        Ok(())
    }

    fn pop_target<W: World<Value = V>>(&mut self, world: &mut W, purpose: &str) -> Result<PlaceId, Fault> {
        let instead = |what| Fault::said(format!("there is no knot {purpose}: the variable holds {what}"));
        world.target(&self.pop()).map_err(instead)
    }

    fn go<W: World<Value = V>>(&mut self, way: Way, to: Pc, world: &mut W) -> Result<(), Fault> {
        if self.thread.depth() * (1 + self.waiting.len()) > limits::INK_FRAMES {
            return Err(Fault::TooLarge);
        }
        match way {
            Way::Divert => {}
            Way::Thread => self.waiting.push(self.thread.fork(self.thread.pc)),
            Way::Tunnel | Way::Call => {
                self.thread.frames.push(Frame { way, return_to: self.thread.pc, temps: Vec::new() });
            }
        }
        if way == Way::Call {
            world.emit(Event::Enter);
        }
        self.thread.pc = to;
        Ok(())
    }

    fn leave<W: World<Value = V>>(&mut self, way: Way, world: &mut W) -> Result<(), Fault> {
        let Some(frame) = (self.thread.top().way == way).then(|| self.thread.frames.pop()).flatten() else {
            return Err(Fault::said(match way {
                Way::Call => "`~ return` is reached, but this was not called as a function",
                _ => "`->->` is reached, but this was not entered as a tunnel",
            }));
        };
        if let Some(buried) = self.thread.buried.take_if(|_| self.thread.frames.is_empty()) {
            self.thread = buried.thread.clone();
        }
        if way == Way::Call {
            world.emit(Event::Leave);
        }
        self.thread.pc = frame.return_to;
        Ok(())
    }

    /// What a name in the top frame stands for.
    fn resolve<W: World<Value = V>>(&mut self, name: TempId) -> Reference {
        let frame = self.thread.depth() as u32 - 1;
        self.thread.slot(frame, name).and_then(|value| W::reference(value)).unwrap_or(Reference::Temp { frame, name })
    }

    fn read_temp<W: World<Value = V>>(&mut self, name: TempId, world: &mut W) {
        let value = match self.resolve::<W>(name) {
            Reference::Global(global) => world.global(global),
            Reference::Temp { frame, name } => self.thread.slot(frame, name).cloned().unwrap_or_else(|| {
                world.slip();
                Value::Int(0).into()
            }),
        };
        self.stack.push(value);
    }

    fn declare_temp<W: World<Value = V>>(&mut self, name: TempId) {
        let (value, top) = (self.pop(), self.thread.depth() - 1);
        match self.thread.slot(top as u32, name) {
            // A divert keeps the frame, so a `ref` parameter may be the very variable that it is given.
            _ if W::reference(&value) == Some(Reference::Temp { frame: top as u32, name }) => {}
            Some(slot) => *slot = value,
            None => self.thread.frames.last_mut().expect("there is always one").temps.push((name, value)),
        }
    }

    fn set_temp<W: World<Value = V>>(&mut self, name: TempId, code: &Code, world: &mut W) -> Result<(), Fault> {
        let value = self.pop();
        match self.resolve::<W>(name) {
            Reference::Global(global) => world.set_global(global, value),
            Reference::Temp { frame, name } => {
                let unset =
                    || Fault::said(format!("`{}` is set before its `~ temp` line has run", code.temps[name.index()]));
                let slot = self.thread.slot(frame, name).ok_or_else(unset)?;
                *slot = world.replacing(value, slot);
            }
        }
        Ok(())
    }
}

fn place_counter(code: &Code, place: PlaceId) -> CounterId {
    code.places[place.index()].counter.expect("a place that is used as a value is counted")
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Halt {
        Halt::Fault(fault)
    }
}
