use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-text",
        severity: Severity::Warning,
        explanation: r#"A text is printed only in turns that are then undone, so no player sees it.

A refusal shows its own text and nothing else. Put the words after its `else`.

A text that a `stop` always skips is reported too.

```nfg
object dog { state { asleep } }
(you, sing) { +?dog.asleep; }
(you, leave) {
    if (!dog.asleep) { "The dog growls."; require false; }
    +game.win;
}
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let mut printing = HashSet::new();
    each_statement(checker.model, |stmt| {
        if let StmtKind::Say(_) = stmt.kind {
            printing.insert(checker.model.origins[stmt.site]);
        }
    });
    let unseen = |(id, part): (PartId, &Part)| {
        let (text, reason) = match (coverage.reached[id], coverage.kept[id]) {
            (false, _) => return None,
            (_, false) => (part.texts.first()?, "its turn is always undone"),
            _ => (part.texts.iter().find(|&text| !printing.contains(text))?, "a `stop` always comes first"),
        };
        Some(LINT.kind.at(*text, format!("no player sees this text, since {reason}")))
    };
    checker.model.parts.iter().enumerate().filter_map(unseen).collect()
}
