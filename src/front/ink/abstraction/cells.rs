//! The engine's variables, and how a tracked slot is kept in them.
//!
//! A whole number within its window is kept as itself, and the values next to the window stand for all beyond it. Any other
//! value is given a number above [`OTHER`].

use super::liveness::Liveness;
use super::precision::{Knowledge, Precision, Tracking};
use super::slots::Slot;
use super::vague::members;
use crate::front::ink::code::Code;
use crate::front::ink::runtime::{Item, Value};
use crate::model::program::VarId;
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::ops::Range;

/// In any variable: all that is known is the slot's summary.
pub const OTHER: i64 = 1 << 50;

pub struct Cells {
    /// The slot of each variable, and its item if that is spread.
    pub owners: Vec<(Slot, Option<Item>)>,
    pub slots: HashMap<Slot, Kept>,
    /// The variables of each slot, by its number in [`Liveness::slots`].
    pub by_number: Vec<Range<VarId>>,
}

pub struct Kept {
    pub tracking: Tracking,
    pub variables: Range<VarId>,
    others: IndexSet<Value>,
}

impl Cells {
    pub fn new(precision: &Precision, liveness: &Liveness, knowledge: &Knowledge, code: &Code) -> Cells {
        let mut cells = Cells { owners: Vec::new(), slots: HashMap::new(), by_number: vec![0..0; liveness.slots.len()] };
        let mut order = Vec::from_iter(liveness.slots.iter().copied().enumerate());
        match std::env::var("ORDER").as_deref() {
            Ok("rev") => order.reverse(),
            Ok("gtop") => order.sort_by_key(|(_, slot)| !matches!(slot, Slot::Global(_) | Slot::Age(_))),
            Ok("gbot") => order.sort_by_key(|(_, slot)| matches!(slot, Slot::Global(_) | Slot::Age(_))),
            _ => {}
        }
        for (number, slot) in order {
            let Some(&(mut tracking)) = precision.tracked.get(&slot) else { continue };
            let (first, summary) = (cells.owners.len(), knowledge.summary(slot, code).vague(&code.lists));
            tracking.is_spread &= summary.is_only_a_list();
            match summary.lists.filter(|_| tracking.is_spread) {
                Some(list) => cells.owners.extend(members(&list.may).map(|item| (slot, Some(item)))),
                None => cells.owners.push((slot, None)),
            }
            cells.by_number[number] = first..cells.owners.len();
            cells.slots.insert(slot, Kept { tracking, variables: first..cells.owners.len(), others: IndexSet::new() });
        }
        cells
    }

    pub fn of_item(&self, slot: Slot, item: Item) -> Option<VarId> {
        let variables = self.slots.get(&slot)?.variables.clone();
        self.owners[variables.clone()].binary_search(&(slot, Some(item))).ok().map(|at| variables.start + at)
    }
}

impl Kept {
    pub fn encode(&mut self, value: &Value) -> i64 {
        match value {
            Value::Int(number) => (*number).clamp(self.tracking.window.0 - 1, self.tracking.window.1 + 1),
            _ if self.others.len() >= self.tracking.variety && !self.others.contains(value) => OTHER,
            _ => OTHER + 1 + self.others.insert_full(value.clone()).0 as i64,
        }
    }

    /// For a number above [`OTHER`].
    pub fn decode(&self, number: i64) -> Value {
        self.others[(number - OTHER - 1) as usize].clone()
    }
}
