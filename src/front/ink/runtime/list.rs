//! Ink's lists, which are sets of named numbers.

use smallvec::SmallVec;

/// Items are numbered in the order that they print: by value, and then by the name of their list.
pub type Item = u32;
/// The numbers of some `LIST`s, in order.
pub type Origins = SmallVec<[u32; 4]>;

/// All that the `LIST`s of a story declare.
#[derive(Debug, Default)]
pub struct Lists {
    names: Vec<String>,
    /// The items of each list.
    members: Vec<Vec<Item>>,
    /// For each item: its value, its list and its name.
    items: Vec<(i64, u32, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct List {
    /// By value. Those with the same value are in the order that they were added, which `LIST_MIN` can tell.
    items: SmallVec<[Item; 6]>,
    /// The lists of its items; if it has none, those that it remembers.
    origins: Origins,
}

impl Lists {
    pub fn new(lists: Vec<(String, Vec<(String, i64)>)>) -> Lists {
        let (names, declared): (Vec<String>, Vec<_>) = lists.into_iter().unzip();
        let mut items = Vec::new();
        for (list, members) in declared.into_iter().enumerate() {
            items.extend(members.into_iter().map(|(name, value)| (value, list as u32, name)));
        }
        items.sort_by_cached_key(|(value, list, _)| (*value, names[*list as usize].to_lowercase()));
        let mut members = vec![Vec::new(); names.len()];
        items.iter().enumerate().for_each(|(item, own)| members[own.1 as usize].push(item as Item));
        Lists { names, members, items }
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn members(&self, list: u32) -> &[Item] {
        &self.members[list as usize]
    }

    pub fn value(&self, item: Item) -> i64 {
        self.items[item as usize].0
    }

    pub fn origin(&self, item: Item) -> u32 {
        self.items[item as usize].1
    }

    pub fn name(&self, item: Item) -> &str {
        &self.items[item as usize].2
    }

    pub fn full_name(&self, item: Item) -> String {
        format!("{}.{}", self.names[self.origin(item) as usize], self.name(item))
    }

    pub fn with_value(&self, list: u32, value: i64) -> Option<Item> {
        let members = self.members(list);
        let first = members.get(members.partition_point(|&item| self.value(item) < value));
        first.copied().filter(|&item| self.value(item) == value)
    }

    pub fn origins_of(&self, items: impl IntoIterator<Item = Item>) -> Origins {
        let mut origins = Origins::new();
        for origin in items.into_iter().map(|item| self.origin(item)) {
            if let Err(at) = origins.binary_search(&origin) {
                origins.insert(at, origin);
            }
        }
        origins
    }

    /// The list of some different items.
    pub fn of(&self, items: impl IntoIterator<Item = Item>) -> List {
        let mut items = SmallVec::from_iter(items);
        items.sort_by_key(|&item| self.value(item));
        List { origins: self.origins_of(items.iter().copied()), items }
    }

    /// The same, but if there are none it remembers the origins of `source`.
    pub fn taken_from(&self, source: &List, items: impl IntoIterator<Item = Item>) -> List {
        let list = self.of(items);
        if list.is_empty() { List::empty(source.origins.clone()) } else { list }
    }

    pub fn all(&self, origins: &[u32]) -> impl Iterator<Item = Item> {
        origins.iter().flat_map(|&list| self.members(list)).copied()
    }
}

impl List {
    pub fn empty(origins: Origins) -> List {
        List { items: SmallVec::new(), origins }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    pub fn iter(&self) -> impl Iterator<Item = Item> {
        self.items.iter().copied()
    }

    /// In the order that they print.
    pub fn items(&self) -> SmallVec<[Item; 6]> {
        let mut items = self.items.clone();
        items.sort_unstable();
        items
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn has(&self, item: Item) -> bool {
        self.items.contains(&item)
    }

    pub fn least(&self) -> Option<Item> {
        self.items.first().copied()
    }

    pub fn greatest(&self, lists: &Lists) -> Option<Item> {
        let value = lists.value(*self.items.last()?);
        self.iter().find(|&item| lists.value(item) == value)
    }

    /// The least value and the greatest.
    pub fn bounds(&self, lists: &Lists) -> Option<(i64, i64)> {
        Some((lists.value(*self.items.first()?), lists.value(*self.items.last()?)))
    }
}
