//! How much time a deadline leaves to spare.

use crate::base::budget::{Budget, Stop};
use crate::base::words::counted;
use crate::model::interpreter::WhatIf;
use crate::model::play::Game;
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::blame::Suspect;
use crate::questions::check::oracle::{Oracle, Standing};
use crate::questions::check::witness::Shown;

const STEPS_FOR_A_SEARCH: u64 = 1 << 21;
const STEPS_IN_ALL: u64 = 1 << 23;
const MOST_TURNS: usize = 10_000;

/// The turns that can be let pass from where the replay last started the clock, or else from its beginning.
pub fn of(checker: &Checker, oracle: &mut Oracle, suspect: Suspect, shown: &Shown, budget: &Budget) -> Option<String> {
    let (model, clock, path) = (checker.model, checker.suspects.clock(suspect)?, shown.game.path());
    let mut game = checker.asked.from.cloned().unwrap_or_else(|| Game::new(model, &path.start_luck, 0));
    let (mut state, mut starter) = (game.state().clone(), None);
    for step in path.steps.get(game.path().steps.len()..path.steps.len().saturating_sub(1))? {
        let was_running = clock.is_running(game.state());
        game.play_step(step);
        if !was_running && clock.is_running(game.state()) {
            (state, starter) = (game.state().clone(), Some(&step.command));
        }
    }
    let (chances, mut has_luck) = (oracle.task.chances(), false);
    let mut luck = |stmt: &Stmt, odds: Odds| {
        has_luck |= chances.contains(&stmt.id);
        odds.likelier()
    };
    let idle = |state: &State| model.piece(state, &model.after_turn, WhatIf::default(), &mut luck);
    let waiting = std::iter::successors(Some(state), idle).take_while(|state| state[model.ending] == PLAYING);
    let states: Vec<State> = waiting.take(MOST_TURNS).collect();

    let (mut spare, mut too_many, mut is_exact) = (0, states.len(), states.len() < MOST_TURNS);
    let budget = &budget.share(STEPS_IN_ALL);
    while spare + 1 < too_many {
        let middle = spare.midpoint(too_many);
        match oracle.standing(&states[middle], STEPS_FOR_A_SEARCH, budget) {
            Ok(Standing::Winnable(_)) => spare = middle,
            Ok(standing) => (too_many, is_exact) = (middle, matches!(standing, Standing::Dead)),
            Err(stop) => (too_many, is_exact) = (if stop == Stop::Work { middle } else { spare }, false),
        }
    }
    let when = match (starter, checker.asked.from) {
        (Some(command), _) => format!("after `{command}` in the replay"),
        (None, Some(_)) => "from here".into(),
        (None, None) => "from the start".into(),
    };
    let when = if has_luck { format!("{when}, if luck goes its likelier way") } else { when };
    match (spare, is_exact) {
        (0, true) => Some(format!("{when}, there is no time to spare")),
        (0, false) => None,
        _ => Some(format!(
            "{when}, a player has {}{} to spare",
            if is_exact { "" } else { "at least " },
            counted(spare, "turn")
        )),
    }
}
