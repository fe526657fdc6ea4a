//! A cache of bounded size, for remembering ops that were read or written before.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

/// More entries than this would crowd the rest of a thread's data out of its cache.
const MOST_ENTRIES: usize = 8192;
const FIRST_SLOTS: usize = 256;

/// Values under keys of bytes.
///
/// A look-up is mostly spent waiting for memory. A slot says where both the key and the value are, so that the two are
/// fetched at once: a general hash table would wait four times in a row, where this waits twice.
pub(crate) struct Memo<V> {
    /// Open addressing, at most half full.
    slots: Vec<Slot>,
    values: Vec<V>,
    /// All keys, each after two bytes of length.
    keys: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The key's hash, or zero if the slot is free.
    hash: u16,
    value: u16,
    key: u32,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self { slots: Vec::new(), values: Vec::new(), keys: Vec::new() }
    }
}

/// Never zero.
#[inline(always)]
fn hash(key: &[u8]) -> u16 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(key);
    ((hasher.finish() >> 32) as u16).max(1)
}

impl<V> Memo<V> {
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, key: &[u8]) -> Option<&mut V> {
        let (hash, mask) = (hash(key), self.slots.len().checked_sub(1)?);
        let mut position = usize::from(hash);
        loop {
            let slot = self.slots[position & mask];
            if slot.hash == hash {
                let (len, known) = self.keys[slot.key as usize..].split_first_chunk()?;
                if usize::from(u16::from_le_bytes(*len)) == key.len() && known.starts_with(key) {
                    return self.values.get_mut(usize::from(slot.value));
                }
            } else if slot.hash == 0 {
                return None;
            }
            position += 1;
        }
    }

    /// Forgets everything if there is no room for another entry, and says whether it did.
    pub(crate) fn make_room(&mut self) -> bool {
        let is_full = self.values.len() >= MOST_ENTRIES;
        if is_full {
            self.slots.fill(Slot::default());
            self.values.clear();
            self.keys.clear();
        }
        is_full
    }

    /// Adds a key that is not there yet, unless it is too long or there is no room.
    pub(crate) fn insert(&mut self, key: &[u8], value: V) {
        let Some(len) = u16::try_from(key.len()).ok().filter(|_| self.values.len() < MOST_ENTRIES) else { return };
        if 2 * self.values.len() >= self.slots.len() {
            let larger = vec![Slot::default(); (2 * self.slots.len()).max(FIRST_SLOTS)];
            let former = std::mem::replace(&mut self.slots, larger);
            former.into_iter().filter(|slot| slot.hash != 0).for_each(|slot| self.place(slot));
        }
        self.place(Slot { hash: hash(key), value: self.values.len() as u16, key: self.keys.len() as u32 });
        self.keys.extend_from_slice(&len.to_le_bytes());
        self.keys.extend_from_slice(key);
        self.values.push(value);
    }

    fn place(&mut self, slot: Slot) {
        let (mask, mut position) = (self.slots.len() - 1, usize::from(slot.hash));
        while self.slots[position & mask].hash != 0 {
            position += 1;
        }
        self.slots[position & mask] = slot;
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
        let (mut memo, key) = (Memo::default(), |number: usize| "7".repeat(number % 5) + &format!(":{number}"));
        let count = 2 * MOST_ENTRIES - 7;
        for number in 0..count {
            assert_eq!(memo.make_room(), number == MOST_ENTRIES);
            memo.insert(key(number).as_bytes(), number);
        }
        for number in 0..count + 100 {
            let expected = (MOST_ENTRIES..count).contains(&number).then_some(number);
            assert_eq!(memo.get_mut(key(number).as_bytes()).copied(), expected);
        }
    }
}
