//! The fewest turns that a win from some state could take: one for each landmark, those that it takes to pay for them,
//! and the walking between them in the order that they must come.

use super::errands::{Chains, Errands, Stops};
use super::landmarks::{LandmarkId, Landmarks, NeedId};
use super::locating::Locator;
use super::map::Map;
use super::tours::{ENDLESS, Tours};
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::{IDLE, System};
use crate::model::program::*;

pub struct Bound {
    pub landmarks: Landmarks,
    map: Option<Map>,
    locator: Locator,
    goals: Vec<NeedId>,
    /// The state in question, as the rules see it.
    pub state: State,
    /// Tells this state's notes from those of earlier ones.
    round: u32,
    visits: Vec<Visit>,
    visited: usize,
    /// For each action, the round and the first landmark of the chain that has counted it.
    counted: Vec<(u32, LandmarkId)>,
    /// A stop for each landmark met that has a room.
    errands: Errands,
    chains: Chains,
    tours: Tours,
    /// Those that are not walks.
    turns: u32,
    spent: Vec<Value>,
    next: Option<ActionId>,
}

#[derive(Clone, Default)]
struct Visit {
    round: u32,
    /// `None` until all that must come before it has been visited.
    stops: Option<Stops>,
}

enum Halt {
    Dead,
    Stopped(Stop),
}

impl Bound {
    pub fn new(system: System, goal: &Cond) -> Bound {
        let (state, mut landmarks) = (system.initial.clone(), Landmarks::new(system));
        let need = |part: &Cond| if let Cond::Is(var, values) = part { Some((*var, values.clone())) } else { None };
        let goals = goal.conjuncts().iter().filter_map(need).map(|need| landmarks.needs.insert_full(need).0).collect();
        let (locator, visits, counted, errands, chains, tours, spent) = Default::default();
        let map = Map::of(&mut landmarks);
        Bound {
            landmarks,
            map,
            locator,
            goals,
            state,
            round: 0,
            visits,
            visited: 0,
            counted,
            errands,
            chains,
            tours,
            turns: 0,
            spent,
            next: None,
        }
    }

    pub fn bytes(&self) -> usize {
        self.landmarks.system.bytes()
            + self.locator.bytes()
            + self.tours.bytes
            + 256 * self.landmarks.all.len()
            + self.map.as_ref().map_or(0, Map::bytes)
    }

    pub fn look_at(&mut self, read: impl Fn(VarId) -> Value) {
        let System { phase, tallies, .. } = &self.landmarks.system;
        (0..*phase).for_each(|var| self.state[var] = read(var));
        self.state[*phase] = IDLE;
        tallies.iter().for_each(|tally| self.state[tally.var] = tally.count(&self.state));
    }

