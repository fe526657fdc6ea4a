//! Questions about scalars and the vectors and tensors of them, which elementwise ops treat alike.

use accolade_ir_core::schema::{Constraint, FLOAT, SIGNLESS_OR_INDEX};
use accolade_ir_core::{Context, Op, Result, Type, TypeData};

pub(crate) const BOOL_LIKE: Constraint =
    Constraint::new("i1, or a vector or tensor of it", |cx, ty| scalar(cx, ty) == Type::I1);
pub(crate) const INT_LIKE: Constraint =
    Constraint::new("a signless integer or index, or a vector or tensor of them", |cx, ty| {
        SIGNLESS_OR_INDEX.accepts(cx, scalar(cx, ty))
    });
pub(crate) const FLOAT_LIKE: Constraint =
    Constraint::new("a float, or a vector or tensor of them", |cx, ty| FLOAT.accepts(cx, scalar(cx, ty)));
pub(crate) const SIGNLESS: Constraint =
    Constraint::new("a signless integer", |cx, ty| signless_width(cx, ty).is_some());

/// The element of a vector or tensor; any other type is its own.
#[inline]
pub(crate) fn scalar(cx: &Context, ty: Type) -> Type {
    match *cx.type_data(ty) {
        TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => element,
        _ => ty,
    }
}

/// The width of a signless integer type.
pub(crate) fn signless_width(cx: &Context, ty: Type) -> Option<u32> {
    cx.int_width(ty).filter(|_| SIGNLESS_OR_INDEX.accepts(cx, ty))
}

/// The width of a signless integer or a float.
pub(crate) fn bit_width(cx: &Context, ty: Type) -> Option<u32> {
    signless_width(cx, ty).or_else(|| Some(cx.float_kind(ty)?.width()))
}

/// The type that has the shape of `ty` and holds `element`.
pub(crate) fn with_element(cx: &Context, ty: Type, element: Type) -> Type {
    cx.intern_type(match cx.type_data(ty) {
        TypeData::Vector { shape, .. } => TypeData::Vector { shape: shape.clone(), element },
        TypeData::Tensor { shape, encoding, .. } => {
            TypeData::Tensor { shape: shape.clone(), element, encoding: *encoding }
        }
        TypeData::MemRef { shape, layout, memory_space, .. } => {
            TypeData::MemRef { shape: shape.clone(), element, layout: *layout, memory_space: *memory_space }
        }
        _ => return element,
    })
}

/// Whether two extents, strides or offsets can be equal at run time.
pub(crate) fn may_agree(first: Option<i64>, second: Option<i64>) -> bool {
    first.zip(second).is_none_or(|(first, second)| first == second)
}

/// Whether both types are scalars, or containers of one kind whose shapes can be equal at run time.
pub(crate) fn shapes_agree(cx: &Context, first: Type, second: Type) -> bool {
    use TypeData::{MemRef, Tensor, Vector};
    match (cx.type_data(first), cx.type_data(second)) {
        (Vector { shape: a, .. }, Vector { shape: b, .. }) => a == b,
        (Tensor { shape: a, .. }, Tensor { shape: b, .. }) | (MemRef { shape: a, .. }, MemRef { shape: b, .. }) => {
            let ranked = a.as_ref().zip(b.as_ref());
            ranked.is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_agree(a, b)))
        }
        _ => cx.shaped_element(first).is_none() && cx.shaped_element(second).is_none(),
    }
}

/// Checks that all operands and results have the shape of the first result.
pub(crate) fn verify_one_shape(op: Op<'_>) -> Result<()> {
    let shape = op.ty(op.result());
    let agree = op.operands().iter().chain(op.results()).all(|&value| shapes_agree(op.cx(), op.ty(value), shape));
    op.ensure(agree, "requires the same shape for all operands and results")
}
