//! Ways to a goal: whether there is one, and the shortest.

use super::explorer::{Explorer, Reductions, Rules, with_deep_stack};
use super::mdd::{EMPTY, Set};
use crate::base::budget::{Budget, Stop};
use crate::model::program::{State, Task};

pub fn reaches_goal(task: &Task, budget: Budget) -> Result<bool, Stop> {
    with_deep_stack(task.signature, || {
        let mut explorer = Explorer::new(task, Reductions::ALL, budget)?;
        let reachable = explorer.reachable()?;
        Ok(explorer.satisfying(reachable, None)? != EMPTY)
    })
}

/// The states along a shortest way to the goal, by taking every turn from a whole layer of states at once.
/// `at_least` is raised as depths are ruled out.
pub fn shortest_route(
    task: &Task,
    max_depth: Option<usize>,
    at_least: &mut usize,
    budget: Budget,
) -> Result<Option<Vec<State>>, Stop> {
    with_deep_stack(task.signature, || {
        let mut explorer = Explorer::new(task, Reductions::NONE, budget)?;
        explorer.route(Rules::TURNS, explorer.initial, None, |explorer, layer, depth| {
            if max_depth.is_some_and(|most| depth > most) {
                return Err(Stop::Depth);
            }
            let goals = explorer.satisfying(layer, None)?;
            *at_least = (*at_least).max(depth + usize::from(goals == EMPTY));
            Ok(goals)
        })
    })
}

impl Explorer<'_> {
    /// The states between turns on a shortest way from `from` by some rules, inside `within` if that is given, to a state that
    /// `pick` chooses from a layer at some depth. After a reduction, each may be several real turns from the last.
    pub fn route(
        &mut self,
        [commands, onward]: [Rules; 2],
        from: Set,
        within: Option<Set>,
        mut pick: impl FnMut(&mut Self, Set, usize) -> Result<Set, Stop>,
    ) -> Result<Option<Vec<State>>, Stop> {
        // For each turn, the states that it began in, and all that it passed through.
        let mut turns = Vec::new();
        let (mut passed, mut seen) = (self.reach(onward, from, within)?, EMPTY);
        let picked = loop {
            let resting = self.resting(passed)?;
            let layer = self.without(resting, seen)?;
            if layer == EMPTY {
                return Ok(None);
            }
            let picked = pick(self, layer, turns.len())?;
            if picked != EMPTY {
                break picked;
            }
            seen = self.union(seen, layer)?;
            let begun = self.step(commands, layer)?;
            passed = self.reach(onward, begun, within)?;
            turns.push((layer, passed));
        };

        let mut route: Vec<State> = self.nearest(picked).into_iter().collect();
        for (layer, passed) in turns.into_iter().rev() {
            let arrived = self.single(&route[route.len() - 1])?;
            let on_the_way = self.reach_back(onward, arrived, passed)?;
            let before = self.step_back(commands, on_the_way, layer)?;
            route.extend(self.nearest(before));
        }
        route.iter_mut().for_each(|state| state.truncate(self.system.phase));
        route.reverse();
        Ok(Some(route))
    }
}
