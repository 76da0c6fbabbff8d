//! The exact search for the win that needs the least luck: every state at one likelihood before any at a lower.

use super::pool::{Pool, StateId};
use super::{Estimator, Packed, ROUNDING, Route, Space, Stats, Turns};
use crate::budget::{Budget, Stop};
use crate::model::{ActionId, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A route whose luck is the likeliest of all, unless `known` is one.
pub fn likeliest(
    space: &Packed,
    task: &Task,
    known: &Route,
    stats: &mut Stats,
    budget: &Budget,
) -> Result<Option<Route>, Stop> {
    let mut search = Search {
        pool: Pool::new(space.width()),
        surprises: Vec::new(),
        queue: BinaryHeap::new(),
        bound: known.likeliest_turns(space, budget)?.iter().map(|(_, surprise)| surprise).sum(),
    };
    let mut estimator = Estimator::new(task, budget)?;
    let mut turns = Turns { needs_likeliest: true, ..Turns::distinct() };
    space.begin(&mut turns, budget)?;
    turns.iter().for_each(|turn| search.reach(turn.state, None, turn.surprise, 0));
    while let Some(Reverse((_, _, id, bits))) = search.queue.pop() {
        let (state, surprise) = (search.pool.get(id), search.surprises[id as usize]);
        if surprise.to_bits() != bits {
            continue;
        } else if space.is_goal(state) {
            return Ok(Some(Route { is_likeliest: true, ..search.pool.route_to(id) }));
        }
        let distance = match &mut estimator {
            Some(estimator) => {
                estimator.estimate(|var| space.value(state, var), budget)?.map(|estimate| estimate.turns)
            }
            None => Some(0),
        };
        let Some(distance) = distance else { continue };
        stats.expand(space, state, &mut turns, budget)?;
        for turn in turns.iter() {
            search.reach(turn.state, Some((id, turn.action)), surprise + turn.surprise, distance);
        }
        search.pool.check(search.queue.capacity() * size_of::<Entry>() + super::bytes_of(&search.surprises), budget)?;
    }
    Ok(None)
}

/// The surprise, rounded so that equal ones tie; the parent's distance from the goal; the state; its exact surprise.
type Entry = Reverse<(u64, u32, StateId, u64)>;

struct Search {
    pool: Pool,
    surprises: Vec<f64>,
    queue: BinaryHeap<Entry>,
    bound: f64,
}

impl Search {
    fn reach(&mut self, state: &[u64], from: Option<(StateId, ActionId)>, surprise: f64, distance: u32) {
        if surprise >= self.bound - ROUNDING {
            return;
        }
        let (id, is_new) = self.pool.add(state, from);
        self.surprises.extend(is_new.then_some(f64::INFINITY));
        if surprise < self.surprises[id as usize] - ROUNDING {
            self.surprises[id as usize] = surprise;
            self.pool.set_parent(id, from);
            self.queue.push(Reverse(((surprise / ROUNDING).round() as u64, distance, id, surprise.to_bits())));
        }
    }
}
