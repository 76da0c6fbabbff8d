//! The knots of an ink story and the diverts between them, read off the code.

use super::{Form, Link, Note, Picture, Shape};
use crate::base::diagnostic::Severity;
use crate::front::ink::code::{Code, Op, Pc, Way};
use crate::front::ink::graph::{Edge, Graph};
use crate::questions::check::Finding;
use indexmap::IndexMap;

pub fn knots(code: &Code, findings: &[Finding]) -> Picture {
    /// With more, stitches are drawn as part of their knots.
    const MOST_SHAPES: usize = 60;
    let has_room = code.flows.iter().filter(|flow| !flow.is_function).count() <= MOST_SHAPES;
    let shown = |flow: usize| code.flows[flow].parent.filter(|_| !has_room).unwrap_or(flow);
    let (mut picture, mut shapes) = (Picture::called("The knots"), IndexMap::new());
    for (number, flow) in code.flows.iter().enumerate().filter(|own| !own.1.is_function && shown(own.0) == own.0) {
        let is_unreachable = findings.iter().any(|finding| {
            finding.diagnostic.code == Some("unreachable-knot")
                && [number].into_iter().chain(flow.parent).any(|own| finding.span() == code.flows[own].header)
        });
        let (form, name) = match number {
            0 => (Form::Terminus, "the top".into()),
            _ => (if is_unreachable { Form::Faint } else { Form::Plain }, flow.name.clone()),
        };
        shapes.insert(number, picture.add(Shape { form, name, span: Some(flow.header), ..Shape::default() }));
    }
    let (graph, mut links) = (Graph::of(code), IndexMap::new());
    for pc in 0..code.ops.len() as Pc {
        let Some(&from) = shapes.get(&shown(code.flow_at(pc))) else { continue };
        if code.op(pc) == Op::End && picture.shapes[from].notes.is_empty() {
            picture.shapes[from].notes.push(Note::of("has an ending"));
        }
        for (edge, to) in graph.successors(pc).into_iter().filter(|own| Some(own.1) != code.entries) {
            if let Some(&to) = shapes.get(&shown(code.flow_at(to))).filter(|&&to| to != from) {
                let returns = matches!(edge, Edge::Into(Way::Tunnel | Way::Thread) | Edge::Named);
                let link = links.entry((from, to)).or_insert(Link {
                    is_dashed: true,
                    span: Some(code.span(pc)),
                    ..Link::arrow(from, to)
                });
                link.is_dashed &= returns;
            }
        }
    }
    picture.links = links.into_values().collect();
    for finding in findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error) {
        let holds_it = |flow: &&usize| code.flows[**flow].extent.touches(finding.span().start);
        let shape = shapes.keys().rfind(holds_it).map_or(0, |flow| shapes[flow]);
        picture.shapes[shape].notes.push(Note::danger(finding.diagnostic.code.unwrap_or_default(), finding.span()));
    }
    picture
}
