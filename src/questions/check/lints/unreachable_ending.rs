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
    let is_lost = |(_, probe): &(&Ending, &usize)| !coverage.holds[**probe];
    let lost: Vec<VarId> =
        model.endings.iter().zip(&checker.probes.endings).filter(is_lost).map(|(ending, _)| ending.var).collect();
    let mut reported = BTreeSet::new();
    each_statement(model, |stmt| match stmt.kind {
        StmtKind::Set(var, _) if lost.contains(&var) => _ = reported.insert(stmt.site),
        // That there is no win at all is an error, and has been reported.
        StmtKind::Set(_, Expr::Const(WON)) if coverage.is_unwinnable => {}
        StmtKind::Set(var, _) if var == model.ending && !coverage.assignments.contains(&stmt.site) => {
            _ = endings.insert(stmt.site)
        }
        _ => {}
    });
    endings
        .difference(&reported)
        .map(|&site| LINT.kind.at(model.origins[site], "no play gets to this ending"))
        .collect()
}
