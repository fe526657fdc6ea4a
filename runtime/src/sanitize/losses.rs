//! Values that neither copy has any more: a transfer overwrote them, or a mapping ended without `copyout`.

use crate::data::Side;
use crate::memory::Span;

/// The outdated bytes that stand where values were lost. Spans count from the start of a mapping.
#[derive(Default)]
pub(super) struct Losses {
    /// For each byte, what stands there, and the side whose newer value it is not. Empty until there is a loss.
    bytes: Vec<(u8, Option<Side>)>,
}

impl Losses {
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.iter().all(|(_, loser)| loser.is_none())
    }

    /// Notes that `kept` stands from `start` on, and which of its bytes are outdated.
    pub(super) fn note(&mut self, start: usize, kept: &[u8], loser: impl Fn(usize) -> Option<Side>) {
        if (0..kept.len()).any(|index| loser(index).is_some()) {
            self.bytes.resize(self.bytes.len().max(start + kept.len()), (0, None));
            for (index, byte) in self.bytes[start..start + kept.len()].iter_mut().enumerate() {
                *byte = (kept[index], loser(index).or(byte.1.filter(|_| byte.0 == kept[index])));
            }
        }
    }

    pub(super) fn clear(&mut self, span: Span) {
        self.bytes.iter_mut().take(span.end).skip(span.start).for_each(|byte| byte.1 = None);
    }

    /// Takes over what `other` knows of `span`, which starts at `start` here.
    pub(super) fn inherit(&mut self, start: usize, other: &Self, span: Span) {
        let known = other.bytes.get(span.start..span.end.min(other.bytes.len())).unwrap_or_default();
        self.note(start, &known.iter().map(|byte| byte.0).collect::<Vec<_>>(), |index| known[index].1);
    }

    /// The side that once had a newer value for one of the elements `read`, which lie from `start` on.
    pub(super) fn find(&self, start: usize, read: &[u8], element_len: usize) -> Option<Side> {
        let elements = self.bytes.get(start..)?.chunks(element_len).zip(read.chunks(element_len));
        let mut unchanged = elements.filter(|(known, read)| known.iter().map(|byte| &byte.0).eq(*read));
        unchanged.find_map(|(known, _)| known.iter().find_map(|byte| byte.1))
    }
}
