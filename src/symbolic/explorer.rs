//! The operations on sets of states that questions are put together from.

use super::forest::{Blend, EMPTY, END, Forest, Set};
use super::merge::{Merges, merge};
use super::sweep::{ANYWHERE, Direction, Link, LinkId, Plan, sweep};
use super::system::*;
use super::{background, ground, order, shorthands};
use crate::budget::{Budget, Stop};
use crate::model::*;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use num_bigint::BigUint;
use std::collections::BTreeSet;

/// Which reductions to apply. They are sound only for what *can* happen: see `merge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shrink {
    pub background: bool,
    pub merge: bool,
    pub shorthands: bool,
}

impl Shrink {
    pub const ALL: Shrink = Shrink { background: true, merge: true, shorthands: true };
    /// Keeps every state and every turn.
    pub const NONE: Shrink = Shrink { background: false, merge: false, shorthands: false };
}

/// A limit, with the variables that were to blame if they are known.
#[derive(Clone, Debug)]
pub struct Stuck(pub Stop, pub Vec<VarId>);

impl From<Stop> for Stuck {
    fn from(stop: Stop) -> Stuck {
        Stuck(stop, Vec::new())
    }
}

/// A choice among the rules that are part of play.
#[derive(Clone, Copy)]
pub enum Rules<'a> {
    All,
    /// Those that begin a turn.
    Commands,
    /// Those that go on with a turn.
    Within,
    /// Those that lead into a turn's next stage, and so never finish one.
    Unfinished,
    /// These, by number, even if they are probes.
    Listed(&'a [usize]),
}

/// Diagrams are walked recursively, one frame or a few for each variable.
pub fn with_deep_stack<T>(model: &Model, work: impl FnOnce() -> T) -> T {
    const BYTES_PER_VARIABLE: usize = 4 << 10;
    let needed = (2 << 20) + model.vars.len() * BYTES_PER_VARIABLE;
    stacker::maybe_grow(needed, needed, work)
}

fn rules_of(task: &Task, without_shorthands: bool, budget: &Budget) -> Result<(System, BTreeSet<ActionId>), Stuck> {
    let mut spared = HashSet::new();
    loop {
        let apart = without_shorthands.then(|| shorthands::taken_apart(task, &spared)).flatten();
        let mut system = ground::ground(apart.as_ref().unwrap_or(task), budget)
            .map_err(|(stop, var)| Stuck(stop, var.into_iter().collect()))?;
        match apart.map_or(Ok(BTreeSet::new()), |_| shorthands::settle(&mut system)) {
            Ok(stand_ins) => return Ok((system, stand_ins)),
            Err(unmatched) => spared.extend(unmatched),
        }
    }
}

pub struct Explorer<'b> {
    pub system: System,
    pub budget: Budget<'b>,
    pub initial: Set,
    /// The actions that do the work of the shorthands that were left out.
    pub stand_ins: BTreeSet<ActionId>,
    /// The rules before any value was merged, if any was.
    unmerged: Vec<Rule>,
    merges: Merges,
    forest: Forest,
    order: Vec<VarId>,
    levels: Vec<Option<usize>>,
    links: IndexSet<Link>,
    /// The top link of each rule.
    heads: Vec<LinkId>,
}

