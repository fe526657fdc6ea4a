//! Shorthands for inserting ClangIR ops. Passing a value of a type that the op cannot take is a bug, and panics.
//!
//! ```
//! use accolade_dialects::cir::{CirType, build};
//! use accolade_ir_core::{Builder, Context, Loc, Unit};
//!
//! let cx = Context::new(&accolade_dialects::registry());
//! let mut unit = Unit::new(&cx);
//! let b = &mut Builder::top_level(&cx, &mut unit, Loc::UNKNOWN);
//! let int = CirType::Int { signed: true, width: 32 }.intern(&cx);
//! let (count, seven) = (build::alloca(b, int, "count", 4), build::int(b, 7, int));
//! build::store(b, seven, count);
//! let value = build::load(b, count);
//! assert_eq!(b.ty(value), int);
//! ```

use accolade_ir_core::{Builder, OpId, OpState, Type, ValueId};

use crate::cir::{self, Constant};

/// A constant of a `!cir.int` type, which must be able to hold it.
pub fn int(b: &mut Builder<'_>, value: impl Into<i128>, ty: Type) -> ValueId {
    let value = b.cx().dialect_attr(Constant::Int { value: value.into(), ty });
    b.value(OpState::new(cir::Const::KIND).attr("value", value).result(ty))
}

/// A local variable, aligned to `alignment` bytes.
pub fn alloca(b: &mut Builder<'_>, ty: Type, name: &str, alignment: u64) -> ValueId {
    let cx = b.cx();
    let state = OpState::new(cir::Alloca::KIND).attr("allocaType", cx.type_attr(ty)).attr("name", cx.string_attr(name));
    b.value(state.attr("alignment", cx.int_attr(alignment, Type::I64)).result(cir::ptr_type(cx, ty)))
}

/// The value at an address.
pub fn load(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let ty = cir::pointee(b.cx(), b.ty(address)).expect("the value is a pointer");
    b.value(OpState::new(cir::Load::KIND).operand("address", address).result(ty))
}

/// Stores a value at an address.
pub fn store(b: &mut Builder<'_>, value: ValueId, address: ValueId) -> OpId {
    b.insert(OpState::new(cir::Store::KIND).operand("value", value).operand("address", address))
}

/// Copies between two pointers of one type.
pub fn copy(b: &mut Builder<'_>, source: ValueId, destination: ValueId) -> OpId {
    b.insert(OpState::new(cir::MemCopy::KIND).operand("source", source).operand("destination", destination))
}
