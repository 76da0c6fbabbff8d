//! One run of the search: whose turn it is, and what is learnt from each estimate.

use super::Tools;
use super::features::Marks;
use super::novelty::Seen;
use super::queue::Queue;
use super::situations::{Level, QUANTUM, SituationId, Situations};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::pool::{Pool, StateId};
use crate::engines::search::relaxed::Estimate;
use crate::engines::search::{End, Route, Space, Stats};
use crate::model::program::ActionId;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use std::cmp::Reverse;

// The lanes, of which the one that has done the least work goes next. All but the last are queues of single states.
/// What a step of the relaxed plan leads to (the preferred operators), nearest to its next milestone first.
pub const PREFERRED: usize = 0;
/// Every state, the novel first; and then by the next milestone, or by the whole plan.
pub const BY_MILESTONE: usize = 1;
pub const BY_PLAN: usize = 2;
/// Picks a situation, and there either pursues one milestone or looks about.
const SITUATIONS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Temper {
    Plain,
    /// Breaks its ties in a way of its own.
    Wary,
    /// Does that, and counts each step that cannot be taken back as progress, unless it is plainly fatal. A player who does
    /// everything meets the needs that the relaxed plan misses.
    Bold,
}

impl Temper {
    /// A few turns to add to a length, to break ties with.
    pub fn noise(self, dice: &mut fastrand::Rng) -> u32 {
        const MOST: u32 = 4;
        if self == Temper::Plain { 0 } else { dice.u32(..=MOST) }
    }
}

pub struct Visit {
    pub marks: Marks,
    pub depth: u32,
    /// The level among whose states it was judged for novelty.
    pub judged_at: Option<Level>,
    pub is_closed: bool,
}

/// A state that is not dead. A successor waits under its parent's rating, and gets its own only when its turn comes.
#[derive(Clone, Copy, Default)]
pub struct Rating {
    pub level: Level,
    pub estimate: Estimate,
}

pub struct Attempt {
    pub temper: Temper,
    pub pool: Pool,
    pub visits: Vec<Visit>,
    pub situations: Situations,
    pub queues: [Queue; SITUATIONS],
    pub seen: HashMap<Level, Seen>,
    /// The prospects that have held in some situation.
    pub achieved: FixedBitSet,
    work_of_lanes: [i64; SITUATIONS + 1],
    /// The best that has been seen, in the order of the preferred queue.
    record: [u32; 4],
    /// The work done when it last got nearer.
    pub progressed_at: u64,
    /// The least turns to come and cost that have been seen, and their state.
    nearest: Option<(u32, u32, StateId)>,
    /// Every state before this one is closed.
    swept: StateId,
}

impl Attempt {
    pub fn new(tools: &Tools, temper: Temper) -> Attempt {
        Attempt {
            temper,
            pool: Pool::new(tools.space.width()),
            visits: Vec::new(),
            situations: Situations::default(),
            queues: Default::default(),
            seen: HashMap::new(),
            achieved: FixedBitSet::with_capacity(tools.estimator.relaxed.prospects.len()),
            work_of_lanes: Default::default(),
            record: [u32::MAX; 4],
            progressed_at: tools.estimates,
            nearest: None,
            swept: 0,
        }
    }

    pub fn bytes(&self, tools: &Tools) -> usize {
        /// Its visit, its entries in the queues, and its share of the tables.
        const FOR_A_STATE: usize = 200;
        let tables = self.seen.len() * Seen::bytes(tools.features.count);
        self.pool.bytes() + FOR_A_STATE * self.visits.len() + self.situations.bytes() + tables
    }

    pub fn step(&mut self, tools: &mut Tools, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        budget.tick()?;
        let goal = if self.visits.is_empty() {
            tools.space.begin(&mut tools.turns, budget)?;
            self.take_in(None, tools)
        } else {
            let lane = (0..=SITUATIONS).min_by_key(|&lane| self.work_of_lanes[lane]).unwrap_or(0);
            let before = tools.estimates;
            let goal = self.work_in_lane(lane, tools, stats, budget)?;
            self.work_of_lanes[lane] += (tools.estimates - before).max(1) as i64;
            goal
        };
        let is_exhausted = self.swept as usize == self.visits.len();
        Ok(goal.map(|goal| End::Found(self.pool.route_to(goal))).or(is_exhausted.then_some(End::Exhausted)))
    }