impl<'b> Explorer<'b> {
    pub fn new(task: &Task, shrink: Shrink, budget: Budget<'b>) -> Result<Explorer<'b>, Stuck> {
        let decoupled = if shrink.background { background::decoupled(task, &budget)? } else { None };
        let (mut system, stand_ins) = rules_of(decoupled.as_ref().unwrap_or(task), shrink.shorthands, &budget)?;
        let unmerged = if shrink.merge { system.rules.clone() } else { Vec::new() };
        let merges = if shrink.merge { merge(&mut system, &budget)? } else { Merges::default() };

        let order = order::order(&system, task.model.ending);
        let mut levels = vec![None; system.domains.len()];
        order.iter().enumerate().for_each(|(level, &var)| levels[var] = Some(level));
        let initial = &system.initial;
        system.rules.retain(|rule| {
            rule.clauses.iter().all(|clause| levels[clause.var].is_some() || clause.when.contains(initial[clause.var]))
        });
        let mut links = IndexSet::new();
        let mut head = |rule: &Rule| {
            let mut bottom_first: Vec<(usize, &Clause)> =
                rule.clauses.iter().filter_map(|clause| Some((levels[clause.var]?, clause))).collect();
            bottom_first.sort_by_key(|(level, _)| std::cmp::Reverse(*level));
            let link = |rest, (level, clause): (usize, &Clause)| {
                Some(
                    links.insert_full(Link { level, when: clause.when.clone(), change: clause.change, rest }).0
                        as LinkId,
                )
            };
            bottom_first.into_iter().fold(None, link).unwrap_or_default()
        };
        let heads = system.rules.iter().map(&mut head).collect();

        let budget = budget.beside(system.bytes() + unmerged.len() * 2 * size_of::<Rule>());
        let mut forest = Forest::new();
        let initial = forest.single(order.iter().map(|&var| system.initial[var]), &budget)?;
        Ok(Explorer { system, budget, initial, stand_ins, unmerged, merges, forest, order, levels, links, heads })
    }

    pub fn into_budget(self) -> Budget<'b> {
        self.budget
    }

    pub fn bytes(&self) -> usize {
        self.forest.bytes() + self.system.bytes() + self.unmerged.len() * 2 * size_of::<Rule>()
    }

    /// The numbers of the rules, probes included, whose label passes a test.
    pub fn rules_where(&self, is_wanted: impl Fn(&Label) -> bool) -> Vec<usize> {
        (0..self.system.rules.len()).filter(|&rule| is_wanted(self.label(rule))).collect()
    }

    pub fn label(&self, rule: usize) -> &Label {
        self.system.label(&self.system.rules[rule])
    }

    fn sweep(
        &mut self,
        direction: Direction,
        to_fixed_point: bool,
        rules: Rules,
        from: Set,
        within: Set,
    ) -> Result<Set, Stop> {
        let system = &self.system;
        let is_chosen = |rule: &Rule| match rules {
            _ if system.label(rule).is_probe || to_fixed_point && rule.changes().next().is_none() => false,
            Rules::Commands => system.phase_before(rule) == IDLE && system.label(rule).action.is_some(),
            Rules::Within => system.phase_before(rule) > ENDED,
            Rules::Unfinished => system.phase_after(rule) > ENDED,
            _ => true,
        };
        let rules = match rules {
            Rules::Listed(numbers) => numbers.iter().map(|&number| self.heads[number]).collect(),
            _ => system
                .rules
                .iter()
                .zip(&self.heads)
                .filter(|(rule, _)| is_chosen(rule))
                .map(|(_, &head)| head)
                .collect(),
        };
        let plan = Plan { links: &self.links, rules, levels: self.order.len(), direction, to_fixed_point };
        sweep(&mut self.forest, plan, from, within, &self.budget)
    }

    /// All that `rules` can lead to from `from`, itself included, without leaving `within` if that is given.
    pub fn reach(&mut self, rules: Rules, from: Set, within: Option<Set>) -> Result<Set, Stop> {
        self.sweep(Direction::Forward, true, rules, from, within.unwrap_or(ANYWHERE))
    }

    /// All of `within` from which `rules` can lead to `to` without leaving it.
    pub fn reach_back(&mut self, rules: Rules, to: Set, within: Set) -> Result<Set, Stop> {
        self.sweep(Direction::Backward, true, rules, to, within)
    }

    pub fn step(&mut self, rules: Rules, from: Set) -> Result<Set, Stop> {
        self.sweep(Direction::Forward, false, rules, from, ANYWHERE)
    }

    pub fn step_back(&mut self, rules: Rules, to: Set, within: Set) -> Result<Set, Stop> {
        self.sweep(Direction::Backward, false, rules, to, within)
    }

    pub fn either(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.forest.blend(Blend::Union, a, b, &self.budget)
    }

    pub fn both(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.forest.blend(Blend::Intersection, a, b, &self.budget)
    }

