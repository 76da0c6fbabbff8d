//! The rooms, as if every door were open.
//!
//! The map is cut into parts that meet only at single rooms. A walk between two rooms has to cross the same parts
//! whichever way it goes, so a bound can be worked out for each part by itself, and the bounds added up.

use super::landmarks::{LandmarkId, Landmarks};
use super::view::{Passage, Turns, View};
use crate::base::threshold::Threshold;
use crate::model::program::{POSITION, VarId};
use hashbrown::HashMap;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use std::collections::VecDeque;

pub struct Map {
    pub parts: usize,
    ways: Vec<Passage>,
    ways_out: Vec<Vec<usize>>,
    views: Vec<Option<View>>,
    /// Where in `lengths` each pair of rooms has its turns for each part.
    walks: HashMap<(u32, u32), Option<u32>>,
    lengths: Vec<Turns>,
}

impl Map {
    pub fn of(landmarks: &mut Landmarks) -> Option<Map> {
        let (rooms, mut rules) = (landmarks.system.rooms, IndexMap::<(VarId, VarId), Vec<usize>>::new());
        for (&from, onward) in landmarks.steps(POSITION)? {
            let elsewhere = onward.iter().filter(|(to, _)| *to != from);
            elsewhere.for_each(|&(to, rule)| rules.entry((from as VarId, to as VarId)).or_default().push(rule));
        }
        let (mut ways, mut ways_out) = (Vec::new(), vec![Vec::new(); rooms]);
        for ((from, to), rules) in rules {
            let is_a_command = |&rule: &usize| landmarks.system.label(&landmarks.system.rules[rule]).action.is_some();
            let (turns, door) = (rules.iter().all(is_a_command).into(), landmarks.add(&rules, POSITION));
            (landmarks.all[door].room, landmarks.all[door].is_a_door) = (Some(from), true);
            ways_out[from].push(ways.len());
            ways.push(Passage {
                from,
                to,
                turns,
                part: 0,
                door: Some(door).filter(|&door| !landmarks.all[door].needs.is_empty()),
            });
        }
        let (parts, views) = (cut_into_parts(&mut ways, rooms), (0..rooms).map(|_| None).collect());
        Some(Map { parts, ways, ways_out, views, walks: HashMap::new(), lengths: Vec::new() })
    }

    pub fn bytes(&self) -> usize {
        let views = self.views.len() * self.views.len() * 32;
        size_of_val(&self.lengths[..])
            + self.walks.allocation_size()
            + views.min(self.walks.len() * self.views.len() * 32)
    }

    fn view(&mut self, from: VarId) -> &View {
        let Map { ways, ways_out, views, .. } = self;
        views[from].get_or_insert_with(|| View::seen_from(from, ways, ways_out))
    }

    pub fn last_door(&mut self, from: VarId, to: VarId) -> Option<LandmarkId> {
        self.view(from).doors[to]
    }

    pub fn distance(&mut self, from: VarId, to: VarId) -> Option<u32> {
        Some(self.walk(from, to)?.iter().map(|&turns| u32::from(turns)).sum())
    }

    /// The turns that any walk between two rooms spends in each part; `None` if there is no walk.
    pub fn walk(&mut self, from: VarId, to: VarId) -> Option<&[Turns]> {
        const MOST_KEPT: Threshold = Threshold { usual: 1 << 26, tiny: 16 };
        let start = match self.walks.get(&(from as u32, to as u32)) {
            Some(&known) => known,
            None => {
                if self.lengths.len() > MOST_KEPT.get() {
                    (self.walks, self.lengths) = Default::default();
                }
                let (start, mut room) = (self.lengths.len(), to);
                self.lengths.resize(start + self.parts, 0);
                while let Some(way) = self.view(from).arrivals[room] {
                    let Passage { from, turns, part, .. } = self.ways[way];
                    (self.lengths[start + part], room) = (self.lengths[start + part].saturating_add(turns), from);
                }
                *self.walks.entry((from as u32, to as u32)).or_insert((room == from).then_some(start as u32))
            }
        };
        Some(&self.lengths[start? as usize..][..self.parts])
    }
}

/// Ways are in one part if they lie on one loop. Returns how many parts there are.
fn cut_into_parts(ways: &mut [Passage], rooms: usize) -> usize {
    let mut neighbours = vec![Vec::new(); rooms];
    ways.iter().flat_map(|way| [(way.from, way.to), (way.to, way.from)]).for_each(|(a, b)| neighbours[a].push(b));
    // A spanning forest, in which a room also stands for the way to its parent.
    let mut tree: Vec<Option<(usize, VarId)>> = vec![None; rooms];
    for root in 0..rooms {
        let mut queue = VecDeque::from([(root, (0, root))]);
        while let Some((room, (depth, parent))) = queue.pop_front() {
            if tree[room].is_none() {
                tree[room] = Some((depth, parent));
                queue.extend(neighbours[room].iter().map(|&next| (next, (depth + 1, room))));
            }
        }
    }
    let (mut loops, deeper_first) =
        (UnionFind::new(rooms), |a: VarId, b| if tree[a] < tree[b] { (b, a) } else { (a, b) });
    for way in ways.iter_mut() {
        let (mut low, mut high) = deeper_first(way.from, way.to);
        way.part = low;
        while low != high {
            loops.union(way.part, low);
            (low, high) = deeper_first(tree[low].map_or(high, |(_, parent)| parent), high);
        }
    }
    let mut parts = indexmap::IndexSet::new();
    ways.iter_mut().for_each(|way| way.part = parts.insert_full(loops.find_mut(way.part)).0);
    parts.len()
}
