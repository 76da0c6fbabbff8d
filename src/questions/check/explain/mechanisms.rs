//! Names what is likeliest to have made a story too hard. The state space stays small while the rooms merge, and these
//! are the things that keep them from merging, or that multiply what is left.

use crate::base::budget::Budget;
use crate::base::source::Span;
use crate::base::words::grouped;
use crate::engines::dataflow;
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::blame::Suspect;
use indexmap::IndexSet;

pub fn hardest(checker: &Checker) -> Vec<String> {
    const MOST_NAMED: usize = 5;
    const MOST_STEPS: u64 = 1 << 22;
    const WIDE: u64 = 100;
    let (model, whole) = (checker.model, checker.task_for_errors());
    // The time is usually up by now.
    let task = dataflow::sliced(&whole, &Budget::of_steps(MOST_STEPS)).unwrap_or(whole);
    let left = checker.suspects.left_in(&task, model);
    let or_its_block = |span: Span, name: String| match checker.source.origin(span) {
        (_, Some(expansion)) => format!("the block `{}`", expansion.block),
        _ => name,
    };
    let name = |suspect: Suspect| or_its_block(suspect.span(model), checker.name(suspect));
    let mut hardest: IndexSet<String> =
        checker.suspects.holdable.iter().copied().filter(|suspect| left.contains(suspect)).map(name).collect();

    for (var, domain) in model.vars.iter().zip(&task.domains) {
        let is_counted = |&suspect: &Suspect| {
            checker.suspects.clock(suspect).is_some_and(|clock| model.vars[clock.var].span == var.span)
        };
        if var.kind == VarKind::Counter && domain.len() > WIDE && !checker.suspects.holdable.iter().any(is_counted) {
            hardest.insert(format!("the {} values of `{}`", grouped(domain.len()), var.name));
        }
    }
    let follows_you = |script: &Script| task.reads_of(&script.condition).contains(&YOU);
    let scripts =
        (0..model.scripts.len()).filter(|&id| left.contains(&Suspect::Script(id)) && follows_you(&model.scripts[id]));
    hardest.extend(scripts.map(Suspect::Script).map(name));

    let is_carried = |thing: ThingId| task.domains[thing].contains(CARRIED) && task.domains[thing].len() > 1;
    let holds_things =
        |room: ThingId| (YOU + 1..model.things.len()).any(|thing| task.domains[thing].contains(room as Value));
    if let Some(container) = (YOU + 1..model.rooms).find(|&room| is_carried(room) && holds_things(room)) {
        hardest.insert(format!("containers such as `{}`", model.things[container].name));
    }
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| {
            let (span, mut counts) = (model.origins[stmt.site], false);
            stmt.each_sum(&mut |terms| counts |= terms.iter().any(|(_, term)| matches!(term, Expr::Truth(_))));
            if counts {
                hardest.insert(or_its_block(span, format!("the `count` on line {}", checker.line(span))));
            }
        });
    }
    hardest.into_iter().take(MOST_NAMED).collect()
}
