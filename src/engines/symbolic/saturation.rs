//! Applies rules to a set of states, once or to a fixed point, forward or backward.
//!
//! The fixed point is by saturation: each node is closed under the rules that touch nothing above it before any rule
//! from higher up is applied to it. That keeps the sets on the way close in size to the result.

use super::mdd::{EMPTY, END, Edges, Footprint, Mdd, Set, SetOp};
use super::memo::Memo;
use super::system::Change;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::{Value, Values};
use hashbrown::HashMap;
use indexmap::IndexSet;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// A rule from some level down. Rules that end alike share their links, and so their results.
#[derive(PartialEq, Eq, Hash)]
pub struct Link {
    pub level: usize,
    pub when: Values,
    pub change: Change,
    pub rest: Option<LinkId>,
    /// The last level's value before the rule and after it. It is the phase, and most rules fail on that alone.
    pub phases: [Footprint; 2],
}

pub type LinkId = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    /// Needs a set to stay within, which says what a variable may have been.
    Backward,
}

/// As the set to stay within: no limit.
pub const ANYWHERE: Set = Set::MAX;

/// The rules whose top is one level, by the value that they start from if there is just one.
#[derive(Default)]
struct Starts {
    by_value: HashMap<Value, Vec<LinkId>>,
    others: Vec<LinkId>,
}

pub struct Image<'a> {
    mdd: &'a mut Mdd,
    links: &'a IndexSet<Link>,
    budget: &'a Budget<'a>,
    direction: Direction,
    to_fixed_point: bool,
    starts: &'a [Starts],
    /// Results by set, link or none, and the set to stay within.
    done: Memo<(Set, Option<LinkId>, Set), Set>,
}

pub struct Plan<'a> {
    pub links: &'a IndexSet<Link>,
    pub rules: Vec<LinkId>,
    pub levels: usize,
    pub direction: Direction,
    pub to_fixed_point: bool,
}

pub fn image(mdd: &mut Mdd, mut plan: Plan, from: Set, within: Set, budget: &Budget) -> Result<Set, Stop> {
    budget.spend(plan.rules.len() + plan.levels)?;
    plan.rules.sort_unstable();
    plan.rules.dedup();
    let mut starts: Vec<Starts> = std::iter::repeat_with(Starts::default).take(plan.levels).collect();
    for rule in plan.rules {
        let Link { level, when, change, .. } = &plan.links[rule as usize];
        let start = match (plan.direction, change) {
            (Direction::Backward, Change::To(value)) => Some(*value),
            (Direction::Backward, _) => when.only().map(|value| change.applied(value)),
            (Direction::Forward, _) => when.only(),
        };
        let starts = &mut starts[*level];
        start.map_or(&mut starts.others, |value| starts.by_value.entry(value).or_default()).push(rule);
    }
    let Plan { links, direction, to_fixed_point, .. } = plan;
    Image { mdd, links, budget, direction, to_fixed_point, starts: &starts, done: Memo::default() }
        .all_rules(0, from, within)
}

