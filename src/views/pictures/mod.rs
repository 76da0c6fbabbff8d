//! Diagrams that are derived from a story. Each of `map`, `chart`, `graphs`, `net` and `knots` makes a [`Picture`], which
//! `layout` or `compass` arranges, and `svg` or `dot` writes.

mod chart;
mod compass;
mod dot;
mod graphs;
mod knots;
mod layout;
mod map;
mod net;
#[cfg(feature = "cli")]
mod sketch;
mod svg;
mod ways;

pub use chart::chart;
pub use graphs::graph;
pub use knots::knots;
pub use map::{map, place_of};
pub use net::net;
#[cfg(feature = "cli")]
pub use sketch::{DIRECTIONS, arrange, step_of};

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::model::{Model, Task, Value, Values, Var, VarId, VarKind, YOU};
use std::io;

/// A diagram of a story, ready to be written out.
#[derive(Default)]
pub struct Picture {
    title: String,
    /// The first is where a reader begins.
    shapes: Vec<Shape>,
    /// Each is laid out from top to bottom, if it can be.
    links: Vec<Link>,
    /// The frames that shapes can be in, each with the frame around it.
    frames: Vec<Option<usize>>,
}

#[derive(Default)]
struct Shape {
    form: Form,
    name: String,
    notes: Vec<Note>,
    /// What it stands for in the exported data, if anything.
    key: Option<usize>,
    span: Option<Span>,
    frame: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Form {
    #[default]
    Plain,
    /// Where things begin or end.
    Terminus,
    /// What no player reaches, or what is no part of the story.
    Faint,
    /// Where several answers to a puzzle meet.
    Fork,
    /// A step with no way back.
    Gate,
    Place,
    Transition,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Note {
    text: String,
    /// If it warns of something, where that is.
    danger: Option<Span>,
}

#[derive(Default)]
struct Link {
    from: usize,
    to: usize,
    /// Whether it has an arrowhead at `from`, and at `to`.
    heads: [bool; 2],
    is_dashed: bool,
    notes: Vec<Note>,
    span: Option<Span>,
    /// On the map, the way there and the way back.
    legs: [Option<Leg>; 2],
}

/// A way between two rooms, in one direction.
struct Leg {
    bearing: Option<compass::Bearing>,
    command: String,
    condition: Option<String>,
    danger: Option<Span>,
}

/// That a variable has one of some values, as a designer would say it.
fn phrase(model: &Model, task: &Task, var: VarId, values: &Values) -> String {
    let Var { name, kind, .. } = &model.vars[var];
    match (kind, values.only()) {
        (VarKind::Location, Some(room)) if room == YOU as Value => format!("you have {name}"),
        (VarKind::State, Some(0)) => format!("not {name}"),
        _ => model.describe_fact(var, values, &task.domains[var]),
    }
}

impl Note {
    fn of(text: impl Into<String>) -> Note {
        Note { text: text.into(), danger: None }
    }

    fn danger(text: &str, span: Span) -> Note {
        Note { text: format!("⚠ {text}"), danger: Some(span) }
    }
}

impl Leg {
    fn note(&self, sign: &str) -> Note {
        let condition = self.condition.as_ref().map(|condition| format!(", {condition}")).unwrap_or_default();
        let text = format!("{sign}{}{condition}", self.command);
        self.danger.map_or_else(|| Note::of(&text), |span| Note::danger(&text, span))
    }
}

impl Link {
    fn arrow(from: usize, to: usize) -> Link {
        Link { from, to, heads: [false, true], ..Link::default() }
    }

    fn is_danger(&self) -> bool {
        self.notes.iter().any(|note| note.danger.is_some())
    }
}

impl Picture {
    fn called(title: impl Into<String>) -> Picture {
        Picture { title: title.into(), ..Picture::default() }
    }

    fn add(&mut self, shape: Shape) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    /// What its shapes stand for in the exported data.
    pub(crate) fn keys(&self) -> impl Iterator<Item = usize> {
        self.shapes.iter().filter_map(|shape| shape.key)
    }

    /// How many shapes and lines it has.
    pub fn size(&self) -> usize {
        self.shapes.len() + self.links.len()
    }

    /// It as an SVG document; an error if it is too large to lay out.
    pub fn svg(&self) -> Result<String, Diagnostic> {
        Ok(svg::draw(self, &layout::arrange(self)?, None))
    }

    /// It as SVG for a page, which has the styles, and an anchor for each span; and whether it follows the compass.
    pub(crate) fn inline_svg(&self, anchor: &dyn Fn(Span) -> String) -> Result<(String, bool), Diagnostic> {
        let layout = layout::arrange(self)?;
        Ok((svg::draw(self, &layout, Some(anchor)), layout.is_by_compass))
    }

    /// Writes it as a Graphviz graph.
    pub fn write_dot(&self, out: &mut dyn io::Write) -> io::Result<()> {
        dot::write(self, out)
    }
}
