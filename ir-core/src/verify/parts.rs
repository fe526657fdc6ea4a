//! Checking the parts of an op once for all ops that are alike.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::declared::check_parts;
use crate::form::PartsKey;
use crate::memo::Memo;
use crate::{Op, Result, Traits};

/// The parts that one thread knows to be valid.
pub(super) struct Passed<'f> {
    /// By form, for all threads. Those that are past its end passed when they were read.
    forms: &'f [AtomicBool],
    keys: Memo,
    key: PartsKey,
}

impl<'f> Passed<'f> {
    pub(super) fn new(forms: &'f [AtomicBool]) -> Self {
        Self { forms, keys: Memo::default(), key: PartsKey::default() }
    }

    #[inline(always)]
    pub(super) fn check(&mut self, op: Op<'_>) -> Result<()> {
        let Some(form) = op.form() else { return self.check_formless(op) };
        match self.forms.get(form.index()).filter(|passed| !passed.load(Relaxed)) {
            Some(passed) => check_parts(op).map(|()| passed.store(true, Relaxed)),
            None => trust(op),
        }
    }

    #[inline(never)]
    fn check_formless(&mut self, op: Op<'_>) -> Result<()> {
        // No two symbols are alike.
        if op.has(Traits::SYMBOL) {
            return check_parts(op);
        }
        self.key.set(op, false);
        if self.keys.find(self.key.bytes()).is_some() {
            return trust(op);
        }
        check_parts(op)?;
        if self.keys.reserve(self.key.bytes()) {
            self.keys.insert(self.key.bytes(), 0)
        } else {
            self.keys.clear()
        }
        Ok(())
    }
}

#[inline(always)]
fn trust(op: Op<'_>) -> Result<()> {
    debug_assert!(check_parts(op).is_ok(), "the `verify_parts` of {op:?} looks at more than its parts");
    Ok(())
}
