//! Proves a win shortest by A*, with a bound that never overestimates. In a `hurry`, the same search finds one that is
//! nearly so.
//!
//! `landmarks` says what every win must still do, `stock` what it takes to pay for that, and `map` what it costs to walk
//! between rooms. `bound` adds them up, with the walking of the `errands` worked out quickly, or by `tours` exactly.
//! `spent` tells when two states differ only in where their used-up things lie.

mod bound;
mod errands;
mod hurry;
mod landmarks;
mod load;
mod locating;
mod map;
mod mutexes;
mod spent;
mod stock;
mod tours;
pub mod view;

use crate::base::budget::{Budget, Stop};
use crate::engines::search::{End, Packed, Pool, Space, StateId, Stats, Turns, bytes_of};
use crate::engines::symbolic;
use crate::model::program::{ActionId, POSITION, Task, VarId};
use bound::Bound;
use spent::Likenesses;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

pub struct Shortest<'a> {
    space: &'a Packed,
    bound: Bound,
    likenesses: Option<Likenesses>,
    pool: Pool,
    notes: Vec<Note>,
    /// By the least length of a win through each; then the deepest; then the newest.
    open: BinaryHeap<(Reverse<u32>, u32, StateId)>,
    turns: Turns,
    /// What a turn to come counts for, against [`PAST`].
    weight: u32,
    /// The variables that say where things are.
    things: Range<VarId>,
    /// The least that any state has been from a win.
    nearest: u32,
    /// Whether a state is given the slower bound before it is expanded.
    is_thorough: bool,
    /// No win is shorter than this.
    pub at_least: usize,
}

/// What a turn that has been taken counts for.
const PAST: u32 = 4;
/// A tour that needs more gives way to the other searches, and is taken up again with what it has learnt.
const STEPS_FOR_A_TOUR: u64 = 1 << 22;

#[derive(Clone, Copy)]
struct Note {
    depth: u32,
    /// The turns that a search in a hurry holds against the way here.
    waste: u32,
    /// `None` if it is proved dead.
    to_go: Option<u32>,
    /// An action that some shortest win from here begins with.
    next: Option<u32>,
}

impl<'a> Shortest<'a> {
    /// `None` if the task's rules take more than `most_steps` to work out.
    pub fn new(space: &'a Packed, task: &Task, most_steps: u64, budget: &Budget) -> Result<Option<Shortest<'a>>, Stop> {
        let with = |mut bound: Bound| Shortest {
            space,
            likenesses: Likenesses::of(&mut bound.landmarks, space),
            bound,
            pool: Pool::new(space.width()),
            notes: Vec::new(),
            open: BinaryHeap::new(),
            turns: Turns::distinct(),
            weight: PAST,
            things: POSITION + 1..task.signature.places,
            nearest: u32::MAX,
            is_thorough: false,
            at_least: 0,
        };
        let rules = |share: &Budget| {
            let mut system = symbolic::rules(task, share)?;
            mutexes::remove_impossible_rules(&mut system, share)?;
            Ok(system)
        };
        Ok(budget.attempt(most_steps, rules)?.map(|system| with(Bound::new(system, &task.goal))))
    }

    /// For when a proof is worth waiting for.
    pub fn thorough(self) -> Self {
        Shortest { is_thorough: true, ..self }
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes()
            + bytes_of(&self.notes)
            + 12 * self.open.capacity()
            + self.bound.bytes()
            + self.likenesses.as_ref().map_or(0, Likenesses::bytes)
    }

    /// Expands up to `steps` more states, or stops once no win can be shorter than `too_long`.
    pub fn advance(
        &mut self,
        steps: usize,
        too_long: usize,
        other_bytes: usize,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<End>, Stop> {
        if self.pool.len() == 0 {
            self.space.begin(&mut self.turns, budget)?;
            self.take_in(None, budget)?;
            let least = self.notes.iter().filter_map(|note| note.to_go).min();
            self.at_least = self.at_least.max(least.unwrap_or(0) as usize);
        }
        let mut expanded = 0;
        while expanded < steps {
            let Some(&(Reverse(length), depth, id)) = self.open.peek() else { return Ok(Some(End::Exhausted)) };
            if self.weight == PAST {
                self.at_least = self.at_least.max((length / PAST) as usize);
            }
            if self.at_least >= too_long {
                break;
            }
            let note = self.notes[id as usize];
            if note.depth < depth {
                self.open.pop();
                continue;
            } else if self.space.is_goal(self.pool.get(id)) {
                return Ok(Some(End::Found(self.pool.route_to(id))));
            } else if self.is_thorough && self.weight == PAST {
                self.bound.look_at(|var| self.space.value(self.pool.get(id), var));
                let allowed = length / PAST - depth;
                let Some(to_go) = budget.attempt(STEPS_FOR_A_TOUR, |share| self.bound.turns_by_tour(allowed, share))?
                else {
                    break;
                };
                if to_go.is_none_or(|to_go| to_go > allowed) {
                    self.notes[id as usize].to_go = to_go;
                    self.open.pop();
                    self.open.extend(self.entry(id));
                    expanded += 1;
                    continue;
                }
            }
            self.open.pop();
            let state = self.pool.get(id);
            match note.next {
                Some(action) => self.space.turns(state, Some(action as ActionId), &mut self.turns, budget)?,
                None => stats.expand(self.space, state, &mut self.turns, budget)?,
            }
            expanded += 1;
            self.take_in(Some(id), budget)?;
            self.pool.check(self.bytes() - self.pool.bytes() + other_bytes, budget)?;
        }
        Ok(None)
    }

    /// Queues the buffered turns. The bound can fall by more than a turn, so a state may be reached again sooner.
    fn take_in(&mut self, parent: Option<StateId>, budget: &Budget) -> Result<(), Stop> {
        let depth = parent.map_or(0, |parent| self.notes[parent as usize].depth + 1);
        for turn in self.turns.iter() {
            if self.pool.find(turn.state).is_some_and(|known| self.notes[known as usize].depth <= depth) {
                continue;
            }
            self.bound.look_at(|var| self.space.value(turn.state, var));
            if let Some(likenesses) = &mut self.likenesses
                && !likenesses.is_news(&self.bound.state, depth, self.space, &mut self.bound.landmarks, budget)?
            {
                continue;
            }
            let from = parent.map(|parent| (parent, turn.action));
            let (id, is_new) = self.pool.add(turn.state, from);
            if is_new {
                let (to_go, next) = match self.space.is_goal(turn.state) {
                    true => (Some(0), None),
                    false => self.bound.turns_to_go(budget)?.unzip(),
                };
                let waste = parent.map_or(0, |parent| self.waste_after(parent, turn.state, to_go));
                self.notes.push(Note { depth, waste, to_go, next: next.flatten().map(|action| action as u32) });
            } else {
                self.notes[id as usize].depth = depth;
                self.pool.set_parent(id, from);
            }
            self.nearest = self.nearest.min(self.notes[id as usize].to_go.unwrap_or(u32::MAX));
            self.open.extend(self.entry(id));
        }
        Ok(())
    }

    /// A state's place in the queue, unless it is dead. Among those that may yet be as short as any, the deepest is first.
    fn entry(&self, id: StateId) -> Option<(Reverse<u32>, u32, StateId)> {
        let Note { depth, waste, to_go, .. } = self.notes[id as usize];
        let length = to_go?.saturating_mul(self.weight).saturating_add(PAST * (depth + waste));
        Some((Reverse(length.max(PAST * self.at_least as u32)), depth, id))
    }
}
