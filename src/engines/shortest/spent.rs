//! With a carry limit, keys that have done their work get dropped, and each place for each of them makes new states.
//!
//! A thing is *spent* once the only rules left for it are those that pick it up and put it down. If it can be dropped
//! anywhere, and a lighter load is never worse, then no win needs to pick it up again. So states that differ only in
//! where their spent things lie, and in which of them are in hand, are equally far from a win.

use super::landmarks::{Landmarks, NeedId};
use super::load::Load;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Packed, Pool, Space, bytes_of};
use crate::engines::symbolic::{Change, Rule};
use crate::model::program::*;
use indexmap::IndexMap;

pub struct Likenesses {
    load: VarId,
    /// For each thing that adds to the load, what each rule that puts it to use needs.
    uses: IndexMap<VarId, Vec<Vec<NeedId>>>,
    /// The states met, each without the places of its spent things, but with which they are and how many are held.
    met: Pool,
    /// For each of those, the fewest turns that it has been reached in.
    soonest: Vec<u32>,
}

impl Likenesses {
    pub fn of(landmarks: &mut Landmarks, space: &Packed) -> Option<Likenesses> {
        let mut numbers = landmarks.stocks.iter().filter(|stock| stock.sign < 0).map(|stock| stock.var);
        let (load, things) = numbers.find_map(|var| Load::of(var, &landmarks.system))?;
        let met = Pool::new(space.width() + 2 + things.len().div_ceil(64));
        let mut uses_of = |thing: VarId| {
            let rules = landmarks.users[thing].iter().map(|&rule| &landmarks.system.rules[rule]);
            let uses = rules.filter(|rule| !load.only_handles(rule, thing)).map(|rule| needs_to_matter(rule, load));
            uses.map(|needs| needs.map(|need| landmarks.needs.insert_full(need).0).collect()).collect()
        };
        let uses = things.into_iter().map(|thing| (thing, uses_of(thing))).collect();
        Some(Likenesses { load: load.var, uses, met, soonest: Vec::new() })
    }

    pub fn forget(&mut self) {
        self.met.clear();
        self.soonest.clear();
    }

    pub fn bytes(&self) -> usize {
        self.met.bytes() + bytes_of(&self.soonest)
    }

    /// Notes a state, and tells whether none like it has been reached in so few turns.
    pub fn is_news(
        &mut self,
        state: &State,
        depth: u32,
        space: &Packed,
        landmarks: &mut Landmarks,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (mut alike, mut spent, mut held) = (state.clone(), vec![0; self.uses.len().div_ceil(64)], 0);
        for (number, (&thing, uses)) in self.uses.iter().enumerate() {
            if is_spent(uses, state, landmarks, budget)? {
                spent[number / 64] |= 1 << (number % 64);
                held += u64::from(std::mem::replace(&mut alike[thing], CARRIED) == CARRIED);
            }
        }
        let likeness = [&space.pack(|var| alike[var])[..], &spent, &[held, state[self.load] as u64]].concat();
        let (id, is_new) = self.met.add(&likeness, None);
        self.soonest.extend(is_new.then_some(u32::MAX));
        let soonest = &mut self.soonest[id as usize];
        Ok(depth < std::mem::replace(soonest, depth.min(*soonest)))
    }
}

fn is_spent(uses: &[Vec<NeedId>], state: &State, landmarks: &mut Landmarks, budget: &Budget) -> Result<bool, Stop> {
    'uses: for needs in uses {
        for &need in needs {
            let (var, wanted) = &landmarks.needs[need];
            if !wanted.contains(state[*var]) && landmarks.chain(need, state[*var], budget)?.is_none() {
                continue 'uses;
            }
        }
        return Ok(false);
    }
    Ok(true)
}

/// What must hold for a rule to apply and do more than pass a turn.
fn needs_to_matter(rule: &Rule, load: Load) -> impl Iterator<Item = (VarId, Values)> {
    let clauses = rule.clauses.iter().filter(move |clause| clause.var != POSITION && clause.var < load.system.phase);
    clauses.map(move |clause| match clause.change {
        Change::To(new) if load.changes_only(rule, &[clause.var]) => {
            (clause.var, clause.when.without(&Values::one(new)))
        }
        _ => (clause.var, clause.when.clone()),
    })
}
