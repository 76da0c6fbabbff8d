//! The rooms that a win must still visit, some after others.

use super::map::Map;
use super::view::Turns;
use crate::model::program::VarId;
use smallvec::SmallVec;

pub type StopId = u32;
/// The latest stops that must come before something.
pub type Stops = SmallVec<[StopId; 4]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Errands {
    /// The player's room.
    pub start: VarId,
    /// For each stop: its room, how many stops come just before it, and which. Those are always listed earlier.
    words: Vec<u32>,
    pub stops: StopId,
}

impl Errands {
    pub fn begin_at(&mut self, start: VarId) {
        (self.start, self.stops) = (start, 0);
        self.words.clear();
    }

    pub fn add_stop(&mut self, room: VarId, before: &[StopId]) -> StopId {
        self.words.extend([room as u32, before.len() as u32]);
        self.words.extend_from_slice(before);
        self.stops += 1;
        self.stops - 1
    }

    /// Each stop's room, and the stops just before it.
    pub fn iter(&self) -> impl Iterator<Item = (VarId, &[StopId])> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let (&[room, count], tail) = rest.split_first_chunk()?;
            let (before, tail) = tail.split_at(count as usize);
            rest = tail;
            Some((room as VarId, before))
        })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 4 * self.words.capacity()
    }

    /// What is left once the player has done all that can be done in a room.
    pub fn after_visiting(&self, start: VarId) -> Errands {
        let mut left = Errands { start, words: Vec::with_capacity(self.words.len()), stops: 0 };
        let mut renamed: Vec<Option<StopId>> = Vec::with_capacity(self.stops as usize);
        for (room, before) in self.iter() {
            let before = Stops::from_iter(before.iter().filter_map(|&stop| renamed[stop as usize]));
            renamed.push((room != start || !before.is_empty()).then(|| left.add_stop(room, &before)));
        }
        left
    }
}

/// A bound on the walking. Each part of the map is crossed at least as much as by the one chain of stops that crosses it most.
#[derive(Default)]
pub struct Chains {
    rooms: Vec<VarId>,
    /// For each stop and each part, the walking that must come before it.
    walking: Vec<Turns>,
    longest: Vec<Turns>,
}

impl Chains {
    /// `None` if a stop cannot be reached from one before it.
    pub fn walking(&mut self, errands: &Errands, map: &mut Map) -> Option<u32> {
        let (Chains { rooms, walking, longest }, parts) = (self, map.parts);
        rooms.clear();
        walking.clear();
        walking.resize(errands.stops as usize * parts, 0);
        longest.clear();
        longest.resize(parts, 0);
        for (room, before) in errands.iter() {
            let (earlier, own) = walking.split_at_mut(rooms.len() * parts);
            if before.is_empty() {
                own[..parts].copy_from_slice(map.walk(errands.start, room)?);
            }
            for &from in before {
                let (so_far, walk) =
                    (&earlier[from as usize * parts..][..parts], map.walk(rooms[from as usize], room)?);
                for (own, (so_far, walk)) in own.iter_mut().zip(so_far.iter().zip(walk)) {
                    *own = (*own).max(so_far.saturating_add(*walk));
                }
            }
            longest.iter_mut().zip(own).for_each(|(longest, own)| *longest = (*longest).max(*own));
            rooms.push(room);
        }
        Some(longest.iter().map(|&turns| u32::from(turns)).sum())
    }

    /// The size of the table that the last errands needed.
    pub fn work(&self) -> usize {
        self.walking.len()
    }
}
