//! Sets the districts down one by one, each where the ways to those before it are short and clear.

use super::districts::Districts;
use super::{Cell, Way, between, minus, plus, reach};
use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Room,
    Line,
}

/// Each room's cell.
pub fn place(Districts { cells, rooms, .. }: &Districts, ways: &[Way]) -> Vec<Cell> {
    let (mut placed, mut ground) = (vec![None; cells.len()], HashMap::new());
    let (mut waiting, mut district) = (Vec::from_iter(0..rooms.len()), vec![0; cells.len()]);
    rooms.iter().enumerate().for_each(|(id, rooms)| rooms.iter().for_each(|&room| district[room] = id));
    while let Some(&first) = waiting.first() {
        let onward = |way: &Way| match way.ends.map(|room| placed[room].is_some()) {
            [true, false] => Some(district[way.ends[1]]),
            [false, true] => Some(district[way.ends[0]]),
            _ => None,
        };
        // A cellar gets its place beside its house before a whole town can take it.
        let next = ways.iter().filter_map(onward).min_by_key(|&id| rooms[id].len()).unwrap_or(first);
        waiting.retain(|&other| other != next);

        let inner = ways.iter().filter(|way| way.ends.iter().all(|&room| district[room] == next));
        let lines = inner.flat_map(|way| between(cells[way.ends[0]], cells[way.ends[1]]));
        let body = Vec::from_iter(rooms[next].iter().map(|&room| cells[room]).chain(lines));
        let tie = |way: &Way| {
            let end = way.ends.iter().position(|&room| district[room] == next)?;
            let lean = if end == 1 { way.lean() } else { minus([0; 2], way.lean()) };
            let is_on_compass = way.sides() != [None; 2];
            Some(Tie { from: placed[way.ends[1 - end]]?, to: cells[way.ends[end]], lean, is_on_compass })
        };
        let ties = Vec::from_iter(ways.iter().filter_map(tie));
        let shift = best_shift(&body, &ties, &ground);

        let lines = ties.iter().flat_map(|tie| between(tie.from, plus(tie.to, shift)));
        for cell in body.iter().map(|&cell| plus(cell, shift)).chain(lines) {
            ground.entry(cell).or_insert(Ground::Line);
        }
        for &room in &rooms[next] {
            ground.insert(*placed[room].insert(plus(cells[room], shift)), Ground::Room);
        }
    }
    placed.into_iter().flatten().collect()
}

/// A way from a room that is placed to one that is about to be.
struct Tie {
    from: Cell,
    to: Cell,
    lean: Cell,
    is_on_compass: bool,
}

fn best_shift(body: &[Cell], ties: &[Tie], ground: &HashMap<Cell, Ground>) -> Cell {
    /// How much further to look, once there is a place that fits.
    const MORE_RINGS: usize = 4;
    let centre = ties.first().map_or(minus([0; 2], body[0]), |tie| minus(tie.from, tie.to));
    let own = hashbrown::HashSet::<Cell>::from_iter(body.iter().copied());
    let fits = |&shift: &Cell| body.iter().all(|&cell| !ground.contains_key(&plus(cell, shift)));
    let rings = (0..).map(|radius| Vec::from_iter(ring(radius).map(|cell| plus(centre, cell)).filter(fits)));
    let cost = |tie: &Tie, shift: Cell| {
        let obstacle = |cell: Cell| match ground.get(&cell) {
            Some(Ground::Room) => 16,
            Some(Ground::Line) => 12,
            None => 12 * i32::from(own.contains(&minus(cell, shift))),
        };
        let to = plus(tie.to, shift);
        tie.cost(minus(to, tie.from)) + between(tie.from, to).map(obstacle).sum::<i32>()
    };
    let shifts = rings.skip_while(Vec::is_empty).take(1 + MORE_RINGS).flatten();
    // Districts that touch look like one, and leave no space for what hangs off them.
    let crowding = |shift: Cell| {
        let touches =
            |&cell: &Cell| ring(1).any(|step| ground.get(&plus(plus(cell, shift), step)) == Some(&Ground::Room));
        if body.len() > 1 { 3 * body.iter().filter(|cell| touches(cell)).count() as i32 } else { 0 }
    };
    shifts.min_by_key(|&shift| crowding(shift) + ties.iter().map(|tie| cost(tie, shift)).sum::<i32>()).unwrap_or(centre)
}

impl Tie {
    fn cost(&self, offset: Cell) -> i32 {
        let is_square = offset.contains(&0);
        let is_crooked = !is_square && offset[0].abs() != offset[1].abs();
        // A slanting line is the less likely to be taken for a point of the compass.
        let misleads = is_square && !self.is_on_compass;
        let astray = |axis: usize| (self.lean[axis] * (self.lean[axis] - offset[axis].signum())).abs();
        2 * reach(offset) + 2 * i32::from(is_crooked) + i32::from(misleads) + 9 * (astray(0) + astray(1))
    }
}

/// The cells for rooms that are so many rooms from the origin.
fn ring(radius: i32) -> impl Iterator<Item = Cell> {
    let side = move |along: i32| [[radius, along], [-along, radius], [-radius, -along], [along, -radius]];
    (-radius..radius).flat_map(side).chain((radius == 0).then_some([0; 2])).map(|cell| cell.map(|along| 2 * along))
}
