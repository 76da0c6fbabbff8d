//! Whether the story can still be won from a state. It is asked about many states that are alike, so it reduces the
//! story once and keeps its answers.

use super::Checker;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Evaluator, Facts, Reach};
use crate::engines::search::{Better, End, FfHeuristic, Greedy, Packed, Stats, trim};
use crate::model::play::{Game, Outcome, Step};
use crate::model::*;
use crate::questions::solve::{self, Question, Shortcuts, Solution, Verdict, Witness};
use hashbrown::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Standing {
    /// With the turns of a win, which have been replayed.
    Winnable(Arc<[Step]>),
    Dead,
    Unknown,
}

pub struct Oracle<'a> {
    model: &'a Model,
    /// Only what bears on winning. It holds from any state within its domains.
    pub task: Task<'a>,
    heuristic: Option<FfHeuristic>,
    /// The same with [`calmed`] stages, if that differs.
    calm: Option<(Task<'a>, FfHeuristic)>,
    /// Each with the steps that it was given.
    known: HashMap<State, (Standing, u64)>,
}

impl<'a> Oracle<'a> {
    pub fn new(checker: &Checker<'a>, budget: &Budget) -> Result<Oracle<'a>, Stop> {
        let task = dataflow::focused(&dataflow::folded(&checker.task(Watch::Nothing), budget)?, budget)?;
        let calm = match calmed(&task) {
            Some(calm) => FfHeuristic::new(&calm, budget)?.map(|heuristic| (calm, heuristic)),
            None => None,
        };
        Ok(Oracle {
            model: checker.model,
            heuristic: FfHeuristic::new(&task, budget)?,
            task,
            calm,
            known: HashMap::new(),
        })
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
        let seen = |var: VarId| domains[var].only().unwrap_or_else(|| read(var));
        Ok(read(self.model.ending) != WON && !heuristic.may_reach(seen, budget)?)
    }

    /// Spares the search from a state, if these turns do win from there.
    pub fn suggest(&mut self, state: &State, win: &[Step], budget: &Budget) -> Result<(), Stop> {
        const STEPS_TO_REPLAY_A_TURN: usize = 64;
        let seen = self.seen(state);
        if matches!(self.known.get(&seen), Some((Standing::Winnable(_), _))) {
            return Ok(());
        }
        budget.spend(win.len() * STEPS_TO_REPLAY_A_TURN)?;
        let mut game = Game::at(self.model, state.clone());
        for step in win {
            game.play_step(step);
        }
        if game.outcome() == Outcome::Win {
            self.known.insert(seen, (Standing::Winnable(win.into()), 0));
        }
        Ok(())
    }

    /// A loss counts as dead. Each of its searches gives up after about `steps`.
    pub fn standing(&mut self, state: &State, steps: u64, budget: &Budget) -> Result<Standing, Stop> {
        let seen = self.seen(state);
        match self.known.get(&seen) {
            Some((Standing::Unknown, tried)) if *tried < steps => {}
            Some((standing, _)) => return Ok(standing.clone()),
            None => {}
        }
        let is_dead = state[self.model.ending] == LOST || self.is_plainly_dead(|var| state[var], budget)?;
        let standing =
            if is_dead { Standing::Dead } else { self.search(&Game::at(self.model, state.clone()), steps, budget)? };
        self.known.insert(seen, (standing.clone(), steps));
        Ok(standing)
    }

    fn search(&self, game: &Game, steps: u64, budget: &Budget) -> Result<Standing, Stop> {
        /// With fewer steps, it is not worth setting up more than the greedy search.
        const FEWEST_FOR_EVERY_ENGINE: u64 = 1 << 20;
        /// Enough for most wins.
        const A_GLANCE: u64 = 1 << 17;
        let from_here = |task: &Task<'a>| task.clone().from_state(self.seen(game.state()));
        let quickly = |(task, heuristic): (&Task<'a>, &FfHeuristic), steps: u64| {
            budget.attempt(steps, |share| greedily(game, &from_here(task), heuristic.clone(), 0, share))
        };
        let whole = self.heuristic.as_ref().map(|heuristic| (&self.task, heuristic));
        let calm = self.calm.as_ref().map(|(task, heuristic)| (task, heuristic));
        let long = steps.min(FEWEST_FOR_EVERY_ENGINE);
        if let Some(first) = calm.or(whole) {
            match quickly(first, long.min(A_GLANCE))? {
                Some(Some(win)) => return Ok(Standing::Winnable(win.into())),
                Some(None) if calm.is_none() => return Ok(Standing::Dead),
                _ => {}
            }
        }
        // The passes see what the delete relaxation cannot: two tests that a turn must pass in the same room.
        let domains = Reach::of(&from_here(&self.task), budget)?.domains;
        if !Evaluator::new(&domains).test(&Facts::default(), &self.task.goal).can_hold {
            return Ok(Standing::Dead);
        }
        for (tools, is_whole) in [(calm, false), (whole, true)] {
            match tools
                .map(|tools| quickly(tools, if is_whole { long } else { long.max(steps / 2) }))
                .transpose()?
                .flatten()
            {
                Some(Some(win)) => return Ok(Standing::Winnable(win.into())),
                Some(None) if is_whole => return Ok(Standing::Dead),
                _ => {}
            }
        }
        if steps < FEWEST_FOR_EVERY_ENGINE && self.heuristic.is_some() {
            return Ok(Standing::Unknown);
        }
        let question = Question { from: Some(game), ..Question::default() };
        let solution =
            solve::answer(self.model, from_here(&self.task), &question, Shortcuts::ANY_LENGTH, &budget.share(steps));
        let Solution { verdict, mut paths, .. } = solution.unwrap_or_default();
        budget.look()?;
        Ok(match paths.pop() {
            Some(path) => Standing::Winnable(path.steps.into()),
            None if verdict == Verdict::Unwinnable => Standing::Dead,
            None => Standing::Unknown,
        })
    }
}

/// The task in which a stage's luck does nothing wherever it can, if there is such luck. A thief who stays at home
/// spares a search all the ways that he could go. Its wins are real, but that it has none proves nothing.
pub fn calmed<'m>(task: &Task<'m>) -> Option<Task<'m>> {
    let is_calmer = std::cell::Cell::new(false);
    let calm = |mut stmt: Stmt| {
        if let StmtKind::Chance { then, otherwise, .. } = &mut stmt.kind
            && then.is_empty() != otherwise.is_empty()
        {
            let never = Stmt::ghost(StmtKind::Guard(Cond::Const(false), Failure::Refusal(None)));
            *if then.is_empty() { otherwise } else { then } = vec![never];
            is_calmer.set(true);
        }
        vec![stmt]
    };
    let after_turn = edited(&task.after_turn, &calm);
    is_calmer.get().then(|| Task { after_turn, ..task.clone() })
}

