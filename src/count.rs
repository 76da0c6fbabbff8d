//! Counts a story's states without listing them.

use crate::budget::{Budget, Stop};
use crate::dataflow;
use crate::model::*;
use crate::symbolic::{Explorer, Rules, Shrink, with_deep_stack};

/// The reachable states, in decimal digits, since there are often more than any machine word can hold.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct StateCount {
    /// All of them: the sum of the other four.
    pub states: String,
    /// Those that have not ended and can still be won.
    pub can_win: String,
    /// Those that have not ended and cannot be won.
    pub dead: String,
    /// Those in which `game.win` is set.
    pub won: String,
    /// Those in which `game.lose` is set.
    pub lost: String,
}

pub fn count(model: &Model, budget: &Budget) -> Result<StateCount, Stop> {
    let task = dataflow::folded(&Task::win(model), budget)?;
    with_deep_stack(model, || {
        let mut explorer = Explorer::new(&task, Shrink::NONE, budget.share(u64::MAX, 1.0)).map_err(|stuck| stuck.0)?;
        let reachable = explorer.reachable()?;
        let (resting, idle, won) =
            (explorer.resting(reachable)?, explorer.idle(reachable)?, explorer.satisfying(reachable, None)?);
        let winning = explorer.reach_back(Rules::All, won, reachable)?;
        let can_win = explorer.both(idle, winning)?;
        let [states, idle, can_win, won] = [resting, idle, can_win, won].map(|set| explorer.count(set));
        let (dead, lost) = (&idle - &can_win, &states - &idle - &won);
        let [states, can_win, dead, won, lost] = [states, can_win, dead, won, lost].map(|count| count.to_string());
        Ok(StateCount { states, can_win, dead, won, lost })
    })
}
