//! The game that the director plays against its model of the player, from one plot point to the next.
//!
//! The director takes any of its actions, one at a time and each at most once. The player then takes one of the open
//! ways at random, by their weights. If there is none, the director first makes the cheapest `allows` action that opens
//! one.

use super::guarantee::Insight;
use super::record::Trace;
use super::ways::Approach;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::Key;
use crate::model::*;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Moment {
    pub state: Key,
    pub trace: Trace,
}

pub struct Choice {
    /// `None` for doing nothing.
    pub action: Option<ActionId>,
    /// With their probabilities.
    pub outcomes: Vec<(f64, Moment)>,
}

/// Two scores that differ by less are the same but for rounding.
pub const ROUNDING: f64 = 1e-9;

impl Insight<'_> {
    /// Doing nothing, and then each action that would make a difference, cheapest first. Some may not be safe.
    pub fn choices(&self, now: &Moment, taken: &[ActionId], budget: &Budget) -> Result<Vec<Choice>, Stop> {
        let mut choices = vec![Choice { action: None, outcomes: vec![(1.0, now.clone())] }];
        for &(action, intervention) in &self.world.interventions {
            let about = intervention.aims.iter().fold(0, |all, points| all | points);
            if about != 0 && about & !now.trace.happened == 0 || taken.contains(&action) {
                continue;
            }
            let outcomes = self.world.outcomes(&now.state, action, budget)?;
            let total: f64 = outcomes.iter().map(|(chance, _)| chance).sum();
            let outcomes: Vec<(f64, Moment)> = outcomes
                .into_iter()
                .map(|(chance, state)| (chance / total, self.after(now, intervention, state)))
                .collect();
            if outcomes.iter().any(|(_, after)| after.state != now.state || after.trace.hinted != now.trace.hinted) {
                choices.push(Choice { action: Some(action), outcomes });
            }
        }
        Ok(choices)
    }

    pub fn after(&self, now: &Moment, intervention: &Intervention, state: Key) -> Moment {
        let (world, mut trace) = (&self.world, now.trace.clone());
        let (points, room) =
            (world.model.direction.holding(!trace.happened, &world.reader(&state)), world.room(&state));
        trace.pay_for(intervention);
        trace.go(world.model, u32::from(room != world.room(&now.state)), points, room);
        Moment { state, trace }
    }

    pub fn is_safe(&mut self, now: &Moment, choice: &Choice, budget: &Budget) -> Result<bool, Stop> {
        for (_, after) in choice.outcomes.iter().filter(|(_, after)| after.state != now.state) {
            if !self.may_leave(&after.state, after.trace.happened, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The ways that the player has; empty if the play is over.
    pub fn open_ways(&mut self, now: &mut Moment, budget: &Budget) -> Result<Arc<[Approach]>, Stop> {
        if self.world.ending(&now.state) != PLAYING {
            return Ok(Arc::default());
        }
        let ways = self.atlas.ways(&self.world, &now.state, now.trace.happened, budget)?;
        if !ways.is_empty() {
            return Ok(ways);
        }
        for (action, intervention) in self.world.allowing() {
            let Some(state) = self.world.surely(&now.state, action, budget)? else { continue };
            let after = self.after(now, intervention, state);
            let ways = self.atlas.ways(&self.world, &after.state, after.trace.happened, budget)?;
            if !ways.is_empty() {
                *now = after;
                return Ok(ways);
            }
        }
        Ok(ways)
    }

    pub fn take(&self, now: &mut Moment, way: &Approach) {
        now.trace.go(self.world.model, way.walk, way.points, self.world.room(&way.end));
        now.state.clone_from(&way.end);
    }

    pub fn score(&self, last: &Moment) -> f64 {
        self.world.rubric.total(&last.trace, &self.world.reader(&last.state))
    }
}
