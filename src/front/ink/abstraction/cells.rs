//! The engine's variables, and how a tracked slot is kept in them.
//!
//! A whole number within its window is kept as itself, and the values next to the window stand for all beyond it. Any other
//! value is given a number above [`OTHER`].

use super::liveness::Liveness;
use super::precision::{Knob, Knowledge, Precision, Tracking};
use super::slots::Slot;
use super::vague::{Known, Vague, members};
use crate::front::ink::code::Code;
use crate::front::ink::runtime::{Item, Lists, Value};
use crate::model::program::VarId;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

/// In any variable: all that is known is the slot's summary.
pub const OTHER: i64 = 1 << 50;

pub struct Cells {
    /// The slot of each variable, and its item if that is spread.
    pub owners: IndexSet<(Slot, Option<Item>)>,
    pub slots: HashMap<Slot, Kept>,
}

pub struct Kept {
    pub tracking: Tracking,
    pub variables: Vec<VarId>,
    others: IndexSet<Known>,
}

impl Cells {
    /// The variables are in the order of the text. Those for one item of a list sit together, since a thing that is in one
    /// list is seldom in another.
    pub fn new(precision: &Precision, liveness: &Liveness, knowledge: &Knowledge, code: &Code) -> Cells {
        let mut slots = HashMap::new();
        let mut groups = IndexMap::<Result<Item, Slot>, Vec<(Slot, Option<Item>)>>::new();
        for &slot in &liveness.slots {
            let Some(&(mut tracking)) = precision.tracked.get(&slot) else { continue };
            let summary = knowledge.summary(slot, code).vague(&code.lists);
            tracking.is_spread &= summary.is_only_a_list();
            let mut items = match slot {
                Slot::Global(global) if tracking.is_spread => {
                    Vec::from_iter(members(&knowledge.universes[global.index()]))
                }
                _ => Vec::new(),
            };
            items.sort_by_key(|&item| code.lists.origin(item));
            tracking.is_spread &= !items.is_empty();
            items.into_iter().for_each(|item| groups.entry(Ok(item)).or_default().push((slot, Some(item))));
            if !tracking.is_spread {
                groups.insert(Err(slot), vec![(slot, None)]);
            }
            slots.insert(slot, Kept { tracking, variables: Vec::new(), others: IndexSet::new() });
        }
        let owners: IndexSet<_> = groups.into_values().flatten().collect();
        for (var, (slot, _)) in owners.iter().enumerate() {
            slots.entry(*slot).and_modify(|kept: &mut Kept| kept.variables.push(var));
        }
        Cells { owners, slots }
    }

    pub fn of_item(&self, slot: Slot, item: Item) -> Option<VarId> {
        self.owners.get_index_of(&(slot, Some(item)))
    }
}

impl Kept {
    /// A value that is vague, or one too many, is kept only by its kind.
    pub fn encode(&mut self, slot: Slot, mut value: Known, lists: &Lists) -> i64 {
        let is_kept = self.others.len() < self.tracking.variety || self.others.contains(&value);
        match value {
            Known::Exact(Value::Int(number)) => {
                return number.clamp(self.tracking.window.0 - 1, self.tracking.window.1 + 1);
            }
            Known::Exact(Value::Void | Value::Bool(_) | Value::Target(_)) => {}
            Known::Exact(_) if is_kept => {}
            _ => value = Vague { blame: [Knob::Slot(slot)].into(), ..value.widened(lists) }.into(),
        }
        OTHER + 1 + self.others.insert_full(value).0 as i64
    }

    /// For a number above [`OTHER`].
    pub fn decode(&self, number: i64) -> Known {
        self.others[(number - OTHER - 1) as usize].clone()
    }
}
