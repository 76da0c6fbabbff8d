//! How much work the exact state space gets before a story is thought hard.

use super::*;
use crate::model::interpreter::every_luck;
use crate::model::{Model, PLAYING, Watch};
use crate::questions::check::abstraction::Widening;
use indexmap::IndexSet;

/// Even an easy proof takes more steps if the story is large, and few that count time are easy.
pub fn an_easy_proof(checker: &Checker, budget: &Budget) -> u64 {
    let (model, size) = (checker.model, (checker.model.vars.len() as u64).pow(2));
    let is_timed = !checker.suspects.to_hold(model, budget).is_ok_and(<[_]>::is_empty);
    let usual = if !is_timed && !Widening::is_called_for(checker, &checker.task(Watch::Nothing)) {
        (64 * size).max(1 << 21)
    } else if has_few_states(model) {
        1 << 25
    } else {
        (4 * size).max(1 << 19)
    };
    Threshold { usual, tiny: 1 << 8 }.get()
}

/// Whether they can be listed in a moment. An abstraction of so small a story only adds to them.
fn has_few_states(model: &Model) -> bool {
    const MOST_STATES: usize = 1 << 12;
    const MOST_VALUES_COPIED: usize = 1 << 24;
    let mut turns_left = MOST_VALUES_COPIED / model.vars.len();
    let mut states: IndexSet<_> = every_luck(|luck| model.begin(luck).0).take(MOST_STATES).collect();
    let mut next = 0;
    while let Some(state) = states.get_index(next).cloned() {
        for action in model.actions_here(&state).filter(|_| state[model.ending] == PLAYING) {
            let outcomes = every_luck(|luck| {
                let mut after = state.clone();
                model.take_turn(&mut after, action, luck);
                after
            });
            for after in outcomes {
                if turns_left == 0 || states.len() >= MOST_STATES {
                    return false;
                }
                turns_left -= 1;
                states.insert(after);
            }
        }
        next += 1;
    }
    true
}
