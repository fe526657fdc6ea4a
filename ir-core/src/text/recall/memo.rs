//! An index of bounded size, for finding ops that were read or written before.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use wide::u8x32;

/// More than this would crowd the rest of a thread's data out of its cache.
const MOST_BYTES: usize = 1 << 20;
const FIRST_SLOTS: usize = 256;
const RECENT_SLOTS: usize = 1024;
const NUMBER_BITS: u32 = MOST_BYTES.ilog2() + 1;
const START_BITS: u32 = (MOST_BYTES / size_of::<Chunk>()).ilog2();
const LEN_BITS: u32 = 6;
/// The most chunks in a key.
pub(super) const LONGEST_KEY: usize = (1 << LEN_BITS) - 1;

/// Keys are padded to a whole number of these, so that hashing and comparing them takes no branch on the exact length.
pub(super) type Chunk = [u8; 32];

/// Numbers up to [`MOST_BYTES`] under keys of one to [`LONGEST_KEY`] chunks.
///
/// A look-up is mostly spent waiting for memory. One word leads both to the key and, through the number, to whatever
/// the caller keeps for it, so those two waits overlap.
#[derive(Default)]
pub(super) struct Memo {
    /// Open addressing, at most half full.
    slots: Vec<Slot>,
    len: usize,
    /// Copies of the slots that were found last. Those lie thinly in the table, and would keep leaving the cache.
    recent: Vec<Cell<Slot>>,
    keys: Vec<u8x32>,
}

/// From the top: the key's [`tag`], where the key starts, and the number. Zero if it is free.
#[derive(Clone, Copy, Default, PartialEq)]
struct Slot(u64);

impl Slot {
    #[inline(always)]
    fn tag(self) -> usize {
        (self.0 >> (START_BITS + NUMBER_BITS)) as usize
    }

    #[inline(always)]
    fn key_start(self) -> usize {
        (self.0 >> NUMBER_BITS) as usize % (1 << START_BITS)
    }

    #[inline(always)]
    fn number(self) -> usize {
        self.0 as usize % (1 << NUMBER_BITS)
    }
}

/// The length of a key, above part of its hash.
#[inline(always)]
fn tag(key: &[Chunk]) -> usize {
    const HASH_BITS: u32 = u64::BITS - LEN_BITS - START_BITS - NUMBER_BITS;
    let mut hasher = FixedState::default().build_hasher();
    for chunk in key {
        chunk.as_chunks().0.iter().for_each(|&half| hasher.write_u128(u128::from_ne_bytes(half)));
    }
    key.len() << HASH_BITS | (hasher.finish() >> (u64::BITS - HASH_BITS)) as usize
}

/// Makes room for `len` more items in a store of at most [`MOST_BYTES`], or says that it is full. It grows in few
/// steps, since each leaves a hole in the heap.
pub(super) fn reserve<T>(store: &mut Vec<T>, len: usize) -> bool {
    let steps = [MOST_BYTES / 32, MOST_BYTES].map(|bytes| bytes / size_of::<T>());
    let room = steps.into_iter().find(|&room| store.len() + len <= room);
    room.inspect(|room| store.reserve_exact(room - store.len())).is_some()
}

impl Memo {
    #[inline(always)]
    pub(super) fn find(&self, key: &[Chunk]) -> Option<usize> {
        let tag = tag(key);
        let recent = self.recent.get(tag % RECENT_SLOTS)?;
        let (mut slot, mut index) = (recent.get(), tag);
        while slot.tag() != tag || !self.holds(slot, key) {
            slot = Some(self.slots[index & (self.slots.len() - 1)]).filter(|&slot| slot != Slot::default())?;
            index += 1;
        }
        recent.set(slot);
        Some(slot.number())
    }

    /// With no early exit, all lines of the stored key are asked for at once.
    #[inline(always)]
    fn holds(&self, slot: Slot, key: &[Chunk]) -> bool {
        let pairs = self.keys[slot.key_start()..][..key.len()].iter().zip(key);
        pairs.fold(u8x32::ZERO, |differs, (&stored, &chunk)| differs | stored ^ u8x32::from_array(chunk)) == u8x32::ZERO
    }

    /// Whether there is room for `key`, which [`Memo::insert`] needs.
    pub(super) fn reserve(&mut self, key: &[Chunk]) -> bool {
        reserve(&mut self.keys, key.len())
    }

    pub(super) fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.recent.fill(Cell::default());
        self.keys.clear();
        self.len = 0;
    }

    /// Adds a key that is not there yet.
    pub(super) fn insert(&mut self, key: &[Chunk], number: usize) {
        let start = self.keys.len();
        self.keys.extend(key.iter().copied().map(u8x32::from_array));
        assert!((1..=LONGEST_KEY).contains(&key.len()) && start < 1 << START_BITS && number <= MOST_BYTES);
        self.len += 1;
        if 2 * self.len > self.slots.len() {
            self.recent.resize(RECENT_SLOTS, Cell::default());
            let more = vec![Slot::default(); (4 * self.slots.len()).max(FIRST_SLOTS)];
            let taken = std::mem::replace(&mut self.slots, more).into_iter().filter(|&slot| slot != Slot::default());
            taken.for_each(|slot| self.place(slot));
        }
        self.place(Slot(((tag(key) as u64) << START_BITS | start as u64) << NUMBER_BITS | number as u64));
    }

    fn place(&mut self, slot: Slot) {
        let (mask, mut index) = (self.slots.len() - 1, slot.tag());
        while self.slots[index & mask] != Slot::default() {
            index += 1;
        }
        self.slots[index & mask] = slot;
    }
}

/// The position of `value` in `values`, if it is there exactly once.
pub(super) fn only_position<T: PartialEq>(values: &[T], value: &T) -> Option<usize> {
    values.iter().position(|other| other == value).filter(|&first| !values[first + 1..].contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_what_was_inserted_since_it_was_last_full() {
        let last = |number: usize| Chunk::try_from(format!("{:32}", number / 4).as_bytes()).unwrap();
        let (mut memo, key) = (Memo::default(), |number| [vec![[0; 32]; number % 4], vec![last(number)]].concat());
        let (count, mut first_kept) = (30_000, 0);
        for number in 0..count {
            if !memo.reserve(&key(number)) {
                memo.clear();
                first_kept = number;
            }
            memo.insert(&key(number), number);
        }
        assert_ne!(first_kept, 0);
        for number in 0..count + 100 {
            assert_eq!(memo.find(&key(number)), (first_kept..count).contains(&number).then_some(number));
        }
    }
}
