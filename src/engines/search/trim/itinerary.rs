//! A route as the things that are done on it, with the walks between them left to be found again.

use super::map::{FAR, Map};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::clocks::Clocks;
use crate::engines::search::{Packed, Route, Space, Turn, Turns};
use crate::model::program::*;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub type Words = SmallVec<[u64; 12]>;

/// A turn that is more than a walk.
pub struct Deed {
    pub action: ActionId,
    /// What it changed, clocks aside. Nothing, if it was a wait.
    effects: SmallVec<[(VarId, Value); 4]>,
    luck: Vec<bool>,
}

/// A deed, and the room to do it in.
pub type Call = (usize, VarId);

/// A point in a play.
#[derive(Clone)]
pub struct Moment {
    pub state: Words,
    pub turns: u32,
    pub surprisal: f64,
}

pub struct Traveller<'a> {
    pub space: &'a Packed,
    pub map: Map,
    pub deeds: Vec<Deed>,
    clocks: Clocks,
    ending: VarId,
    things: usize,
    turns: Turns,
    /// The turns played, which is the measure of work.
    pub work: u64,
    /// If there is one, each turn that is kept is added to it.
    trail: Option<Route>,
}

impl<'a> Traveller<'a> {
    /// Also gives the route's own calls.
    pub fn of(
        route: &Route,
        keeps_walks: bool,
        space: &'a Packed,
        task: &Task,
        budget: &Budget,
    ) -> Result<(Self, Vec<Call>), Stop> {
        let (clocks, mut deeds, mut calls) = (Clocks::of(task), Vec::new(), Vec::new());
        let luck = route.likeliest_turns(space, budget)?;
        for (turn, ((pair, &action), (luck, _))) in
            route.states.windows(2).zip(&route.actions).zip(luck.into_iter().skip(1)).enumerate()
        {
            let mut effects = SmallVec::new();
            space.differences(&pair[0], &pair[1], |var| {
                effects.extend((!clocks.has(var)).then(|| (var, space.value(&pair[1], var))))
            });
            if keeps_walks || !matches!(effects[..], [(POSITION, _)]) || turn + 1 == route.actions.len() {
                calls.push((deeds.len(), space.value(&pair[0], POSITION) as VarId));
                deeds.push(Deed { action, effects, luck });
            }
        }
        let (map, ending) = (Map::along(route, space, task.signature, budget)?, task.signature.ending);
        Ok((
            Traveller {
                space,
                map,
                deeds,
                clocks,
                ending,
                things: task.signature.places,
                turns: Turns::distinct(),
                work: 0,
                trail: None,
            },
            calls,
        ))
    }

    /// Makes these calls again, from these moments, and keeps their turns.
    pub fn route(&mut self, moments: &[Moment], calls: &[Call]) -> Result<Route, Stop> {
        self.trail = Some(Route { states: vec![moments[0].state[..].into()], ..Route::default() });
        for (moment, &call) in moments.iter().zip(calls) {
            self.call(moment, call, &Budget::unlimited())?;
        }
        Ok(self.trail.take().unwrap_or_default())
    }

    pub fn room(&self, moment: &Moment) -> VarId {
        self.space.value(&moment.state, POSITION) as VarId
    }

    /// Where a call leaves the player.
    pub fn room_after(&self, (deed, room): Call) -> VarId {
        self.deeds[deed].effects.iter().find(|effect| effect.0 == POSITION).map_or(room, |effect| effect.1 as VarId)
    }

    /// Walks to a room and does a deed there, with luck as like its own as can be. `None` if it has no effect.
    pub fn call(&mut self, from: &Moment, (deed, room): Call, budget: &Budget) -> Result<Option<Moment>, Stop> {
        let Some(there) = self.walk(from, room, budget)? else { return Ok(None) };
        let (space, clocks, deed) = (self.space, &self.clocks, &self.deeds[deed]);
        space.turns(&there.state, Some(deed.action), &mut self.turns, budget)?;
        self.work += 1;
        let is_changed = |turn: &Turn, var| space.value(turn.state, var) != space.value(&there.state, var);
        let unlikeness = |turn: &Turn| {
            let missed = deed.effects.iter().filter(|&&(var, value)| space.value(turn.state, var) != value).count();
            let mut changes = 0;
            space.differences(&there.state, turn.state, |var| changes += u32::from(!clocks.has(var)));
            (!space.is_goal(turn.state), missed, changes, turn.luck != deed.luck, (turn.surprisal * 1e3) as u32)
        };
        let works = |turn: &Turn| {
            space.is_goal(turn.state)
                || deed.effects.is_empty()
                || deed.effects.iter().any(|effect| is_changed(turn, effect.0))
        };
        let Some(turn) = self.turns.iter().filter(works).min_by_key(unlikeness) else { return Ok(None) };
        record(&mut self.trail, turn.action, turn.state);
        Ok(Some(there.after(&turn)))
    }

