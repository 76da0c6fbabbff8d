use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "state-never-set",
        severity: Severity::Warning,
        explanation: r#"No play ever sets a state, so it is always false.

```nfg
object lamp { state { lit } }
(you, leave) { require !lamp.lit; +game.win; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let states = declared_states(checker.model, |vars| vars.iter().all(|&var| !coverage.values[var].contains(1)));
    states.map(|var| LINT.kind.at(var.span, format!("`{}` is never set", var.name))).collect()
}
