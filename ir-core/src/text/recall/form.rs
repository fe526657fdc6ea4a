//! Numbers for ops that are alike.

use std::num::NonZeroU32;

use super::memo::{Chunk, LONGEST_KEY};
use crate::Op;

/// Stands for an op's kind, the groups and types of its operands and results, and its attributes, all but the text of
/// its [`Label`](crate::schema::Label)s.
///
/// The reader gives one to the ops that it reads from alike lines, and an edit of any of those parts takes it away. The
/// verifier and the writer then do their work on the parts once for each form. Ops of different forms can be alike too,
/// since each thread issues its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form(NonZeroU32);

impl Form {
    pub(crate) fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    /// Less than [`Context::form_count`](crate::Context::form_count).
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Stands for the parts of an op and a flag, for finding alike ops that have no form or different ones.
#[derive(Default)]
pub(super) struct PartsKey(Vec<[u8; 8]>);

impl PartsKey {
    /// `None` if the op has too many parts for a key.
    pub(super) fn set(&mut self, op: Op<'_>, flag: bool) -> Option<&[Chunk]> {
        let word = |high: u32, low: u32| (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
        let (derived, words) = (op.kind().derived(), &mut self.0);
        words.clear();
        words.extend([
            word(derived.id as u32, flag.into()),
            word(op.operands().len() as u32, op.results().len() as u32),
        ]);
        words.extend(op.grouped_operands().map(|(group, value)| word(group.into(), op.ty(value).0.get())));
        words.extend(op.results().iter().map(|&value| word(0, op.ty(value).0.get())));
        for (name, value) in op.held_rows() {
            let value = value.as_interned().filter(|_| derived.label_slot(name).is_none());
            words.push(word(name.bits(), value.map_or(0, |value| value.0.get())));
        }
        // No attribute looks like the padding.
        words.extend([[u8::MAX; 8]; size_of::<Chunk>() / 8 - 1]);
        Some(self.chunks()).filter(|chunks| chunks.len() <= LONGEST_KEY)
    }

    #[inline]
    pub(super) fn chunks(&self) -> &[Chunk] {
        self.0.as_flattened().as_chunks().0
    }
}
