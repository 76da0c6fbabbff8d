//! Takes tests out of a system.

use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::model::program::*;
use hashbrown::DefaultHashBuilder;
use indexmap::{IndexMap, IndexSet};

/// Joins the rules that differ only in the values that they allow one variable.
pub fn coalesce(system: &mut System, budget: &Budget) -> Result<(), Stop> {
    type Effects = (u32, Vec<(VarId, Change)>);
    let mut alike: IndexMap<Effects, Vec<Rule>, DefaultHashBuilder> = IndexMap::default();
    for rule in std::mem::take(&mut system.rules) {
        let changes = rule.changes().map(|clause| (clause.var, clause.change)).collect();
        alike.entry((rule.label, changes)).or_default().push(rule);
    }
    for mut rules in alike.into_values() {
        let vars: IndexSet<VarId> = rules.iter().flat_map(|rule| &rule.clauses).map(|clause| clause.var).collect();
        for var in vars.into_iter().rev().filter(|&var| var != system.phase) {
            if rules.len() > 1 {
                budget.spend(rules.len())?;
                rules = joined_on(var, rules, system);
            }
        }
        system.rules.extend(rules);
    }
    Ok(())
}

fn joined_on(var: VarId, rules: Vec<Rule>, system: &System) -> Vec<Rule> {
    let mut allowed: IndexMap<Rule, Values, DefaultHashBuilder> = IndexMap::default();
    for mut rule in rules {
        let when =
            rule.clauses.iter_mut().find(|clause| clause.var == var).map(|clause| std::mem::take(&mut clause.when));
        let so_far = allowed.entry(rule).or_default();
        *so_far = so_far.union(&when.unwrap_or_default());
    }
    let joined = |(mut rule, when): (Rule, Values)| {
        rule.clauses.iter_mut().filter(|clause| clause.var == var).for_each(|clause| clause.when = when.clone());
        rule.tidy(&system.domains, system.phase).then_some(rule)
    };
    allowed.into_iter().filter_map(joined).collect()
}

/// Whether, wherever some clauses allow, one of `ways` applies.
pub fn is_covered(mut clauses: Vec<Clause>, ways: &[&Rule], system: &System, budget: &Budget) -> Result<bool, Stop> {
    let allowed = |clauses: &[Clause], var: VarId| {
        clauses.iter().find(|clause| clause.var == var).map_or(&system.domains[var], |clause| &clause.when).clone()
    };
    budget.spend(1 + ways.len() / 4)?;
    let overlaps = |way: &&Rule| way.clauses.iter().all(|clause| allowed(&clauses, clause.var).overlaps(&clause.when));
    let ways = Vec::from_iter(ways.iter().copied().filter(overlaps));
    let Some((first, others)) = ways.split_first() else { return Ok(false) };
    // What the first way leaves out is cut into boxes, one for each of its tests.
    for Clause { var, when, .. } in &first.clauses {
        let values = allowed(&clauses, *var);
        let [inside, outside] = [values.intersection(when), values.without(when)].map(|when| Clause {
            var: *var,
            when,
            change: Change::Keep,
        });
        clauses.retain(|clause| clause.var != *var);
        if !outside.when.is_empty() && !is_covered([&clauses[..], &[outside]].concat(), others, system, budget)? {
            return Ok(false);
        }
        clauses.push(inside);
    }
    Ok(true)
}

/// Takes every test of the other variables to pass. That allows all that could happen before, and in general more.
pub fn keep_only(system: &mut System, is_kept: &[bool], is_watched: &dyn Fn(&Label) -> bool) {
    let mut rules: IndexSet<Rule, DefaultHashBuilder> = IndexSet::default();
    for mut rule in std::mem::take(&mut system.rules) {
        rule.clauses.retain(|clause| is_kept[clause.var]);
        if is_watched(system.label(&rule)) || rule.changes().next().is_some() {
            rules.insert(rule);
        }
    }
    system.rules = rules.into_iter().collect();
}
