use super::*;
use crate::engines::dataflow::Waits;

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
    find: Find::InStateSpace { may_apply, find },
};

fn may_apply(checker: &Checker) -> bool {
    !Waits::has_one_everywhere(&checker.task(Watch::Nothing))
}

fn find<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>) -> Found {
    let (mut stuck, mut findings) = (space.stuck()?, Vec::new());
    while stuck != EMPTY {
        let game = checker.play_into(space, stuck, Cond::Const(true))?.ok_or(Stop::Work)?;
        let room = game.state()[YOU];
        let Thing { name, span, .. } = &checker.model.things[room as ThingId];
        let message = format!("a player can be left in `{name}` with no command that is accepted");
        findings.push(LINT.kind.at(*span, message).shown_by(game.path().clone()));
        let there = match space.task.domains[YOU].only() {
            Some(_) => stuck,
            None => space.explorer.select(stuck, &[(YOU, Values::one(room))])?,
        };
        stuck = space.explorer.without(stuck, there)?;
    }
    Ok(findings)
}
