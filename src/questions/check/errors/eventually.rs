//! Whether every play meets a condition.
//!
//! The fairness rule: the player may choose any commands but keeps playing while some command is accepted, and luck
//! that is tried for ever goes both ways. So a play escapes the condition by ending, by getting stuck, or by entering
//! states among which the player can stay *whatever* luck does.

use super::assertion::Failure;
use crate::base::budget::{Budget, Stop};
use crate::base::words::counted;
use crate::engines::search::{Packed, Route};
use crate::engines::symbolic::{EMPTY, Reductions, Rules, Set};
use crate::model::play::{Game, Response};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::state_space::StateSpace;
use crate::questions::check::witness::Found;
use crate::questions::solve::Witness;
use hashbrown::HashMap;

pub(super) fn failure<'a>(
    checker: &Checker<'a>,
    given: Option<&Cond>,
    cond: &Cond,
    budget: &Budget<'a>,
) -> Found<Failure<'a>> {
    let model = checker.model;
    let probes =
        [cond.clone()].into_iter().chain(given.map(|given| Cond::all([model.playing(), given.clone()]))).collect();
    // Merging rooms would lose the very loops that this is about.
    let task = Task { probes, ..checker.task(Watch::Nothing).without_glances() };
    let mut space = StateSpace::of(checker.sliced(&task, budget)?, Reductions::NONE, budget.clone())?;

    let met = space.explorer.satisfying(space.reachable, Some(0))?;
    let unmet = space.explorer.without(space.live, met)?;
    let (stuck, haven) = (space.stuck()?, haven(&mut space, unmet)?);
    let explorer = &mut space.explorer;
    let (resting, going_on) = (explorer.resting(unmet)?, explorer.without(space.idle, stuck)?);
    let (over, haven_between_turns) = (explorer.without(resting, going_on)?, explorer.idle(haven)?);
    let escapes = explorer.union(over, haven_between_turns)?;
    let escaping = explorer.reach_back(Rules::All, escapes, unmet)?;
    let sources = if given.is_some() { explorer.satisfying(space.reachable, Some(1))? } else { explorer.initial };
    let mut from = explorer.intersection(sources, escaping)?;
    if from == EMPTY {
        return Ok(None);
    }

    let mut states = Vec::new();
    if given.is_some() {
        states = explorer
            .route(Rules::TURNS, explorer.initial, None, |explorer, layer, _| explorer.intersection(layer, from))?
            .unwrap_or_default();
        from = explorer.single(&explorer.view(&states.pop().ok_or(Stop::Work)?, model.ending))?;
    }
    states.extend(
        explorer
            .route(Rules::TURNS, from, Some(unmet), |explorer, layer, _| explorer.intersection(layer, escapes))?
            .unwrap_or_default(),
    );
    let packed = Packed::new(&space.task);
    let route = Route::through(&states, &packed, budget)?;
    let game = Witness::new(model, &space.task, &Cond::Const(true), checker.asked.from)
        .path(&packed, &route)
        .map(|(path, _)| Game::after(model, &path));
    let game = game.ok().filter(|game| space.contains(escapes, game.state())).ok_or(Stop::Work)?;
    if !space.contains(haven, game.state()) {
        let how = if game.state()[model.ending] == PLAYING { "no command is accepted" } else { "the story ends" };
        return Ok(Some(Failure::new(
            format!("after the replay {how}, and the condition has not been met"),
            Some(game),
        )));
    }
    let (game, turns) = go_round(checker, &space, haven, game)?;
    Ok(Some(Failure::new(
        format!(
            "the player can repeat the last {} of the replay for ever without meeting the condition",
            if turns == 1 { "turn".into() } else { counted(turns, "turn") }
        ),
        Some(game),
    )))
}

/// The states of `within` that the player can stay among for ever, whatever luck does.
fn haven(space: &mut StateSpace, within: Set) -> Result<Set, Stop> {
    let (mut haven, explorer) = (within, &mut space.explorer);
    loop {
        let outside = explorer.without(space.live, haven)?;
        let risky = explorer.reach_back(Rules::Within, outside, space.live)?;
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
    space: &StateSpace,
    haven: Set,
    mut game: Game<'a>,
) -> Result<(Game<'a>, usize), Stop> {
    let view = |game: &Game| space.explorer.view(game.state(), checker.model.ending);
    let mut seen: HashMap<State, usize> = HashMap::new();
    loop {
        let turn = seen.len();
        if let Some(first) = seen.insert(view(&game), turn) {
            return Ok((game, turn - first));
        }
        let mut choices = Vec::new();
        for action in checker.model.actions_here(game.state()).filter(|&action| !checker.model.is_a_glance(action)) {
            let mut outcomes = Vec::new();
            for shown in checker.every_outcome(&space.task.chances(), Some((&game, action))) {
                space.explorer.budget.spend(checker.model.vars.len() + turn)?;
                if shown.reply.response == Response::Accepted {
                    outcomes.push(shown.game);
                }
            }
            if outcomes.iter().all(|next| space.contains(haven, next.state())) {
                choices.extend(outcomes);
            }
        }
        game = choices
            .into_iter()
            .min_by_key(|next| std::cmp::Reverse(seen.get(&view(next)).copied()))
            .ok_or(Stop::Work)?;
    }
}
