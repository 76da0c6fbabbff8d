use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-text",
        severity: Severity::Warning,
        explanation: r#"A text is printed only in turns that are then undone, so no player sees it.

A refusal shows its own text and nothing else. Put the words after its `else`.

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
    let is_always_undone = |(id, _): &(PartId, &Part)| coverage.reached[*id] && !coverage.kept[*id];
    let texts =
        checker.model.parts.iter().enumerate().filter(is_always_undone).filter_map(|(_, part)| part.texts.first());
    texts.map(|&text| LINT.kind.at(text, "no player sees this text, since its turn is always undone")).collect()
}
