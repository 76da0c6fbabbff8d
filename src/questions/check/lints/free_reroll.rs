use super::*;
use crate::engines::symbolic::Event;
use crate::model::play::Response;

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
    find: Find::InStateSpace { may_apply, find },
};

/// Whether any turn has a refusal somewhere after a chance. Scripts can run in any order, so they are read twice.
fn may_apply(checker: &Checker) -> bool {
    let model = checker.model;
    let is_refused_after_luck = |action: ActionId| {
        let (mut has_rolled, mut is_refused) = (false, false);
        let mut look = |stmt: &Stmt| {
            is_refused |= has_rolled && matches!(stmt.kind, StmtKind::Guard(_, Failure::Refusal(_)));
            has_rolled |= matches!(stmt.kind, StmtKind::Chance { .. });
        };
        for piece in model.pieces(action) {
            walk(piece, &model.routines, &mut look);
            let mut queues = Vec::new();
            walk(piece, &[], &mut |stmt| {
                queues.extend(stmt.callees().filter(|_| matches!(stmt.kind, StmtKind::Settle(_))))
            });
            queues.into_iter().for_each(|script| walk(&model.routines[script], &model.routines, &mut look));
        }
        is_refused
    };
    has_luck(model) && model.playable().any(is_refused_after_luck)
}

fn find<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>) -> Found {
    let refusal = |event: &Event| if let Event::RefusedAfterLuck(site) = event { Some(*site) } else { None };
    let mut findings = Vec::new();
    for (site, rule) in space.by_statement(refusal, space.reachable)? {
        let shown = checker.play_through(space, rule, (space.idle, space.reachable), |_, shown| {
            shown.reply.response == Response::Refused && !shown.reply.luck.is_empty()
        })?;
        let mut path = shown.ok_or(Stop::Work)?.path();
        path.steps.last_mut().into_iter().for_each(|step| step.command.insert_str(0, "! "));
        let message = "this can refuse a turn after its luck is drawn, which is a free second roll";
        findings.push(LINT.kind.at(checker.model.origins[site], message).shown_by(path));
    }
    Ok(findings)
}
