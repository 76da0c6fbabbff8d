//! Writes a story in other tools' formats.

mod dot;
mod pnml;

use crate::budget::Budget;
use crate::dataflow;
use crate::diagnostic::Diagnostic;
use crate::model::{Model, Task};
use crate::petri::{self, Label, Net, PlaceId, Transition};
use crate::source::{Source, Span};
use std::io;

/// A story's Petri net, ready to be written out.
pub struct PetriNet<'a> {
    net: Net,
    model: &'a Model,
    source: &'a Source,
}

impl<'a> PetriNet<'a> {
    pub(crate) fn of(model: &'a Model, source: &'a Source, budget: &Budget) -> Result<PetriNet<'a>, Diagnostic> {
        let task = Task::win(model);
        // Folding only makes the net smaller, so it can be done without.
        let task = dataflow::folded(&task, budget).unwrap_or(task);
        Ok(PetriNet { net: petri::build(&task)?, model, source })
    }

    /// The number of places and transitions.
    pub fn nodes(&self) -> usize {
        self.net.nodes()
    }

    /// Writes it as a PNML place/transition net.
    pub fn write_pnml(&self, out: &mut dyn io::Write) -> io::Result<()> {
        pnml::write(self, out)
    }

    /// Writes it as a Graphviz graph.
    pub fn write_dot(&self, out: &mut dyn io::Write) -> io::Result<()> {
        dot::write(self, out)
    }

    /// Each place with its name, empty for a step within a turn, and whether it begins with a token.
    fn places(&self) -> impl Iterator<Item = (PlaceId, &str, bool)> {
        self.net.places.iter().enumerate().map(|(id, name)| (id as PlaceId, &**name, self.net.initial[id]))
    }

    fn name_of(&self, transition: &Transition) -> String {
        let line = self.source.line(transition.span);
        match transition.label {
            Label::Command(action) => format!("> {}", self.model.command(action)),
            Label::Luck(lucky) => format!("line {line} @ {}", if lucky { 'y' } else { 'n' }),
            Label::Step if transition.span == Span::default() => "turn".into(),
            Label::Step => format!("line {line}"),
        }
    }
}
