//! The part of the Petri net that is one action, without the timers and threads that follow it.

use super::{Form, Link, Picture, Shape};
use crate::base::source::{Source, Span};
use crate::engines::petri::{self, Label, PlaceId, Transition};
use crate::model::*;
use crate::views::export::transition_name;
use hashbrown::HashMap;

/// The task must be folded. `None` if it has no such move.
pub fn net(model: &Model, whole: &Task, source: &Source, action: ActionId) -> Option<Picture> {
    let is_kept = |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Call(routine) if whole.routines[routine].is_empty());
    let own = whole.moves.iter().find(|one| one.action == action)?;
    let own = Move { body: filtered(&own.body, &is_kept), takes_time: false, ..own.clone() };
    let used = [whole.reads(&own.body), whole.writes(&own.body), vec![YOU, model.ending]].concat();
    let domain =
        |var: VarId| if used.contains(&var) { whole.domains[var].clone() } else { Values::one(whole.initial[var]) };
    let task = Task {
        signature: whole.signature,
        initial: whole.initial.clone(),
        start: Vec::new(),
        moves: vec![own],
        after_turn: Vec::new(),
        routines: whole.routines.clone(),
        goal: model.won(),
        probes: Vec::new(),
        domains: (0..whole.domains.len()).map(domain).collect(),
    };
    let net = petri::build(&task, model).ok()?;

    let (mut picture, mut shapes) =
        (Picture::called(format!("The net of {}", model.describe_action(action))), HashMap::new());
    let mut shape_of = |picture: &mut Picture, place: PlaceId| {
        let name = net.places[place as usize].to_string();
        *shapes.entry(place).or_insert_with(|| picture.add(Shape { form: Form::Place, name, ..Shape::default() }))
    };
    let mut controls = vec![petri::IDLE];
    for next in 0.. {
        let Some(&control) = controls.get(next).filter(|_| picture.size() <= crate::base::limits::PICTURE) else {
            break;
        };
        shape_of(&mut picture, control);
        let is_its_own =
            |transition: &&Transition| transition.label != Label::Step || transition.site != Site::default();
        for transition in net.transitions.iter().filter(|transition| transition.inputs[0] == control).filter(is_its_own)
        {
            let (name, span) = (
                transition_name(transition, model, source),
                match transition.label {
                    Label::Command(action) => model.actions[action].span,
                    _ => model.origins[transition.site],
                },
            );
            let id = picture.add(Shape {
                form: Form::Transition,
                name,
                span: Some(span).filter(|&span| span != Span::default()),
                ..Shape::default()
            });
            for place in &transition.inputs {
                let (link, is_only_read) =
                    (Link::arrow(shape_of(&mut picture, *place), id), transition.outputs[1..].contains(place));
                picture.links.push(Link { heads: [false, !is_only_read], is_dashed: is_only_read, ..link });
            }
            for &place in transition.outputs.iter().filter(|place| !transition.inputs[1..].contains(place)) {
                let to = shape_of(&mut picture, place);
                picture.links.push(Link::arrow(id, to));
            }
            controls.extend(Some(transition.outputs[0]).filter(|next| !controls.contains(next)));
        }
    }
    Some(picture)
}
