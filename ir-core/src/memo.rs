//! An index of bounded size, for finding ops that were read or written before.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

/// More than this would crowd the rest of a thread's data out of its cache.
const MOST_BYTES: usize = 1 << 20;
const FIRST_SLOTS: usize = 256;
const RECENT_SLOTS: usize = 1024;
const FIELD_BITS: u32 = MOST_BYTES.ilog2() + 1;

/// Numbers up to [`MOST_BYTES`] under keys of bytes.
///
/// A look-up is mostly spent waiting for memory. One word leads both to the key and, through the number, to whatever the
/// caller keeps for it, so those two waits overlap.
#[derive(Default)]
pub(crate) struct Memo {
    /// Open addressing, at most half full.
    slots: Vec<Slot>,
    len: usize,
    /// Copies of the slots that were found last. Those lie thinly in the table, and would keep leaving the cache.
    recent: Vec<Cell<Slot>>,
    /// Each key, after two bytes of its length.
    keys: Vec<u8>,
}

/// From the top: part of the key's hash, the number, and where the key starts. Zero if it is free.
#[derive(Clone, Copy, Default, PartialEq)]
struct Slot(u64);

impl Slot {
    #[inline(always)]
    fn hash(self) -> usize {
        (self.0 >> (2 * FIELD_BITS)) as usize
    }

    #[inline(always)]
    fn number(self) -> usize {
        (self.0 >> FIELD_BITS) as usize % (1 << FIELD_BITS)
    }

    #[inline(always)]
    fn key_start(self) -> usize {
        self.0 as usize % (1 << FIELD_BITS)
    }
}

#[inline(always)]
fn hash(key: &[u8]) -> usize {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(key);
    Slot(hasher.finish()).hash()
}

/// Makes room for `len` more items in a store of at most [`MOST_BYTES`], or says that it is full. It grows in few steps,
/// since each leaves a hole in the heap.
pub(crate) fn reserve<T>(store: &mut Vec<T>, len: usize) -> bool {
    let steps = [MOST_BYTES / 32, MOST_BYTES].map(|bytes| bytes / size_of::<T>());
    let room = steps.into_iter().find(|&room| store.len() + len <= room);
    room.inspect(|room| store.reserve_exact(room - store.len())).is_some()
}

impl Memo {
    #[inline(always)]
    pub(crate) fn find(&self, key: &[u8]) -> Option<usize> {
        let hash = hash(key);
        let recent = self.recent.get(hash % RECENT_SLOTS)?;
        let (mut slot, mut index) = (recent.get(), hash);
        while slot.hash() != hash || !self.holds(slot, key) {
            slot = Some(self.slots[index & (self.slots.len() - 1)]).filter(|&slot| slot != Slot::default())?;
            index += 1;
        }
        recent.set(slot);
        Some(slot.number())
    }

    /// Where to look follows from the slot alone, so all lines of the stored key are asked for at once.
    #[inline(always)]
    fn holds(&self, slot: Slot, key: &[u8]) -> bool {
        let (before, stored) = self.keys.split_at(slot.key_start());
        before.last_chunk().is_some_and(|&len| usize::from(u16::from_le_bytes(len)) == key.len())
            & stored.starts_with(key)
    }

    /// Whether there is room for `key`, which [`Memo::insert`] needs.
    pub(crate) fn reserve(&mut self, key: &[u8]) -> bool {
        key.len() <= u16::MAX.into() && reserve(&mut self.keys, key.len() + 2)
    }

    pub(crate) fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.recent.fill(Cell::default());
        self.keys.clear();
        self.len = 0;
    }

    /// Adds a key that is not there yet.
    pub(crate) fn insert(&mut self, key: &[u8], number: usize) {
        self.keys.extend_from_slice(&(key.len() as u16).to_le_bytes());
        let start = self.keys.len();
        self.keys.extend_from_slice(key);
        assert!(self.keys.len().max(number) <= MOST_BYTES);
        self.len += 1;
        if 2 * self.len > self.slots.len() {
            self.recent.resize(RECENT_SLOTS, Cell::default());
            let more = vec![Slot::default(); (4 * self.slots.len()).max(FIRST_SLOTS)];
            let taken = std::mem::replace(&mut self.slots, more).into_iter().filter(|&slot| slot != Slot::default());
            taken.for_each(|slot| self.place(slot));
        }
        self.place(Slot(((hash(key) as u64) << FIELD_BITS | number as u64) << FIELD_BITS | start as u64));
    }

    fn place(&mut self, slot: Slot) {
        let (mask, mut index) = (self.slots.len() - 1, slot.hash());
        while self.slots[index & mask] != Slot::default() {
            index += 1;
        }
        self.slots[index & mask] = slot;
    }
}

/// The position of `value` in `values`, if it is there exactly once.
pub(crate) fn only_position<T: PartialEq>(values: &[T], value: &T) -> Option<usize> {
    values.iter().position(|other| other == value).filter(|&first| !values[first + 1..].contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_what_was_inserted_since_it_was_last_full() {
        let (mut memo, key) = (Memo::default(), |number: usize| "7".repeat(number % 99) + &format!(":{number}"));
        let (count, mut first_kept) = (30_000, 0);
        for number in 0..count {
            if !memo.reserve(key(number).as_bytes()) {
                memo.clear();
                first_kept = number;
            }
            memo.insert(key(number).as_bytes(), number);
        }
        assert_ne!(first_kept, 0);
        for number in 0..count + 100 {
            assert_eq!(memo.find(key(number).as_bytes()), (first_kept..count).contains(&number).then_some(number));
        }
    }
}
