//! What the attempts that failed have shown: how far one can get, and what has seldom been done.
//!
//! The relaxed plan misses some needs altogether, such as the bait for a monster, and spends a spell wherever it would help.
//! So a later attempt keeps only part of the best way so far, and often begins by doing something that the others did not.

use crate::engines::search::Route;
use fastrand::Rng;
use fixedbitset::FixedBitSet;

pub struct Experience {
    /// The route that has come nearest to the goal, and the turns that it seemed to have left.
    best: Route,
    turns_left: u32,
    /// For each prospect, the attempts that have achieved it or set out to.
    times: Vec<u32>,
}

impl Experience {
    pub fn new(prospects: usize) -> Experience {
        Experience { best: Route::default(), turns_left: u32::MAX, times: vec![0; prospects] }
    }

    pub fn note_prospects(&mut self, achieved: &FixedBitSet) {
        achieved.ones().for_each(|prospect| self.times[prospect] += 1);
    }

    pub fn note_route(&mut self, turns_left: u32, route: Route) {
        if turns_left <= self.turns_left {
            (self.best, self.turns_left) = (route, turns_left);
        }
    }

    /// A first part of the best route.
    pub fn launch(&self, dice: &mut Rng) -> Route {
        /// One in this many has no turns, in case the mistake was made at once.
        const AFRESH: u8 = 5;
        let mut route = self.best.clone();
        let turns = if dice.u8(..AFRESH) == 0 { 0 } else { dice.usize(..=route.actions.len()) };
        route.actions.truncate(turns);
        route.states.truncate(turns + 1);
        route
    }

    /// Chooses one of these prospects to set out for.
    pub fn rarest(&mut self, prospects: impl Iterator<Item = usize>, dice: &mut Rng) -> Option<usize> {
        let rarest = prospects.min_by_key(|&prospect| (self.times[prospect], dice.u32(..)))?;
        self.times[rarest] += 1;
        Some(rarest)
    }
}