    pub fn without(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.forest.blend(Blend::Difference, a, b, &self.budget)
    }

    /// The states of `set` in which each variable given has one of its values, or a stand-in for one.
    pub fn select(&mut self, set: Set, tests: &[(VarId, Values)]) -> Result<Set, Stop> {
        let mut by_level = Vec::new();
        for (var, values) in tests {
            let values = values.union(&self.merges.stand_ins(*var, values));
            match self.levels[*var] {
                Some(level) => by_level.push((level, values)),
                None if values.contains(self.system.initial[*var]) => {}
                None => return Ok(EMPTY),
            }
        }
        by_level.sort_by_key(|test| test.0);
        self.forest.select(set, &by_level, &self.budget)
    }

    /// The states of `set` that are between turns and have not ended.
    pub fn idle(&mut self, set: Set) -> Result<Set, Stop> {
        self.select(set, &[(self.system.phase, Values::one(IDLE))])
    }

    /// The states of `set` that are between turns.
    pub fn resting(&mut self, set: Set) -> Result<Set, Stop> {
        self.select(set, &[(self.system.phase, Values::between(IDLE, ENDED))])
    }

    /// The states of `set` between turns in which the task's goal holds, or its probe of that number.
    pub fn satisfying(&mut self, set: Set, probe: Option<usize>) -> Result<Set, Stop> {
        let rules = self.rules_where(|label| label.events.contains(&Event::Holds(probe)));
        // A large condition is worked out in stages, like a turn.
        let is_staged = rules.iter().any(|&rule| self.system.phase_before(&self.system.rules[rule]) > ENDED);
        let staged = if is_staged { self.reach(Rules::Unfinished, set, None)? } else { set };
        let mut holds = self.step(Rules::Listed(&rules), staged)?;
        if is_staged {
            holds = self.reach_back(Rules::Unfinished, holds, staged)?;
        }
        let resting = self.resting(set)?;
        self.both(holds, resting)
    }

    /// Those of `rules` that lead from some state of `from` to one of `to`.
    pub fn crossing(&self, rules: &[usize], from: Set, to: Set) -> Result<Vec<usize>, Stop> {
        // Above a rule's top nothing changes, so it starts from the pairs of nodes that the same values lead to.
        let mut pairs: Vec<Vec<(Set, Set)>> =
            vec![[(from, to)].into_iter().filter(|_| from != EMPTY && to != EMPTY).collect()];
        for level in 0..self.order.len() {
            let children = |&(a, b): &(Set, Set)| {
                self.forest.edges(a).iter().map(move |&(value, child)| (child, self.forest.child(b, value)))
            };
            let below: IndexSet<(Set, Set)> =
                pairs[level].iter().flat_map(children).filter(|pair| pair.1 != EMPTY).collect();
            self.budget.spend(below.len())?;
            pairs.push(below.into_iter().collect());
        }
        let (mut crossing, mut known) = (Vec::new(), HashMap::new());
        for &rule in rules {
            let (head, level) = (self.heads[rule], self.links[self.heads[rule] as usize].level);
            for &(from, to) in &pairs[level] {
                if self.crosses(level, from, Some(head), to, &mut known)? {
                    crossing.push(rule);
                    break;
                }
            }
        }
        Ok(crossing)
    }

    fn crosses(
        &self,
        level: usize,
        from: Set,
        rule: Option<LinkId>,
        to: Set,
        known: &mut HashMap<(Set, Option<LinkId>, Set), bool>,
    ) -> Result<bool, Stop> {
        if to == EMPTY || from == END {
            return Ok(to != EMPTY);
        } else if let Some(&crosses) = known.get(&(from, rule, to)) {
            return Ok(crosses);
        }
        self.budget.tick()?;
        let link = rule.map(|id| &self.links[id as usize]).filter(|link| link.level == level);
        let mut crosses = false;
        for &(value, child) in
            self.forest.edges(from).iter().filter(|edge| link.is_none_or(|link| link.when.contains(edge.0)))
        {
            let (value, rest) = link.map_or((value, rule), |link| (link.change.applied(value), link.rest));
            crosses = self.crosses(level + 1, child, rest, self.forest.child(to, value), known)?;
            if crosses {
                break;
            }
        }
        known.insert((from, rule, to), crosses);
        self.budget.hold(self.forest.bytes() + 2 * known.allocation_size())?;
        Ok(crosses)
    }

