//! A story graph: its nodes, and what moves it from one to another.

use super::{Form, Link, Note, Picture, Shape};
use crate::base::source::{Source, Span};
use crate::model::*;
use indexmap::IndexMap;

pub fn graph(model: &Model, source: &Source, number: usize) -> Picture {
    let Graph { name, nodes, .. } = &model.graphs[number];
    let mut picture = Picture::called(format!("The graph {name}"));
    for (id, node) in nodes.iter().enumerate() {
        // A node that has others inside it shares a frame with them.
        let mut frame = node.parent.and_then(|parent| picture.shapes[parent].frame);
        if node.last > id {
            picture.frames.push(frame);
            frame = Some(picture.frames.len() - 1);
        }
        let (form, notes) = if id == 0 { (Form::Terminus, vec![Note::of("the start")]) } else { Default::default() };
        picture.add(Shape { form, name: node.display.clone(), notes, key: Some(id), span: Some(node.span), frame });
    }

    let of_script = |(id, script): (ScriptId, &Script)| {
        let cause = match (script.kind, script.node) {
            (ScriptKind::When, _) => {
                source.text()[script.span.start as usize..].split('{').next().unwrap_or_default().trim().into()
            }
            (_, Some((graph, _))) if graph == number => "at once".into(),
            (_, Some((graph, node))) => {
                format!("{} becomes {}", model.graphs[graph].name, model.graphs[graph].nodes[node].name)
            }
            _ => model.describe_script(id),
        };
        (&model.routines[script.routine][..], script.node, cause, script.span)
    };
    let scripts = model.scripts.iter().enumerate().map(of_script);
    let actions =
        model.actions.iter().map(|action| (&action.body[..], action.node, action.spellings[0].clone(), action.span));
    let threads =
        model.after_turn.chunks(1).map(|stage| (stage, None, "as time passes".into(), model.origins[stage[0].site]));
    let start = [(&model.start[..], Some((number, 0)), "at the start".into(), model.start_span)];

    let mut moves: IndexMap<(Option<NodeId>, NodeId), (Vec<Note>, Span)> = IndexMap::new();
    for (body, home, cause, span) in scripts.chain(actions).chain(threads).chain(start) {
        let from = home.filter(|(graph, _)| *graph == number).map(|(_, node)| node);
        each_move(model, number, body, from, &mut |from, to| {
            let (notes, _) = moves.entry((from, to)).or_insert((Vec::new(), span));
            let note = Note::of(String::clone(&cause));
            notes.extend((!notes.contains(&note)).then_some(note));
        });
    }
    let has_outside_moves = moves.keys().any(|(from, _)| from.is_none());
    let any = has_outside_moves
        .then(|| picture.add(Shape { form: Form::Faint, name: "any node".into(), ..Shape::default() }));
    for ((from, to), (notes, span)) in moves {
        let link = Link::arrow(from.or(any).unwrap_or_default(), to);
        picture.links.push(Link { notes, span: Some(span), is_dashed: from.is_none(), ..link });
    }
    picture
}

/// Visits each `becomes` in a block, with the node that the graph is known to be in, if any.
fn each_move(
    model: &Model,
    number: usize,
    block: &[Stmt],
    from: Option<NodeId>,
    visit: &mut impl FnMut(Option<NodeId>, NodeId),
) {
    let graph = &model.graphs[number];
    let tested = |cond: &Cond| match cond {
        Cond::Is(var, nodes) if *var == graph.var => {
            let first = usize::try_from(nodes.bounds()?.0).ok().filter(|&first| first < graph.nodes.len())?;
            nodes.is_subset(&graph.inside(first)).then_some(first)
        }
        _ => None,
    };
    for stmt in block {
        match &stmt.kind {
            &StmtKind::Set(var, Expr::Const(to)) if var == graph.var && from != Some(to as NodeId) => {
                visit(from, to as NodeId)
            }
            StmtKind::Call(routine) => each_move(model, number, &model.routines[*routine], from, visit),
            StmtKind::If(arms, otherwise) => {
                let arms = arms.iter().map(|(cond, body)| (body, cond.conjuncts().iter().find_map(tested).or(from)));
                arms.chain([(otherwise, from)]).for_each(|(body, from)| each_move(model, number, body, from, visit));
            }
            _ => stmt.blocks().for_each(|inner| each_move(model, number, inner, from, visit)),
        }
    }
}
