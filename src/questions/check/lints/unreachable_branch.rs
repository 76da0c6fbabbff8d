use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-branch",
        severity: Severity::Warning,
        explanation: r#"No play runs a branch, a function, a hook or a `before` rule.

Only the outermost is reported, not all that is inside it.

```nfg
object door { state { open } }
(you, open, door) { +?door.open; }
(you, leave) {
    require door.open;
    if (!door.open) "You walk into the door.";
    +game.win;
}
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let model = checker.model;
    let of_kind = |(kind, what): (PartKind, &'static str)| {
        coverage.first_unreached(model, kind).map(move |part| {
            let room = model.hooks.iter().find(|hook| hook.1 == part.span).map(|hook| hook.0);
            let is_first_room = room.is_some_and(|room| model.vars[YOU].initial == room as Value)
                && checker.source.slice(part.span) == "enter";
            LINT.kind
                .at(part.span, format!("no play runs this {what}"))
                .note(is_first_room.then(|| {
                    "beginning in a room does not run its `enter`, but `start { move you to …; }` does".into()
                }))
                .because(room.and_then(|room| coverage.unvisited(model, room)))
        })
    };
    [(PartKind::Branch, "branch"), (PartKind::Function, "function"), (PartKind::Hook, "hook"), (PartKind::Rule, "rule")]
        .into_iter()
        .flat_map(of_kind)
        .collect()
}