    /// A state of the story, as the system sees it.
    pub fn view(&self, state: &[Value], ending: VarId) -> State {
        let mut view = self.system.initial.clone();
        for &var in self.order.iter().filter(|&&var| var < state.len()) {
            view[var] = self.merges.stand_in(var, state[var]);
        }
        view[self.system.phase] = if state[ending] == PLAYING { IDLE } else { ENDED };
        self.system.tallies.iter().for_each(|tally| view[tally.var] = tally.count(state));
        view
    }

    pub fn single(&mut self, view: &[Value]) -> Result<Set, Stop> {
        self.forest.single(self.order.iter().map(|&var| view[var]), &self.budget)
    }

    pub fn contains(&self, set: Set, view: &[Value]) -> bool {
        self.order.iter().fold(set, |node, &var| self.forest.child(node, view[var])) == END
    }

    /// The state of a set that differs from the first state in the fewest variables, and so is likely to be near it.
    pub fn nearest(&self, set: Set) -> Option<State> {
        let mut view = self.system.initial.clone();
        let distance = |level: usize, value: Value| {
            let steps = value.abs_diff(self.system.initial[self.order[level]]);
            if steps == 0 { 0 } else { 16 + steps.ilog2() as usize }
        };
        let least = |level, children: &mut dyn Iterator<Item = (Value, &usize)>| {
            children.map(|(value, below)| distance(level, value) + below).min().unwrap_or(0)
        };
        let (distances, mut node) = (self.forest.fold(set, 0, least), set);
        for (level, &var) in self.order.iter().enumerate() {
            (view[var], node) = *self
                .forest
                .edges(node)
                .iter()
                .min_by_key(|(value, child)| distance(level, *value) + distances[child])?;
        }
        Some(view)
    }

    /// A condition on the story's states that holds where `rule` is about to lead into `to`, and in some reachable
    /// state. It says as little as it can, so that a search for it is free to be short.
    pub fn cue(&mut self, rule: usize, from: Set, to: Set, reachable: Set) -> Result<Option<Cond>, Stop> {
        let wanted = self.step_back(Rules::Listed(&[rule]), to, from)?;
        let Some(view) = self.nearest(wanted) else { return Ok(None) };
        let rule = &self.system.rules[rule];
        let after = |rule: &Rule| -> Vec<(VarId, Value)> {
            let changed = rule
                .changes()
                .map(|clause| (clause.var, self.merges.stand_in(clause.var, clause.change.applied(view[clause.var]))));
            changed.filter(|(var, value)| view[*var] != *value).collect()
        };
        let applies = |own: &Rule| {
            own.clauses
                .iter()
                .all(|clause| self.merges.members(clause.var, &Values::one(view[clause.var])).overlaps(&clause.when))
        };
        let mut originals: Vec<Rule> = self
            .unmerged
            .iter()
            .filter(|own| own.label == rule.label && applies(own) && after(own) == after(rule))
            .cloned()
            .collect();
        originals.extend(self.unmerged.is_empty().then(|| rule.clone()));
        // Two rules that agree on this state might not on another, where a value that they set is not there already.
        let set_outright = originals.iter().chain([rule]).flat_map(Rule::changes).filter(|clause| matches!(clause.change, Change::To(_)));
        let pinned: HashSet<VarId> = set_outright.map(|clause| clause.var).collect();

        let said = self.describing(&view, wanted, reachable, &pinned)?;
        let is_storys = |var: VarId| var < self.system.phase;
        let original = |own: &Rule| {
            Cond::all(
                own.clauses
                    .iter()
                    .filter(|clause| is_storys(clause.var))
                    .map(|clause| Cond::Is(clause.var, clause.when.clone())),
            )
        };
        Ok(Some(Cond::all([said, Cond::any(originals.iter().map(original))])))
    }

