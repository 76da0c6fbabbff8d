//! What each value implies: the lasting facts that hold whenever a variable has it. "If you are in the vault, its
//! door has been unlocked." A fact is lasting if no rule ever undoes it. It may be that a variable has one of several
//! values, such as "the quest has begun".

use super::system::{Change, Clause, Rule, System};
use crate::base::budget::{Budget, Stop};
use crate::model::program::{POSITION, Value, Values, VarId};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use smallvec::SmallVec;
use std::collections::VecDeque;

pub type Fact = (VarId, Value);
/// The number of a lasting fact.
pub type Lasting = usize;

pub struct Implied {
    /// For each variable that is followed, the number of its least value as a fact, and that value.
    offsets: Vec<Option<(usize, Value)>>,
    /// For each fact, the lasting ones that it is a case of.
    cases: Vec<SmallVec<[Lasting; 1]>>,
    /// For each fact, what it implies; `None` if it never holds.
    sets: Vec<Option<FixedBitSet>>,
    pub lasting: IndexSet<(VarId, Values)>,
}

impl Implied {
    pub fn of(system: &System, budget: &Budget) -> Result<Implied, Stop> {
        let mut implied = Implied::numbered(system, budget)?;
        let mut readers: Vec<Vec<u32>> = vec![Vec::new(); implied.sets.len()];
        let mut queue: VecDeque<u32> = VecDeque::new();
        for (index, rule) in system.rules.iter().enumerate().filter(|(_, rule)| rule.changes().next().is_some()) {
            implied.tested(rule).chain(implied.positions(rule)).for_each(|fact| readers[fact].push(index as u32));
            queue.push_back(index as u32);
        }
        let mut is_queued = vec![true; system.rules.len()];
        let mut at_first = FixedBitSet::with_capacity(implied.lasting.len());
        at_first.extend(
            system
                .initial
                .iter()
                .enumerate()
                .filter_map(|(var, &value)| implied.number((var, value)))
                .flat_map(|fact| implied.cases[fact].clone()),
        );
        for (var, &value) in system.initial.iter().enumerate() {
            if let Some(fact) = implied.number((var, value)) {
                implied.sets[fact] = Some(at_first.clone());
            }
        }

        while let Some(index) = queue.pop_front() {
            budget.tick()?;
            is_queued[index as usize] = false;
            let rule = &system.rules[index as usize];
            if !implied.allows(rule) {
                continue;
            }
            let made = rule.changes().filter_map(|clause| implied.number((clause.var, clause.change.applied(0))));
            let made: SmallVec<[usize; 4]> = made.collect();
            let mut known = at_first.clone();
            implied.tested(rule).filter_map(|fact| implied.sets[fact].as_ref()).for_each(|set| known.union_with(set));
            implied.wherever_it_leaves(rule).inspect(|set| known.union_with(set));
            known.extend(made.iter().flat_map(|&fact| &implied.cases[fact]).copied());
            known.extend(
                rule.clauses
                    .iter()
                    .filter(|clause| clause.when.len() > 1)
                    .filter_map(|clause| implied.asked_by(clause)),
            );
            for fact in made {
                match &mut implied.sets[fact] {
                    Some(set) if set.is_subset(&known) => continue,
                    Some(set) => set.intersect_with(&known),
                    unreached => *unreached = Some(known.clone()),
                }
                queue.extend(
                    readers[fact].iter().filter(|&&reader| !std::mem::replace(&mut is_queued[reader as usize], true)),
                );
            }
        }
        Ok(implied)
    }

