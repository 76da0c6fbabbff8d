//! The quick search: always go on from the state that looks nearest the goal. It skips no state that can still
//! win, so running out of states is a proof.
//!
//! No one measure of "nearest" suits every story, so several queues take turns. A state waits under its parent's
//! estimate and gets its own only when its turn comes, since most never do.

use super::pool::{Pool, StateId};
use super::relaxed::{Estimate, Estimator};
use super::{End, Space, Stats, Turns, bytes_of};
use crate::budget::{Budget, Stop};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
enum Measure {
    /// The whole relaxed plan, which rewards picking things up on the way.
    Plan,
    /// One milestone at a time. The whole plan goes flat when not everything can be carried at once.
    Milestones,
}

impl Measure {
    fn of(self, estimate: Estimate) -> u64 {
        match self {
            Measure::Plan => estimate.turns.into(),
            Measure::Milestones => {
                let parts = [estimate.milestones, estimate.to_milestone, estimate.turns];
                parts.into_iter().fold(0, |key, part| key << 21 | u64::from(part).min((1 << 21) - 1))
            }
        }
    }
}

struct Queue {
    measure: Measure,
    /// Whether it takes only the states that a step of the relaxed plan leads to.
    is_preferred: bool,
    states: BinaryHeap<Reverse<(u64, StateId)>>,
    best: u64,
    /// The queue that has had the fewest turns goes next.
    turns_had: i64,
}

pub struct Greedy {
    estimator: Estimator,
    pool: Pool,
    is_closed: Vec<bool>,
    queues: [Queue; 4],
    turns: Turns,
}

impl Greedy {
    pub fn new(space: &impl Space, estimator: Estimator) -> Greedy {
        let queue = |(measure, is_preferred)| Queue {
            measure,
            is_preferred,
            states: BinaryHeap::new(),
            best: u64::MAX,
            turns_had: 0,
        };
        let queues =
            [(Measure::Milestones, true), (Measure::Plan, true), (Measure::Milestones, false), (Measure::Plan, false)]
                .map(queue);
        Greedy { estimator, pool: Pool::new(space.width()), is_closed: Vec::new(), queues, turns: Turns::default() }
    }

    pub fn bytes(&self) -> usize {
        let queued = |queue: &Queue| queue.states.capacity() * size_of::<(u64, StateId)>();
        self.pool.bytes() + bytes_of(&self.is_closed) + self.queues.iter().map(queued).sum::<usize>()
    }

    /// Looks at up to `steps` more states. `other_bytes` is the memory that searches beside it hold.
    pub fn advance(
        &mut self,
        space: &impl Space,
        steps: usize,
        other_bytes: usize,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<End>, Stop> {
        /// The turns that the preferred queues are given when the search gets nearer than ever before.
        const BOOST: i64 = 100;
        if self.pool.len() == 0 {
            space.begin(&mut self.turns, budget)?;
            if let Some(goal) = self.take_in(space, None) {
                return Ok(Some(End::Found(self.pool.route_to(goal))));
            }
        }
        for _ in 0..steps {
            let Some(id) = self.pop() else { return Ok(Some(End::Exhausted)) };
            let state = self.pool.get(id);
            let Some(estimate) = self.estimator.estimate(|var| space.value(state, var), budget)? else { continue };
            for queue in
                self.queues.iter_mut().filter(|queue| queue.is_preferred && queue.measure.of(estimate) < queue.best)
            {
                queue.best = queue.measure.of(estimate);
                queue.turns_had -= BOOST;
            }
            stats.expand(space, state, &mut self.turns, budget)?;
            if let Some(goal) = self.take_in(space, Some((id, estimate))) {
                return Ok(Some(End::Found(self.pool.route_to(goal))));
            }
            self.pool.check(self.bytes() - self.pool.bytes() + other_bytes, budget)?;
        }
        Ok(None)
    }

    fn pop(&mut self) -> Option<StateId> {
        loop {
            let queue =
                self.queues.iter_mut().filter(|queue| !queue.states.is_empty()).min_by_key(|queue| queue.turns_had)?;
            let Reverse((_, id)) = queue.states.pop()?;
            if !std::mem::replace(&mut self.is_closed[id as usize], true) {
                queue.turns_had += 1;
                return Some(id);
            }
        }
    }

    /// Queues the buffered turns, stopping at the first goal.
    fn take_in(&mut self, space: &impl Space, parent: Option<(StateId, Estimate)>) -> Option<StateId> {
        for turn in self.turns.iter() {
            let (id, is_new) = self.pool.add(turn.state, parent.map(|(parent, _)| (parent, turn.action)));
            if is_new && space.is_goal(turn.state) {
                return Some(id);
            }
            self.is_closed.resize(self.pool.len(), false);
            let is_preferred =
                self.estimator.preferred.binary_search(&turn.action).is_ok() && !self.is_closed[id as usize];
            for queue in self.queues.iter_mut().filter(|queue| if queue.is_preferred { is_preferred } else { is_new }) {
                queue.states.push(Reverse((parent.map_or(0, |(_, estimate)| queue.measure.of(estimate)), id)));
            }
        }
        None
    }
}
