//! A concurrent table that gives equal values one id.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;

use dashmap::DashMap;
use foldhash::fast::{FixedState, RandomState};

const RECENT_SLOTS: usize = 4096;
const SHARDS: usize = 32;

thread_local! {
    /// The row last found for each hash, in whichever table, with more of the hash. An entry is only a guess that is
    /// checked against the row itself, so tables and contexts can share the cache and nothing has to clear it.
    static RECENT: [Cell<(u32, u32)>; RECENT_SLOTS] = const { [const { Cell::new((0, 0)) }; RECENT_SLOTS] };
}

/// Ids count from one in order of arrival, which depends on scheduling: never order output by them.
pub(crate) struct Interner<T> {
    /// Hash to row. Values whose hashes collide take the next free hash.
    rows_by_hash: DashMap<u64, u32, FixedState>,
    rows: boxcar::Vec<T>,
    hasher: RandomState,
}

impl<T: PartialEq> Interner<T> {
    pub(crate) fn new() -> Self {
        Self {
            rows_by_hash: DashMap::with_hasher_and_shard_amount(FixedState::default(), SHARDS),
            rows: boxcar::Vec::new(),
            hasher: RandomState::default(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: NonZeroU32) -> &T {
        &self.rows[id.get() as usize - 1]
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.count()
    }

    /// The id of the row that `matches` the key, which `make` turns into a new row if there is none. `matches` must
    /// agree with comparing that row.
    pub(crate) fn intern<K: Hash>(
        &self,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> NonZeroU32 {
        let hash = self.hasher.hash_one(&key);
        let row = self.find(hash, &|row| matches(row, &key)).unwrap_or_else(|| self.add(hash, make(key)));
        NonZeroU32::MIN.saturating_add(row)
    }

    /// The row for `hash`, if it is the one that `matches`. One whose hash collided is left for [`Interner::add`] to
    /// find.
    fn find(&self, hash: u64, matches: &dyn Fn(&T) -> bool) -> Option<u32> {
        let (slot, tag) = (hash as usize % RECENT_SLOTS, (hash >> 32) as u32);
        let is_wanted = |&row: &u32| self.rows.get(row as usize).is_some_and(matches);
        let (row, recent_tag) = RECENT.with(|recent| recent[slot].get());
        if recent_tag == tag && is_wanted(&row) {
            return Some(row);
        }
        let row = self.rows_by_hash.get(&hash).map(|row| *row).filter(is_wanted)?;
        RECENT.with(|recent| recent[slot].set((row, tag)));
        Some(row)
    }

    fn add(&self, mut hash: u64, value: T) -> u32 {
        loop {
            match self.rows_by_hash.entry(hash) {
                dashmap::Entry::Occupied(taken) if self.rows[*taken.get() as usize] == value => return *taken.get(),
                dashmap::Entry::Occupied(_) => hash = hash.wrapping_add(1),
                dashmap::Entry::Vacant(free) => return *free.insert(self.rows.push(value) as u32),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    #[test]
    fn threads_agree_on_ids() {
        let table = Interner::new();
        let intern = |n: u32| table.intern(n % 100, |a, b| a == b, |n| n);
        let ids: Vec<_> = (0..10_000).into_par_iter().map(intern).collect();
        assert_eq!(table.len(), 100);
        assert!(ids.iter().zip(0..).all(|(&id, n)| *table.get(id) == n % 100));
    }

    #[test]
    fn colliding_hashes_keep_values_apart() {
        let table = Interner::new();
        let intern = |n: u32| table.intern((), |row, ()| *row == n, |()| n);
        assert_ne!(intern(1), intern(2));
        assert_eq!(*table.get(intern(1)), 1);
        assert_eq!(table.len(), 2);
    }
}
