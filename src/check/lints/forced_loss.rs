use super::*;
use crate::symbolic::Rules;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "forced-loss",
        severity: Severity::Warning,
        explanation: r#"Luck can lose the story, or strand the player, however well they play.

A story is winnable if some luck wins it, even one time in a hundred. It is sure for a careful player only if there is
a way to play that bad luck can delay but never spoil. The finding points at an action where luck decides.

```nfg
(you, leap) { chance 90% { +game.win; } else { +game.lose; } }
```
"#,
    },
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, _: &Probes) -> Result<Vec<Finding>, Stop> {
    if survey.won == EMPTY {
        checker.report.sure_to_win = Some(false);
        return Ok(Vec::new());
    }
    // Whittle the winning states down to those that can win with no turn that luck could take out of them.
    let (explorer, mut sure, mut gambles) = (&mut survey.explorer, survey.winning, Vec::new());
    loop {
        let spoilt = explorer.without(survey.live, sure)?;
        let risky = explorer.reach_back(Rules::Within, spoilt, survey.live)?;
        let (gamble, safe) = (explorer.both(sure, risky)?, explorer.without(sure, risky)?);
        if gamble == EMPTY {
            break;
        }
        let smaller = explorer.reach_back(Rules::All, survey.won, safe)?;
        gambles.push((explorer.without(sure, smaller)?, gamble));
        sure = smaller;
    }
    let is_sure = explorer.contains(sure, &explorer.system.initial);
    checker.report.sure_to_win = Some(is_sure);
    if is_sure {
        checker.report.proved.extend(
            (!survey.task.chances().is_empty()).then(|| "a careful player is sure to win, however luck falls".into()),
        );
        return Ok(Vec::new());
    }
    // The first gambles that a state cannot do without are the root of it.
    let mut span = checker.model.start_span;
    for (given_up, gamble) in gambles {
        let rule = survey.explorer.crossing(&survey.commands(), given_up, gamble)?.into_iter().next();
        if let Some(action) =
            rule.and_then(|rule| survey.explorer.label(rule).action).filter(|_| !survey.starts_in(gamble))
        {
            span = checker.model.actions[action].span;
            break;
        }
    }
    let finding = LINT.kind.at(span, "luck can spoil the story whatever the player does");
    Ok(vec![finding.note(format!("a win can hang on the luck of {}, with no second try", checker.declared(span)))])
}
