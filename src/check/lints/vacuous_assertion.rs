use super::*;
use crate::check::errors::assertion::premise;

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
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, probes: &Probes) -> Result<Vec<Finding>, Stop> {
    let mut findings = Vec::new();
    for (assertion, probe) in checker.model.assertions.iter().zip(&probes.assertions) {
        let has_premise = match &assertion.claim {
            Claim::Always(cond) => premise(cond).is_some(),
            claim => matches!(claim, Claim::Whenever { .. } | Claim::Eventually { given: Some(_), .. }),
        };
        if has_premise && survey.explorer.satisfying(survey.reachable, Some(probe + 1))? == EMPTY {
            findings.push(LINT.kind.at(assertion.span, "this holds only because its first condition never arises"));
        }
    }
    Ok(findings)
}