    /// A condition on the story's states that holds in some reachable state, and only in those of `wanted`.
    pub fn cue_for(&mut self, wanted: Set, reachable: Set) -> Result<Option<Cond>, Stop> {
        self.nearest(wanted).map(|view| self.describing(&view, wanted, reachable, &HashSet::new())).transpose()
    }

    /// Some of what is true of `view`, enough that every reachable state of which it is true is in `wanted`.
    fn describing(
        &mut self,
        view: &[Value],
        wanted: Set,
        reachable: Set,
        pinned: &HashSet<VarId>,
    ) -> Result<Cond, Stop> {
        let unwanted = self.without(reachable, wanted)?;
        // For each node, whether it has a state that agrees with `view` on all but the variables left `unsaid`.
        let matching = |unsaid: &HashSet<VarId>| {
            self.forest.fold(unwanted, true, |level, children| {
                let var = self.order[level];
                children.filter(|(value, _)| *value == view[var] || unsaid.contains(&var)).any(|(_, below)| *below)
            })
        };
        // A total is a roundabout way to say where things are, and a hard one to search for, so totals go first.
        let totals = self.system.rules.iter().flat_map(Rule::changes).filter(|clause| matches!(clause.change, Change::By(_)));
        let mut unsaid = HashSet::new();
        for var in totals.map(|clause| clause.var).filter(|var| !pinned.contains(var)).collect::<BTreeSet<VarId>>() {
            self.budget.spend(self.order.len())?;
            unsaid.insert(var);
            if matching(&unsaid).get(&unwanted) == Some(&true) {
                unsaid.remove(&var);
            }
        }
        let matches = matching(&unsaid);
        // From the top: the nodes of `unwanted` that what has been said so far still allows.
        let (mut allowed, mut said): (IndexSet<Set>, _) = ([unwanted].into(), Vec::new());
        for &var in &self.order {
            let edges = || allowed.iter().flat_map(|&node| self.forest.edges(node));
            let must_say = pinned.contains(&var) || var == self.system.phase || !unsaid.contains(&var) && edges().any(|edge| matches[&edge.1]);
            allowed = edges().filter(|edge| !must_say || edge.0 == view[var]).map(|edge| edge.1).collect();
            let tally = self.system.tallies.iter().find(|tally| tally.var == var);
            if let Some(Tally { members, .. }) = tally.filter(|_| must_say) {
                let count =
                    Expr::sum(members.iter().map(|(var, values)| (1, Expr::truth(Cond::Is(*var, values.clone())))));
                said.push(Cond::among(count, Values::one(view[var])));
            } else if must_say && var < self.system.phase {
                said.push(Cond::Is(var, self.merges.members(var, &Values::one(view[var]))));
            }
        }
        Ok(Cond::all(said))
    }

    /// For each of the story's variables, values that include all that it has in `set`.
    pub fn values_in(&self, set: Set) -> Vec<Values> {
        let mut values: Vec<Values> = self.system.initial.iter().copied().map(Values::one).collect();
        for (nodes, &var) in self.forest.levels(set).iter().zip(&self.order) {
            values[var] = nodes.iter().flat_map(|&node| self.forest.edges(node)).map(|edge| edge.0).collect();
        }
        (0..self.system.phase).map(|var| self.merges.members(var, &values[var])).collect()
    }

    pub fn count(&self, set: Set) -> BigUint {
        self.forest.count(set)
    }

    /// The story's variables that take the most room in the diagrams made so far, worst first.
    pub fn heaviest(&self) -> Vec<VarId> {
        const NAMED: usize = 5;
        let mut weights: Vec<(usize, VarId)> =
            self.forest.edges_by_height().into_iter().zip(self.order.iter().rev().copied()).collect();
        weights.retain(|(_, var)| *var < self.system.phase);
        weights.sort_unstable_by(|a, b| b.cmp(a));
        weights.into_iter().take(NAMED).map(|(_, var)| var).collect()
    }
}
