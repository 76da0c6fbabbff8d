//! Lays out each district: the rooms that the compass ties together.
//!
//! A way east keeps two rooms in one row and in order, at any distance. Such rules are taken one at a time, and one
//! that contradicts those before it is left out.

use super::{Cell, Way, between, minus, plus, reach};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;

pub struct Districts {
    /// Each room's cell, which says nothing of where it is from another district.
    pub cells: Vec<Cell>,
    /// The rooms of each district, in the order of their first rooms.
    pub rooms: Vec<Vec<usize>>,
    /// For each way, whether its rooms lie as it says.
    pub is_true: Vec<bool>,
}

/// That along an axis, one room is at least so far beyond another.
#[derive(Clone, Copy)]
struct Rule {
    axis: usize,
    near: usize,
    far: usize,
    gap: i32,
}

/// From one room to the next, with a cell between them for lines.
const PITCH: i32 = 2;

struct Plan {
    cells: Vec<Cell>,
    /// By their near rooms.
    rules: Vec<Vec<Rule>>,
}

/// `None` if the rooms are too tangled to pull apart in reasonable time.
pub fn districts(count: usize, ways: &[Way]) -> Option<Districts> {
    let mut plan = Plan { cells: vec![[0; 2]; count], rules: vec![Vec::new(); count] };
    let (mut district, mut is_true, mut sides) = (Vec::from_iter(0..count), vec![false; ways.len()], HashSet::new());
    let mut surest_first =
        Vec::from_iter(ways.iter().enumerate().filter_map(|(id, way)| Some((id, way, way.straight()?))));
    surest_first.sort_by_key(|(_, way, _)| way.sides().contains(&None));
    for (id, &Way { ends: [from, to], .. }, step) in surest_first {
        let own_sides = [(from, step), (to, minus([0; 2], step))];
        if own_sides.iter().any(|side| sides.contains(side)) {
            continue;
        }
        let (kept, joined) = (district[from], district[to]);
        if kept != joined {
            let shift = minus(plus(plan.cells[from], step.map(|along| along * PITCH)), plan.cells[to]);
            for room in Vec::from_iter((0..count).filter(|&room| district[room] == joined)) {
                (district[room], plan.cells[room]) = (kept, plus(plan.cells[room], shift));
            }
        }
        let rules = rules_of(from, to, step);
        if let Some(cells) = plan.with(&rules) {
            plan.adopt(&rules, cells);
            sides.extend(own_sides);
            is_true[id] = true;
        }
    }

    let mut members = indexmap::IndexMap::<usize, (Vec<usize>, Vec<[usize; 2]>)>::new();
    (0..count).for_each(|room| members.entry(district[room]).or_default().0.push(room));
    for (way, _) in ways.iter().zip(&is_true).filter(|(_, is_true)| **is_true) {
        members[&district[way.ends[0]]].1.push(way.ends);
    }
    for (rooms, lines) in members.values_mut() {
        plan.pull_apart(rooms, lines)?;
        plan.draw_together(rooms, lines);
    }
    Some(Districts { cells: plan.cells, rooms: members.into_values().map(|(rooms, _)| rooms).collect(), is_true })
}

fn rules_of(from: usize, to: usize, step: Cell) -> Vec<Rule> {
    let along = |axis: usize| {
        let gap = step[axis].abs() * PITCH;
        let onward = (step[axis] >= 0).then_some(Rule { axis, near: from, far: to, gap });
        onward.into_iter().chain((step[axis] <= 0).then_some(Rule { axis, near: to, far: from, gap }))
    };
    (0..2).flat_map(along).collect()
}

