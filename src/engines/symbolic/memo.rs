//! A table of results that grows in small pieces. One large table would stop everything for a second each time that
//! it was copied, with no look at the clock, and need twice its room meanwhile.

use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::{BuildHasher, Hash};

const SHARDS: usize = 32;

pub struct Shards<T> {
    tables: [HashTable<T>; SHARDS],
    hasher: DefaultHashBuilder,
    bytes: usize,
}

/// A map.
pub type Memo<K, V> = Shards<(K, V)>;

impl<T> Default for Shards<T> {
    fn default() -> Self {
        Shards { tables: std::array::from_fn(|_| HashTable::new()), hasher: DefaultHashBuilder::default(), bytes: 0 }
    }
}

/// By bits that a table uses neither for its buckets nor for its tags.
fn shard(hash: u64) -> usize {
    (hash >> 48) as usize % SHARDS
}

impl<T> Shards<T> {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn hasher(&self) -> &DefaultHashBuilder {
        &self.hasher
    }

    #[inline]
    pub fn find(&self, hash: u64, is_it: impl FnMut(&T) -> bool) -> Option<&T> {
        self.tables[shard(hash)].find(hash, is_it)
    }

    /// It does not look whether the item is there already.
    #[inline]
    pub fn add(&mut self, hash: u64, item: T, rehash: impl Fn(&DefaultHashBuilder, &T) -> u64) {
        let table = &mut self.tables[shard(hash)];
        if table.len() == table.capacity() {
            self.bytes -= table.allocation_size();
            table.reserve(1, |item| rehash(&self.hasher, item));
            self.bytes += table.allocation_size();
        }
        table.insert_unique(hash, item, |item| rehash(&self.hasher, item));
    }
}

impl<K: Hash + Eq, V: Copy> Memo<K, V> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        self.find(self.hasher.hash_one(key), |(own, _)| own == key).map(|(_, value)| *value)
    }

    /// A key that is there already must have this value.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        self.add(self.hasher.hash_one(&key), (key, value), |hasher, (key, _)| hasher.hash_one(key));
    }
}
