//! Following an address back to the variable that it is a part of.

use accolade_dialects::{arith, fir, hlfir};
use accolade_ir_core::{Op, Unit, ValueId};

use crate::flang::is_variable;

/// Chains are this long only in generated code, and cutting them keeps the pass linear.
const MAX_STEPS: usize = 64;

pub(super) struct Origin {
    /// As the source spells it, without subscripts: `grid%cells`.
    pub(super) name: String,
    /// The descriptors of the components that were followed on the way, the outermost first.
    pub(super) pointers: Vec<ValueId>,
    /// The variable's `hlfir.declare`, if the address is in the variable's own storage.
    pub(super) declared: Option<ValueId>,
}

/// `None` for the compiler's temporaries and for constants.
pub(super) fn origin(unit: &Unit, mut value: ValueId) -> Option<Origin> {
    let (mut parts, mut pointers, mut is_indirect) = (Vec::new(), Vec::new(), false);
    for _ in 0..MAX_STEPS {
        let op = unit.defining_op(value)?;
        if let Some(declare) = op.cast::<hlfir::Declare>() {
            parts.push(source_name(declare.uniq_name())?);
            parts.reverse();
            pointers.reverse();
            return Some(Origin {
                name: parts.join("%"),
                pointers,
                declared: (!is_indirect).then(|| declare.variable()),
            });
        }
        parts.extend(op.cast::<hlfir::Designate>().and_then(hlfir::Designate::component));
        value = source(op).filter(|&source| is_variable(unit.cx(), unit.ty(source)))?;
        if op.is::<fir::Load>() {
            is_indirect = true;
            pointers.extend(unit.defining_op(value).filter(|op| op.is::<hlfir::Designate>()).map(|_| value));
        }
    }
    None
}

/// The value that an op's result is a part or a view of. The choice between two copies leads to the host's.
fn source(op: Op<'_>) -> Option<ValueId> {
    if op.is::<fir::If>() {
        let otherwise = op.unit().entry_block(op.regions()[1])?;
        return op.unit().terminator(otherwise)?.operands().first().copied();
    }
    if op.is::<arith::Select>() {
        return op.operands().last().copied();
    }
    op.operands().first().copied().filter(|_| !op.is::<fir::Call>() && !op.is::<hlfir::Associate>())
}

/// flang's unique names have upper-case tags and lower-case names, and `E` tags a variable: `_QMgridFstepEcount`.
fn source_name(unique: &str) -> Option<&str> {
    let name_start = unique.rfind(|c: char| c.is_ascii_uppercase())? + 1;
    (unique.starts_with("_Q") && unique[..name_start].ends_with('E')).then(|| &unique[name_start..])
}
