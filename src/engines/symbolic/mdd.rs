//! Sets of states as multi-valued decision diagrams. Every path has one node for each level, and equal nodes are
//! shared, so two sets are equal just when their numbers are. An edge stands for a run of values, so a wide counter costs
//! only as much as it is told apart.

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::{Value, Values};

use super::memo::{Memo, Shards};
use hashbrown::HashMap;
use num_bigint::BigUint;
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

pub type Set = u32;
pub const EMPTY: Set = 0;
/// Below the last level.
pub const END: Set = 1;
/// As a set to stay within: no limit. It is its own child for every value.
pub const ANYWHERE: Set = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub min: Value,
    pub max: Value,
    pub child: Set,
}

/// In order, with none to `EMPTY`, and no two that could be one.
pub type Edges = SmallVec<[Edge; 8]>;

/// As one word, since hashing nodes is much of the work.
impl Hash for Edge {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.child) ^ (self.min as u64).rotate_left(32) ^ (self.max as u64).rotate_left(48));
    }
}

impl Edge {
    pub fn covers(&self, value: Value) -> bool {
        self.min <= value && value <= self.max
    }

    /// The part of it that lies between two values.
    pub fn clipped(self, min: Value, max: Value) -> Edge {
        Edge { min: self.min.max(min), max: self.max.min(max), ..self }
    }
}

/// Adds an edge that comes after all the others.
pub fn append(edges: &mut Edges, edge: Edge) {
    match edges.last_mut() {
        _ if edge.child == EMPTY => {}
        Some(last) if last.child == edge.child && last.max + 1 == edge.min => last.max = edge.max,
        _ => edges.push(edge),
    }
}

/// Which of some edges have a value from `min` to `max`.
pub fn overlapping(edges: &[Edge], min: Value, max: Value) -> Range<usize> {
    /// Most nodes have fewer edges, and a scan of those is quicker than halving.
    const SHORT: usize = 8;
    let is_before = |edge: &Edge| edge.max < min;
    let first = if edges.len() < SHORT {
        edges.iter().take_while(|edge| is_before(edge)).count()
    } else {
        edges.partition_point(is_before)
    };
    first..first + edges[first..].iter().take_while(|edge| edge.min <= max).count()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
}

/// A summary of some values of the last level, which errs only by having too many.
pub type Footprint = u128;

pub fn footprint(min: Value, max: Value) -> Footprint {
    match max.abs_diff(min) {
        span @ ..127 => ((2 << span) - 1 as Footprint).rotate_left(min as u32),
        _ => Footprint::MAX,
    }
}

pub struct Mdd {
    /// For each node, the values that its paths end with.
    footprints: Vec<Footprint>,
    edges: Vec<Edge>,
    starts: Vec<u32>,
    unique: Shards<Set>,
    applied: Memo<(SetOp, Set, Set), Set>,
}

