//! Proves a win shortest by A*, with a bound that never overestimates.
//!
//! `landmarks` says what every win must still do, `map` what it costs to walk between rooms, and `bound` adds them up.
//! `spent` tells when two states differ only in where their used-up things lie.

mod bound;
mod landmarks;
mod load;
mod map;
mod spent;

use crate::base::budget::{Budget, Stop};
use crate::engines::search::{End, Packed, Pool, Space, StateId, Stats, Turns, bytes_of};
use crate::engines::symbolic;
use crate::model::program::{ActionId, Task};
use bound::Bound;
use spent::Likenesses;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Shortest<'a> {
    space: &'a Packed,
    bound: Bound,
    likenesses: Option<Likenesses>,
    pool: Pool,
    notes: Vec<Note>,
    /// By the least length of a win through each; then the deepest; then the newest.
    open: BinaryHeap<(Reverse<u32>, u32, StateId)>,
    turns: Turns,
    /// No win is shorter than this.
    pub at_least: usize,
}

#[derive(Clone, Copy)]
struct Note {
    depth: u32,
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
            at_least: 0,
        };
        Ok(budget
            .attempt(most_steps, |share| symbolic::rules(task, share))?
            .map(|system| with(Bound::new(system, &task.goal))))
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
        }
        for _ in 0..steps {
            let Some(&(Reverse(length), depth, id)) = self.open.peek() else { return Ok(Some(End::Exhausted)) };
            self.at_least = self.at_least.max(length as usize);
            if self.at_least >= too_long {
                break;
            }
            self.open.pop();
            let (note, state) = (self.notes[id as usize], self.pool.get(id));
            if note.depth < depth {
                continue;
            } else if self.space.is_goal(state) {
                return Ok(Some(End::Found(self.pool.route_to(id))));
            }
            match note.next {
                Some(action) => self.space.turns(state, Some(action as ActionId), &mut self.turns, budget)?,
                None => stats.expand(self.space, state, &mut self.turns, budget)?,
            }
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
                self.notes.push(Note { depth, to_go, next: next.flatten().map(|action| action as u32) });
            } else {
                self.notes[id as usize].depth = depth;
                self.pool.set_parent(id, from);
            }
            self.open.extend(self.notes[id as usize].to_go.map(|to_go| (Reverse(depth + to_go), depth, id)));
        }
        Ok(())
    }
}
