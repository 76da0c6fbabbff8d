//! Graphviz's DOT.

use crate::base::words::dot_label;
use crate::model::plain_net::{PlainNet, Tokens};
use std::io::{self, Write};

pub fn write(net: &PlainNet, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph story {{")?;
    writeln!(out, "  node [fontname=\"Helvetica\", fontsize=10];")?;
    for (id, (name, tokens)) in net.places.iter().enumerate() {
        let shape = if name.is_empty() { "circle, width=0.2" } else { "ellipse" };
        let text = match tokens {
            0 => name.clone(),
            1 => format!("● {name}"),
            _ => format!("{tokens} ● {name}"),
        };
        writeln!(out, "  p{id} [label={}, shape={shape}];", dot_label(&text))?;
    }
    for (id, transition) in net.transitions.iter().enumerate() {
        let style = if transition.is_choice { "bold" } else { "solid" };
        writeln!(out, "  t{id} [label={}, shape=box, height=0.2, style={style}];", dot_label(&transition.name))?;
        let weight = |tokens: Tokens| if tokens == 1 { String::new() } else { format!(" [label={tokens}]") };
        for arc @ (place, tokens) in &transition.inputs {
            // A place that is only looked at gets one line, not one each way.
            let read = if transition.outputs.contains(arc) { " [dir=both, style=dashed]" } else { "" };
            writeln!(out, "  p{place} -> t{id}{read}{};", weight(*tokens))?;
        }
        for (place, tokens) in transition.outputs.iter().filter(|arc| !transition.inputs.contains(arc)) {
            writeln!(out, "  t{id} -> p{place}{};", weight(*tokens))?;
        }
    }
    writeln!(out, "}}")
}
