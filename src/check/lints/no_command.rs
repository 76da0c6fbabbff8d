use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "no-command",
        severity: Severity::Warning,
        explanation: r#"The player can get to where the story has not ended, but no command is accepted.

```nfg
room you in hall;
room hall { (you, jump) strands "It is a long way down." { move you to pit; } (you, leave) { +game.win; } }
room pit;
```
"#,
    },
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, _: &Probes) -> Result<Vec<Finding>, Stop> {
    let (mut stuck, mut findings) = (survey.stuck()?, Vec::new());
    while stuck != EMPTY {
        let game = checker.play_into(survey, stuck, Cond::Const(true))?;
        let room = game.state()[YOU];
        let Thing { name, span, .. } = &checker.model.things[room as ThingId];
        findings.push(
            LINT.kind
                .at(*span, format!("a player can be left in `{name}` with no command that is accepted"))
                .shown_by(game.path()),
        );
        let there = if survey.task.domains[YOU].only().is_some() {
            stuck
        } else {
            survey.explorer.select(stuck, &[(YOU, Values::one(room))])?
        };
        stuck = survey.explorer.without(stuck, there)?;
    }
    Ok(findings)
}
