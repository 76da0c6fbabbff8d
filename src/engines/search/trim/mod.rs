//! Takes the detours out of a win that was found greedily. Its work is bounded, and it proves nothing.

mod itinerary;
mod map;
mod reorder;

use super::pool::{Pool, StateId};
use super::{Breadth, End, Packed, Route, Space, Stats, Turns};
use crate::base::budget::{Budget, Stop};
use crate::model::program::Task;

/// What counts first. The other breaks ties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Better {
    Shorter,
    Likelier,
}

/// If `steps` or the budget run out, the route is as good as it has been made so far.
pub fn trim(space: &Packed, task: &Task, mut route: Route, better: Better, steps: u64, budget: &Budget) -> Route {
    const MOST_ROUNDS: usize = 3;
    const MOST_STEPS: u64 = 1 << 24;
    let budget = &budget.share(steps.min(MOST_STEPS));
    for _ in 0..MOST_ROUNDS {
        _ = reorder::improve(space, task, &mut route, better, &mut |_| false, budget);
        let before = route.actions.len();
        if better == Better::Likelier
            || take_shortcuts(space, &mut route, budget).is_err()
            || route.actions.len() == before
        {
            break;
        }
    }
    route
}

/// Shortens a route that is not yet a win, to end in any state that `is_as_good`. Gives the turns that were played.
pub fn tighten(
    space: &Packed,
    task: &Task,
    route: &mut Route,
    is_as_good: reorder::Test,
    budget: &Budget,
) -> Result<u64, Stop> {
    reorder::improve(space, task, route, Better::Shorter, is_as_good, budget)
}

/// Finds the shortest win that stays near the route. In a small story, that is anywhere.
fn take_shortcuts(space: &Packed, route: &mut Route, budget: &Budget) -> Result<(), Stop> {
    let (mut near, mut turns) = (Pool::new(space.width()), Turns::distinct());
    for state in &route.states {
        near.add(state, None);
    }
    let enough = near.len() + (8 * near.len()).clamp(1_000, 50_000);
    let mut next = 0;
    while next < near.len() && near.len() < enough {
        space.turns(near.get(next as StateId), None, &mut turns, budget)?;
        for turn in turns.iter() {
            near.add(turn.state, None);
        }
        near.check(0, budget)?;
        next += 1;
    }
    let mut search = Breadth::new(space, None).within(&near);
    match search.advance(space, usize::MAX, near.bytes(), &mut Stats::default(), budget)? {
        Some(End::Found(shorter)) if shorter.actions.len() < route.actions.len() => *route = shorter,
        _ => {}
    }
    Ok(())
}
