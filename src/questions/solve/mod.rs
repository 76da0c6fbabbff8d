//! Answers "can this be won, and how?": poses the task, reduces it, runs the searches and checks what they find.

mod portfolio;
mod witness;

use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::engines::dataflow::{self, Passes};
use crate::model::*;

use crate::engines::search::{self, Listing, Markings, Packed, Space, Stats};
use crate::model::play::{Game, Path};
use portfolio::Portfolio;
pub use witness::{Witness, disagreement};

/// A condition to reach instead of the win. [`Story::goal`](crate::Story::goal) makes one.
#[derive(Clone, Debug)]
pub struct Goal(pub(crate) Cond);

impl Goal {
    #[doc(hidden)]
    pub fn condition(&self) -> &Cond {
        &self.0
    }
}

/// What to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Whatever suits the question.
    #[default]
    Auto,
    /// The markings of the Petri net, with no pruning.
    Net,
    /// Whole sets of states at once, however small the story.
    Symbolic,
}

/// What to solve for. The default asks for any win from the start.
#[derive(Clone, Default)]
pub struct Question<'a> {
    /// Prove that no win is shorter.
    pub shortest: bool,
    /// Prove that no win needs less luck. This cannot be asked with `shortest`, `all`, a depth or another engine.
    pub likeliest: bool,
    /// List the wins that repeat no state and take no useless action; with `shortest`, every shortest win.
    pub all: bool,
    /// With `all`, stop after this many.
    pub limit: Option<usize>,
    /// Look no further than this many turns.
    pub max_depth: Option<usize>,
    /// Go on from this game of the same story. Each path then begins with that game's turns.
    pub from: Option<&'a Game<'a>>,
    /// Reach this instead of the win.
    pub goal: Option<Goal>,
    /// Commands that may not be used. Words that are no whole command stand for all that begin with them.
    pub without: Vec<String>,
    /// The reductions and heuristics to use.
    pub passes: Passes,
    /// What to search.
    pub engine: Engine,
}

/// Whether the goal can be reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It can: a path has been found and replayed.
    Winnable,
    /// It is proved that it cannot.
    Unwinnable,
    /// A limit came first.
    #[default]
    Unknown,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Solution {
    /// Whether the goal can be reached.
    pub verdict: Verdict,
    /// Whether it is proved that no path is shorter than the first.
    pub shortest: bool,
    /// Each has been replayed on the reference interpreter.
    pub paths: Vec<Path>,
    /// For each path, the probability of the luck in it that bears on the goal, not counting the given turns.
    pub likelihoods: Vec<f64>,
    /// The first path's commands win at least this often when luck is left to chance.
    pub win_rate: f64,
    /// Whether it is proved that no path is likelier than the first.
    pub likeliest: bool,
    /// The turns at the head of each path that come from [`Question::from`].
    pub given_turns: usize,
    /// It is proved that every path needs at least this many turns more than those.
    pub at_least: usize,
    /// Whether [`Question::limit`] left some paths out.
    pub more: bool,
    /// The limit that kept some of the question from being answered.
    pub stopped: Option<Stop>,
    /// The work done.
    pub stats: Stats,
}

/// Work that the asker can do without.
#[derive(Clone, Copy)]
pub struct Shortcuts {
    /// Leaves out the symbolic engine, which could only prove that there is no win.
    pub only_searches: bool,
    /// The most steps to spend on shortening a win.
    pub trimming: u64,
}

impl Shortcuts {
    pub const NONE: Shortcuts = Shortcuts { only_searches: false, trimming: u64::MAX };
    pub const ANY_LENGTH: Shortcuts = Shortcuts { trimming: 0, ..Shortcuts::NONE };
}

/// Why solving ended early.
enum Halt {
    Stopped(Stop),
    Failed(Diagnostic),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stopped(stop)
    }
}

pub fn solve(model: &Model, question: &Question, budget: &Budget) -> Result<Solution, Diagnostic> {
    solve_with(model, question, Shortcuts::NONE, budget)
}

