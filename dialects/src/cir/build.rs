//! Shorthands for inserting ClangIR ops. Passing a value of a type that the op cannot take is a bug, and panics.

use accolade_ir_core::{Builder, OpId, OpState, Type, ValueId};

use crate::cir;

/// A local variable, aligned to `alignment` bytes.
pub(super) fn alloca(b: &mut Builder<'_>, ty: Type, name: &str, alignment: u64) -> ValueId {
    let f = cir::Alloca::FIELDS;
    let cx = b.cx();
    let state = OpState::new(cir::Alloca::KIND)
        .attr(f.value_type, cx.type_attr(ty))
        .attr(f.variable_name, cx.string_attr(name));
    b.value(state.attr(f.alignment, cx.int_attr(alignment, Type::I64)).result(cir::ptr_type(cx, ty)))
}

/// The value at an address.
pub(super) fn load(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let ty = cir::pointee(b.cx(), b.ty(address)).expect("the value is a pointer");
    b.value(OpState::new(cir::Load::KIND).operand(cir::Load::FIELDS.address, address).result(ty))
}

/// Stores a value at an address.
pub(super) fn store(b: &mut Builder<'_>, value: ValueId, address: ValueId) -> OpId {
    let f = cir::Store::FIELDS;
    b.insert(OpState::new(cir::Store::KIND).operand(f.value, value).operand(f.address, address))
}

/// Copies between two pointers of one type.
pub(super) fn copy(b: &mut Builder<'_>, source: ValueId, destination: ValueId) -> OpId {
    let f = cir::MemCopy::FIELDS;
    b.insert(OpState::new(cir::MemCopy::KIND).operand(f.source, source).operand(f.destination, destination))
}
