//! Sizes the shapes to their words, and has `dagre` arrange them in layers unless they go by the compass.

use super::{Form, Note, Picture, Shape};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::{grouped, printable};
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};

pub type Point = [f64; 2];

pub const LINE_HEIGHT: f64 = 16.0;
pub const MARGIN: f64 = 16.0;
const COLUMNS: usize = 26;

#[derive(Default)]
pub struct Area {
    pub centre: Point,
    pub size: Point,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub text: String,
    pub class: &'static str,
    /// Where the thing is that it warns of.
    pub danger: Option<Span>,
}

pub struct Layout {
    pub size: Point,
    pub frames: Vec<Area>,
    pub shapes: Vec<Area>,
    /// Each link's route and its caption.
    pub links: Vec<(Vec<Point>, Area)>,
    /// If not, it is in layers.
    pub is_by_compass: bool,
}

pub fn arrange(picture: &Picture) -> Result<Layout, Diagnostic> {
    if picture.size() > limits::PICTURE {
        let error = Diagnostic::error(format!(
            "the picture is over the limit of {} shapes and lines",
            grouped(limits::PICTURE)
        ));
        return Err(error.help("`--to dot` has no limit"));
    }
    Ok(super::compass::arrange(picture).unwrap_or_else(|| in_layers(picture)))
}

