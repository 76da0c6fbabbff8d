//! Applies rules to a set of states, once or to a fixed point, forward or backward.
//!
//! The fixed point is by saturation: each node is closed under the rules that touch nothing above it before any rule
//! from higher up is applied to it. That keeps the sets on the way close in size to the result. What a rule brings is
//! joined to what was there before it is closed, since by itself it would mostly be closed into what is known already.

use super::mdd::{ANYWHERE, EMPTY, END, Edge, Edges, Mdd, Set, SetOp, append, overlapping};
use super::memo::Memo;
use super::relation::{IDENTITY, LinkId, Links, RelationId, Relations};
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::Value;

use std::collections::VecDeque;

pub struct Plan<'a> {
    pub links: &'a Links,
    pub relations: &'a mut Relations,
    pub rules: Vec<LinkId>,
    pub levels: usize,
    pub to_fixed_point: bool,
}

/// The rules whose top is one level.
#[derive(Default)]
struct Level {
    rules: Option<RelationId>,
    /// Those that add to its variable over a long range, each with what is left of it.
    strides: Vec<(LinkId, RelationId)>,
}

struct Image<'a> {
    mdd: &'a mut Mdd,
    links: &'a Links,
    relations: &'a mut Relations,
    budget: &'a Budget<'a>,
    to_fixed_point: bool,
    levels: &'a [Level],
    /// Results by set, relation, and the set to stay within. The identity stands for all the rules.
    done: Memo<(Set, RelationId, Set), Set>,
}

/// A node in the making, and the runs whose children have grown since its rules were tried on them.
#[derive(Default)]
struct Draft {
    edges: Edges,
    grown: Option<VecDeque<(Value, Value)>>,
}

/// Fewer are quicker taken one by one.
const FEWEST_STRIDES: Threshold<u64> = Threshold { usual: 32, tiny: 1 };

pub fn image(mdd: &mut Mdd, plan: Plan, from: Set, within: Set, budget: &Budget) -> Result<Set, Stop> {
    let Plan { links, relations, mut rules, to_fixed_point, .. } = plan;
    budget.spend(rules.len() + plan.levels)?;
    rules.sort_unstable_by_key(|&rule| (links[rule as usize].level, rule));
    rules.dedup();
    let mut levels = Vec::from_iter(std::iter::repeat_with(Level::default).take(plan.levels));
    for own in rules.chunk_by(|&a, &b| links[a as usize].level == links[b as usize].level) {
        let level = &mut levels[links[own[0] as usize].level];
        level.rules = Some(relations.of(own.to_vec(), links));
        for (rule, link) in own.iter().map(|&rule| (rule, &links[rule as usize])) {
            let is_far = |stride: Value| stride != 0 && link.when.len() > FEWEST_STRIDES.get() * stride.unsigned_abs();
            if to_fixed_point && !relations.widens(link.level) && link.stride(relations.direction).is_some_and(is_far) {
                level.strides.push((rule, relations.of(vec![link.rest], links)));
            }
        }
    }
    let first_new = mdd.next();
    let result = Image { mdd, links, relations, budget, to_fixed_point, levels: &levels, done: Memo::default() }
        .all_rules(0, from, within);
    let kept = mdd.collect(first_new, result.unwrap_or(EMPTY));
    result.map(|_| kept)
}

