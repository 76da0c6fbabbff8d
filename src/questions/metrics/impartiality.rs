//! How often a random player wins. That player types any command that exists, and tries again if it is refused.

use super::spread::{Bundle, Spread};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::{Key, Packed, Space, Turns};
use crate::model::*;

/// The chance that a random player wins in time.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Impartiality {
    /// From 0 to 1.
    pub chance: f64,
    /// Whether every play was weighed. If not, the chance is the share of `plays` that won.
    pub exact: bool,
    /// How many plays were drawn; 0 if it is exact.
    pub plays: usize,
    /// Wilson's 95% confidence interval; if it is exact, the chance twice.
    pub interval: [f64; 2],
}

impl Bundle for f64 {
    fn after(&self, _: Option<&[u64]>, _: &[u64], share: f64) -> f64 {
        self * share
    }

    fn join(&mut self, other: f64) {
        *self += other;
    }
}

/// The exact answer is given `steps` of the budget, and so are the samples after the first thousand.
pub fn impartiality(task: &Task, turns: usize, seed: u64, steps: u64, budget: &Budget) -> Result<Impartiality, Stop> {
    let task = dataflow::sliced(task, budget)?;
    let (space, share) = (Packed::new(&task), budget.portion(70).share(steps));
    match weighed(&space, &task, turns, &share) {
        Ok(chance) => Ok(Impartiality { chance, exact: true, plays: 0, interval: [chance; 2] }),
        Err(_) => sampled(&space, &task, turns, seed, steps, budget),
    }
}

/// The chance, from every play.
pub fn weighed(space: &Packed, task: &Task, turns: usize, budget: &Budget) -> Result<f64, Stop> {
    let mut spread = Spread::new(space, task.signature, 1.0, budget)?;
    spread.advance_to(turns, budget)?;
    // Rounding must not make anything certain that is not, nor the other way round.
    let is_certain = spread.going.is_empty() && spread.lost.is_none() && spread.stuck.is_none();
    Ok(spread.won.map_or(0.0, |won| if is_certain { 1.0 } else { won.clamp(f64::MIN_POSITIVE, 1.0f64.next_down()) }))
}

fn sampled(
    space: &Packed,
    task: &Task,
    turns: usize,
    seed: u64,
    steps: u64,
    budget: &Budget,
) -> Result<Impartiality, Stop> {
    const PLAYS: std::ops::Range<usize> = 1000..10_000;
    const Z: f64 = 1.96;
    let (mut dice, budget) = (fastrand::Rng::with_seed(seed), &budget.share(u64::MAX));
    let mut player = Player { space, task, rolled: Turns::rolled(dice.fork()), dice };
    let (mut wins, mut played) = (0.0, 0);
    while played < PLAYS.start || played < PLAYS.end && budget.spent() < steps {
        played += 1;
        wins += f64::from(player.wins(turns, budget)?);
    }
    let plays = played as f64;
    let reach = Z * (wins * (plays - wins) / plays + Z * Z / 4.0).sqrt();
    let interval = [-reach, reach].map(|reach| ((wins + Z * Z / 2.0 + reach) / (plays + Z * Z)).clamp(0.0, 1.0));
    Ok(Impartiality { chance: wins / plays, exact: false, plays: played, interval })
}

struct Player<'a> {
    space: &'a Packed,
    task: &'a Task<'a>,
    rolled: Turns,
    dice: fastrand::Rng,
}

impl Player<'_> {
    fn wins(&mut self, turns: usize, budget: &Budget) -> Result<bool, Stop> {
        self.space.begin(&mut self.rolled, budget)?;
        let mut state: Option<Key> = self.rolled.iter().next().map(|first| first.state.into());
        for _ in 0..turns {
            let Some(now) = state.take_if(|state| self.space.value(state, self.task.signature.ending) == PLAYING)
            else {
                break;
            };
            state = self.turn(&now, budget)?;
        }
        Ok(state.is_some_and(|state| self.space.is_goal(&state)))
    }

    /// `None` if no command is accepted.
    fn turn(&mut self, state: &[u64], budget: &Budget) -> Result<Option<Key>, Stop> {
        let moves = &self.task.moves;
        for _ in 0..4 * moves.len() {
            budget.tick()?;
            self.space.turns(state, Some(moves[self.dice.usize(..moves.len())].action), &mut self.rolled, budget)?;
            if let Some(turn) = self.rolled.iter().next() {
                return Ok(Some(turn.state.into()));
            }
        }
        // After so many refusals, it is time to see whether anything else is possible.
        let mut all = Turns::with_every_luck();
        self.space.turns(state, None, &mut all, budget)?;
        let mut left = self.dice.f64() * all.iter().map(|turn| turn.chance()).sum::<f64>();
        let is_drawn = |turn: &crate::engines::search::Turn| {
            left -= turn.chance();
            left < 0.0
        };
        Ok(all.iter().find(is_drawn).or(all.iter().last()).map(|turn| turn.state.into()))
    }
}
