//! Finding an array that every iteration of an independent loop uses as its own, though no clause makes it private.
//!
//! `do concurrent` allows that, and programs for `kernels` often do it.

use accolade_dialects::{acc, fir};
use accolade_ir_core::{IdSet, Op, ValueId};

use super::Body;
use super::alias::{flows, variable_of};
use crate::analysis::accesses::Access;

impl Body<'_> {
    /// An array or record of which every iteration assigns the same part, and which the loop also reads.
    pub(super) fn work_array(&self) -> Option<String> {
        let unit = self.acc_loop.unit();
        let mut arrays = self.written_variables().filter(|(variable, touches)| {
            !variable.is_plain_scalar(unit) && touches.iter().any(|touch| touch.access == Access::Read)
        });
        let varying = std::cell::LazyCell::new(|| varying_values(self.acc_loop));
        let found = arrays.find(|(_, touches)| {
            let mut assignments = touches.iter().filter(|touch| touch.access == Access::Assign);
            assignments.any(|touch| {
                let is_data = |other: &super::Touch<'_>| {
                    let components = |address| fir::Place::of(unit, address).components().collect::<Vec<_>>();
                    other.access == Access::Read
                        && !other.op.results().iter().any(|&it| fir::is_box(unit.cx(), unit.ty(it)))
                        && components(other.address) == components(touch.address)
                };
                acc::atomic_location(touch.op).is_none()
                    && self.is_unconditional(touch.op)
                    && !varying.contains(touch.address)
                    && touches.iter().any(is_data)
            })
        });
        found.map(|(variable, _)| variable.name())
    }
}

/// The values that may differ between the iterations of a loop.
fn varying_values(acc_loop: acc::Loop<'_>) -> IdSet<ValueId> {
    let (unit, mut variables) = (acc_loop.unit(), IdSet::default());
    let mut values: IdSet<_> = acc_loop.induction_vars().iter().copied().collect();
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for op in unit.walk_region(acc_loop.body()) {
            let is_chosen = |outer: Op<'_>| outer.is::<fir::If>() || unit.only_block(outer.body()).is_none();
            let is_conditional = op.ancestors().take_while(|outer| outer.parent() != acc_loop.parent()).any(is_chosen)
                || unit.only_block(acc_loop.body()).is_none();
            let reads_varying = flows(op).any(|(_, address)| variables.contains(variable_of(unit, address)));
            let varies = reads_varying
                || op.operands().iter().any(|&operand| values.contains(operand))
                || op.effects().is_none()
                || !op.regions().is_empty() && !op.results().is_empty() && !op.is::<fir::DoLoop>()
                || acc::atomic_location(op).is_some();
            if varies {
                let arguments = op.regions().iter().flat_map(|&region| unit.region_arguments(region));
                op.results().iter().chain(arguments).for_each(|&value| is_growing |= values.insert(value));
            }
            for (_, address) in flows(op).filter(|(access, _)| access.may_write() && (varies || is_conditional)) {
                is_growing |= variables.insert(variable_of(unit, address));
            }
        }
    }
    values
}
