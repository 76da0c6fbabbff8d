//! Turns a route through a reduced task into a path through the story, by playing it on the reference interpreter.

use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::model::*;
use crate::play::{Game, Path, Response};
use crate::search::{Route, Space};
use hashbrown::HashSet;

pub struct Witness<'a> {
    model: &'a Model,
    goal: &'a Cond,
    from: Option<&'a Game<'a>>,
    /// The `chance` statements that the task kept. The rest have no bearing, and go their likelier way.
    chances: HashSet<StmtId>,
}

impl<'a> Witness<'a> {
    pub fn new(task: &Task<'a>, goal: &'a Cond, from: Option<&'a Game<'a>>) -> Witness<'a> {
        Witness { model: task.model, goal, from, chances: task.chances() }
    }

    pub fn path(&self, space: &impl Space, route: &Route) -> Result<Path, Diagnostic> {
        self.game(space, route).map(|game| game.path().clone())
    }

    pub fn game(&self, space: &impl Space, route: &Route) -> Result<Game<'a>, Diagnostic> {
        // This repeats a small part of work that has been done, so it is allowed even when the time is up.
        let luck =
            route.luck(space, &Budget::unlimited()).ok().filter(|luck| !luck.is_empty()).ok_or_else(does_not_replay)?;
        let mut game = self.from.cloned().unwrap_or_else(|| Game::with_luck(self.model, &mut self.following(&luck[0])));
        for (&action, luck) in route.actions.iter().zip(&luck[1..]) {
            if game.play_with_luck(self.model.command(action), &mut self.following(luck)).response != Response::Accepted
            {
                return Err(does_not_replay());
            }
        }
        if self.goal.holds_in(game.state()) { Ok(game) } else { Err(does_not_replay()) }
    }

    fn following(&self, luck: &[bool]) -> impl FnMut(&Stmt, u8) -> bool {
        let mut luck = luck.iter().copied();
        move |stmt, percent| self.chances.contains(&stmt.id).then(|| luck.next()).flatten().unwrap_or(percent >= 50)
    }
}

fn does_not_replay() -> Diagnostic {
    Diagnostic::error("a path was found that does not replay, which is a bug in nfg and not in the story")
        .help("please report it with the story; `--disable all` may get round it")
}