    /// Numbers the values of the small variables that are only ever set outright.
    fn numbered(system: &System, budget: &Budget) -> Result<Implied, Stop> {
        let most_values = system.rooms.max(256) as u64;
        let mut is_followed: Vec<bool> = system
            .domains
            .iter()
            .map(|domain| domain.bounds().is_some_and(|(least, most)| most.abs_diff(least) < most_values))
            .collect();
        let changes = || system.rules.iter().flat_map(Rule::changes);
        changes().for_each(|clause| is_followed[clause.var] &= matches!(clause.change, Change::To(_)));
        let (mut offsets, mut facts) = (Vec::new(), Vec::new());
        for (var, domain) in system.domains.iter().enumerate() {
            let bounds = domain.bounds().filter(|_| is_followed[var]);
            offsets.push(bounds.map(|(least, _)| (facts.len(), least)));
            facts.extend(bounds.into_iter().flat_map(|(least, most)| least..=most).map(|value| (var, value)));
            budget.hold(facts.len() * 256)?;
        }
        let mut implied = Implied {
            offsets,
            cases: vec![SmallVec::new(); facts.len()],
            sets: vec![None; facts.len()],
            lasting: IndexSet::new(),
        };
        let mut is_lasting: Vec<bool> = facts.iter().map(|&(var, value)| system.domains[var].contains(value)).collect();
        for clause in changes().filter(|clause| is_followed[clause.var]) {
            budget.tick()?;
            let left = clause.when.iter().filter(|&value| clause.change != Change::To(value));
            left.filter_map(|value| implied.number((clause.var, value))).for_each(|fact| is_lasting[fact] = false);
        }
        let singles = facts.iter().zip(is_lasting).filter(|(_, is_lasting)| *is_lasting);
        implied.lasting.extend(singles.map(|(&(var, value), _)| (var, Values::one(value))));
        implied.lasting.extend(lasting_sets(system, &is_followed, budget)?);
        for (lasting, (var, values)) in implied.lasting.iter().enumerate() {
            let numbers = Vec::from_iter(values.iter().filter_map(|value| implied.number((*var, value))));
            numbers.into_iter().for_each(|number| implied.cases[number].push(lasting));
        }
        budget.hold(facts.len() * implied.lasting.len() / 8)?;
        Ok(implied)
    }

    fn number(&self, (var, value): Fact) -> Option<usize> {
        self.offsets[var].map(|(first, least)| first + (value - least) as usize)
    }

    /// The facts that a rule needs, where it allows a variable only one value.
    fn tested(&self, rule: &Rule) -> impl Iterator<Item = usize> {
        rule.clauses.iter().filter_map(|clause| self.number((clause.var, clause.when.only()?)))
    }

    /// The positions that a rule can change from, as facts, if there are several.
    fn positions(&self, rule: &Rule) -> impl Iterator<Item = usize> {
        let clause = rule.clause(POSITION).filter(|clause| clause.change != Change::Keep && clause.when.len() > 1);
        clause.into_iter().flat_map(|clause| clause.when.iter()).filter_map(|value| self.number((POSITION, value)))
    }

    /// What each of those positions implies.
    fn wherever_it_leaves(&self, rule: &Rule) -> Option<FixedBitSet> {
        let mut sets = self.positions(rule).filter_map(|fact| self.sets[fact].as_ref());
        let mut common = sets.next()?.clone();
        sets.for_each(|set| common.intersect_with(set));
        Some(common)
    }

    /// False if the rule needs a fact that never holds.
    pub fn allows(&self, rule: &Rule) -> bool {
        let mut positions = self.positions(rule).peekable();
        self.tested(rule).all(|fact| self.sets[fact].is_some())
            && (positions.peek().is_none() || positions.any(|fact| self.sets[fact].is_some()))
    }

    pub fn follows(&self, var: VarId) -> bool {
        self.offsets[var].is_some()
    }

    /// The lasting fact that a clause tests, if it tests one.
    pub fn asked_by(&self, clause: &Clause) -> Option<Lasting> {
        self.lasting.get_index_of(&(clause.var, clause.when.clone()))
    }

    /// `None` if the fact never holds, or its variable is not followed.
    pub fn by(&self, fact: Fact) -> Option<&FixedBitSet> {
        self.sets[self.number(fact)?].as_ref()
    }

    /// Whether a lasting fact holds whenever a variable has one of some values.
    pub fn entails(&self, var: VarId, values: &Values, lasting: Lasting) -> bool {
        self.follows(var) && values.iter().all(|value| self.by((var, value)).is_none_or(|set| set.contains(lasting)))
    }
}

/// The sets of several values that a walk tests, and that no rule leads out of.
fn lasting_sets(system: &System, is_followed: &[bool], budget: &Budget) -> Result<Vec<(VarId, Values)>, Stop> {
    let walks = system.rules.iter().filter(|rule| rule.changes().count() == 1).flat_map(|rule| &rule.clauses);
    let is_a_candidate =
        |clause: &&Clause| is_followed[clause.var] && clause.change == Change::Keep && clause.when.len() > 1;
    let mut candidates = vec![IndexSet::new(); is_followed.len()];
    walks.filter(is_a_candidate).for_each(|clause| _ = candidates[clause.var].insert(&clause.when));
    for Clause { var, when, change } in system.rules.iter().flat_map(Rule::changes) {
        budget.spend(candidates[*var].len())?;
        candidates[*var].retain(|values| values.contains(change.applied(0)) || !values.overlaps(when));
    }
    Ok(candidates
        .iter()
        .enumerate()
        .flat_map(|(var, sets)| sets.iter().map(move |&values| (var, values.clone())))
        .collect())
}
