//! The states that can follow some first one, and a path to any of them.

use super::{Flow, Sets, Taken};
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::mdd::{EMPTY, Set, SetOp};
use crate::model::program::Value;
use crate::model::program::flow::{Location, Stage, Unfolding};
use indexmap::IndexSet;
use std::collections::BTreeSet;

/// A search that can be taken up again after a limit has stopped it.
pub struct Reach {
    pub sets: Sets,
    /// The states whose successors have been added.
    done: Sets,
    /// For each location, its set after each time that it grew.
    history: Vec<Vec<Growth>>,
    schedule: Schedule,
    /// By their place in `ranks`.
    waiting: BTreeSet<(usize, Location)>,
    ranks: Vec<usize>,
    next_turn: IndexSet<Location>,
    /// States that are reached, but not gone on from.
    pub fence: Sets,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    /// Each loop is finished before what follows it.
    Quickest,
    /// A turn at a time, so that every path has the fewest turns.
    ByTurns,
}

#[derive(Clone, Copy)]
struct Growth {
    set: Set,
    /// The location that added to it, and how far the history of that had got.
    cause: Option<(Location, usize)>,
}

impl Reach {
    pub fn has(&self, location: Location) -> bool {
        self.sets.at(location) != EMPTY
    }

    fn is_behind(&self, location: Location) -> bool {
        self.sets.at(location) != self.done.at(location)
    }

    fn grow(&mut self, location: Location, growth: Growth) {
        self.history.resize_with(self.history.len().max(location + 1), Vec::new);
        self.history[location].push(growth);
        self.sets.put(location, growth.set);
    }
}

impl<P: Unfolding> Flow<P> {
    pub fn begin(
        &mut self,
        (at, state): (Location, &[Value]),
        schedule: Schedule,
        budget: &Budget,
    ) -> Result<Reach, Stop> {
        let mut ranks = vec![usize::MAX; self.nodes.len()];
        if schedule == Schedule::ByTurns {
            let known = Sets(self.nodes.iter().map(|node| node.covered).collect());
            let order = self.components(&known, |to| self.program.stage(to) == Stage::WithinATurn);
            order.into_iter().flatten().enumerate().for_each(|(rank, location)| ranks[location] = rank);
        }
        let (sets, done, history, waiting, fence) = Default::default();
        let mut reach = Reach { sets, done, history, schedule, waiting, ranks, next_turn: IndexSet::from([at]), fence };
        reach.grow(at, Growth { set: self.single(state, budget)?, cause: None });
        Ok(reach)
    }

    pub fn finish(&mut self, reach: &mut Reach, budget: &Budget) -> Result<(), Stop> {
        while self.advance(reach, budget)? {}
        Ok(())
    }

    /// Does some more: by turns, one turn. False once there is no more to reach.
    pub fn advance(&mut self, reach: &mut Reach, budget: &Budget) -> Result<bool, Stop> {
        match reach.schedule {
            Schedule::Quickest => self.sweep(reach, budget)?,
            Schedule::ByTurns => self.turn(reach, budget)?,
        }
        Ok(reach.sets.locations().any(|location| reach.is_behind(location)))
    }

