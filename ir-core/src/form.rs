//! Numbers for ops that are alike.

use std::num::NonZeroU32;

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
