//! The name of a value in two machine words, so that it is copied, hashed and compared without a loop.

use foldhash::HashMap;

use crate::text::padded::push_first;

const LONGEST_SHORT: usize = 15;
const LONG: u8 = u8::MAX;

/// The worth of each byte of a name. A look-up and a product are quicker than shifting two words.
static PLACES: [u128; LONGEST_SHORT + 1] = {
    let (mut places, mut byte) = ([1; _], 1);
    while byte < places.len() {
        places[byte] = 1 << (8 * byte);
        byte += 1;
    }
    places
};

/// Up to fifteen bytes, zeros, and their number; or the position of a longer name among [`ValueNames`], and [`LONG`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ValueName(u128);

impl ValueName {
    /// A short name that is known beforehand.
    pub(crate) const fn of(text: &str) -> Self {
        assert!(text.len() <= LONGEST_SHORT);
        let mut bytes = [0; 16];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        bytes[LONGEST_SHORT] = text.len() as u8;
        Self(u128::from_le_bytes(bytes))
    }

    /// The first `len` bytes of `padded`, unless they are too many.
    #[inline(always)]
    pub(crate) fn short(padded: &[u8; 16], len: usize) -> Option<Self> {
        Some(Self(u128::from_le_bytes(*padded) & (PLACES.get(len)? - 1) | (len as u128) << 120))
    }

    #[inline(always)]
    fn len(self) -> usize {
        (self.0 >> 120) as usize
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.len() == 0
    }
}

/// Makes names, and keeps the long ones. Names of equal text are equal.
#[derive(Clone, Default)]
pub(crate) struct ValueNames {
    long: Vec<Box<[u8]>>,
    positions: HashMap<Box<[u8]>, usize>,
}

impl ValueNames {
    pub(crate) fn name(&mut self, text: &[u8]) -> ValueName {
        let mut padded = [0; 16];
        if text.len() <= LONGEST_SHORT {
            padded[..text.len()].copy_from_slice(text);
        }
        ValueName::short(&padded, text.len()).unwrap_or_else(|| {
            let position = self.positions.get(text).copied().unwrap_or_else(|| {
                self.positions.insert(text.into(), self.long.len());
                self.long.push(text.into());
                self.long.len() - 1
            });
            ValueName(position as u128 | u128::from(LONG) << 120)
        })
    }

    /// The text of one name followed by that of another.
    #[inline(always)]
    pub(crate) fn join(&mut self, head: ValueName, tail: ValueName) -> ValueName {
        if head.len() + tail.len() > LONGEST_SHORT {
            return self.join_long(head, tail);
        }
        let text = (tail.0 << 8 >> 8) * PLACES[head.len()];
        ValueName(head.0 + text + ((tail.len() as u128) << 120))
    }

    #[cold]
    fn join_long(&mut self, head: ValueName, tail: ValueName) -> ValueName {
        let mut text = Vec::new();
        self.write(head, &mut text);
        self.write(tail, &mut text);
        self.name(&text)
    }

    #[inline(always)]
    pub(crate) fn write(&self, name: ValueName, out: &mut Vec<u8>) {
        if name.len() > LONGEST_SHORT {
            return out.extend_from_slice(&self.long[name.0 as usize]);
        }
        push_first(out, &name.0.to_le_bytes(), name.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_same_however_it_is_put_together() {
        let (mut names, text) = (ValueNames::default(), b"%abcdefghijklmnopqrstuvwxyz0123456789");
        for len in 0..=text.len() {
            let whole = names.name(&text[..len]);
            let mut written = Vec::new();
            names.write(whole, &mut written);
            assert_eq!(written, &text[..len]);
            for cut in 0..=len {
                let (head, tail) = (names.name(&text[..cut]), names.name(&text[cut..len]));
                assert_eq!(names.join(head, tail), whole);
            }
        }
    }
}
