//! For SPIN. One process takes any step that it can, for ever.

use super::{Problem, Sort, Variable};
use crate::model::YOU;
use std::io::{self, Write};

const SIGNS: [&str; 3] = ["==", "&&", "||"];

pub fn write(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    for (number, room) in problem.rooms.iter().enumerate() {
        writeln!(out, "#define {room} {number}")?;
    }
    for (&var, Variable { name, sort, domain, initial }) in &problem.variables {
        let size = match domain.bounds().unwrap_or_default() {
            _ if *sort == Sort::Flag => "bit",
            (0.., ..=255) => "byte",
            (-32768.., ..=32767) => "short",
            _ => "int",
        };
        writeln!(out, "{size} {name} = {};", problem.value(var, *initial))?;
    }
    let [won, _] = problem.moments(SIGNS);
    writeln!(out, "\nactive proctype play() {{\nend:\n  do\n  :: atomic {{ {won} -> assert(false) }}")?;
    for step in &problem.steps {
        // `you` moves last, since the others may be put where it was.
        let parts =
            step.parts.iter().filter(|part| part.var != YOU).chain(step.parts.iter().filter(|part| part.var == YOU));
        let changes = Vec::from_iter(
            parts.filter_map(|part| Some(format!("{} = {}", problem.name(part.var), problem.result(part)?))),
        );
        writeln!(
            out,
            "  :: atomic {{ {} -> {} }} /* {} */",
            problem.condition(step, SIGNS),
            changes.join("; "),
            step.name
        )?;
    }
    writeln!(out, "  od\n}}")
}
