//! States in the order that they should be looked at.

use crate::engines::search::pool::StateId;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub struct Queue(BinaryHeap<Reverse<(u64, StateId)>>);

impl Queue {
    /// The least key comes first. A part that is too large for its bits counts as the largest that fits.
    pub fn push(&mut self, key: [u32; 6], state: StateId) {
        const BITS: [u32; 6] = [2, 14, 14, 10, 12, 12];
        let packed =
            key.into_iter().zip(BITS).fold(0, |all, (part, bits)| all << bits | u64::from(part.min((1 << bits) - 1)));
        self.0.push(Reverse((packed, state)));
    }

    /// The first state that `take` accepts.
    pub fn pop(&mut self, take: impl FnMut(&StateId) -> bool) -> Option<StateId> {
        std::iter::from_fn(|| self.0.pop()).map(|entry| entry.0.1).find(take)
    }
}
