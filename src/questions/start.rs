//! The rule that `start` can neither fault nor refuse, whatever its luck.

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::words::grouped;
use crate::engines::dataflow::Reach;
use crate::model::interpreter::{Verdict, every_luck};
use crate::model::*;

pub fn check_start(model: &Model) -> Result<(), Diagnostic> {
    if model.start.is_empty() {
        return Ok(());
    }
    let task = Task::win(model);
    let reach = Reach::of_start(&task, &Budget::unlimited());
    let (mut doubtful, mut size) = (None, model.vars.len());
    walk(&model.start, &model.routines, &mut |stmt| {
        size += 1;
        let can_fail =
            reach.as_ref().map_or(true, |reach| reach.tests.get(&(stmt.id, 0)).is_some_and(|test| test.can_fail));
        if matches!(stmt.kind, StmtKind::Guard(..)) && can_fail {
            doubtful.get_or_insert(model.origins[stmt.site]);
        }
    });
    let Some(doubtful) = doubtful else { return Ok(()) };

    // Post-conditions cannot tell, so every way that the luck can go is played.
    let most = limits::START_OUTCOMES.min(10 * limits::EXPANSION_WITH_HOOKS / size);
    for (tried, (_, turn)) in every_luck(|luck| model.begin(luck)).enumerate() {
        let reason = turn.text.join(" ");
        let (what, span) = match turn.verdict {
            Verdict::Fault(span) => ("fault", span),
            Verdict::Refused(span) => ("refuse", span),
            Verdict::Kept if tried < most => continue,
            Verdict::Kept => {
                return Err(Diagnostic::error(format!(
                    "`start` can go more than {} ways, too many to be sure that none fails",
                    grouped(most)
                ))
                .label(doubtful, "this might fail")
                .help("use fewer `chance`s, or statements that cannot fail, such as `+?` and `move … to`"));
            }
        };
        return Err(
            Diagnostic::error(format!("`start` must always succeed, but it can {what} here")).label(span, reason)
        );
    }
    Ok(())
}
