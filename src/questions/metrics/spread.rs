//! Follows every play at once, a turn at a time. Plays that come to the same state are joined, so none is listed.

use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Key, Packed, Space, Turn, Turns};
use crate::model::*;
use indexmap::IndexMap;
use indexmap::map::Entry;

/// What is known of a bundle of plays.
pub trait Bundle: Sized {
    /// After one more turn, or `start`, which a random player comes to with the probability `share`.
    fn after(&self, from: Option<&[u64]>, to: &[u64], share: f64) -> Self;
    fn join(&mut self, other: Self);
}

pub struct Spread<'a, B> {
    space: &'a Packed,
    ending: VarId,
    /// How far it has got.
    pub turns: usize,
    pub going: IndexMap<Key, B>,
    pub won: Option<B>,
    pub lost: Option<B>,
    /// Those that have come to a state in which no command is accepted.
    pub stuck: Option<B>,
}

impl<'a, B: Bundle> Spread<'a, B> {
    pub fn new(space: &'a Packed, signature: &Signature, first: B, budget: &Budget) -> Result<Self, Stop> {
        let (mut spread, mut turns) = (Spread::empty(space, signature.ending, 0), Turns::with_every_luck());
        space.begin(&mut turns, budget)?;
        spread.add(&first, None, &turns);
        Ok(spread)
    }

    fn empty(space: &'a Packed, ending: VarId, turns: usize) -> Self {
        Spread { space, ending, turns, going: IndexMap::new(), won: None, lost: None, stuck: None }
    }

    /// Goes on up to `most` turns. If it is stopped, it stands at the last turn that it finished.
    pub fn advance_to(&mut self, most: usize, budget: &Budget) -> Result<(), Stop> {
        let mut turns = Turns::with_every_luck();
        while self.turns < most && !self.going.is_empty() {
            let mut next = Spread::empty(self.space, self.ending, self.turns + 1);
            for (state, bundle) in &self.going {
                budget.count_state()?;
                self.space.turns(state, None, &mut turns, budget)?;
                if turns.iter().next().is_none() {
                    join(&mut next.stuck, bundle.after(Some(state), state, 1.0));
                }
                next.add(bundle, Some(state), &turns);
                budget.spend(turns.iter().count() * (1 + self.turns / 64))?;
                let bytes = 2 * (size_of::<(Key, B)>() + size_of_val(&state[..]) + self.turns);
                budget.hold((self.going.len() + next.going.len()) * bytes)?;
            }
            let ends =
                [(&mut next.won, &mut self.won), (&mut next.lost, &mut self.lost), (&mut next.stuck, &mut self.stuck)];
            ends.into_iter().for_each(|(new, old)| old.take().into_iter().for_each(|old| join(new, old)));
            *self = next;
        }
        self.turns = most;
        Ok(())
    }

    fn add(&mut self, bundle: &B, from: Option<&[u64]>, turns: &Turns) {
        let total: f64 = turns.iter().map(|turn| turn.chance()).sum();
        for turn @ Turn { state, .. } in turns.iter() {
            let after = bundle.after(from, state, turn.chance() / total);
            match self.space.value(state, self.ending) {
                WON => join(&mut self.won, after),
                LOST => join(&mut self.lost, after),
                _ => match self.going.entry(state.into()) {
                    Entry::Occupied(known) => known.into_mut().join(after),
                    Entry::Vacant(slot) => _ = slot.insert(after),
                },
            }
        }
    }
}

fn join<B: Bundle>(all: &mut Option<B>, more: B) {
    match all {
        Some(all) => all.join(more),
        None => *all = Some(more),
    }
}
