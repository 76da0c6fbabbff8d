use super::*;
use std::collections::BTreeSet;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "require-in-thread",
        severity: Severity::Warning,
        explanation: r#"A thread can run a `require`, which can freeze the game.

A thread runs after every command, so when its `require` fails, whatever the player typed is refused. Use an `if`, or
the thread's own condition.

```nfg
room you { timer { clock 0 9 } }
(you, leave) { +game.win; }
thread { require you.clock < 20 else "It is too late."; }
```
"#,
    },
    find: Find::InText(find),
};

fn find(checker: &Checker, _: &Budget) -> Found {
    let mut spans = BTreeSet::new();
    walk_own(&checker.model.after_turn, &checker.model.routines, &mut |stmt| {
        if let StmtKind::Guard(_, Failure::Refusal(_)) = stmt.kind {
            spans.insert(checker.model.origins[stmt.site]);
        }
    });
    Ok(spans
        .into_iter()
        .map(|span| LINT.kind.at(span, "a thread runs this `require`, so it can refuse whatever the player types"))
        .collect())
}