    /// Settles each loop of the graph as it is known. If that shows new edges, the rest waits for a better order.
    fn sweep(&mut self, reach: &mut Reach, budget: &Budget) -> Result<(), Stop> {
        budget.spend(reach.sets.0.len())?;
        for component in self.components(&reach.sets, |_| true) {
            let mut has_news = false;
            while !has_news && component.iter().any(|&location| reach.is_behind(location)) {
                for &location in &component {
                    // A new location is followed at once, so that the whole graph is soon known.
                    let mut stack = Vec::from_iter(Some(location).filter(|&location| reach.is_behind(location)));
                    while let Some(location) = stack.pop() {
                        for grown in self.expand(reach, location, budget)? {
                            if reach.history[grown].len() == 1 {
                                stack.push(grown);
                                has_news = true;
                            }
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn turn(&mut self, reach: &mut Reach, budget: &Budget) -> Result<(), Stop> {
        // All the beginnings go first, before any of them is given the states of the turn after.
        let mut starts = Vec::new();
        for location in std::mem::take(&mut reach.next_turn) {
            starts.push((location, reach.history[location].len() - 1));
        }
        let mut starts = starts.into_iter();
        while let Some((location, version)) =
            starts.next().or_else(|| reach.waiting.pop_first().map(|(_, at)| (at, reach.history[at].len() - 1)))
        {
            for grown in self.expand_version(reach, location, version, budget)? {
                if self.program.stage(grown) == Stage::BeginsATurn {
                    reach.next_turn.insert(grown);
                } else {
                    reach.waiting.insert((reach.ranks.get(grown).copied().unwrap_or(usize::MAX), grown));
                }
            }
        }
        Ok(())
    }

    fn expand(&mut self, reach: &mut Reach, at: Location, budget: &Budget) -> Result<Vec<Location>, Stop> {
        self.expand_version(reach, at, reach.history[at].len() - 1, budget)
    }

    /// Adds the successors of the states that a location had at some point in its history, and says which locations grew.
    fn expand_version(
        &mut self,
        reach: &mut Reach,
        at: Location,
        version: usize,
        budget: &Budget,
    ) -> Result<Vec<Location>, Stop> {
        let (all, mut grown) = (reach.history[at][version].set, Vec::new());
        if self.program.stage(at) != Stage::Final {
            // The whole set is taken again. What is old in it has been worked out before, and it is simpler than what is new.
            let states = self.mdd.apply(SetOp::Difference, all, reach.fence.at(at), budget)?;
            self.learn(at, states, budget)?;
            let height = self.program.variables(at).len();
            for moves in self.plan(at, budget)?.chunk_by(|a, b| a.to == b.to) {
                let to = moves[0].to;
                budget.spend(moves.len())?;
                if reach.has(to) && self.program.stage(to) == Stage::Final {
                    continue;
                }
                let mut images = Vec::new();
                for step in moves {
                    images.push(self.transfers.apply(&mut self.mdd, states, height, step.transfer, budget)?);
                }
                let image = self.union_of(&images, budget)?;
                let set = self.mdd.apply(SetOp::Union, reach.sets.at(to), image, budget)?;
                if set != reach.sets.at(to) {
                    reach.grow(to, Growth { set, cause: Some((at, version)) });
                    grown.push(to);
                }
            }
        }
        reach.done.put(at, all);
        Ok(grown)
    }

    /// Halves are joined, so that most of the work is on small sets, and is the same as last time.
    fn union_of(&mut self, sets: &[Set], budget: &Budget) -> Result<Set, Stop> {
        if let [only] = sets {
            return Ok(*only);
        }
        let (low, high) = sets.split_at(sets.len() / 2);
        let (low, high) = (self.union_of(low, budget)?, self.union_of(high, budget)?);
        self.mdd.apply(SetOp::Union, low, high, budget)
    }

    /// A path to one of the first states in `wanted` that came to a location. `None` if none has.
    pub fn trace(
        &mut self,
        reach: &Reach,
        mut at: Location,
        mut wanted: Set,
        budget: &Budget,
    ) -> Result<Option<Vec<Taken>>, Stop> {
        let mut path = Vec::new();
        let mut history = reach.history.get(at).map_or(&[][..], Vec::as_slice);
        loop {
            let (mut low, mut high) = (0, history.len());
            while low < high {
                let middle = (low + high) / 2;
                let is_there = self.mdd.apply(SetOp::Intersection, history[middle].set, wanted, budget)? != EMPTY;
                (low, high) = if is_there { (low, middle) } else { (middle + 1, high) };
            }
            let Some(growth) = history.get(low) else { return Ok(None) };
            let Some((from, version)) = growth.cause else { break };
            let first = self.mdd.apply(SetOp::Intersection, growth.set, wanted, budget)?;
            let first = self.single(&self.pick(first), budget)?;
            history = &reach.history[from][..=version];
            let sources = self.mdd.apply(SetOp::Difference, history[version].set, reach.fence.at(from), budget)?;
            let Some((taken, before)) = self.step_into((from, sources), (at, first), budget)? else { return Ok(None) };
            path.push(taken);
            (at, wanted) = (from, before);
        }
        path.reverse();
        Ok(Some(path))
    }

    /// A step from some states of one location into some of another, with those that it can be taken from.
    fn step_into(
        &mut self,
        (at, sources): (Location, Set),
        (to, targets): (Location, Set),
        budget: &Budget,
    ) -> Result<Option<(Taken, Set)>, Stop> {
        for case in 0..self.case_count(at) {
            for step in 0..self.nodes[at].cases[case].case.steps.len() {
                let taken = Taken { at, case, step };
                if self.destination(taken) == to {
                    let before = self.before(taken, targets, budget)?;
                    let before = self.mdd.apply(SetOp::Intersection, before, sources, budget)?;
                    if before != EMPTY {
                        return Ok(Some((taken, before)));
                    }
                }
            }
        }
        Ok(None)
    }
}
