//! Recognises a carry limit in a story's rules, whether it is written with `count` or with a counter.

use super::landmarks::rise;
use crate::engines::symbolic::{Change, Clause, IDLE, Rule, System};
use crate::model::program::*;
use indexmap::IndexMap;
use std::ops::RangeInclusive;

/// A number that counts the things in hand, and the phase that a command which only handles one of them leads to.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub system: &'a System,
    pub var: VarId,
    then: Value,
}

impl<'a> Load<'a> {
    /// With the things that can be dropped in any room, if the number is never below that of those in hand, and no
    /// rule is hindered by its being as low as that.
    pub fn of(var: VarId, system: &'a System) -> Option<(Load<'a>, Vec<VarId>)> {
        let load = |rule: &Rule| Load { system, var, then: system.phase_after(rule) };
        let load = load(system.rules.iter().find(|rule| load(rule).dropped_by(rule).is_some())?);
        let mut drops = IndexMap::<VarId, Vec<&Rule>>::new();
        for rule in &system.rules {
            load.dropped_by(rule).inspect(|&thing| drops.entry(thing).or_default().push(rule));
        }
        drops.retain(|_, rules| load.covers_every_room(rules.iter().copied()));
        let keeps_to_that = |rule: &Rule| {
            let things = || rule.clauses.iter().filter(|clause| drops.contains_key(&clause.var));
            let held = things().filter(|clause| clause.when.only() == Some(CARRIED)).count() as Value;
            let most_gained = things().map(|clause| *gain(clause).end()).sum();
            rule.clause(var).map_or(most_gained <= 0, |clause| {
                rise(clause).is_some_and(|rise| rise >= most_gained)
                    && clause.when.bounds().is_some_and(|(_, most)| Values::between(held, most).is_subset(&clause.when))
            })
        };
        let held_at_first = drops.keys().filter(|&&thing| system.initial[thing] == CARRIED).count() as Value;
        // Where time matters, a turn that is spared has to be passed in another way.
        let waits = system.rules.iter().filter(|rule| load.changes_only(rule, &[]) && load.tests_only(rule, &[]));
        let can_pass = load.then == IDLE || load.covers_every_room(waits);
        (can_pass
            && !drops.is_empty()
            && system.initial[var] >= held_at_first
            && system.rules.iter().all(keeps_to_that))
        .then(|| (load, drops.into_keys().collect()))
    }

    fn covers_every_room(self, rules: impl Iterator<Item = &'a Rule>) -> bool {
        let all = &self.system.domains[POSITION];
        let rooms = rules.flat_map(|rule| rule.clause(POSITION).map_or(all, |clause| &clause.when).runs());
        all.is_subset(&Values::from_runs(rooms.copied()))
    }

    pub fn changes_only(self, rule: &Rule, vars: &[VarId]) -> bool {
        !self.system.label(rule).is_probe
            && (self.system.phase_before(rule), self.system.phase_after(rule)) == (IDLE, self.then)
            && rule.changes().all(|clause| clause.var == self.system.phase || vars.contains(&clause.var))
    }

    fn tests_only(self, rule: &Rule, vars: &[VarId]) -> bool {
        rule.clauses
            .iter()
            .all(|clause| [POSITION, self.system.phase].contains(&clause.var) || vars.contains(&clause.var))
    }

    /// Whether a command changes nothing but a thing's place, and the count to match.
    pub fn only_handles(self, rule: &Rule, thing: VarId) -> bool {
        let rise = rule.clause(self.var).map_or(Some(0), rise);
        self.changes_only(rule, &[thing, self.var]) && rule.clause(thing).map(gain) == rise.map(|rise| rise..=rise)
    }

    /// The thing that a command takes out of the player's hands, if it asks for nothing else.
    fn dropped_by(self, rule: &Rule) -> Option<VarId> {
        let count = rule.clause(self.var).filter(|count| rise(count) == Some(-1))?;
        let thing = rule
            .changes()
            .map(|clause| clause.var)
            .find(|&var| var != self.var && var != POSITION && var < self.system.phase)?;
        let suits_any_load = self.system.domains[self.var].intersection(&Values::at_least(1)).is_subset(&count.when);
        (suits_any_load && self.only_handles(rule, thing) && self.tests_only(rule, &[thing, self.var])).then_some(thing)
    }
}

/// What a clause for a thing can add to the number of things in hand.
fn gain(Clause { when, change, .. }: &Clause) -> RangeInclusive<Value> {
    let (may_be_held, is_held) = (Value::from(when.contains(CARRIED)), Value::from(when.only() == Some(CARRIED)));
    match *change {
        Change::Keep => 0..=0,
        Change::To(new) => Value::from(new == CARRIED) - may_be_held..=Value::from(new == CARRIED) - is_held,
        Change::By(_) => -1..=1,
    }
}
