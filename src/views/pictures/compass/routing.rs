//! Finds each line a course round the rooms, the captions and the lines before it.

use super::bearing::POINTS;
use super::{Cell, between, minus, plus, reach};
use hashbrown::{HashMap, HashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Router {
    rooms: HashSet<Cell>,
    captions: HashSet<Cell>,
    /// How many lines pass through each cell.
    traffic: HashMap<Cell, usize>,
    /// Each step that a line takes, as the sum of its two cells.
    steps: HashSet<Cell>,
    /// How many more cells the searches may try, all told.
    allowance: usize,
}

impl Router {
    pub fn among(rooms: &[Cell]) -> Router {
        let (rooms, allowance) = (rooms.iter().copied().collect(), 1 << 19);
        Router { rooms, captions: HashSet::new(), traffic: HashMap::new(), steps: HashSet::new(), allowance }
    }

    /// The cells from one room to another, leaving each by its given side if that is not too far round.
    pub fn route(&mut self, [from, to]: [Cell; 2], sides: [Option<Cell>; 2]) -> Vec<Cell> {
        let route = self.search([from, to], sides).unwrap_or_else(|| by_the_gaps(from, to));
        route.iter().for_each(|&cell| *self.traffic.entry(cell).or_default() += 1);
        self.steps.extend(route.windows(2).map(|two| plus(two[0], two[1])));
        route
    }

    /// Keeps a cell for a route's caption, and says how far along it is.
    pub fn caption(&mut self, route: &[Cell]) -> usize {
        let drawbacks = |&at: &usize| {
            let cell = route[at];
            let is_at_a_bend = minus(cell, route[at - 1]) != minus(route[at + 1], cell);
            // Between two columns of rooms, it would push them apart.
            let widens = cell[0] % 2 != 0;
            let is_taken = [&self.rooms, &self.captions].map(|cells| cells.contains(&cell));
            (is_taken, self.traffic[&cell], widens, is_at_a_bend, at.abs_diff(route.len() / 2))
        };
        let at = (1..route.len() - 1).min_by_key(drawbacks).unwrap_or_default();
        self.captions.insert(route[at]);
        at
    }

    /// A* over a cell and the heading that it is come to by.
    fn search(&mut self, [from, to]: [Cell; 2], sides: [Option<Cell>; 2]) -> Option<Vec<Cell>> {
        const STEP: i32 = 4;
        let mut came_by = HashMap::<(Cell, Cell), Cell>::new();
        let mut open = BinaryHeap::from([(Reverse(0), 0, from, [0; 2], [0; 2])]);
        while let Some((_, spent, cell, heading, before)) = open.pop() {
            if came_by.try_insert((cell, heading), before).is_err() {
                continue;
            }
            if cell == to {
                let back = |&(cell, heading): &(Cell, Cell)| {
                    (cell != from).then(|| (minus(cell, heading), came_by[&(cell, heading)]))
                };
                let backwards = Vec::from_iter(std::iter::successors(Some((cell, heading)), back));
                return Some(backwards.into_iter().rev().map(|(cell, _)| cell).collect());
            }
            self.allowance = self.allowance.checked_sub(1)?;
            for (.., step) in POINTS {
                let (next, is_slanting) = (plus(cell, step), !step.contains(&0));
                // From the middle of a side, a slanting step would cut the room's corner.
                if is_slanting && (cell[0] + cell[1]) % 2 != 0 || next != to && self.rooms.contains(&next) {
                    continue;
                }
                let is_by_wrong_side = cell == from && sides[0].is_some_and(|side| side != step)
                    || next == to && sides[1].is_some_and(|side| plus(side, step) != [0; 2]);
                let turn = minus(step, heading);
                let costs = [
                    (is_slanting, 1),
                    (cell != from, 2 * (turn[0].abs() + turn[1].abs()).pow(2)),
                    (next != to && self.traffic.contains_key(&next), 12),
                    (is_by_wrong_side, 45),
                    (self.steps.contains(&plus(cell, next)), 50),
                    (self.captions.contains(&next), 70),
                ];
                let spent = spent + STEP + costs.iter().filter(|cost| cost.0).map(|cost| cost.1).sum::<i32>();
                open.push((Reverse(spent + STEP * reach(minus(to, next))), spent, next, step, heading));
            }
        }
        None
    }
}

/// A course that needs no search: an odd row and an odd column have no rooms.
fn by_the_gaps(from: Cell, to: Cell) -> Vec<Cell> {
    let slant = minus(to, from).map(|along| if along < 0 { -1 } else { 1 });
    let (first, last) = (plus(from, slant), minus(to, slant));
    let corners = [from, first, [last[0], first[1]], last, to];
    let mut route = Vec::from_iter(corners.windows(2).flat_map(|two| between(two[0], two[1]).chain([two[1]])));
    route.insert(0, from);
    route.dedup();
    route
}