    fn work_in_lane(
        &mut self,
        lane: usize,
        tools: &mut Tools,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<StateId>, Stop> {
        if lane == SITUATIONS {
            let Some(situation) = self.situations.choose() else { return Ok(None) };
            return self.work_in(situation, tools, stats, budget);
        }
        let Some(state) = self.pop(lane) else { return Ok(None) };
        self.expand(state, tools, stats, budget)
    }

    /// When the last queue is empty, it takes the states that no queue has held, so that none is missed.
    fn pop(&mut self, queue: usize) -> Option<StateId> {
        let count = self.visits.len() as StateId;
        let mut close = |&state: &StateId| !std::mem::replace(&mut self.visits[state as usize].is_closed, true);
        self.queues[queue].pop(&mut close).or_else(|| {
            let found = (queue == BY_PLAN).then(|| (self.swept..count).find(close))?;
            self.swept = found.unwrap_or(count);
            found
        })
    }

    fn expand(
        &mut self,
        state: StateId,
        tools: &mut Tools,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<StateId>, Stop> {
        let Some((rating, _)) = self.rate(state, tools, budget)? else { return Ok(None) };
        stats.expand(tools.space, self.pool.get(state), &mut tools.turns, budget)?;
        Ok(self.take_in(Some((state, rating)), tools))
    }

    /// Tries the next aim of a situation; or, when it has none left, one of its states.
    fn work_in(
        &mut self,
        id: SituationId,
        tools: &mut Tools,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<StateId>, Stop> {
        let (before, situation) = (tools.estimates, &mut self.situations.all[id]);
        if let Some(base) = situation.base.filter(|_| situation.agenda.is_none()) {
            tools.estimates += 2;
            tools.estimator.estimate(|var| tools.space.value(self.pool.get(base), var), budget)?;
            let mut agenda = tools.estimator.agenda(|var| tools.space.value(self.pool.get(base), var));
            let mut noise = || self.temper.noise(&mut tools.dice);
            agenda.aims.sort_by_cached_key(|aim| Reverse((!aim.is_planned, aim.turns + noise())));
            situation.agenda = Some(Box::new(agenda));
        }
        let next_aim = situation.agenda.as_mut().and_then(|agenda| Some((agenda.aims.pop()?, agenda.luggage.clone())));
        let goal = if let Some(((aim, luggage), base)) = next_aim.zip(situation.base) {
            self.achieve(aim, &luggage, base, tools, stats, budget)?
        } else {
            let mut close = |&state: &StateId| !std::mem::replace(&mut self.visits[state as usize].is_closed, true);
            let (first, queues) = (situation.spent as usize % 2, &mut situation.queues);
            let Some(state) = queues[first].pop(&mut close).or_else(|| queues[1 - first].pop(close)) else {
                return Ok(None);
            };
            self.expand(state, tools, stats, budget)?
        };
        // A situation whose states have all been dead so far probably has no others.
        let situation = &mut self.situations.all[id];
        situation.spent += if situation.base.is_none() { QUANTUM } else { (tools.estimates - before) as u32 };
        self.situations.schedule(id, &mut tools.dice);
        Ok(goal)
    }

    /// Estimates a state, and makes it the base of its situation if it is the lowest there. `None` if it is dead.
    fn rate(&mut self, id: StateId, tools: &mut Tools, budget: &Budget) -> Result<Option<(Rating, SituationId)>, Stop> {
        /// The milestones that a bold attempt counts each prospect as.
        const BOLDNESS: u32 = 3;
        let (space, state, visit) = (tools.space, self.pool.get(id), &self.visits[id as usize]);
        tools.estimates += 1;
        let Some(estimate) = tools.estimator.estimate(|var| space.value(state, var), budget)? else { return Ok(None) };
        let prospects = if self.temper == Temper::Bold { tools.estimator.prospects() } else { 0 };
        let level = estimate.milestones + BOLDNESS * prospects;
        let cost = visit.depth + tools.features.clocks.percent_spent(space, state) + estimate.turns;

        let number = self.situations.find(visit.marks.puzzles, level);
        let situation = &self.situations.all[number];
        if situation.base.is_none() || level < situation.level {
            self.achieved.extend((0..self.achieved.len()).filter(|&prospect| tools.estimator.holds(prospect)));
            self.situations.renew(number, id, level, cost);
        }
        let rating = Rating { level, estimate };
        self.situations.schedule(number, &mut tools.dice);
        self.reward(rating, tools.estimates);
        let nearness = (estimate.turns, cost, id);
        self.nearest = Some(self.nearest.map_or(nearness, |nearest| nearest.min(nearness)));
        Ok(Some((rating, number)))
    }

    /// The preferred queue gets a run of turns whenever it is nearer than ever before.
    fn reward(&mut self, Rating { level, estimate }: Rating, work: u64) {
        /// How far it is then put behind the others in its work.
        const BOOST: i64 = 20;
        let key = [level, estimate.chores, estimate.to_milestone, estimate.turns];
        if key[..2] < self.record[..2] || self.nearest.is_none_or(|(turns, ..)| estimate.turns < turns) {
            self.progressed_at = work;
        }
        if key < self.record {
            self.record = key;
            let least_of_the_rest = self.work_of_lanes[PREFERRED + 1..].iter().min().unwrap_or(&0);
            self.work_of_lanes[PREFERRED] = self.work_of_lanes[PREFERRED].min(least_of_the_rest - BOOST);
        }
    }

    /// The turns that the nearest state seems to have left, and the way to it.
    pub fn nearest_route(&self) -> Option<(u32, Route)> {
        self.nearest.map(|(turns, _, state)| (turns, self.pool.route_to(state)))
    }

    /// The way to a state with nothing left to plan for.
    pub fn arrival(&self) -> Option<Route> {
        self.nearest.filter(|&(turns, ..)| turns == 0).map(|(.., state)| self.pool.route_to(state))
    }

    /// Queues the states along a route, unless it ends in a goal.
    pub fn follow(&mut self, route: Route, tools: &mut Tools, budget: &Budget) -> Result<Option<End>, Stop> {
        let mut end = self.reach(&route.states[0], None, tools).0;
        for (state, &action) in route.states[1..].iter().zip(&route.actions) {
            end = self.reach(state, Some((end, action)), tools).0;
            if tools.space.is_goal(state) {
                return Ok(Some(End::Found(self.pool.route_to(end))));
            }
            self.rate_and_prefer(end, tools, budget)?;
        }
        Ok(None)
    }

    /// Goes on from the end of a route, and from nowhere else.
    pub fn resume(&mut self, route: &Route, tools: &mut Tools, budget: &Budget) -> Result<(), Stop> {
        let mut end = self.reach(&route.states[0], None, tools).0;
        for (state, &action) in route.states[1..].iter().zip(&route.actions) {
            self.visits[end as usize].is_closed = true;
            end = self.reach(state, Some((end, action)), tools).0;
        }
        self.rate_and_prefer(end, tools, budget).map(drop)
    }

    /// Stores a state, unless it is known.
    pub fn reach(&mut self, state: &[u64], from: Option<(StateId, ActionId)>, tools: &Tools) -> (StateId, bool) {
        let (id, is_new) = self.pool.add(state, from);
        if is_new {
            // Marks are kept as differences from those of the first state.
            let parent = from.map_or(0, |(parent, _)| parent);
            let (marks, depth) = self.visits.get(parent as usize).map_or((Marks::default(), 0), |v| (v.marks, v.depth));
            let marks = tools.features.follow(tools.space, [self.pool.get(parent), state], marks);
            self.visits.push(Visit {
                marks,
                depth: depth + u32::from(from.is_some()),
                judged_at: None,
                is_closed: false,
            });
        }
        (id, is_new)
    }

    pub fn rate_and_prefer(
        &mut self,
        state: StateId,
        tools: &mut Tools,
        budget: &Budget,
    ) -> Result<Option<Rating>, Stop> {
        let Some((rating, situation)) = self.rate(state, tools, budget)? else { return Ok(None) };
        self.prefer(state, situation, rating, self.visits[state as usize].depth);
        Ok(Some(rating))
    }

    /// Queues a state that the relaxed plan leads to.
    pub fn prefer(&mut self, state: StateId, situation: SituationId, rating: Rating, depth: u32) {
        let Rating { level, estimate } = rating;
        let key = [0, level, estimate.chores, estimate.to_milestone, estimate.turns, depth];
        self.situations.all[situation].queues[0].push(key, state);
        self.queues[PREFERRED].push(key, state);
    }
}
