//! Pictures as bare shapes and lines, for a view that draws them in its own way.

use super::compass::{self, Bearing};
use super::{Leg, Link, Note, Picture, Shape, layout};
use crate::base::limits;
use crate::base::source::Span;

/// The directions that a way can be drawn in, each with its opposite.
pub const DIRECTIONS: [[&str; 2]; 6] = [
    ["north", "south"],
    ["east", "west"],
    ["northeast", "southwest"],
    ["southeast", "northwest"],
    ["up", "down"],
    ["in", "out"],
];

/// A line, in one direction.
pub struct Stroke {
    pub ends: [usize; 2],
    pub label: String,
    pub is_dashed: bool,
    pub span: Option<Span>,
}

impl Picture {
    /// The name of each shape, what it stands for in the model, and where it is written.
    pub(crate) fn outline(&self) -> Vec<(&str, Option<usize>, Option<Span>)> {
        self.shapes.iter().map(|shape| (&*shape.name, shape.key, shape.span)).collect()
    }

    pub(crate) fn strokes(&self) -> Vec<Stroke> {
        let mut strokes = Vec::new();
        for link in &self.links {
            let stroke =
                |ends, label: &str| Stroke { ends, label: label.into(), is_dashed: link.is_dashed, span: link.span };
            let legs = link.legs.iter().zip([[link.from, link.to], [link.to, link.from]]);
            strokes.extend(legs.filter_map(|(leg, ends)| Some(stroke(ends, &leg.as_ref()?.command))));
            if link.legs.iter().all(Option::is_none) {
                strokes.push(stroke([link.from, link.to], ""));
            }
        }
        strokes
    }
}

/// One step right and down the page, if a command names a direction.
pub fn step_of(command: &str) -> Option<[i32; 2]> {
    Bearing::of_command(command).map(Bearing::step)
}

/// Places for some shapes of one size, such that neighbours are about 1 apart. Each line has a command for the way there, and one
/// for the way back, or none.
pub fn arrange(shapes: usize, lines: &[([usize; 2], [Option<&str>; 2])]) -> Vec<[f64; 2]> {
    /// How far apart the layered layout puts shapes with this name.
    const NAME: &str = "0123456789";
    const PITCH: [f64; 2] = [112.0, 84.0];
    let leg = |command: &str| Leg {
        bearing: Bearing::of_command(command),
        command: command.into(),
        condition: None,
        danger: None,
    };
    let link = |&([from, to], commands): &([usize; 2], [Option<&str>; 2])| Link {
        legs: commands.map(|command| command.map(leg)),
        notes: vec![Note::of("-")],
        ..Link::arrow(from, to)
    };
    let picture = Picture {
        shapes: (0..shapes).map(|_| Shape { name: NAME.into(), ..Shape::default() }).collect(),
        links: lines.iter().filter(|(ends, _)| ends[0] != ends[1]).map(link).collect(),
        ..Picture::default()
    };
    if picture.size() > limits::PICTURE || picture.links.is_empty() {
        let columns = shapes.isqrt().max(1);
        return (0..shapes).map(|shape| [(shape % columns) as f64, (shape / columns) as f64]).collect();
    }
    match compass::cells(&picture) {
        Some(cells) => cells.iter().map(|cell| cell.map(|step| f64::from(step) / 2.0)).collect(),
        None => layout::in_layers(&picture)
            .shapes
            .iter()
            .map(|area| [0, 1].map(|axis| area.centre[axis] / PITCH[axis]))
            .collect(),
    }
}
