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
mod planning;
mod player;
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
pub use player::Unfinished;
pub use score::Score;
pub use simulation::{Plays, Simulation, Trial, simulate};

use crate::base::budget::{Budget, Stop};
use crate::engines::search::Key;
use crate::model::play::{Game, Outcome, Response, Step};
use crate::model::*;
use fastrand::Rng;
use guarantee::{Insight, Standing};
use record::Record;
use std::sync::Arc;
use ways::Atlas;
use window::Window;
use world::World;

/// How to direct.
#[derive(Clone, Copy, Debug)]
pub struct Directing {
    /// For its samples. The same seed and work give the same decisions, on any computer.
    pub seed: u64,
    /// The steps that the choice of one action should take. Where that is too few for a handful of samples, it may take 20
    /// times as many, as may the window and the guarantee.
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
    /// Whether it speaks of trouble that it can do nothing about.
    warns: bool,
}

impl<'m> Director<'m> {
    pub(crate) fn new(model: &'m Model, options: Directing, budget: &Budget) -> Result<Director<'m>, Stop> {
        Ok(Director::of(Arc::new(World::new(model, None, budget)?), Atlas::default(), options))
    }

    fn of(world: Arc<World<'m>>, atlas: Atlas, options: Directing) -> Director<'m> {
        Director { options, insight: Insight::new(world, atlas), record: Record::default(), told: 0, warns: true }
    }

    /// Takes any actions that are called for. Call it when a game begins, and after each turn.
    pub fn direct(&mut self, game: &mut Game<'m>) -> Decision {
        self.direct_within(game, &Budget::unlimited())
    }

    /// The same within limits of time and memory, which it takes as it does a want of work.
    pub fn direct_within(&mut self, game: &mut Game<'m>, limits: &Budget) -> Decision {
        let mut decision = Decision::default();
        self.follow(game);
        if game.outcome() == Outcome::Playing && !self.model().direction.interventions.is_empty() {
            match self.cover(game, limits) {
                Ok(knows_the_standard) => {
                    self.insight.tidy(&self.state(game));
                    self.insight.atlas.begin_a_decision();
                    if knows_the_standard {
                        self.plan(game, &mut decision, limits);
                        self.pay_what_is_due(game, &mut decision, limits);
                        self.look_ahead(game, &mut decision, limits);
                    } else {
                        decision.lacks_work("look for a win without a gamble");
                        self.pay_what_is_due(game, &mut decision, limits);
                    }
                }
                Err(_) => decision.lacks_work("take in the story"),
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
        let limits = &Budget::default();
        self.cover(game, limits).is_ok()
            && matches!(self.insight.standing(&self.state(game), &self.utmost(limits)), Ok(Standing::Owed(..)))
    }

    fn model(&self) -> &'m Model {
        self.insight.world.model
    }

    fn follow(&mut self, game: &Game<'m>) {
        assert!(game.is_of(self.model()), "the game is of another story");
        self.record.follow(self.model(), game);
    }

    /// Gets ready to think about a state. An observed one may be one that no play was thought to reach.
    fn cover(&mut self, game: &Game<'m>, limits: &Budget) -> Result<bool, Stop> {
        if !self.insight.world.covers(game.state()) {
            let world = World::new(self.model(), Some(game.state()), &limits.apart(u64::MAX))?;
            self.insight = Insight::new(Arc::new(world), Atlas::default());
        }
        Ok(self.insight.set_the_standard(&self.state(game), &self.utmost(limits)))
    }

    fn state(&self, game: &Game) -> Key {
        self.insight.world.pack(game.state())
    }

    fn window(&self) -> Window {
        let size = self.options.window.unwrap_or(self.model().direction.window);
        Window { size, turns: self.record.turns, happened: self.record.trace.happened }
    }

    fn utmost<'b>(&self, limits: &Budget<'b>) -> Budget<'b> {
        limits.apart(self.options.work.saturating_mul(20))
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

    fn look_ahead(&mut self, game: &mut Game<'m>, decision: &mut Decision, limits: &Budget) {
        let (state, window, budget) = (self.state(game), self.window(), self.utmost(limits));
        let is_idle = |&(action, _): &(ActionId, _)| self.insight.world.surely(&state, action, &budget) == Ok(None);
        if !self.warns && self.insight.world.interventions.iter().all(is_idle) {
            return;
        }
        let Ok(outlook) = self.insight.outlook(&state, window, true, &budget) else {
            return decision.lacks_work("look ahead");
        };
        let (actions, horizon, is_best) = self.insight.remedy(&state, window, outlook.horizon(), &budget);
        decision.reasons.extend(outlook.reason(self.model(), game.state(), is_best.then_some(horizon)));
        if !is_best {
            decision.lacks_work("try every remedy");
        }
        actions.into_iter().for_each(|action| self.act(game, action, decision));
    }

    fn pay_what_is_due(&mut self, game: &mut Game<'m>, decision: &mut Decision, limits: &Budget) {
        let (state, happened, budget) = (self.state(game), self.record.trace.happened, self.utmost(limits));
        let mut debt = match self.insight.standing(&state, &budget) {
            Ok(Standing::Owed(debt, _)) => debt,
            Ok(Standing::Unknown) | Err(_) => return decision.lacks_work("see whether anything is owed"),
            Ok(_) => return,
        };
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
