//! Turns a route through a reduced task into a path through the story, by playing it on the reference interpreter.

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::engines::search::{Route, Space};
use crate::model::play::{Game, Path, Response};
use crate::model::*;
use hashbrown::HashSet;

pub struct Witness<'a> {
    model: &'a Model,
    goal: &'a Cond,
    from: Option<&'a Game<'a>>,
    /// The `chance` statements that the task kept. The rest have no bearing, and go their likelier way.
    chances: HashSet<StmtId>,
}

impl<'a> Witness<'a> {
    pub fn new(model: &'a Model, task: &Task<'a>, goal: &'a Cond, from: Option<&'a Game<'a>>) -> Witness<'a> {
        Witness { model, goal, from, chances: task.chances() }
    }

    /// The path, and the probability of the luck that the task kept.
    pub fn path(&self, space: &impl Space, route: &Route) -> Result<(Path, f64), Diagnostic> {
        // This repeats a small part of work that has been done, so it is allowed even when the time is up.
        let luck = route
            .likeliest_turns(space, &Budget::unlimited())
            .ok()
            .filter(|luck| !luck.is_empty())
            .ok_or_else(does_not_replay)?;
        let mut likelihood = 1.0;
        let begin = || Game::with_luck(self.model, &mut self.following(&luck[0].0, &mut likelihood));
        let mut game = self.from.cloned().unwrap_or_else(begin);
        for (&action, (luck, _)) in route.actions.iter().zip(&luck[1..]) {
            let reply = game.play_with_luck(self.model.command(action), &mut self.following(luck, &mut likelihood));
            if reply.response != Response::Accepted {
                return Err(does_not_replay());
            }
        }
        if self.goal.holds_in(game.state()) { Ok((game.path().clone(), likelihood)) } else { Err(does_not_replay()) }
    }

    fn following(&self, luck: &[bool], likelihood: &mut f64) -> impl FnMut(&Stmt, Odds) -> bool {
        let mut luck = luck.iter().copied();
        move |stmt, odds| match self.chances.contains(&stmt.id).then(|| luck.next()).flatten() {
            Some(lucky) => {
                *likelihood *= odds.of(lucky);
                lucky
            }
            None => odds.likelier(),
        }
    }
}

fn does_not_replay() -> Diagnostic {
    Diagnostic::error("a path was found that does not replay, which is a bug in nfg and not in the story")
        .help("please report it with the story; `--disable all` may get round it")
}

pub fn disagreement(about: &str) -> Diagnostic {
    Diagnostic::error(format!("two analyses disagree about {about}, which is a bug in nfg and not in the story"))
        .help("please report it with the story; `--disable all` may get round it")
}
