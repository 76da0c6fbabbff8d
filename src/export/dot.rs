//! Graphviz's DOT. Labels hold only names and the words of commands, which have nothing in them to escape.

use super::PetriNet;
use crate::petri::Label;
use std::io::{self, Write};

pub fn write(net: &PetriNet, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph story {{")?;
    writeln!(out, "  node [fontname=\"Helvetica\", fontsize=10];")?;
    for (id, name, is_marked) in net.places() {
        let shape = if name.is_empty() { "circle, width=0.2" } else { "ellipse" };
        writeln!(out, "  p{id} [label=\"{}{name}\", shape={shape}];", if is_marked { "● " } else { "" })?;
    }
    for (id, transition) in net.net.transitions.iter().enumerate() {
        let style = if matches!(transition.label, Label::Command(_)) { "bold" } else { "solid" };
        writeln!(out, "  t{id} [label=\"{}\", shape=box, height=0.2, style={style}];", net.name_of(transition))?;
        for place in &transition.inputs {
            // A place that is only looked at gets one line, not one each way.
            let read = if transition.outputs.contains(place) { " [dir=both, style=dashed]" } else { "" };
            writeln!(out, "  p{place} -> t{id}{read};")?;
        }
        for place in transition.outputs.iter().filter(|place| !transition.inputs.contains(place)) {
            writeln!(out, "  t{id} -> p{place};")?;
        }
    }
    writeln!(out, "}}")
}
