//! Finds the counters that the player can fill again and again, such as gold and ingredients, and the moves that do.

use crate::model::program::*;
use std::collections::BTreeMap;

pub struct Stocks {
    /// For each variable, whether it is a stock.
    pub is_stock: Vec<bool>,
    is_reversible: Vec<bool>,
    /// The moves that change a stock, and nothing that cannot be changed back. Each has what it adds to each stock.
    pub chores: BTreeMap<ActionId, Vec<(VarId, Value)>>,
}

impl Stocks {
    pub fn of(task: &Task, clocks: &[bool]) -> Stocks {
        let is_counter = |var: VarId| task.signature.roles[var] == Role::Resource && !clocks[var];
        let (is_reversible, mut is_a_load) = (reversible(task), vec![false; clocks.len()]);
        let mut chores = BTreeMap::new();
        for candidate in &task.moves {
            let mut sets = Vec::new();
            walk_own(&candidate.body, &task.routines, &mut |stmt| {
                if let StmtKind::Set(var, value) = &stmt.kind {
                    sets.push((*var, value));
                }
            });
            let (counted, others): (Vec<_>, Vec<_>) = sets.into_iter().partition(|&(var, _)| is_counter(var));
            if others.iter().any(|(_, value)| **value == Expr::POSITION) {
                counted.iter().for_each(|&(var, _)| is_a_load[var] = true);
            } else if others.iter().all(|&(var, _)| is_reversible[var] || clocks[var]) {
                chores.insert(candidate.action, changes(&counted, task));
            }
        }
        let mut is_stock = vec![false; clocks.len()];
        for &(var, change) in chores.values().flatten() {
            is_stock[var] |= change > 0 && !is_a_load[var];
        }
        chores.retain(|_, changes| {
            changes.retain(|&(var, change)| is_stock[var] && change != 0);
            !changes.is_empty()
        });
        Stocks { is_stock, is_reversible, chores }
    }

    /// Whether a write is part of the daily round: a chore, or what time does and undoes while there are chores to do,
    /// such as ripen a crop or bring a trader by.
    pub fn is_routine(&self, action: Option<ActionId>, var: VarId) -> bool {
        match action {
            Some(action) => self.chores.contains_key(&action),
            None => !self.chores.is_empty() && (self.is_reversible[var] || self.is_stock[var]),
        }
    }

    /// Whether an action adds to a stock, as often as the player likes.
    pub fn is_filled_by(&self, var: VarId, action: ActionId) -> bool {
        self.chores.get(&action).is_some_and(|changes| changes.iter().any(|&(own, change)| own == var && change > 0))
    }
}

/// For each variable, whether some statement gives it back the value that it began with.
fn reversible(task: &Task) -> Vec<bool> {
    let mut is_reversible = Vec::from_iter(task.signature.roles.iter().map(|role| role.is_temporary()));
    is_reversible[POSITION] = true;
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| {
            if let StmtKind::Set(var, Expr::Const(value)) = stmt.kind {
                is_reversible[var] |= value == task.initial[var];
            }
        });
    }
    is_reversible
}

/// What some assignments add to each counter. One that is only set, as sleep sets energy, is filled from empty.
fn changes(sets: &[(VarId, &Expr)], task: &Task) -> Vec<(VarId, Value)> {
    let mut changes = BTreeMap::new();
    for &(var, value) in sets {
        match value {
            Expr::Sum(step, terms) if terms[..] == [(1, Expr::Var(var))] => _ = changes.insert(var, *step),
            Expr::Const(full) => {
                _ = changes.entry(var).or_insert(full - task.domains[var].bounds().unwrap_or_default().0)
            }
            _ => {}
        }
    }
    changes.into_iter().collect()
}
