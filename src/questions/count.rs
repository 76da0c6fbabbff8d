//! Counts a story's states without listing them.

use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::symbolic::{Explorer, Reductions, Rules, with_deep_stack};
use crate::model::*;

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
    with_deep_stack(&model.signature, || {
        let mut explorer = Explorer::new(&task, Reductions::NONE, budget.clone())?;
        let reachable = explorer.reachable()?;
        let (resting, idle, won) =
            (explorer.resting(reachable)?, explorer.idle(reachable)?, explorer.satisfying(reachable, None)?);
        let winning = explorer.reach_back(Rules::All, won, reachable)?;
        let can_win = explorer.intersection(idle, winning)?;
        let [states, idle, can_win, won] = [resting, idle, can_win, won].map(|set| explorer.count(set));
        let (dead, lost) = (&idle - &can_win, &states - &idle - &won);
        let [states, can_win, dead, won, lost] = [states, can_win, dead, won, lost].map(|count| count.to_string());
        Ok(StateCount { states, can_win, dead, won, lost })
    })
}
