//! A cache of bounded size, for remembering ops that were read or written before.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

/// The entries of a thread should stay within its L2 cache.
const SLOTS: usize = 2048;

/// Each key has one slot, which it takes over from any other. Entries are reused, so their buffers are too.
pub(crate) struct Memo<K, V> {
    /// A part of the key's hash, so that a miss touches no entry; and one more than the entry's position, or zero.
    slots: Vec<(u16, u16)>,
    entries: Vec<(Vec<K>, V)>,
}

/// Where a key belongs.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    index: usize,
    tag: u16,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { slots: Vec::new(), entries: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V: Default> Memo<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: &[K]) -> Result<&V, Slot> {
        let hash = FixedState::default().hash_one(key);
        let slot = Slot { index: (hash >> 32) as usize % SLOTS, tag: (hash >> 48) as u16 };
        let tagged = self.slots.get(slot.index).filter(|&&(tag, _)| tag == slot.tag);
        let entry = tagged.and_then(|&(_, position)| self.entries.get(usize::from(position).wrapping_sub(1)));
        entry.filter(|(known, _)| known == key).map(|(_, value)| value).ok_or(slot)
    }

    /// The value for `key`, which still holds whatever had the slot before and must be overwritten.
    pub(crate) fn claim(&mut self, slot: Slot, key: &[K]) -> &mut V {
        self.slots.resize(SLOTS, (0, 0));
        let (tag, position) = &mut self.slots[slot.index];
        *tag = slot.tag;
        if *position == 0 {
            self.entries.push(Default::default());
            *position = self.entries.len() as u16;
        }
        let (known, value) = &mut self.entries[usize::from(*position) - 1];
        key.clone_into(known);
        value
    }
}

/// The position of `value` in `values`, if it is there exactly once.
pub(crate) fn only_position<T: PartialEq>(values: &[T], value: &T) -> Option<usize> {
    values.iter().position(|other| other == value).filter(|&first| !values[first + 1..].contains(value))
}
