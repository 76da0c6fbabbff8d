//! Where a story is, apart from its slots: its threads, their frames and temporaries, and the choices so far.

use super::Abstraction;
use super::liveness::Liveness;
use super::precision::Knob;
use super::slots::Slot;
use super::vague::Known;
use crate::front::ink::code::{Op, Pc, TempId, Way};
use crate::front::ink::runtime::machine::{Machine, Thread};
use crate::front::ink::runtime::{Reference, Value};
use fixedbitset::FixedBitSet;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point<V> {
    pub machine: Machine<V>,
    pub menu: Menu<V>,
    pub choice_count: i64,
    pub open_strings: usize,
    pub begins_a_turn: bool,
}

/// The choice that will be taken is guessed as it is offered, so that no point has to list a menu.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Menu<V> {
    /// Nothing has been offered that a reader would see. It holds the first fallback.
    Empty(Option<Thread<V>>),
    Passed,
    Picked(Thread<V>),
}

pub const DEEPER_WITHIN_A_TURN: usize = 32;

/// As the way into a frame: it stands for frames or threads that have been forgotten.
pub const FORGOTTEN: Way = Way::Thread;

impl<V> Point<V> {
    pub fn on(thread: Thread<V>, begins_a_turn: bool) -> Point<V> {
        Point { machine: Machine::on(thread), menu: Menu::Empty(None), choice_count: 0, open_strings: 0, begins_a_turn }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread<V>> {
        let chosen = match &self.menu {
            Menu::Empty(thread) => thread.as_ref(),
            Menu::Picked(thread) => Some(thread),
            Menu::Passed => None,
        };
        [&self.machine.thread].into_iter().chain(&self.machine.waiting).chain(chosen)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        let temps = self.threads().flat_map(|thread| &thread.frames).flat_map(|frame| &frame.temps);
        temps.map(|temp| &temp.1).chain(&self.machine.stack)
    }

    pub fn map<U>(&self, mut change: impl FnMut(&V) -> U) -> Point<U> {
        let Machine { thread, waiting, stack } = &self.machine;
        let machine = Machine {
            thread: thread.map(&mut change),
            waiting: waiting.iter().map(|thread| thread.map(&mut change)).collect(),
            stack: stack.iter().map(&mut change).collect(),
        };
        let menu = match &self.menu {
            Menu::Empty(fallback) => Menu::Empty(fallback.as_ref().map(|thread| thread.map(&mut change))),
            Menu::Passed => Menu::Passed,
            Menu::Picked(thread) => Menu::Picked(thread.map(&mut change)),
        };
        let Point { choice_count, open_strings, begins_a_turn, .. } = *self;
        Point { machine, menu, choice_count, open_strings, begins_a_turn }
    }
}

/// Where each frame of a thread is or will go on, from the top down, for as long as they can be returned to.
pub fn resumptions<V>(thread: &Thread<V>, liveness: &Liveness) -> Vec<Pc> {
    let mut pcs = Vec::new();
    let mut pc = thread.pc;
    for frame in thread.frames.iter().rev() {
        pcs.push(pc);
        let is_passed_over = liveness.returns_unseen && pcs.len() > 1;
        let can_return =
            frame.way == Way::Call || frame.way == Way::Tunnel && (liveness.returns[pc as usize] || is_passed_over);
        if !can_return {
            break;
        }
        pc = frame.return_to;
    }
    pcs
}

impl Abstraction<'_> {
    /// Forgets what can never matter again, and what is deeper than the precision keeps.
    pub(super) fn prune<V: Clone + From<Value>>(
        &self,
        point: &mut Point<V>,
        reference: impl Fn(&V) -> Option<Reference>,
    ) {
        let depth = self.precision.depth * if point.begins_a_turn { 1 } else { DEEPER_WITHIN_A_TURN };
        let Point { machine: Machine { thread, waiting, stack }, menu, .. } = point;
        if waiting.len() > depth {
            let mut forgotten = Thread::at(0);
            forgotten.frames[0].way = FORGOTTEN;
            waiting.splice(..waiting.len() - depth, [forgotten]);
        }
        self.prune_thread(thread, stack, depth, &reference);
        let chosen = match menu {
            Menu::Empty(thread) => thread.as_mut(),
            Menu::Picked(thread) => Some(thread),
            Menu::Passed => None,
        };
        waiting.iter_mut().chain(chosen).for_each(|thread| self.prune_thread(thread, &mut [], depth, &reference));
        let running = [&point.machine.thread].into_iter().chain(&point.machine.waiting);
        if !running
            .flat_map(|thread| resumptions(thread, self.liveness))
            .any(|pc| self.liveness.counts_choices[pc as usize])
        {
            point.choice_count = 0;
        }
    }

