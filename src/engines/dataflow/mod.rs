//! The passes that shrink a [`Task`] before it is searched. Each file says which questions its pass is sound for.

mod facts;
mod fold;
mod post;
mod pre;
mod reach;
mod relevance;
mod setbacks;
mod solver;

mod waits;

pub use facts::{Evaluator, Facts, Outcomes, total};
pub use fold::{fold, simplified, simplified_expr};
pub use post::{Post, on_trying};
pub use pre::Needs;
pub use reach::Reach;
pub use relevance::{Keep, Relevance, retain_by};
pub use solver::{Backward, backward};

pub use waits::Waits;

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::*;

/// Which reductions and heuristics to use. They change the time, never the verdict or the shortest paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes {
    /// Tries a command only where its pre-conditions hold, and drops the tests that post-conditions settle.
    pub conditions: bool,
    /// Tries a command only where it can change something.
    pub accurate_match: bool,
    /// Leaves out the commands that never help.
    pub winning_set: bool,
    /// Leaves out the states, counters and locations that never matter.
    pub useless_objects: bool,
    /// Heads for the goal instead of searching outwards evenly.
    pub heuristic: bool,
}

impl Passes {
    /// Everything on, which is the default.
    pub const ALL: Passes =
        Passes { conditions: true, accurate_match: true, winning_set: true, useless_objects: true, heuristic: true };
    /// The plain search.
    pub const NONE: Passes = Passes {
        conditions: false,
        accurate_match: false,
        winning_set: false,
        useless_objects: false,
        heuristic: false,
    };
}

impl Default for Passes {
    fn default() -> Passes {
        Passes::ALL
    }
}

/// Applies `passes`. With `every_path`, each shortest path survives, and not just one of them.
pub fn reduce<'m>(mut task: Task<'m>, passes: Passes, every_path: bool, budget: &Budget) -> Result<Task<'m>, Stop> {
    if passes.winning_set {
        task = winning_set(task, every_path, budget)?.0;
    } else if passes.conditions || passes.useless_objects {
        task = folded(&task, budget)?;
    }
    if passes.useless_objects {
        task = Relevance::of(&task, Keep::AllMoves, budget)?.slice(&task);
    }
    if passes.conditions || passes.accurate_match {
        add_needs(&mut task, passes.accurate_match, every_path, budget)?;
    }
    Ok(task)
}

/// As much of [`reduce`] as holds from any state within a folded task's domains. It is also far quicker.
pub fn focused<'m>(task: &Task<'m>, budget: &Budget) -> Result<Task<'m>, Stop> {
    let task = purposeful(task, budget)?;
    let mut task = Relevance::of(&task, Keep::AllMoves, budget)?.slice(&task);
    add_needs(&mut task, true, false, budget).map(|()| task)
}

fn add_needs(task: &mut Task, accurate_match: bool, every_path: bool, budget: &Budget) -> Result<(), Stop> {
    let (waits, mut moves) = (Waits::of(task, |_| true), Vec::new());
    for (index, candidate) in task.moves.iter().enumerate() {
        budget.tick()?;
        let needs = Needs::of(task, candidate);
        let must_change = accurate_match && !waits.may_need(task, index, every_path);
        if let Some(needs) = if must_change { needs.to_change_anything } else { needs.to_be_accepted } {
            moves.push(Move { needs: Evaluator::new(&task.domains).informative(&needs), ..candidate.clone() });
        }
    }
    task.moves = moves;
    Ok(())
}

/// The task without the tests whose answers are known.
pub fn folded<'m>(task: &Task<'m>, budget: &Budget) -> Result<Task<'m>, Stop> {
    Ok(fold(task, &Reach::of(task, budget)?))
}

/// The task with every move, and only the variables that its goal, its probes and what it watches depend on.
/// Each turn of the story is a turn of this and the other way round, so it is sound for any question about those.
pub fn sliced<'m>(task: &Task<'m>, budget: &Budget) -> Result<Task<'m>, Stop> {
    let task = folded(task, budget)?;
    Ok(Relevance::of(&task, Keep::AllMoves, budget)?.slice(&task))
}

/// Why an action is not in the winning set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Useless {
    /// No play gets it accepted.
    Impossible,
    /// Only plays that have taken some other useless action do.
    NeedsUseless,
    /// It changes nothing that the goal depends on.
    NoBearing,
    /// It can only leave the player worse off.
    Setback,
}

/// Drops the moves that never help, and says why for each. Dropping some can show others up, so it repeats.
pub fn winning_set<'m>(
    mut task: Task<'m>,
    every_path: bool,
    budget: &Budget,
) -> Result<(Task<'m>, Vec<(ActionId, Useless)>), Stop> {
    const MOST_ROUNDS: Threshold = Threshold { usual: 6, tiny: 1 };
    let mut dropped = Vec::new();
    let mut keep_only = |task: &mut Task, kept: &[bool], reason: Useless| {
        dropped.extend(
            task.moves.iter().zip(kept).filter(|(_, kept)| !**kept).map(|(candidate, _)| (candidate.action, reason)),
        );
        retain_by(&mut task.moves, kept);
        kept.contains(&false)
    };
    for round in 0..MOST_ROUNDS.get() {
        let reach = Reach::of(&task, budget)?;
        keep_only(&mut task, &reach.can_finish, if round == 0 { Useless::Impossible } else { Useless::NeedsUseless });
        task = fold(&task, &reach);

        let relevance = Relevance::of(&task, if every_path { Keep::EveryPath } else { Keep::Needed }, budget)?;
        let sliced = relevance.slice(&task);
        let mut shrank = keep_only(&mut task, &relevance.moves, Useless::NoBearing);
        shrank |= keep_only(&mut task, &may_help(&sliced, every_path, budget)?, Useless::Setback);
        if !shrank {
            break;
        }
    }
    Ok((task, dropped))
}

/// For each move of a sliced task, whether it is anything but a setback.
fn may_help(sliced: &Task, every_path: bool, budget: &Budget) -> Result<Vec<bool>, Stop> {
    let waits = Waits::of(sliced, |_| true);
    if waits.time_matters && (every_path || !waits.uncovered.is_empty()) {
        return Ok(vec![true; sliced.moves.len()]);
    }
    Ok(setbacks::setbacks(sliced, budget)?.into_iter().map(|is_setback| !is_setback).collect())
}

/// The task without the moves that never help to reach its goal or a probe. Unlike the winning set, this holds from any
/// state within the task's domains, however it came about.
pub fn purposeful<'m>(task: &Task<'m>, budget: &Budget) -> Result<Task<'m>, Stop> {
    let (relevance, mut kept) = (Relevance::of(task, Keep::Needed, budget)?, task.clone());
    retain_by(&mut kept.moves, &relevance.moves);
    retain_by(&mut kept.moves, &may_help(&relevance.slice(task), false, budget)?);
    Ok(kept)
}
