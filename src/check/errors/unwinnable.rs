use crate::check::reasons::{needs, rivals};
use crate::check::survey::Survey;
use crate::check::{Checker, Finding, Kind};
use crate::diagnostic::Severity;
use crate::model::*;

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

pub(in crate::check) fn finding<'a>(checker: &Checker<'a>, survey: Option<&mut Survey<'a>>) -> Finding {
    let model = checker.model;
    let mut wins = Vec::new();
    for body in model.bodies() {
        walk(body, &[], &mut |stmt| {
            wins.extend(
                matches!(stmt.kind, StmtKind::Set(var, Expr::Const(WON)) if var == model.ending).then_some(stmt.span),
            )
        });
    }
    let Some(&first) = wins.iter().min() else {
        return KIND
            .at(model.start_span, "the story has no win yet")
            .note("nothing in it says `+game.win;`".to_string());
    };
    // The proof stands without its explanation, so a limit only leaves that out.
    let reachable = survey.as_ref().map(|survey| survey.reachable);
    let chain = needs::why_no_win(checker, None, survey.zip(reachable)).unwrap_or_default();
    let notes = chain.story().into_iter().chain(rivals::find(checker).ok().flatten());
    notes.fold(KIND.at(first, "the story cannot be won"), Finding::note)
}
