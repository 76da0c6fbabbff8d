//! Turns what the engine has proved to exist into a play on the reference interpreter.
//!
//! The engine says which states will do, `solve` finds a short way to one, and the last turn is then played out.
//! `None` means that there is no such play, which is to be expected of an over-approximation and is otherwise a bug.

use super::Checker;
use super::state_space::StateSpace;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::{Explorer, IDLE, Rules, Set};
use crate::model::interpreter::every_luck;
use crate::model::play::{Game, Path, Reply, Response, Step};
use crate::model::*;
use crate::questions::solve::{Goal, Question, Shortcuts, Verdict, solve_with};
use hashbrown::HashSet;

/// Enough trimming for a replay that anyone will read. One of hundreds of turns is left a little longer than it need be.
pub const TRIMMING: Threshold<u64> = Threshold { usual: 1 << 18, tiny: 1 << 4 };

const FOR_A_SEARCH: u64 = 1 << 26;
const UNLED: Threshold<u64> = Threshold { usual: 1 << 22, tiny: 1 << 7 };
/// Each takes a search of its own, so a longer route is followed several turns at a time.
const MOST_WAYPOINTS: usize = 128;

/// A play whose last turn is the one of interest, even if that turn was undone.
pub struct Shown<'m> {
    /// The game after it.
    pub game: Game<'m>,
    pub reply: Reply,
    /// The state before the last turn, and its action; `None` if it is all in `start`.
    pub turn: Option<(State, ActionId)>,
}

pub type Found<T> = Result<Option<T>, Stop>;

impl Shown<'_> {
    pub fn path(&self) -> Path {
        let mut path = self.game.path().clone();
        if let Some((_, action)) = self.turn.as_ref().filter(|_| self.reply.response != Response::Accepted) {
            path.steps.push(Step { command: self.game.model().command(*action).into(), luck: self.reply.luck.clone() });
        }
        path
    }
}

