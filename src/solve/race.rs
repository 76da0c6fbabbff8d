//! Runs the searches that a question needs side by side, in rounds of counted work so that the result never
//! depends on the clock.

use super::{Question, Solution, Verdict};
use crate::budget::{Budget, Stop};
use crate::model::Task;
use crate::search::{Breadth, End, Estimator, Greedy, Route, Space, trim};

/// States in one round. An estimate costs far more than an expansion.
const GREEDY_STEPS: usize = 500;
const BREADTH_STEPS: usize = 10_000;

/// The best route found, and the limit that ended the race if one did. Proofs go in `solution`.
pub fn race(
    space: &impl Space,
    task: &Task,
    question: &Question,
    use_heuristic: bool,
    solution: &mut Solution,
    budget: &Budget,
) -> (Option<Route>, Result<(), Stop>) {
    let mut best: Option<Route> = None;
    let mut run = || {
        let estimator = if use_heuristic { Estimator::new(task, budget)? } else { None };
        let mut greedy = estimator.map(|estimator| Greedy::new(space, estimator));
        let needs_breadth = question.shortest || question.max_depth.is_some() || greedy.is_none();
        let mut breadth = needs_breadth.then(|| Breadth::new(space, question.max_depth));
        loop {
            let mut end = None;
            if let Some(search) = &mut greedy {
                end = search.advance(
                    space,
                    GREEDY_STEPS,
                    breadth.as_ref().map_or(0, Breadth::bytes),
                    &mut solution.stats,
                    budget,
                )?;
                if let Some(End::Found(route)) = end.take_if(|end| matches!(end, End::Found(_))) {
                    greedy = None;
                    best = Some(trim(space, route, budget))
                        .filter(|route| question.max_depth.is_none_or(|most| route.actions.len() <= most));
                    if best.is_some() && !question.shortest {
                        return Ok(());
                    }
                }
            }
            if let Some(search) = breadth.as_mut().filter(|_| end.is_none()) {
                let advanced = search.advance(
                    space,
                    BREADTH_STEPS,
                    greedy.as_ref().map_or(0, Greedy::bytes),
                    &mut solution.stats,
                    budget,
                );
                solution.at_least = search.depth_cleared();
                end = advanced?;
            }
            match end {
                Some(End::Found(route)) => (solution.at_least, best) = (route.actions.len(), Some(route)),
                Some(End::Exhausted) => (solution.verdict, solution.at_least) = (Verdict::Unwinnable, 0),
                None if best.as_ref().is_none_or(|route| solution.at_least < route.actions.len()) => continue,
                None => {}
            }
            return Ok(());
        }
    };
    let stopped = run();
    (best, stopped)
}