impl Image<'_> {
    /// The closure of `set`, or its image, under the rules whose top is at `level` or lower.
    fn all_rules(&mut self, level: usize, set: Set, within: Set) -> Result<Set, Stop> {
        if set == EMPTY || within == EMPTY || set == END || self.to_fixed_point && set == within {
            return Ok(if self.to_fixed_point && within != EMPTY { set } else { EMPTY });
        } else if let Some(known) = self.done.get(&(set, IDENTITY, within)) {
            return Ok(known);
        }
        let mut draft = Draft::default();
        for at in self.mdd.range(set) {
            let edge = self.mdd.edge(at);
            for at in self.mdd.range_between(within, edge.min, edge.max) {
                let part = self.mdd.edge(at).clipped(edge.min, edge.max);
                append(&mut draft.edges, Edge { child: self.all_rules(level + 1, edge.child, part.child)?, ..part });
            }
        }
        match self.levels[level].rules {
            Some(rules) if self.to_fixed_point => self.close(level, rules, &mut draft, within)?,
            Some(rules) => {
                for at in self.mdd.range(set) {
                    self.fire(level, rules, self.mdd.edge(at), within, &mut draft)?;
                }
            }
            None => {}
        }
        let node = self.finish(&draft, (set, IDENTITY, within))?;
        if self.to_fixed_point && node != set && self.done.get(&(node, IDENTITY, within)).is_none() {
            self.done.insert((node, IDENTITY, within), node);
        }
        Ok(node)
    }

    /// The image of `set` under a relation.
    fn under(&mut self, level: usize, set: Set, relation: RelationId, within: Set) -> Result<Set, Stop> {
        if relation == IDENTITY {
            return if within == ANYWHERE {
                Ok(set)
            } else {
                self.mdd.apply(SetOp::Intersection, set, within, self.budget)
            };
        }
        let own = self.relations.get(relation);
        if !self.mdd.can_end_in(set, own.end) {
            return Ok(EMPTY);
        } else if let Some(known) = self.done.get(&(set, relation, within)) {
            return Ok(known);
        }
        let mut draft = Draft::default();
        for at in self.mdd.range(set) {
            let edge = self.mdd.edge(at);
            if own.level == level {
                self.fire(level, relation, edge, within, &mut draft)?;
                continue;
            }
            for at in self.mdd.range_between(within, edge.min, edge.max) {
                let part = self.mdd.edge(at).clipped(edge.min, edge.max);
                append(
                    &mut draft.edges,
                    Edge { child: self.under(level + 1, edge.child, relation, part.child)?, ..part },
                );
            }
        }
        self.finish(&draft, (set, relation, within))
    }

    fn finish(&mut self, draft: &Draft, key: (Set, RelationId, Set)) -> Result<Set, Stop> {
        self.budget.tick()?;
        let node = self.mdd.node(&draft.edges, self.budget)?;
        self.done.insert(key, node);
        self.budget.hold(self.mdd.bytes() + self.done.bytes() + self.relations.bytes())?;
        Ok(node)
    }

    fn close(&mut self, level: usize, rules: RelationId, draft: &mut Draft, within: Set) -> Result<(), Stop> {
        draft.grown = Some(draft.edges.iter().map(|edge| (edge.min, edge.max)).collect());
        while let Some((mut min, max)) = draft.grown.as_mut().and_then(VecDeque::pop_front) {
            self.budget.hold(size_of_val(&draft.edges[..]) * 4)?;
            while min <= max {
                let edge = draft.edges[draft.edges.partition_point(|edge| edge.max < min)];
                self.leap(level, edge, within, draft)?;
                self.fire(level, rules, edge.clipped(min, max), within, draft)?;
                min = edge.max + 1;
            }
        }
        Ok(())
    }

    /// Follows a relation from one edge at its own level.
    fn fire(
        &mut self,
        level: usize,
        relation: RelationId,
        edge: Edge,
        within: Set,
        draft: &mut Draft,
    ) -> Result<(), Stop> {
        for at in self.relations.steps(relation, (edge.min, edge.max), self.links, self.budget)? {
            self.budget.tick()?;
            let step = self.relations.step(at);
            let rest = self.relations.get(step.rest);
            if !self.mdd.can_end_in(edge.child, rest.end) {
                continue;
            }
            for at in self.mdd.range_between(within, step.min, step.max) {
                let part = self.mdd.edge(at).clipped(step.min, step.max);
                let there = draft.child_throughout(part.min, part.max);
                if there == edge.child && rest.only_tests {
                    continue;
                }
                // Most firings of a closure bring nothing new, and that is seen soonest by looking only at what is missing.
                let missing = match draft.grown {
                    Some(_) if within != ANYWHERE => {
                        self.mdd.apply(SetOp::Difference, part.child, there, self.budget)?
                    }
                    _ => part.child,
                };
                if missing != EMPTY {
                    let child = self.under(level + 1, edge.child, step.rest, missing)?;
                    self.add(level, Edge { child, ..part }, part.child, draft)?;
                }
            }
        }
        Ok(())
    }

    /// Repeats at one go each rule that adds to this level's variable and leaves what is below as it was.
    fn leap(&mut self, level: usize, edge: Edge, within: Set, draft: &mut Draft) -> Result<(), Stop> {
        let direction = self.relations.direction;
        for &(rule, rest) in &self.levels[level].strides {
            let link = &self.links[rule as usize];
            let stride = link.stride(direction).unwrap_or_default();
            if edge.max - edge.min + 1 < stride.abs() {
                continue;
            }
            // The last `stride` values of the edge fill all that lies beyond them, for as long as the rule applies.
            let (first, last) =
                if stride > 0 { (edge.max + 1 - stride, edge.max) } else { (edge.min, edge.min - stride - 1) };
            let sources = link.sources(direction);
            let Some(&(min, max)) = sources.runs().iter().find(|run| run.0 <= first && last <= run.1) else { continue };
            let ahead = match stride > 0 {
                true => {
                    self.mdd.edges_between(within, last + 1, max + stride).next().filter(|part| part.min == last + 1)
                }
                false => {
                    self.mdd.edges_between(within, min + stride, first - 1).last().filter(|part| part.max == first - 1)
                }
            };
            if let Some(ahead) =
                ahead.filter(|ahead| ahead.max.abs_diff(ahead.min) >= FEWEST_STRIDES.get() * stride.unsigned_abs())
                && draft.child_throughout(ahead.min, ahead.max) != edge.child
                && let image = self.under(level + 1, edge.child, rest, ahead.child)?
                && self.all_rules(level + 1, image, ahead.child)? == edge.child
            {
                self.add(level, Edge { child: edge.child, ..ahead }, ahead.child, draft)?;
            }
        }
        Ok(())
    }

    /// The union of two children, closed again if their node is being closed.
    fn joined(&mut self, level: usize, [old, new]: [Set; 2], within: Set, draft: &Draft) -> Result<Set, Stop> {
        let both = self.mdd.apply(SetOp::Union, old, new, self.budget)?;
        if draft.grown.is_some() && both != old { self.all_rules(level + 1, both, within) } else { Ok(both) }
    }

    fn add(&mut self, level: usize, new: Edge, within: Set, draft: &mut Draft) -> Result<(), Stop> {
        if new.child == EMPTY {
            return Ok(());
        } else if draft.edges.last().is_none_or(|last| last.max < new.min) {
            let child = self.joined(level, [EMPTY, new.child], within, draft)?;
            append(&mut draft.edges, Edge { child, ..new });
            draft.note_growth(new.min, new.max);
            return Ok(());
        }
        // The neighbours are made again too, since they may join on.
        let (touched, mut edges, mut next) =
            (overlapping(&draft.edges, new.min - 1, new.max + 1), Edges::new(), new.min);
        for at in touched.clone() {
            let old = draft.edges[at];
            let both = old.clipped(new.min, new.max);
            if old.min < new.min {
                append(&mut edges, Edge { max: old.max.min(new.min - 1), ..old });
            }
            if next < old.min {
                append(
                    &mut edges,
                    Edge { min: next, max: old.min - 1, child: self.joined(level, [EMPTY, new.child], within, draft)? },
                );
                draft.note_growth(next, old.min - 1);
            }
            if both.min <= both.max {
                let child = self.joined(level, [old.child, new.child], within, draft)?;
                append(&mut edges, Edge { child, ..both });
                if child != old.child {
                    draft.note_growth(both.min, both.max);
                }
            }
            if old.max > new.max {
                append(&mut edges, Edge { min: old.min.max(new.max + 1), ..old });
            }
            next = next.max(old.max + 1);
        }
        if next <= new.max {
            append(
                &mut edges,
                Edge { min: next, max: new.max, child: self.joined(level, [EMPTY, new.child], within, draft)? },
            );
            draft.note_growth(next, new.max);
        }
        if edges.len() == touched.len() {
            draft.edges[touched].copy_from_slice(&edges);
        } else {
            draft.edges.drain(touched.clone());
            draft.edges.insert_from_slice(touched.start, &edges);
        }
        Ok(())
    }
}

impl Draft {
    /// `EMPTY` unless one edge covers the whole run.
    fn child_throughout(&self, min: Value, max: Value) -> Set {
        let edge = self.edges.get(self.edges.partition_point(|edge| edge.max < max));
        edge.filter(|edge| edge.min <= min).map_or(EMPTY, |edge| edge.child)
    }

    fn note_growth(&mut self, min: Value, max: Value) {
        /// Looking further back for a run to join would cost more than another run does.
        const RECENT: usize = 32;
        let Some(grown) = &mut self.grown else { return };
        match grown.iter_mut().rev().take(RECENT).find(|run| run.0 <= max + 1 && min <= run.1 + 1) {
            Some(run) => *run = (run.0.min(min), run.1.max(max)),
            None => grown.push_back((min, max)),
        }
    }
}
