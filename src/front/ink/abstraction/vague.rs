//! Values that are known only in part.

use super::precision::Blame;
use crate::front::ink::code::PlaceId;
use crate::front::ink::runtime::{LARGEST, Lists, Origins, Value};
use fixedbitset::FixedBitSet;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Some items of lists.
pub type Items = FixedBitSet;
/// The least and the greatest.
pub type Interval = (i64, i64);

pub const ANY_NUMBER: Interval = (-LARGEST, LARGEST);

/// A set of values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Exact(Value),
    Vague(Arc<Vague>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vague {
    pub may_be_void: bool,
    pub bools: [bool; 2],
    pub ints: Option<Interval>,
    /// Any number at all, whole or not.
    pub may_be_a_float: bool,
    pub may_be_a_string: bool,
    pub lists: Option<VagueList>,
    pub targets: BTreeSet<PlaceId>,
    /// What would make it more exact.
    pub blame: Blame,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VagueList {
    pub must: Items,
    pub may: Items,
    /// Whether it never has more than one item, as when it is used for one state out of several.
    pub is_single: bool,
    /// What it remembers if it is empty, if that is known.
    pub origins: Option<Origins>,
}

pub fn items(members: impl IntoIterator<Item = u32>, lists: &Lists) -> Items {
    let mut items = Items::with_capacity(lists.item_count());
    items.extend(members.into_iter().map(|item| item as usize));
    items
}

pub fn members(items: &Items) -> impl DoubleEndedIterator<Item = u32> {
    items.ones().map(|item| item as u32)
}

impl From<Value> for Known {
    fn from(value: Value) -> Known {
        Known::Exact(value)
    }
}

impl From<Vague> for Known {
    fn from(vague: Vague) -> Known {
        Known::Vague(Arc::new(vague))
    }
}

impl Known {
    pub fn vague(&self, lists: &Lists) -> Vague {
        let mut vague = Vague::default();
        match self {
            Known::Vague(own) => return Vague::clone(own),
            Known::Exact(Value::Void | Value::Reference(_)) => vague.may_be_void = true,
            Known::Exact(Value::Bool(holds)) => vague.bools[usize::from(*holds)] = true,
            Known::Exact(Value::Int(number)) => vague.ints = Some((*number, *number)),
            Known::Exact(Value::Float(_)) => vague.may_be_a_float = true,
            Known::Exact(Value::String(_)) => vague.may_be_a_string = true,
            Known::Exact(Value::Target(place)) => vague.targets = [*place].into(),
            Known::Exact(Value::List(list)) => {
                let (must, origins) = (items(list.iter(), lists), Some(list.origins().clone()));
                vague.lists = Some(VagueList { may: must.clone(), must, is_single: list.len() <= 1, origins });
            }
        }
        vague
    }

    pub fn join(&self, other: &Known, lists: &Lists) -> Known {
        if self == other {
            return self.clone();
        }
        let (a, b) = (self.vague(lists), other.vague(lists));
        Known::from(Vague {
            may_be_void: a.may_be_void || b.may_be_void,
            bools: [a.bools[0] || b.bools[0], a.bools[1] || b.bools[1]],
            ints: a.ints.into_iter().chain(b.ints).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
            may_be_a_float: a.may_be_a_float || b.may_be_a_float,
            may_be_a_string: a.may_be_a_string || b.may_be_a_string,
            lists: a.lists.into_iter().chain(b.lists).reduce(|a, b| VagueList {
                must: &a.must & &b.must,
                may: &a.may | &b.may,
                is_single: a.is_single && b.is_single,
                origins: a.origins.filter(|own| Some(own) == b.origins.as_ref()),
            }),
            targets: &a.targets | &b.targets,
            blame: &a.blame | &b.blame,
        })
    }

    /// A set with more in it, of which there are only a few.
    pub fn widened(&self, lists: &Lists) -> Vague {
        let mut vague = self.vague(lists);
        vague.bools = [vague.bools.contains(&true); 2];
        vague.ints = vague.ints.map(|_| ANY_NUMBER);
        if let Some(list) = &mut vague.lists {
            let remembered = list.origins.iter().flatten().flat_map(|&origin| lists.members(origin)).copied();
            list.may = items(lists.all(&lists.origins_of(members(&list.may).chain(remembered))), lists);
            list.must.clear();
        }
        vague
    }

    pub fn targets(&self) -> Vec<PlaceId> {
        match self {
            Known::Exact(Value::Target(place)) => vec![*place],
            Known::Exact(_) => Vec::new(),
            Known::Vague(vague) => vague.targets.iter().copied().collect(),
        }
    }
}

impl Vague {
    pub fn blaming(mut self, blame: &Blame) -> Vague {
        self.blame.extend(blame);
        self
    }

    pub fn is_only_a_list(&self) -> bool {
        let may_be_a_number = self.bools != [false; 2] || self.ints.is_some() || self.may_be_a_float;
        self.lists.is_some()
            && !(may_be_a_number || self.may_be_void || self.may_be_a_string)
            && self.targets.is_empty()
    }
}
