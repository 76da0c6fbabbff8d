//! Whether the story can still be won from a state. It is asked about many states that are alike, so it reduces the
//! story once and keeps its answers.

use super::Checker;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::{End, FfHeuristic, Greedy, Packed, Stats};
use crate::model::play::{Game, Step};
use crate::model::*;
use crate::questions::solve::{self, Question, Shortcuts, Verdict, Witness};
use hashbrown::HashMap;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Standing {
    /// With the turns of a win, which have been replayed.
    Winnable(Rc<[Step]>),
    Dead,
    Unknown,
}

pub struct Oracle<'a> {
    model: &'a Model,
    /// Only what bears on winning. It holds from any state within its domains.
    pub task: Task<'a>,
    heuristic: Option<FfHeuristic>,
    /// Each with the steps that it was given.
    known: HashMap<State, (Standing, u64)>,
}

impl<'a> Oracle<'a> {
    pub(super) fn new(checker: &Checker<'a>, budget: &Budget) -> Result<Oracle<'a>, Stop> {
        let task = dataflow::purposeful(&dataflow::folded(&checker.task(Watch::Nothing), budget)?, budget)?;
        let task = dataflow::with_needs(
            dataflow::Relevance::of(&task, dataflow::Keep::AllMoves, budget)?.slice(&task),
            budget,
        )?;
        Ok(Oracle { model: checker.model, heuristic: FfHeuristic::new(&task, budget)?, task, known: HashMap::new() })
    }

    pub fn matters(&self, var: VarId) -> bool {
        self.task.domains[var].only().is_none()
    }

    fn seen(&self, state: &[Value]) -> State {
        state.iter().zip(&self.task.domains).map(|(&value, domain)| domain.only().unwrap_or(value)).collect()
    }

    /// Whether there is no win even in the delete relaxation, which is quickly known.
    pub fn is_plainly_dead(&mut self, read: impl Fn(VarId) -> Value, budget: &Budget) -> Result<bool, Stop> {
        let (Some(heuristic), domains) = (&mut self.heuristic, &self.task.domains) else { return Ok(false) };
        Ok(read(self.model.ending) != WON
            && !heuristic.may_reach(|var| domains[var].only().unwrap_or_else(|| read(var)), budget)?)
    }

    /// A loss counts as dead. It gives up after about `steps`.
    pub fn standing(&mut self, state: &State, steps: u64, budget: &Budget) -> Result<Standing, Stop> {
        /// The greedy search alone, which needs no setting up, gets this part of the steps.
        const QUICK_PART: u64 = 4;
        let seen = self.seen(state);
        match self.known.get(&seen) {
            Some((Standing::Unknown, tried)) if *tried < steps => {}
            Some((standing, _)) => return Ok(standing.clone()),
            None => {}
        }
        let standing = if state[self.model.ending] == LOST || self.is_plainly_dead(|var| state[var], budget)? {
            Standing::Dead
        } else {
            match budget.attempt(steps / QUICK_PART, |share| self.greedily(state, share))? {
                None | Some(Standing::Unknown) => self.by_every_engine(state, &budget.share(steps)),
                Some(standing) => standing,
            }
        };
        budget.look()?;
        self.known.insert(seen, (standing.clone(), steps));
        Ok(standing)
    }

    fn greedily(&self, state: &State, budget: &Budget) -> Result<Standing, Stop> {
        let Some(heuristic) = self.heuristic.clone() else { return Ok(Standing::Unknown) };
        budget.spend(self.task.moves.len() * SETTING_UP)?;
        let (task, game) = (self.task.clone().from_state(self.seen(state)), Game::at(self.model, state.clone()));
        let space = Packed::new(&task);
        let End::Found(route) = Greedy::new(&space, &task, heuristic).finish(&mut Stats::default(), budget)? else {
            return Ok(Standing::Dead);
        };
        let path = Witness::new(self.model, &task, &self.model.won(), Some(&game)).path(&space, &route);
        Ok(path.map_or(Standing::Unknown, |(path, _)| Standing::Winnable(path.steps.into())))
    }

    fn by_every_engine(&self, state: &State, budget: &Budget) -> Standing {
        let (task, game) = (self.task.clone().from_state(self.seen(state)), Game::at(self.model, state.clone()));
        let question = Question { from: Some(&game), ..Question::default() };
        let mut solution =
            solve::answer(self.model, task, &question, Shortcuts::ANY_LENGTH, budget).unwrap_or_default();
        match solution.paths.pop() {
            Some(path) => Standing::Winnable(path.steps.into()),
            None if solution.verdict == Verdict::Unwinnable => Standing::Dead,
            None => Standing::Unknown,
        }
    }
}

/// The steps that it takes to copy and compile a move.
const SETTING_UP: usize = 64;
