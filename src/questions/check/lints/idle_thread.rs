use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "idle-thread",
        severity: Severity::Warning,
        explanation: r#"A thread's condition never holds after a turn, so it never runs.

```nfg
room you { timer { clock 0 9 } }
(you, wait) { }
(you, leave) { +game.win; }
thread (you.clock == 0) { "The day begins."; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    coverage
        .first_unreached(checker.model, PartKind::Thread)
        .map(|part| LINT.kind.at(part.span, "this thread never runs"))
        .collect()
}
