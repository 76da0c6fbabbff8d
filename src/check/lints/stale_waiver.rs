use super::*;
use crate::check::errors::dead_end::Fatal;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "stale-waiver",
        severity: Severity::Warning,
        explanation: r#"An action is marked `strands`, but cannot strand anyone.

Remove the mark, or it will hide the next real dead end there.

```nfg
room you in shore;
room shore { (you, sail) strands "There is no way back." { move you to island; } }
room island { (you, rest) { +game.win; } }
```
"#,
    },
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, _: &Probes) -> Result<Vec<Finding>, Stop> {
    // While there is no win, nothing can be a point of no return, and the mark may yet apply.
    if checker.model.waivers.is_empty() || survey.won == EMPTY {
        return Ok(Vec::new());
    }
    let fatal = Fatal::of(survey)?;
    let is_stale = |waiver: &&Waiver| waiver.declarations.iter().all(|declared| !fatal.rules.contains_key(declared));
    let finding = |waiver: &Waiver| {
        let what = if let [only] = waiver.declarations[..] { checker.declared(only) } else { "this".into() };
        LINT.kind.at(waiver.span, format!("{what} cannot strand the player, so this mark is not needed"))
    };
    Ok(checker.model.waivers.iter().filter(is_stale).map(finding).collect())
}
