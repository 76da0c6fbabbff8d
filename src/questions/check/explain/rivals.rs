//! One coin for two tolls: steps that every win needs, and that each use up the same thing.

use crate::base::budget::{Budget, Stop};
use crate::base::words;
use crate::engines::dataflow::{self, Evaluator, Facts, Needs, Post, Reach};
use crate::model::*;
use crate::questions::check::Checker;
use std::collections::BTreeMap;

pub fn find(checker: &Checker, budget: &Budget) -> Result<Option<String>, Stop> {
    const MOST_TRIED: usize = 60;
    let model = checker.model;
    let (task, _) = dataflow::winning_set(checker.task(Watch::Nothing), false, budget)?;
    let seems_winnable = |task: &Task| {
        Ok(Evaluator::new(&Reach::of(task, budget)?.domains).test(&Facts::default(), &task.goal).can_hold)
    };
    if !seems_winnable(&task)? {
        return Ok(None);
    }
    // Locations come first in this order, and make the likelier story.
    let mut spenders: BTreeMap<VarId, Vec<usize>> = BTreeMap::new();
    for (index, candidate) in task.moves.iter().enumerate() {
        spent_by(&task, candidate).into_iter().for_each(|var| spenders.entry(var).or_default().push(index));
    }
    let mut tried = 0;
    for (var, spenders) in spenders.into_iter().filter(|(_, spenders)| spenders.len() >= 2) {
        let mut needed = Vec::new();
        for index in spenders.into_iter().take(MOST_TRIED - tried) {
            tried += 1;
            let mut without = task.clone();
            let action = without.moves.remove(index).action;
            if !seems_winnable(&without)? {
                needed.push(format!("`{}`", model.command(action)));
            }
        }
        if needed.len() >= 2 {
            let verb = if model.vars[var].kind == VarKind::Location { "uses up" } else { "spends" };
            return Ok(Some(format!(
                "every win needs {}, and each {verb} `{}`",
                words::short_list(&needed, 4, "and"),
                model.vars[var].name
            )));
        }
    }
    Ok(None)
}

/// The things that a move takes out of the player's hands and the counters that it lowers, if it does more besides.
fn spent_by(task: &Task, candidate: &Move) -> Vec<VarId> {
    let (eval, mut written) = (Evaluator::new(&task.domains), task.writes(&candidate.body));
    let Some(before) = Needs::of(task, candidate).to_change_anything.filter(|_| written.len() >= 2) else {
        return Vec::new();
    };
    let Some(after) = Post::new(eval).of(task, &candidate.body, before.clone()) else { return Vec::new() };
    written.retain(|&var| {
        let (was, is) = (eval.get(&before, var), eval.get(&after, var));
        match task.signature.roles[var] {
            Role::Place => {
                var != YOU && was.only() == Some(YOU as Value) && is.only().is_some_and(|room| room != YOU as Value)
            }
            Role::Resource => is.bounds().zip(was.bounds()).is_some_and(|(is, was)| is.0 < was.0 && is.1 < was.1),
            _ => false,
        }
    });
    written
}
