//! The sheets: a story's rooms, graphs or knots, as shapes and lines.

mod graphs;
mod key;
mod knots;
mod map;
mod positions;

pub use graphs::{graphs, loose_members, moves_in, nodes_named};
pub use key::Key;
pub use knots::knots;
pub use map::{drawn_way, map};
pub use positions::{Point, Positions, read_positions, with_positions};

use crate::base::source::Span;
use indexmap::IndexMap;
use serde::Serialize;

/// What can be selected, by its [`Key`].
pub type Subjects = IndexMap<String, Subject>;

#[derive(Serialize)]
pub struct Subject {
    pub title: String,
    /// Its heading in the outline; empty if it is not listed there.
    pub group: &'static str,
    /// The items that it is made of.
    #[serde(skip)]
    pub spans: Vec<Span>,
}

#[derive(Default, Serialize)]
pub struct Sheet {
    pub shapes: IndexMap<String, Shape>,
    pub lines: IndexMap<String, Line>,
}

#[derive(Default, Serialize)]
pub struct Shape {
    /// The graph or the node that it is in.
    pub within: String,
    pub is_start: bool,
    /// The things in a room.
    pub contents: Vec<String>,
    /// What moves a graph to a node from outside any node, and so has no arrow.
    pub arrivals: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Line {
    pub ends: [String; 2],
    /// What leads away from each end. A line with none for an end is one-way.
    pub labels: [Vec<String>; 2],
    pub is_dashed: bool,
}

/// Adds an item to a subject, which it makes if need be.
pub fn note(subjects: &mut Subjects, key: &Key, group: &'static str, title: String, span: Span) {
    let subject = subjects.entry(key.to_string()).or_insert(Subject { title, group, spans: Vec::new() });
    if !subject.spans.contains(&span) {
        subject.spans.push(span);
    }
}

impl Sheet {
    fn draw(&mut self, key: &Key, [from, to]: [&Key; 2], label: String, is_dashed: bool) {
        let ends = [from, to].map(Key::to_string);
        let line = self.lines.entry(key.to_string()).or_insert_with(|| Line {
            ends: ends.clone(),
            is_dashed,
            ..Line::default()
        });
        let labels = &mut line.labels[usize::from(line.ends[0] != ends[0])];
        if !labels.contains(&label) {
            labels.push(label);
        }
    }

    pub fn has_an_exit(&self, room: &str, direction: &str) -> bool {
        let mut ends = self.lines.values().flat_map(|line| line.ends.iter().zip(&line.labels));
        ends.any(|(end, labels)| end == room && labels.iter().any(|label| label == direction))
    }
}

/// What an item is shown as: its display name, or its name with spaces.
fn title_of(name: String, shown: String) -> String {
    if shown.is_empty() { name.replace('_', " ") } else { shown.replace("{{", "{").replace("}}", "}") }
}
