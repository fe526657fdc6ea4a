//! What FIR's ops need on a device.

use accolade_ir_core::{Op, Traits, Type};

use crate::acc::OffloadOps;
use crate::fir::{self, Alloca, Convert, Embox, Rebox, Shape, ShapeShift, Shift, TypeDesc};

pub(super) struct FirOffload;

impl OffloadOps for FirOffload {
    fn implied_globals(&self, op: Op<'_>, visit: &mut dyn FnMut(&str)) {
        let record = described_type(op).and_then(|ty| fir::as_record(op.cx(), fir::scalar_type(op.cx(), ty)));
        if let Some(name) = record.and_then(|record| record.descriptor_name()) {
            visit(&name);
            visit(&fir::mangle::for_assembler(&name));
        }
    }

    fn is_recomputable(&self, op: Op<'_>) -> bool {
        let converts_constant = |convert: Convert<'_>| {
            op.unit().defining_op(convert.operands()[0]).is_some_and(|source| source.has(Traits::CONSTANT))
        };
        op.is::<Shape>()
            || op.is::<ShapeShift>()
            || op.is::<Shift>()
            || op.kind() == fir::MemberIndex::FIELD
            || op.cast::<Convert>().is_some_and(converts_constant)
    }
}

/// The type that `op` may put in a descriptor, or ask the description of.
fn described_type(op: Op<'_>) -> Option<Type> {
    if op.is::<Embox>() || op.is::<Rebox>() {
        Some(op.ty(op.operands()[0]))
    } else {
        op.cast::<Alloca>().map(Alloca::in_type).or_else(|| op.cast::<TypeDesc>().map(TypeDesc::in_type))
    }
}
