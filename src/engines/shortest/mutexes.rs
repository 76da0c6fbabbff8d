//! Takes out the rules that ask for two values which never hold together. Such a rule would pass for a short cut.

use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::{Rule, System};
use crate::model::program::*;
use indexmap::{IndexMap, IndexSet};

/// Only so few values, and rules with so few tests, are worth following in pairs.
const MOST_VALUES: u64 = 8;
const MOST_CLAUSES: usize = 6;

pub fn remove_impossible_rules(system: &mut System, budget: &Budget) -> Result<(), Stop> {
    let is_small = |var: VarId| var != POSITION && var < system.phase && system.domains[var].len() <= MOST_VALUES;
    let mut writers = vec![Vec::new(); system.domains.len()];
    let mut askers = IndexMap::<[VarId; 2], Vec<usize>>::new();
    for (id, rule) in system.rules.iter().enumerate() {
        rule.changes().for_each(|clause| writers[clause.var].push(rule));
        let changed = rule.changes().filter(|clause| is_small(clause.var) && rule.clauses.len() <= MOST_CLAUSES);
        for own in changed {
            for other in rule.clauses.iter().filter(|other| other.var != own.var && is_small(other.var)) {
                askers.entry([own.var.min(other.var), own.var.max(other.var)]).or_default().push(id);
            }
        }
    }
    let mut is_possible = vec![true; system.rules.len()];
    for (vars, ids) in askers {
        let mut reached = IndexSet::from([vars.map(|var| system.initial[var])]);
        let mut next = 0;
        while let Some(&values) = reached.get_index(next) {
            budget.spend(1 + (writers[vars[0]].len() + writers[vars[1]].len()) / 8)?;
            reached.extend(vars.iter().flat_map(|&var| &writers[var]).filter_map(|rule| after(rule, vars, values)));
            next += 1;
        }
        for id in ids {
            is_possible[id] &= reached.iter().any(|&values| after(&system.rules[id], vars, values).is_some());
        }
    }
    crate::engines::dataflow::retain_by(&mut system.rules, &is_possible);
    Ok(())
}

/// What a rule makes of two variables, if it allows their values.
fn after(rule: &Rule, vars: [VarId; 2], values: [Value; 2]) -> Option<[Value; 2]> {
    let one = |nth: usize| match rule.clause(vars[nth]) {
        Some(clause) => clause.when.contains(values[nth]).then(|| clause.change.applied(values[nth])),
        None => Some(values[nth]),
    };
    Some([one(0)?, one(1)?])
}