pub fn solve_with(
    model: &Model,
    question: &Question,
    shortcuts: Shortcuts,
    budget: &Budget,
) -> Result<Solution, Diagnostic> {
    answer(model, pose(model, question)?, question, shortcuts, budget)
}

/// A win for each named ending that wins, as far as they are found; or else any one.
pub fn wins(model: &Model, budget: &Budget) -> Vec<Path> {
    let winning = model.endings.iter().filter(|ending| ending.verdict == WON);
    let mut goals: Vec<Option<Goal>> = winning.map(|ending| Some(Goal(Cond::Is(ending.var, Values::one(1))))).collect();
    goals.insert(0, None);
    let mut wins: Vec<Path> = Vec::new();
    for goal in goals {
        let is_had = |Goal(cond): &Goal| wins.iter().any(|win| cond.holds_in(Game::after(model, win).state()));
        if !goal.as_ref().is_some_and(is_had) {
            let share = if goal.is_some() { budget.portion(20) } else { budget.clone() };
            wins.extend(solve(model, &Question { goal, ..Question::default() }, &share).unwrap_or_default().paths);
        }
    }
    wins
}

/// Whether a game can be won with the moves of a task.
pub fn can_be_won(task: Task, game: &Game, budget: &Budget) -> Verdict {
    let question = Question { from: Some(game), ..Question::default() };
    answer(game.model(), task.from_state(game.state().clone()), &question, Shortcuts::ANY_LENGTH, budget)
        .unwrap_or_default()
        .verdict
}

/// Whether the goal of a task can be reached, where that is no story's own and so no path could be replayed.
pub fn is_reachable(task: Task, budget: &Budget) -> Result<bool, Stop> {
    let task = dataflow::reduce(task, Passes::ALL, false, budget)?;
    let (space, question, mut solution) = (Packed::new(&task), Question::default(), Solution::default());
    let mut portfolio = Portfolio::new(&space, &task, &question, Shortcuts::ANY_LENGTH, &mut solution, budget);
    portfolio.run(Some(&space))?;
    if portfolio.disagrees { Err(Stop::Work) } else { Ok(portfolio.best.is_some()) }
}

pub fn answer(
    model: &Model,
    task: Task,
    question: &Question,
    shortcuts: Shortcuts,
    budget: &Budget,
) -> Result<Solution, Diagnostic> {
    let given_turns = question.from.map_or(0, |game| game.path().steps.len());
    let solution = Solution { given_turns, ..Solution::default() };
    let mut solver = Solver { model, question, shortcuts, budget, goal: task.goal.clone(), solution };
    match solver.run(task) {
        Ok(()) => Ok(solver.solution),
        Err(Halt::Stopped(stop)) => Ok(Solution { stopped: Some(stop), ..solver.solution }),
        Err(Halt::Failed(error)) => Err(error),
    }
}

fn pose<'m>(model: &'m Model, question: &Question) -> Result<Task<'m>, Diagnostic> {
    let Question { shortest, all, max_depth, engine, .. } = *question;
    if question.likeliest && (shortest || all || max_depth.is_some() || engine != Engine::Auto) {
        return Err(Diagnostic::error("the likeliest win is a question of its own")
            .help("leave out --shortest, --all, --max-depth and --engine"));
    }
    let mut task = Task::win(model);
    if let Some(game) = question.from {
        if !game.is_of(model) {
            return Err(Diagnostic::error("the game to go on from is of another story"));
        }
        task = task.from_state(game.state().clone());
    }
    if let Some(Goal(goal)) = &question.goal {
        task.goal = goal.clone();
    }
    for words in &question.without {
        let banned = model.actions_named(words)?;
        task.moves.retain(|candidate| banned.binary_search(&candidate.action).is_err());
    }
    Ok(task)
}

/// For each action, where its command comes in the alphabet.
fn command_ranks(model: &Model) -> Vec<usize> {
    let commands = || (0..model.actions.len()).map(|action| model.command(action));
    let mut sorted = Vec::from_iter(commands());
    sorted.sort_unstable();
    commands().map(|command| sorted.partition_point(|&other| other < command)).collect()
}

