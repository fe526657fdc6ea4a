//! One element of an array variable or expression, computed where it is needed.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, Context, Mapping, Op, OpId, Point, Traits, Type, Unit, ValueId};

use super::intrinsics;
use crate::util::edit::has_uses;

/// The extents in the type of a variable or an expression.
pub(super) fn static_extents(cx: &Context, ty: Type) -> Option<&[Option<i64>]> {
    cx.type_as::<hlfir::ExprType>(ty).map_or_else(|| fir::extents(cx, ty), |expr| Some(&expr.shape))
}

/// The type of the elements, if they are numbers or logicals.
pub(super) fn element_type(unit: &Unit, value: ValueId) -> Option<Type> {
    let (cx, ty) = (unit.cx(), unit.ty(value));
    let element = cx.type_as::<hlfir::ExprType>(ty).map_or_else(|| fir::scalar_type(cx, ty), |expr| expr.element);
    (fir::is_trivial(cx, element) && !fir::is_volatile(cx, ty) && static_extents(cx, ty).is_some()).then_some(element)
}

pub(super) fn is_array(unit: &Unit, value: ValueId) -> bool {
    static_extents(unit.cx(), unit.ty(value)).is_some_and(|extents| !extents.is_empty())
}

pub(super) fn is_expression(unit: &Unit, value: ValueId) -> bool {
    unit.cx().type_as::<hlfir::ExprType>(unit.ty(value)).is_some()
}

/// The array that `op` gives the same elements as.
fn same_elements(op: Op<'_>) -> Option<ValueId> {
    let variable = op.cast::<hlfir::AsExpr>().filter(|it| it.must_free().is_none()).map(hlfir::AsExpr::var);
    variable.or(op.cast().map(hlfir::NoReassoc::input))
}

/// Inserts the extents of an array.
pub(super) fn extents(b: &mut Builder<'_>, array: ValueId) -> Option<Vec<ValueId>> {
    let (cx, ty) = (b.cx(), b.ty(array));
    let known: Vec<_> = static_extents(cx, ty)?.to_vec();
    if let Some(known) = known.iter().copied().collect::<Option<Vec<_>>>() {
        return Some(known.into_iter().map(|extent| arith::index(b, extent)).collect());
    } else if fir::is_box(cx, ty) {
        return Some((0..known.len()).map(|dimension| build::box_dims(b, array, dimension).extent).collect());
    }
    let op = b.defining_op(array)?;
    if let Some(source) = same_elements(op) {
        extents(b, source)
    } else if let Some(source) = op.cast().map(hlfir::Transpose::array) {
        Some(extents(b, source)?.into_iter().rev().collect())
    } else if let Some(dimension) = intrinsics::reduced_dimension(op) {
        let mut all = extents(b, op.operands()[0])?;
        all.remove(dimension);
        Some(all)
    } else {
        let shape = op.cast().map(hlfir::Elemental::shape).or_else(|| op.cast().and_then(hlfir::Designate::shape))?;
        match b.defining(shape).map(hlfir::ShapeOf::expr) {
            Some(source) => extents(b, source),
            None => {
                let all: Option<Vec<_>> = (0..known.len()).map(|it| fir::shape_dimension(b, shape, it)[1]).collect();
                Some(all?.into_iter().map(|extent| build::convert(b, extent, Type::INDEX)).collect())
            }
        }
    }
}

/// Inserts the address of an element of a variable. `indices` count from one.
pub(super) fn address(b: &mut Builder<'_>, array: ValueId, indices: &[ValueId]) -> ValueId {
    // Only the op knows the lower bounds of an array component: flang leaves them out of its descriptor.
    let shape = b.defining::<hlfir::Designate>(array).map(hlfir::Designate::shape);
    let subscript = |(dimension, &index)| {
        let lower = match shape {
            Some(shape) => shape.and_then(|shape| fir::shape_dimension(b, shape, dimension)[0]),
            None => fir::is_box(b.cx(), b.ty(array)).then(|| build::box_dims(b, array, dimension).lower_bound),
        };
        let Some(lower) = lower else { return index };
        let (lower, one) = (build::convert(b, lower, Type::INDEX), arith::index(b, 1));
        let offset = arith::sub(b, lower, one);
        arith::add(b, index, offset)
    };
    let subscripts: Vec<_> = indices.iter().enumerate().map(subscript).collect();
    hlfir::build::element(b, array, &subscripts)
}

