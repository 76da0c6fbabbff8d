//! Carries a set of states along a step, to a location with other variables.

use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::mdd::{EMPTY, Edge, Edges, Mdd, Set, SetOp, append};
use crate::engines::symbolic::memo::Memo;
use crate::model::program::flow::Update;
use crate::model::program::{Value, VarId};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;

type Run = (Value, Value);
pub const ANY: Run = (-1 << 60, 1 << 60);

/// What is left to do from some level down. Steps that end alike share their results.
pub type TransferId = u32;
const DONE: TransferId = TransferId::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    /// How many levels the set has left when this acts.
    height: usize,
    act: Act,
    rest: TransferId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Act {
    Shift(Run, Value),
    /// [`Update::Towards`] that value, on values in the run; or the same backward.
    Raise(Run, Value),
    Lower(Run, Value),
    Drop(Run),
    Insert(Run),
}

#[derive(Default)]
pub struct Transfers {
    links: IndexSet<Link, DefaultHashBuilder>,
    done: Memo<(Set, TransferId), Set>,
}

pub fn needed(needs: &[(VarId, Value, Value)], var: VarId) -> Option<Run> {
    needs.binary_search_by_key(&var, |need| need.0).ok().map(|at| (needs[at].1, needs[at].2))
}

impl Transfers {
    pub fn bytes(&self) -> usize {
        self.done.bytes() + self.links.len() * 2 * size_of::<Link>()
    }

    pub fn of(
        &mut self,
        [before, after]: [&[VarId]; 2],
        needs: &[(VarId, Value, Value)],
        updates: &[(VarId, Update)],
        is_backward: bool,
    ) -> TransferId {
        let (mut rest, mut height) = (DONE, 0);
        let mut add = |act: Option<Act>| {
            let act = act.map(|act| if is_backward { act.inverse() } else { act });
            height += usize::from(!matches!(act, Some(Act::Insert(_))));
            if let Some(act) = act {
                rest = self.links.insert_full(Link { height, act, rest }).0 as TransferId;
            }
        };
        let (mut before, mut after) = (before.iter().rev().peekable(), after.iter().rev().peekable());
        let (mut needs, mut updates) = (needs.iter().rev().peekable(), updates.iter().rev().peekable());
        while let Some(&&var) = before.peek().max(after.peek()) {
            let need = needs.next_if(|need| need.0 == var).map(|need| (need.1, need.2));
            let update = updates.next_if(|update| update.0 == var).map(|update| update.1);
            let (was_there, stays, run) =
                (before.next_if_eq(&&var).is_some(), after.next_if_eq(&&var).is_some(), need.unwrap_or(ANY));
            match update {
                Some(Update::To(value)) => {
                    if was_there {
                        add(Some(Act::Drop(run)));
                    }
                    add(Some(Act::Insert((value, value))));
                }
                _ if !stays => add(Some(Act::Drop(run))),
                Some(Update::By(step)) => add(Some(Act::Shift(run, step))),
                Some(Update::Towards(cap)) => add(Some(Act::Raise(run, cap))),
                None => add(need.map(|run| Act::Shift(run, 0))),
            }
        }
        rest
    }

    pub fn apply(
        &mut self,
        mdd: &mut Mdd,
        set: Set,
        height: usize,
        transfer: TransferId,
        budget: &Budget,
    ) -> Result<Set, Stop> {
        if transfer == DONE || set == EMPTY {
            return Ok(set);
        } else if let Some(known) = self.done.get(&(set, transfer)) {
            return Ok(known);
        }
        budget.tick()?;
        let Link { height: acts_at, act, rest } = self.links[transfer as usize];
        let result = match act {
            _ if height > acts_at => self.shifted(mdd, (set, height), ANY, 0, transfer, budget)?,
            Act::Shift(run, step) => self.shifted(mdd, (set, height), run, step, rest, budget)?,
            Act::Insert((min, max)) => match self.apply(mdd, set, height, rest, budget)? {
                EMPTY => EMPTY,
                child => mdd.node(&[Edge { min, max, child }], budget)?,
            },
            Act::Drop((min, max)) => {
                let mut all = EMPTY;
                for at in mdd.range_between(set, min, max) {
                    let child = self.apply(mdd, mdd.edge(at).child, height - 1, rest, budget)?;
                    all = mdd.apply(SetOp::Union, all, child, budget)?;
                }
                all
            }
            Act::Raise(run, cap) | Act::Lower(run, cap) => {
                let mut all = EMPTY;
                for ((min, max), step) in [((ANY.0, -1), 0), ((0, cap - 1), 1), ((cap, ANY.1), 0)] {
                    let (min, max) = (min.max(run.0), max.min(run.1));
                    let (run, step) =
                        if let Act::Raise(..) = act { ((min, max), step) } else { ((min + step, max + step), -step) };
                    if min <= max {
                        let part = self.shifted(mdd, (set, height), run, step, rest, budget)?;
                        all = mdd.apply(SetOp::Union, all, part, budget)?;
                    }
                }
                all
            }
        };
        self.done.insert((set, transfer), result);
        budget.hold(mdd.bytes() + self.done.bytes())?;
        Ok(result)
    }

    fn shifted(
        &mut self,
        mdd: &mut Mdd,
        (set, height): (Set, usize),
        (min, max): Run,
        step: Value,
        rest: TransferId,
        budget: &Budget,
    ) -> Result<Set, Stop> {
        let mut edges = Edges::new();
        for at in mdd.range_between(set, min, max) {
            let edge = mdd.edge(at).clipped(min, max);
            let child = self.apply(mdd, edge.child, height - 1, rest, budget)?;
            append(&mut edges, Edge { min: edge.min + step, max: edge.max + step, child });
        }
        if mdd.edges(set) == &edges[..] { Ok(set) } else { mdd.node(&edges, budget) }
    }
}

impl Act {
    fn inverse(self) -> Act {
        match self {
            Act::Shift((min, max), step) => Act::Shift((min + step, max + step), -step),
            Act::Raise(run, cap) => Act::Lower(run, cap),
            Act::Lower(run, cap) => Act::Raise(run, cap),
            Act::Drop(run) => Act::Insert(run),
            Act::Insert(run) => Act::Drop(run),
        }
    }
}
