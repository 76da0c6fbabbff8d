//! Writes a story in other tools' formats.

mod data;
mod dot;
mod parser;
mod pnml;
mod record;
mod solvers;

pub use data::StoryData;
pub use solvers::Problem;

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::engines::dataflow;
use crate::engines::petri::{Label, PlaceId, Transition};
use crate::front::import::Scenario;
use crate::model::plain_net::{PlainNet, PlainTransition};
use crate::model::{Model, Site, Task};
use std::io;

/// A Petri net, ready to be written out.
pub struct PetriNet(pub(crate) PlainNet);

impl PetriNet {
    pub(crate) fn of(model: &Model, source: &Source, budget: &Budget) -> Result<PetriNet, Diagnostic> {
        let task = budget.look().and_then(|()| dataflow::folded(&Task::win(model), budget));
        let net = crate::questions::net::net(model, &task.map_err(|stop| Diagnostic::unfinished("the net", stop))?)?;
        let arcs = |places: &[PlaceId]| places.iter().map(|&place| (place as usize, 1)).collect();
        let plain = |transition: &Transition| PlainTransition {
            name: transition_name(transition, model, source),
            is_choice: matches!(transition.label, Label::Command(_)),
            inputs: arcs(&transition.inputs),
            outputs: arcs(&transition.outputs),
        };
        Ok(PetriNet(PlainNet {
            places: net
                .places
                .iter()
                .enumerate()
                .map(|(id, name)| (name.to_string(), net.initial[id].into()))
                .collect(),
            transitions: net.transitions.iter().map(plain).collect(),
        }))
    }

    /// The number of places and transitions.
    pub fn nodes(&self) -> usize {
        self.0.places.len() + self.0.transitions.len()
    }

    /// Writes it as a PNML place/transition net.
    pub fn write_pnml(&self, out: &mut dyn io::Write) -> io::Result<()> {
        pnml::write(&self.0, out)
    }

    /// Writes it as a Graphviz graph.
    pub fn write_dot(&self, out: &mut dyn io::Write) -> io::Result<()> {
        dot::write(&self.0, out)
    }
}

pub fn transition_name(transition: &Transition, model: &Model, source: &Source) -> String {
    let line = source.line_name(model.origins[transition.site]);
    match transition.label {
        Label::Command(action) => format!("> {}", model.command(action)),
        Label::Luck(lucky) => format!("line {line} @ {}", if lucky { 'y' } else { 'n' }),
        Label::Step if transition.site == Site::default() => "turn".into(),
        Label::Step => format!("line {line}"),
    }
}

impl Scenario {
    /// The net with a place for each resource and a transition for each event.
    pub fn petri_net(&self) -> PetriNet {
        PetriNet(self.net.clone())
    }
}
