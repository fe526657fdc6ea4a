//! Keeps a fault of flang's own out of `cshift` and `eoshift`.
//!
//! When it optimises, flang expands them into loops whose index arithmetic is marked as never wrapping *unsigned*,
//! though it negates and adds shifts of either sign. LLVM may then compute any index at all, and does once it has
//! unrolled a loop. The marks exist only in FIR, so such a module goes through flang's lowering of HLFIR, and then
//! through this pass.

use accolade_dialects::arith::{Overflow, Overflowing};
use accolade_dialects::hlfir;
use accolade_ir_core::{Module, Result, Unit};

use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("flang-repair-shifts", "Take the wrong `nuw` marks off the FIR of `cshift` and `eoshift`", |_| {
        Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<Overflowing>(), edit }))
    });

/// Whether flang would expand a shift of this HLFIR.
pub fn has_shifts(module: &Module) -> bool {
    let holds = |unit: &Unit| unit.may_hold::<hlfir::CircularShift>() || unit.may_hold::<hlfir::EndOffShift>();
    module.units().iter().any(holds)
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    let marked = task.unit.scan::<Overflowing>().filter(|op| op.overflow().contains(Overflow::NUW));
    for (op, flags) in task.list(marked.map(|op| (op.id(), op.overflow().without(Overflow::NUW)))) {
        task.unit.set_attr(op, Overflowing::FIELDS.overflow, task.cx.dialect_attr(flags));
    }
    Ok(())
}
