//! A cache of bounded size, for remembering ops that were read or written before.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

/// With fewer, the ops of the large benchmark module evict each other; with more, the entries leave the L2 cache.
const SLOTS: usize = 4096;

/// Each key has one slot, which it takes over from any other. Entries are reused, so their buffers are too.
pub(crate) struct Memo<K, V> {
    /// One more than the position of each slot's entry, or zero.
    slots: Vec<u16>,
    entries: Vec<(Vec<K>, V)>,
}

/// Where a key belongs.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { slots: Vec::new(), entries: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V: Default> Memo<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: &[K]) -> Result<&V, Slot> {
        let slot = (FixedState::default().hash_one(key) >> 32) as usize % SLOTS;
        let entry = self.slots.get(slot).and_then(|&position| self.entries.get(usize::from(position).wrapping_sub(1)));
        entry.filter(|(known, _)| known == key).map(|(_, value)| value).ok_or(Slot(slot))
    }

    /// The value for `key`, which still holds whatever had the slot before and must be overwritten.
    pub(crate) fn claim(&mut self, Slot(slot): Slot, key: &[K]) -> &mut V {
        self.slots.resize(SLOTS, 0);
        if self.slots[slot] == 0 {
            self.entries.push(Default::default());
            self.slots[slot] = self.entries.len() as u16;
        }
        let (known, value) = &mut self.entries[usize::from(self.slots[slot]) - 1];
        key.clone_into(known);
        value
    }
}

/// The position of `value` in `values`, if it is there exactly once.
pub(crate) fn only_position<T: PartialEq>(values: &[T], value: &T) -> Option<usize> {
    values.iter().position(|other| other == value).filter(|&first| !values[first + 1..].contains(value))
}
