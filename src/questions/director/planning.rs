//! What the director does after a plot point: it takes the best action again and again, until the best is to do nothing.

use super::tree::{Choice, Moment, ROUNDING};
use super::{Decision, Director, Plan, dice, expectimax, sampling};
use crate::base::budget::{Budget, Stop};
use crate::model::play::{Game, Outcome};
use crate::model::*;
use fastrand::Rng;

/// Choices by their places, best first, each with the score that is expected after it.
pub type Ranking = Vec<(usize, f64)>;

impl<'m> Director<'m> {
    pub(super) fn plan(&mut self, game: &mut Game<'m>, decision: &mut Decision, limits: &Budget) {
        if !std::mem::take(&mut self.record.awaits_a_plan) || self.model().direction.points.is_empty() {
            return;
        }
        let (mut dice, mut taken) = (dice(self.options.seed, self.record.turns), Vec::new());
        while let Some(action) = self.choose(game, &taken, &mut dice, decision, limits) {
            self.act(game, action, decision);
            taken.push(action);
            if self.options.at_random || game.outcome() != Outcome::Playing {
                break;
            }
        }
    }

    fn choose(
        &mut self,
        game: &Game,
        taken: &[ActionId],
        dice: &mut Rng,
        decision: &mut Decision,
        limits: &Budget,
    ) -> Option<ActionId> {
        self.insight.atlas.begin_a_decision();
        let now = Moment { state: self.state(game), trace: self.record.trace.clone() };
        let (budget, proofs, model) = (self.utmost(limits), self.utmost(limits), self.model());
        let choices = self.insight.choices(&now, taken, &budget).unwrap_or_default();
        let (samples, mut ranking) = self.rank(&now, taken, &choices, dice, &budget);
        // What costs nothing to give back is given back.
        let allows = |choice: usize| {
            choices[choice]
                .action
                .and_then(|action| model.intervention(action))
                .is_some_and(|action| action.that(Aim::Allows) != 0)
        };
        if let Some(place) =
            ranking.iter().position(|&(choice, score)| allows(choice) && score > ranking[0].1 - ROUNDING)
            && ranking[0].0 == 0
        {
            ranking[..=place].rotate_right(1);
        }

        let mut is_unproved = false;
        let is_harmless = |&(choice, _): &(usize, f64)| {
            self.is_harmless(&now, &choices[choice], &proofs).inspect_err(|_| is_unproved = true) == Ok(true)
        };
        let Some(chosen) = ranking.iter().position(is_harmless) else {
            decision.lacks_work("plan");
            return None;
        };
        if is_unproved {
            decision.lacks_work("prove a better choice harmless");
        }
        let name = |choice: usize| choices[choice].action.map(|action| model.command(action).to_string());
        let is_ruled_out = |choice: &usize| ranking[chosen..].iter().all(|(ranked, _)| ranked != choice);
        let plan = Plan {
            exact: samples == 0,
            samples,
            choices: ranking[chosen..].iter().map(|&(choice, score)| (name(choice), score)).collect(),
            ruled_out: (0..choices.len()).filter(is_ruled_out).filter_map(name).collect(),
        };
        if !self.options.at_random {
            decision.reasons.extend((taken.is_empty() || plan.choices[0].0.is_some()).then(|| plan.reason()));
            decision.plans.push(plan);
        }
        choices[ranking[chosen].0].action
    }

    /// With the ranking comes the number of players that it was tried on, which is 0 if it is exact.
    fn rank(
        &mut self,
        now: &Moment,
        taken: &[ActionId],
        choices: &[Choice],
        dice: &mut Rng,
        budget: &Budget,
    ) -> (usize, Ranking) {
        if self.options.at_random || choices.is_empty() {
            let mut all: Ranking = (0..choices.len()).map(|choice| (choice, f64::NAN)).collect();
            dice.shuffle(&mut all);
            return (0, all);
        }
        // A tree that is likely to be too large gets only a short try.
        let (work, left) = (self.options.work, (self.model().direction.all() & !now.trace.happened).count_ones());
        let steps = work / if expectimax::steps(left, choices.len()) <= work { 1 } else { 50 };
        match budget.attempt(steps, |share| expectimax::ranking(&mut self.insight, now, taken, choices, share)) {
            Ok(Some(ranking)) => (0, ranking),
            _ => sampling::ranking(&mut self.insight, choices, dice, work, budget),
        }
    }

    /// Whether a choice is safe, and brings no trouble nearer.
    fn is_harmless(&mut self, now: &Moment, choice: &Choice, budget: &Budget) -> Result<bool, Stop> {
        let (window, mut is_harmless) = (self.window(), self.insight.is_safe(now, choice, budget)?);
        for (_, after) in choice.outcomes.iter().filter(|(_, after)| after.state != now.state) {
            let mut horizon = |state| Ok(self.insight.outlook(state, window, false, budget)?.horizon());
            is_harmless = is_harmless && horizon(&after.state)? >= horizon(&now.state)?;
        }
        Ok(is_harmless)
    }
}
