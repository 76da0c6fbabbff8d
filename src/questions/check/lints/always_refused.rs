use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "always-refused",
        severity: Severity::Warning,
        explanation: r#"A command exists where players can be, but is refused whenever they try it.

For a command that is only meant to say no, print the text without a `require`.

```nfg
room you in hall { counter { coins 0 3 } }
room hall;
(you, buy, horse) { require you.coins > 3 else "You cannot afford it."; }
(you, walk) { +game.win; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let model = checker.model;
    let is_offered = |part: &&Part| model.actions_declared_at(part.span).any(|action| coverage.may_offer(action));
    let refused = coverage
        .first_unreached(model, PartKind::Action)
        .filter(is_offered)
        .filter(|part| !coverage.faulting.contains(&part.span));
    refused.map(|part| LINT.kind.at(part.span, format!("{} is never accepted", checker.declared(part.span)))).collect()
}
