//! Lays a map out by the compass, on a grid. A room's cell is even on both axes, so that lines can always pass between.

mod bearing;
mod districts;
mod placing;
mod routing;

pub use bearing::Bearing;

use super::layout::{Area, Layout, MARGIN, Point, area, area_of, lines};
use super::{Leg, Link, Note, Picture};
use routing::Router;
use std::collections::BTreeMap;

/// Right and down the page.
type Cell = [i32; 2];

/// A link, as far as it bears on where its rooms go.
struct Way {
    ends: [usize; 2],
    /// The direction in which each end is left.
    bearings: [Option<Bearing>; 2],
}

impl Way {
    fn of(link: &Link) -> Way {
        Way { ends: [link.from, link.to], bearings: link.legs.each_ref().map(|leg| leg.as_ref()?.bearing) }
    }

    fn sides(&self) -> [Option<Cell>; 2] {
        self.bearings.map(|bearing| bearing?.on_compass())
    }

    /// Its step on the compass, unless the way back is at odds with it.
    fn straight(&self) -> Option<Cell> {
        let [there, back] = self.sides();
        let back = back.map(|step| minus([0; 2], step));
        there.or(back).filter(|&step| back.is_none_or(|back| back == step))
    }

    /// Roughly where its second room is from its first.
    fn lean(&self) -> Cell {
        let [there, back] = self.bearings.map(|bearing| bearing.map_or([0; 2], Bearing::step));
        minus(there, back).map(i32::signum)
    }
}

/// Each room's cell. `None` if too few of the ways go by the compass, or they make no sense on a grid.
#[cfg(feature = "cli")]
pub fn cells(picture: &Picture) -> Option<Vec<Cell>> {
    let ways = Vec::from_iter(picture.links.iter().map(Way::of));
    Some(placing::place(&districts_of(picture, &ways)?, &ways))
}

fn districts_of(picture: &Picture, ways: &[Way]) -> Option<districts::Districts> {
    let on_compass = ways.iter().filter(|way| way.sides() != [None; 2]).count();
    let unnamed = ways.iter().filter(|way| way.bearings == [None; 2]).count();
    if on_compass == 0 || unnamed > 2 * on_compass {
        return None;
    }
    districts::districts(picture.shapes.len(), ways)
}

/// `None` if it has no place on a grid.
pub fn arrange(picture: &Picture) -> Option<Layout> {
    let ways = Vec::from_iter(picture.links.iter().map(Way::of));
    let districts = districts_of(picture, &ways)?;
    let cells = placing::place(&districts, &ways);

    let (mut router, mut order) = (Router::among(&cells), Vec::from_iter(0..ways.len()));
    let ends = |id: usize| ways[id].ends.map(|room| cells[room]);
    order.sort_by_key(|&id| (!districts.is_true[id], reach(minus(ends(id)[0], ends(id)[1]))));
    let mut courses = Vec::from_iter(ways.iter().map(|_| Course::default()));
    for id in order {
        let (way, is_true) = (&ways[id], districts.is_true[id]);
        let sides =
            way.straight().filter(|_| is_true).map_or(way.sides(), |step| [step, minus([0; 2], step)].map(Some));
        let cells = router.route(ends(id), sides);
        let is_plain = is_true && Some(minus(cells[1], cells[0])) == sides[0];
        let notes = |heading: Cell| notes(&picture.links[id], is_plain, heading);
        let caption = (!notes([0; 2]).is_empty()).then(|| {
            const COLUMNS: usize = 20;
            let at = router.caption(&cells);
            let heading = minus(cells[at + 1], cells[at - 1]).map(i32::signum);
            (cells[at], area(lines("", &notes(heading), COLUMNS), [6.0, 2.0]))
        });
        courses[id] = Course { cells, caption };
    }
    Some(measured(cells.into_iter().zip(picture.shapes.iter().map(area_of)).collect(), courses))
}

#[derive(Default)]
struct Course {
    cells: Vec<Cell>,
    caption: Option<(Cell, Area)>,
}

