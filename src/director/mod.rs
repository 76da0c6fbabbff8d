//! Shapes a story as it is played, and never strands the player.
//!
//! The `world` is the story, reduced; the `record` is the play so far. After a plot point, the director searches the
//! `tree` of `ways` to the next ones for the best `score`, by `expectimax` or by `sampling`. After every turn, it looks
//! through a `window` for trouble, and keeps its `guarantee`.

mod decision;
mod expectimax;
mod guarantee;
mod messages;
mod oracle;
mod record;
mod sampling;
mod score;
mod simulation;
mod tree;
mod ways;
mod window;
mod world;

pub use decision::{Act, Decision, Plan};
pub use messages::{Answer, Difference, Message};
pub use score::Score;
pub use simulation::{Plays, Simulation, Trial, simulate};

use crate::budget::{Budget, Stop};
use crate::model::*;
use crate::play::{Game, Outcome, Response, Step};
use crate::search::Key;
use fastrand::Rng;
use guarantee::{Insight, Standing};
use record::Record;
use std::sync::Arc;
use tree::{Choice, Moment};
use ways::Atlas;
use window::Window;
use world::World;

/// How to direct.
#[derive(Clone, Copy, Debug)]
pub struct Directing {
    /// For its samples. The same seed and work give the same decisions, on any computer.
    pub seed: u64,
    /// The steps that the choice of one action may take. The window and the guarantee may each take 20 times as many.
    pub work: u64,
    /// How many turns to look ahead for trouble, if not as many as the story says.
    pub window: Option<usize>,
    /// Choose among the harmless actions at random, to have something to compare with.
    pub at_random: bool,
}

impl Default for Directing {
    fn default() -> Directing {
        Directing { seed: 0, work: 500_000, window: None, at_random: false }
    }
}

/// A director for the games of one story. [`Story::director`](crate::Story::director) makes one.
///
/// Its methods panic if they are given a game of another story.
pub struct Director<'m> {
    options: Directing,
    insight: Insight<'m>,
    record: Record,
    /// The events that have been told of.
    told: usize,
}

impl<'m> Director<'m> {
    pub(crate) fn new(model: &'m Model, options: Directing, budget: &Budget) -> Result<Director<'m>, Stop> {
        Ok(Director::of(Arc::new(World::new(model, None, budget)?), Atlas::default(), options))
    }

    fn of(world: Arc<World<'m>>, atlas: Atlas, options: Directing) -> Director<'m> {
        Director { options, insight: Insight::new(world, atlas), record: Record::default(), told: 0 }
    }

    /// Takes any actions that are called for. Call it when a game begins, and after each turn.
    pub fn direct(&mut self, game: &mut Game<'m>) -> Decision {
        let mut decision = Decision::default();
        self.follow(game);
        if game.outcome() == Outcome::Playing && !self.model().direction.interventions.is_empty() {
            match self.cover(game) {
                Ok(()) => {
                    self.insight.tidy(&self.state(game));
                    self.insight.atlas.begin_a_decision();
                    self.plan(game, &mut decision);
                    self.look_ahead(game, &mut decision);
                    self.pay_what_is_due(game, &mut decision);
                }
                Err(_) => decision.reasons.push("The story is too large to take in from here.".into()),
            }
        }
        let (points, events) = (&self.model().direction.points, &self.record.trace.events);
        let news = events.iter().skip(std::mem::replace(&mut self.told, events.len()));
        decision.points = news.map(|event| points[event.point as usize].name.clone()).collect();
        decision
    }

    /// The score of a game so far.
    pub fn score(&mut self, game: &Game<'m>) -> Score {
        self.follow(game);
        self.insight.world.rubric.score(&self.record.trace, &|var| game.state()[var])
    }

    /// Whether the player needs something that the director has denied, and is bound to allow again.
    pub fn is_in_debt(&mut self, game: &Game<'m>) -> bool {
        self.follow(game);
        self.cover(game).is_ok()
            && matches!(self.insight.standing(&self.state(game), &self.budget_for_proofs()), Ok(Standing::Owed(..)))
    }

    fn model(&self) -> &'m Model {
        self.insight.world.model
    }

    fn follow(&mut self, game: &Game<'m>) {
        assert!(game.is_of(self.model()), "the game is of another story");
        self.record.follow(self.model(), game);
    }

    /// An observed state may be one that no play was thought to reach.
    fn cover(&mut self, game: &Game<'m>) -> Result<(), Stop> {
        if !self.insight.world.covers(game.state()) {
            let world = World::new(self.model(), Some(game.state()), &Budget::default())?;
            self.insight = Insight::new(Arc::new(world), Atlas::default());
        }
        Ok(())
    }

    fn state(&self, game: &Game) -> Key {
        self.insight.world.pack(game.state())
    }

    fn window(&self) -> Window {
        let size = self.options.window.unwrap_or(self.model().direction.window);
        Window { size, turns: self.record.turns, happened: self.record.trace.happened }
    }

    fn budget_for_proofs(&self) -> Budget<'static> {
        Budget::of_steps(self.options.work.saturating_mul(20))
    }

