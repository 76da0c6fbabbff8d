//! Which plot points can come next, and how far off each is. This is how their order is derived from the story.

use super::world::World;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Key, Pool, Space, Turn, Turns};
use crate::model::*;
use hashbrown::{HashMap, HashSet};
use std::sync::Arc;

/// A shortest way to an open plot point: one that can be reached without coming to another first.
pub struct Approach {
    /// `None` for a win that is no plot point.
    pub goal: Option<PointId>,
    pub first: ActionId,
    /// The rooms that it enters.
    pub walk: u32,
    pub end: Key,
    /// All that happen at its end.
    pub points: Points,
}

impl Approach {
    /// How likely a player is to take it, as against the others.
    pub fn weight(&self, hinted: Points) -> f64 {
        const HINTED: f64 = 3.0;
        if self.goal.is_some_and(|point| hinted >> point & 1 == 1) { HINTED } else { 1.0 }
    }
}

struct Known {
    ways: Arc<[Approach]>,
    steps: usize,
    /// The last decision that paid for them.
    paid_in: u64,
}

/// Remembers ways from play to play. Each decision pays for those that it uses as if it had found them itself, so what
/// is remembered changes only the time.
#[derive(Default)]
pub struct Atlas {
    known: HashMap<(Key, Points), Known>,
    decision: u64,
}

impl Atlas {
    pub fn begin_a_decision(&mut self) {
        const MOST_KNOWN: usize = 400_000;
        self.decision += 1;
        if self.known.len() > MOST_KNOWN {
            self.known.clear();
        }
    }

    pub fn ways(
        &mut self,
        world: &World,
        state: &Key,
        happened: Points,
        budget: &Budget,
    ) -> Result<Arc<[Approach]>, Stop> {
        let known = self.known.entry((state.clone(), happened)).or_insert_with(|| {
            /// A point that is further off than this can find is not yet open.
            const MOST_STEPS: u64 = 200_000;
            let (mut ways, own) = (Vec::new(), Budget::of_steps(MOST_STEPS));
            _ = search(world, state, happened, &mut ways, &own);
            ways.sort_by_key(|way| way.goal);
            Known { ways: ways.into(), steps: own.spent() as usize, paid_in: 0 }
        });
        budget.spend(if std::mem::replace(&mut known.paid_in, self.decision) == self.decision {
            1
        } else {
            known.steps
        })?;
        Ok(known.ways.clone())
    }
}

/// Breadth first, with luck as a choice. Of two ways as short, it takes the one whose commands are written first. Past
/// its first few hundred states, it goes on only from those with something new about them.
fn search(world: &World, from: &Key, happened: Points, ways: &mut Vec<Approach>, budget: &Budget) -> Result<(), Stop> {
    const ALL_TRIED: usize = 300;
    let (space, direction) = (&world.purposeful, &world.model.direction);
    let (mut pool, mut turns, mut found) = (Pool::new(space.width()), Turns::default(), happened);
    let mut sights = HashSet::new();
    pool.add(from, None);
    let mut queue = std::collections::VecDeque::from([(0, None, 0)]);
    while let Some((id, first, walked)) = queue.pop_front() {
        let room = world.room(pool.get(id));
        space.turns(pool.get(id), None, &mut turns, budget)?;
        let mut in_order: smallvec::SmallVec<[Turn; 16]> = turns.iter().collect();
        in_order.sort_by(|a, b| a.action.cmp(&b.action).then(a.surprisal.total_cmp(&b.surprisal)));
        budget.spend(1 + in_order.len())?;
        for Turn { action, state, .. } in in_order {
            let (next, true) = pool.add(state, None) else { continue };
            let is_worth_going_on = pool.len() < ALL_TRIED || is_new(world, from, state, &mut sights);
            let (first, walk) = (first.unwrap_or(action), walked + u32::from(world.room(state) != room));
            let points = direction.holding(!happened, &world.reader(state));
            let way = |goal| Approach { goal, first, walk, end: state.into(), points };
            match (points, world.ending(state)) {
                (0, PLAYING) => queue.extend(is_worth_going_on.then_some((next, Some(first), walk))),
                (0, WON) if ways.iter().all(|way| way.goal.is_some()) => ways.push(way(None)),
                _ => ways.extend(each_point(points & !found).map(Some).map(way)),
            }
            found |= points;
        }
    }
    Ok(())
}

/// Whether some change since `from` has not yet been seen in this room, among so many others. Where a thing has been put
/// down makes no difference, since the ways of strewing things about are endless.
fn is_new(world: &World, from: &[u64], state: &[u64], sights: &mut HashSet<(Value, usize, VarId, Value)>) -> bool {
    let mut changes = smallvec::SmallVec::<[(VarId, Value); 16]>::new();
    world.every.differences(from, state, |var| {
        let value = world.every.value(state, var);
        changes.push((var, if var < world.model.things.len() && value > YOU as Value { -1 } else { value }));
    });
    let seen = sights.len();
    sights.extend(changes.iter().map(|&(var, value)| (world.room(state), changes.len(), var, value)));
    sights.len() > seen
}
