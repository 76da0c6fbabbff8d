//! Whether every play meets a condition.
//!
//! The fairness rule: the player may choose any commands but keeps playing while some command is accepted, and luck
//! that is tried for ever goes both ways. So a play escapes the condition by ending, by getting stuck, or by entering
//! states among which the player can stay *whatever* luck does.

use super::assertion::Failure;
use crate::budget::Stop;
use crate::check::Checker;
use crate::check::survey::Survey;
use crate::model::*;
use crate::play::{Game, Response};
use crate::search::{Packed, Route};
use crate::solve::Witness;
use crate::symbolic::{EMPTY, Rules, Set, Shrink};
use crate::words::counted;
use hashbrown::HashMap;

pub(super) fn failure<'a>(checker: &Checker<'a>, given: Option<&Cond>, cond: &Cond) -> Result<Failure<'a>, Stop> {
    let model = checker.model;
    let probes =
        [cond.clone()].into_iter().chain(given.map(|given| Cond::all([model.playing(), given.clone()]))).collect();
    // Merging rooms would lose the very loops that this is about.
    let task = Task { probes, ..Task::win(model).without_glances() };
    let mut survey = checker.survey(&task, Shrink::NONE, checker.side_budget()).map_err(|stuck| stuck.0)?;

    let met = survey.explorer.satisfying(survey.reachable, Some(0))?;
    let unmet = survey.explorer.without(survey.live, met)?;
    let (stuck, haven) = (survey.stuck()?, haven(&mut survey, unmet)?);
    let explorer = &mut survey.explorer;
    let (resting, going_on) = (explorer.resting(unmet)?, explorer.without(survey.idle, stuck)?);
    let (over, haven_between_turns) = (explorer.without(resting, going_on)?, explorer.idle(haven)?);
    let escapes = explorer.either(over, haven_between_turns)?;
    let escaping = explorer.reach_back(Rules::All, escapes, unmet)?;
    let sources = if given.is_some() { explorer.satisfying(survey.reachable, Some(1))? } else { explorer.initial };
    let mut from = explorer.both(sources, escaping)?;
    if from == EMPTY {
        return Ok(None);
    }

    let mut states = Vec::new();
    if given.is_some() {
        states = explorer
            .route(explorer.initial, None, |explorer, layer, _| explorer.both(layer, from))?
            .unwrap_or_default();
        from = explorer.single(&explorer.view(&states.pop().ok_or(Stop::Time)?, model.ending))?;
    }
    states.extend(
        explorer.route(from, Some(unmet), |explorer, layer, _| explorer.both(layer, escapes))?.unwrap_or_default(),
    );
    let space = Packed::new(&survey.task);
    let route = Route::through(&states, &space, checker.budget)?;
    let game = Witness::new(&survey.task, &Cond::Const(true), None)
        .path(&space, &route)
        .map(|(path, _)| Game::after(model, &path));
    let game = game.ok().filter(|game| survey.contains(escapes, game.state())).ok_or(Stop::Time)?;
    if !survey.contains(haven, game.state()) {
        let how = if game.state()[model.ending] == PLAYING { "no command is accepted" } else { "the story ends" };
        return Ok(Some((format!("after the replay {how}, and the condition has not been met"), Some(game))));
    }
    let (game, turns) = go_round(checker, &survey, haven, game)?;
    Ok(Some((
        format!(
            "the player can repeat the last {} of the replay for ever without meeting the condition",
            if turns == 1 { "turn".into() } else { counted(turns, "turn") }
        ),
        Some(game),
    )))
}

/// The states of `within` that the player can stay among for ever, whatever luck does.
fn haven(survey: &mut Survey, within: Set) -> Result<Set, Stop> {
    let (mut haven, explorer) = (within, &mut survey.explorer);
    loop {
        let outside = explorer.without(survey.live, haven)?;
        let risky = explorer.reach_back(Rules::Within, outside, survey.live)?;
        let safe = explorer.without(haven, risky)?;
        let can_stay = explorer.step_back(Rules::Commands, safe, safe)?;
        let resting = explorer.resting(safe)?;
        let must_leave = explorer.without(resting, can_stay)?;
        let smaller = explorer.without(safe, must_leave)?;
        if std::mem::replace(&mut haven, smaller) == smaller {
            return Ok(haven);
        }
    }
}

/// Plays on within the haven until a state comes round again, and says how long the loop is.
fn go_round<'a>(
    checker: &Checker<'a>,
    survey: &Survey,
    haven: Set,
    mut game: Game<'a>,
) -> Result<(Game<'a>, usize), Stop> {
    let view = |game: &Game| survey.explorer.view(game.state(), checker.model.ending);
    let mut seen: HashMap<State, usize> = HashMap::new();
    loop {
        let turn = seen.len();
        if let Some(first) = seen.insert(view(&game), turn) {
            return Ok((game, turn - first));
        }
        let mut choices = Vec::new();
        for action in checker.model.actions_here(game.state()).filter(|&action| !checker.model.is_a_glance(action)) {
            let mut outcomes = Vec::new();
            for shown in checker.every_outcome(&survey.task.chances(), Some((&game, action))) {
                checker.budget.spend(checker.model.vars.len() + turn)?;
                outcomes.extend((shown.reply.response == Response::Accepted).then_some(shown.game));
            }
            if outcomes.iter().all(|next| survey.contains(haven, next.state())) {
                choices.extend(outcomes);
            }
        }
        game = choices
            .into_iter()
            .min_by_key(|next| std::cmp::Reverse(seen.get(&view(next)).copied()))
            .ok_or(Stop::Time)?;
    }
}
