//! Takes the detours out of a win that was found greedily. Its work is bounded, and it proves nothing.

use super::pool::{Pool, StateId};
use super::{Breadth, End, Route, Space, Stats, Turns};
use crate::budget::{Budget, Stop};

/// If the budget runs out, the route is as short as it has been made so far.
pub fn trim(space: &impl Space, mut route: Route, budget: &Budget) -> Route {
    const MOST_ROUNDS: usize = 3;
    const MOST_STEPS: u64 = 1 << 24;
    let budget = &budget.share(MOST_STEPS, 1.0);
    for _ in 0..MOST_ROUNDS {
        let before = route.actions.len();
        let trimmed = skip_turns(space, &mut route, budget).and_then(|()| take_shortcuts(space, &mut route, budget));
        if trimmed.is_err() || route.actions.len() == before {
            break;
        }
    }
    route
}

/// Tries leaving out each turn, along with the later ones that are then refused.
fn skip_turns(space: &impl Space, route: &mut Route, budget: &Budget) -> Result<(), Stop> {
    let (mut turns, mut skipped) = (Turns::default(), 0);
    let mut luck = route.luck(space, budget)?;
    let (mut words, mut kept) = (Vec::new(), Vec::new());
    while skipped < route.actions.len() {
        words.clear();
        words.extend_from_slice(&route.states[skipped]);
        kept.clear();
        let mut wins = false;
        for index in skipped + 1..route.actions.len() {
            budget.tick()?;
            space.turns(&words[words.len() - space.width()..], Some(route.actions[index]), &mut turns, budget)?;
            let Some(turn) = turns.iter().find(|turn| turn.luck == luck[index + 1]).or(turns.iter().next()) else {
                continue;
            };
            words.extend_from_slice(turn.state);
            kept.push(turn.action);
            wins = space.is_goal(turn.state);
            if wins {
                break;
            }
        }
        if wins {
            route.states.splice(skipped.., words.chunks(space.width()).map(Box::from));
            route.actions.splice(skipped.., kept.iter().copied());
            luck = route.luck(space, budget)?;
        } else {
            skipped += 1;
        }
    }
    Ok(())
}

/// Finds the shortest win that stays near the route. In a small story, that is anywhere.
fn take_shortcuts(space: &impl Space, route: &mut Route, budget: &Budget) -> Result<(), Stop> {
    let (mut near, mut turns) = (Pool::new(space.width()), Turns::default());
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
    if let Some(End::Found(shorter)) = search.advance(space, usize::MAX, near.bytes(), &mut Stats::default(), budget)? {
        *route = shorter;
    }
    Ok(())
}
