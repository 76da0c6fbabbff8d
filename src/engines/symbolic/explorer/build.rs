//! Makes an explorer: works out a task's rules, shrinks them, and lays them along the order of the variables.

use super::Explorer;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::control::capacity;
use crate::engines::symbolic::mdd::{Footprint, Mdd, footprint};
use crate::engines::symbolic::merge::{Merges, merge};
use crate::engines::symbolic::relation::{DONE, Direction, Link, LinkId, Links, Relations};
use crate::engines::symbolic::system::*;
use crate::engines::symbolic::{background, control, ground, order, shorthands};
use crate::model::program::*;
use hashbrown::{HashMap, HashSet};

use std::collections::BTreeSet;

/// Which reductions to apply. They are sound only for what *can* happen: see `merge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reductions {
    pub background: bool,
    pub merge: bool,
    pub shorthands: bool,
    /// Takes for reachable some states that are not: see `weakened`. That is sound only for what can*not* happen.
    pub over_approximate: bool,
    /// Folds the control and cuts the acts apart. No state of the story can then be found in a set, nor any turn.
    pub fold: bool,
    /// After folding, lifts a carry limit. That allows too much, so only [`Explorer::surely_back`] can say what can follow.
    pub lift_limit: bool,
}

impl Reductions {
    pub const ALL: Reductions = Reductions { background: true, merge: true, shorthands: true, ..Reductions::NONE };
    /// Keeps every state and every turn.
    pub const NONE: Reductions = Reductions {
        background: false,
        merge: false,
        shorthands: false,
        over_approximate: false,
        fold: false,
        lift_limit: false,
    };
}

/// Changes a system before it is merged and laid out.
pub type Preparation<'p> = &'p mut dyn FnMut(&mut System) -> Result<(), Stop>;

impl<'b> Explorer<'b> {
    pub fn new(task: &Task, reductions: Reductions, budget: Budget<'b>) -> Result<Explorer<'b>, Stop> {
        Explorer::prepared(task, reductions, &mut |_| Ok(()), budget)
    }

    pub fn prepared(
        task: &Task,
        reductions: Reductions,
        prepare: Preparation,
        budget: Budget<'b>,
    ) -> Result<Explorer<'b>, Stop> {
        const FIRST_QUEUE_LENGTH: Threshold = Threshold { usual: 4, tiny: 1 };
        let decoupled = if reductions.background { background::decoupled(task, &budget)? } else { None };
        let mut queue_length = FIRST_QUEUE_LENGTH.get();
        loop {
            let (mut system, stand_ins) =
                rules_of(decoupled.as_ref().unwrap_or(task), reductions.shorthands, queue_length, &budget)?;
            prepare(&mut system)?;
            if reductions.fold {
                control::fold(&mut system, task.signature, &budget)?;
            }
            let mut explorer =
                Explorer { stand_ins, ..Explorer::of(system, task.signature, reductions, budget.clone())? };
            if !explorer.overflows()? {
                return Ok(explorer);
            }
            queue_length *= 3;
        }
    }

    fn overflows(&mut self) -> Result<bool, Stop> {
        if !self.system.has_a_short_queue {
            return Ok(false);
        }
        let (reachable, full) = (self.reachable()?, self.rules_where(|label| label.events.contains(&Event::QueueFull)));
        Ok(!self.crossing(&full, reachable, reachable)?.is_empty())
    }

    /// Of the reductions, it heeds all but those that need the task.
    pub fn of(
        mut system: System,
        signature: &Signature,
        reductions: Reductions,
        budget: Budget<'b>,
    ) -> Result<Explorer<'b>, Stop> {
        let unmerged = if reductions.merge && !reductions.fold { system.rules.clone() } else { Vec::new() };
        let unmerged_bytes = if unmerged.is_empty() { 0 } else { system.bytes() };
        let merges = if reductions.merge { merge(&mut system, &budget)? } else { Merges::default() };

