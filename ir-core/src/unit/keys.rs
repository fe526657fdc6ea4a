//! The keys of a table, and the rows that they stand for.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use slotmap::{Key, SlotMap};

/// A longer column is handed over whole, since a copy would double the peak memory of a file with one huge function.
const KEPT_ROWS: usize = 1 << 14;

/// A row of the table whose keys are `K`. Rows refer to each other this way, which needs no look-up and half the room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link<K>(NonZeroU32, PhantomData<K>);

impl<K> Link<K> {
    #[inline]
    pub(super) fn at(row: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(row as u32), PhantomData)
    }

    #[inline]
    pub(super) fn row(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Issues the keys of one table. A new key always gets a new row, after the last, so each column is simply pushed to.
#[derive(Clone, Default)]
pub(super) struct Keys<K: Key> {
    live: SlotMap<K, Link<K>>,
    /// The key that each row was made for, live or not.
    by_row: Vec<K>,
}

impl<K: Key> Keys<K> {
    #[inline]
    pub(super) fn insert(&mut self) -> Link<K> {
        let link = Link::at(self.by_row.len());
        self.by_row.push(self.live.insert(link));
        link
    }

    pub(super) fn remove(&mut self, key: K) {
        self.live.remove(key);
    }

    #[inline]
    pub(super) fn contains(&self, key: K) -> bool {
        self.live.contains_key(key)
    }

    /// How many are live.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.live.len()
    }

    #[inline]
    pub(super) fn key(&self, link: Link<K>) -> K {
        self.by_row[link.row()]
    }

    #[inline]
    pub(super) fn link(&self, key: K) -> Link<K> {
        *self.live.get(key).expect("the id was erased, or belongs to another unit")
    }

    #[inline]
    pub(super) fn row(&self, key: K) -> usize {
        self.link(key).row()
    }

    pub(super) fn take_fitted(&mut self) -> Self {
        Self { live: std::mem::take(&mut self.live), by_row: take_fitted(&mut self.by_row) }
    }
}

/// Moves a column's entries into one with room for a few more, and leaves its capacity for the next unit.
pub(super) fn take_fitted<T>(column: &mut Vec<T>) -> Vec<T> {
    if column.len() > KEPT_ROWS {
        return std::mem::take(column);
    }
    let mut fitted = Vec::with_capacity(column.len() + column.len() / 4);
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
    fn an_erased_key_stays_dead_and_its_row_is_not_reused() {
        let mut keys = Keys::<OpId>::default();
        let links = [(); 3].map(|()| keys.insert());
        keys.remove(keys.key(links[1]));
        let added = keys.insert();
        assert_eq!((keys.row(keys.key(added)), keys.len()), (3, 3));
        assert_eq!(links.map(|link| keys.contains(keys.key(link))), [true, false, true]);
    }
}
