//! The liveness half of every table, and the one step from a key to its row.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

const FIRST_VERSION: u64 = 1;
/// A longer column is handed over whole, since a copy would double the peak memory of a file with one huge function.
const KEPT_ROWS: usize = 1 << 14;
/// What a pass adds to a function does not shrink with its length.
const FEW_ROWS: usize = 8;

/// A key without its version, for the links between rows: those are always live, and at half the size fit the cache better.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link<K>(NonZeroU32, PhantomData<K>);

impl<K: Key> Link<K> {
    #[inline]
    pub(super) fn to(key: K) -> Self {
        Self(NonZeroU32::new(key.data().as_ffi() as u32).unwrap_or(NonZeroU32::MAX), PhantomData)
    }

    #[inline]
    pub(super) fn at(row: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(row as u32), PhantomData)
    }

    /// The link to the row before `row`, if there is one.
    #[inline(always)]
    pub(super) fn before(row: usize) -> Option<Self> {
        NonZeroU32::new(row as u32).map(|slot| Self(slot, PhantomData))
    }

    #[inline]
    pub(super) fn row(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Issues the keys of one table.
///
/// Until a row is freed, the keys are those that a new slot map would issue, and follow from a count. Most units never
/// free one, so the slot map is only made when one does.
#[derive(Clone)]
pub(super) struct Keys<K> {
    /// How many are live.
    len: u32,
    /// Added to the version of every key, so that a key of another unit is not live here. Even, as live versions are odd.
    salt: u32,
    slots: Option<Box<Slots<K>>>,
}

#[derive(Clone)]
struct Slots<K> {
    live: SlotMap<DefaultKey, ()>,
    /// The key of each slot that has been used more than once; [`Keys::key`] works out the others.
    reissued: Vec<Option<K>>,
}

impl<K: Key> Keys<K> {
    pub(super) fn new(salt: u32) -> Self {
        Self { len: 0, salt: salt << 1, slots: None }
    }

    /// A new row, which is a freed one or one past the last.
    #[inline(always)]
    pub(super) fn insert(&mut self) -> Link<K> {
        self.len += 1;
        NonZeroU32::new(self.len)
            .filter(|_| self.slots.is_none())
            .map_or_else(|| self.insert_slot(), |last| Link(last, PhantomData))
    }

    /// Whether no row has ever been freed.
    #[inline(always)]
    pub(super) fn is_dense(&self) -> bool {
        self.slots.is_none()
    }

    /// Adds `count` rows to a dense table, and returns the first.
    #[inline(always)]
    pub(super) fn extend(&mut self, count: usize) -> Link<K> {
        debug_assert!(self.is_dense());
        self.len += count as u32;
        Link::at(self.len as usize - count)
    }

    /// The key that a row has until it is freed.
    #[inline(always)]
    pub(super) fn first_key(&self, row: usize) -> K {
        self.salted(FIRST_VERSION << 32 | u64::from(row as u32 + 1))
    }

    #[inline(never)]
    fn insert_slot(&mut self) -> Link<K> {
        let bits = self.slots().live.insert(()).data().as_ffi();
        let key = self.salted(bits);
        if bits >> 32 != FIRST_VERSION {
            let reissued = &mut self.slots().reissued;
            reissued.resize(reissued.len().max(row_of(key) + 1), None);
            reissued[row_of(key)] = Some(key);
        }
        Link::to(key)
    }

    fn slots(&mut self) -> &mut Slots<K> {
        self.slots.get_or_insert_with(|| {
            let mut live = SlotMap::with_capacity(self.len as usize + growth(self.len as usize));
            (0..self.len).for_each(|_| _ = live.insert(()));
            Box::new(Slots { live, reissued: Vec::new() })
        })
    }

    /// The key that a link stands for.
    #[inline(always)]
    pub(super) fn key(&self, link: Link<K>) -> K {
        let reissued = self.slots.as_ref().and_then(|slots| *slots.reissued.get(link.row())?);
        reissued.unwrap_or_else(|| self.first_key(link.row()))
    }

    #[inline]
    fn salted(&self, bits: u64) -> K {
        KeyData::from_ffi(bits.wrapping_add(u64::from(self.salt) << 32)).into()
    }

    pub(super) fn remove(&mut self, key: K) {
        let key = self.unsalted(key);
        self.len -= u32::from(self.slots().live.remove(key).is_some());
    }

    #[inline]
    pub(super) fn contains(&self, key: K) -> bool {
        match &self.slots {
            Some(slots) => slots.live.contains_key(self.unsalted(key)),
            None => row_of(key) < self.len() && self.key(Link::to(key)) == key,
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(super) fn link(&self, key: K) -> Link<K> {
        debug_assert!(self.contains(key), "{key:?} was erased or belongs to another unit");
        Link::to(key)
    }

    #[inline(always)]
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
    (key.data().as_ffi() as u32 as usize).wrapping_sub(1)
}

/// Sets a column's entry for a row that [`Keys::insert`] returned.
#[inline(always)]
pub(super) fn put<T>(column: &mut Vec<T>, row: usize, entry: T) {
    if row < column.len() { column[row] = entry } else { push(column, entry) }
}

/// Adds an entry to the end of a column.
#[inline(always)]
pub(super) fn push<T>(column: &mut Vec<T>, entry: T) {
    // After a loop, unlike an `if`, the compiler knows that there is room.
    while column.len() == column.capacity() {
        grow(column);
    }
    column.push(entry);
}

#[cold]
#[inline(never)]
fn grow<T>(column: &mut Vec<T>) {
    column.reserve_exact(growth(column.len()));
}

/// Most passes add little, so doubling would nearly double a module's memory.
fn growth(len: usize) -> usize {
    16 + len / if len < 1 << 12 { 8 } else { 4 }
}

/// Moves a column's entries into one with room for a few more and for one more in each `per_spare`, and leaves its
/// capacity for the next unit.
pub(super) fn take_fitted<T>(column: &mut Vec<T>, per_spare: usize) -> Vec<T> {
    if column.len() > KEPT_ROWS {
        return std::mem::take(column);
    }
    let mut fitted = Vec::with_capacity(column.len() + column.len() / per_spare + (column.len() / 8).min(FEW_ROWS));
    fitted.append(column);
    fitted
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

    #[inline(always)]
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
        let links: Vec<_> = (0..3).map(|_| keys.insert()).collect();
        assert_eq!(links.iter().map(|link| link.row()).collect::<Vec<_>>(), [0, 1, 2]);
        let made: Vec<_> = links.iter().map(|&link| keys.key(link)).collect();
        assert!(made.iter().all(|&key| keys.contains(key)));
        keys.remove(made[1]);
        let reused = keys.insert();
        assert_eq!((reused.row(), keys.len()), (1, 3));
        assert!([made[0], keys.key(reused), made[2]].into_iter().all(|key| keys.contains(key)));
        assert!(!keys.contains(made[1]));
    }

    #[test]
    fn a_key_of_another_unit_is_not_live() {
        let (mut ours, mut theirs) = (Keys::<OpId>::new(1 << 8), Keys::<OpId>::new(2 << 8));
        ours.insert();
        let link = theirs.insert();
        assert!(!ours.contains(theirs.key(link)));
    }
}
