//! Whether the player can still win with no help. It is asked about many states that are alike, so it keeps all that it
//! proves.

use super::world::World;
use crate::budget::{Budget, Stop};
use crate::model::{Task, VarId};
use crate::search::{End, Estimator, Greedy, Key, Packed, Space, Stats, Turns};
use hashbrown::{HashMap, HashSet};

pub struct Oracle {
    /// `None` where the search gave up.
    known: HashMap<Key, Option<bool>>,
    estimator: Option<Estimator>,
}

impl Oracle {
    pub fn new(world: &World) -> Oracle {
        Oracle { known: HashMap::new(), estimator: world.winning.2.clone() }
    }

    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// Yes and no are proofs. One state is given only a part of what is left of the budget.
    pub fn can_win(&mut self, world: &World, state: &[u64], budget: &Budget) -> Result<Option<bool>, Stop> {
        /// Enough for a small game, where it is far quicker than the search that `solve` uses.
        const PLAIN_STEPS: u64 = 1 << 17;
        let (task, space, _) = &world.winning;
        let first = space.pack(world.reader(state));
        if let Some(&known) = self.known.get(&first) {
            return Ok(known);
        }
        let read = |var: VarId| space.value(&first, var);
        let estimate = self.estimator.as_mut().map(|estimator| estimator.estimate(read, budget)).transpose()?;
        let mut answer = (estimate == Some(None)).then_some(false);
        if answer.is_none() {
            answer = budget.attempt(PLAIN_STEPS, |share| self.depth_first(space, &first, share))?;
        }
        if let (None, Some(estimator)) = (answer, &self.estimator) {
            let task: Task = task.clone().from_state((0..task.domains.len()).map(read).collect());
            let space = Packed::new(&task);
            let search =
                |share: &Budget| Greedy::new(&space, &task, estimator.clone()).finish(&mut Stats::default(), share);
            answer = budget.attempt(budget.steps_left() / 4, search)?.map(|end| matches!(end, End::Found(_)));
        }
        self.known.insert(first, answer);
        Ok(answer)
    }

    fn depth_first(&mut self, space: &Packed, first: &Key, budget: &Budget) -> Result<bool, Stop> {
        let (mut seen, mut turns) = (HashSet::<Key>::from_iter([first.clone()]), Turns::default());
        let (mut route, mut pending): (Vec<Key>, _) = (Vec::new(), vec![(first.clone(), 0)]);
        while let Some((state, depth)) = pending.pop() {
            space.turns(&state, None, &mut turns, budget)?;
            let mut is_won = space.is_goal(&state);
            route.truncate(depth);
            route.push(state);
            for turn in turns.iter() {
                budget.tick()?;
                match self.known.get(turn.state).copied().flatten() {
                    None if seen.insert(turn.state.into()) => pending.push((turn.state.into(), depth + 1)),
                    known => is_won |= known == Some(true),
                }
            }
            if is_won {
                self.known.extend(route.into_iter().map(|state| (state, Some(true))));
                return Ok(true);
            }
        }
        self.known.extend(seen.into_iter().map(|state| (state, Some(false))));
        Ok(false)
    }
}
