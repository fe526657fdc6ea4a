//! The arguments of calls into code that was built without the sanitizer.
//!
//! The caller cannot tell whether its callee is such code. So what it finds is held back until the call returns, and is
//! dropped if code that reports its own accesses has run by then.

use std::cell::RefCell;

use super::{Access, Sanitizer, Work};
use crate::data::Side;
use crate::finding::Finding;
use crate::memory;
use crate::section::Section;
use crate::site::Mention;

thread_local! {
    static HELD: RefCell<Vec<Finding>> = const { RefCell::new(Vec::new()) };
}

/// Code with the sanitizer is running.
pub(crate) fn cancel() {
    _ = HELD.try_with(|held| held.try_borrow_mut().map(|mut held| held.clear()));
}

impl Sanitizer {
    /// Checks the `accesses` of `count` elements from the start of `section`, or of all its elements.
    pub(crate) fn lend(
        &mut self,
        variable: Mention,
        mut section: Section,
        count: Option<usize>,
        accesses: impl Iterator<Item = Access>,
    ) {
        let element_len = section.element_len;
        match count {
            // That is one of a derived type of MPI's, which may have any of the elements.
            Some(1) if section.len() > element_len => return,
            Some(count) if !section.has_gaps() => {
                let len = element_len.saturating_mul(count);
                let is_whole = !section.dimensions.is_empty();
                section =
                    Section::bytes(section.first, if is_whole { len.min(section.len()) } else { len.min(element_len) });
            }
            _ => {}
        }
        self.held = Some(Vec::new());
        for access in accesses {
            section.for_each_run(|run| {
                let (start, side, span) = match (self.device_shadow_near(&run), self.shadow_at(&run)) {
                    (Some((start, span)), _) => (start, Side::Device, span),
                    (None, Some(start)) => (start, Side::Host, run),
                    _ => return,
                };
                let mapped = memory::overlap(&span, &self.shadow(start).host);
                if !mapped.is_empty() {
                    self.check_order(start, variable, Work::SYNCHRONOUS, (side, access), &mapped);
                    if access == Access::Read {
                        self.check_value(start, variable, side, &mapped, element_len);
                    }
                }
            });
        }
        HELD.with_borrow_mut(|held| held.extend(self.held.take().into_iter().flatten()));
    }

    pub(crate) fn end_loans(&mut self) {
        HELD.take().into_iter().for_each(|finding| self.report(finding));
    }
}
