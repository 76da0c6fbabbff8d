//! A landmark is a set of rules, one of which every win must use. To get a variable from its value to one that is
//! needed takes a chain of them, and what all the rules of one ask for is needed in turn.

use super::stock::Stock;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::{Change, Clause, Event, IDLE, Rule, System, Tally};
use crate::model::program::*;
use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use std::ops::Range;

pub type NeedId = usize;
pub type LandmarkId = usize;

pub struct Landmark {
    /// Where the player must be, or else where it leaves them, if that is one room.
    pub room: Option<VarId>,
    /// Whether it is a way of the map, and so counts only as a part of some walk.
    pub is_a_door: bool,
    pub needs: Vec<NeedId>,
    /// The actions that it may be. Empty unless it is sure to take a turn that is not a walk.
    pub actions: Vec<ActionId>,
    /// The least that it uses up of each of [`Landmarks::stocks`].
    pub costs: Vec<Value>,
    /// Its one rule, if that can be done as soon as it is possible, at no loss.
    pub harmless: Option<usize>,
}

/// For each value of a variable, the others that it can become, each with the rule.
pub type Steps = IndexMap<Value, Vec<(Value, usize)>>;

pub struct Landmarks {
    pub system: System,
    pub all: Vec<Landmark>,
    pub needs: IndexSet<(VarId, Values)>,
    pub stocks: Vec<Stock>,
    /// For each variable, the rules that mention it.
    pub users: Vec<Vec<usize>>,
    steps: HashMap<VarId, Option<Steps>>,
    chains: HashMap<(NeedId, Value), Option<Range<LandmarkId>>>,
}

/// What a clause adds to its variable, if that is always the same.
pub fn rise(clause: &Clause) -> Option<Value> {
    match clause.change {
        Change::Keep => Some(0),
        Change::By(step) => Some(step),
        Change::To(value) => clause.when.only().map(|old| value - old),
    }
}

fn is_a_walk(rule: &Rule) -> bool {
    rule.clause(POSITION).is_some_and(|clause| clause.change != Change::Keep)
}

impl Landmarks {
    pub fn new(mut system: System) -> Landmarks {
        let labels = &system.labels;
        system.rules.retain(|rule| {
            !labels[rule.label as usize].is_probe || labels[rule.label as usize].events == [Event::Holds(None)]
        });
        let mut users = vec![Vec::new(); system.domains.len()];
        for (id, rule) in system.rules.iter().enumerate() {
            rule.clauses.iter().for_each(|clause| users[clause.var].push(id));
        }
        let (all, needs, stocks, steps, chains) = Default::default();
        let mut landmarks = Landmarks { system, all, needs, stocks, users, steps, chains };
        let numbers =
            (0..landmarks.users.len()).filter(|&var| landmarks.is_known(var) && var != landmarks.system.phase);
        landmarks.stocks =
            numbers.flat_map(|var| [1, -1].map(|sign| Stock::of(var, sign, &landmarks))).flatten().take(8).collect();
        landmarks
    }

    /// Whether a variable's value between turns can be told from the story's state.
    pub fn is_known(&self, var: VarId) -> bool {
        var <= self.system.phase || self.system.tallies.iter().any(|tally| tally.var == var)
    }

    pub fn changes(&self, var: VarId) -> impl Iterator<Item = (usize, &Clause)> {
        let clauses =
            self.users[var].iter().filter_map(move |&rule| Some((rule, self.system.rules[rule].clause(var)?)));
        clauses.filter(|(_, clause)| clause.change != Change::Keep)
    }

    pub fn takes_a_turn(&self, rule: usize) -> Option<ActionId> {
        let rule = &self.system.rules[rule];
        self.system.label(rule).action.filter(|_| !is_a_walk(rule))
    }

    /// `None` if they are too many to list.
    pub fn steps(&mut self, var: VarId) -> Option<&Steps> {
        const MOST: Threshold<u64> = Threshold { usual: 1 << 17, tiny: 16 };
        if !self.steps.contains_key(&var) {
            let count = self.changes(var).fold(0u64, |count, (_, clause)| count.saturating_add(clause.when.len()));
            let mut steps = Steps::new();
            for (rule, Clause { when, change, .. }) in self.changes(var).filter(|_| count <= MOST.get()) {
                when.iter().for_each(|old| steps.entry(old).or_default().push((change.applied(old), rule)));
            }
            self.steps.insert(var, (count <= MOST.get()).then_some(steps));
        }
        self.steps[&var].as_ref()
    }

    /// The landmarks on the way from `value` to a need, in order; `None` if there is no way.
    pub fn chain(&mut self, need: NeedId, value: Value, budget: &Budget) -> Result<Option<Range<LandmarkId>>, Stop> {
        if let Some(chain) = self.chains.get(&(need, value)) {
            return Ok(chain.clone());
        }
        let ((var, wanted), first) = (self.needs[need].clone(), self.all.len());
        let layers = self.steps(var).map_or(Ok(Some(Vec::new())), |steps| layers(steps, value, &wanted, budget))?;
        const STEPS_FOR_A_LANDMARK: usize = 16;
        budget.spend(STEPS_FOR_A_LANDMARK * layers.as_ref().map_or(0, Vec::len))?;
        budget.hold(2 * first * size_of::<Landmark>())?;
        layers.iter().flatten().for_each(|rules| _ = self.add(rules, var));
        let chain = layers.map(|_| first..self.all.len());
        self.chains.insert((need, value), chain.clone());
        Ok(chain)
    }