impl Mdd {
    pub fn new() -> Mdd {
        Mdd {
            footprints: vec![0, Footprint::MAX, Footprint::MAX],
            edges: vec![Edge { min: Value::MIN, max: Value::MAX, child: ANYWHERE }],
            starts: vec![0, 0, 0, 1],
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

    /// The number that the next new node will have.
    pub fn next(&self) -> Set {
        self.footprints.len() as Set
    }

    /// For walking a node's edges while adding others.
    pub fn range(&self, node: Set) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    /// The same, for those with a value from `min` to `max`.
    pub fn range_between(&self, node: Set, min: Value, max: Value) -> Range<usize> {
        let (first, part) = (self.range(node).start, overlapping(self.edges(node), min, max));
        first + part.start..first + part.end
    }

    pub fn edge(&self, index: usize) -> Edge {
        self.edges[index]
    }

    pub fn edges(&self, node: Set) -> &[Edge] {
        &self.edges[self.range(node)]
    }

    /// A node's edges, cut down to the values from `min` to `max`.
    pub fn edges_between(&self, node: Set, min: Value, max: Value) -> impl Iterator<Item = Edge> {
        self.edges[self.range_between(node, min, max)].iter().map(move |edge| edge.clipped(min, max))
    }

    pub fn can_end_in(&self, node: Set, values: Footprint) -> bool {
        self.footprints[node as usize] & values != 0
    }

    pub fn child(&self, node: Set, value: Value) -> Set {
        self.edges_between(node, value, value).next().map_or(EMPTY, |edge| edge.child)
    }

    pub fn node(&mut self, new: &[Edge], budget: &Budget) -> Result<Set, Stop> {
        if new.is_empty() {
            return Ok(EMPTY);
        }
        budget.spend(new.len())?;
        let hash = self.unique.hasher().hash_one(new);
        if let Some(&known) = self.unique.find(hash, |&node| self.edges(node) == new) {
            return Ok(known);
        }
        if u32::try_from(self.edges.len() + new.len()).is_err() {
            return Err(Stop::Memory);
        }
        let node = self.add(hash, new);
        budget.hold(self.bytes()).map(|()| node)
    }

    fn add(&mut self, hash: u64, new: &[Edge]) -> Set {
        let node = self.next();
        let Mdd { footprints, edges, starts, unique, .. } = self;
        let stored = |node: &Set| &edges[starts[*node as usize] as usize..starts[*node as usize + 1] as usize];
        unique.add(hash, node, |hasher, node| hasher.hash_one(stored(node)));
        edges.extend_from_slice(new);
        starts.push(edges.len() as u32);
        let below = |edge: &Edge| match edge.child {
            END => footprint(edge.min, edge.max),
            child => footprints[child as usize],
        };
        footprints.push(new.iter().map(below).fold(0, |all, one| all | one));
        node
    }

    /// Frees the nodes from `first` on that `kept` does not need, if there are enough of them, and gives its new number.
    /// Nothing else may hold any of those nodes.
    pub fn collect(&mut self, first: Set, kept: Set) -> Set {
        const FEWEST_NODES: Threshold<Set> = Threshold { usual: 1 << 16, tiny: 1 };
        if self.next() - first < FEWEST_NODES.get().max(first / 2) {
            return kept;
        }
        // Children are older than their parents.
        let mut is_live = vec![false; self.next() as usize];
        is_live[kept as usize] = true;
        let mut live = Vec::new();
        for node in (first..self.next()).rev() {
            if is_live[node as usize] {
                self.edges(node).iter().for_each(|edge| is_live[edge.child as usize] = true);
                live.push((node, Edges::from_slice(self.edges(node))));
            }
        }
        self.edges.truncate(self.starts[first as usize] as usize);
        self.starts.truncate(first as usize + 1);
        self.footprints.truncate(first as usize);
        (self.unique, self.applied) = Default::default();
        let Mdd { footprints, edges, starts, unique, .. } = self;
        edges.shrink_to_fit();
        starts.shrink_to_fit();
        footprints.shrink_to_fit();
        let stored = |node: &Set| &edges[starts[*node as usize] as usize..starts[*node as usize + 1] as usize];
        for node in ANYWHERE + 1..first {
            unique.add(unique.hasher().hash_one(stored(&node)), node, |hasher, node| hasher.hash_one(stored(node)));
        }
        let mut moved = HashMap::new();
        for (node, mut edges) in live.into_iter().rev() {
            edges.iter_mut().for_each(|edge| edge.child = moved.get(&edge.child).copied().unwrap_or(edge.child));
            moved.insert(node, self.add(self.unique.hasher().hash_one(&edges[..]), &edges));
        }
        moved.get(&kept).copied().unwrap_or(kept)
    }

    /// The states that have one of the given values at each level, top first.
    pub fn product(&mut self, levels: impl DoubleEndedIterator<Item = Values>, budget: &Budget) -> Result<Set, Stop> {
        levels.rev().try_fold(END, |child, values| {
            let runs = values.runs().iter().filter(|_| child != EMPTY);
            self.node(&Edges::from_iter(runs.map(|&(min, max)| Edge { min, max, child })), budget)
        })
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
        const PAST: Edge = Edge { min: Value::MAX, max: Value::MAX, child: EMPTY };
        let (mut sides, mut edges, mut done) = ([self.range(a), self.range(b)], Edges::new(), Value::MIN);
        while sides.iter().any(|side| !side.is_empty()) {
            let heads = sides.each_ref().map(|side| if side.is_empty() { PAST } else { self.edges[side.start] });
            let min = heads[0].min.min(heads[1].min).max(done);
            let [(left, a), (right, b)] =
                heads.map(|head| if head.min <= min { (head.max, head.child) } else { (head.min - 1, EMPTY) });
            let max = left.min(right);
            append(&mut edges, Edge { min, max, child: self.apply(how, a, b, budget)? });
            sides.iter_mut().zip(heads).for_each(|(side, head)| side.start += usize::from(head.max == max));
            done = max + 1;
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
        let (runs, later) =
            if *tested == level { (values.runs(), later) } else { (&[(Value::MIN, Value::MAX)][..], tests) };
        let mut edges = Edges::new();
        for &(min, max) in runs {
            for at in self.range_between(set, min, max) {
                let edge = self.edges[at].clipped(min, max);
                append(
                    &mut edges,
                    Edge { child: self.select_from(edge.child, level + 1, later, done, budget)?, ..edge },
                );
            }
        }
        let node = self.node(&edges, budget)?;
        done.insert(set, node);
        Ok(node)
    }

    /// The nodes of a set, level by level from the top, each sorted.
    pub fn levels(&self, set: Set) -> Vec<Vec<Set>> {
        let below = |nodes: &Vec<Set>| {
            let mut children = Vec::from_iter(nodes.iter().flat_map(|&node| self.edges(node)).map(|edge| edge.child));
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
        combine: impl Fn(usize, &mut dyn Iterator<Item = (&Edge, &T)>) -> T,
    ) -> HashMap<Set, T> {
        let mut results: HashMap<Set, T> = [(END, end)].into();
        for (level, nodes) in self.levels(set).into_iter().enumerate().rev() {
            for node in nodes {
                let result = combine(level, &mut self.edges(node).iter().map(|edge| (edge, &results[&edge.child])));
                results.insert(node, result);
            }
        }
        results
    }

    pub fn count(&self, set: Set) -> BigUint {
        let total = |_, children: &mut dyn Iterator<Item = (&Edge, &BigUint)>| {
            children.map(|(edge, count)| count * (edge.max.abs_diff(edge.min) + 1)).sum()
        };
        self.fold(set, BigUint::from(1u8), total).remove(&set).unwrap_or_default()
    }
}
