//! Rules laid along the levels of a diagram, and bundled so that one walk down a diagram applies many of them.
//!
//! A relation is a set of rules from some level down. It is made deterministic on demand: for a run of values, it says
//! which runs they lead to, and which one relation is left for each.

use super::mdd::Footprint;
use super::memo::Memo;
use super::system::Change;
use crate::base::budget::{Budget, Stop};
use crate::model::program::{Value, Values};
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;
use smallvec::SmallVec;
use std::ops::Range;

/// A rule from some level down. Rules that end alike share their links, and so their results.
#[derive(PartialEq, Eq, Hash)]
pub struct Link {
    pub level: usize,
    pub when: Values,
    pub change: Change,
    pub rest: LinkId,
    /// Whether it changes nothing from here down.
    pub only_tests: bool,
    /// The last level's values before the rule and after it. Most rules fail on that alone.
    pub ends: [Footprint; 2],
}

pub type LinkId = u32;
pub type Links = IndexSet<Link, DefaultHashBuilder>;
/// After a rule's last link.
pub const DONE: LinkId = LinkId::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    /// Needs a set to stay within, which says what a variable may have been.
    Backward,
}

pub type RelationId = u32;
pub const IDENTITY: RelationId = 0;

#[derive(Clone, Copy)]
pub struct Relation {
    /// The first that it looks at.
    pub level: usize,
    pub only_tests: bool,
    /// The values that a path must end with for it to apply.
    pub end: Footprint,
}

/// Values that a relation leads to at its first level, and what is left of it there.
#[derive(Clone, Copy)]
pub struct Step {
    pub min: Value,
    pub max: Value,
    pub rest: RelationId,
}

/// The links of a relation's first level that apply to just one value, in its order, and all its others.
struct Index {
    by_value: Vec<(Value, LinkId)>,
    others: Vec<LinkId>,
}

pub struct Relations {
    pub direction: Direction,
    /// For some levels, where their bands begin. Adding to such a variable leads to the whole of a band.
    bands: HashMap<usize, Vec<Value>>,
    members: IndexSet<Box<[LinkId]>, DefaultHashBuilder>,
    relations: Vec<Relation>,
    indices: HashMap<RelationId, Index>,
    steps: Vec<Step>,
    known: Memo<(RelationId, Value, Value), (u32, u32)>,
    links_held: usize,
}

impl Link {
    /// The values that it applies to.
    pub fn sources(&self, direction: Direction) -> Values {
        match (direction, self.change) {
            (Direction::Backward, Change::To(value)) => Values::one(value),
            (Direction::Backward, Change::By(step)) => self.when.shifted(step),
            _ => self.when.clone(),
        }
    }

    /// What it adds, if it does not set its variable outright.
    pub fn stride(&self, direction: Direction) -> Option<Value> {
        match self.change {
            Change::Keep => Some(0),
            Change::By(step) => Some(if direction == Direction::Forward { step } else { -step }),
            Change::To(_) => None,
        }
    }

    /// The runs that it leads to from a run.
    pub fn targets(&self, direction: Direction, min: Value, max: Value) -> SmallVec<[(Value, Value); 2]> {
        let allowed = |min: Value, max: Value| {
            let runs = &self.when.runs()[self.when.runs().partition_point(|run| run.1 < min)..];
            runs.iter().take_while(move |run| run.0 <= max).map(move |run| (run.0.max(min), run.1.min(max)))
        };
        match (direction, self.change) {
            (_, Change::Keep) => allowed(min, max).collect(),
            (Direction::Forward, Change::To(new)) => allowed(min, max).take(1).map(|_| (new, new)).collect(),
            (Direction::Forward, Change::By(step)) => {
                allowed(min, max).map(|run| (run.0 + step, run.1 + step)).collect()
            }
            (Direction::Backward, Change::To(new)) if min <= new && new <= max => self.when.runs().into(),
            (Direction::Backward, Change::To(_)) => SmallVec::new(),
            (Direction::Backward, Change::By(step)) => allowed(min - step, max - step).collect(),
        }
    }
}