    fn act(&mut self, game: &mut Game<'m>, action: ActionId, decision: &mut Decision) {
        let (model, command) = (self.model(), self.model().command(action));
        let reply = game.play_step(&Step { command: command.into(), luck: Vec::new() });
        if reply.response == Response::Accepted {
            let cost = model.intervention(action).map_or(0, |intervention| intervention.cost);
            decision.interventions.push(Act { action: command.into(), cost, reply });
            self.follow(game);
        }
    }

    /// After a plot point, takes the best action again and again, until the best is to do nothing.
    fn plan(&mut self, game: &mut Game<'m>, decision: &mut Decision) {
        if !std::mem::take(&mut self.record.awaits_a_plan) || self.model().direction.points.is_empty() {
            return;
        }
        let (mut dice, mut taken) = (dice(self.options.seed, self.record.turns), Vec::new());
        while let Some(action) = self.choose(game, &taken, &mut dice, decision) {
            self.act(game, action, decision);
            taken.push(action);
            if self.options.at_random || game.outcome() != Outcome::Playing {
                break;
            }
        }
    }

    fn choose(&mut self, game: &Game, taken: &[ActionId], dice: &mut Rng, decision: &mut Decision) -> Option<ActionId> {
        self.insight.atlas.begin_a_decision();
        let now = Moment { state: self.state(game), trace: self.record.trace.clone() };
        let (budget, proofs, model) = (Budget::of_steps(self.options.work), self.budget_for_proofs(), self.model());
        let choices = self.insight.choices(&now, taken, &budget).unwrap_or_default();
        let (exact, ranking) = self.rank(&now, taken, &choices, dice, &budget);
        let is_harmless = |&(choice, _): &(usize, f64)| self.is_harmless(&now, &choices[choice], &proofs) == Ok(true);
        let Some(chosen) = ranking.iter().position(is_harmless) else {
            decision.reasons.push("The work allowed is too little to plan with.".into());
            return None;
        };
        let named = |&(choice, score): &(usize, f64)| {
            (choices[choice].action.map(|action| model.command(action).into()), score)
        };
        let plan = Plan { exact, choices: ranking.iter().map(named).collect() };
        if !self.options.at_random {
            decision
                .reasons
                .extend((chosen > 0 || taken.is_empty() || plan.choices[0].0.is_some()).then(|| plan.reason(chosen)));
            decision.plans.push(plan);
        }
        choices[ranking[chosen].0].action
    }

    /// Whether the search was exact, and the choices by their places, best first, with their expected scores.
    fn rank(
        &mut self,
        now: &Moment,
        taken: &[ActionId],
        choices: &[Choice],
        dice: &mut Rng,
        budget: &Budget,
    ) -> (bool, Vec<(usize, f64)>) {
        if self.options.at_random || choices.is_empty() {
            let mut all: Vec<(usize, f64)> = (0..choices.len()).map(|choice| (choice, 0.0)).collect();
            dice.shuffle(&mut all);
            return (false, all);
        }
        // A tree that is likely to be too large gets only a short try.
        let left = (self.model().direction.all() & !now.trace.happened).count_ones();
        let steps =
            self.options.work / if expectimax::steps(left, choices.len()) <= self.options.work { 2 } else { 50 };
        match budget.attempt(steps, |share| expectimax::ranking(&mut self.insight, now, taken, choices, share)) {
            Ok(Some(ranking)) => (true, ranking),
            _ => (false, sampling::ranking(&mut self.insight, choices, dice, budget)),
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

    fn look_ahead(&mut self, game: &mut Game<'m>, decision: &mut Decision) {
        let (state, window, budget) = (self.state(game), self.window(), self.budget_for_proofs());
        let Ok(outlook) = self.insight.outlook(&state, window, true, &budget) else {
            return decision.reasons.push("The work allowed is too little to look ahead with.".into());
        };
        let (actions, horizon) = self.insight.remedy(&state, window, outlook.horizon(), &budget);
        decision.reasons.extend(outlook.reason(self.model(), game.state(), horizon));
        actions.into_iter().for_each(|action| self.act(game, action, decision));
    }

    fn pay_what_is_due(&mut self, game: &mut Game<'m>, decision: &mut Decision) {
        let (state, happened, budget) = (self.state(game), self.record.trace.happened, self.budget_for_proofs());
        let Ok(Standing::Owed(mut debt, _)) = self.insight.standing(&state, &budget) else { return };
        decision.reasons.push(match self.insight.urgency(&state, happened, &budget) {
            Ok(None) => return,
            Ok(Some(urgency)) => urgency.reason(self.model()),
            Err(_) => "It is not proved safe to wait, so what was denied is allowed again.".into(),
        });
        let world = self.insight.world.clone();
        let is_enough = |&action: &ActionId| {
            let after = world.surely(&state, action, &budget).ok().flatten();
            after.is_some_and(|after| self.insight.may_leave(&after, happened, &budget) == Ok(true))
        };
        if let Some(one) = world.allowing().map(|(action, _)| action).find(is_enough) {
            debt = vec![one];
        }
        debt.into_iter().for_each(|action| self.act(game, action, decision));
    }
}

/// One of many sources of luck that come of one seed.
fn dice(seed: u64, number: usize) -> Rng {
    Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number as u64).fork()
}
