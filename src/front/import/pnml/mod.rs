//! Place/transition nets in PNML.

mod dialects;
mod document;

pub use document::declared_encoding;

use super::tokens::TokenGame;
use super::writing::{Code, one_line};
use super::{Imported, bounds};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::model::plain_net::{PlainNet, PlainTransition, summed};
use document::Part;
use hashbrown::HashMap;

/// Makes a story with a state for each marking of a net, and an action for each transition. Without a `bound` on
/// the tokens in a place, one is found.
pub fn import_net(source: &Source, bound: Option<u64>) -> Result<Imported, Diagnostic> {
    let parts = document::read(source)?;
    let left_out = dialects::vet(&parts)?;
    let net = connect(&parts)?;
    let bounds = bounds::of(&net, bound, |_| false)?;
    let head = Code::comment("Imported from a Petri net. It has no win, so `nfg check` calls it unwinnable.");
    let claim = [Code::line(""), Code::line("assert never stuck \"the net has no deadlock\";")];
    let code = [head].into_iter().chain(TokenGame::new(&net, "net").write(&bounds.most)).chain(claim);
    Ok(Imported {
        story: code.map(|code| code.to_string()).collect(),
        remarks: left_out.into_iter().chain(bounds.remark).collect(),
    })
}

fn name_of(part: &Part) -> Result<String, Diagnostic> {
    Ok(one_line(part.property("name").unwrap_or(part.attribute("id")?)))
}

#[derive(Clone, Copy)]
enum Node {
    Place(usize),
    Transition(usize),
}

fn connect(parts: &[Part]) -> Result<PlainNet, Diagnostic> {
    let (mut net, mut nodes, mut references) = (PlainNet::default(), HashMap::new(), HashMap::new());
    let mut counter = dialects::Counter::default();
    for part in parts.iter().filter(|part| part.kind != "arc") {
        let id = part.attribute("id")?;
        if nodes.contains_key(id) || references.contains_key(id) {
            return Err(part.error("its id is used twice"));
        } else if part.kind == "place" {
            nodes.insert(id, Node::Place(net.places.len()));
            net.places.push((name_of(part)?, counter.marking(part)?));
        } else if part.kind == "transition" {
            nodes.insert(id, Node::Transition(net.transitions.len()));
            net.transitions.push(PlainTransition { name: name_of(part)?, is_choice: true, ..Default::default() });
        } else {
            references.insert(id, part.attribute("ref")?);
        }
    }
    for arc in parts.iter().filter(|part| part.kind == "arc") {
        let end = |name: &str| {
            let id = arc.attribute(name)?;
            let mut chain =
                std::iter::successors(Some(id), |id| references.get(id).copied()).take(limits::NESTING as usize);
            let node = chain.find_map(|id| nodes.get(id).copied());
            node.ok_or_else(|| arc.error(format!("its {name}, `{}`, is no place or transition", one_line(id))))
        };
        let tokens = counter.weight(arc)?;
        match (end("source")?, end("target")?) {
            (Node::Place(place), Node::Transition(step)) => net.transitions[step].inputs.push((place, tokens)),
            (Node::Transition(step), Node::Place(place)) => net.transitions[step].outputs.push((place, tokens)),
            _ => return Err(arc.error("it must join a place and a transition")),
        }
    }
    for arcs in net.transitions.iter_mut().flat_map(|step| [&mut step.inputs, &mut step.outputs]) {
        *arcs = summed(std::mem::take(arcs));
        if arcs.iter().any(|arc| arc.1 > limits::TOKENS) {
            return Err(bounds::too_many("the arcs between one place and one transition carry"));
        }
    }
    Ok(net)
}
