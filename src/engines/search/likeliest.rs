//! The exact search for the win that needs the least luck: every state at one likelihood before any at a lower.

use super::pool::{Pool, StateId};
use super::{FfHeuristic, Packed, ROUNDING, Route, Space, Stats, Turns};
use crate::base::budget::{Budget, Stop};
use crate::model::program::{ActionId, Task};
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
        surprisals: Vec::new(),
        queue: BinaryHeap::new(),
        bound: known.likeliest_turns(space, budget)?.iter().map(|(_, surprisal)| surprisal).sum(),
    };
    let mut estimator = FfHeuristic::new(task, budget)?;
    let mut turns = Turns { needs_likeliest: true, ..Turns::distinct() };
    space.begin(&mut turns, budget)?;
    turns.iter().for_each(|turn| search.reach(turn.state, None, turn.surprisal, 0));
    while let Some(Reverse((_, _, id, bits))) = search.queue.pop() {
        let (state, surprisal) = (search.pool.get(id), search.surprisals[id as usize]);
        if surprisal.to_bits() != bits {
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
            search.reach(turn.state, Some((id, turn.action)), surprisal + turn.surprisal, distance);
        }
        search
            .pool
            .check(search.queue.capacity() * size_of::<Entry>() + super::bytes_of(&search.surprisals), budget)?;
    }
    Ok(None)
}

/// The surprisal, rounded so that equal ones tie; the parent's distance from the goal; the state; its exact surprisal.
type Entry = Reverse<(u64, u32, StateId, u64)>;

struct Search {
    pool: Pool,
    surprisals: Vec<f64>,
    queue: BinaryHeap<Entry>,
    bound: f64,
}

impl Search {
    fn reach(&mut self, state: &[u64], from: Option<(StateId, ActionId)>, surprisal: f64, distance: u32) {
        if surprisal >= self.bound - ROUNDING {
            return;
        }
        let (id, is_new) = self.pool.add(state, from);
        self.surprisals.extend(is_new.then_some(f64::INFINITY));
        if surprisal < self.surprisals[id as usize] - ROUNDING {
            self.surprisals[id as usize] = surprisal;
            self.pool.set_parent(id, from);
            self.queue.push(Reverse(((surprisal / ROUNDING).round() as u64, distance, id, surprisal.to_bits())));
        }
    }
}
