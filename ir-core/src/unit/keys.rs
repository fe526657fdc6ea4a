//! The liveness half of every table, and the one step from a key to its row.

use std::marker::PhantomData;

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

/// Issues the keys of one table.
#[derive(Clone)]
pub(super) struct Keys<K> {
    live: SlotMap<DefaultKey, ()>,
    /// Added to the version of every key, so that a key of another unit is not live here. Even, as live versions are odd.
    salt: u32,
    key: PhantomData<K>,
}

impl<K: Key> Keys<K> {
    pub(super) fn new(salt: u32, capacity: usize) -> Self {
        Self { live: SlotMap::with_capacity(capacity), salt: salt << 1, key: PhantomData }
    }

    /// A new key and its row, which is a freed one or one past the last.
    #[inline]
    pub(super) fn insert(&mut self) -> (K, usize) {
        let bits = self.live.insert(()).data().as_ffi().wrapping_add(u64::from(self.salt) << 32);
        let key = KeyData::from_ffi(bits).into();
        (key, self.row(key))
    }

    pub(super) fn remove(&mut self, key: K) {
        self.live.remove(self.unsalted(key));
    }

    #[inline]
    pub(super) fn contains(&self, key: K) -> bool {
        self.live.contains_key(self.unsalted(key))
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.live.len()
    }

    #[inline]
    pub(super) fn row(&self, key: K) -> usize {
        debug_assert!(self.contains(key), "{key:?} was erased or belongs to another unit");
        row_of(key)
    }

    #[inline]
    fn unsalted(&self, key: K) -> DefaultKey {
        KeyData::from_ffi(key.data().as_ffi().wrapping_sub(u64::from(self.salt) << 32)).into()
    }
}

/// A key's low half is its slot, and slot zero is the slot map's sentinel.
#[inline]
pub(crate) fn row_of(key: impl Key) -> usize {
    key.data().as_ffi() as u32 as usize - 1
}

/// Sets a column's entry for a row that [`Keys::insert`] returned.
#[inline]
pub(super) fn put<T>(column: &mut Vec<T>, row: usize, entry: T) {
    match column.get_mut(row) {
        Some(freed) => *freed = entry,
        None => column.push(entry),
    }
}

/// A run of entries in a pool.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    pub(super) fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::OpId;

    #[test]
    fn rows_are_dense_and_reused() {
        let mut keys = Keys::<OpId>::new(u32::MAX, 0);
        let made: Vec<_> = (0..3).map(|_| keys.insert()).collect();
        assert_eq!(made.iter().map(|&(_, row)| row).collect::<Vec<_>>(), [0, 1, 2]);
        keys.remove(made[1].0);
        assert_eq!(keys.insert().1, 1);
        assert!(!keys.contains(made[1].0));
    }

    #[test]
    fn a_key_of_another_unit_is_not_live() {
        let (mut ours, mut theirs) = (Keys::<OpId>::new(1 << 8, 0), Keys::<OpId>::new(2 << 8, 0));
        ours.insert();
        assert!(!ours.contains(theirs.insert().0));
    }
}
