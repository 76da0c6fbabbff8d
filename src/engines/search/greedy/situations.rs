//! A situation is all the states with the same puzzles solved. Effort is shared out among situations, not states:
//! otherwise one that is lost, but does not look it, takes it all, in the countless ways to leave things lying about.

use super::features::Atom;
use super::novelty::{Earliest, Novelty, Seen};
use super::queue::Queue;
use crate::engines::search::pool::StateId;
use crate::engines::search::relaxed::{Agenda, Aim};
use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

pub type SituationId = usize;
/// How far a state is from the goal, in milestones. What is new is judged within one level.
pub type Level = u32;

/// The estimates that a situation is allowed before it gives way. It gives way again each time that they double.
pub const QUANTUM: u32 = 48;

#[derive(Default)]
pub struct Situation {
    /// Its best state, once one has been found that is not dead.
    pub base: Option<StateId>,
    pub level: Level,
    /// The turns and the time spent on getting to the base, and the turns still to come.
    pub cost: u32,
    pub novelty: Novelty,
    pub spent: u32,
    /// What is left to try from the base, last first, and the effort spent when that was drawn up.
    pub agenda: Option<Box<(Agenda, u32)>>,
    /// The states that the relaxed plan leads to, and all of them.
    pub queues: [Queue; 2],
    /// Pairs of a room or a thing in hand, and another.
    pub errands_seen: HashSet<(u32, u32)>,
    /// The least that any of its states is from the goal.
    pub nearest: Option<(Level, u32, u32)>,
    /// Its entry in the schedule, if it has one.
    ticket: Option<u32>,
}

#[derive(Default)]
struct Shelf {
    puzzles: Seen,
    earliest: Earliest,
    /// For each aim, the atoms that it has been tried with.
    tried: HashMap<u32, FixedBitSet>,
    waiting: BinaryHeap<Reverse<([u32; 4], u32, SituationId)>>,
}

/// How to choose a level to work on.
#[derive(Clone, Copy)]
pub enum Choice {
    LeastTried,
    Any,
    LowAndLittleTried,
}

#[derive(Default)]
pub struct Situations {
    pub all: Vec<Situation>,
    by_puzzles: HashMap<u64, SituationId>,
    shelves: BTreeMap<Level, Shelf>,
    tickets: u32,
}

impl Situations {
    /// The situation with these puzzles. If it is new, it is taken to be like its parent until it has been looked at.
    pub fn find(&mut self, puzzles: u64, level: Level, novelty: Novelty) -> SituationId {
        *self.by_puzzles.entry(puzzles).or_insert_with(|| {
            self.all.push(Situation { level, novelty, ..Situation::default() });
            self.all.len() - 1
        })
    }

    /// Begins a situation's effort again, at a level and from a base that are better than it had.
    pub fn renew(
        &mut self,
        id: SituationId,
        level: Level,
        puzzles: (&[Atom], usize),
        lateness: impl Iterator<Item = crate::model::program::Value>,
    ) {
        let (shelf, situation) = (self.shelves.entry(level).or_default(), &mut self.all[id]);
        let novelty = shelf.puzzles.add(puzzles.0, puzzles.0, puzzles.1);
        let novelty = if shelf.earliest.improve(lateness) { Novelty::Atom } else { novelty };
        situation.novelty = if situation.base.is_some() { situation.novelty.min(novelty) } else { novelty };
        (situation.level, situation.spent, situation.ticket) = (level, 0, None);
    }

    /// Whether an aim has yet to be tried at this level with one of these atoms. It then has been.
    pub fn is_untried(&mut self, aim: Aim, level: Level, puzzles: &[Atom]) -> bool {
        let tried = self.shelves.entry(level).or_default().tried.entry(aim.id).or_default();
        let before = tried.count_ones(..);
        puzzles.iter().for_each(|&atom| tried.grow_and_insert(atom as usize));
        before == 0 || tried.count_ones(..) > before
    }

    pub fn schedule(&mut self, id: SituationId, dice: &mut fastrand::Rng) {
        /// A situation with only a new pair in it waits until those with a new atom have doubled their effort twice.
        const HANDICAP: u32 = 2;
        let situation = &mut self.all[id];
        if situation.ticket.is_none() {
            self.tickets += 1;
            situation.ticket = Some(self.tickets);
            let round = HANDICAP * situation.novelty as u32 + (situation.spent / QUANTUM + 1).ilog2();
            let key = [round, situation.base.is_some().into(), situation.cost, dice.u32(..)];
            self.shelves.entry(situation.level).or_default().waiting.push(Reverse((key, self.tickets, id)));
        }
    }

    /// Takes a situation off the schedule.
    pub fn choose(&mut self, choice: Choice, dice: &mut fastrand::Rng) -> Option<SituationId> {
        loop {
            let rounds = self.shelves.iter().filter_map(|(&level, shelf)| Some((shelf.waiting.peek()?.0.0[0], level)));
            let (_, (_, level)) = (0..).zip(rounds).min_by_key(|&(place, (round, _))| match choice {
                Choice::LeastTried => round,
                Choice::Any => dice.u32(..),
                Choice::LowAndLittleTried => round + place,
            })?;
            let Reverse((_, ticket, id)) = self.shelves.get_mut(&level)?.waiting.pop()?;
            if self.all[id].ticket.take_if(|own| *own == ticket).is_some() {
                return Some(id);
            }
        }
    }

    pub fn bytes(&self, atoms: usize) -> usize {
        2 * size_of::<Situation>() * self.all.len() + self.shelves.len() * 3 * Seen::bytes(atoms)
    }
}
