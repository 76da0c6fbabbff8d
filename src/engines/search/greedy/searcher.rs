//! Makes one attempt after another. Its work is counted in estimates.

use super::Tools;
use super::attempt::{Attempt, Temper};
use super::experience::Experience;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::search::{End, Route, Space, Stats, trim};

/// The work between two meetings with the other searches.
const ROUND: u64 = 500;
/// The work that an attempt may do without getting nearer. Most stories fall to the first, which is brief. Those that begin
/// again at the start are allowed more each time, so that one of them would at last see every state.
const FIRST_PATIENCE: Threshold<u64> = Threshold { usual: 2_000, tiny: 2 };
const WHOLE_PATIENCE: Threshold<u64> = Threshold { usual: 15_000, tiny: 8 };
const EXPERIMENT_PATIENCE: Threshold<u64> = Threshold { usual: 8_000, tiny: 6 };
/// The turns that are played, in tightening a route, for the work of one estimate.
const TURNS_TO_AN_ESTIMATE: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// From the start to the goal. Only this can prove that there is no way.
    Whole,
    /// From part of the way to the goal.
    Onward,
    /// To a prospect that has seldom been achieved, whether or not the relaxed plan has a use for it.
    Detour(usize),
}

pub struct Searcher<'a> {
    tools: Tools<'a>,
    attempt: Attempt,
    purpose: Purpose,
    pub attempts: usize,
    /// The first searcher makes every other attempt a whole one.
    is_first: bool,
    experience: Experience,
    patience: u64,
    whole_patience: u64,
    tightened_at: u64,
}

impl<'a> Searcher<'a> {
    pub fn new(tools: Tools<'a>) -> Searcher<'a> {
        Searcher {
            attempt: Attempt::new(&tools, Temper::Plain),
            purpose: Purpose::Whole,
            attempts: 1,
            is_first: true,
            experience: Experience::new(tools.estimator.relaxed.prospects.len()),
            patience: FIRST_PATIENCE.get(),
            whole_patience: WHOLE_PATIENCE.get(),
            tightened_at: 0,
            tools,
        }
    }

    /// Another, with dice of its own.
    pub fn partner(&mut self) -> Searcher<'a> {
        let Tools { space, task, estimator, features, dice, .. } = &mut self.tools;
        let mut tools = Tools::new(space, task, estimator.clone(), features.clone(), dice.fork());
        tools.estimator.head_for(None);
        let attempt = Attempt::new(&tools, Temper::Bold);
        Searcher { attempt, attempts: 2, is_first: false, patience: WHOLE_PATIENCE.get(), ..Searcher::new(tools) }
    }

    pub fn bytes(&self) -> usize {
        self.attempt.bytes(&self.tools)
    }

    pub fn advance(&mut self, other_bytes: usize, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        let enough = self.tools.estimates + ROUND;
        while self.tools.estimates < enough {
            match self.step(stats, budget)? {
                Some(End::Exhausted) if self.purpose != Purpose::Whole => self.try_again(budget)?,
                Some(end) => return Ok(Some(end)),
                None => self.attempt.pool.check(self.bytes() - self.attempt.pool.bytes() + other_bytes, budget)?,
            }
        }
        Ok(None)
    }

    fn step(&mut self, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        let (work, progressed_at) = (self.tools.estimates, self.attempt.progressed_at);
        let is_stalled = self.tightened_at <= progressed_at && work > progressed_at + self.patience / 3;
        if let (Purpose::Detour(prospect), Some(route)) = (self.purpose, self.attempt.arrival()) {
            return self.end_detour(prospect, route, budget);
        } else if work > progressed_at + self.patience {
            self.try_again(budget)?;
        } else if is_stalled && self.attempts > 1 && !self.tools.features.clocks.is_empty() {
            // The search's own wandering may have used up a deadline.
            let nearest = self.attempt.nearest_route();
            self.tightened_at = work;
            if let Some((_, mut route)) = nearest {
                self.tighten(&mut route, None, budget)?;
                return self.attempt.follow(route, &mut self.tools, budget);
            }
        }
        self.attempt.step(&mut self.tools, stats, budget)
    }

    /// Shortens a route, to end as near as it did, and with this prospect.
    fn tighten(&mut self, route: &mut Route, prospect: Option<usize>, budget: &Budget) -> Result<(), Stop> {
        let Tools { space, task, estimator, estimates, .. } = &mut self.tools;
        let mut turns_from = |state: &[u64]| {
            let estimate = estimator.estimate(|var| space.value(state, var), budget).ok()??;
            prospect.is_none_or(|prospect| estimator.holds(prospect)).then_some(estimate.turns)
        };
        let Some(turns) = route.states.last().and_then(|end| turns_from(end)) else { return Ok(()) };
        let is_as_near = &mut |state: &[u64]| turns_from(state).is_some_and(|own| own <= turns);
        *estimates += trim::tighten(space, task, route, is_as_near, budget)? / TURNS_TO_AN_ESTIMATE;
        Ok(())
    }

    fn end_detour(&mut self, prospect: usize, mut route: Route, budget: &Budget) -> Result<Option<End>, Stop> {
        self.experience.note_prospects(&self.attempt.achieved);
        self.tools.estimator.head_for(None);
        self.tighten(&mut route, Some(prospect), budget)?;
        if route.states.last().is_some_and(|end| self.tools.space.is_goal(end)) {
            return Ok(Some(End::Found(route)));
        }
        self.begin(Purpose::Onward, &route, budget).map(|()| None)
    }

    fn try_again(&mut self, budget: &Budget) -> Result<(), Stop> {
        /// Of the other attempts, the percentage that are detours.
        const DETOURS: u8 = 60;
        self.experience.note_prospects(&self.attempt.achieved);
        if !matches!(self.purpose, Purpose::Detour(_))
            && let Some((turns, route)) = self.attempt.nearest_route()
        {
            self.experience.note_route(turns, route);
        }
        let launch = self.experience.launch(&mut self.tools.dice);
        let is_whole = self.is_first && (self.attempts == 1 || self.purpose != Purpose::Whole);
        let Some(from) = launch.states.last().filter(|_| !is_whole) else {
            return self.begin(Purpose::Whole, &Route::default(), budget);
        };
        let Tools { space, estimator, dice, .. } = &mut self.tools;
        estimator.may_reach(|var| space.value(from, var), budget)?;
        let prospect =
            if dice.u8(..100) < DETOURS { self.experience.rarest(estimator.open_prospects(), dice) } else { None };
        self.begin(prospect.map_or(Purpose::Onward, Purpose::Detour), &launch, budget)
    }

    fn begin(&mut self, purpose: Purpose, launch: &Route, budget: &Budget) -> Result<(), Stop> {
        /// Boldness can mislead too, so one attempt in this many goes without.
        const WARY: u8 = 8;
        let prospect = if let Purpose::Detour(prospect) = purpose { Some(prospect) } else { None };
        let is_wary = prospect.is_some() || self.tools.dice.u8(..WARY) == 0;
        self.tools.estimator.head_for(prospect);
        self.attempt = Attempt::new(&self.tools, if is_wary { Temper::Wary } else { Temper::Bold });
        (self.purpose, self.attempts) = (purpose, self.attempts + 1);
        if purpose == Purpose::Whole {
            self.patience = self.whole_patience;
            self.whole_patience += self.whole_patience / 4;
            return Ok(());
        }
        self.patience = EXPERIMENT_PATIENCE.get();
        self.attempt.resume(launch, &mut self.tools, budget)
    }
}
