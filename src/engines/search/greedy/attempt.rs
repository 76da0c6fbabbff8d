//! One run of the search: whose turn it is, and what is learnt from each estimate.

use super::Tools;
use super::features::Marks;
use super::novelty::{Earliest, Novelty, Seen};
use super::queue::Queue;
use super::situations::{Choice, Level, QUANTUM, SituationId, Situations};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::pool::{Pool, StateId};
use crate::engines::search::relaxed::Estimate;
use crate::engines::search::{End, Space, Stats, trim};
use crate::model::program::ActionId;
use hashbrown::HashMap;
use std::cmp::Reverse;

#[derive(Clone, Copy)]
enum Lane {
    Queue(usize),
    Situation(Choice),
}

/// The queues of single states. The first two take only those that a step of the relaxed plan leads to, and the
/// others put what is new first. Of each two, one heads for the next milestone and one shortens the whole plan.
const QUEUES: usize = 4;
/// Each lane, and what an estimate is charged to it. The one that has been charged least goes next.
const LANES: [(Lane, i64); 7] = [
    (Lane::Queue(0), 2),
    (Lane::Queue(1), 2),
    (Lane::Queue(2), 2),
    (Lane::Queue(3), 2),
    (Lane::Situation(Choice::LeastTried), 1),
    (Lane::Situation(Choice::Any), 1),
    (Lane::Situation(Choice::LowAndLittleTried), 1),
];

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
    pub novelty: Novelty,
}

pub struct Attempt {
    boldness: u32,
    pub noise: u32,
    pub pool: Pool,
    pub visits: Vec<Visit>,
    pub situations: Situations,
    pub queues: [Queue; QUEUES],
    pub seen: HashMap<Level, Seen>,
    /// For each state without its exact time.
    pub earliest: HashMap<u64, Earliest>,
    charges: [i64; LANES.len()],
    /// The best that each of the first two queues has seen.
    records: [[u32; 3]; 2],
    /// The work done when it last got nearer.
    pub progressed_at: u64,
    /// The least turns to come and cost that have been seen, and their state until its route has been tightened.
    nearest: ((u32, u32), Option<StateId>),
    /// Every state before this one is closed.
    swept: StateId,
}

impl Attempt {
    pub fn new(tools: &Tools, boldness: u32, noise: u32) -> Attempt {
        Attempt {
            boldness,
            noise,
            pool: Pool::new(tools.space.width()),
            visits: Vec::new(),
            situations: Situations::default(),
            queues: Default::default(),
            seen: HashMap::new(),
            earliest: HashMap::new(),
            charges: [0; LANES.len()],
            records: [[u32::MAX; 3]; 2],
            progressed_at: tools.estimates,
            nearest: ((u32::MAX, 0), None),
            swept: 0,
        }
    }

    pub fn bytes(&self, tools: &Tools) -> usize {
        /// Its visit, its entries in the queues, and its share of the tables.
        const FOR_A_STATE: usize = 200;
        self.pool.bytes() + FOR_A_STATE * self.visits.len() + self.situations.bytes(tools.features.count)
    }

    pub fn step(&mut self, tools: &mut Tools, stats: &mut Stats, budget: &Budget) -> Result<Option<End>, Stop> {
        budget.tick()?;
        let goal = if self.visits.is_empty() {
            tools.space.begin(&mut tools.turns, budget)?;
            self.take_in(None, tools)
        } else {
            let (next, before) =
                ((0..LANES.len()).min_by_key(|&lane| self.charges[lane]).unwrap_or(0), tools.estimates);
            let goal = match LANES[next].0 {
                Lane::Queue(queue) => match self.pop(queue) {
                    Some(state) => self.expand(state, tools, stats, budget)?,
                    None => None,
                },
                Lane::Situation(choice) => match self.situations.choose(choice, &mut tools.dice) {
                    Some(situation) => self.work_in(situation, tools, stats, budget)?,
                    None => None,
                },
            };
            self.charges[next] += LANES[next].1 * (tools.estimates - before).max(1) as i64;
            goal
        };
        let is_exhausted = self.swept as usize == self.visits.len();
        Ok(goal.map(|goal| End::Found(self.pool.route_to(goal))).or(is_exhausted.then_some(End::Exhausted)))
    }

