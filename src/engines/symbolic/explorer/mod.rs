//! The operations on sets of states that questions are put together from.

mod build;
mod crossing;
mod sure;

pub use build::Reductions;

use super::control::capacity::Capacity;
use super::mdd::{ANYWHERE, EMPTY, END, Mdd, Set, SetOp};
use super::merge::Merges;
use super::relation::{Direction, LinkId, Links, Relations};
use super::saturation::{Plan, image};
use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::model::program::*;

use num_bigint::BigUint;

use std::collections::BTreeSet;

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

impl Rules<'_> {
    /// Those that begin a turn, and those that go on with it.
    pub const TURNS: [Self; 2] = [Rules::Commands, Rules::Within];
}

/// Diagrams are walked recursively, one frame or a few for each variable.
pub fn with_deep_stack<T>(signature: &Signature, work: impl FnOnce() -> T) -> T {
    const BYTES_PER_VARIABLE: usize = 4 << 10;
    let needed = (2 << 20) + signature.roles.len() * BYTES_PER_VARIABLE;
    stacker::maybe_grow(needed, needed, work)
}

pub struct Explorer<'b> {
    pub system: System,
    pub budget: Budget<'b>,
    pub initial: Set,
    reachable: Option<Set>,
    /// The carry limit that has been lifted.
    capacity: Option<Capacity>,
    /// The actions that do the work of the shorthands that were left out.
    pub stand_ins: BTreeSet<ActionId>,
    /// The rules before any value was merged, if any was.
    pub(super) unmerged: Vec<Rule>,
    pub(super) merges: Merges,
    pub(super) mdd: Mdd,
    pub(super) order: Vec<VarId>,
    levels: Vec<Option<usize>>,
    links: Links,
    /// For each direction.
    relations: [Relations; 2],
    /// The top link of each rule.
    heads: Vec<LinkId>,
    /// The same for the rules that are part of play, weakened, if that was asked for.
    abstract_heads: Option<Vec<LinkId>>,
}

impl<'b> Explorer<'b> {
    pub fn over_approximates(&self) -> bool {
        self.abstract_heads.is_some()
    }

    /// All that play can lead to, within turns too; and if it is loose, more.
    pub fn reachable(&mut self) -> Result<Set, Stop> {
        let reachable = match (self.reachable, self.abstract_heads.clone()) {
            (Some(known), _) => known,
            (None, None) => self.reach_loosely(Rules::All, self.initial)?,
            (None, Some(rules)) => self.widened_closure(rules, self.initial)?,
        };
        Ok(*self.reachable.insert(reachable))
    }

    /// All that `rules` can lead to from `from`, and more if some counters are widened.
    pub fn reach_loosely(&mut self, rules: Rules, from: Set) -> Result<Set, Stop> {
        self.widened_closure(self.chosen(rules, true), from)
    }

    fn widened_closure(&mut self, rules: Vec<LinkId>, from: Set) -> Result<Set, Stop> {
        let bands = self.system.widened.iter().filter_map(|&var| Some((self.levels[var]?, self.system.bands(var))));
        let mut widening = Relations::new(Direction::Forward, bands.collect());
        let relations = if self.system.widened.is_empty() { &mut self.relations[0] } else { &mut widening };
        let plan = Plan { links: &self.links, relations, rules, levels: self.order.len(), to_fixed_point: true };
        image(&mut self.mdd, plan, from, ANYWHERE, &self.budget)
    }

    /// Whether a counter that is to be widened is left to the diagrams, so that it reaches more than play can.
    pub fn widens(&self) -> bool {
        self.system.widened.iter().any(|&var| self.levels[var].is_some())
    }