    /// For a state that is no goal: the bound, and maybe an action that some shortest win begins with. `None` if there
    /// is no win.
    pub fn turns_to_go(&mut self, budget: &Budget) -> Result<Option<(u32, Option<ActionId>)>, Stop> {
        (self.round, self.visited, self.turns, self.next) = (self.round + 1, 0, 0, None);
        self.spent.clear();
        self.spent.resize(self.landmarks.stocks.len(), 0);
        self.errands.begin_at(self.state[POSITION] as VarId);
        match self.add_up(budget) {
            Ok(turns) => budget.spend(1 + self.visited / 4).map(|()| Some((turns.max(1), self.next))),
            Err(Halt::Dead) => Ok(None),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }

    fn add_up(&mut self, budget: &Budget) -> Result<u32, Halt> {
        for goal in 0..self.goals.len() {
            self.meet(self.goals[goal], &mut Stops::new(), 0, budget)?;
        }
        let mut refills = 0;
        for (stock, spent) in self.landmarks.stocks.iter().zip(&self.spent) {
            refills = refills.max(stock.turns_to_afford(*spent, &self.state).ok_or(Halt::Dead)?);
        }
        self.turns += refills.min(1 << 30) as u32;
        let walking = self.map.as_mut().map_or(Some(0), |map| self.chains.walking(&self.errands, map));
        Ok(self.turns + walking.ok_or(Halt::Dead)?)
    }

    /// A slower and better bound for the state just looked at, which stops trying once it would not be over `allowed`.
    pub fn turns_by_tour(&mut self, allowed: u32, budget: &Budget) -> Result<Option<u32>, Stop> {
        let Some((quick, _)) = self.turns_to_go(budget)? else { return Ok(None) };
        let Some(map) = self.map.as_mut().filter(|_| quick <= allowed) else { return Ok(Some(quick)) };
        let walking = self.tours.at_least(&self.errands, allowed - self.turns, map, budget)?;
        Ok((walking != ENDLESS).then(|| self.turns + walking))
    }

    pub fn work(&self) -> usize {
        self.chains.work()
    }

    /// Visits the landmarks on the way to a need, and adds their last stops to `stops`.
    fn meet(&mut self, need: NeedId, stops: &mut Stops, depth: usize, budget: &Budget) -> Result<(), Halt> {
        /// To leave out what lies deeper only makes the bound smaller.
        const DEEPEST: Threshold = Threshold { usual: 400, tiny: 2 };
        let (var, wanted) = &self.landmarks.needs[need];
        if wanted.contains(self.state[*var]) || depth > DEEPEST.get() {
            return Ok(());
        }
        let var = *var;
        let chain = self.landmarks.chain(need, self.state[var], budget).map_err(Halt::Stopped)?.ok_or(Halt::Dead)?;
        let mut last = Stops::new();
        let is_roomless = |first: LandmarkId| {
            self.landmarks.all[first].room.is_none()
                && self.visits.get(first).is_none_or(|visit| visit.round != self.round)
        };
        if chain.clone().next().is_some_and(is_roomless)
            && let Some(room) = self.locator.first_room(var, &self.state, &self.landmarks)
        {
            last = self.go_to(room, last, depth, budget)?;
        }
        for landmark in chain.clone() {
            last = self.visit(landmark, chain.start, last, depth, budget)?;
        }
        stops.extend(last);
        Ok(())
    }

    fn visit(
        &mut self,
        id: LandmarkId,
        chain: LandmarkId,
        mut before: Stops,
        depth: usize,
        budget: &Budget,
    ) -> Result<Stops, Halt> {
        self.visits.resize(self.landmarks.all.len(), Visit::default());
        if self.visits[id].round == self.round {
            // If it is not done, it must come before itself.
            return self.visits[id].stops.clone().ok_or(Halt::Dead);
        }
        self.visits[id] = Visit { round: self.round, stops: None };
        self.visited += 1;
        for place in 0..self.landmarks.all[id].needs.len() {
            self.meet(self.landmarks.all[id].needs[place], &mut before, depth + 1, budget)?;
        }
        self.count(id, chain);
        if let Some(room) = self.landmarks.all[id].room {
            // An open door is passed on the way to some other stop.
            before = match self.landmarks.all[id].is_a_door && before.is_empty() {
                true => self.doors_before(room, depth, budget)?,
                false => self.go_to(room, before, depth, budget)?,
            };
        }
        before.sort_unstable();
        before.dedup();
        self.visits[id].stops = Some(before.clone());
        Ok(before)
    }

    fn doors_before(&mut self, room: VarId, depth: usize, budget: &Budget) -> Result<Stops, Halt> {
        match self.map.as_mut().and_then(|map| map.last_door(self.errands.start, room)) {
            Some(door) => self.visit(door, door, Stops::new(), depth + 1, budget),
            None => Ok(Stops::new()),
        }
    }

    /// Makes a stop in a room, after some others and after the doors on the way.
    fn go_to(&mut self, room: VarId, mut before: Stops, depth: usize, budget: &Budget) -> Result<Stops, Halt> {
        before.extend(self.doors_before(room, depth, budget)?);
        before.sort_unstable();
        before.dedup();
        Ok(Stops::from_elem(self.errands.add_stop(room, &before), 1))
    }

    /// One turn can be a landmark of several chains, so only the first to have an action counts it.
    fn count(&mut self, id: LandmarkId, chain: LandmarkId) {
        let (Landmarks { all, system, .. }, mark) = (&self.landmarks, (self.round, chain));
        let landmark = &all[id];
        let Some(&highest) = landmark.actions.iter().max() else { return };
        self.counted.resize(self.counted.len().max(highest + 1), (0, 0));
        if landmark.actions.iter().all(|&action| self.counted[action].0 != self.round || self.counted[action] == mark) {
            landmark.actions.iter().for_each(|&action| self.counted[action] = mark);
            self.spent.iter_mut().zip(&landmark.costs).for_each(|(spent, cost)| *spent += cost);
            self.turns += 1;
        }
        let applies = |&rule: &usize| {
            system.rules[rule].clauses.iter().all(|clause| clause.when.contains(self.state[clause.var]))
        };
        self.next = self.next.or(landmark.harmless.filter(applies).map(|_| highest));
    }
}
