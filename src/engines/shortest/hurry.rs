//! Weighted A*: the turns to come count for more than those taken, so the search goes on where the exact one would go back
//! to try every other order.

use super::{PAST, Shortest};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{End, Route, StateId, Stats};

/// How often it may stall, and lean harder on the bound, before it leaves the story to the greedy search.
const MOST_STALLS: u32 = 3;
/// It has stalled after this many states for each turn of the win, or else this many in all, without getting nearer.
const PATIENCE_FOR_A_TURN: usize = 2;
const LEAST_PATIENCE: usize = 50;
/// Past this, for one state on each turn of the win, the greedy search is the quicker. It is that of some 130 rooms.
const MOST_WORK: usize = 1 << 24;
/// What it costs, in turns, to move a thing to no purpose. There are countless ways to do so, and few are of use.
const FIDGET: u32 = 8;

impl Shortest<'_> {
    /// Looks for a short win, for as long as that goes well. It proves nothing but the bound at the start.
    pub fn hurry(&mut self, stats: &mut Stats, budget: &Budget) -> Result<Option<Route>, Stop> {
        let route = self.dive(stats, budget);
        self.weight = PAST;
        self.pool.clear();
        self.notes.clear();
        self.open.clear();
        self.likenesses.iter_mut().for_each(super::Likenesses::forget);
        route
    }

    fn dive(&mut self, stats: &mut Stats, budget: &Budget) -> Result<Option<Route>, Stop> {
        self.weight = PAST + 1;
        let mut end = self.advance(0, usize::MAX, 0, stats, budget)?;
        if self.at_least * self.bound.work() > MOST_WORK {
            return Ok(None);
        }
        let patience = LEAST_PATIENCE.max(PATIENCE_FOR_A_TURN * self.at_least);
        while end.is_none() && self.weight <= PAST + 1 + MOST_STALLS {
            let before = self.nearest;
            end = self.advance(patience, usize::MAX, 0, stats, budget)?;
            if self.nearest == before {
                self.weight += 1;
                let is_current = |&(_, depth, id): &(_, u32, StateId)| self.notes[id as usize].depth == depth;
                self.open =
                    self.open.iter().copied().filter(is_current).filter_map(|(.., id)| self.entry(id)).collect();
            }
        }
        Ok(if let Some(End::Found(route)) = end { Some(route) } else { None })
    }

    pub(super) fn waste_after(&self, parent: StateId, state: &[u64], to_go: Option<u32>) -> u32 {
        let (before, mut is_fidgeting) = (self.notes[parent as usize], false);
        if self.weight > PAST && to_go >= before.to_go {
            self.space.differences(self.pool.get(parent), state, |var| is_fidgeting |= self.things.contains(&var));
        }
        before.waste + if is_fidgeting { FIDGET } else { 0 }
    }
}