        let capacity = if reductions.lift_limit { capacity::lift(&mut system, signature, &budget)? } else { None };
        let acts = if reductions.fold { Some(control::Acts::split(&mut system, &budget)?) } else { None };
        let steps_to_save = (!reductions.over_approximate).then(|| budget.steps_left());
        let mut order = order::order(&system, signature.ending, steps_to_save);
        if let Some(acts) = acts {
            order.insert(0, acts.mark(&mut system));
        }
        let mut levels = vec![None; system.domains.len()];
        order.iter().enumerate().for_each(|(level, &var)| levels[var] = Some(level));
        let initial = &system.initial;
        system.rules.retain(|rule| {
            rule.clauses.iter().all(|clause| levels[clause.var].is_some() || clause.when.contains(initial[clause.var]))
        });
        let mut links = Links::default();
        let mut head = |rule: &Rule| linked(rule, &levels, order.len() - 1, &mut links);
        let heads = system.rules.iter().map(&mut head).collect();
        let of_play =
            system.rules.iter().filter(|rule| !system.label(rule).is_probe && rule.changes().next().is_some());
        let abstract_heads =
            reductions.over_approximate.then(|| of_play.map(|rule| head(&weakened(rule, &system))).collect());

        let budget = budget.beside(system.bytes() + unmerged_bytes);
        let mut mdd = Mdd::new();
        let initial = mdd.product(order.iter().map(|&var| Values::one(system.initial[var])), &budget)?;
        Ok(Explorer {
            system,
            budget,
            initial,
            reachable: None,
            capacity,
            stand_ins: BTreeSet::new(),
            unmerged,
            merges,
            mdd,
            order,
            levels,
            links,
            relations: [Direction::Forward, Direction::Backward]
                .map(|direction| Relations::new(direction, HashMap::new())),
            heads,
            abstract_heads,
        })
    }
}

fn rules_of(
    task: &Task,
    without_shorthands: bool,
    queue_length: usize,
    budget: &Budget,
) -> Result<(System, BTreeSet<ActionId>), Stop> {
    let mut spared = HashSet::new();
    loop {
        let apart = without_shorthands.then(|| shorthands::taken_apart(task, &spared)).flatten();
        let mut system = ground::ground(apart.as_ref().unwrap_or(task), queue_length, budget)?;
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
fn weakened(rule: &Rule, system: &System) -> Rule {
    let mut rule = rule.clone();
    if system.phase_before(&rule) == IDLE
        && rule.changes().all(|clause| clause.var != POSITION && clause.var != system.phase)
    {
        rule.clauses.retain(|clause| clause.change != Change::Keep || [POSITION, system.phase].contains(&clause.var));
    }
    rule
}

/// Adds a rule's links, and gives the top one.
fn linked(rule: &Rule, levels: &[Option<usize>], last_level: usize, links: &mut Links) -> LinkId {
    let mut bottom_first = Vec::from_iter(rule.clauses.iter().filter_map(|clause| Some((levels[clause.var]?, clause))));
    bottom_first.sort_by_key(|(level, _)| std::cmp::Reverse(*level));
    let of = |values: &Values| values.runs().iter().fold(0, |all, &(min, max)| all | footprint(min, max));
    let ends = match bottom_first.first() {
        Some((level, clause)) if *level == last_level => [of(&clause.when), of(&clause.after())],
        _ => [Footprint::MAX; 2],
    };
    // A rule that asks for nothing still needs a link to be known by.
    let anything = Clause { var: 0, when: Values::none().complement(), change: Change::Keep };
    if bottom_first.is_empty() {
        bottom_first.push((last_level, &anything));
    }
    let (mut rest, mut only_tests) = (DONE, true);
    for (level, Clause { when, change, .. }) in bottom_first {
        only_tests &= *change == Change::Keep;
        rest =
            links.insert_full(Link { level, when: when.clone(), change: *change, rest, only_tests, ends }).0 as LinkId;
    }
    rest
}
