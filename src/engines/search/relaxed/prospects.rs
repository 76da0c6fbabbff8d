//! A prospect is a fact about the puzzles that may come to hold, whether or not the goal seems to need it.

use super::FfHeuristic;
use super::graph::{FALSE, NodeId};

impl FfHeuristic {
    /// How much can still come to be, after the state that was estimated last. Each step that cannot be taken back
    /// makes it less.
    pub fn prospects(&mut self) -> u32 {
        self.costs.reach(&self.relaxed.graph, FALSE);
        self.relaxed.prospects.iter().filter(|&&fact| self.is_reached(fact)).count() as u32
    }

    /// The prospects that do not hold but still could, after the state that was estimated last.
    pub fn open_prospects(&mut self) -> impl Iterator<Item = usize> {
        self.costs.reach(&self.relaxed.graph, FALSE);
        let is_open = |&prospect: &usize| self.is_reached(self.relaxed.prospects[prospect]) && !self.holds(prospect);
        (0..self.relaxed.prospects.len()).filter(is_open)
    }

    pub fn holds(&self, prospect: usize) -> bool {
        self.costs.of(self.relaxed.prospects[prospect]) == 0
    }

    /// Makes the plans from now on for one of the prospects, or for the goal again.
    pub fn head_for(&mut self, prospect: Option<usize>) {
        self.target = prospect.map_or(self.relaxed.goal, |number| self.relaxed.prospects[number]);
    }

    fn is_reached(&self, node: NodeId) -> bool {
        self.costs.is_reached(&self.relaxed.graph, node)
    }
}
