//! Lifts a carry limit from a folded system, where the player can put things down and come back for them.
//!
//! A **load** is a variable that is kept equal to the weight of what is carried, plus a constant; the caller must see that
//! no rule applies that breaks this, which each says by an [`Event::Doubt`]. It ties every
//! thing to every other, so it is left out, which allows more than can happen. What is *sure* to be possible is then told
//! apart by [`Effort`]. In a class where things can be dropped and taken again freely, a state stands for those in which
//! some of what it carries lies at hand. A rule that keeps the class needs only its own things to be picked up. One that
//! leaves the class needs all of them, and so is sure only from a state that is light enough.

use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::system::*;
use crate::model::program::*;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Capacity {
    pub weights: BTreeMap<VarId, Value>,
    /// The weight that can always be picked up, whatever else cannot be put down.
    pub most: Value,
}

struct Load {
    var: VarId,
    weights: BTreeMap<VarId, Value>,
    /// Its value with nothing carried.
    empty: Value,
}

/// The classes in which nearly everything can be put down and picked up again.
struct FreeHands {
    classes: Values,
    /// The weight that can be picked up there.
    limit: Value,
    /// The weight of the things that cannot be put down there.
    stuck: Value,
}

/// Lifts the first limit that it can.
pub fn lift(system: &mut System, signature: &Signature, budget: &Budget) -> Result<Option<Capacity>, Stop> {
    let mut steps: BTreeMap<VarId, bool> = BTreeMap::new();
    for clause in system.rules.iter().flat_map(Rule::changes) {
        *steps.entry(clause.var).or_insert(true) &= matches!(clause.change, Change::By(_));
    }
    for var in steps.into_iter().filter(|(_, is_only_stepped)| *is_only_stepped).map(|(var, _)| var) {
        budget.spend(system.rules.len() / 4)?;
        if let Some(load) = Load::of(system, signature, var)
            && let Some(hands) = load.free_hands(system)
            && let Some(cases) = system.rules.iter().map(|rule| load.cases(rule)).collect::<Option<Vec<_>>>()
        {
            system.rules = cases.concat();
            load.leave_out(system, &hands);
            return Ok(Some(Capacity { weights: load.weights, most: hands.limit - hands.stuck }));
        }
    }
    Ok(None)
}

/// By how much a clause changes whether its thing is carried. `None` if that depends on where it was.
fn lifts(clause: &Clause) -> Option<Value> {
    let was_carried = clause.when.contains(CARRIED);
    let is_carried = clause.change == Change::To(CARRIED);
    (!was_carried || clause.when.len() == 1).then_some(Value::from(is_carried) - Value::from(was_carried))
}

impl Load {
    fn of(system: &System, signature: &Signature, var: VarId) -> Option<Load> {
        let step = |rule: &Rule| rule.clause(var).map_or(0, |clause| clause.change.applied(0));
        let is_a_thing = |clause: &&Clause| clause.var != POSITION && clause.var < signature.places;
        let mut weights = BTreeMap::new();
        for rule in system.rules.iter().filter(|rule| step(rule) != 0) {
            if let [moved] = Vec::from_iter(rule.changes().filter(is_a_thing).filter(|own| lifts(own) != Some(0)))[..] {
                weights.extend(lifts(moved).map(|lifts| (moved.var, step(rule) * lifts)));
            }
        }
        if weights.len() < 2 || weights.values().any(|&weight| weight <= 0) {
            return None;
        }
        let carried = weights.iter().filter(|(thing, _)| system.initial[**thing] == CARRIED).map(|(_, weight)| weight);
        Some(Load { var, empty: system.initial[var] - carried.sum::<Value>(), weights })
    }

    /// A rule, split by whether the things that it moves were carried. `None` if there would be too many parts.
    fn cases(&self, rule: &Rule) -> Option<Vec<Rule>> {
        const MOST_CASES: usize = 16;
        let mut cases = vec![rule.clone()];
        for (at, clause) in rule.clauses.iter().enumerate() {
            if clause.change != Change::Keep && self.weights.contains_key(&clause.var) && lifts(clause).is_none() {
                let sides = [Values::one(CARRIED), clause.when.without(&Values::one(CARRIED))];
                let case = |mut rule: Rule, when: &Values| {
                    rule.clauses[at].when = when.clone();
                    rule
                };
                cases = cases.iter().flat_map(|rule| sides.iter().map(|when| case(rule.clone(), when))).collect();
            }
            if cases.len() > MOST_CASES {
                return None;
            }
        }
        Some(cases)
    }

    fn keeps_count(&self, case: &Rule) -> bool {
        let weight = |clause: &Clause| Some(self.weights.get(&clause.var)? * lifts(clause)?);
        case.changes().filter_map(weight).sum::<Value>() == case.clause(self.var).map_or(0, |own| own.change.applied(0))
    }

    /// The weight of what a rule's tests need to be carried, and of all that they allow to be.
    fn in_hand(&self, rule: &Rule) -> [Value; 2] {
        let mut sums = [0; 2];
        for clause in rule.clauses.iter().filter(|clause| clause.when.contains(CARRIED)) {
            let weight = self.weights.get(&clause.var).copied().unwrap_or_default();
            sums = [sums[0] + if clause.when.len() == 1 { weight } else { 0 }, sums[1] + weight];
        }
        sums
    }