    fn prune_thread<V: From<Value>>(
        &self,
        thread: &mut Thread<V>,
        stack: &mut [V],
        depth: usize,
        reference: &impl Fn(&V) -> Option<Reference>,
    ) {
        let temp_of = |value: &V| {
            if let Some(Reference::Temp { frame, name }) = reference(value) {
                Some((frame as usize, name))
            } else {
                None
            }
        };
        // While a call is being summed up, a circle of calls must show as one.
        let refers =
            thread.frames.iter().flat_map(|frame| &frame.temps).map(|temp| &temp.1).chain(&*stack).filter_map(temp_of);
        let lowest_free = refers.map(|(frame, _)| frame + 1).max().unwrap_or(0);
        if !self.skims.is_under_way() {
            self.drop_tail_calls(thread, lowest_free.max(1));
        }
        let pcs = resumptions(thread, self.liveness);
        let mut referred: Vec<(usize, TempId)> = stack.iter().filter_map(temp_of).collect();
        for (above, (index, frame)) in thread.frames.iter_mut().enumerate().rev().enumerate() {
            let pc = pcs.get(above).filter(|_| above <= depth && frame.way != FORGOTTEN);
            frame.temps.retain(|temp| {
                pc.is_some_and(|&pc| self.liveness.is_live(temp.0, pc)) || referred.contains(&(index, temp.0))
            });
            frame.temps.sort_by_key(|temp| temp.0);
            referred.extend(frame.temps.iter().filter_map(|temp| temp_of(&temp.1)));
        }
        let is_cut = pcs.len() > depth + 1;
        let lowest = thread.frames.len() - pcs.len().clamp(1, depth + 2);
        let first = referred.iter().map(|own| own.0).fold(lowest, usize::min);
        if is_cut {
            thread.frames[lowest].way = FORGOTTEN;
            thread.frames[lowest + 1].return_to = 0;
        } else if thread.frames[lowest].way != FORGOTTEN {
            thread.frames[lowest].way = Way::Divert;
        }
        thread.frames[lowest].return_to = 0;
        thread.frames.drain(..first);
        let temps = thread.frames.iter_mut().flat_map(|frame| &mut frame.temps).map(|temp| &mut temp.1);
        for value in temps.chain(stack) {
            if let Some((frame, name)) = temp_of(value) {
                *value = Value::Reference(Reference::Temp { frame: (frame - first) as u32, name }).into();
            }
        }
    }

    /// A frame that will only pass a return on is left out, so that such recursion is a loop.
    fn drop_tail_calls<V>(&self, thread: &mut Thread<V>, lowest: usize) {
        for index in (lowest..thread.frames.len() - 1).rev() {
            let (caller, callee) = (&thread.frames[index], &thread.frames[index + 1]);
            let is_passed_on = match self.code.op(callee.return_to) {
                Op::Return => callee.way == Way::Call,
                Op::Onwards { has_a_target: false } => {
                    callee.way == Way::Tunnel && !self.liveness.goes_onwards_elsewhere
                }
                _ => false,
            };
            if is_passed_on && caller.way == callee.way {
                thread.frames[index + 1].return_to = thread.frames[index].return_to;
                thread.frames.remove(index);
            }
        }
    }

    /// The slots that can be read from a point on, by their numbers.
    pub(super) fn live_slots(&self, point: &Point<Known>) -> FixedBitSet {
        let mut live = self.always_live.clone();
        for thread in point.threads() {
            let frames = resumptions(thread, self.liveness).into_iter().zip(thread.frames.iter().rev());
            frames.filter(|own| own.1.way != FORGOTTEN).for_each(|(pc, _)| live.union_with(self.liveness.slots_at(pc)));
        }
        for value in point.values() {
            value.targets().into_iter().for_each(|place| self.liveness.add_target(&mut live, place, self.code));
            if let Known::Exact(Value::Reference(Reference::Global(global))) = value {
                live.extend(self.liveness.slots.get_index_of(&Slot::Global(*global)));
            }
        }
        live
    }

    /// The point itself; or if its place has had too many sets of temporaries already, one that knows less of them.
    pub(super) fn thinned(&mut self, point: Point<Known>) -> Point<Known> {
        let crowd = self.crowds.entry(point.map(|_| ())).or_default();
        *crowd += 1;
        if *crowd <= self.precision.crowd {
            return point;
        }
        point.map(|value| match value {
            Known::Exact(Value::Void | Value::Bool(_) | Value::Reference(_) | Value::Target(_)) => value.clone(),
            _ => value.widened(&self.code.lists).blaming(&[Knob::Crowd].into()).into(),
        })
    }
}
