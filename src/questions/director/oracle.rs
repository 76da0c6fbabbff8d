//! Whether the player can still win with no help. It is asked about many states that are alike, so it keeps all that it
//! proves.

use super::world::World;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{End, FfHeuristic, Greedy, Key, Packed, Route, Space, Stats, Turns};
use crate::model::{ActionId, LOST, Task, VarId};
use hashbrown::{HashMap, HashSet};

pub struct Oracle {
    /// `None` where the search gave up.
    known: HashMap<Key, Option<bool>>,
    estimator: Option<FfHeuristic>,
    /// Whether it counts only wins without a **gamble**: a turn whose luck can go on well, or end all hope.
    is_careful: bool,
}

impl Oracle {
    pub fn new(world: &World, is_careful: bool) -> Oracle {
        Oracle { known: HashMap::new(), estimator: world.winning.2.clone(), is_careful }
    }

    pub fn forget(&mut self) {
        self.known = HashMap::new();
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
        if self.can_step_back(world, &first, budget)? {
            self.known.insert(first, Some(true));
            return Ok(Some(true));
        }
        let read = |var: VarId| space.value(&first, var);
        let estimate = self.estimator.as_mut().map(|estimator| estimator.estimate(read, budget)).transpose()?;
        let mut answer = (estimate == Some(None)).then_some(false);
        if answer.is_none() {
            answer = budget.attempt(PLAIN_STEPS, |share| self.depth_first(world, &first, share))?;
        }
        if let (None, Some(estimator)) = (answer, self.estimator.clone()) {
            let task: Task = task.clone().from_state((0..task.domains.len()).map(read).collect());
            let space = Packed::new(&task);
            let search = |share: &Budget| Greedy::new(&space, &task, estimator).finish(&mut Stats::default(), share);
            answer = match budget.attempt(budget.steps_left() / 4, search)? {
                Some(End::Found(route)) => self.is_sound(world, &route, budget)?.then_some(true),
                end => end.map(|_| false),
            };
        }
        self.known.insert(first, answer);
        Ok(answer)
    }

    /// Whether one turn leads to a state that is known to be winnable, as is so after most commands.
    fn can_step_back(&mut self, world: &World, state: &Key, budget: &Budget) -> Result<bool, Stop> {
        let mut turns = Turns::default();
        world.winning.1.turns(state, None, &mut turns, budget)?;
        let gambles = self.gambles(world, &turns, budget)?;
        Ok(turns.iter().any(|turn| !gambles.contains(&turn.action) && self.known.get(turn.state) == Some(&Some(true))))
    }

    /// The actions among some turns that must not be counted on.
    fn gambles(&mut self, world: &World, turns: &Turns, budget: &Budget) -> Result<Vec<ActionId>, Stop> {
        let (space, mut gambles) = (&world.winning.1, Vec::new());
        let turns = Vec::from_iter(turns.iter().filter(|_| self.is_careful));
        for turn in turns.chunk_by(|a, b| a.action == b.action).filter(|ways| ways.len() > 1).flatten() {
            let read = |var: VarId| space.value(turn.state, var);
            let estimate = self.estimator.as_mut().map(|estimator| estimator.estimate(read, budget)).transpose()?;
            gambles.extend((read(world.model.ending) == LOST || estimate == Some(None)).then_some(turn.action));
        }
        Ok(gambles)
    }

    fn is_sound(&mut self, world: &World, route: &Route, budget: &Budget) -> Result<bool, Stop> {
        let mut turns = Turns::default();
        for (state, &action) in route.states.iter().zip(&route.actions) {
            world.winning.1.turns(state, Some(action), &mut turns, budget)?;
            if !self.gambles(world, &turns, budget)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn depth_first(&mut self, world: &World, first: &Key, budget: &Budget) -> Result<bool, Stop> {
        let space = &world.winning.1;
        let (mut seen, mut turns) = (HashSet::<Key>::from_iter([first.clone()]), Turns::default());
        let (mut route, mut pending): (Vec<Key>, _) = (Vec::new(), vec![(first.clone(), 0)]);
        while let Some((state, depth)) = pending.pop() {
            space.turns(&state, None, &mut turns, budget)?;
            let mut is_won = space.is_goal(&state);
            route.truncate(depth);
            route.push(state);
            let gambles = self.gambles(world, &turns, budget)?;
            for turn in turns.iter().filter(|turn| !gambles.contains(&turn.action)) {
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
