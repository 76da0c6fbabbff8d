//! The quick search: go on from whatever looks nearest the goal, or most unlike what has been seen. It skips no state
//! that can still win, so running out of states is a proof.
//!
//! An `attempt` is one greedy best-first search, in which a few queues take turns on the same states. A `searcher` gives
//! it up when it gets no nearer for long, and begins another from its `experience`. From then on, two run side by side.

mod attempt;
mod expansion;
mod experience;
mod features;
mod novelty;
mod pursuit;
mod queue;
mod searcher;
mod situations;

use super::relaxed::FfHeuristic;
use super::{End, Packed, Stats, Turns};
use crate::base::budget::{Budget, Stop};
use crate::model::program::Task;
use features::Features;
use searcher::Searcher;
use std::sync::Arc;

/// What all the attempts of one searcher share.
struct Tools<'a> {
    space: &'a Packed,
    task: &'a Task<'a>,
    estimator: FfHeuristic,
    features: Arc<Features>,
    turns: Turns,
    dice: fastrand::Rng,
    /// The estimates made so far, which is the measure of work.
    estimates: u64,
}

impl<'a> Tools<'a> {
    fn new(
        space: &'a Packed,
        task: &'a Task,
        estimator: FfHeuristic,
        features: Arc<Features>,
        dice: fastrand::Rng,
    ) -> Self {
        Tools { space, task, estimator, features, turns: Turns::distinct(), dice, estimates: 0 }
    }
}

pub struct Greedy<'a> {
    first: Searcher<'a>,
    second: Option<Searcher<'a>>,
}

impl<'a> Greedy<'a> {
    pub fn new(space: &'a Packed, task: &'a Task<'a>, estimator: FfHeuristic) -> Greedy<'a> {
        let (features, dice) = (Arc::new(Features::of(task, &estimator.relaxed)), fastrand::Rng::with_seed(0));
        let tools = Tools::new(space, task, estimator, features, dice);
        Greedy { first: Searcher::new(tools), second: None }
    }

    pub fn bytes(&self) -> usize {
        self.first.bytes() + self.second.as_ref().map_or(0, Searcher::bytes)
    }

    /// Goes on to the end, with nothing beside it.
    pub fn finish(mut self, stats: &mut Stats, budget: &Budget) -> Result<End, Stop> {
        loop {
            if let Some(end) = self.advance(0, stats, budget)? {
                return Ok(end);
            }
        }
    }

    /// Has each searcher do a round of work. `other_bytes` is the memory that other searches hold.
    pub fn advance(&mut self, other_bytes: usize, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        let Greedy { first, second } = self;
        if first.attempts == 1 {
            return first.advance(other_bytes, stats, budget);
        }
        let second = second.get_or_insert_with(|| first.partner());
        let (beside_first, beside_second) = (other_bytes + second.bytes(), other_bytes + first.bytes());
        let mut second_stats = Stats::default();
        // Both finish the round whatever the other finds, so the result never depends on which is quicker.
        let (end, second_end) = budget.side_by_side(
            |budget| first.advance(beside_first, stats, budget),
            |budget| second.advance(beside_second, &mut second_stats, budget),
        );
        (stats.expanded, stats.tried) = (stats.expanded + second_stats.expanded, stats.tried + second_stats.tried);
        match (end, second_end) {
            (Ok(Some(end)), _) | (_, Ok(Some(end))) => Ok(Some(end)),
            (end, second_end) => end.and(second_end),
        }
    }
}
