//! The director never strands the player.
//!
//! A state is **safe** if it is proved that the player can win from it, either alone or once the director has made some
//! `allows` actions that it can make on the spot. Those are its **debt**. The director acts only into safe states, and
//! pays a debt before any command could make it too late, or as soon as the player has no other way forward.

use super::oracle::Oracle;
use super::ways::Atlas;
use super::world::World;
use crate::budget::{Budget, Stop};
use crate::model::*;
use crate::search::{Key, Space, Turns};
use hashbrown::HashMap;
use std::sync::Arc;

#[derive(Clone, PartialEq)]
pub enum Standing {
    Free,
    /// The actions to make, in order, and the state after them.
    Owed(Vec<ActionId>, Key),
    Lost,
    Unknown,
}

impl Standing {
    pub fn is_safe(&self) -> bool {
        matches!(self, Standing::Free | Standing::Owed(..))
    }
}

/// The world, and what has been learnt of it.
pub struct Insight<'m> {
    pub world: Arc<World<'m>>,
    pub atlas: Atlas,
    oracle: Oracle,
    standings: HashMap<Key, Standing>,
}

impl<'m> Insight<'m> {
    pub fn new(world: Arc<World<'m>>, atlas: Atlas) -> Insight<'m> {
        Insight { oracle: Oracle::new(&world), world, atlas, standings: HashMap::new() }
    }

    /// Keeps a long game within bounds, and never forgets what it owes.
    pub fn tidy(&mut self, now: &Key) {
        const MOST_KNOWN: usize = 1 << 20;
        if self.oracle.len() + self.standings.len() > MOST_KNOWN {
            self.oracle = Oracle::new(&self.world);
            self.standings.retain(|state, _| state == now);
        }
    }

    pub fn standing(&mut self, state: &[u64], budget: &Budget) -> Result<Standing, Stop> {
        if let Some(known) = self.standings.get(state) {
            return Ok(known.clone());
        }
        let standing = match self.world.ending(state) {
            WON => Standing::Free,
            LOST => Standing::Lost,
            _ => self.work_out(state, budget)?,
        };
        self.standings.insert(state.into(), standing.clone());
        Ok(standing)
    }

    fn work_out(&mut self, state: &[u64], budget: &Budget) -> Result<Standing, Stop> {
        let (world, mut is_certain) = (&*self.world, true);
        let mut after = |actions: &[ActionId]| -> Result<Option<Standing>, Stop> {
            let (mut paid, mut made) = (Key::from(state), Vec::new());
            for &action in actions {
                if let Some(next) = world.surely(&paid, action, budget)? {
                    paid = next;
                    made.push(action);
                }
            }
            let answer = self.oracle.can_win(world, &paid, budget)?;
            is_certain &= answer.is_some();
            Ok((answer == Some(true))
                .then(|| if made.is_empty() { Standing::Free } else { Standing::Owed(made, paid) }))
        };
        let mut actions: Vec<ActionId> = world.allowing().map(|(action, _)| action).collect();
        for few in [&[][..]].into_iter().chain(actions.chunks(1)) {
            if let Some(standing) = after(few)? {
                return Ok(standing);
            }
        }
        // No one action is enough. If they all are, those that can be spared are left out, dearest first.
        let Some(mut standing) = after(&actions)? else {
            return Ok(if is_certain { Standing::Lost } else { Standing::Unknown });
        };
        for place in (0..actions.len()).rev() {
            let spared = actions.remove(place);
            match after(&actions)? {
                Some(less) => standing = less,
                None => actions.insert(place, spared),
            }
        }
        Ok(standing)
    }

    /// Why a debt must be paid now, if it must.
    pub fn urgency(&mut self, state: &Key, happened: Points, budget: &Budget) -> Result<Option<Urgency>, Stop> {
        let Standing::Owed(_, paid) = self.standing(state, budget)? else { return Ok(None) };
        let mut has_a_way = false;
        for way in self.atlas.ways(&self.world, state, happened, budget)?.iter() {
            has_a_way = has_a_way || self.standing(&way.end, budget)?.is_safe();
        }
        if !has_a_way {
            return Ok(Some(Urgency::NoWayForward));
        }
        let (mut turns, mut otherwise) = (Turns::default(), Turns::default());
        self.world.every.turns(state, None, &mut turns, budget)?;
        for turn in turns.iter() {
            if self.standing(turn.state, budget)?.is_safe() {
                continue;
            }
            // A command that would be fatal in any case is the player's own affair.
            self.world.every.turns(&paid, Some(turn.action), &mut otherwise, budget)?;
            let mut is_fatal_anyway = otherwise.iter().next().is_some();
            for turn in otherwise.iter() {
                is_fatal_anyway &= self.standing(turn.state, budget)? == Standing::Lost;
            }
            if !is_fatal_anyway {
                return Ok(Some(Urgency::LastChance(turn.action)));
            }
        }
        Ok(None)
    }

    /// Whether the director may leave the story in a state. A debt that would be due at once is not worth running up.
    pub fn may_leave(&mut self, state: &Key, happened: Points, budget: &Budget) -> Result<bool, Stop> {
        let happened = happened | self.world.model.direction.holding(!happened, &self.world.reader(state));
        Ok(self.standing(state, budget)?.is_safe() && self.urgency(state, happened, budget)?.is_none())
    }
}

#[derive(Clone, Copy)]
pub enum Urgency {
    NoWayForward,
    /// After this command of the player's, it might be too late.
    LastChance(ActionId),
}
