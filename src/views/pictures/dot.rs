//! A picture for Graphviz, which lays it out for itself.

use super::{Form, Note, Picture};
use crate::base::words::dot_label;
use std::io::{self, Write};

pub fn write(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let text = |name: Option<&str>, notes: &[Note]| {
        dot_label(&name.into_iter().chain(notes.iter().map(|note| &*note.text)).collect::<Vec<_>>().join("\n"))
    };
    writeln!(out, "digraph {} {{", dot_label(&picture.title))?;
    writeln!(out, "  node [fontname=\"Helvetica\", shape=box, style=rounded];")?;
    writeln!(out, "  edge [fontname=\"Helvetica\", fontsize=10];")?;
    for (id, shape) in picture.shapes.iter().enumerate() {
        let look = match shape.form {
            Form::Terminus => ", peripheries=2",
            Form::Faint => ", style=\"rounded,dashed\"",
            Form::Fork => ", shape=ellipse",
            Form::Gate => ", style=bold",
            _ => "",
        };
        writeln!(out, "  s{id} [label={}{look}];", text(Some(&shape.name), &shape.notes))?;
    }
    for link in &picture.links {
        let direction = [["none", "forward"], ["back", "both"]][usize::from(link.heads[0])][usize::from(link.heads[1])];
        let style = if link.is_dashed { "dashed" } else { "solid" };
        let danger = if link.is_danger() { ", color=firebrick, penwidth=3" } else { "" };
        writeln!(
            out,
            "  s{} -> s{} [label={}, dir={direction}, style={style}{danger}];",
            link.from,
            link.to,
            text(None, &link.notes)
        )?;
    }
    writeln!(out, "}}")
}
