//! A situation is all the states with the same puzzles solved. Effort is shared out among situations, not states:
//! otherwise one that is lost, but does not look it, takes it all, in the countless ways to leave things lying about.

use super::queue::Queue;
use crate::engines::search::pool::StateId;
use crate::engines::search::relaxed::Agenda;
use hashbrown::HashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

pub type SituationId = usize;
/// How far a state is from the goal, in milestones. What is new is judged within one level.
pub type Level = u32;

/// The estimates that a situation is allowed before it gives way. It gives way again each time that they double.
pub const QUANTUM: u32 = 48;

#[derive(Default)]
pub struct Situation {
    /// Its lowest state, once one has been found that is not dead.
    pub base: Option<StateId>,
    pub level: Level,
    /// The turns and the time spent on getting to the base, and the turns still to come.
    pub cost: u32,
    pub spent: u32,
    /// What is left to try from the base, last first.
    pub agenda: Option<Box<Agenda>>,
    /// The states that the relaxed plan leads to, and all of them.
    pub queues: [Queue; 2],
    /// Its entry in the schedule, if it has one.
    ticket: Option<u32>,
}

/// The situations of one level that wait their turn, each with its order and its ticket.
type Shelf = BinaryHeap<Reverse<([u32; 4], u32, SituationId)>>;

#[derive(Default)]
pub struct Situations {
    pub all: Vec<Situation>,
    by_puzzles: HashMap<u64, SituationId>,
    shelves: BTreeMap<Level, Shelf>,
    tickets: u32,
}

impl Situations {
    /// The situation with these puzzles. If it is new, it is taken to be like its parent until it has been looked at.
    pub fn find(&mut self, puzzles: u64, level: Level) -> SituationId {
        *self.by_puzzles.entry(puzzles).or_insert_with(|| {
            self.all.push(Situation { level, ..Situation::default() });
            self.all.len() - 1
        })
    }

    /// Begins a situation's effort again, from a base at a lower level than it had.
    pub fn renew(&mut self, id: SituationId, base: StateId, level: Level, cost: u32) {
        let situation = &mut self.all[id];
        (situation.base, situation.level, situation.cost) = (Some(base), level, cost);
        (situation.agenda, situation.spent, situation.ticket) = (None, 0, None);
    }

    pub fn schedule(&mut self, id: SituationId, dice: &mut fastrand::Rng) {
        let situation = &mut self.all[id];
        if situation.ticket.is_none() {
            self.tickets += 1;
            situation.ticket = Some(self.tickets);
            let round = (situation.spent / QUANTUM + 1).ilog2();
            let key = [round, situation.base.is_some().into(), situation.cost, dice.u32(..)];
            self.shelves.entry(situation.level).or_default().push(Reverse((key, self.tickets, id)));
        }
    }

    /// Takes a situation off the schedule. Each level gives way to the next one up when its effort has doubled.
    pub fn choose(&mut self) -> Option<SituationId> {
        loop {
            let rounds = self.shelves.iter().filter_map(|(&level, shelf)| Some((shelf.peek()?.0.0[0], level)));
            let (_, (_, level)) = (0..).zip(rounds).min_by_key(|&(place, (round, _))| round + place)?;
            let Reverse((_, ticket, id)) = self.shelves.get_mut(&level)?.pop()?;
            if self.all[id].ticket.take_if(|own| *own == ticket).is_some() {
                return Some(id);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Situation>() * self.all.len()
    }
}
