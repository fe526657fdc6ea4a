//! Which value each name stands for.

use foldhash::HashMap;

use super::tokens::{suffix_at, suffix_len};
use crate::ValueId;
use crate::text::value_name::{ValueName, ValueNames};

/// With more names than this, the table that numbers them is emptied between units.
const MOST_KEPT_NAMES: usize = 1 << 14;
/// How many numbers [`short_number`] knows.
const SHORT_NUMBERS: u32 = 10_000;

/// A name as a small number: even for a name that is a number itself, and odd for any other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key(u32);

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    value: ValueId,
}

pub(crate) struct Scope {
    /// The values in scope, in order of definition. Those of one name follow each other.
    entries: Vec<Entry>,
    /// By key, where its values were put last. They may be gone by now, so leaving a region costs nothing.
    positions: Vec<u32>,
    /// A larger number counts as text, to keep `positions` in proportion to the input.
    number_limit: u32,
    texts: ValueNames,
    keys: HashMap<ValueName, Key>,
}

/// The value and the length of the number of up to four digits, with no leading zero, that `bytes` start with.
#[inline(always)]
fn short_number(&[a, b, c, d, after]: &[u8; 5]) -> Option<(u32, usize)> {
    const EACH: u32 = u32::MAX / 255;
    let digits = u32::from_le_bytes([a, b, c, d]) ^ (EACH * b'0' as u32);
    let others = (((digits & (EACH * 0x7f)) + EACH * (0x80 - 10)) | digits) & (EACH * 0x80);
    let len = others.trailing_zeros() as usize / 8;
    if len == 0 || (a == b'0' && len > 1) || (len == 4 && after.is_ascii_digit()) {
        return None;
    }
    let ones = digits << (32 - 8 * len);
    let pairs = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00ff_00ff;
    Some((pairs.wrapping_mul(1 + (100 << 16)) >> 16, len))
}

impl Scope {
    pub(super) fn new(text_len: usize) -> Self {
        Self {
            entries: Vec::new(),
            positions: Vec::new(),
            number_limit: ((text_len / 16) as u32).max(SHORT_NUMBERS),
            texts: ValueNames::default(),
            keys: HashMap::default(),
        }
    }

    /// The name after the `%` at `sign`, and where it ends; `None` if there is no name.
    #[inline(always)]
    pub(crate) fn key_at(&mut self, text: &[u8], sign: usize) -> Option<(Key, usize)> {
        let number = text.get(sign + 1..)?.first_chunk().and_then(short_number);
        number.map(|(number, len)| (Key(2 * number), sign + 1 + len)).or_else(|| self.short_key_at(text, sign))
    }

    /// The quick way for a short name that is no number.
    #[inline(never)]
    fn short_key_at(&mut self, text: &[u8], sign: usize) -> Option<(Key, usize)> {
        if let Some(padded) = text[sign + 1..].first_chunk().filter(|padded| !padded[0].is_ascii_digit())
            && let len @ 1.. = suffix_len(*padded)
            && let Some(&key) = ValueName::short(padded, len).and_then(|name| self.keys.get(&name))
        {
            return Some((key, sign + 1 + len));
        }
        self.any_key_at(text, sign)
    }

    #[inline(never)]
    fn any_key_at(&mut self, text: &[u8], sign: usize) -> Option<(Key, usize)> {
        let spelled = Some(suffix_at(text, sign)).filter(|name| !name.is_empty())?;
        let digit = |sum: u32, &digit: &u8| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
        let number = matches!(spelled, [b'0'] | [b'1'..=b'9', ..]).then(|| spelled.iter().fold(0, digit));
        let next = Key(2 * self.keys.len() as u32 + 1);
        let key = match number.filter(|&number| number < self.number_limit) {
            Some(number) => Key(2 * number),
            None => *self.keys.entry(self.texts.name(spelled)).or_insert(next),
        };
        Some((key, sign + 1 + spelled.len()))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, key: Key) -> bool {
        self.get(key, 0).is_some()
    }

    /// Result `number` of a name.
    #[inline(always)]
    pub(crate) fn get(&self, key: Key, number: u32) -> Option<ValueId> {
        let position = *self.positions.get(key.0 as usize)? as usize + number as usize;
        self.entries.get(position).filter(|entry| entry.key == key).map(|entry| entry.value)
    }

    /// Gives values a name that is free.
    #[inline(always)]
    pub(crate) fn define(&mut self, key: Key, values: &[ValueId]) {
        let index = key.0 as usize;
        if index >= self.positions.len() {
            self.positions.resize((index + 1).next_power_of_two(), 0);
        }
        self.positions[index] = self.entries.len() as u32;
        values.iter().for_each(|&value| self.entries.push(Entry { key, value }));
    }

    /// The state to go back to when a region ends.
    pub(super) fn mark(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        self.entries.truncate(mark);
    }

    /// Forgets the keys of names if they are many. To be called when none is in use.
    pub(super) fn trim(&mut self) {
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
        let names = [
            "0",
            "7",
            "07",
            "10",
            "999",
            "9999",
            "10000",
            "99999999999",
            "a",
            "a7",
            "c-1_i32",
            "a_name_of_many_letters",
        ];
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
