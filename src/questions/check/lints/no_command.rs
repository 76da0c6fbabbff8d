use super::*;
use crate::engines::dataflow::{Evaluator, Facts, Waits, simplified};
use crate::model::interpreter::{Verdict, every_luck};
use crate::model::play::Game;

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
        findings.push(finding(checker, &game));
        let there = match space.task.domains[YOU].only() {
            Some(_) => stuck,
            None => space.explorer.select(stuck, &[(YOU, Values::one(room))])?,
        };
        stuck = space.explorer.without(stuck, there)?;
    }
    Ok(findings)
}

/// Looks in each room for a state that every command's first guards refuse. It gives up unless those are all its guards.
pub fn by_search(checker: &Checker, task: &Task, budget: &Budget) -> Found {
    let has_a_guard = |block: &[Stmt]| {
        let mut found = false;
        walk(block, &task.routines, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Guard(..)));
        found
    };
    let accepted_if = |own: &Move| {
        let guard = |stmt: &Stmt| if let StmtKind::Guard(cond, _) = &stmt.kind { Some(cond.clone()) } else { None };
        let guards = Vec::from_iter(own.body.iter().map_while(guard));
        let has_more = has_a_guard(&own.body[guards.len()..]) || own.takes_time && has_a_guard(&task.after_turn);
        Cond::all(guards.into_iter().chain([Cond::Const(!has_more), Cond::Is(POSITION, own.scope.clone())]))
    };
    let (is_stuck, mut findings) = (Cond::any(task.moves.iter().map(accepted_if)).negated(), Vec::new());
    for room in task.domains[POSITION].iter() {
        budget.spend(task.moves.len())?;
        let there = Facts::default().with(POSITION, Values::one(room));
        let is_stuck = simplified(&is_stuck, Evaluator::new(&task.domains), &there);
        let goal = Cond::all([is_stuck, Cond::Is(POSITION, Values::one(room)), checker.model.playing()]);
        if goal == Cond::Const(false) {
            continue;
        }
        match checker.play_to(goal, true, budget)? {
            Some(game) if !is_ever_accepted(&game) => findings.push(finding(checker, &game)),
            Some(_) => return Err(Stop::Work),
            None => {}
        }
    }
    Ok(findings)
}

fn is_ever_accepted(game: &Game) -> bool {
    let (model, state) = (game.model(), game.state());
    let is_kept = |action| {
        every_luck(|luck| model.take_turn(&mut state.clone(), action, luck)).any(|turn| turn.verdict == Verdict::Kept)
    };
    model.actions_here(state).any(is_kept)
}

fn finding(checker: &Checker, game: &Game) -> Finding {
    let Thing { name, span, .. } = &checker.model.things[game.state()[YOU] as ThingId];
    let message = format!("a player can be left in `{name}` with no command that is accepted");
    LINT.kind.at(*span, message).shown_by(game.path().clone())
}
