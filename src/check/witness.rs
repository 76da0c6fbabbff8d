//! Turns what the engine has proved to exist into a play on the reference interpreter.
//!
//! The engine says which states will do, `solve` finds a short way to one, and the last turn is then played out.
//! If any step fails, the answer is "unknown", never a finding without its replay.

use super::Checker;
use super::survey::Survey;
use crate::budget::Stop;
use crate::model::interpreter::every_luck;
use crate::model::*;
use crate::play::{Game, Path, Reply, Response, Step};
use crate::solve::{Goal, Question, Shortcuts, solve_with};
use crate::symbolic::{IDLE, Rules, Set};
use hashbrown::HashSet;

/// A play whose last turn is the one of interest, even if that turn was undone.
pub struct Shown<'m> {
    pub path: Path,
    /// The game after it.
    pub game: Game<'m>,
    pub reply: Reply,
    /// The state before the last turn; `None` if it is all in `start`.
    pub before: Option<State>,
}

impl<'a> Checker<'a> {
    /// A short play to a state where `cond` holds, as it does in some state of the survey.
    pub(super) fn play_to(&self, survey: &Survey, cond: Cond) -> Result<Game<'a>, Stop> {
        /// Enough for a replay that anyone will read. One of hundreds of turns is left a little longer than it need be.
        const TRIMMING: u64 = 1 << 18;
        let question = Question { goal: Some(Goal(cond)), ..Question::default() };
        let shortcuts = Shortcuts { is_known_winnable: !survey.explorer.is_loose(), trimming: TRIMMING };
        let solution = solve_with(self.model, &question, shortcuts, &self.side_budget()).map_err(|_| Stop::Time)?;
        solution.paths.first().map(|path| Game::after(self.model, path)).ok_or(solution.stopped.unwrap_or(Stop::Time))
    }

    /// A play to a state of `set`, whose states have not ended, in which `also` holds.
    pub(super) fn play_into(&self, survey: &mut Survey, set: Set, also: Cond) -> Result<Game<'a>, Stop> {
        let cue = survey.explorer.cue_for(set, survey.reachable)?.ok_or(Stop::Time)?;
        let game = self.play_to(survey, Cond::all([cue, also, self.model.playing()]))?;
        if survey.contains(set, game.state()) { Ok(game) } else { Err(Stop::Time) }
    }

    /// A play whose last turn begins in `from`, and passes through `rule` into `to`, as `is_it` confirms.
    pub(super) fn play_through(
        &self,
        survey: &mut Survey,
        mut rule: usize,
        from: Set,
        mut to: Set,
        is_it: impl Fn(&Survey, &Shown) -> bool,
    ) -> Result<Shown<'a>, Stop> {
        if survey.explorer.system.phase_before(&survey.explorer.system.rules[rule]) != IDLE {
            let just_before = survey.explorer.step_back(Rules::Listed(&[rule]), to, survey.reachable)?;
            to = survey.on_the_way_to(just_before)?;
            if survey.starts_in(to) {
                return self.play_out(survey, None, is_it);
            }
            rule = *survey.explorer.crossing(&survey.commands(), from, to)?.first().ok_or(Stop::Time)?;
        }
        let cue = survey.explorer.cue(rule, from, to, survey.reachable)?.ok_or(Stop::Time)?;
        let game = self.play_to(survey, Cond::all([cue, self.model.playing()]))?;
        // A mark that is probed on the side does not say whose turn it is in.
        let actions: Vec<ActionId> = match survey.explorer.label(rule).action {
            Some(action) => vec![action],
            None => self.model.actions_here(game.state()).collect(),
        };
        let shown = |action| self.play_out(survey, Some((&game, action)), &is_it).ok();
        actions.into_iter().find_map(shown).ok_or(Stop::Time)
    }

    /// Plays one turn, or `start`, with each luck that matters until `is_it`.
    pub(super) fn play_out(
        &self,
        survey: &Survey,
        turn: Option<(&Game<'a>, ActionId)>,
        is_it: impl Fn(&Survey, &Shown) -> bool,
    ) -> Result<Shown<'a>, Stop> {
        for shown in self.every_outcome(&survey.task.chances(), turn) {
            self.budget.spend(self.model.vars.len())?;
            if is_it(survey, &shown) {
                return Ok(shown);
            }
        }
        Err(Stop::Time)
    }

    /// How a turn, or `start`, can go. Each chance goes its likelier way first, and only `chances` go the other.
    pub(super) fn every_outcome(
        &self,
        chances: &HashSet<StmtId>,
        turn: Option<(&Game<'a>, ActionId)>,
    ) -> impl Iterator<Item = Shown<'a>> {
        let model = self.model;
        every_luck(move |luck| {
            let mut luck =
                |stmt: &Stmt, odds: Odds| odds.likelier() == (!chances.contains(&stmt.id) || luck(stmt, odds));
            let Some((before, action)) = turn else {
                let game = Game::with_luck(model, &mut luck);
                return Shown { path: game.path().clone(), reply: game.opening().clone(), game, before: None };
            };
            let mut game = before.clone();
            let reply = game.play_with_luck(model.command(action), &mut luck);
            let mut path = game.path().clone();
            path.steps.extend(
                (reply.response != Response::Accepted)
                    .then(|| Step { command: model.command(action).into(), luck: reply.luck.clone() }),
            );
            Shown { path, game, reply, before: Some(before.state().clone()) }
        })
    }
}
