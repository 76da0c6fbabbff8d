use crate::base::budget::Budget;
use crate::base::diagnostic::Severity;
use crate::engines::dataflow::{self, Passes};
use crate::engines::symbolic;
use crate::model::*;
use crate::questions::check::explain::{needs, rivals};
use crate::questions::check::obligation::{Ledger, Obligation};
use crate::questions::check::state_space::StateSpace;
use crate::questions::check::{Checker, Finding, Kind};

pub const KIND: Kind = Kind {
    code: "unwinnable",
    severity: Severity::Error,
    explanation: r#"No commands, with any luck, lead to `game.win`.

The finding follows the needs of the win back to what can never be had: something that nothing provides, a circle of
needs, or one thing that two necessary steps each use up. A draft with no win yet gets this error, and every other
check too.

```nfg
object seal;
object pass;
(you, ask, sentry) { require you contains pass; move seal to you; }
(you, ask, clerk) { require you contains seal; move pass to you; }
(you, go, in) { require you contains seal; +game.win; }
```
"#,
};

pub fn finding<'a>(checker: &Checker<'a>, space: Option<&mut StateSpace<'a>>, budget: &Budget) -> Finding {
    const STEPS_TO_EXPLAIN: u64 = 1 << 26;
    let budget = &budget.share(STEPS_TO_EXPLAIN);
    let model = checker.model;
    let mut wins = Vec::new();
    for body in model.bodies() {
        walk(body, &[], &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Set(var, Expr::Const(WON)) if var == model.ending) {
                wins.push(model.origins[stmt.site]);
            }
        });
    }
    let Some(&first) = wins.iter().min() else {
        let (span, message, note) = match model.first_win {
            Some(win) => (
                win,
                "the story cannot be won",
                "this is always skipped: look for a `stop`, as in a `before` rule, or an `if` that never holds",
            ),
            None => (model.start_span, "the story has no win yet", "nothing in it says `+game.win;`"),
        };
        return KIND.at(span, message).note(note.to_string());
    };
    // The proof stands without its explanation, so a limit only leaves that out.
    let reachable = space.as_ref().map(|space| space.reachable);
    let chain = needs::why_no_win(checker, space.zip(reachable), budget).unwrap_or_default();
    let mut notes = chain.story();
    notes.extend(
        rivals::find(checker, budget).ok().flatten().or_else(|| spoiler(checker, budget)).or_else(|| homeless(model)),
    );
    if notes.is_empty() {
        notes.push("no single need is to blame; `nfg solve --goal` shows how far a player can get".into());
    }
    let message = format!("the story cannot be won{}", if checker.asked.from.is_some() { " from here" } else { "" });
    notes.into_iter().fold(KIND.at(first, message), Finding::note)
}

/// With no win, there is no point of no return.
pub fn report(checker: &Checker, ledger: &mut Ledger, finding: Finding) {
    checker.report(ledger, Obligation::Winnable, finding);
    ledger.prove_the_rest(Obligation::is_about_dead_ends);
}

/// A thread without which there would be a win, such as a deadline that comes too soon.
fn spoiler(checker: &Checker, budget: &Budget) -> Option<String> {
    const MOST_TRIED: usize = 8;
    const MOST_STEPS: u64 = 1 << 23;
    let threads = checker.model.parts.iter().filter(|part| part.kind == PartKind::Thread);
    let mut spoilers = threads.take(MOST_TRIED).filter(|thread| {
        let mut task = checker.task(Watch::Nothing);
        task.after_turn.retain(|stage| checker.model.origins[stage.site] != thread.span);
        let budget = budget.share(MOST_STEPS);
        dataflow::reduce(task, Passes::ALL, false, &budget).and_then(|task| symbolic::reaches_goal(&task, budget))
            == Ok(true)
    });
    spoilers.next().map(|thread| format!("it could be won but for the thread on line {}", checker.line(thread.span)))
}

fn homeless(model: &Model) -> Option<String> {
    let begins_nowhere =
        model.vars[YOU].initial == OFFSCREEN as Value && !Task::win(model).writes(&model.start).contains(&YOU);
    let room = model.actions.iter().find_map(|action| action.home).filter(|_| begins_nowhere)?;
    Some(format!("`you` begins in no room; say where, as in `room you in {};`", model.things[room].name))
}
