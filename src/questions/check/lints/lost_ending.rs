use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "lost-ending",
        severity: Severity::Warning,
        explanation: r#"No play comes to an ending that the story declares, by any of the ways to it.

Each ending that can be reached is listed as proved, and `nfg solve --goal game.NAME` shows the way.

```nfg
ending rich wins;
ending honest wins;
room you { counter { coins 0 9 } }
(you, beg) { require you.coins < 3; you.coins++; }
(you, retire) { if (you.coins == 9) +game.rich; else +game.honest; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let (model, mut findings) = (checker.model, Vec::new());
    for (Ending { name, var, .. }, &probe) in model.endings.iter().zip(&checker.probes.endings) {
        if !coverage.holds[probe] {
            findings.push(LINT.kind.at(model.vars[*var].span, format!("no play comes to the ending `{name}`")));
        }
    }
    findings
}
