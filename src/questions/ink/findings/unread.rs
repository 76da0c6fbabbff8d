//! Variables that nothing reads.

use super::kinds::VARIABLE_NEVER_READ;
use crate::base::diagnostic::Severity;
use crate::front::ink::code::{Code, Op, Pc};
use crate::questions::check::Finding;
use hashbrown::HashSet;

pub fn findings(code: &Code, is_driven: bool) -> Vec<Finding> {
    // `x += 1` begins with the name that it sets, which no other reading does.
    let updates: HashSet<(u32, Op)> = (0..code.ops.len())
        .filter_map(|pc| match code.ops[pc] {
            Op::SetGlobal(global) => Some((code.spans[pc].start, Op::Global(global))),
            _ => None,
        })
        .collect();
    let mut read = HashSet::new();
    for pc in 0..code.ops.len() as Pc {
        match code.op(pc) {
            op @ Op::Global(_) if updates.contains(&(code.span(pc).start, op)) => {}
            Op::Global(global) | Op::ReferToGlobal(global) => _ = read.insert(global.index()),
            _ => {}
        }
    }
    let unread = code.globals.iter().enumerate().filter(|(id, global)| !read.contains(id) && !global.is_a_definition);
    let finding = |(_, global): (usize, &crate::front::ink::code::Global)| {
        let mut finding = VARIABLE_NEVER_READ.at(global.span, format!("nothing in the story reads `{}`", global.name));
        if is_driven {
            finding.diagnostic.severity = Severity::Note;
        }
        finding
    };
    unread.map(finding).collect()
}
