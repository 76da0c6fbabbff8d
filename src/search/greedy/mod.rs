//! The quick search: go on from whatever looks nearest the goal, or most unlike what has been seen. It skips no state
//! that can still win, so running out of states is a proof.
//!
//! No one order suits every story, so several lanes take turns on the same states. Some hold single states; the rest
//! pick a situation, and there either pursue one milestone or look about. An attempt that gets no nearer for long is
//! given up, and the next has other tastes and more patience.

mod attempt;
mod expansion;
mod features;
mod novelty;
mod pursuit;
mod queue;
mod situations;

use super::relaxed::Estimator;
use super::{End, Packed, Stats, Turns};
use crate::budget::{Budget, Stop};
use crate::model::Task;
use attempt::Attempt;
use features::Features;

/// For each attempt in turn, how many milestones it counts a step that cannot be taken back as being worth. The
/// relaxed plan misses some needs altogether, such as the second of three coins or the antidote to a slow poison.
/// A player who does everything that is not plainly fatal meets those too.
const BOLDNESS: [u32; 6] = [0, 3, 1, 3, 2, 0];
/// The estimates that the first attempts may make without getting nearer. Later ones are allowed a quarter more each.
const PATIENCE: [u64; 2] = [2_000, 15_000];

/// What all the attempts share.
struct Tools<'a> {
    space: &'a Packed,
    estimator: Estimator,
    features: Features,
    turns: Turns,
    dice: fastrand::Rng,
    /// The estimates made so far, which is the measure of work.
    estimates: u64,
}

pub struct Greedy<'a> {
    tools: Tools<'a>,
    attempt: Attempt,
    attempts: usize,
    patience: u64,
}

impl<'a> Greedy<'a> {
    pub fn new(space: &'a Packed, task: &Task, estimator: Estimator) -> Greedy<'a> {
        let (features, dice) = (Features::of(task, &estimator.relaxed), fastrand::Rng::with_seed(0));
        let tools = Tools { space, estimator, features, turns: Turns::distinct(), dice, estimates: 0 };
        Greedy { attempt: Attempt::new(&tools, BOLDNESS[0], 0), tools, attempts: 1, patience: PATIENCE[0] }
    }

    pub fn bytes(&self) -> usize {
        self.attempt.bytes(&self.tools)
    }

    /// Makes about `estimates` more estimates. `other_bytes` is the memory that searches beside it hold.
    pub fn advance(
        &mut self,
        estimates: u64,
        other_bytes: usize,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<End>, Stop> {
        /// Later attempts break their ties differently, by adding up to this many turns.
        const NOISE: u32 = 4;
        let enough = self.tools.estimates.saturating_add(estimates);
        while self.tools.estimates < enough {
            if self.tools.estimates > self.attempt.progressed_at + self.patience {
                self.attempt = Attempt::new(&self.tools, BOLDNESS[self.attempts % BOLDNESS.len()], NOISE);
                self.patience = PATIENCE.get(self.attempts).copied().unwrap_or(self.patience + self.patience / 4);
                self.attempts += 1;
            }
            if let Some(end) = self.attempt.step(&mut self.tools, stats, budget)? {
                return Ok(Some(end));
            }
            self.attempt.pool.check(self.bytes() - self.attempt.pool.bytes() + other_bytes, budget)?;
        }
        Ok(None)
    }
}