impl Image<'_> {
    fn below(&self, within: Set, value: Value) -> Set {
        if within == ANYWHERE { ANYWHERE } else { self.mdd.child(within, value) }
    }

    /// The closure of `set`, or its image, under the rules whose top is at `level` or lower.
    fn all_rules(&mut self, level: usize, set: Set, within: Set) -> Result<Set, Stop> {
        if set == EMPTY || within == EMPTY || set == END {
            return Ok(if self.to_fixed_point && within != EMPTY { set } else { EMPTY });
        } else if let Some(known) = self.done.get(&(set, None, within)) {
            return Ok(known);
        }
        let mut edges = Edges::new();
        for at in self.mdd.range(set) {
            let (value, child) = self.mdd.edge(at);
            let child = self.all_rules(level + 1, child, self.below(within, value))?;
            edges.extend((child != EMPTY).then_some((value, child)));
        }
        if !self.to_fixed_point {
            for at in self.mdd.range(set) {
                let (value, child) = self.mdd.edge(at);
                self.rules_from(level, value, child, within, &mut edges, &mut |_| {})?;
            }
        }
        self.finish(level, edges, (set, None, within))
    }

    /// The image of `set` under one rule; closed again, if the image is to a fixed point.
    fn one_rule(&mut self, level: usize, set: Set, rule: Option<LinkId>, within: Set) -> Result<Set, Stop> {
        let Some(id) = rule else {
            return match (within, self.to_fixed_point) {
                (ANYWHERE, _) => Ok(set),
                (_, true) => self.all_rules(level, set, within),
                (_, false) => self.mdd.apply(SetOp::Intersection, set, within, self.budget),
            };
        };
        if let Some(known) = self.done.get(&(set, rule, within)) {
            return Ok(known);
        }
        let (mut edges, phase) = (Edges::new(), self.links[id as usize].phases[self.direction as usize]);
        for at in self.mdd.range(set) {
            let (value, child) = self.mdd.edge(at);
            if self.links[id as usize].level == level {
                self.follow(id, value, child, within, &mut edges, &mut |_| {})?;
            } else if self.mdd.can_end_in(child, phase) && self.below(within, value) != EMPTY {
                let child = self.one_rule(level + 1, child, rule, self.below(within, value))?;
                edges.extend((child != EMPTY).then_some((value, child)));
            }
        }
        self.finish(level, edges, (set, rule, within))
    }

    /// Makes a node whose children are done, and closes it under the rules of its own level if that is wanted.
    fn finish(&mut self, level: usize, edges: Edges, key: (Set, Option<LinkId>, Set)) -> Result<Set, Stop> {
        self.budget.tick()?;
        let (starts, within) = (&self.starts[level], key.2);
        let mut node = self.mdd.node(&edges, self.budget)?;
        if self.to_fixed_point && node != EMPTY && !(starts.by_value.is_empty() && starts.others.is_empty()) {
            // Many rules lead to the same node, and often to one that is closed already.
            let open = (node, None, within);
            node = self.done.get(&open).map_or_else(|| self.close(level, edges, within), Ok)?;
            self.done.insert(open, node);
            self.done.insert((node, None, within), node);
        }
        self.done.insert(key, node);
        self.budget.hold(self.mdd.bytes() + self.done.bytes())?;
        Ok(node)
    }

    fn close(&mut self, level: usize, mut edges: Edges, within: Set) -> Result<Set, Stop> {
        /// Looking further back for a duplicate would cost more than the duplicate does.
        const RECENT: Threshold = Threshold { usual: 32, tiny: 1 };
        let mut grown: VecDeque<Value> = edges.iter().map(|edge| edge.0).collect();
        while let Some(value) = grown.pop_front() {
            let child = edges[edges.partition_point(|edge| edge.0 < value)].1;
            self.budget.hold(size_of_val(&edges[..]) * 4)?;
            let mut requeue = |value: Value| {
                if !grown.iter().rev().take(RECENT.get()).any(|&queued| queued == value) {
                    grown.push_back(value);
                }
            };
            self.rules_from(level, value, child, within, &mut edges, &mut requeue)?;
        }
        self.mdd.node(&edges, self.budget)
    }

    fn rules_from(
        &mut self,
        level: usize,
        value: Value,
        child: Set,
        within: Set,
        edges: &mut Edges,
        grew: &mut impl FnMut(Value),
    ) -> Result<(), Stop> {
        let starts = &self.starts[level];
        let mut rules = starts.by_value.get(&value).into_iter().flatten().chain(&starts.others);
        rules.try_for_each(|&rule| self.follow(rule, value, child, within, edges, grew))
    }

    /// Follows a link from one edge at its own level, and adds what it leads to into `edges`.
    fn follow(
        &mut self,
        id: LinkId,
        value: Value,
        child: Set,
        within: Set,
        edges: &mut Edges,
        grew: &mut impl FnMut(Value),
    ) -> Result<(), Stop> {
        self.budget.tick()?;
        let Link { level, when, change, rest, phases } = &self.links[id as usize];
        if !self.mdd.can_end_in(child, phases[self.direction as usize]) {
            return Ok(());
        }
        let mut targets: SmallVec<[Value; 2]> = SmallVec::new();
        match (self.direction, *change) {
            (Direction::Forward, _) => targets.extend(when.contains(value).then(|| change.applied(value))),
            (Direction::Backward, Change::To(new)) if new != value => {}
            (Direction::Backward, Change::To(_)) => match when.only() {
                Some(old) => targets.push(old),
                None => {
                    targets.extend(self.mdd.edges(within).iter().map(|edge| edge.0).filter(|&old| when.contains(old)))
                }
            },
            (Direction::Backward, _) => {
                targets.extend(Some(value - change.applied(0)).filter(|&old| when.contains(old)))
            }
        }
        for target in targets {
            let within = self.below(within, target);
            let image = if within == EMPTY { EMPTY } else { self.one_rule(level + 1, child, *rest, within)? };
            if image == EMPTY {
                continue;
            }
            match edges.binary_search_by_key(&target, |edge| edge.0) {
                Err(at) => edges.insert(at, (target, image)),
                Ok(at) => {
                    let larger = self.mdd.apply(SetOp::Union, edges[at].1, image, self.budget)?;
                    if std::mem::replace(&mut edges[at].1, larger) == larger {
                        continue;
                    }
                }
            }
            grew(target);
        }
        Ok(())
    }
}