struct Solver<'a> {
    model: &'a Model,
    question: &'a Question<'a>,
    shortcuts: Shortcuts,
    budget: &'a Budget<'a>,
    goal: Cond,
    /// What is known so far, which stands if the budget runs out.
    solution: Solution,
}

impl Solver<'_> {
    fn run(&mut self, task: Task) -> Result<(), Halt> {
        let Question { all, shortest, engine, .. } = *self.question;
        let mut passes = if engine == Engine::Net { Passes::NONE } else { self.question.passes };
        if all && !shortest || self.question.likeliest {
            // Here these two say which actions, states and luck count, so they are part of the question.
            passes = Passes { winning_set: true, useless_objects: true, ..passes };
        }
        let task = dataflow::reduce(task, passes, all, self.budget)?;
        match engine {
            Engine::Auto => {
                let space = Packed::new(&task);
                self.search(&space, Some(&space), &task, passes)
            }
            // These two work on every value that a variable might have, so they need it known which those are.
            Engine::Symbolic => {
                let task = dataflow::folded(&task, self.budget)?;
                self.search(&Packed::new(&task), None, &task, passes)
            }
            Engine::Net => {
                let task = dataflow::folded(&task, self.budget)?;
                let net = super::net::net(self.model, &task).map_err(Halt::Failed)?;
                self.search(&Markings::new(net, task.goal.clone()), None, &task, passes)
            }
        }
    }

    /// `packed` is the same space, where every search can be used on it.
    fn search(&mut self, space: &impl Space, packed: Option<&Packed>, task: &Task, passes: Passes) -> Result<(), Halt> {
        let Solver { model, question, budget, solution, .. } = self;
        let witness = Witness::new(model, task, &self.goal, question.from);
        let mut portfolio = Portfolio::new(space, task, question, self.shortcuts, solution, budget);
        let stopped = portfolio.run(packed.filter(|_| passes.heuristic));
        let stopped = stopped.and_then(|()| {
            packed.filter(|_| question.likeliest).map_or(Ok(()), |space| portfolio.make_likeliest(space))
        });
        if portfolio.disagrees {
            return Err(Halt::Failed(disagreement("whether the goal can be reached")));
        }
        let Some(route) = portfolio.best else { return Ok(stopped?) };
        let (path, likelihood) = witness.path(space, &route).map_err(Halt::Failed)?;
        (solution.paths, solution.likelihoods) = (vec![path], vec![likelihood]);
        let rate = packed.filter(|_| likelihood < 1.0).and_then(|space| route.win_rate(space, budget).ok());
        solution.win_rate = rate.unwrap_or(0.0).clamp(likelihood, 1.0);
        solution.verdict = Verdict::Winnable;
        solution.shortest = solution.at_least >= route.actions.len();
        stopped?;
        if !question.all {
            return Ok(());
        }

        let longest = if question.shortest { route.actions.len() } else { question.max_depth.unwrap_or(usize::MAX) };
        let (mut paths, mut bytes, mut failure) = (Vec::new(), 0, None);
        let listed = search::list(
            space,
            &command_ranks(model),
            solution.at_least..=longest,
            &mut solution.stats,
            budget,
            |route| {
                if question.limit == Some(paths.len()) {
                    return Ok(false);
                }
                budget.spend(route.states.len())?;
                bytes += (solution.given_turns + route.states.len()) * 2 * size_of::<crate::model::play::Step>();
                budget.hold(bytes)?;
                witness.path(space, &route).map(|path| paths.push(path)).unwrap_or_else(|error| failure = Some(error));
                Ok(failure.is_none())
            },
        );
        if let Some((first, _)) = paths.first() {
            (solution.at_least, solution.shortest) = (first.steps.len() - solution.given_turns, true);
            (solution.paths, solution.likelihoods) = paths.into_iter().unzip();
            solution.win_rate = solution.likelihoods[0];
        }
        solution.more = listed? == Listing::Cut;
        failure.map_or(Ok(()), |error| Err(Halt::Failed(error)))
    }
}
