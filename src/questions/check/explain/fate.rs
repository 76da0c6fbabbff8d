//! What becomes of a player who can no longer win.

use crate::base::budget::{Budget, Stop};
use crate::base::words::counted;
use crate::engines::dataflow::{Evaluator, Facts, Post, Waits};
use crate::engines::search::{Packed, Space, Turns};
use crate::model::*;
use hashbrown::HashMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Wanders,
    /// Within this many turns the player has lost, or has run out of commands, or either.
    Ends {
        turns: usize,
        may_lose: bool,
        may_stick: bool,
    },
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Fate::Ends { turns, may_lose, may_stick } = *self else {
            return write!(f, "the player can then wander for ever");
        };
        let what = match (may_lose, may_stick) {
            _ if turns == 0 => return write!(f, "no command that takes a turn is then accepted"),
            (true, true) => "lose or run out of commands",
            (true, false) => "lose",
            (false, _) => "run out of commands",
        };
        write!(f, "the player is then sure to {what} within {}", counted(turns, "turn"))
    }
}

/// `task` must have every move, and `state` must be dead.
pub fn of(task: &Task, state: &State, budget: &Budget) -> Result<Option<Fate>, Stop> {
    let seen_by_task = state.iter().zip(&task.domains).map(|(&value, domain)| domain.only().unwrap_or(value)).collect();
    let task = task.clone().from_state(seen_by_task).without_glances();
    Ok(match by_listing(&task, budget)? {
        None if task.moves.iter().all(|candidate| candidate.takes_time) => by_the_clock(&task, budget)?,
        fate => fate,
    })
}

/// Looks depth first for a loop; if there is none, that has measured the longest play.
fn by_listing(task: &Task, budget: &Budget) -> Result<Option<Fate>, Stop> {
    const MOST_STATES: usize = 5_000;
    let (space, mut turns) = (Packed::new(task), Turns::default());
    space.begin(&mut turns, budget)?;
    // The longest play from each state; `None` while it is on the path.
    let mut longest: HashMap<Box<[u64]>, Option<usize>> = HashMap::new();
    let mut stack: Vec<(Box<[u64]>, bool)> = turns.iter().map(|turn| (turn.state.into(), false)).collect();
    let (mut may_lose, mut may_stick, mut last) = (false, false, 0);
    while let Some((state, is_explored)) = stack.pop() {
        if !is_explored && longest.contains_key(&state) {
            continue;
        }
        space.turns(&state, None, &mut turns, budget)?;
        if is_explored {
            last = turns.iter().filter_map(|turn| longest[turn.state]).max().map_or(0, |after| after + 1);
            may_lose |= space.value(&state, task.signature.ending) == LOST;
            may_stick |= last == 0 && space.value(&state, task.signature.ending) == PLAYING;
            longest.insert(state, Some(last));
            continue;
        }
        longest.insert(state.clone(), None);
        if turns.iter().any(|turn| longest.get(turn.state) == Some(&None)) {
            return Ok(Some(Fate::Wanders));
        } else if longest.len() > MOST_STATES {
            return Ok(None);
        }
        stack.push((state, true));
        stack.extend(turns.iter().map(|turn| (turn.state.into(), false)));
    }
    Ok(Some(Fate::Ends { turns: last, may_lose, may_stick }))
}

/// Runs the timers and threads alone, forgetting each turn all that a move could have changed.
fn by_the_clock(task: &Task, budget: &Budget) -> Result<Option<Fate>, Stop> {
    const MOST_TURNS: usize = 100_000;
    let (eval, playing) = (Evaluator::new(&task.domains), task.signature.playing());
    let mut moves_write: Vec<VarId> = task.moves.iter().flat_map(|candidate| task.writes(&candidate.body)).collect();
    moves_write.sort_unstable();
    moves_write.dedup();
    let may_stick = !Waits::has_one_everywhere(task);
    let mut facts = task
        .reads(&task.after_turn)
        .into_iter()
        .fold(Facts::default(), |facts, var| facts.with(var, Values::one(task.initial[var])));
    for turns in 1..=MOST_TURNS {
        budget.spend(moves_write.len())?;
        moves_write.iter().for_each(|&var| _ = facts.forget(var));
        let before = facts.with(task.signature.ending, Values::one(PLAYING));
        match Post::new(eval)
            .of(task, &task.after_turn, before.clone())
            .and_then(|after| eval.assume(after, &playing, true))
        {
            None => return Ok(Some(Fate::Ends { turns, may_lose: true, may_stick })),
            Some(after) if after == before => break,
            Some(after) => facts = after,
        }
    }
    Ok(None)
}
