//! The rooms, as if every door were open.
//!
//! The map is cut into parts that meet only at single rooms. A walk between two rooms has to cross the same parts
//! whichever way it goes, so a bound can be worked out for each part by itself, and the bounds added up.

use super::landmarks::{LandmarkId, Landmarks};
use crate::base::threshold::Threshold;
use crate::model::program::{POSITION, VarId};
use hashbrown::HashMap;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use std::collections::VecDeque;

pub type Turns = u16;

struct Passage {
    from: VarId,
    to: VarId,
    /// 0 if a thread or a script may do it.
    turns: Turns,
    part: usize,
    /// Going this way, if that needs anything.
    door: Option<LandmarkId>,
}

/// What is known of the walks from one room to each other.
struct View {
    /// The last way of a shortest walk.
    arrivals: Vec<Option<usize>>,
    /// The last door that every walk passes.
    doors: Vec<Option<LandmarkId>>,
}

impl View {
    fn seen_from(start: VarId, ways: &[Passage], ways_out: &[Vec<usize>]) -> View {
        const UNREACHED: usize = usize::MAX;
        let rooms = ways_out.len();
        let (mut arrivals, mut rank, mut order) = (vec![None; rooms], vec![UNREACHED; rooms], Vec::new());
        let mut queue = VecDeque::from([(start, None)]);
        while let Some((room, arrival)) = queue.pop_front() {
            if rank[room] == UNREACHED {
                (arrivals[room], rank[room]) = (arrival, order.len());
                order.push(room);
                for &way in &ways_out[room] {
                    let next = (ways[way].to, Some(way));
                    if ways[way].turns == 0 { queue.push_front(next) } else { queue.push_back(next) }
                }
            }
        }

        // Dominators, by the iterative method from that tree. This is done for every room, so it is all in arrays.
        let mut dominator = Vec::from_iter(arrivals.iter().map(|way| way.map_or(start, |way: usize| ways[way].from)));
        let (mut only_ways_in, mut has_changed) = (arrivals.clone(), true);
        while std::mem::take(&mut has_changed) {
            for &way in
                order.iter().flat_map(|&room| &ways_out[room]).filter(|&&way| arrivals[ways[way].to] != Some(way))
            {
                let (to, mut ends) = (ways[way].to, [ways[way].from, ways[way].to]);
                while ends[0] != ends[1] {
                    let later = usize::from(rank[ends[0]] < rank[ends[1]]);
                    ends[later] = dominator[ends[later]];
                }
                if ends[0] != to {
                    has_changed |= std::mem::replace(&mut dominator[to], ends[0]) != ends[0];
                    only_ways_in[to] = None;
                }
            }
        }
        let mut doors = vec![None; rooms];
        for &room in &order[1..] {
            doors[room] = only_ways_in[room].and_then(|way| ways[way].door).or(doors[dominator[room]]);
        }
        View { arrivals, doors }
    }
}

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
            landmarks.all[door].room = Some(from);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_door_is_the_last_that_every_walk_passes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let rooms = rng.usize(2..9);
            let way = |id| {
                let (from, to) = (rng.usize(..rooms), rng.usize(..rooms));
                Passage { from, to, turns: rng.u16(..2), part: 0, door: rng.bool().then_some(id) }
            };
            let ways = Vec::from_iter((0..rooms * 3 / 2).map(way));
            let view_without = |shut: usize| {
                let out_of =
                    |room| Vec::from_iter((0..ways.len()).filter(|&way| ways[way].from == room && way != shut));
                View::seen_from(0, &ways, &Vec::from_iter((0..rooms).map(out_of)))
            };
            let view = view_without(usize::MAX);
            for room in 1..rooms {
                let mut backwards = std::iter::successors(view.arrivals[room], |&way| view.arrivals[ways[way].from]);
                let last =
                    backwards.find(|&way| ways[way].door.is_some() && view_without(way).arrivals[room].is_none());
                assert_eq!(view.doors[room], last);
            }
        }
    }
}
