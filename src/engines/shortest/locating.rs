//! Finds a room for a landmark that has none of its own.
//!
//! A gem in a chest can be taken wherever the chest is. But while neither has moved, every rule that moves one of them
//! needs the player where the chest is now, so that room must be visited first.

use super::landmarks::Landmarks;
use crate::engines::symbolic::{Change, Rule};
use crate::model::program::*;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

/// Some variables, each with the value that it has now.
type Frozen = SmallVec<[(VarId, Value); 4]>;

#[derive(Clone, Copy)]
enum Finding {
    Room(VarId),
    /// It depends on this variable too.
    Ask(VarId),
    Anywhere,
}

#[derive(Default)]
pub struct Locator(HashMap<Frozen, Finding>);

impl Locator {
    /// A room that the player must be in no later than when a variable next changes.
    pub fn first_room(&mut self, var: VarId, state: &State, landmarks: &Landmarks) -> Option<VarId> {
        const MOST_FROZEN: usize = 4;
        let mut frozen: Frozen = smallvec![(var, state[var])];
        loop {
            match *self.0.entry(frozen.clone()).or_insert_with(|| find(&frozen, landmarks)) {
                Finding::Room(room) => return Some(room),
                Finding::Ask(next) if frozen.len() < MOST_FROZEN => frozen.push((next, state[next])),
                _ => return None,
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.allocation_size()
    }
}

fn find(frozen: &Frozen, landmarks: &Landmarks) -> Finding {
    let system = &landmarks.system;
    let applies =
        |rule: &Rule| frozen.iter().all(|&(var, value)| rule.clause(var).is_none_or(|own| own.when.contains(value)));
    let mut first = Vec::new();
    for &(var, _) in frozen {
        let rules = landmarks.users[var].iter().map(|&rule| &system.rules[rule]);
        first.extend(
            rules.filter(|rule| rule.clause(var).is_some_and(|own| own.change != Change::Keep) && applies(rule)),
        );
    }
    let room_of = |rule: &Rule| rule.clause(POSITION)?.when.only();
    let Some(room) = first.iter().map(|rule| room_of(rule)).reduce(|a, b| if a == b { a } else { None }) else {
        return Finding::Anywhere;
    };
    if let Some(room) = room {
        return Finding::Room(room as VarId);
    }
    // The variable that most of these rules ask about may rule them out.
    let mut askers = std::collections::BTreeMap::<VarId, usize>::new();
    for clause in first.iter().flat_map(|rule| &rule.clauses) {
        if clause.var != POSITION && clause.var < system.phase && frozen.iter().all(|&(var, _)| var != clause.var) {
            *askers.entry(clause.var).or_default() += usize::from(system.domains[clause.var].len() > 2);
        }
    }
    askers
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .max_by_key(|&(_, count)| count)
        .map_or(Finding::Anywhere, |(var, _)| Finding::Ask(var))
}
