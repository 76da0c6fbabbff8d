//! The simulated player, who types commands at the real story.
//!
//! It picks an open plot point at random, by the hints, and walks there. Unlike the director's model of it, it stops for any
//! point that it passes, and then keeps to its goal. Where no point is near, it follows the solver towards a win.

use super::ways::{Approach, Atlas};
use super::world::World;
use crate::base::budget::Budget;
use crate::base::words::grouped;
use crate::engines::search::Key;
use crate::model::play::{Game, Response};
use crate::model::*;
use crate::questions::solve::{self, Question, Shortcuts, Verdict};
use hashbrown::HashMap;

pub const MOST_TURNS: usize = 2000;

/// Why a simulated play did not come to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unfinished {
    /// It is proved that no win was left.
    DeadEnd,
    /// The solver found no win in its share of the work.
    NoWayFound,
    /// The player gave up after 2,000 turns.
    TooLong,
}

impl std::fmt::Display for Unfinished {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unfinished::DeadEnd => f.write_str("the player came to where no win is left, as `nfg check` will show"),
            Unfinished::NoWayFound => f.write_str("the player found no way on, though there may be one"),
            Unfinished::TooLong => write!(f, "the player gave up after {} turns", grouped(MOST_TURNS)),
        }
    }
}

/// The commands of a win, the last first.
type Route = Vec<String>;

/// What is kept from play to play. It changes only the time.
#[derive(Default)]
pub struct Memory {
    atlas: Atlas,
    routes: HashMap<State, Result<Route, Unfinished>>,
}

pub struct Player<'p, 'm> {
    world: &'p World<'m>,
    memory: &'p mut Memory,
    dice: fastrand::Rng,
    goal: Option<Option<PointId>>,
    /// Whether it has left the room where it chose its goal.
    has_set_out: bool,
    route: Route,
}

impl<'p, 'm> Player<'p, 'm> {
    pub fn new(world: &'p World<'m>, memory: &'p mut Memory, dice: fastrand::Rng) -> Player<'p, 'm> {
        const MOST_ROUTES: usize = 10_000;
        memory.atlas.begin_a_decision();
        if memory.routes.len() > MOST_ROUTES {
            memory.routes.clear();
        }
        Player { world, memory, dice, goal: None, has_set_out: false, route: Route::new() }
    }

    pub fn take_turn(
        &mut self,
        game: &mut Game,
        happened: Points,
        hinted: Points,
        budget: &Budget,
    ) -> Result<(), Unfinished> {
        let (state, room): (Key, _) = (self.world.pack(game.state()), game.state()[YOU]);
        let ways = self.memory.atlas.ways(self.world, &state, happened, &Budget::unlimited()).unwrap_or_default();
        match self.choose(&ways, hinted) {
            Some(way) => {
                self.route.clear();
                game.play_command(self.world.model.command(way.first));
            }
            None => self.follow_the_solver(game, budget)?,
        }
        self.has_set_out |= game.state()[YOU] != room;
        Ok(())
    }

    fn choose<'w>(&mut self, ways: &'w [Approach], hinted: Points) -> Option<&'w Approach> {
        let Some(way) = ways.iter().find(|way| Some(way.goal) == self.goal) else {
            let mut left = self.dice.f64() * ways.iter().map(|way| way.weight(hinted)).sum::<f64>();
            let is_drawn = |way: &&Approach| {
                left -= way.weight(hinted);
                left < 0.0
            };
            let way = ways.iter().find(is_drawn)?;
            (self.goal, self.has_set_out) = (Some(way.goal), false);
            return Some(way);
        };
        ways.iter().find(|near| near.walk == 0 && way.walk > 0 && self.has_set_out).or(Some(way))
    }

    /// It keeps to a route until luck or the director has a command of it refused.
    fn follow_the_solver(&mut self, game: &mut Game, budget: &Budget) -> Result<(), Unfinished> {
        if self.route.pop().is_some_and(|command| game.play_command(&command).response == Response::Accepted) {
            return Ok(());
        }
        self.route = self.memory.routes.entry(game.state().clone()).or_insert_with(|| route(game, budget)).clone()?;
        self.route.pop().inspect(|command| _ = game.play_command(command));
        Ok(())
    }
}

fn route(game: &Game, budget: &Budget) -> Result<Route, Unfinished> {
    const STEPS: u64 = 1 << 26;
    const SHORTCUTS: Shortcuts = Shortcuts { trimming: 1 << 20, ..Shortcuts::NONE };
    let question = Question { from: Some(game), ..Question::default() };
    let solution = solve::solve_with(game.model(), &question, SHORTCUTS, &budget.share(STEPS)).unwrap_or_default();
    match solution.paths.first() {
        Some(win) => Ok(win.steps[solution.given_turns..].iter().rev().map(|step| step.command.clone()).collect()),
        None if solution.verdict == Verdict::Unwinnable => Err(Unfinished::DeadEnd),
        None => Err(Unfinished::NoWayFound),
    }
}
