use super::*;
use std::collections::BTreeSet;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-ending",
        severity: Severity::Warning,
        explanation: r#"No play gets to one of the story's endings.

```nfg
room you { counter { wounds 0 3 } }
(you, fight) { require you.wounds < 2; you.wounds++; }
(you, flee) { +game.win; }
thread (you.wounds == 3) { +game.lose; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let (model, mut endings) = (checker.model, BTreeSet::new());
    let is_lost = |var: VarId| checker.report.findings.iter().any(|finding| finding.span() == model.vars[var].span);
    let lost: Vec<VarId> = model.endings.iter().map(|ending| ending.var).filter(|&var| is_lost(var)).collect();
    let mut reported = BTreeSet::new();
    each_statement(model, |stmt| match stmt.kind {
        StmtKind::Set(var, _) if lost.contains(&var) => reported.extend([stmt.span]),
        // That there is no win at all is an error, and has been reported.
        StmtKind::Set(_, Expr::Const(WON)) if checker.report.winnable == Some(false) => {}
        StmtKind::Set(var, _) if var == model.ending && !coverage.assignments.contains(&stmt.span) => {
            endings.extend([stmt.span])
        }
        _ => {}
    });
    endings.difference(&reported).map(|&span| LINT.kind.at(span, "no play gets to this ending")).collect()
}