    /// The loads that are possible for a rule's other tests, and that it refuses; as weights.
    fn refused(&self, rule: &Rule, system: &System) -> Values {
        let Some(own) = rule.clause(self.var) else { return Values::none() };
        let elsewhere = rule.clauses.iter().filter(|clause| !clause.when.contains(CARRIED));
        let heaviest: Value = self.weights.values().sum::<Value>()
            - elsewhere.filter_map(|clause| self.weights.get(&clause.var)).sum::<Value>();
        let refused = system.domains[self.var].without(&own.when).shifted(-self.empty);
        refused.intersection(&Values::between(self.in_hand(rule)[0], heaviest))
    }

    /// The greatest weight up to which a rule is never refused for the load.
    fn allowed(&self, rule: &Rule, system: &System) -> Option<Value> {
        self.refused(rule, system).bounds().map(|(least, _)| least - 1)
    }

    /// The classes and the thing's clause, of a rule that does nothing but drop or take one thing.
    fn errand<'r>(&self, rule: &'r Rule, system: &System) -> Option<(Option<&'r Values>, &'r Clause)> {
        let mut others = rule.clauses.iter().filter(|clause| clause.var != self.var && clause.var != POSITION);
        let (thing, place, label) = (others.next()?, rule.clause(POSITION), system.label(rule));
        let is_plain = others.next().is_none() && place.is_none_or(|place| place.change == Change::Keep);

        (is_plain && label.is_real() && self.weights.contains_key(&thing.var) && lifts(thing)? != 0)
            .then(|| (place.map(|place| &place.when), thing))
    }

    fn free_hands(&self, system: &System) -> Option<FreeHands> {
        let (mut floors, mut takes) = (HashSet::new(), Vec::new());
        for rule in &system.rules {
            let Some((classes, thing)) = self.errand(rule, system) else { continue };
            for class in classes.unwrap_or(&system.domains[POSITION]).iter() {
                match thing.change {
                    Change::To(CARRIED) => takes.push((class, thing, self.allowed(rule, system))),
                    Change::To(floor) if self.allowed(rule, system).is_none() => {
                        _ = floors.insert((class, thing.var, floor))
                    }
                    _ => {}
                }
            }
        }
        // For each class and thing, the most that can be carried once it has been taken again.
        let mut reach: HashMap<Value, HashMap<VarId, Option<Value>>> = HashMap::new();
        for (class, thing, allowed) in takes {
            if thing.when.iter().any(|floor| floors.contains(&(class, thing.var, floor))) {
                reach.entry(class).or_default().insert(thing.var, allowed.map(|most| most + self.weights[&thing.var]));
            }
        }
        let room_in = |things: &HashMap<VarId, Option<Value>>| {
            let stuck = self.weights.iter().filter(|(thing, _)| !things.contains_key(*thing)).map(|(_, weight)| weight);
            Some((*things.values().flatten().min()?, stuck.sum::<Value>()))
        };
        let (limit, stuck) = reach.values().filter_map(room_in).max_by_key(|&(limit, stuck)| (limit - stuck, limit))?;
        let best = reach.iter().filter(|(_, things)| room_in(things) == Some((limit, stuck)));
        (limit > stuck).then(|| FreeHands { classes: best.map(|(&class, _)| class).collect(), limit, stuck })
    }

    fn leave_out(&self, system: &mut System, FreeHands { classes, limit, stuck }: &FreeHands) {
        for rule in std::mem::take(&mut system.rules) {
            let keeps_count = self.keeps_count(&rule);
            let (allowed, [least, held]) = (self.allowed(&rule, system), self.in_hand(&rule));
            let place = rule.clause(POSITION).cloned();
            let place =
                place.unwrap_or(Clause { var: POSITION, when: system.domains[POSITION].clone(), change: Change::Keep });
            let is_a_drop = self.errand(&rule, system).is_some_and(|(_, thing)| lifts(thing) == Some(-1));
            let with_free_hands = match place.change {
                Change::Keep if held + stuck > *limit || allowed.is_some_and(|allowed| held + stuck > allowed) => {
                    Some(Effort::Unsure)
                }
                Change::Keep => is_a_drop.then_some(Effort::Lightens),
                _ if allowed.is_some() => Some(Effort::Unsure),
                _ => Some(Effort::NeedsAll),
            };
            let otherwise = allowed.map(|_| Effort::Unsure);
            let is_possible = rule
                .clause(self.var)
                .is_none_or(|own| own.when.bounds().is_some_and(|(_, top)| top >= self.empty + least));
            for (when, effort) in
                [(place.when.intersection(classes), with_free_hands), (place.when.without(classes), otherwise)]
            {
                let (mut rule, mut label) = (rule.clone(), system.label(&rule).clone());
                rule.clauses.retain(|clause| clause.var != self.var && clause.var != POSITION);
                rule.clauses
                    .insert(rule.clauses.partition_point(|own| own.var < POSITION), Clause { when, ..place.clone() });
                label.effort = label.effort.or(effort);
                if !keeps_count {
                    label.events.insert(0, Event::Doubt);
                }
                rule.label = system.labels.insert_full(label).0 as u32;
                if is_possible && rule.tidy(&system.domains, system.phase) {
                    system.rules.push(rule);
                }
            }
        }
    }
}
