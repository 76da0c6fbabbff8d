use super::*;
use crate::engines::symbolic::{Rules, Set};
use crate::model::play::{Game, Response};
use crate::questions::check::witness::Shown;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "forced-loss",
        severity: Severity::Warning,
        explanation: r#"Luck can lose the story, or strand the player, however well they play.

A story is winnable if some luck wins it, even one time in a hundred. It is sure for a careful player only if there is
a way to play that bad luck can delay but never spoil. The finding points at a turn of a short win where luck
decides, and its replay shows the bad luck.

```nfg
(you, leap) { chance 90% { +game.win; } else { +game.lose; } }
```
"#,
    },
    find: Find::InStateSpace { may_apply, find },
};

fn may_apply(checker: &Checker) -> bool {
    has_luck(checker.model)
}

fn find<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>) -> Found {
    let sure = sure_to_win(space)?;
    if space.won == EMPTY || space.explorer.contains(sure, &space.explorer.system.initial) {
        return Ok(Vec::new());
    }
    // A short win makes no needless move. Its last turn from where the win is not sure to where it is must be a gamble.
    let model = checker.model;
    let win = checker.play_within(&space.explorer, model.won())?.ok_or(Stop::Work)?;
    let mut game = checker.asked.from.cloned().unwrap_or_else(|| Game::new(model, &win.path().start_luck, 0));
    let mut gamble = None;
    for step in &win.path().steps[game.path().steps.len()..] {
        if !space.contains(sure, game.state()) {
            gamble = model.action_for(&step.command, game.state()).map(|action| (game.clone(), action));
        }
        game.play_step(step);
    }
    let turn = gamble.as_ref().map(|(game, action)| (game, *action));
    let is_unlucky = |space: &StateSpace, shown: &Shown| {
        shown.reply.response == Response::Accepted && !space.contains(sure, shown.game.state())
    };
    let span = turn.map_or(model.start_span, |(_, action)| model.actions[action].span);
    let note = format!("a win can hang on the luck of {}, with no second try", checker.declared(span));
    let finding = LINT.kind.at(span, "luck can spoil the story whatever the player does").note(note);
    Ok(vec![Finding { path: checker.play_out(space, turn, is_unlucky)?.map(|shown| shown.path()), ..finding }])
}

/// Whittles the winning states down to those that can win with no turn that luck could take out of them.
fn sure_to_win(StateSpace { explorer, winning, live, won, .. }: &mut StateSpace) -> Result<Set, Stop> {
    let mut sure = *winning;
    loop {
        let spoilt = explorer.without(*live, sure)?;
        let risky = explorer.reach_back(Rules::Within, spoilt, *live)?;
        let safe = explorer.without(sure, risky)?;
        if safe == sure {
            return Ok(sure);
        }
        sure = explorer.reach_back(Rules::All, *won, safe)?;
    }
}
