use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "idle-point",
        severity: Severity::Warning,
        explanation: r#"No play comes to a plot point, whatever the director does.

A point happens when its condition holds between turns, so a state that is set and cleared in one turn is not enough.

```nfg
object bell { state { ringing } }
(you, ring, bell) { +bell.ringing; -bell.ringing; +game.win; }
point alarm (bell.ringing);
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let points = checker.model.direction.points.iter().zip(&checker.probes.points);
    let finding = |(Point { name, span, .. }, _): (&Point, _)| {
        LINT.kind.at(*span, format!("no play comes to the plot point `{name}`"))
    };
    points.filter(|(_, probe)| !coverage.holds[**probe]).map(finding).collect()
}
