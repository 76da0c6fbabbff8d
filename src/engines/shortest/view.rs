//! The map as seen from one room.

use super::landmarks::LandmarkId;
use crate::model::program::VarId;
use std::collections::VecDeque;

pub type Turns = u16;

pub struct Passage {
    pub from: VarId,
    pub to: VarId,
    /// 0 if a thread or a script may do it.
    pub turns: Turns,
    pub part: usize,
    /// Going this way, if that needs anything.
    pub door: Option<LandmarkId>,
}

/// What is known of the walks from one room to each other.
pub struct View {
    /// The last way of a shortest walk.
    pub arrivals: Vec<Option<usize>>,
    /// The last door that every walk passes.
    pub doors: Vec<Option<LandmarkId>>,
}

impl View {
    pub fn seen_from(start: VarId, ways: &[Passage], ways_out: &[Vec<usize>]) -> View {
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
