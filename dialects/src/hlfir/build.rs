//! Inserting the ops that passes need most.

use accolade_ir_core::{Builder, Context, OpId, OpState, Type, ValueId};

use super::{Assign, Associate, Declare, Designate, EndAssociate};
use crate::fir::{self, FirType};

/// The type of the first result of an `hlfir.declare`, given the types of its memory and shape: a descriptor if the
/// bounds or the length are not in the type.
pub(super) fn variable_type(cx: &Context, memref: Type, shape: Option<Type>) -> Type {
    let stored = fir::unwrap_ref(cx, memref);
    if fir::is_box(cx, stored) {
        return base_type(cx, memref);
    }
    if let Some((kind, None)) = fir::as_char(cx, stored) {
        return FirType::BoxChar { kind }.intern(cx);
    }
    let shape = shape.and_then(|shape| FirType::of(cx, shape));
    let has_lower_bounds = matches!(shape, Some(FirType::ShapeShift { .. } | FirType::Shift { .. }));
    let has_open_extent = fir::extents(cx, stored).is_none_or(|extents| extents.contains(&None));
    let element = fir::unwrap_array(cx, stored);
    let has_open_length = matches!(fir::as_char(cx, element), Some((_, None)))
        || fir::as_record(cx, element).is_some_and(|record| !record.len_params().is_empty());
    if has_lower_bounds || has_open_extent || has_open_length {
        FirType::Box { element: stored, volatile: fir::is_volatile(cx, memref) }.intern(cx)
    } else {
        memref
    }
}

/// The type of the second result: that of the memory, but a descriptor value no longer stands for an allocatable or
/// pointer.
fn base_type(cx: &Context, memref: Type) -> Type {
    match FirType::of(cx, memref) {
        Some(&FirType::Box { element, volatile }) => {
            FirType::Box { element: fir::unwrap_ref(cx, element), volatile }.intern(cx)
        }
        Some(&FirType::Class { element, volatile }) => {
            FirType::Class { element: fir::unwrap_ref(cx, element), volatile }.intern(cx)
        }
        _ => memref,
    }
}

/// Names the memory at `memref`, and returns the results `variable` and `base` of the [`Declare`].
pub fn declare(
    b: &mut Builder<'_>,
    memref: ValueId,
    name: &str,
    shape: Option<ValueId>,
    type_params: &[ValueId],
) -> (ValueId, ValueId) {
    let (cx, base) = (b.cx(), b.ty(memref));
    let state = OpState::new(Declare::KIND)
        .operand(Declare::FIELDS.memref, memref)
        .operands(Declare::FIELDS.shape, shape)
        .operands(Declare::FIELDS.type_params, type_params.iter().copied())
        .attr(Declare::FIELDS.uniq_name, cx.string_attr(name))
        .results([variable_type(cx, base, shape.map(|shape| b.ty(shape))), base_type(cx, base)]);
    let op = b.insert(state);
    (b.view::<Declare>(op).variable(), b.view::<Declare>(op).base())
}

/// The address of an element of an array of numbers or logicals. `subscripts` count from its own lower bounds.
pub fn element(b: &mut Builder<'_>, array: ValueId, subscripts: &[ValueId]) -> ValueId {
    let (cx, f) = (b.cx(), Designate::FIELDS);
    let state = OpState::new(Designate::KIND).operand(f.memref, array).operands(f.indices, subscripts.iter().copied());
    let triplets = cx.dense_array_attr(Type::I1, subscripts.iter().map(|_| 0));
    b.value(state.attr(f.is_triplet, triplets).result(fir::ref_type(cx, fir::scalar_type(cx, b.ty(array)))))
}

/// An [`Assign`] to insert. Add the flag `temporary_lhs` if `lhs` is new memory, or `realloc` if it is an allocatable.
pub fn assignment(rhs: ValueId, lhs: ValueId) -> OpState {
    OpState::new(Assign::KIND).operand(Assign::FIELDS.rhs, rhs).operand(Assign::FIELDS.lhs, lhs)
}

/// Puts `value` in memory that has the type `address`, and returns the [`Associate`].
pub fn associate(b: &mut Builder<'_>, value: ValueId, address: Type, shape: Option<ValueId>) -> OpId {
    let variable = variable_type(b.cx(), address, shape.map(|shape| b.ty(shape)));
    let state = OpState::new(Associate::KIND)
        .operand(Associate::FIELDS.source, value)
        .operands(Associate::FIELDS.shape, shape)
        .results([variable, address, Type::I1]);
    b.insert(state)
}

/// Ends the life of the memory of an [`Associate`] whose type holds no allocatable.
pub fn end_associate(b: &mut Builder<'_>, associate: OpId) {
    let (associate, f) = (b.view::<Associate>(associate), EndAssociate::FIELDS);
    let state = OpState::new(EndAssociate::KIND).operand(f.var, associate.base());
    let state = state.operand(f.must_free, associate.must_free());
    b.insert(state);
}
