//! Checking the parts of an op once for all ops that are alike.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::form::PartsKey;
use super::memo::Memo;
use crate::verify::{check_parts, minds_surroundings};
use crate::{Op, Result, Traits};

const UNCHECKED: u8 = 0;
const PASSED: u8 = 1;
/// The form has passed, and its ops have no rules about their surroundings.
const SETTLED: u8 = 2;

/// What all threads know of each form.
pub(crate) struct FormVerdicts(Vec<AtomicU8>);

impl FormVerdicts {
    /// The forms from `count` on passed when they were read.
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).map(|_| AtomicU8::new(UNCHECKED)).collect())
    }
}

/// The parts that one thread knows to be valid.
pub(crate) struct Verdicts<'f> {
    forms: &'f [AtomicU8],
    keys: Memo,
    key: PartsKey,
}

impl<'f> Verdicts<'f> {
    pub(crate) fn new(forms: &'f FormVerdicts) -> Self {
        Self { forms: &forms.0, keys: Memo::default(), key: PartsKey::default() }
    }

    /// Whether the op's form shows that it keeps all rules but dominance.
    #[inline(always)]
    pub(crate) fn settles(&self, op: Op<'_>) -> bool {
        op.form().and_then(|form| self.forms.get(form.index())).is_some_and(|known| known.load(Relaxed) == SETTLED)
    }

    #[inline(always)]
    pub(crate) fn check(&mut self, op: Op<'_>) -> Result<()> {
        let Some(form) = op.form() else { return self.check_formless(op) };
        let Some(known) = self.forms.get(form.index()).filter(|known| known.load(Relaxed) == UNCHECKED) else {
            return trust(op);
        };
        check_parts(op).map(|()| known.store(if minds_surroundings(op) { PASSED } else { SETTLED }, Relaxed))
    }

    #[inline(never)]
    fn check_formless(&mut self, op: Op<'_>) -> Result<()> {
        // No two symbols are alike.
        let is_worth_a_key = !op.has(Traits::SYMBOL) && op.cx().registry().recalls();
        let Some(key) = is_worth_a_key.then(|| self.key.set(op, false)).flatten() else {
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
