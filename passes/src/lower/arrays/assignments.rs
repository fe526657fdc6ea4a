//! An array assignment as one loop, or as two with a temporary where its sides overlap.

use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, Mapping, OpId, OpState, Point, Symbols, Type, ValueId};

use super::elements::{self, element, element_type, is_array, is_expression};
use super::{Nest, attempt, overlap};
use crate::lower::data::describe;

pub(super) fn convert(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) {
    let assign = b.view::<hlfir::Assign>(op);
    let sides = [assign.rhs(), assign.lhs()];
    if attempt(b, op, |b| build_loops(b, op, sides, symbols)).is_some() {
        b.move_to(Point::After(op));
        b.erase(op);
        elements::sweep(b, &sides);
    }
}

fn build_loops(b: &mut Builder<'_>, op: OpId, [rhs, lhs]: [ValueId; 2], symbols: &Symbols<'_>) -> Option<()> {
    let (cx, ty) = (b.cx(), element_type(b, lhs)?);
    let is_allocatable = fir::is_box_address(cx, b.ty(lhs));
    let may_reallocate = is_allocatable && is_array(b, rhs);
    let data = |b: &mut Builder<'_>| if is_allocatable { build::load(b, lhs) } else { lhs };
    let rhs = if is_array(b, rhs) { rhs } else { element(b, rhs, &[])? };
    let old = data(b);
    let extents = elements::extents(b, if may_reallocate { rhs } else { old })?;
    let nest = Nest::over(b, &extents);
    let value = element(&mut b.at(nest.end), rhs, &nest.indices)?;
    overlap::is_pure(b, &nest, symbols).then_some(())?;
    let suspects = overlap::suspects(b, &nest, old, symbols);
    let reallocate = |b: &mut Builder<'_>| {
        if may_reallocate {
            reallocate(b, op, old, &extents, ty);
        }
        data(b)
    };

    if suspects.as_ref().is_some_and(Vec::is_empty) {
        let array = reallocate(&mut b.at(Point::Before(nest.op)));
        store(&mut b.at(nest.end), value, array, &nest.indices);
        return Some(());
    }
    let before = &mut b.at(Point::Before(nest.op));
    let is_safe =
        suspects.filter(|_| !may_reallocate).and_then(|suspects| overlap::build_is_safe(before, old, &suspects));
    let (needs_copy, memory, destination) = destination(before, old, &extents, is_safe)?;
    store(&mut b.at(nest.end), value, destination, &nest.indices);

    let (array, copy) = (reallocate(b), Nest::over(b, &extents));
    copy.only_if(b, needs_copy);
    let value = element(&mut b.at(copy.end), destination, &copy.indices)?;
    store(&mut b.at(copy.end), value, array, &copy.indices);
    build::freemem(b, memory);
    Some(())
}

pub(super) fn store(b: &mut Builder<'_>, value: ValueId, array: ValueId, indices: &[ValueId]) {
    let address = elements::address(b, array, indices);
    let value = build::convert(b, value, fir::unwrap_ref(b.cx(), b.ty(address)));
    b.insert(hlfir::build::assignment(value, address));
}

/// Whether there is a temporary, its memory, and a descriptor of it or else, where that `is_safe`, of `array`.
fn destination(
    b: &mut Builder<'_>,
    array: ValueId,
    extents: &[ValueId],
    is_safe: Option<ValueId>,
) -> Option<(ValueId, ValueId, ValueId)> {
    let cx = b.cx();
    let data = fir::array_type(cx, extents.iter().map(|_| None), element_type(b, array)?);
    let (types, shape, yes) =
        ([fir::heap_type(cx, data), fir::box_type(cx, data)], build::shape(b, extents), arith::boolean(b, true));
    let temporary = |b: &mut Builder<'_>| {
        let memory = build::allocmem(b, data, extents, &[]);
        let address = build::convert(b, memory, fir::ref_type(cx, data));
        vec![memory, build::embox(b, types[1], address, Some(shape), &[])]
    };
    let Some(is_safe) = is_safe else {
        let made = temporary(b);
        return Some((yes, made[0], made[1]));
    };
    let whole = describe(b, array)?;
    let direct =
        |b: &mut Builder<'_>| vec![build::zero_bits(b, types[0]), build::rebox(b, types[1], whole, None, None)];
    let made = build::if_else(b, is_safe, &types, direct, temporary);
    Some((arith::xor(b, is_safe, yes), made[0], made[1]))
}

/// Has flang give the allocatable that `op` assigns the shape and the bounds of its value, if `old` lacks that shape.
fn reallocate(b: &mut Builder<'_>, op: OpId, old: ValueId, extents: &[ValueId], element: Type) {
    let (address, zero) = (build::box_addr(b, old), arith::index(b, 0));
    let address = build::convert(b, address, Type::INDEX);
    let is_missing = arith::cmpi(b, IntPredicate::Eq, address, zero);
    let differs = extents.iter().enumerate().fold(is_missing, |differs, (dimension, &extent)| {
        let own = build::box_dims(b, old, dimension).extent;
        let is_other = arith::cmpi(b, IntPredicate::Ne, own, extent);
        arith::or(b, differs, is_other)
    });
    build::if_then(b, differs, |b| {
        let (rhs, mut mapping) = (b.view::<hlfir::Assign>(op).rhs(), Mapping::default());
        let zeros = is_expression(b, rhs).then(|| zeros(b, extents, element, b.ty(rhs)));
        zeros.into_iter().for_each(|zeros| mapping.insert(rhs, zeros));
        b.copy(op, &mut mapping);
        zeros
            .into_iter()
            .for_each(|it| _ = b.insert(OpState::new(hlfir::Destroy::KIND).operand(hlfir::Destroy::FIELDS.expr, it)));
    });
}

fn zeros(b: &mut Builder<'_>, extents: &[ValueId], element: Type, ty: Type) -> ValueId {
    let (f, shape) = (hlfir::Elemental::FIELDS, build::shape(b, extents));
    let element = b.cx().type_as::<hlfir::ExprType>(ty).map_or(element, |expr| expr.element);
    let (body, _) = b.region(&vec![Type::INDEX; extents.len()], |b, _| {
        let zero = build::zero_bits(b, element);
        b.insert(OpState::new(hlfir::YieldElement::KIND).operand(hlfir::YieldElement::FIELDS.element, zero))
    });
    b.value(OpState::new(hlfir::Elemental::KIND).operand(f.shape, shape).flag(f.unordered, true).result(ty).body(body))
}
