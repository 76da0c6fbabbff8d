//! Whether a state has anything in it that none before it had.

use super::features::Atom;
use crate::base::threshold::Threshold;
use fixedbitset::FixedBitSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    Atom,
    Pair,
    None,
}

/// The atoms and the pairs of them that have been seen.
#[derive(Default)]
pub struct Seen(FixedBitSet);

impl Seen {
    /// With more atoms than this, pairs are too many to be worth it.
    const MOST_PAIRED: Threshold = Threshold { usual: 1500, tiny: 4 };

    /// Notes the `new` atoms, and their pairs with `all`. There are `count` atoms in the story.
    pub fn add(&mut self, new: &[Atom], all: &[Atom], count: usize) -> Novelty {
        let is_paired = count <= Seen::MOST_PAIRED.get();
        self.0.grow(if is_paired { count * (count + 1) } else { count });
        let mut novelty = Novelty::None;
        for (nth, &a) in new.iter().enumerate() {
            novelty = if self.0.put(a as usize) { novelty } else { Novelty::Atom };
            // If all are new, each pair need be noted only one way round.
            let partners = if !is_paired {
                &[]
            } else if new.len() == all.len() {
                &all[nth..]
            } else {
                all
            };
            for &b in partners {
                if !self.0.put(count * (1 + a.min(b) as usize) + a.max(b) as usize) {
                    novelty = novelty.min(Novelty::Pair);
                }
            }
        }
        novelty
    }

    pub fn bytes(count: usize) -> usize {
        if count <= Seen::MOST_PAIRED.get() { count * (count + 1) / 8 } else { count / 8 }
    }
}
