//! Stands a small helper in for a variable that every turn tests, but that has too many values to be control: a deadline
//! is read only for whether it has come. The helper says which side of those tests the variable is on.

use crate::engines::symbolic::system::*;
use crate::model::program::*;

/// Gives the helper, unless there would be too many sides.
pub fn add(system: &mut System, var: VarId, tests: &[Values]) -> Option<VarId> {
    const MOST_SIDES: usize = 6;
    let mut sides = vec![system.domains[var].clone()];
    for test in tests {
        sides = sides.iter().flat_map(|side| [side.intersection(test), side.without(test)]).collect();
        sides.retain(|side| !side.is_empty());
        if sides.len() > MOST_SIDES {
            return None;
        }
    }
    let (helper, first) = (system.domains.len(), sides.iter().position(|side| side.contains(system.initial[var]))?);
    system.domains.push(Values::between(0, sides.len() as Value - 1));
    system.initial.push(first as Value);
    for rule in std::mem::take(&mut system.rules) {
        let Ok(at) = rule.clauses.binary_search_by_key(&var, |clause| clause.var) else {
            system.rules.push(rule);
            continue;
        };
        let Clause { when, change, .. } = &rule.clauses[at];
        for ((from, before), (to, after)) in
            (0..).zip(&sides).flat_map(|from| (0..).zip(&sides).map(move |to| (from, to)))
        {
            let leading_there = match *change {
                Change::To(value) if after.contains(value) => before.clone(),
                Change::To(_) => continue,
                _ => before.intersection(&after.shifted(-change.applied(0))),
            };
            let (mut rule, when) = (rule.clone(), when.intersection(&leading_there));
            if when.is_empty() {
                continue;
            } else if *change == Change::Keep && when == *before {
                rule.clauses.remove(at);
            } else {
                rule.clauses[at].when = when;
            }
            let change = if from == to { Change::Keep } else { Change::To(to) };
            rule.clauses.push(Clause { var: helper, when: Values::one(from), change });
            system.rules.push(rule);
        }
    }
    Some(helper)
}
