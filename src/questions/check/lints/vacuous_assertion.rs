use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "vacuous-assertion",
        severity: Severity::Warning,
        explanation: r#"An assertion holds only because what it is about never arises.

That is so of a `whenever` whose first condition never holds, and of `never (a && b)` or `always (!a || b)` when `a`
never does.

```nfg
object dragon { state { awake, fed } }
(you, feed) { +?dragon.fed; }
(you, leave) { require dragon.fed; +game.win; }
assert whenever (dragon.awake) reachable (game.win);
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (assertion, [_, premise]) in checker.model.assertions.iter().zip(&checker.probes.claims) {
        if premise.is_some_and(|premise| !coverage.holds[premise]) {
            findings.push(LINT.kind.at(assertion.span, "this holds only because its first condition never arises"));
        }
    }
    findings
}
