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
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, probes: &Probes) -> Found {
    let mut findings = Vec::new();
    for (Point { name, span, .. }, probe) in checker.model.direction.points.iter().zip(probes.endings.end..) {
        if survey.explorer.satisfying(survey.reachable, Some(probe))? == EMPTY {
            findings.push(LINT.kind.at(*span, format!("no play comes to the plot point `{name}`")));
        }
    }
    Ok(findings)
}