impl Plan {
    /// The cells once rooms are pushed along to meet more rules; `None` if a push comes back to where it began.
    fn with(&self, more: &[Rule]) -> Option<Vec<Cell>> {
        let mut cells = self.cells.clone();
        for (taken, &new) in more.iter().enumerate() {
            let mut due = VecDeque::from([new]);
            while let Some(Rule { axis, near, far, gap }) = due.pop_front() {
                if axis == new.axis && cells[far][axis] < cells[near][axis] + gap {
                    if far == new.near {
                        return None;
                    }
                    cells[far][axis] = cells[near][axis] + gap;
                    due.extend(self.rules[far].iter().chain(more[..taken].iter().filter(|rule| rule.near == far)));
                }
            }
        }
        Some(cells)
    }

    fn adopt(&mut self, rules: &[Rule], cells: Vec<Cell>) {
        rules.iter().for_each(|&rule| self.rules[rule.near].push(rule));
        self.cells = cells;
    }

    /// Adds rules until no room is on another, or on a line. A slanting line that cannot be cleared is given up, to go round.
    fn pull_apart(&mut self, rooms: &[usize], lines: &mut Vec<[usize; 2]>) -> Option<()> {
        const MOST_CELLS: i32 = 1 << 19;
        let mut looked_at = 0;
        while let Some((room, ends)) = Survey::of(&self.cells, rooms, lines).clash {
            let beside = |axis: usize| {
                let [low, high] =
                    if self.cells[ends[0]][axis] < self.cells[ends[1]][axis] { ends } else { [ends[1], ends[0]] };
                [Rule { axis, near: high, far: room, gap: PITCH }, Rule { axis, near: room, far: low, gap: PITCH }]
            };
            let tried = |rule: Rule| self.with(&[rule]).map(|cells| (Survey::of(&cells, rooms, lines), rule, cells));
            let Some((survey, rule, cells)) =
                (0..2).flat_map(beside).filter_map(tried).min_by_key(|tried| tried.0.cost())
            else {
                lines.remove(lines.iter().position(|line| *line == ends)?);
                continue;
            };
            self.adopt(&[rule], cells);
            looked_at += survey.length;
            if looked_at > MOST_CELLS {
                return None;
            }
        }
        Some(())
    }

    /// Takes up the slack that pushing has left in lines.
    fn draw_together(&mut self, rooms: &[usize], lines: &[[usize; 2]]) {
        let mut cost = Survey::of(&self.cells, rooms, lines).cost();
        for (&[a, b], axis) in lines.iter().flat_map(|line| [(line, 0), (line, 1)]) {
            let [low, high] = if self.cells[a][axis] < self.cells[b][axis] { [a, b] } else { [b, a] };
            if self.cells[high][axis] - self.cells[low][axis] > PITCH
                && let Some(cells) = self.with(&[Rule { axis, near: high, far: low, gap: -PITCH }])
                && let survey @ Survey { clash: None, .. } = Survey::of(&cells, rooms, lines)
                && survey.cost() < cost
            {
                (self.cells, cost) = (cells, survey.cost());
            }
        }
    }
}

/// How well a district is laid out.
#[derive(Default)]
struct Survey {
    /// A room, and the ends of a line that it is on. Another room is both ends.
    clash: Option<(usize, [usize; 2])>,
    clashes: i32,
    crossings: i32,
    length: i32,
}

impl Survey {
    fn of(cells: &[Cell], rooms: &[usize], lines: &[[usize; 2]]) -> Survey {
        let (mut survey, mut room_at, mut crossed) = (Survey::default(), HashMap::new(), HashSet::new());
        let mut clashes = Vec::new();
        for &room in rooms {
            clashes.extend(room_at.insert(cells[room], room).map(|other| (room, [other; 2])));
        }
        for &[from, to] in lines {
            survey.length += reach(minus(cells[to], cells[from]));
            for cell in between(cells[from], cells[to]) {
                clashes.extend(room_at.get(&cell).map(|&room| (room, [from, to])));
                survey.crossings += i32::from(!crossed.insert(cell));
            }
        }
        Survey { clash: clashes.first().copied(), clashes: clashes.len() as i32, ..survey }
    }

    fn cost(&self) -> i32 {
        10 * self.clashes + 8 * self.crossings + self.length
    }
}
