//! Every state seen, stored once and in full, and known by its number. This is the paper's cache and its cycle
//! detection in one: a turn that leads to a known state, its own included, is not followed.

use super::{Route, bytes_of};
use crate::base::budget::{Budget, Stop};
use crate::model::program::ActionId;
use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

pub type StateId = u32;

pub struct Pool {
    width: usize,
    words: Vec<u64>,
    /// The state and the action that each was first reached by. A first state is its own parent.
    parents: Vec<(StateId, u32)>,
    index: HashTable<StateId>,
    hasher: DefaultHashBuilder,
}

impl Pool {
    pub fn new(width: usize) -> Pool {
        Pool {
            width,
            words: Vec::new(),
            parents: Vec::new(),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub fn clear(&mut self) {
        *self = Pool::new(self.width);
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.index.find(self.hasher.hash_one(state), |&id| self.get(id) == state).copied()
    }

    /// The state's number, and whether it is new.
    pub fn add(&mut self, state: &[u64], parent: Option<(StateId, ActionId)>) -> (StateId, bool) {
        let Pool { width, words, parents, index, hasher } = self;
        let stored = |id: &StateId| &words[*id as usize * *width..][..*width];
        match index.entry(hasher.hash_one(state), |id| stored(id) == state, |id| hasher.hash_one(stored(id))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(slot) => {
                let id = parents.len() as StateId;
                slot.insert(id);
                words.extend_from_slice(state);
                parents.push(parent.map_or((id, 0), |(parent, action)| (parent, action as u32)));
                (id, true)
            }
        }
    }

    pub fn set_parent(&mut self, id: StateId, parent: Option<(StateId, ActionId)>) {
        self.parents[id as usize] = parent.map_or((id, 0), |(parent, action)| (parent, action as u32));
    }

    pub fn route_to(&self, mut id: StateId) -> Route {
        let mut route = Route { states: vec![self.get(id).into()], ..Route::default() };
        while let Some(&(parent, action)) = self.parents.get(id as usize).filter(|(parent, _)| *parent != id) {
            route.states.push(self.get(parent).into());
            route.actions.push(action as ActionId);
            id = parent;
        }
        route.states.reverse();
        route.actions.reverse();
        route
    }

    /// Counts what is in use, since spare capacity is not resident, and the index twice, since it is copied to grow.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + bytes_of(&self.parents) + 2 * self.index.allocation_size()
    }

    /// Fails if the pool and `other_bytes` pass the budget, or if the numbers are about to run out.
    pub fn check(&self, other_bytes: usize, budget: &Budget) -> Result<(), Stop> {
        if self.len() > StateId::MAX as usize / 2 { Err(Stop::Memory) } else { budget.hold(self.bytes() + other_bytes) }
    }
}
