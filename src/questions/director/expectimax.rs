//! The exact value of each choice: the whole tree, with each moment worked out once.

use super::guarantee::Insight;
use super::planning::Ranking;
use super::tree::{Choice, Moment, ROUNDING};
use crate::base::budget::{Budget, Stop};
use crate::model::ActionId;
use hashbrown::HashMap;

/// About what it costs to copy, look up and keep a moment.
const STEPS: usize = 16;

/// A guess at the work: the points can come in any order, and each action after any of them or never.
pub fn steps(points: u32, choices: usize) -> u64 {
    let orders = (1..=u64::from(points)).fold(STEPS as u64, u64::saturating_mul);
    orders.saturating_mul(u64::from(points + 1).saturating_pow(choices as u32))
}

/// The safe choices by their places, best first, each with the score that is expected if the director goes on to choose as
/// well as it can.
pub fn ranking(
    insight: &mut Insight,
    now: &Moment,
    taken: &[ActionId],
    choices: &[Choice],
    budget: &Budget,
) -> Result<Ranking, Stop> {
    let (mut search, mut ranking) = (Expectimax { insight, budget, known: HashMap::new() }, Vec::new());
    for (place, choice) in choices.iter().enumerate() {
        ranking.extend(search.value_of(now, taken, choice)?.map(|value| (place, value)));
    }
    ranking.sort_by_key(|(_, value)| (-value / ROUNDING).round() as i64);
    Ok(ranking)
}

struct Expectimax<'a, 'm> {
    insight: &'a mut Insight<'m>,
    budget: &'a Budget<'a>,
    /// By the moment at which the director is to move, and the actions that it has just taken, sorted.
    known: HashMap<(Moment, Vec<ActionId>), f64>,
}

impl Expectimax<'_, '_> {
    fn value_of(&mut self, now: &Moment, taken: &[ActionId], choice: &Choice) -> Result<Option<f64>, Stop> {
        let Some(action) = choice.action else { return self.players_move(now.clone()).map(Some) };
        if !self.insight.is_safe(now, choice, self.budget)? {
            return Ok(None);
        }
        let mut taken = [taken, &[action]].concat();
        taken.sort_unstable();
        let weighed =
            |(chance, after): &(f64, Moment)| Ok(chance * self.directors_move((after.clone(), taken.clone()))?);
        choice.outcomes.iter().map(weighed).sum::<Result<_, _>>().map(Some)
    }

    fn directors_move(&mut self, key: (Moment, Vec<ActionId>)) -> Result<f64, Stop> {
        self.budget.spend(STEPS)?;
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let ((now, taken), mut best) = (&key, 0.0);
        for choice in self.insight.choices(now, taken, self.budget)? {
            // A story may have thousands of actions to take in a row.
            let value = stacker::maybe_grow(64 << 10, 1 << 20, || self.value_of(now, taken, &choice))?;
            best = value.map_or(best, |value| value.max(best));
        }
        self.known.insert(key, best);
        Ok(best)
    }

    fn players_move(&mut self, mut now: Moment) -> Result<f64, Stop> {
        let (ways, mut sum, mut weights) = (self.insight.open_ways(&mut now, self.budget)?, 0.0, 0.0);
        for way in ways.iter() {
            let (mut next, weight) = (now.clone(), way.weight(now.trace.hinted));
            self.insight.take(&mut next, way);
            sum += weight * self.directors_move((next, Vec::new()))?;
            weights += weight;
        }
        Ok(if ways.is_empty() { self.insight.score(&now) } else { sum / weights })
    }
}