impl<'a> Checker<'a> {
    /// A short play to a state where `cond` holds. Unless it `may_fail`, no effort goes into proving that there is none.
    pub(super) fn play_to(&self, cond: Cond, may_fail: bool, budget: &Budget) -> Found<Game<'a>> {
        self.play_on(self.asked.from, cond, may_fail, budget)
    }

    fn play_on(&self, from: Option<&Game>, cond: Cond, may_fail: bool, budget: &Budget) -> Found<Game<'a>> {
        let question = Question { goal: Some(Goal(cond)), from, ..Question::default() };
        let shortcuts = Shortcuts { only_searches: !may_fail, trimming: TRIMMING.get() };
        let Ok(solution) = solve_with(self.model, &question, shortcuts, budget) else { return Ok(None) };
        match solution.verdict {
            Verdict::Unknown => Err(solution.stopped.unwrap_or(Stop::Work)),
            _ => Ok(solution.paths.first().map(|path| Game::after(self.model, path))),
        }
    }

    /// The same, where the engine has seen such a state.
    pub(super) fn play_within(&self, explorer: &Explorer, cond: Cond) -> Found<Game<'a>> {
        self.play_to(cond, explorer.over_approximates(), &explorer.spare().share(FOR_A_SEARCH))
    }

    /// A play into `set`, which `cube` describes from any part of it. A search is quicker and its play simpler, but where
    /// it loses its way among the numbers, the state space leads it turn by turn.
    fn play_by_cube(
        &self,
        space: &mut StateSpace,
        set: Set,
        cube: impl Fn(&mut Explorer, Set) -> Found<Cond>,
    ) -> Found<Game<'a>> {
        let (explorer, playing) = (&mut space.explorer, self.model.playing());
        let Some(goal) = cube(explorer, set)? else { return Ok(None) };
        let budget = explorer.spare();
        let unled = if explorer.over_approximates() { FOR_A_SEARCH } else { UNLED.get() };
        match self.play_to(Cond::all([goal, playing.clone()]), explorer.over_approximates(), &budget.share(unled)) {
            Err(Stop::Work) if !explorer.over_approximates() => {}
            found => return found,
        }
        let rules =
            space.real_turns.as_ref().map_or(Rules::TURNS, |lists| lists.each_ref().map(|list| Rules::Listed(list)));
        let route =
            explorer.route(rules, explorer.initial, None, |explorer, layer, _| explorer.intersection(layer, set))?;
        let (mut game, route) = (self.asked.from.cloned(), route.unwrap_or_default());
        for view in route.chunks(1 + route.len() / MOST_WAYPOINTS).filter_map(<[_]>::last) {
            let waypoint = Cond::all([explorer.cube_of(view), playing.clone()]);
            let Some(onward) = self.play_on(game.as_ref(), waypoint, false, &budget)? else { return Ok(None) };
            game = Some(onward);
        }
        let Some(game) = game else { return Ok(None) };
        let arrived = explorer.single(&explorer.view(game.state(), self.model.ending))?;
        let arrived = explorer.intersection(arrived, set)?;
        let Some(goal) = cube(explorer, arrived)? else { return Ok(None) };
        self.play_on(Some(&game), Cond::all([goal, playing]), false, &budget)
    }

    /// A play to a state of `set`, whose states have not ended, in which `also` holds.
    pub(super) fn play_into(&self, space: &mut StateSpace, set: Set, also: Cond) -> Found<Game<'a>> {
        let reachable = space.reachable;
        let game = self.play_by_cube(space, set, |explorer, part| {
            Ok(explorer.cube_in(part, reachable)?.map(|cube| Cond::all([cube, also.clone()])))
        })?;
        Ok(game.filter(|game| space.contains(set, game.state())))
    }

    /// A play whose last turn begins in `from`, and passes through `rule` into `to`, as `is_it` confirms.
    pub(super) fn play_through(
        &self,
        space: &mut StateSpace,
        mut rule: usize,
        (from, mut to): (Set, Set),
        is_it: impl Fn(&StateSpace, &Shown) -> bool,
    ) -> Found<Shown<'a>> {
        if space.explorer.system.phase_before(&space.explorer.system.rules[rule]) != IDLE {
            let just_before = space.explorer.step_back(Rules::Listed(&[rule]), to, space.reachable)?;
            to = space.on_the_way_to(just_before)?;
            if space.starts_in(to) {
                return self.play_out(space, None, is_it);
            }
            let Some(&first) = space.explorer.crossing(&space.commands(), from, to)?.first() else { return Ok(None) };
            rule = first;
        }
        let (before, reachable) = (space.explorer.step_back(Rules::Listed(&[rule]), to, from)?, space.reachable);
        let cube = |explorer: &mut Explorer, part| explorer.cube_before(rule, (part, before), reachable);
        let Some(game) = self.play_by_cube(space, before, cube)? else { return Ok(None) };
        // A mark that is probed on the side does not say whose turn it is in.
        let actions: Vec<ActionId> = match space.explorer.label(rule).action {
            Some(action) => vec![action],
            None => self.model.actions_here(game.state()).collect(),
        };
        for action in actions {
            if let Some(shown) = self.play_out(space, Some((&game, action)), &is_it)? {
                return Ok(Some(shown));
            }
        }
        Ok(None)
    }

    /// Plays one turn, or `start`, with each luck that matters until `is_it`.
    pub(super) fn play_out(
        &self,
        space: &StateSpace,
        turn: Option<(&Game<'a>, ActionId)>,
        is_it: impl Fn(&StateSpace, &Shown) -> bool,
    ) -> Found<Shown<'a>> {
        for shown in self.every_outcome(&space.task.chances(), turn) {
            space.explorer.budget.spend(self.model.vars.len())?;
            if is_it(space, &shown) {
                return Ok(Some(shown));
            }
        }
        Ok(None)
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
                return Shown { reply: game.opening().clone(), game, turn: None };
            };
            let mut game = before.clone();
            let reply = game.play_with_luck(model.command(action), &mut luck);
            Shown { game, reply, turn: Some((before.state().clone(), action)) }
        })
    }

    /// Plays a path that goes on from where the check begins. Only its last turn may be undone.
    pub(super) fn show(&self, path: &Path) -> Shown<'a> {
        let mut game = self.asked.from.cloned().unwrap_or_else(|| Game::new(self.model, &path.start_luck, 0));
        let Some((last, earlier)) = path.steps.split_last() else {
            return Shown { reply: game.opening().clone(), game, turn: None };
        };
        earlier.iter().for_each(|step| _ = game.play_step(step));
        let turn = self.model.action_for(&last.command, game.state()).map(|action| (game.state().clone(), action));
        Shown { reply: game.play_step(last), game, turn }
    }
}
