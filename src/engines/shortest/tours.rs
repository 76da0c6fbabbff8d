//! The shortest walk that does some errands: a travelling salesman's problem with precedence.
//!
//! `Chains` misses that errands which can come in any order get in each other's way. This is exact, and still far smaller
//! than the story, since all that can be done in a room is done at once. It is a depth-first search within a given
//! length, and what it learns is kept for the next question, which is nearly always about what is left of the same errands.

use super::errands::{Chains, Errands};
use super::map::Map;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::VarId;
use hashbrown::HashMap;

pub const ENDLESS: u32 = u32::MAX;

#[derive(Default)]
pub struct Tours {
    known: HashMap<Errands, Length>,
    chains: Chains,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
struct Length {
    at_least: u32,
    at_most: u32,
}

impl Tours {
    /// A length that no tour is under. It is over `allowed` if every tour is.
    pub fn at_least(&mut self, errands: &Errands, allowed: u32, map: &mut Map, budget: &Budget) -> Result<u32, Stop> {
        /// The search goes as deep as there are stops.
        const MOST_STOPS: u32 = 1_000;
        if errands.stops > MOST_STOPS {
            return Ok(0);
        }
        self.search(errands.after_visiting(errands.start), allowed, map, budget)
    }

    fn search(&mut self, errands: Errands, allowed: u32, map: &mut Map, budget: &Budget) -> Result<u32, Stop> {
        budget.spend(1 + errands.stops as usize / 4)?;
        let mut length = match self.known.get(&errands) {
            Some(&known) => known,
            None if errands.stops == 0 => return Ok(0),
            None => Length { at_least: self.chains.walking(&errands, map).unwrap_or(ENDLESS), at_most: ENDLESS },
        };
        if length.at_least > allowed || length.at_most <= allowed {
            return Ok(length.at_least);
        }
        let mut least = ENDLESS;
        for (walk, room) in next_rooms(&errands, map) {
            let rest = match allowed.checked_sub(walk) {
                Some(left) => self.search(errands.after_visiting(room), left, map, budget)?,
                None => 0,
            };
            least = least.min(rest.saturating_add(walk));
            if least <= allowed {
                break;
            }
        }
        *(if least <= allowed { &mut length.at_most } else { &mut length.at_least }) = least.max(allowed);
        self.keep(errands, length, budget);
        Ok(length.at_least)
    }

    fn keep(&mut self, errands: Errands, length: Length, budget: &Budget) {
        const PART_OF_THE_MEMORY: Threshold = Threshold { usual: 2, tiny: 1 << 20 };
        if self.bytes > budget.memory() / PART_OF_THE_MEMORY.get() {
            (self.known, self.bytes) = Default::default();
        }
        let bytes = errands.bytes() + size_of::<(Errands, Length)>();
        self.bytes += self.known.insert(errands, length).map_or(bytes, |_| 0);
    }
}

/// The rooms where something can be done now, nearest first, but for those that have another such room on the way.
fn next_rooms(errands: &Errands, map: &mut Map) -> Vec<(u32, VarId)> {
    let ready = errands.iter().filter(|(_, before)| before.is_empty());
    let mut rooms = Vec::from_iter(ready.filter_map(|(room, _)| Some((map.distance(errands.start, room)?, room))));
    rooms.sort_unstable();
    let mut next: Vec<(u32, VarId)> = Vec::new();
    for (walk, room) in rooms {
        if !next.iter().any(|&(to_other, other)| map.distance(other, room) == Some(walk - to_other)) {
            next.push((walk, room));
        }
    }
    next
}
