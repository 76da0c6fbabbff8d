//! Makes an explorer: works out a task's rules, shrinks them, and lays them along the order of the variables.

use super::Explorer;
use crate::budget::{Budget, Stop};
use crate::model::*;
use crate::symbolic::forest::{Forest, footprint};
use crate::symbolic::merge::{Merges, merge};
use crate::symbolic::sweep::{Link, LinkId};
use crate::symbolic::system::*;
use crate::symbolic::{background, ground, order, shorthands};
use hashbrown::HashSet;
use indexmap::IndexSet;
use std::collections::BTreeSet;

/// Which reductions to apply. They are sound only for what *can* happen: see `merge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shrink {
    pub background: bool,
    pub merge: bool,
    pub shorthands: bool,
    /// Takes for reachable some states that are not: see `loosened`.
    pub loose: bool,
}

impl Shrink {
    pub const ALL: Shrink = Shrink { background: true, merge: true, shorthands: true, loose: false };
    /// Keeps every state and every turn.
    pub const NONE: Shrink = Shrink { background: false, merge: false, shorthands: false, loose: false };
}

/// A limit, with the variables that were to blame if they are known.
#[derive(Clone, Debug)]
pub struct Stuck(pub Stop, pub Vec<VarId>);

impl From<Stop> for Stuck {
    fn from(stop: Stop) -> Stuck {
        Stuck(stop, Vec::new())
    }
}

impl<'b> Explorer<'b> {
    pub fn new(task: &Task, shrink: Shrink, mut budget: Budget<'b>) -> Result<Explorer<'b>, Stuck> {
        let mut queue_length = 4;
        loop {
            let mut explorer = Explorer::with_queue(task, shrink, queue_length, budget)?;
            match explorer.overflows() {
                Ok(false) => return Ok(explorer),
                Ok(true) => (queue_length, budget) = (3 * queue_length, explorer.budget),
                Err(stop) => return Err(Stuck(stop, explorer.heaviest())),
            }
        }
    }

    fn overflows(&mut self) -> Result<bool, Stop> {
        if !self.system.has_a_short_queue {
            return Ok(false);
        }
        let (reachable, full) = (self.reachable()?, self.rules_where(|label| label.events == [Event::QueueFull]));
        Ok(!self.crossing(&full, reachable, reachable)?.is_empty())
    }

    fn with_queue(task: &Task, shrink: Shrink, queue_length: usize, budget: Budget<'b>) -> Result<Explorer<'b>, Stuck> {
        let decoupled = if shrink.background { background::decoupled(task, &budget)? } else { None };
        let (mut system, stand_ins) =
            rules_of(decoupled.as_ref().unwrap_or(task), shrink.shorthands, queue_length, &budget)?;
        let unmerged = if shrink.merge { system.rules.clone() } else { Vec::new() };
        let merges = if shrink.merge { merge(&mut system, &budget)? } else { Merges::default() };

        let order = order::order(&system, task.model.ending, !shrink.loose);
        let mut levels = vec![None; system.domains.len()];
        order.iter().enumerate().for_each(|(level, &var)| levels[var] = Some(level));
        let initial = &system.initial;
        system.rules.retain(|rule| {
            rule.clauses.iter().all(|clause| levels[clause.var].is_some() || clause.when.contains(initial[clause.var]))
        });
        let mut links = IndexSet::new();
        let mut head = |rule: &Rule| {
            let mut bottom_first: Vec<(usize, &Clause)> =
                rule.clauses.iter().filter_map(|clause| Some((levels[clause.var]?, clause))).collect();
            bottom_first.sort_by_key(|(level, _)| std::cmp::Reverse(*level));
            let phases = [system.phase_before(rule), system.phase_after(rule)].map(footprint);
            let link = |rest, (level, clause): (usize, &Clause)| {
                Some(
                    links.insert_full(Link { level, when: clause.when.clone(), change: clause.change, rest, phases }).0
                        as LinkId,
                )
            };
            bottom_first.into_iter().fold(None, link).unwrap_or_default()
        };
        let heads = system.rules.iter().map(&mut head).collect();
        let of_play =
            system.rules.iter().filter(|rule| !system.label(rule).is_probe && rule.changes().next().is_some());
        let loose_heads = shrink.loose.then(|| of_play.map(|rule| head(&loosened(rule, &system))).collect());

        let budget = budget.beside(system.bytes() + unmerged.len() * 2 * size_of::<Rule>());
        let mut forest = Forest::new();
        let initial = forest.single(order.iter().map(|&var| system.initial[var]), &budget)?;
        Ok(Explorer {
            system,
            budget,
            initial,
            reachable: None,
            stand_ins,
            unmerged,
            merges,
            forest,
            order,
            levels,
            links,
            heads,
            loose_heads,
        })
    }
}

fn rules_of(
    task: &Task,
    without_shorthands: bool,
    queue_length: usize,
    budget: &Budget,
) -> Result<(System, BTreeSet<ActionId>), Stuck> {
    let mut spared = HashSet::new();
    loop {
        let apart = without_shorthands.then(|| shorthands::taken_apart(task, &spared)).flatten();
        let mut system = ground::ground(apart.as_ref().unwrap_or(task), queue_length, budget)
            .map_err(|(stop, var)| Stuck(stop, var.into_iter().collect()))?;
        match apart.map_or(Ok(BTreeSet::new()), |_| shorthands::settle(&mut system)) {
            Ok(stand_ins) => return Ok((system, stand_ins)),
            Err(unmatched) => spared.extend(unmatched),
        }
    }
}

/// A whole turn that is no walk, without its tests of what it does not change.
///
/// What makes the reachable states of a large story hard to hold is which puzzle had to come before which. Without that
/// they are a simple set with too much in it. Going backward from the win needs none of it, and stays exact.
fn loosened(rule: &Rule, system: &System) -> Rule {
    let mut rule = rule.clone();
    if system.phase_before(&rule) == IDLE
        && rule.changes().all(|clause| clause.var != YOU && clause.var != system.phase)
    {
        rule.clauses.retain(|clause| clause.change != Change::Keep || [YOU, system.phase].contains(&clause.var));
    }
    rule
}
