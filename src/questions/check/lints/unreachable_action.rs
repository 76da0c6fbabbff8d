use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-action",
        severity: Severity::Warning,
        explanation: r#"No player is ever where an action exists.

Its room or its node may be out of reach or only passed through, its set may be empty, or other actions may replace it everywhere.

```nfg
room you in hall;
room hall { (you, leave) { +game.win; } }
(you, leave) { "There is no way out."; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let model = checker.model;
    let finding = |part: &Part| {
        let mut instances = model.actions_declared_at(part.span).peekable();
        let cause = instances.peek().and_then(|action| match action.node {
            Some(node) => coverage.unentered(model, node),
            None => coverage.unvisited(model, action.home?),
        });
        let is_kept_out = |action: &&Action| {
            action.node.is_some_and(|(graph, node)| action.stage != model.graphs[graph].is_active(node))
        };
        let hint = instances.peek().copied().filter(is_kept_out).filter(|_| cause.is_none());
        let hint = hint.map(|_| "without `global`, it does not exist in the nodes inside its own".to_string());
        let message = match instances.peek() {
            Some(_) => format!("no player is ever where {} exists", checker.declared(part.span)),
            None => format!(
                "{} has no command of its own: its set is empty, or other actions replace it",
                checker.declared(part.span)
            ),
        };
        let is_offered = instances.any(|action| coverage.may_offer(action));
        (!is_offered).then(|| LINT.kind.at(part.span, message).note(hint).because(cause))
    };
    coverage.first_unreached(model, PartKind::Action).filter_map(finding).collect()
}
