//! The ways between rooms that are open at some point of a route.

use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Packed, Route, Space, Turns};
use crate::model::program::*;
use std::collections::VecDeque;

pub const FAR: u32 = u32::MAX / 16;

pub struct Map {
    /// For each room, the actions that leave it and where each leads.
    pub ways: Vec<Vec<(ActionId, VarId)>>,
    ways_in: Vec<Vec<VarId>>,
    /// For each room that has been asked about, the fewest turns to it from every other.
    distances: Vec<Vec<u32>>,
}

impl Map {
    pub fn along(route: &Route, space: &Packed, signature: &Signature, budget: &Budget) -> Result<Map, Stop> {
        let (mut turns, rooms) = (Turns::distinct(), signature.holders);
        let mut map =
            Map { ways: vec![Vec::new(); rooms], ways_in: vec![Vec::new(); rooms], distances: vec![Vec::new(); rooms] };
        for state in &route.states {
            space.turns(state, None, &mut turns, budget)?;
            let from = space.value(state, POSITION) as VarId;
            for turn in turns.iter().filter(|turn| space.value(turn.state, signature.ending) == PLAYING) {
                let to = space.value(turn.state, POSITION) as VarId;
                if to != from && !map.ways[from].contains(&(turn.action, to)) {
                    map.ways[from].push((turn.action, to));
                    map.ways_in[to].push(from);
                }
            }
        }
        Ok(map)
    }

    /// No walk is shorter than this, and one may be longer, since not every way is always open.
    pub fn distance(&mut self, from: VarId, to: VarId) -> u32 {
        let distances = &mut self.distances[to];
        if distances.is_empty() {
            distances.resize(self.ways.len(), FAR);
            distances[to] = 0;
            let mut queue = VecDeque::from([to]);
            while let Some(room) = queue.pop_front() {
                for &earlier in &self.ways_in[room] {
                    if distances[earlier] == FAR {
                        distances[earlier] = distances[room] + 1;
                        queue.push_back(earlier);
                    }
                }
            }
        }
        distances[from]
    }
}
