use super::*;
use crate::play::Response;
use crate::symbolic::Event;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "free-reroll",
        severity: Severity::Warning,
        explanation: r#"A command can be refused after a `chance`, which gives the player a free second roll.

A refusal undoes the whole turn, luck included, so the player can try again until the luck suits them. Put the
`require` before the `chance`.

```nfg
object lock { state { picked } }
(you, pick, lock) { chance 5% { +?lock.picked; } require lock.picked else "It holds."; +game.win; }
```
"#,
    },
    find: Find::InSurvey(find),
};

fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, _: &Probes) -> Result<Vec<Finding>, Stop> {
    let refusal = |event: &Event| if let Event::RefusedAfterLuck(span) = event { Some(*span) } else { None };
    let by_statement = survey.by_statement(refusal, survey.reachable)?;
    let finding = |(span, rule)| {
        let shown = checker.play_through(survey, rule, survey.idle, survey.reachable, |_, shown| {
            shown.reply.response == Response::Refused && !shown.reply.luck.is_empty()
        })?;
        let mut path = shown.path;
        path.steps.last_mut().into_iter().for_each(|step| step.command.insert_str(0, "! "));
        Ok(LINT
            .kind
            .at(span, "this can refuse a turn after its luck is drawn, which is a free second roll")
            .shown_by(&path))
    };
    by_statement.into_iter().map(finding).collect()
}
