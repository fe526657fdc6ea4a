//! The liveness half of every table, and the one step from a key to its row.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

const FIRST_VERSION: u64 = 1;
/// A longer column is handed over whole, since a copy would double the peak memory of a file with one huge function.
const KEPT_ROWS: usize = 1 << 14;

/// A key without its version, for the links between rows: those are always live, and at half the size fit the cache better.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link<K>(NonZeroU32, PhantomData<K>);

impl<K: Key> Link<K> {
    #[inline]
    pub(super) fn to(key: K) -> Self {
        Self(NonZeroU32::new(key.data().as_ffi() as u32).unwrap_or(NonZeroU32::MAX), PhantomData)
    }

    #[inline]
    pub(super) fn row(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Issues the keys of one table.
#[derive(Clone)]
pub(super) struct Keys<K> {
    live: SlotMap<DefaultKey, ()>,
    /// Added to the version of every key, so that a key of another unit is not live here. Even, as live versions are odd.
    salt: u32,
    /// The key of each slot that has been used more than once; [`Keys::key`] works out the others.
    reissued: Vec<Option<K>>,
}

impl<K: Key> Keys<K> {
    pub(super) fn new(salt: u32) -> Self {
        Self { live: SlotMap::new(), salt: salt << 1, reissued: Vec::new() }
    }

    /// Like [`take_exact`]; the keys issued from now on have a new salt.
    pub(super) fn take_exact(&mut self, salt: u32) -> Self {
        let empty = Self::new(salt);
        if self.live.len() > KEPT_ROWS {
            return std::mem::replace(self, empty);
        }
        let exact = self.clone();
        self.live.clone_from(&empty.live);
        (self.salt, self.reissued) = (empty.salt, empty.reissued);
        exact
    }

    /// A new key and its row, which is a freed one or one past the last.
    #[inline]
    pub(super) fn insert(&mut self) -> (K, usize) {
        if self.live.len() == self.live.capacity() {
            self.grow();
        }
        let bits = self.live.insert(()).data().as_ffi();
        let key = self.salted(bits);
        if bits >> 32 != FIRST_VERSION {
            self.note_reissued(key);
        }
        (key, self.row(key))
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = SlotMap::with_capacity(self.live.len() + growth(self.live.len()));
        larger.clone_from(&self.live);
        self.live = larger;
    }

    #[cold]
    fn note_reissued(&mut self, key: K) {
        self.reissued.resize(self.reissued.len().max(row_of(key) + 1), None);
        self.reissued[row_of(key)] = Some(key);
    }

    /// The key that a link stands for.
    #[inline]
    pub(super) fn key(&self, link: Link<K>) -> K {
        let reissued = self.reissued.get(link.row()).copied().flatten();
        reissued.unwrap_or_else(|| self.salted(FIRST_VERSION << 32 | u64::from(link.0.get())))
    }

    /// The key of a row, unless it is free.
    pub(super) fn live_key(&self, row: usize) -> Option<K> {
        Some(self.key(Link(NonZeroU32::MIN.saturating_add(row as u32), PhantomData))).filter(|&key| self.contains(key))
    }

    #[inline]
    fn salted(&self, bits: u64) -> K {
        KeyData::from_ffi(bits.wrapping_add(u64::from(self.salt) << 32)).into()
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
        None => push(column, entry),
    }
}

/// Adds an entry to the end of a column.
#[inline]
pub(super) fn push<T>(column: &mut Vec<T>, entry: T) {
    if column.len() == column.capacity() {
        grow(column);
    }
    column.push(entry);
}

#[cold]
fn grow<T>(column: &mut Vec<T>) {
    column.reserve_exact(growth(column.len()));
}

/// Columns are read at their exact size and most passes add little, so doubling would nearly double a module's memory.
fn growth(len: usize) -> usize {
    8 + if len < 1 << 12 { len / 16 } else { len / 4 }
}

/// Moves a column's entries into one of their exact size, and leaves its capacity for the next unit.
pub(super) fn take_exact<T>(column: &mut Vec<T>) -> Vec<T> {
    if column.len() > KEPT_ROWS {
        return std::mem::take(column);
    }
    let mut exact = Vec::with_capacity(column.len());
    exact.append(column);
    exact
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
        let mut keys = Keys::<OpId>::new(u32::MAX);
        let made: Vec<_> = (0..3).map(|_| keys.insert()).collect();
        assert_eq!(made.iter().map(|&(_, row)| row).collect::<Vec<_>>(), [0, 1, 2]);
        keys.remove(made[1].0);
        let (reissued, row) = keys.insert();
        assert_eq!(row, 1);
        assert!([made[0].0, reissued, made[2].0].into_iter().all(|key| keys.key(Link::to(key)) == key));
        assert!(!keys.contains(made[1].0));
    }

    #[test]
    fn a_key_of_another_unit_is_not_live() {
        let (mut ours, mut theirs) = (Keys::<OpId>::new(1 << 8), Keys::<OpId>::new(2 << 8));
        ours.insert();
        assert!(!ours.contains(theirs.insert().0));
    }
}
