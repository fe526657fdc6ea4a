//! Numbers for ops that are alike.

use std::num::NonZeroU32;

use crate::Op;
use crate::unit::AttrKey;

/// Stands for an op's kind, the groups and types of its operands and results, and its attributes, all but the text of
/// its [`Label`](crate::schema::Label)s.
///
/// The reader gives one to the ops that it reads from alike lines, and an edit of any of those parts takes it away. The
/// verifier and the writer then do their work on the parts once for each form. Ops of different forms can be alike too,
/// since each thread issues its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Makes `key` stand for the parts of `op` and a `flag`, for finding alike ops that have no form or different ones.
pub(crate) fn set_key(key: &mut Vec<u8>, op: Op<'_>, flag: bool) {
    key.clear();
    let mut push = |high: u32, low: u32| key.extend_from_slice(&(u64::from(high) << 32 | u64::from(low)).to_le_bytes());
    push(op.kind().derived().id as u32, u32::from(flag));
    push(op.operands().len() as u32, op.results().len() as u32);
    op.grouped_operands().for_each(|(group, value)| push(group.into(), op.ty(value).0.get()));
    op.results().iter().for_each(|&value| push(0, op.ty(value).0.get()));
    for (name, value) in op.held_rows() {
        let value = value.as_interned().filter(|_| label_slot(op, name).is_none());
        push(name.bits(), value.map_or(0, |value| value.0.get()));
    }
}

/// The slot of the attribute `name`, if it is a label.
#[inline]
pub(crate) fn label_slot(op: Op<'_>, name: AttrKey) -> Option<usize> {
    name.slot().filter(|&slot| op.kind().is_label(slot))
}