/// Inserts the value of an element, or gives a scalar as it is. Returns nothing if it takes the whole array to know.
pub(super) fn element(b: &mut Builder<'_>, value: ValueId, indices: &[ValueId]) -> Option<ValueId> {
    let (cx, ty) = (b.cx(), b.ty(value));
    element_type(b, value)?;
    if fir::is_trivial(cx, ty) {
        return Some(value);
    } else if fir::is_variable(cx, ty) {
        (!fir::is_box_address(cx, ty) && (is_array(b, value) || !fir::is_box(cx, ty))).then_some(())?;
        let address = if is_array(b, value) { address(b, value, indices) } else { value };
        return Some(build::load(b, address));
    }
    let op = b.defining_op(value)?;
    if let Some(source) = same_elements(op) {
        element(b, source, indices)
    } else if let Some(source) = op.cast().map(hlfir::Transpose::array) {
        element(b, source, &[indices[1], indices[0]])
    } else if let Some(dimension) = intrinsics::reduced_dimension(op) {
        intrinsics::along(b, op.id(), dimension, indices)
    } else {
        let elemental = op.cast::<hlfir::Elemental>().filter(|it| it.unordered())?.id();
        inline(b, elemental, indices)
    }
}

fn inline(b: &mut Builder<'_>, elemental: OpId, indices: &[ValueId]) -> Option<ValueId> {
    let (block, mut mapping) = (b.only_block(b.op(elemental).body())?, Mapping::default());
    b.arguments(block).iter().zip(indices).for_each(|(&argument, &index)| mapping.insert(argument, index));
    let mut ops: Vec<_> = b.ops(block).map(Op::id).collect();
    let result = b.op(ops.pop()?).operands()[0];
    let copies: Vec<_> = ops.into_iter().map(|op| b.copy(op, &mut mapping)).collect();
    let mut result = mapping.value(result);

    let is_outer = |unit: &Unit, value| {
        is_expression(unit, value)
            && !copies.iter().any(|&copy| {
                unit.contains(copy) && (unit.op(copy).results().contains(&value) || unit.is_defined_inside(value, copy))
            })
    };
    let users = copies.iter().flat_map(|&copy| b.op(copy).walk());
    let users: Vec<_> = users.filter(|user| user.operands().iter().any(|&it| is_outer(b, it))).map(Op::id).collect();
    for user in users {
        let apply = b.op(user).cast::<hlfir::Apply>()?;
        let (array, indices, old) = (apply.expr(), apply.indices().to_vec(), apply.element());
        let b = &mut b.at(Point::Before(user));
        let new = element(b, array, &indices)?;
        let new = build::convert(b, new, b.ty(old));
        result = if result == old { new } else { result };
        b.replace_op(user, &[new]);
    }
    fir::is_trivial(b.cx(), b.ty(result)).then_some(result)
}

/// Erases the ops that compute `values`, as far as nothing needs them any more.
pub(super) fn sweep(unit: &mut Unit, values: &[ValueId]) {
    let sources = |unit: &Unit, values: &[ValueId]| {
        values.iter().filter_map(|&it| unit.defining_op(it)).map(Op::id).collect::<Vec<_>>()
    };
    let mut pending = sources(unit, values);
    while let Some(op) = pending.pop() {
        let Some(view) = unit.contains(op).then(|| unit.op(op)) else { continue };
        let is_lazy = view.is::<hlfir::Elemental>() || view.is::<hlfir::Transpose>() || same_elements(view).is_some();
        let destroys: Vec<_> = match view.results() {
            &[result] if is_lazy || intrinsics::reduced_dimension(view).is_some() => {
                let Some(all) = unit.users(result).map(|it| it.is::<hlfir::Destroy>().then(|| it.id())).collect()
                else {
                    continue;
                };
                all
            }
            _ if (view.has(Traits::PURE) || view.is::<fir::Load>()) && !has_uses(view) => Vec::new(),
            _ => continue,
        };
        let operands = view.walk().flat_map(Op::operands).copied().filter(|&it| !unit.is_defined_inside(it, op));
        pending.extend(sources(unit, &operands.collect::<Vec<_>>()));
        destroys.into_iter().chain([op]).for_each(|dead| unit.erase(dead));
    }
}
