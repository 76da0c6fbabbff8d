//! The scripts that might race, by what they touch.

use super::Pair;
use crate::base::budget::{Budget, Stop};
use crate::model::*;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::collections::BTreeSet;

/// The pairs of `when` scripts that one queue can hold, and of which one, with all that it may wake, writes what the
/// other reads or writes.
pub fn rivals(model: &Model, budget: &Budget) -> Result<Vec<Pair>, Stop> {
    let is_a_when = |&id: &ScriptId| model.scripts[id].kind == ScriptKind::When;
    if (0..model.scripts.len()).filter(is_a_when).count() < 2 {
        return Ok(Vec::new());
    }
    let task = Task::win(model);
    let own = Vec::from_iter(model.scripts.iter().map(|script| &task.routines[script.routine]).map(|body| {
        let (mut has_effect, mut can_undo) = (false, false);
        walk(&body[1..], &task.routines, &mut |stmt| {
            has_effect |= matches!(stmt.kind, StmtKind::Set(..) | StmtKind::Guard(..));
            can_undo |= matches!(stmt.kind, StmtKind::Guard(..));
        });
        // Once the story has ended only how it did counts, so the ending matters just to a script that can change that.
        let reads = task.reads(body).into_iter().filter(|&var| can_undo || var != model.ending);
        if has_effect { [reads.collect(), task.writes(body)] } else { Default::default() }
    }));
    let mut footprints = HashMap::new();
    for first in (0..model.scripts.len()).filter(is_a_when) {
        let [mut used, mut written] = [0; 2].map(|_| FixedBitSet::with_capacity(model.vars.len()));
        let (mut todo, mut seen) = (vec![first], BTreeSet::from([first]));
        while let Some([reads, writes]) = todo.pop().map(|script| &own[script]) {
            budget.spend(1 + reads.len() + writes.len())?;
            for &var in writes {
                match model.vars[var].kind {
                    VarKind::Waiting(woken) if seen.insert(woken) => todo.push(woken),
                    kind => written.set(var, !kind.is_temporary()),
                }
            }
            used.extend(reads.iter().chain(writes).copied());
        }
        footprints.insert(model.scripts[first].waiting, (first, used, written));
    }
    let mut queues = IndexSet::new();
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| {
            if let StmtKind::Settle(scripts) = &stmt.kind {
                queues.insert(scripts.clone());
            }
        });
    }
    let mut pairs = BTreeSet::new();
    for queue in queues {
        let whens = Vec::from_iter(queue.iter().filter_map(|(flag, _)| footprints.get(flag)));
        for (first, used, written) in &whens {
            budget.spend(whens.len() * (1 + model.vars.len() / 256))?;
            let clashing = whens.iter().filter(|other| !written.is_disjoint(&other.1) || !used.is_disjoint(&other.2));
            pairs.extend(clashing.filter(|other| other.0 != *first).map(|other| [*first, other.0]));
        }
    }
    Ok(pairs.into_iter().collect())
}