    /// Its budget, for other work while it keeps its diagrams.
    pub fn spare(&self) -> Budget<'b> {
        self.budget.beside(self.mdd.bytes())
    }

    pub fn bytes(&self) -> usize {
        self.mdd.bytes()
            + self.relations.iter().map(Relations::bytes).sum::<usize>()
            + self.system.bytes()
            + self.unmerged.len() * 2 * size_of::<Rule>()
    }

    /// The numbers of the rules, probes included, whose label passes a test.
    pub fn rules_where(&self, is_wanted: impl Fn(&Label) -> bool) -> Vec<usize> {
        (0..self.system.rules.len()).filter(|&rule| is_wanted(self.label(rule))).collect()
    }

    pub fn label(&self, rule: usize) -> &Label {
        self.system.label(&self.system.rules[rule])
    }

    fn image(
        &mut self,
        direction: Direction,
        to_fixed_point: bool,
        rules: Rules,
        from: Set,
        within: Set,
    ) -> Result<Set, Stop> {
        let (rules, relations) = (self.chosen(rules, to_fixed_point), &mut self.relations[direction as usize]);
        let plan = Plan { links: &self.links, relations, rules, levels: self.order.len(), to_fixed_point };
        image(&mut self.mdd, plan, from, within, &self.budget)
    }

    fn chosen(&self, rules: Rules, must_change: bool) -> Vec<LinkId> {
        let system = &self.system;
        let is_chosen = |rule: &Rule| match rules {
            _ if system.label(rule).is_probe => false,
            Rules::Commands => system.phase_before(rule) == IDLE && system.label(rule).action.is_some(),
            Rules::Within => system.phase_before(rule) > ENDED,
            Rules::Unfinished => system.phase_after(rule) > ENDED,
            _ => true,
        };
        let mut heads: Vec<LinkId> = match rules {
            Rules::Listed(numbers) => numbers.iter().map(|&number| self.heads[number]).collect(),
            _ => system
                .rules
                .iter()
                .zip(&self.heads)
                .filter(|(rule, _)| is_chosen(rule))
                .map(|(_, &head)| head)
                .collect(),
        };
        heads.retain(|&head| !must_change || !self.links[head as usize].only_tests);
        heads
    }

    /// All that `rules` can lead to from `from`, itself included, without leaving `within` if that is given.
    pub fn reach(&mut self, rules: Rules, from: Set, within: Option<Set>) -> Result<Set, Stop> {
        self.image(Direction::Forward, true, rules, from, within.unwrap_or(ANYWHERE))
    }

    /// All of `within` from which `rules` can lead to `to` without leaving it.
    pub fn reach_back(&mut self, rules: Rules, to: Set, within: Set) -> Result<Set, Stop> {
        self.image(Direction::Backward, true, rules, to, within)
    }

    pub fn step(&mut self, rules: Rules, from: Set) -> Result<Set, Stop> {
        self.image(Direction::Forward, false, rules, from, ANYWHERE)
    }

    pub fn step_into(&mut self, rules: Rules, from: Set, within: Set) -> Result<Set, Stop> {
        self.image(Direction::Forward, false, rules, from, within)
    }

    pub fn step_back(&mut self, rules: Rules, to: Set, within: Set) -> Result<Set, Stop> {
        self.image(Direction::Backward, false, rules, to, within)
    }

    pub fn union(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.mdd.apply(SetOp::Union, a, b, &self.budget)
    }

    pub fn intersection(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.mdd.apply(SetOp::Intersection, a, b, &self.budget)
    }

    pub fn without(&mut self, a: Set, b: Set) -> Result<Set, Stop> {
        self.mdd.apply(SetOp::Difference, a, b, &self.budget)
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
        self.mdd.select(set, &by_level, &self.budget)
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
        self.intersection(holds, resting)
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
        self.mdd.product(self.order.iter().map(|&var| Values::one(view[var])), &self.budget)
    }

    /// The states in which each variable has one of the values given for it.
    pub fn product(&mut self, values: &[Values]) -> Result<Set, Stop> {
        self.mdd.product(self.order.iter().map(|&var| values[var].clone()), &self.budget)
    }

    pub fn contains(&self, set: Set, view: &[Value]) -> bool {
        self.order.iter().fold(set, |node, &var| self.mdd.child(node, view[var])) == END
    }

    /// For each of the story's variables, values that include all that it has in `set`; between turns, if the control is folded.
    pub fn values_in(&self, set: Set) -> Vec<Values> {
        let mut values: Vec<Values> = self.system.initial.iter().copied().map(Values::one).collect();
        for (nodes, &var) in self.mdd.levels(set).iter().zip(&self.order) {
            let edges = nodes.iter().flat_map(|&node| self.mdd.edges(node));
            values[var] = Values::from_runs(edges.map(|edge| (edge.min, edge.max)));
        }
        let acts = values.last().filter(|_| !self.system.acts.is_empty()).cloned().unwrap_or_default();
        for live in acts.iter().map(|act| &self.system.acts[act as usize]) {
            (0..live.len()).filter(|&var| !live[var]).for_each(|var| values[var] = self.system.domains[var].clone());
        }
        let mut values = Vec::from_iter((0..self.system.phase).map(|var| self.merges.members(var, &values[var])));

        if !self.system.classes.is_empty() {
            let classes = Vec::from_iter(values[POSITION].iter().map(|class| &self.system.classes[class as usize]));
            for (at, &(var, _)) in
                self.system.classes[0].iter().enumerate().filter(|(_, own)| own.0 < self.system.phase)
            {
                values[var] = Values::from_runs(classes.iter().flat_map(|class| class[at].1.runs()).copied());
            }
        }
        values
    }

    /// The size of a set's diagram.
    pub fn edges_in(&self, set: Set) -> usize {
        self.mdd.levels(set).iter().flatten().map(|&node| self.mdd.edges(node).len()).sum()
    }

    pub fn count(&self, set: Set) -> BigUint {
        self.mdd.count(set)
    }
}
