use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-assertion",
        severity: Severity::Warning,
        explanation: r#"An `assert` in a body holds only because no turn that is kept gets to it.

```nfg
object dragon { state { fed } }
(you, feed) { +?dragon.fed; }
(you, leave) {
    require dragon.fed;
    if (!dragon.fed) assert (false) "The dragon is never left hungry.";
    +game.win;
}
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let unrun = checker.model.parts.iter().zip(&coverage.kept).filter(|(_, is_kept)| !**is_kept);
    unrun
        .flat_map(|(part, _)| &part.asserts)
        .map(|&span| LINT.kind.at(span, "this holds only because no play gets to it"))
        .collect()
}