impl Relations {
    pub fn new(direction: Direction, bands: HashMap<usize, Vec<Value>>) -> Relations {
        Relations {
            direction,
            bands,
            members: IndexSet::from_iter([[DONE].into()]),
            relations: vec![Relation { level: usize::MAX, only_tests: true, end: Footprint::MAX }],
            indices: HashMap::new(),
            steps: Vec::new(),
            known: Memo::default(),
            links_held: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        const BYTES_PER_LINK: usize = 20;
        const BYTES_PER_RELATION: usize = 160;
        self.links_held * BYTES_PER_LINK
            + self.relations.len() * BYTES_PER_RELATION
            + size_of_val(&self.steps[..])
            + self.known.bytes()
    }

    pub fn widens(&self, level: usize) -> bool {
        self.bands.contains_key(&level)
    }

    pub fn get(&self, relation: RelationId) -> Relation {
        self.relations[relation as usize]
    }

    pub fn step(&self, index: usize) -> Step {
        self.steps[index]
    }

    /// The relation of some links, of which there is at least one.
    pub fn of(&mut self, mut members: Vec<LinkId>, links: &Links) -> RelationId {
        members.sort_unstable();
        members.dedup();
        if members.last() == Some(&DONE) {
            members.retain(|&link| link == DONE || !links[link as usize].only_tests);
        }
        if let Some(known) = self.members.get_index_of(&members[..]) {
            return known as RelationId;
        }
        let mut relation = Relation { level: usize::MAX, only_tests: true, end: 0 };
        for &link in &members {
            let Some(link) = links.get_index(link as usize) else {
                relation.end = Footprint::MAX;
                continue;
            };
            relation.level = relation.level.min(link.level);
            relation.only_tests &= link.only_tests;
            relation.end |= link.ends[self.direction as usize];
        }
        self.links_held += members.len();
        self.relations.push(relation);
        self.members.insert_full(members.into()).0 as RelationId
    }

    /// The numbers of the steps from a run of values at the relation's first level. Their runs are in order and apart.
    pub fn steps(
        &mut self,
        relation: RelationId,
        (min, max): (Value, Value),
        links: &Links,
        budget: &Budget,
    ) -> Result<Range<usize>, Stop> {
        if let Some((start, end)) = self.known.get(&(relation, min, max)) {
            return Ok(start as usize..end as usize);
        }
        let arrivals = self.arrivals(relation, (min, max), links);
        let mut cuts = Vec::from_iter(arrivals.iter().flat_map(|&(min, max, _)| [min, max + 1]));
        cuts.sort_unstable();
        cuts.dedup();
        let mut rests = vec![Vec::new(); cuts.len()];
        for &(min, max, rest) in &arrivals {
            let covered = cuts.partition_point(|&cut| cut < min)..cuts.partition_point(|&cut| cut <= max);
            budget.spend(1 + covered.len() / 8)?;
            rests[covered].iter_mut().for_each(|rests| rests.push(rest));
        }
        let start = self.steps.len();
        for (at, rests) in rests.into_iter().enumerate().filter(|(_, rests)| !rests.is_empty()) {
            let step = Step { min: cuts[at], max: cuts[at + 1] - 1, rest: self.of(rests, links) };
            match self.steps[start..].last_mut() {
                Some(last) if last.rest == step.rest && last.max + 1 == step.min => last.max = step.max,
                _ => self.steps.push(step),
            }
        }
        self.known.insert((relation, min, max), (start as u32, self.steps.len() as u32));
        Ok(start..self.steps.len())
    }

    /// Each run that some member leads to, with what is left of that member.
    fn arrivals(
        &mut self,
        relation: RelationId,
        (min, max): (Value, Value),
        links: &Links,
    ) -> Vec<(Value, Value, LinkId)> {
        let (level, direction) = (self.get(relation).level, self.direction);
        let here = |link: LinkId| links.get_index(link as usize).filter(|link| link.level == level);
        let index = self.indices.entry(relation).or_insert_with(|| {
            let mut index = Index { by_value: Vec::new(), others: Vec::new() };
            for &link in &self.members[relation as usize] {
                match here(link).and_then(|link| link.sources(direction).only()) {
                    Some(value) => index.by_value.push((value, link)),
                    None => index.others.push(link),
                }
            }
            index.by_value.sort_unstable();
            index
        });
        let from_min = &index.by_value[index.by_value.partition_point(|(value, _)| *value < min)..];
        let candidates = from_min.iter().take_while(|(value, _)| *value <= max).map(|(_, link)| link);
        let mut arrivals = Vec::new();
        for &id in candidates.chain(&index.others) {
            let Some(link) = here(id) else {
                arrivals.push((min, max, id));
                continue;
            };
            let bands = self.bands.get(&level).filter(|_| matches!(link.change, Change::By(_)));
            for run in link.targets(direction, min, max) {
                let (min, max) = bands.map_or(run, |starts| band_around(run, starts));
                arrivals.push((min, max, link.rest));
            }
        }
        arrivals
    }
}

/// A run, with the rest of the bands that it touches.
pub fn band_around((min, max): (Value, Value), starts: &[Value]) -> (Value, Value) {
    let first = starts[..starts.partition_point(|&start| start <= min)].last().copied();
    let next = starts.get(starts.partition_point(|&start| start <= max));
    (first.unwrap_or(min), next.map_or(max, |next| next - 1))
}
