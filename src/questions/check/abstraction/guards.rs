//! Shows that a counter cannot overflow, by looking at it alone with what its additions use up.
//!
//! A score that no condition reads still matters while adding to it might fault. Once that is ruled out, the score and
//! all that keeps it can be left out of every other question.

use super::Widening;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::{self, Change, Event, Explorer, Label, Reductions, System, prune};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::obligation::{Ledger, Obligation};
use hashbrown::HashSet;
use indexmap::IndexMap;

/// The task without the guards that never fault, which it proves so.
pub fn lean_task<'a>(
    checker: &Checker<'a>,
    watch: Watch,
    ledger: &mut Ledger,
    budget: &Budget,
) -> Result<Task<'a>, Stop> {
    const STEPS: u64 = 1 << 23;
    let redundant = match checker.redundant_guards.get() {
        Some(known) => known,
        None => {
            let found = budget.attempt(STEPS, |share| redundant_guards(checker, share))?;
            checker.redundant_guards.get_or_init(|| found.unwrap_or_default())
        }
    };
    ledger.prove_the_rest(|own| matches!(own, Obligation::Safe(site) if redundant.contains(&site)));
    let is_needed =
        |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Guard(_, Failure::Fault(_))) || !redundant.contains(&stmt.site);
    Ok(checker.task(watch).rewritten(|block| filtered(block, &is_needed)))
}

/// The sites of guards that never fault, even if timers and threads are held back.
fn redundant_guards(checker: &Checker, budget: &Budget) -> Result<HashSet<Site>, Stop> {
    let (suspects, mut redundant) = (&checker.suspects, HashSet::new());
    let task = checker.sliced(&suspects.optional(&checker.task(Watch::Nothing), &suspects.holdable), budget)?;
    let (mut counters, mut doubted): (IndexMap<VarId, Vec<Site>>, HashSet<Site>) = Default::default();
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| match stmt.kind {
            StmtKind::Guard(_, Failure::Fault(Fault::OutOfBounds(var))) => {
                counters.entry(var).or_default().push(stmt.site)
            }
            StmtKind::Guard(_, Failure::Fault(_)) => _ = doubted.insert(stmt.site),
            _ => {}
        });
    }
    if counters.is_empty() {
        return Ok(redundant);
    }
    let whole = symbolic::rules(&task, budget)?;
    let widened = Widening::Renewables.vars(checker, &task);
    let is_spent = spent_for_good(&whole);
    for (counter, sites) in counters {
        budget.spend(whole.rules.len())?;
        let mut is_kept = vec![false; whole.domains.len()];
        is_kept[counter] = true;
        for rule in whole.rules.iter().filter(|rule| rule.changes().any(|clause| clause.var == counter)) {
            rule.changes().for_each(|clause| {
                is_kept[clause.var] |= clause.var != whole.phase && is_spent(clause.var, clause.change)
            });
        }
        let site_of = |label: &Label| {
            label.events.iter().find_map(|event| if let Event::Fault(site) = event { Some(*site) } else { None })
        };
        let is_watched = |label: &Label| site_of(label).is_some_and(|site| sites.contains(&site));
        let mut system = whole.clone();
        prune::keep_only(&mut system, &is_kept, &is_watched);
        system.widened = widened.clone();
        let mut explorer = Explorer::of(system, task.signature, Reductions::NONE, budget.clone())?;
        let (reachable, faults) = (explorer.reachable()?, explorer.rules_where(is_watched));
        let faulting = explorer.crossing(&faults, reachable, reachable)?;
        doubted.extend(faulting.into_iter().filter_map(|rule| site_of(explorer.label(rule))));
        redundant.extend(sites);
    }
    Ok(redundant.difference(&doubted).copied().collect())
}

/// Tells whether a change gives a variable a value that no rule takes it from.
fn spent_for_good(system: &System) -> impl Fn(VarId, Change) -> bool {
    let mut left = vec![Values::none(); system.domains.len()];
    for clause in system.rules.iter().flat_map(|rule| rule.changes()) {
        let from = if let Change::To(new) = clause.change {
            clause.when.without(&Values::one(new))
        } else {
            clause.when.clone()
        };
        left[clause.var] = left[clause.var].union(&from);
    }
    move |var, change| matches!(change, Change::To(new) if !left[var].contains(new))
}
