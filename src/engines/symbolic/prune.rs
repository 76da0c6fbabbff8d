//! Takes tests out of a system.

use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::model::program::*;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::{IndexMap, IndexSet};


/// Joins the rules that differ only in the values that they allow one variable.
pub fn coalesce(system: &mut System, budget: &Budget) -> Result<(), Stop> {
    let mut alike: IndexMap<(u32, Vec<(VarId, Change)>), Vec<Rule>, DefaultHashBuilder> = IndexMap::default();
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
        let when = rule.clauses.iter_mut().find(|clause| clause.var == var).map(|clause| std::mem::take(&mut clause.when));
        let so_far = allowed.entry(rule).or_default();
        *so_far = so_far.union(&when.unwrap_or_default());
    }
    let joined = |(mut rule, when): (Rule, Values)| {
        rule.clauses.iter_mut().filter(|clause| clause.var == var).for_each(|clause| clause.when = when.clone());
        rule.tidy(&system.domains, system.phase).then_some(rule)
    };
    allowed.into_iter().filter_map(joined).collect()
}

/// Drops the tests within a turn that its phase settles. A deadline's test is false until the clock has moved, say.
pub fn settle_by_phase(system: &mut System, budget: &Budget) -> Result<(), Stop> {
    let within = system.rules.iter().filter(|rule| system.phase_before(rule) > ENDED).flat_map(|rule| &rule.clauses);
    let is_a_test = |clause: &&Clause| clause.change == Change::Keep && clause.var != system.phase;
    let tested: IndexSet<VarId> = within.filter(is_a_test).map(|clause| clause.var).collect();
    for var in tested {
        let possible = values_by_phase(system, var, budget)?;
        let mut rules = std::mem::take(&mut system.rules);
        rules.retain_mut(|rule| {
            let Some(values) = possible.get(&system.phase_before(rule)) else { return false };
            let Some(clause) = rule.clause(var) else { return true };
            let can_apply = values.overlaps(&clause.when);
            if clause.change == Change::Keep && values.is_subset(&clause.when) {
                rule.clauses.retain(|clause| clause.var != var);
            }
            can_apply
        });
        system.rules = rules;
    }
    Ok(())
}

/// Values that include all that a variable can have in each phase.
fn values_by_phase(system: &System, var: VarId, budget: &Budget) -> Result<HashMap<Value, Values>, Stop> {
    budget.spend(system.rules.len() / 4)?;
    let mut onward: HashMap<Value, IndexSet<(Option<&Clause>, Value), DefaultHashBuilder>> = HashMap::new();
    for rule in &system.rules {
        onward.entry(system.phase_before(rule)).or_default().insert((rule.clause(var), system.phase_after(rule)));
    }
    let first = system.initial[system.phase];
    let (mut possible, mut todo) = (HashMap::from([(first, Values::one(system.initial[var]))]), IndexSet::from([first]));
    while let Some(phase) = todo.pop() {
        for &(clause, next) in onward.get(&phase).into_iter().flatten() {
            budget.tick()?;
            let values = match clause {
                None => possible[&phase].clone(),
                Some(clause) if !clause.when.overlaps(&possible[&phase]) => continue,
                Some(clause) if clause.change == Change::Keep => clause.when.intersection(&possible[&phase]),
                Some(clause) => clause.after(),
            };
            let known = possible.entry(next).or_default();
            if !values.is_subset(known) {
                *known = known.union(&values);
                todo.insert(next);
            }
        }
    }
    Ok(possible)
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
        let [inside, outside] = [values.intersection(when), values.without(when)]
            .map(|when| Clause { var: *var, when, change: Change::Keep });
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