    /// Something to do first so that a call which has failed may work: to put a thing down, or else to wait.
    pub fn remedy(
        &mut self,
        from: &Moment,
        dice: &mut fastrand::Rng,
        budget: &Budget,
    ) -> Result<Option<(Call, bool)>, Stop> {
        /// What trying every command costs, in turns.
        const WORK: u64 = 8;
        let (space, room) = (self.space, self.room(from));
        let wait = space.wait(&from.state).filter(|_| dice.bool()).map(|action| (action, SmallVec::new()));
        let mut found = Vec::from_iter(wait);
        if found.is_empty() {
            space.turns(&from.state, None, &mut self.turns, budget)?;
            self.work += WORK;
            for turn in self.turns.iter() {
                space.differences(&from.state, turn.state, |var| {
                    let places = [&from.state[..], turn.state].map(|state| space.value(state, var));
                    let is_dropped = var < self.things && places == [CARRIED, room as Value];
                    found.extend(is_dropped.then(|| (turn.action, smallvec::smallvec![(var, room as Value)])));
                });
            }
        }
        let Some((action, effects)) = dice.choice(found) else { return Ok(None) };
        let is_wait = effects.is_empty();
        self.deeds.push(Deed { action, effects, luck: Vec::new() });
        Ok(Some(((self.deeds.len() - 1, room), is_wait)))
    }

    /// The shortest walk that is open, with as little happening on the way as luck allows.
    fn walk(&mut self, from: &Moment, to: VarId, budget: &Budget) -> Result<Option<Moment>, Stop> {
        let (space, mut room) = (self.space, self.room(from));
        // Each room reached, with the moment and the step that led there.
        let mut reached: SmallVec<[(VarId, Moment, usize, ActionId); 8]> =
            smallvec::smallvec![(room, from.clone(), 0, 0)];
        let mut open = BinaryHeap::new();
        while room != to {
            let (last, turns) = (reached.len() - 1, reached[reached.len() - 1].1.turns);
            for way in 0..self.map.ways[room].len() {
                let (action, next) = self.map.ways[room][way];
                let left = self.map.distance(next, to);
                open.extend((left < FAR).then_some(Reverse((turns + left, left, last, action, next))));
            }
            room = loop {
                let Some(Reverse((_, _, before, action, next))) = open.pop() else { return Ok(None) };
                if reached.iter().any(|step| step.0 == next) {
                    continue;
                }
                let moment = &reached[before].1;
                space.turns(&moment.state, Some(action), &mut self.turns, budget)?;
                self.work += 1;
                let arrives = |turn: &Turn| {
                    space.value(turn.state, POSITION) == next as Value
                        && space.value(turn.state, self.ending) == PLAYING
                };
                let fuss =
                    |turn: &Turn| (self.clocks.fuss(space, &moment.state, turn.state), (turn.surprisal * 1e3) as u32);
                if let Some(turn) = self.turns.iter().filter(arrives).min_by_key(fuss) {
                    reached.push((next, moment.after(&turn), before, action));
                    break next;
                }
            };
        }
        if self.trail.is_some() {
            let back = std::iter::successors(Some(reached.len() - 1), |&step| Some(reached[step].2));
            for step in back.take_while(|&step| step > 0).collect::<Vec<_>>().into_iter().rev() {
                record(&mut self.trail, reached[step].3, &reached[step].1.state);
            }
        }
        Ok(reached.pop().map(|step| step.1))
    }
}

impl Moment {
    fn after(&self, turn: &Turn) -> Moment {
        Moment {
            state: Words::from_slice(turn.state),
            turns: self.turns + 1,
            surprisal: self.surprisal + turn.surprisal,
        }
    }
}

fn record(trail: &mut Option<Route>, action: ActionId, state: &[u64]) {
    if let Some(route) = trail {
        route.actions.push(action);
        route.states.push(state.into());
    }
}
