//! Checking the parts of an op once for all ops that are alike.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::declared::check_parts;
use crate::form::PartsKey;
use crate::memo::Memo;
use crate::{Op, Result, Traits};

const UNCHECKED: u8 = 0;
const PASSED: u8 = 1;
/// The form has passed, and its ops have no rules about their surroundings.
const SETTLED: u8 = 2;

/// What all threads know of each form.
pub(super) struct Forms(Vec<AtomicU8>);

impl Forms {
    /// The forms from `count` on passed when they were read.
    pub(super) fn new(count: usize) -> Self {
        Self((0..count).map(|_| AtomicU8::new(UNCHECKED)).collect())
    }
}

/// The parts that one thread knows to be valid.
pub(super) struct Passed<'f> {
    forms: &'f [AtomicU8],
    keys: Memo,
    key: PartsKey,
}

/// Whether the op must end its block or have a certain parent, or has a rule that looks at other ops.
#[inline(always)]
pub(super) fn minds_surroundings(op: Op<'_>) -> bool {
    let spec = op.kind().spec();
    op.has(Traits::TERMINATOR) || spec.verify.is_some() || !spec.parents.is_empty()
}

impl<'f> Passed<'f> {
    pub(super) fn new(forms: &'f Forms) -> Self {
        Self { forms: &forms.0, keys: Memo::default(), key: PartsKey::default() }
    }

    /// Whether the op's form shows that it keeps all rules but dominance.
    #[inline(always)]
    pub(super) fn settles(&self, op: Op<'_>) -> bool {
        op.form().and_then(|form| self.forms.get(form.index())).is_some_and(|known| known.load(Relaxed) == SETTLED)
    }

    #[inline(always)]
    pub(super) fn check(&mut self, op: Op<'_>) -> Result<()> {
        let Some(form) = op.form() else { return self.check_formless(op) };
        let Some(known) = self.forms.get(form.index()).filter(|known| known.load(Relaxed) == UNCHECKED) else {
            return trust(op);
        };
        check_parts(op).map(|()| known.store(if minds_surroundings(op) { PASSED } else { SETTLED }, Relaxed))
    }

    #[inline(never)]
    fn check_formless(&mut self, op: Op<'_>) -> Result<()> {
        // No two symbols are alike.
        let Some(key) = (!op.has(Traits::SYMBOL)).then(|| self.key.set(op, false)).flatten() else {
            return check_parts(op);
        };
        if self.keys.find(key).is_some() {
            return trust(op);
        }
        check_parts(op)?;
        if self.keys.reserve(key) {
            self.keys.insert(key, 0)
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