    /// Adds the landmark of some rules that change `var`.
    pub fn add(&mut self, rules: &[usize], var: VarId) -> LandmarkId {
        let each = || rules.iter().map(|&rule| &self.system.rules[rule]);
        let shared = |var: VarId| each().try_fold(Values::none(), |all, rule| Some(all.union(&rule.clause(var)?.when)));
        let others = self.system.rules[rules[0]].clauses.iter().map(|clause| clause.var);
        let is_followed = |&other: &VarId| other != var && other != POSITION && self.is_known(other);
        let needs = Vec::from_iter(others.filter(is_followed).filter_map(|other| Some((other, shared(other)?))));
        let mut actions: Vec<ActionId> =
            rules.iter().map(|&rule| self.takes_a_turn(rule)).collect::<Option<_>>().unwrap_or_default();
        actions.dedup();
        let cost =
            |stock: &Stock| each().map(|rule| -stock.sign * rule.clause(stock.var).and_then(rise).unwrap_or(0)).min();
        let arrival =
            || each().try_fold(Values::none(), |all, rule| Some(all.union(&rule.clause(POSITION)?.after())))?.only();
        let mut landmark = Landmark {
            room: shared(POSITION).and_then(|rooms| rooms.only()).or_else(arrival).map(|room| room as VarId),
            is_a_door: false,
            needs: Vec::new(),
            costs: self.stocks.iter().filter_map(cost).collect(),
            harmless: Some(rules[0]).filter(|&rule| rules.len() == 1 && !actions.is_empty() && self.is_harmless(rule)),
            actions,
        };
        let is_always_met = |(var, values): &(VarId, Values)| *var == self.system.phase && values.contains(IDLE);
        let needs = Vec::from_iter(needs.into_iter().filter(|need| !is_always_met(need)));
        landmark.needs = needs.into_iter().flat_map(|need| self.parts_of(need)).collect();
        self.all.push(landmark);
        self.all.len() - 1
    }

    /// To need all that a tally counts is to need each, and those have rooms and needs of their own.
    fn parts_of(&mut self, (var, wanted): (VarId, Values)) -> Vec<NeedId> {
        let needs_all = |tally: &&Tally| tally.var == var && wanted.only() == Some(tally.members.len() as Value);
        let members = self.system.tallies.iter().find(needs_all).map(|tally| tally.members.clone());
        members.unwrap_or_else(|| vec![(var, wanted)]).into_iter().map(|need| self.needs.insert_full(need).0).collect()
    }

    /// Whether no other rule can change what this one does before it, or minds that it has.
    fn is_harmless(&self, id: usize) -> bool {
        let rule = &self.system.rules[id];
        let suits_the_others = |Clause { var, when, change }: &Clause| {
            let Some(new) =
                (if let Change::To(new) = change { Some(*new) } else { when.only().map(|old| change.applied(old)) })
            else {
                return false;
            };
            let mut others = self.users[*var]
                .iter()
                .filter(|&&other| other != id)
                .filter_map(|&other| self.system.rules[other].clause(*var));
            others.all(|other| !other.when.overlaps(when) || other.change == Change::Keep && other.when.contains(new))
        };
        rule.clauses.iter().all(|clause| self.is_known(clause.var)) && rule.changes().all(suits_the_others)
    }
}

/// For each distance from `from`, the rules that can first take a variable past it on a way to `wanted`.
fn layers(steps: &Steps, from: Value, wanted: &Values, budget: &Budget) -> Result<Option<Vec<Vec<usize>>>, Stop> {
    let (mut distances, mut taken, mut next) = (IndexMap::from([(from, 0)]), Vec::new(), 0);
    let mut sources: HashMap<Value, Vec<Value>> = HashMap::new();
    while let Some((&old, &distance)) = distances.get_index(next) {
        for &(new, rule) in steps.get(&old).filter(|_| !wanted.contains(old)).into_iter().flatten() {
            budget.tick()?;
            sources.entry(new).or_default().push(old);
            taken.extend((*distances.entry(new).or_insert(distance + 1) > distance).then_some((distance, new, rule)));
        }
        next += 1;
    }
    let mut waiting = Vec::from_iter(distances.keys().copied().filter(|&value| wanted.contains(value)));
    let Some(length) = waiting.first().map(|nearest| distances[nearest]) else { return Ok(None) };
    let mut useful: HashSet<Value> = waiting.iter().copied().collect();
    while let Some(value) = waiting.pop() {
        waiting.extend(sources.get(&value).into_iter().flatten().filter(|&&source| useful.insert(source)));
    }
    let mut layers = vec![Vec::new(); length];
    for (distance, _, rule) in taken.into_iter().filter(|(distance, new, _)| *distance < length && useful.contains(new))
    {
        layers[distance].push(rule);
    }
    Ok(Some(layers))
}
