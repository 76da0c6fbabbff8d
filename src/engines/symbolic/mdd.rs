//! Sets of states as multi-valued decision diagrams. Every path has one node for each level, and equal nodes are
//! shared, so two sets are equal just when their numbers are.

use crate::base::budget::{Budget, Stop};
use crate::model::program::{Value, Values};

use super::memo::{Memo, Shards};
use hashbrown::HashMap;
use num_bigint::BigUint;
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::ops::Range;

pub type Set = u32;
pub const EMPTY: Set = 0;
/// Below the last level.
pub const END: Set = 1;

/// Sorted by value, with no edge to `EMPTY`.
pub type Edges = SmallVec<[(Value, Set); 8]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
}

/// A summary of some values of the last level, which errs only by having too many.
pub type Footprint = u128;

pub fn footprint(value: Value) -> Footprint {
    1 << (value as u32 % Footprint::BITS)
}

pub struct Mdd {
    /// For each node, the values that its paths end with.
    footprints: Vec<Footprint>,
    edges: Vec<(Value, Set)>,
    starts: Vec<u32>,
    unique: Shards<Set>,
    applied: Memo<(SetOp, Set, Set), Set>,
}

impl Mdd {
    pub fn new() -> Mdd {
        Mdd {
            footprints: vec![0, Footprint::MAX],
            edges: Vec::new(),
            starts: vec![0; 3],
            unique: Shards::default(),
            applied: Memo::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..])
            + size_of_val(&self.starts[..])
            + size_of_val(&self.footprints[..])
            + self.unique.bytes()
            + self.applied.bytes()
    }

    /// For walking a node's edges while adding others.
    pub fn range(&self, node: Set) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    pub fn edge(&self, index: usize) -> (Value, Set) {
        self.edges[index]
    }

    pub fn edges(&self, node: Set) -> &[(Value, Set)] {
        &self.edges[self.range(node)]
    }

    pub fn can_end_in(&self, node: Set, values: Footprint) -> bool {
        self.footprints[node as usize] & values != 0
    }

    pub fn child(&self, node: Set, value: Value) -> Set {
        let edges = self.edges(node);
        edges.binary_search_by_key(&value, |edge| edge.0).map_or(EMPTY, |at| edges[at].1)
    }

    pub fn node(&mut self, new: &[(Value, Set)], budget: &Budget) -> Result<Set, Stop> {
        if new.is_empty() {
            return Ok(EMPTY);
        }
        budget.spend(new.len())?;
        let Mdd { footprints, edges, starts, unique, .. } = self;
        let stored = |node: &Set| &edges[starts[*node as usize] as usize..starts[*node as usize + 1] as usize];
        let hash = unique.hasher().hash_one(new);
        if let Some(&known) = unique.find(hash, |node| stored(node) == new) {
            return Ok(known);
        }
        let (node, end) = (starts.len() as Set - 1, u32::try_from(edges.len() + new.len()).map_err(|_| Stop::Memory)?);
        unique.add(hash, node, |hasher, node| hasher.hash_one(stored(node)));
        edges.extend_from_slice(new);
        starts.push(end);
        let below = |&(value, child): &(Value, Set)| match child {
            END => footprint(value),
            _ => footprints[child as usize],
        };
        footprints.push(new.iter().map(below).fold(0, |all, one| all | one));
        budget.hold(self.bytes()).map(|()| node)
    }

    /// The set of one state, given its values top first.
    pub fn single(&mut self, values: impl DoubleEndedIterator<Item = Value>, budget: &Budget) -> Result<Set, Stop> {
        values.rev().try_fold(END, |below, value| self.node(&[(value, below)], budget))
    }

    pub fn apply(&mut self, how: SetOp, a: Set, b: Set, budget: &Budget) -> Result<Set, Stop> {
        match how {
            SetOp::Union if a == EMPTY || b == EMPTY || a == b => return Ok(a.max(b)),
            SetOp::Intersection if a == EMPTY || b == EMPTY || a == b => return Ok(a.min(b)),
            SetOp::Difference if a == b => return Ok(EMPTY),
            SetOp::Difference if a == EMPTY || b == EMPTY => return Ok(a),
            _ => {}
        }
        let key = if how == SetOp::Difference { (how, a, b) } else { (how, a.min(b), a.max(b)) };
        if let Some(known) = self.applied.get(&key) {
            return Ok(known);
        }
        let (mut left, mut right, mut edges) = (self.range(a), self.range(b), Edges::new());
        while !left.is_empty() || !right.is_empty() {
            let next = |range: &Range<usize>| if range.is_empty() { Value::MAX } else { self.edges[range.start].0 };
            let value = next(&left).min(next(&right));
            let [a, b] = [&mut left, &mut right].map(|range| {
                if next(range) == value { range.next().map_or(EMPTY, |at| self.edges[at].1) } else { EMPTY }
            });
            let child = self.apply(how, a, b, budget)?;
            edges.extend((child != EMPTY).then_some((value, child)));
        }
        let node = self.node(&edges, budget)?;
        self.applied.insert(key, node);
        Ok(node)
    }

    /// The states of `set` whose value at each listed level is among those given. The levels must be sorted.
    pub fn select(&mut self, set: Set, tests: &[(usize, Values)], budget: &Budget) -> Result<Set, Stop> {
        self.select_from(set, 0, tests, &mut HashMap::new(), budget)
    }

    fn select_from(
        &mut self,
        set: Set,
        level: usize,
        tests: &[(usize, Values)],
        done: &mut HashMap<Set, Set>,
        budget: &Budget,
    ) -> Result<Set, Stop> {
        let Some(((tested, values), later)) = tests.split_first() else { return Ok(set) };
        if let Some(&known) = done.get(&set) {
            return Ok(known);
        }
        let mut edges = Edges::new();
        for at in self.range(set) {
            let (value, child) = self.edges[at];
            if *tested != level || values.contains(value) {
                let child =
                    self.select_from(child, level + 1, if *tested == level { later } else { tests }, done, budget)?;
                edges.extend((child != EMPTY).then_some((value, child)));
            }
        }
        let node = self.node(&edges, budget)?;
        done.insert(set, node);
        Ok(node)
    }

    /// The nodes of a set, level by level from the top, each sorted.
    pub fn levels(&self, set: Set) -> Vec<Vec<Set>> {
        let below = |nodes: &Vec<Set>| {
            let mut children: Vec<Set> = nodes.iter().flat_map(|&node| self.edges(node)).map(|edge| edge.1).collect();
            children.sort_unstable();
            children.dedup();
            Some(children)
        };
        std::iter::successors(Some(vec![set]), below).take_while(|nodes| nodes[0] > END).collect()
    }

    /// Works out a value for every node of a set from those of its children, given its level.
    pub fn fold<T>(
        &self,
        set: Set,
        end: T,
        combine: impl Fn(usize, &mut dyn Iterator<Item = (Value, &T)>) -> T,
    ) -> HashMap<Set, T> {
        let mut results: HashMap<Set, T> = [(END, end)].into();
        for (level, nodes) in self.levels(set).into_iter().enumerate().rev() {
            for node in nodes {
                let result =
                    combine(level, &mut self.edges(node).iter().map(|(value, child)| (*value, &results[child])));
                results.insert(node, result);
            }
        }
        results
    }

    pub fn count(&self, set: Set) -> BigUint {
        self.fold(set, BigUint::from(1u8), |_, children| children.map(|(_, count)| count).sum())
            .remove(&set)
            .unwrap_or_default()
    }
}
