//! The quick search: go on from whatever looks nearest the goal, or most unlike what has been seen. It skips no state
//! that can still win, so running out of states is a proof.
//!
//! No one order suits every story, so several lanes take turns on the same states. Some hold single states; the rest
//! pick a situation, and there either pursue one milestone or look about. An attempt that gets no nearer for long is
//! given up, and the next has other tastes and more patience. From then on, two run side by side.

mod attempt;
mod expansion;
mod features;
mod novelty;
mod pursuit;
mod queue;
mod situations;

use super::relaxed::FfHeuristic;
use super::{End, Packed, Stats, Turns};
use crate::base::budget::{Budget, Stop};
use crate::model::program::Task;
use attempt::Attempt;
use features::Features;
use std::sync::Arc;

/// For the attempts of each searcher in turn, how many milestones it counts a step that cannot be taken back as being
/// worth. The relaxed plan misses some needs altogether, such as the second of three coins or the antidote to a slow
/// poison. A player who does everything that is not plainly fatal meets those too.
const BOLDNESS: [[u32; 4]; 2] = [[0, 3, 1, 3], [8, 3, 8, 2]];
/// The estimates that the first attempt and the second may make without getting nearer. Later ones are allowed a
/// quarter more each.
const PATIENCE: [u64; 2] = [2_000, 15_000];

/// The estimates in a round.
const ROUND: u64 = 500;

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

struct Searcher<'a> {
    number: usize,
    tools: Tools<'a>,
    attempt: Attempt,
    attempts: usize,
    patience: u64,
    tightened_at: u64,
}

pub struct Greedy<'a> {
    first: Searcher<'a>,
    second: Option<Searcher<'a>>,
}

impl<'a> Greedy<'a> {
    pub fn new(space: &'a Packed, task: &'a Task<'a>, estimator: FfHeuristic) -> Greedy<'a> {
        let features = Arc::new(Features::of(task, &estimator.relaxed));
        Greedy { first: Searcher::new(0, space, task, estimator, features), second: None }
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
        let Tools { space, task, estimator, features, .. } = &first.tools;
        let second = second.get_or_insert_with(|| Searcher::new(1, space, task, estimator.clone(), features.clone()));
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

impl<'a> Searcher<'a> {
    /// Every attempt but the very first breaks its ties in a way of its own, by adding up to this many turns.
    const NOISE: u32 = 4;

    fn new(
        number: usize,
        space: &'a Packed,
        task: &'a Task<'a>,
        estimator: FfHeuristic,
        features: Arc<Features>,
    ) -> Searcher<'a> {
        let dice = fastrand::Rng::with_seed(number as u64);
        let tools = Tools { space, task, estimator, features, turns: Turns::distinct(), dice, estimates: 0 };
        let attempt = Attempt::new(&tools, BOLDNESS[number][0], if number == 0 { 0 } else { Searcher::NOISE });
        Searcher { number, tools, attempt, attempts: 1, tightened_at: 0, patience: PATIENCE[number] }
    }

    fn bytes(&self) -> usize {
        self.attempt.bytes(&self.tools)
    }

    fn advance(&mut self, other_bytes: usize, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        /// The way so far is tightened after this part of the patience.
        const STALL: u64 = 3;
        let enough = self.tools.estimates + ROUND;
        while self.tools.estimates < enough {
            if self.tools.estimates > self.attempt.progressed_at + self.patience {
                let tastes = BOLDNESS[self.number];
                self.attempt = Attempt::new(&self.tools, tastes[self.attempts % tastes.len()], Searcher::NOISE);
                self.patience = PATIENCE[1].max(self.patience + self.patience / 4);
                self.attempts += 1;
            }
            let is_stalled =
                self.tools.estimates > self.attempt.progressed_at.max(self.tightened_at) + self.patience / STALL;
            if is_stalled && self.attempts + self.number > 1 {
                if let Some(goal) = self.attempt.tighten(&mut self.tools, budget)? {
                    return Ok(Some(End::Found(self.attempt.pool.route_to(goal))));
                }
                self.tightened_at = self.tools.estimates;
            }
            if let Some(end) = self.attempt.step(&mut self.tools, stats, budget)? {
                return Ok(Some(end));
            }
            self.attempt.pool.check(self.bytes() - self.attempt.pool.bytes() + other_bytes, budget)?;
        }
        Ok(None)
    }
}