pub fn in_layers(picture: &Picture) -> Layout {
    let mut shapes: Vec<Area> = picture.shapes.iter().map(area_of).collect();
    let captions = picture.links.iter().map(|link| area(lines("", &link.notes, COLUMNS), [6.0, 2.0]));
    let mut links: Vec<(Vec<Point>, Area)> = captions.map(|caption| (Vec::new(), caption)).collect();

    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    let (shape_id, frame_id) = (|shape: usize| format!("s{shape}"), |frame: usize| format!("f{frame}"));
    for (frame, outer) in picture.frames.iter().enumerate() {
        graph.set_node(frame_id(frame), Some(NodeLabel::default()));
        graph.set_parent(&frame_id(frame), outer.map(frame_id).as_deref());
    }
    for (id, (shape, &Area { size: [width, height], .. })) in picture.shapes.iter().zip(&shapes).enumerate() {
        graph.set_node(shape_id(id), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        graph.set_parent(&shape_id(id), shape.frame.map(frame_id).as_deref());
    }
    for (id, (link, &(_, Area { size: [width, height], .. }))) in picture.links.iter().zip(&links).enumerate() {
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(shape_id(link.from), shape_id(link.to), Some(label), Some(&id.to_string()));
    }
    // The best ranker takes far longer than the others on a large graph.
    let ranker = if picture.size() > 600 { Ranker::TightTree } else { Ranker::NetworkSimplex };
    let options = LayoutOptions {
        nodesep: 22.0,
        edgesep: 14.0,
        ranksep: 54.0,
        marginx: MARGIN,
        marginy: MARGIN,
        ranker,
        ..LayoutOptions::default()
    };
    stacker::grow(64 << 20, || dagre::layout(&mut graph, Some(options)));

    let place = |x: Option<f64>, y: Option<f64>| [x, y].map(Option::unwrap_or_default);
    let node = |id: String| {
        graph.node(&id).map(|node| Area {
            centre: place(node.x, node.y),
            size: [node.width, node.height],
            lines: Vec::new(),
        })
    };
    for (id, shape) in shapes.iter_mut().enumerate() {
        shape.centre = node(shape_id(id)).unwrap_or_default().centre;
    }
    for (id, (link, (route, caption))) in picture.links.iter().zip(&mut links).enumerate() {
        if let Some(edge) = graph.edge(&shape_id(link.from), &shape_id(link.to), Some(&id.to_string())) {
            (*route, caption.centre) =
                (edge.points.iter().map(|point| [point.x, point.y]).collect(), place(edge.x, edge.y));
        }
    }
    attach(picture, &shapes, &mut links);
    let frames: Vec<Area> = (0..picture.frames.len()).map(|frame| node(frame_id(frame)).unwrap_or_default()).collect();
    let extent = |axis: usize| {
        let areas = shapes.iter().chain(&frames).chain(links.iter().map(|link| &link.1));
        let bends = links.iter().flat_map(|link| &link.0).map(|point| point[axis]);
        areas.map(|area| area.centre[axis] + area.size[axis] / 2.0).chain(bends).fold(0.0, f64::max) + MARGIN
    };
    Layout { size: [extent(0), extent(1)], frames, shapes, links, is_by_compass: false }
}

/// Moves the ends of each route to the top or the bottom of their shapes, spread out in the order that they come from.
/// A line that left by the side would run behind the shape's neighbours.
fn attach(picture: &Picture, shapes: &[Area], links: &mut [(Vec<Point>, Area)]) {
    /// A straight piece for an arrowhead to sit on.
    const STUB: f64 = 8.0;
    let mut ends = Vec::new();
    for (id, (link, (route, _))) in
        picture.links.iter().zip(&*links).enumerate().filter(|(_, (_, (route, _)))| route.len() > 2)
    {
        for (shape, is_last, [x, y]) in [(link.from, false, route[1]), (link.to, true, route[route.len() - 2])] {
            ends.push(((shape, y > shapes[shape].centre[1]), x, id, is_last));
        }
    }
    ends.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for side in ends.chunk_by(|a, b| a.0 == b.0) {
        for (place, &((shape, is_below), _, id, is_last)) in side.iter().enumerate() {
            let (Area { centre, size, .. }, sign) = (&shapes[shape], if is_below { 1.0 } else { -1.0 });
            let gap = (0.8 * size[0] / side.len() as f64).min(18.0);
            let (x, y) =
                (centre[0] + gap * (place as f64 - (side.len() - 1) as f64 / 2.0), centre[1] + sign * size[1] / 2.0);
            let (route, stub) = (&mut links[id].0, [[x, y], [x, y + sign * STUB]]);
            match is_last {
                true => drop(route.splice(route.len() - 1.., stub.into_iter().rev())),
                false => drop(route.splice(..1, stub)),
            }
        }
    }
    // With no caption to pass through, a line does better to make one sweep from layer to layer.
    for (route, _) in links.iter_mut().filter(|(route, caption)| caption.lines.is_empty() && route.len() == 5) {
        route.remove(2);
    }
}

pub fn area_of(shape: &Shape) -> Area {
    match shape.form {
        Form::Place if shape.name.is_empty() => Area { size: [14.0; 2], ..Area::default() },
        Form::Transition => area(lines(&shape.name, &shape.notes, COLUMNS), [12.0, 6.0]),
        _ => area(lines(&shape.name, &shape.notes, COLUMNS), [24.0, 16.0]),
    }
}

/// No font is at hand, so a width is a generous guess.
pub fn area(lines: Vec<Line>, padding: Point) -> Area {
    let width =
        |line: &Line| textwrap::core::display_width(&line.text) as f64 * if line.class == "name" { 7.8 } else { 6.5 };
    let size =
        [lines.iter().map(width).fold(0.0, f64::max) + padding[0], lines.len() as f64 * LINE_HEIGHT + padding[1]];
    Area { centre: [0.0; 2], size: if lines.is_empty() { [0.0; 2] } else { size }, lines }
}

/// What does not fit is cut, and is left to the tooltip.
pub fn lines(name: &str, notes: &[Note], columns: usize) -> Vec<Line> {
    const MOST_NOTES: usize = 4;
    let most_of_a_text = (3 * COLUMNS).div_ceil(columns);
    let wrapped = |text: &str, class: &'static str, danger: Option<Span>| {
        let text = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let all = textwrap::wrap(&text, columns);
        let line = |(index, line): (usize, &str)| Line {
            text: format!("{line}{}", if index + 1 == most_of_a_text && all.len() > most_of_a_text { "…" } else { "" }),
            class,
            danger,
        };
        all.iter()
            .map(AsRef::as_ref)
            .filter(|line: &&str| !line.is_empty())
            .take(most_of_a_text)
            .enumerate()
            .map(line)
            .collect::<Vec<_>>()
    };
    let shown = notes
        .iter()
        .take(MOST_NOTES)
        .flat_map(|note| wrapped(&note.text, if note.danger.is_some() { "danger" } else { "note" }, note.danger));
    let rest = (notes.len() > MOST_NOTES).then(|| Line {
        text: format!("and {} more", notes.len() - MOST_NOTES),
        class: "note",
        danger: None,
    });
    wrapped(name, "name", None).into_iter().chain(shown).chain(rest).collect()
}
