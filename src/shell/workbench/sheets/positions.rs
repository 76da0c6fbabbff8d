//! Where shapes are: the file that keeps that, and places for those that have none.

use super::{Key, Line, Sheet};
use crate::views::pictures::{arrange, step_of};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;

/// The centre of a shape, within the graph or node that it is in.
pub type Point = [i32; 2];
pub type Positions = BTreeMap<String, Point>;

/// How far apart neighbours are.
const PITCH: Point = [240, 140];
/// The size of a shape, with a little room around it.
const ROOM: Point = [200, 110];
/// So many nodes are put one under another, so that more graphs are seen side by side.
const LONGEST_COLUMN: usize = 6;
const FURTHEST: i32 = 10_000_000;
const HEADING: &str = "# Where `nfg workbench` draws each room and node. The story does not need this file.\n";

fn position_on(line: &str) -> Option<(String, Point)> {
    let (key, numbers) = line.trim_start_matches('\u{feff}').split_once(':')?;
    let numbers: Vec<i32> = numbers.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some((key.trim().parse::<Key>().ok()?.to_string(), within_reach(numbers.try_into().ok()?)))
}

fn within_reach(point: Point) -> Point {
    point.map(|number| number.clamp(-FURTHEST, FURTHEST))
}

pub fn read_positions(text: &str) -> Positions {
    text.lines().filter_map(position_on).collect()
}

/// A file of positions with these, in order, in place of its own. Its other lines are kept.
pub fn with_positions(old: &str, positions: &Positions) -> String {
    let others = old.lines().filter(|line| position_on(line).is_none()).map(|line| format!("{line}\n"));
    let own = positions
        .iter()
        .map(|(key, &point)| (key, within_reach(point)))
        .map(|(key, [x, y])| format!("{key}: {x} {y}\n"));
    let text: String = others.chain(old.is_empty().then(|| HEADING.into())).chain(own).collect();
    if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

impl Sheet {
    pub fn tidied(&self) -> Positions {
        let mut positions = Positions::new();
        self.place(&mut positions);
        positions
    }

    /// Gives a position to each shape that lacks one, and moves no other.
    pub fn place(&self, positions: &mut Positions) {
        let mut levels = IndexMap::<&str, IndexSet<&str>>::new();
        self.shapes.iter().for_each(|(key, shape)| _ = levels.entry(&shape.within).or_default().insert(key));
        for mut level in levels.into_values() {
            level.sort_by_key(|&key| !self.shapes[key].is_start);
            let missing = Vec::from_iter(level.iter().copied().filter(|&key| !positions.contains_key(key)));
            if missing.len() == level.len() {
                self.arrange(&level, positions);
            } else {
                missing.into_iter().for_each(|key| self.squeeze_in(key, &level, positions));
            }
        }
    }

    fn arrange(&self, level: &IndexSet<&str>, positions: &mut Positions) {
        // A line to a node within another counts as one to that.
        let shown_as = |end: &String| {
            std::iter::successors(Some(end), |key| Some(&self.shapes.get(*key)?.within))
                .find_map(|key| level.get_index_of(&**key))
        };
        let lines = Vec::from_iter(self.lines.values().filter_map(|Line { ends, labels, .. }| {
            let commands =
                labels.each_ref().map(|own| own.iter().find(|label| step_of(label).is_some()).or(own.first()));
            Some(([shown_as(&ends[0])?, shown_as(&ends[1])?], commands.map(|command| command.map(String::as_str))))
        }));
        let is_a_short_graph = level.len() <= LONGEST_COLUMN && !self.shapes[level[0]].within.is_empty();
        let column = (0..level.len()).map(|row| [0.0, row as f64]);
        let places = if is_a_short_graph { column.collect() } else { arrange(level.len(), &lines) };
        for (key, place) in level.iter().zip(&places) {
            let on_the_grid =
                |axis: usize| ((place[axis] - places[0][axis]) * f64::from(PITCH[axis]) / 20.0).round() as i32 * 20;
            positions.insert(key.to_string(), [0, 1].map(on_the_grid));
        }
    }

    /// Puts a shape where a way to it points, or else below the rest; and further down until there is room.
    fn squeeze_in(&self, key: &str, level: &IndexSet<&str>, positions: &mut Positions) {
        let taken = Vec::from_iter(level.iter().filter_map(|&own| positions.get(own).copied()));
        let beside = |line: &Line| {
            let side = 1 - line.ends.iter().position(|end| end == key)?;
            let from = positions.get(&line.ends[side]).filter(|_| level.contains(&*line.ends[side]))?;
            let step = line.labels[side].iter().find_map(|label| step_of(label)).unwrap_or([0, 1]);
            Some([0, 1].map(|axis| from[axis] + step[axis] * PITCH[axis]))
        };
        let lowest = taken.iter().max_by_key(|point| point[1]).map_or([0; 2], |&[x, y]| [x, y + PITCH[1]]);
        let mut point = self.lines.values().find_map(beside).unwrap_or(lowest);
        while taken.iter().any(|other| (0..2).all(|axis| (other[axis] - point[axis]).abs() < ROOM[axis])) {
            point[1] += PITCH[1] / 2;
        }
        positions.insert(key.into(), point);
    }
}
