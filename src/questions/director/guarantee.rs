//! The director never strands the player.
//!
//! A state is **safe** if it is proved that the player can win from it, either alone or once the director has made some
//! `allows` actions that it can make on the spot. Those are its **debt**. The director acts only into safe states, and
//! pays a debt before any command could make it too late, or as soon as the player has no other way forward.
//! Where the story can be won without a gamble, only such wins count.

use super::oracle::Oracle;
use super::ways::Atlas;
use super::world::World;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Key, Space, Turns};
use crate::model::*;
use hashbrown::HashMap;
use indexmap::IndexMap;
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
    /// For wins with any luck, and for wins without a gamble.
    ledgers: [Ledger; 2],
    /// Whether the story can be won without a gamble, and so must stay that way.
    is_careful: bool,
}

struct Ledger {
    oracle: Oracle,
    standings: HashMap<Key, Standing>,
}

impl<'m> Insight<'m> {
    pub fn new(world: Arc<World<'m>>, atlas: Atlas) -> Insight<'m> {
        let ledgers = [false, true]
            .map(|is_careful| Ledger { oracle: Oracle::new(&world, is_careful), standings: HashMap::new() });
        Insight { world, atlas, ledgers, is_careful: false }
    }

    /// Keeps a long game within bounds, and never forgets what it owes.
    pub fn tidy(&mut self, now: &Key) {
        const MOST_KNOWN: usize = 1 << 20;
        for ledger in self.ledgers.iter_mut().filter(|ledger| ledger.oracle.len() + ledger.standings.len() > MOST_KNOWN)
        {
            ledger.oracle.forget();
            ledger.standings.retain(|state, _| state == now);
        }
    }

    /// False if it is not known whether there is a win without a gamble, which an action might then take away.
    pub fn set_the_standard(&mut self, now: &Key, budget: &Budget) -> bool {
        let careful =
            if self.world.has_luck { self.ledgers[1].standing(&self.world, now, budget) } else { Ok(Standing::Lost) };
        self.is_careful = careful.as_ref().is_ok_and(Standing::is_safe);
        self.is_careful || careful == Ok(Standing::Lost)
    }

    pub fn standing(&mut self, state: &[u64], budget: &Budget) -> Result<Standing, Stop> {
        self.ledgers[usize::from(self.is_careful)].standing(&self.world, state, budget)
    }

    /// Whether it is found that no luck and no `allows` actions lead to a win.
    pub fn is_hopeless(&mut self, state: &[u64], budget: &Budget) -> Result<bool, Stop> {
        Ok(self.ledgers[0].standing(&self.world, state, budget)? == Standing::Lost)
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

impl Ledger {
    fn standing(&mut self, world: &World, state: &[u64], budget: &Budget) -> Result<Standing, Stop> {
        if let Some(known) = self.standings.get(state) {
            return Ok(known.clone());
        }
        let standing = match world.ending(state) {
            WON => Standing::Free,
            LOST => Standing::Lost,
            _ => self.work_out(world, state, budget)?,
        };
        self.standings.insert(state.into(), standing.clone());
        Ok(standing)
    }

    fn work_out(&mut self, world: &World, state: &[u64], budget: &Budget) -> Result<Standing, Stop> {
        let mut is_certain = true;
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
            // One action may spoil what another allows, or be needed before it.
            let (combinations, is_all) = combinations(world, state, budget)?;
            for some in combinations {
                if let Some(standing) = after(&some)? {
                    return Ok(standing);
                }
            }
            return Ok(if is_certain && is_all { Standing::Lost } else { Standing::Unknown });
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
}

/// A shortest run of `allows` actions to each state that they can lead to, and whether that is all of them.
fn combinations(world: &World, state: &[u64], budget: &Budget) -> Result<(Vec<Vec<ActionId>>, bool), Stop> {
    const MOST_STATES: usize = 256;
    let (mut runs, mut next) = (IndexMap::from([(Key::from(state), Vec::new())]), 0);
    while let Some((state, run)) = runs.get_index(next).filter(|_| runs.len() <= MOST_STATES) {
        let (state, run) = (state.clone(), run.clone());
        for (action, _) in world.allowing() {
            if let Some(after) = world.surely(&state, action, budget)? {
                runs.entry(after).or_insert_with(|| [&run[..], &[action]].concat());
            }
        }
        next += 1;
    }
    let is_all = next == runs.len();
    Ok((runs.into_values().collect(), is_all))
}

#[derive(Clone, Copy)]
pub enum Urgency {
    NoWayForward,
    /// After this command of the player's, it might be too late.
    LastChance(ActionId),
}