    /// When the last queue is empty, it takes the states that were set aside, so that none is missed.
    fn pop(&mut self, queue: usize) -> Option<StateId> {
        let count = self.visits.len() as StateId;
        let mut close = |&state: &StateId| !std::mem::replace(&mut self.visits[state as usize].is_closed, true);
        self.queues[queue].pop(&mut close).or_else(|| {
            let found = (queue == QUEUES - 1).then(|| (self.swept..count).find(close))?;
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
            agenda.aims.sort_by_cached_key(|aim| Reverse((!aim.is_planned, aim.turns + tools.dice.u32(..=self.noise))));
            situation.agenda = Some(Box::new((agenda, situation.spent)));
        }
        let next_aim =
            situation.agenda.as_mut().and_then(|agenda| Some((agenda.0.aims.pop()?, agenda.0.luggage.clone())));
        let goal = if let Some(((aim, luggage), base)) = next_aim.zip(situation.base) {
            let (level, puzzles) = (situation.level, tools.features.puzzles(tools.space, self.pool.get(base)));
            let is_worth_it = self.situations.is_untried(aim, level, &puzzles) || aim.is_planned;
            if is_worth_it { self.achieve(aim, &luggage, (base, level), tools, stats, budget)? } else { None }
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

    /// Estimates a state, and makes it the base of its situation if it is the best there. `None` if it is dead.
    pub fn rate(
        &mut self,
        id: StateId,
        tools: &mut Tools,
        budget: &Budget,
    ) -> Result<Option<(Rating, SituationId)>, Stop> {
        /// A way into a situation must be better by this much for the work on it to be done again.
        const MARGIN: u32 = 6;
        const RESTLESS: u32 = 100;
        let (space, state, visit) = (tools.space, self.pool.get(id), &self.visits[id as usize]);
        tools.estimates += 1;
        let Some(estimate) = tools.estimator.estimate(|var| space.value(state, var), budget)? else { return Ok(None) };
        let level =
            estimate.milestones + if self.boldness > 0 { self.boldness * tools.estimator.prospects() } else { 0 };
        let cost = visit.depth + tools.features.clocks.percent_spent(space, state) + estimate.turns;
        let nearness = (level, estimate.turns, estimate.to_milestone);

        let number = self.situations.find(visit.marks.puzzles, level, Novelty::None);
        let situation = &self.situations.all[number];
        let is_better = situation.base.is_none() || (level, cost + MARGIN) < (situation.level, situation.cost);
        if is_better {
            let puzzles = tools.features.puzzles(space, state);
            self.situations.renew(
                number,
                level,
                (&puzzles, tools.features.count),
                tools.features.clocks.lateness(space, state),
            );
            self.situations.all[number].cost = cost;
        }
        // Aims that have all failed from one state may well succeed from another.
        let situation = &mut self.situations.all[number];
        let is_nearer = situation.nearest.is_none_or(|nearest| nearness < nearest);
        let may_move = situation.agenda.as_deref().map_or(is_nearer, |(agenda, drawn_at)| {
            agenda.aims.is_empty() && (is_nearer || situation.spent > 2 * drawn_at + RESTLESS)
        });
        if is_better || may_move && level == situation.level {
            (situation.base, situation.agenda) = (Some(id), None);
        }
        situation.nearest = if is_nearer { Some(nearness) } else { situation.nearest };
        let rating = Rating { level, estimate, novelty: situation.novelty };
        self.situations.schedule(number, &mut tools.dice);
        self.reward(rating, tools.estimates);
        if (estimate.turns, cost) < self.nearest.0 {
            self.nearest = ((estimate.turns, cost), Some(id));
        }
        Ok(Some((rating, number)))
    }

    /// A queue of the relaxed plan's steps gets a run of turns whenever it is nearer than ever before.
    fn reward(&mut self, Rating { level, estimate, .. }: Rating, work: u64) {
        const BOOST: i64 = 40;
        let is_progress = level < self.records[0][0] || estimate.turns < self.records[1][0];
        self.progressed_at = if is_progress { work } else { self.progressed_at };
        for (queue, key) in
            [[level, estimate.to_milestone, estimate.turns], [estimate.turns; 3]].into_iter().enumerate()
        {
            if key < self.records[queue] {
                self.records[queue] = key;
                let least_of_the_rest = self.charges[self.records.len()..].iter().min().copied().unwrap_or(0);
                self.charges[queue] = self.charges[queue].min(least_of_the_rest - BOOST);
            }
        }
    }

    /// Takes the detours out of the way to the nearest state, so as to go on from there with time to spare.
    pub fn tighten(&mut self, tools: &mut Tools, budget: &Budget) -> Result<Option<StateId>, Stop> {
        /// Turns played for the work of one estimate.
        const RATE: u64 = 32;
        let Some(nearest) = self.nearest.1.take().filter(|_| !tools.features.clocks.is_empty()) else {
            return Ok(None);
        };
        let (mut route, space, turns) = (self.pool.route_to(nearest), tools.space, self.nearest.0.0);
        let is_as_near = &mut |state: &[u64]| {
            let estimate = tools.estimator.estimate(|var| space.value(state, var), budget);
            estimate.is_ok_and(|estimate| estimate.is_some_and(|estimate| estimate.turns <= turns))
        };
        tools.estimates += trim::tighten(space, tools.task, &mut route, is_as_near, budget)? / RATE;
        let mut from = self.reach(&route.states[0], None, tools).0;
        for (state, &action) in route.states[1..].iter().zip(&route.actions) {
            from = self.reach(state, Some((from, action)), tools).0;
            if space.is_goal(state) {
                return Ok(Some(from));
            } else if let Some((rating, situation)) = self.rate(from, tools, budget)? {
                self.prefer(from, situation, rating, self.visits[from as usize].depth);
            }
        }
        self.nearest.1 = None;
        Ok(None)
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

    /// Queues a state that the relaxed plan leads to.
    pub fn prefer(
        &mut self,
        state: StateId,
        situation: SituationId,
        Rating { level, estimate, .. }: Rating,
        depth: u32,
    ) {
        let key = [0, level, estimate.to_milestone, estimate.turns, depth];
        self.situations.all[situation].queues[0].push(key, state);
        self.queues[0].push(key, state);
        self.queues[1].push([0, 0, 0, estimate.turns, depth], state);
    }
}
