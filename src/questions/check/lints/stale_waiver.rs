use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "stale-waiver",
        severity: Severity::Warning,
        explanation: r#"Something is marked `strands`, but cannot strand anyone.

Remove the mark, or it will hide the next real dead end there.

```nfg
room you in shore;
room shore { (you, sail) strands "There is no way back." { move you to island; } }
room island { (you, rest) { +game.win; } }
```
"#,
    },
    find: Find::OneByOne,
};

pub fn finding(checker: &Checker, waiver: &Waiver) -> Finding {
    let is_an_action =
        |span: &Span| checker.model.actions_declared_at(*span).next().is_some() || *span == checker.model.start_span;
    let what = match &waiver.declarations[..] {
        [only] if is_an_action(only) => checker.declared(*only),
        _ => "this".into(),
    };
    LINT.kind.at(waiver.span, format!("{what} cannot strand the player, so this mark is not needed"))
}