/// What a line needs said of it, where it has that heading. A plain one shows its direction for itself.
fn notes(link: &Link, is_plain: bool, heading: Cell) -> Vec<Note> {
    let note = |leg: &Leg| {
        let is_a_point = Bearing::named(&leg.command).and_then(Bearing::on_compass).is_some();
        let is_shown = is_plain && is_a_point && leg.danger.is_none();
        if is_shown { leg.condition.clone().map(Note::of) } else { Some(leg.note("")) }
    };
    let [there, back] = link.legs.each_ref().map(|leg| leg.as_ref().and_then(note));
    if there == back || link.heads.contains(&true) {
        return Vec::from_iter(there.or(back));
    }
    let pointed = |(note, step): (Option<Note>, Cell)| {
        let arrow = bearing::POINTS.iter().find(|point| point.3 == step).map_or(' ', |point| point.2);
        note.map(|note| Note { text: format!("{arrow} {}", note.text), ..note })
    };
    let mut both = [(there, heading), (back, minus([0; 2], heading))];
    both.sort_by_key(|(_, step)| step[1]);
    both.into_iter().filter_map(pointed).collect()
}

/// Makes each row and column as large as what is in it.
fn measured(mut rooms: Vec<(Cell, Area)>, mut courses: Vec<Course>) -> Layout {
    const LEAST_ROOM: Point = [84.0, 40.0];
    const LEAST_GAP: Point = [34.0, 34.0];
    /// Some line shows on each side of a caption.
    const AROUND_CAPTION: Point = [26.0, 30.0];
    let mut tracks = [(); 2].map(|()| BTreeMap::<i32, f64>::new());
    let mut make_room = |cell: Cell, size: Point| {
        for (axis, track) in tracks.iter_mut().enumerate() {
            let own = track.entry(cell[axis]).or_default();
            *own = own.max(size[axis]);
        }
    };
    for (cell, room) in &mut rooms {
        room.size = [0, 1].map(|axis| room.size[axis].max(LEAST_ROOM[axis]));
        make_room(*cell, room.size);
        [[-1; 2], [1; 2]].into_iter().for_each(|corner| make_room(plus(*cell, corner), [MARGIN; 2]));
    }
    courses.iter().flat_map(|course| &course.cells).for_each(|&cell| make_room(cell, LEAST_GAP));
    // Captions that have to share a cell go one under another.
    let mut stacks = BTreeMap::<Cell, f64>::new();
    for (cell, caption) in courses.iter_mut().filter_map(|course| course.caption.as_mut()) {
        let height = stacks.entry(*cell).or_default();
        caption.centre[1] = *height + caption.size[1] / 2.0;
        *height += caption.size[1];
        let beside = if cell[0] % 2 == 0 { 0.0 } else { AROUND_CAPTION[0] };
        make_room(*cell, [caption.size[0] + beside, *height + AROUND_CAPTION[1]]);
    }

    let mut size = [0.0; 2];
    for (track, end) in tracks.iter_mut().zip(&mut size) {
        for own in track.values_mut() {
            (*own, *end) = (*end + *own / 2.0, *end + *own);
        }
    }
    let centre = |cell: Cell| [0, 1].map(|axis| tracks[axis][&cell[axis]]);
    let sizes = BTreeMap::from_iter(rooms.iter().map(|(cell, room)| (*cell, room.size)));
    let edge = |room: Cell, towards: Cell| {
        [0, 1].map(|axis| centre(room)[axis] + f64::from(towards[axis] - room[axis]) * sizes[&room][axis] / 2.0)
    };
    let link = |Course { cells, caption }: Course| {
        let last = cells.len() - 1;
        let inner = cells[1..last].iter().map(|&cell| centre(cell));
        let route = [edge(cells[0], cells[1])].into_iter().chain(inner).chain([edge(cells[last], cells[last - 1])]);
        let caption = caption.map(|(cell, caption)| {
            let [x, y] = centre(cell);
            Area { centre: [x, y - stacks[&cell] / 2.0 + caption.centre[1]], ..caption }
        });
        (route.collect(), caption.unwrap_or_default())
    };
    let links = courses.into_iter().map(link).collect();
    let shapes = rooms.into_iter().map(|(cell, room)| Area { centre: centre(cell), ..room }).collect();
    Layout { size, frames: Vec::new(), shapes, links, is_by_compass: true }
}

fn plus(a: Cell, b: Cell) -> Cell {
    [a[0] + b[0], a[1] + b[1]]
}

fn minus(a: Cell, b: Cell) -> Cell {
    [a[0] - b[0], a[1] - b[1]]
}

/// How many steps it takes, where they may slant.
fn reach(offset: Cell) -> i32 {
    offset[0].abs().max(offset[1].abs())
}

/// The cells that a straight line passes through, without its ends.
fn between(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let offset = minus(to, from);
    let steps = reach(offset);
    (1..steps).map(move |step| plus(from, offset.map(|along| (2 * along * step + steps).div_euclid(2 * steps))))
}
