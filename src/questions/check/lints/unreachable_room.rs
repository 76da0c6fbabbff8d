use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-room",
        severity: Severity::Warning,
        explanation: r#"No player can get into a room.

Only rooms that are meant to be entered count: those with actions or hooks, and those that something moves `you` to.

```nfg
room you in hall;
room hall { (you, leave) { +game.win; } }
room attic { (you, go, down) { move you to hall; } }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let finding = |room: ThingId| {
        let cause = coverage.unvisited(checker.model, room)?;
        Some(
            LINT.kind
                .at(cause.span, format!("no player can reach `{}`", checker.model.things[room].name))
                .because(Some(cause)),
        )
    };
    (0..checker.model.rooms).filter_map(finding).collect()
}
