//! The exact value of each choice: the whole tree, with each moment worked out once.

use super::guarantee::Insight;
use super::tree::{Choice, Moment};
use crate::budget::{Budget, Stop};
use hashbrown::HashMap;

/// The expected score of each choice, if the director goes on to choose as well as it can; `None` for an unsafe one.
pub fn values(
    insight: &mut Insight,
    now: &Moment,
    choices: &[Choice],
    budget: &Budget,
) -> Result<Vec<Option<f64>>, Stop> {
    let mut search = Expectimax { insight, budget, known: HashMap::new() };
    choices.iter().map(|choice| search.value_of(now, choice)).collect()
}

struct Expectimax<'a, 'm> {
    insight: &'a mut Insight<'m>,
    budget: &'a Budget<'a>,
    /// For moments at which the player is to move.
    known: HashMap<Moment, f64>,
}

impl Expectimax<'_, '_> {
    fn value_of(&mut self, now: &Moment, choice: &Choice) -> Result<Option<f64>, Stop> {
        if !self.insight.is_safe(now, choice, self.budget)? {
            return Ok(None);
        }
        choice
            .outcomes
            .iter()
            .map(|(chance, after)| Ok(chance * self.players_move(after)?))
            .sum::<Result<_, _>>()
            .map(Some)
    }

    fn directors_move(&mut self, now: &Moment) -> Result<f64, Stop> {
        let choices = self.insight.choices(now, self.budget)?;
        choices.iter().try_fold(0.0, |best: f64, choice| Ok(best.max(self.value_of(now, choice)?.unwrap_or(0.0))))
    }

    fn players_move(&mut self, asked: &Moment) -> Result<f64, Stop> {
        /// About what it costs to copy, look up and keep a moment.
        const STEPS: usize = 16;
        self.budget.spend(STEPS)?;
        if let Some(&known) = self.known.get(asked) {
            return Ok(known);
        }
        let mut now = asked.clone();
        let (ways, mut sum, mut weights) = (self.insight.open_ways(&mut now, self.budget)?, 0.0, 0.0);
        for way in ways.iter() {
            let (mut next, weight) = (now.clone(), way.weight(now.trace.hinted));
            self.insight.take(&mut next, way);
            sum += weight * self.directors_move(&next)?;
            weights += weight;
        }
        let value = if ways.is_empty() { self.insight.score(&now) } else { sum / weights };
        self.known.insert(asked.clone(), value);
        Ok(value)
    }
}
