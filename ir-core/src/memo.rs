//! A cache of bounded size, for remembering ops that were read or written before.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

/// More than this would crowd the rest of a thread's data out of its cache.
const MOST_BYTES: usize = 1 << 20;
const FIRST_SLOTS: usize = 256;
/// A slot has a record's position in its low bits, and the high bits of the key's hash. It is zero if it is free.
const POSITION: u32 = 2 * MOST_BYTES as u32 - 1;

/// Records of bytes under keys of bytes.
///
/// A look-up is mostly spent waiting for memory, so a record follows its key: a general hash table of vectors would
/// wait four times in a row, where this waits twice.
#[derive(Default)]
pub(crate) struct Memo {
    /// Open addressing, at most half full.
    slots: Vec<u32>,
    /// The position of each record, and the hash of its key, for moving to more slots.
    entries: Vec<(u32, u64)>,
    /// For each entry, the key, two bytes of its length, and the record.
    bytes: Vec<u8>,
}

#[inline(always)]
fn hash(key: &[u8]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(key);
    hasher.finish()
}

impl Memo {
    /// The position of the record for `key`.
    #[inline(always)]
    pub(crate) fn find(&self, key: &[u8]) -> Option<u32> {
        let (hash, mask) = (hash(key), self.slots.len().checked_sub(1)?);
        let mut index = (hash >> 32) as usize;
        loop {
            let slot = Some(self.slots[index & mask]).filter(|&slot| slot != 0)?;
            if (slot ^ hash as u32) & !POSITION == 0 {
                let (known, len) = self.bytes[..(slot & POSITION) as usize].split_last_chunk()?;
                if usize::from(u16::from_le_bytes(*len)) == key.len() && known.ends_with(key) {
                    return Some(slot & POSITION);
                }
            }
            index += 1;
        }
    }

    /// The record at `position`, and whatever follows it.
    #[inline(always)]
    pub(crate) fn record(&self, position: u32) -> &[u8] {
        &self.bytes[position as usize..]
    }

    /// Forgets everything if there is no room for one more entry of `len` bytes, and says whether it did.
    pub(crate) fn make_room(&mut self, len: usize) -> bool {
        let is_full = self.bytes.len() + len + 2 > MOST_BYTES;
        if is_full {
            self.slots.fill(0);
            self.entries.clear();
            self.bytes.clear();
        }
        is_full
    }

    /// Adds a key that is not there yet, and returns the position of its record; `None` if there is no room.
    pub(crate) fn insert(&mut self, key: &[u8], record: &[u8]) -> Option<u32> {
        let (len, end) = (u16::try_from(key.len()).ok()?, self.bytes.len() + key.len() + 2 + record.len());
        if end > self.bytes.capacity() {
            // Few steps, since each leaves a hole in the heap.
            let room = [MOST_BYTES / 16, MOST_BYTES].into_iter().find(|&room| end <= room)?;
            self.bytes.reserve_exact(room - self.bytes.len());
        }
        self.bytes.extend_from_slice(key);
        self.bytes.extend_from_slice(&len.to_le_bytes());
        let position = self.bytes.len() as u32;
        self.bytes.extend_from_slice(record);
        self.entries.push((position, hash(key)));

        let mut unplaced = self.entries.len() - 1;
        if 2 * self.entries.len() > self.slots.len() {
            (self.slots, unplaced) = (vec![0; (4 * self.slots.len()).max(FIRST_SLOTS)], 0);
        }
        for &(position, hash) in &self.entries[unplaced..] {
            let (mask, mut index) = (self.slots.len() - 1, (hash >> 32) as usize);
            while self.slots[index & mask] != 0 {
                index += 1;
            }
            self.slots[index & mask] = hash as u32 & !POSITION | position;
        }
        Some(position)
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
        let (mut memo, key) = (Memo::default(), |number: u32| "7".repeat(number as usize % 99) + &format!(":{number}"));
        let (count, mut first_kept) = (30_000, 0);
        for number in 0..count {
            if memo.make_room(key(number).len() + 4) {
                first_kept = number;
            }
            assert!(memo.insert(key(number).as_bytes(), &number.to_le_bytes()).is_some());
        }
        assert_ne!(first_kept, 0);
        for number in 0..count + 100 {
            let found = memo.find(key(number).as_bytes()).and_then(|position| memo.record(position).first_chunk());
            assert_eq!(found, (first_kept..count).contains(&number).then_some(&number.to_le_bytes()));
        }
    }
}
