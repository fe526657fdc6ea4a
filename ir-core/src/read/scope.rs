//! Which value each name stands for.

use foldhash::HashMap;

use super::tokens::{suffix_at, suffix_len};
use crate::ValueId;
use crate::value_name::{ValueName, ValueNames};

/// With more names than this, the table that numbers them is emptied between units.
const MOST_KEPT_NAMES: usize = 1 << 14;

/// A name as a small number: even for a name that is a number itself, and odd for any other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u32);

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    /// For the first value of a name, how many it has; zero for the others, which follow it.
    count: u32,
    value: ValueId,
}

pub(super) struct Scope {
    /// The values in scope, in order of definition.
    entries: Vec<Entry>,
    /// By key, where its entry was put last. That may be gone or another's by now, so leaving a region costs nothing.
    positions: Vec<u32>,
    /// A larger number counts as text, to keep `positions` in proportion to the input.
    number_limit: u64,
    texts: ValueNames,
    keys: HashMap<ValueName, Key>,
}

/// The value and the length of the number of up to seven digits, with no leading zero, that `bytes` start with.
#[inline(always)]
fn leading_number(bytes: [u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(bytes) ^ (EACH * b'0' as u64);
    let others = (((digits & (EACH * 0x7f)) + EACH * (0x80 - 10)) | digits) & (EACH * 0x80);
    let len = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&len) || (len > 1) & (bytes[0] == b'0') {
        return None;
    }
    let ones = digits << (64 - 8 * len);
    let pairs = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, len))
}

impl Scope {
    pub(super) fn new(text_len: usize) -> Self {
        Self {
            entries: Vec::new(),
            positions: Vec::new(),
            number_limit: text_len as u64 / 16,
            texts: ValueNames::default(),
            keys: HashMap::default(),
        }
    }

    /// The name after the `%` at `sign`, and where it ends; `None` if there is no name.
    #[inline(always)]
    pub(super) fn key_at(&mut self, text: &[u8], sign: usize) -> Option<(Key, usize)> {
        let number = text.get(sign + 1..)?.first_chunk().and_then(|&bytes| self.number(bytes));
        number.map(|(key, len)| (key, sign + 1 + len)).or_else(|| self.text_key_at(text, sign))
    }

    #[inline(always)]
    fn number(&self, bytes: [u8; 8]) -> Option<(Key, usize)> {
        let (number, len) = leading_number(bytes)?;
        (number < self.number_limit).then_some((Key(2 * number as u32), len))
    }

    #[inline(never)]
    fn text_key_at(&mut self, text: &[u8], sign: usize) -> Option<(Key, usize)> {
        if let Some(padded) = text[sign + 1..].first_chunk().filter(|padded| !padded[0].is_ascii_digit())
            && let len @ 1.. = suffix_len(*padded)
            && let Some(&key) = ValueName::short(padded, len).and_then(|name| self.keys.get(&name))
        {
            return Some((key, sign + 1 + len));
        }
        let spelled = Some(suffix_at(text, sign)).filter(|name| !name.is_empty())?;
        let end = sign + 1 + spelled.len();
        let name = match text[sign + 1..].first_chunk() {
            Some(padded) => ValueName::short(padded, spelled.len()),
            None => match self.number(std::array::from_fn(|index| spelled.get(index).copied().unwrap_or(0))) {
                Some((key, _)) => return Some((key, end)),
                None => None,
            },
        };
        let (name, next) = (name.unwrap_or_else(|| self.texts.name(spelled)), Key(2 * self.keys.len() as u32 + 1));
        Some((*self.keys.entry(name).or_insert(next), end))
    }

    /// The position of the name's first entry, and how many values it has.
    #[inline(always)]
    fn find(&self, key: Key) -> Option<(usize, u32)> {
        let position = *self.positions.get(key.0 as usize)? as usize;
        self.entries
            .get(position)
            .filter(|entry| entry.key == key && entry.count > 0)
            .map(|entry| (position, entry.count))
    }

    pub(super) fn contains(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    /// Result `number` of a name.
    #[inline(always)]
    pub(super) fn get(&self, key: Key, number: u32) -> Option<ValueId> {
        let (position, count) = self.find(key)?;
        (number < count).then(|| self.entries[position + number as usize].value)
    }

    /// Whether the name was free.
    #[inline(always)]
    pub(super) fn define(&mut self, key: Key, values: &[ValueId]) -> bool {
        let (is_free, index) = (self.find(key).is_none(), key.0 as usize);
        if index >= self.positions.len() {
            self.positions.resize((index + 1).next_power_of_two(), 0);
        }
        self.positions[index] = self.entries.len() as u32;
        let mut count = values.len() as u32;
        values.iter().for_each(|&value| self.entries.push(Entry { key, count: std::mem::take(&mut count), value }));
        is_free
    }

    /// The state to go back to when a region ends.
    pub(super) fn mark(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        self.entries.truncate(mark);
    }

    /// To be called when no key is in use.
    pub(super) fn end_unit(&mut self) {
        if self.keys.len() > MOST_KEPT_NAMES {
            (self.texts, self.keys) = Default::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_key_wherever_it_stands() {
        let names = ["0", "7", "07", "10", "99", "9999999", "12345678", "a", "a7", "c-1_i32", "a_name_of_many_letters"];
        let (mut scope, mut keys) = (Scope::new(1 << 28), Vec::new());
        for name in names {
            let ending = |rest| scope.key_at(format!("%{name}{rest}").as_bytes(), 0);
            let found = ["", ")", "#1, %2 ", " = some.op with many more bytes"].map(ending);
            assert!(found.iter().all(|&other| other == found[0]), "{name}");
            let (key, end) = found[0].unwrap();
            assert!(end == 1 + name.len() && !keys.contains(&key), "{name}");
            keys.push(key);
        }
        assert!(scope.key_at(b"% and some more text", 0).is_none());
    }
}
