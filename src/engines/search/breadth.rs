//! The exact search: every state at one depth before any at the next, so the first win is a shortest one.

use super::pool::{Pool, StateId};
use super::{End, Space, Stats, Turns};
use crate::base::budget::{Budget, Stop};

pub struct Breadth<'a> {
    /// In the order found, so it is the queue as well.
    pool: Pool,
    next: usize,
    /// The depth of the state at `next`, and where that layer ends.
    depth: usize,
    layer_end: usize,
    max_depth: usize,
    /// If given, the only states that may be entered.
    fence: Option<&'a Pool>,
    turns: Turns,
}

impl<'a> Breadth<'a> {
    pub fn new(space: &impl Space, max_depth: Option<usize>) -> Breadth<'a> {
        let max_depth = max_depth.unwrap_or(usize::MAX);
        Breadth {
            pool: Pool::new(space.width()),
            next: 0,
            depth: 0,
            layer_end: 0,
            max_depth,
            fence: None,
            turns: Turns::default(),
        }
    }

    pub(super) fn within(self, fence: &'a Pool) -> Breadth<'a> {
        Breadth { fence: Some(fence), ..self }
    }

    /// No win is shorter than this.
    pub fn depth_cleared(&self) -> usize {
        self.depth + usize::from(self.pool.len() > 0)
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes()
    }

    /// Expands up to `steps` more states. `other_bytes` is the memory that searches beside it hold.
    pub fn advance(
        &mut self,
        space: &impl Space,
        steps: usize,
        other_bytes: usize,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<End>, Stop> {
        if self.pool.len() == 0 {
            space.begin(&mut self.turns, budget)?;
            if let Some(goal) = self.take_in(space, None) {
                return Ok(Some(End::Found(self.pool.route_to(goal))));
            }
            self.layer_end = self.pool.len();
        }
        for _ in 0..steps {
            if self.next == self.pool.len() {
                return Ok(Some(End::Exhausted));
            }
            if self.next == self.layer_end {
                (self.depth, self.layer_end) = (self.depth + 1, self.pool.len());
            }
            let state = self.next as StateId;
            stats.expand(space, self.pool.get(state), &mut self.turns, budget)?;
            self.next += 1;
            // At the bound, a turn is looked at only to learn whether anything lies beyond.
            if self.depth == self.max_depth {
                if self.turns.iter().any(|turn| self.pool.find(turn.state).is_none()) {
                    return Err(Stop::Depth);
                }
            } else if let Some(goal) = self.take_in(space, Some(state)) {
                return Ok(Some(End::Found(self.pool.route_to(goal))));
            }
            self.pool.check(other_bytes, budget)?;
        }
        Ok(None)
    }

    /// Queues the new states among the buffered turns, stopping at the first goal.
    fn take_in(&mut self, space: &impl Space, parent: Option<StateId>) -> Option<StateId> {
        let mut allowed =
            self.turns.iter().filter(|turn| self.fence.is_none_or(|fence| fence.find(turn.state).is_some()));
        allowed.find_map(|turn| {
            let (id, is_new) = self.pool.add(turn.state, parent.map(|parent| (parent, turn.action)));
            (is_new && space.is_goal(turn.state)).then_some(id)
        })
    }
}