/// Some win from where the check begins, with little effort to make it short.
pub fn first_win(checker: &Checker, shortcuts: Shortcuts, budget: &Budget) -> Solution {
    const STEPS_WHILE_CALM: u64 = 1 << 22;
    let (task, question) = (checker.task(Watch::Nothing), Question { from: checker.asked.from, ..Question::default() });
    let solve = |task: Task, budget: &Budget| {
        solve::answer(checker.model, task, &question, shortcuts, budget).unwrap_or_default()
    };
    let calm = calmed(&task).map(|calm| solve(calm, &budget.share(STEPS_WHILE_CALM)));
    calm.filter(|solution| !solution.paths.is_empty()).unwrap_or_else(|| solve(task, budget))
}

/// The turns from a game to the goal of a task that begins in its state, replayed; `None` is a proof that there are none.
pub fn greedily(
    game: &Game,
    task: &Task,
    heuristic: FfHeuristic,
    trimming: u64,
    budget: &Budget,
) -> Result<Option<Vec<Step>>, Stop> {
    const STEPS_TO_COMPILE_A_MOVE: usize = 64;
    budget.spend(task.moves.len() * STEPS_TO_COMPILE_A_MOVE)?;
    let space = Packed::new(task);
    let End::Found(mut route) = Greedy::new(&space, task, heuristic).finish(&mut Stats::default(), budget)? else {
        return Ok(None);
    };
    if trimming > 0 {
        route = trim(&space, task, route, Better::Shorter, trimming, budget);
    }
    let (path, _) =
        Witness::new(game.model(), task, &task.goal, Some(game)).path(&space, &route).map_err(|_| Stop::Work)?;
    Ok(Some(path.steps))
}
