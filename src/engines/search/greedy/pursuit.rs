//! Heads for one milestone, by the steps that the relaxed plan for it suggests and no others.

use super::Tools;
use super::attempt::Attempt;
use super::features::Marks;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::pool::{Pool, StateId};
use crate::engines::search::relaxed::Aim;
use crate::engines::search::{Route, Space, Stats};
use crate::model::program::*;
use hashbrown::HashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

struct Pursuit<'a> {
    aim: Aim,
    /// The things that will be wanted later, soonest first.
    wanted: &'a [VarId],
}

impl Attempt {
    /// Pursues an aim from a state, and queues where that ends.
    pub fn achieve(
        &mut self,
        aim: Aim,
        wanted: &[VarId],
        base: StateId,
        tools: &mut Tools,
        stats: &mut Stats,
        budget: &Budget,
    ) -> Result<Option<StateId>, Stop> {
        for route in (Pursuit { aim, wanted }).run(self.pool.get(base), tools, stats, budget)? {
            let steps = route.states[1..].iter().zip(route.actions);
            let end = steps.fold(base, |from, (state, action)| self.reach(state, Some((from, action)), tools).0);
            if tools.space.is_goal(self.pool.get(end)) {
                return Ok(Some(end));
            }
            self.rate_and_prefer(end, tools, budget)?;
        }
        Ok(None)
    }
}

impl Pursuit<'_> {
    /// A few ways to the aim that differ in the luck of their last turn, the quietest first.
    fn run(&self, first: &[u64], tools: &mut Tools, stats: &mut Stats, budget: &Budget) -> Result<Vec<Route>, Stop> {
        const MOST_OUTCOMES: usize = 4;
        const MOST_WAITS: u32 = 600;
        /// It may make two estimates for each turn of its plan, and these besides.
        const SLACK: u64 = 10;
        let Tools { space, estimator, features, turns, estimates, .. } = tools;
        let (sign, mut pool) = (estimator.sign_of(self.aim), Pool::new(space.width()));
        let (mut marks, mut seen) = (vec![Marks::default()], HashSet::new());
        // A state that only waiting has led to keeps its parent's estimate.
        let mut open = BinaryHeap::from([Reverse(([0; 3], pool.add(first, None).0, false))]);
        let allowed = SLACK + 2 * u64::from(self.aim.turns);
        let (enough, mut waits) = (*estimates + allowed, 0);

        while let Some(Reverse(([mut distance, ..], id, has_waited))) = open.pop().filter(|_| *estimates < enough) {
            let state: Box<[u64]> = pool.get(id).into();
            let (wait, mut last_step, mut actions) = (space.wait(&state), None, Vec::new());
            if has_waited && waits < MOST_WAITS {
                waits += 1;
                actions.extend(wait);
            } else {
                *estimates += 1;
                let read = |var| space.value(&state, var);
                let Some(turns) = estimator.toward(self.aim, read, budget)? else { continue };
                (distance, last_step) = (turns, estimator.last_step(self.aim));
                actions.extend(&estimator.preferred);
                actions.extend(wait.filter(|_| estimator.would_wait));
            }
            budget.count_state()?;
            stats.expanded += 1;

            let mut ends = Vec::new();
            for action in actions {
                space.turns(&state, Some(action), turns, budget)?;
                stats.tried += turns.tried;
                for turn in turns.iter() {
                    let (next, true) = pool.add(turn.state, Some((id, action))) else { continue };
                    marks.push(features.follow(space, [&state, turn.state], marks[id as usize]));
                    let read = |var| space.value(turn.state, var);
                    let (is_wait, is_idle) = (Some(action) == wait, marks[next as usize] == marks[id as usize]);
                    let fuss = features.clocks.fuss(space, &state, turn.state);
                    if space.is_goal(turn.state) {
                        return Ok(vec![pool.route_to(next)]);
                    } else if read(estimator.relaxed.ending) != PLAYING || is_idle && !is_wait {
                        continue;
                    } else if last_step == Some(action)
                        || sign.as_ref().is_some_and(|(var, values)| values.contains(read(*var)))
                    {
                        ends.push((fuss, next));
                    } else if is_idle || seen.insert(marks[next as usize].untimed) {
                        // Waiting comes last, and is the better the more clocks it runs.
                        let order = match is_wait {
                            true => [u32::MAX, if is_idle { u32::MAX / 2 - fuss } else { u32::MAX / 2 + fuss }],
                            false => {
                                [self.reluctance(|var| [space.value(&state, var), read(var)], &features.portable), fuss]
                            }
                        };
                        open.push(Reverse(([distance, order[0], order[1]], next, is_idle)));
                    }
                }
            }
            if !ends.is_empty() {
                ends.sort_unstable();
                return Ok(ends.iter().take(MOST_OUTCOMES).map(|&(_, end)| pool.route_to(end)).collect());
            }
        }
        Ok(Vec::new())
    }

    /// Taking comes first, then walking, then dropping what is not wanted, and then what is wanted latest.
    fn reluctance(&self, values: impl Fn(VarId) -> [Value; 2], portable: &[VarId]) -> u32 {
        let held = |thing: VarId| values(thing).map(|place| place == CARRIED);
        let urgency = |thing| self.wanted.iter().rev().position(|&own| own == thing).map_or(0, |nth| nth + 1);
        match portable.iter().map(|&thing| (thing, held(thing))).find(|(_, [was, is])| was != is) {
            Some((_, [_, true])) => 0,
            None => 1,
            Some((dropped, _)) => 2 + urgency(dropped) as u32,
        }
    }
}
