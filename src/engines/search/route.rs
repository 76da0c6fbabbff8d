//! What a search finds, and the luck that it takes.

use super::{Packed, Space, Turn, Turns};
use crate::base::budget::{Budget, Stop};
use crate::model::program::{ActionId, State};
use indexmap::IndexMap;

/// A way from a first state to the goal. It has one more state than it has actions.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub states: Vec<Box<[u64]>>,
    pub actions: Vec<ActionId>,
    /// Whether it must be played with the likeliest luck that follows it.
    pub is_likeliest: bool,
}

impl Route {
    /// The route that passes through these states, which must follow one another.
    pub fn through(states: &[State], space: &impl Space, budget: &Budget) -> Result<Route, Stop> {
        let (mut route, mut turns) = (Route::default(), Turns::default());
        for state in states {
            match route.states.last() {
                None => space.begin(&mut turns, budget)?,
                Some(last) => space.turns(last, None, &mut turns, budget)?,
            }
            let is_next =
                |turn: &Turn| state.iter().enumerate().all(|(var, &value)| space.value(turn.state, var) == value);
            // If they do not follow, the route stops short, and then fails to replay.
            let Some(turn) = turns.iter().find(is_next) else { break };
            route.actions.extend(route.states.last().map(|_| turn.action));
            route.states.push(turn.state.into());
        }
        Ok(route)
    }

    /// The likeliest luck with which `start` and then each turn follow it, and its surprisal.
    pub fn likeliest_turns(&self, space: &impl Space, budget: &Budget) -> Result<Vec<(Vec<bool>, f64)>, Stop> {
        let mut turns = Turns { needs_likeliest: self.is_likeliest, ..Turns::default() };
        let luck_to = |index: usize| {
            match index.checked_sub(1) {
                None => space.begin(&mut turns, budget)?,
                Some(last) => space.turns(&self.states[last], Some(self.actions[last]), &mut turns, budget)?,
            }
            let following = turns.iter().filter(|turn| *turn.state == *self.states[index]);
            let likeliest = following.min_by(|a, b| a.surprisal.total_cmp(&b.surprisal));
            Ok(likeliest.map(|turn| (turn.luck.to_vec(), turn.surprisal)).unwrap_or_default())
        };
        (0..self.states.len()).map(luck_to).collect()
    }

    /// The probability that its commands reach the goal when luck is left to chance, or somewhat less: only the
    /// likeliest ways that they can go are followed.
    pub fn win_rate(&self, space: &Packed, budget: &Budget) -> Result<f64, Stop> {
        const MOST_FOLLOWED: usize = 64;
        let (mut turns, mut won) = (Turns::default(), 0.0);
        let mut spread: IndexMap<Box<[u64]>, f64> = [(Box::default(), 1.0)].into();
        for action in [None].into_iter().chain(self.actions.iter().copied().map(Some)) {
            spread.sort_by(|_, a, _, b| b.total_cmp(a));
            for (state, odds) in std::mem::take(&mut spread).into_iter().take(MOST_FOLLOWED) {
                match action {
                    None => space.begin(&mut turns, budget)?,
                    Some(_) => space.turns(&state, action, &mut turns, budget)?,
                }
                for turn in turns.iter() {
                    let total =
                        if space.is_goal(turn.state) { &mut won } else { spread.entry(turn.state.into()).or_default() };
                    *total += odds * (-turn.surprisal).exp();
                }
            }
        }
        Ok(won)
    }
}
