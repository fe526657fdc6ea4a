//! The conditions that FIR and HLFIR ops put on the types of their operands and results.

use accolade_ir_core::schema::Constraint;
use accolade_ir_core::{Type, TypeData};

use super::{FirType, is_box, is_integer, pointee};

/// A constraint that is met by the FIR types that match a pattern.
macro_rules! one_of {
    ($($name:ident $description:literal $pattern:pat,)*) => {$(
        pub(crate) const $name: Constraint = Constraint::new($description, |cx, ty| {
            use FirType::*;
            matches!(FirType::of(cx, ty), Some($pattern))
        });
    )*};
}

one_of! {
    REF "a `!fir.ref`" Ref { .. },
    HEAP "a `!fir.heap`" Heap(_),
    REF_OR_LLVM_PTR "a `!fir.ref` or `!fir.llvm_ptr`" Ref { .. } | LlvmPtr(_),
    ADDRESS_OR_BOX "an address or a descriptor" Ref { .. } | Heap(_) | Ptr(_) | Box { .. } | Class { .. },
    CLASS "a `!fir.class`" Class { .. },
    BOX_CHAR "a `!fir.boxchar`" BoxChar { .. },
    BOX_PROC "a `!fir.boxproc`" BoxProc(_),
    ANY_BOX "a box of any sort" Box { .. } | Class { .. } | BoxChar { .. } | BoxProc(_),
    ARRAY "a `!fir.array`" Array { .. },
    CHAR "a `!fir.char`" Char { .. },
    SHAPE "a `!fir.shape` or `!fir.shapeshift`" Shape { .. } | ShapeShift { .. },
    SHAPE_OR_SHIFT "a `!fir.shape`, `!fir.shapeshift` or `!fir.shift`" Shape { .. } | ShapeShift { .. } | Shift { .. },
    SLICE "a `!fir.slice`" Slice { .. },
    TYPE_DESC "a `!fir.tdesc`" TypeDesc(_),
    DUMMY_SCOPE "a `!fir.dscope`" DummyScope,
}

pub(crate) const ADDRESS: Constraint = Constraint::new("an address", |cx, ty| pointee(cx, ty).is_some());
pub(crate) const BOX: Constraint = Constraint::new("a `!fir.box` or `!fir.class`", is_box);
pub(crate) const FUNCTION: Constraint = Constraint::new("a function", |cx, ty| cx.as_function_type(ty).is_some());
pub(crate) const ADDRESS_OR_FUNCTION: Constraint =
    Constraint::new("an address or a function", |cx, ty| ADDRESS.accepts(cx, ty) || FUNCTION.accepts(cx, ty));
pub(crate) const MAY_BE_ABSENT: Constraint = Constraint::new("an address, a box or a function", |cx, ty| {
    ADDRESS_OR_FUNCTION.accepts(cx, ty) || ANY_BOX.accepts(cx, ty)
});
pub(crate) const ANY_INTEGER: Constraint = Constraint::new("an integer", |cx, ty| {
    is_integer(cx, ty) || cx.shaped_element(ty).is_some_and(|element| is_integer(cx, element))
});
pub(crate) const ANY_LOGICAL: Constraint = Constraint::new("i1 or a `!fir.logical`", |cx, ty| {
    cx.shaped_element(ty).unwrap_or(ty) == Type::I1 || matches!(FirType::of(cx, ty), Some(FirType::Logical { .. }))
});
pub(crate) const COMPLEX: Constraint =
    Constraint::new("a complex number", |cx, ty| matches!(cx.type_data(ty), TypeData::Complex(_)));
pub(crate) const COORDINATE: Constraint = Constraint::new("an integer, `!fir.field` or `!fir.len`", |cx, ty| {
    is_integer(cx, ty) || matches!(FirType::of(cx, ty), Some(FirType::Field | FirType::Len))
});
pub(crate) const AGGREGATE: Constraint = Constraint::new("an aggregate", |cx, ty| {
    use FirType::{Array, Char, Record, Vector};
    matches!(cx.type_data(ty), TypeData::Complex(_) | TypeData::Tuple(_))
        || matches!(FirType::of(cx, ty), Some(Record(_) | Array { .. } | Vector { .. } | Char { .. }))
});
