//! Making variables of temporaries that flang would put on the stack of each lane.

use accolade_dialects::arith;
use accolade_dialects::fir::{self, FirType, build};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Builder, IdSet, Name, Op, OpId, OpState, Point, Type, ValueId};

use super::is_marked;

/// Marks the memory of such a variable, which no pointer can lead to.
const TEMPORARY: Name<Attr> = Name::new("accolade.temporary");

/// The end of its block, if `allocation` is that of a temporary which no other block uses. A loop of jumps may make it
/// again and again, without ever leaving the region.
pub(super) fn end_of_life(allocation: Op<'_>) -> Option<OpId> {
    let (unit, cx, home) = (allocation.unit(), allocation.cx(), allocation.block()?);
    let (mut pending, mut seen) = (vec![is_marked(allocation, TEMPORARY).then_some(allocation)?], IdSet::default());
    while let Some(op) = pending.pop() {
        [op].into_iter().chain(op.ancestors()).find(|it| it.block() == Some(home))?;
        let is_view =
            |&&it: &&ValueId| fir::is_variable(cx, unit.ty(it)) || cx.type_as::<hlfir::ExprType>(unit.ty(it)).is_some();
        let users = op.results().iter().filter(is_view).flat_map(|&view| unit.users(view));
        pending.extend(users.filter(|user| seen.insert(user.id())));
    }
    unit.terminator(home).map(Op::id).filter(|&end| !seen.contains(end))
}

/// Replaces an `hlfir.eval_in_mem`, which holds the result of a function.
pub(super) fn expose_result(b: &mut Builder<'_>, op: OpId) {
    let (loc, b) = (b.op(op).loc(), &mut b.at(Point::Before(op)));
    b.use_loc(loc);
    let view = b.view::<hlfir::EvaluateInMemory>(op);
    let (shape, lengths, ty) = (view.shape(), view.type_params().to_vec(), b.ty(view.expr()));
    let block = b.entry_block(view.body()).expect("it has a body");
    let (argument, end) = (b.arguments(block)[0], b.terminator(block).expect("a block has one").id());
    let (variable, base) = allocate(b, b.ty(argument), shape, &lengths);
    b.replace_all_uses(argument, base);
    b.erase(end);
    b.move_ops(block, Point::Before(op));
    let value = value_of(b, variable, ty);
    b.replace_op(op, &[value]);
}

/// Replaces an `hlfir.associate`, unless its value needs flang's run-time library to be copied.
pub(super) fn expose_associated(b: &mut Builder<'_>, op: OpId) {
    let (cx, view) = (b.cx(), b.view::<hlfir::Associate>(op));
    let (source, shape, lengths) = (view.source(), view.shape(), view.type_params().to_vec());
    let ([variable_type, ty], loc) = ([view.variable(), view.base()].map(|it| b.ty(it)), view.loc());
    if fir::is_box(cx, ty) || fir::has_allocatable_component(cx, ty) {
        return;
    }
    let ends = b.users(view.base()).filter(|user| user.is::<hlfir::EndAssociate>());
    ends.map(Op::id).collect::<Vec<_>>().into_iter().for_each(|end| b.erase(end));
    let b = &mut b.at(Point::Before(op));
    b.use_loc(loc);
    let (variable, base) = allocate(b, ty, shape, &lengths);
    fill(b, variable, source);
    let results = [build::convert(b, variable, variable_type), base, arith::boolean(b, false)];
    b.replace_op(op, &results);
}

/// Ends the life of each array or string value in the `run` that makes it. Later ops get it from a variable.
pub(super) fn settle_values(b: &mut Builder<'_>, run: &[OpId]) {
    let Some(&last) = run.last() else { return };
    let (cx, end) = (b.cx(), b.op(last).next().expect("a run has no terminator").id());
    let (inside, mut ends) = (run.iter().copied().collect::<IdSet<_>>(), Vec::new());
    for value in run.iter().flat_map(|&op| b.op(op).results()).copied().collect::<Vec<_>>() {
        let Some(ty) = cx.type_as::<hlfir::ExprType>(b.ty(value)) else { continue };
        let is_later = |op: Op<'_>| ![op].into_iter().chain(op.ancestors()).any(|it| inside.contains(it.id()));
        let later = b.uses(value).filter(|used| is_later(b.op(used.op)));
        let (destroys, uses): (Vec<_>, Vec<_>) = later.partition(|used| b.op(used.op).is::<hlfir::Destroy>());
        if ty.polymorphic || fir::has_allocatable_component(cx, ty.element) {
            continue;
        }
        ends.extend(destroys.into_iter().map(|used| used.op));
        if !uses.is_empty() {
            let variable = keep(&mut b.at(Point::Before(end)), value, ty);
            for used in uses {
                let ty = b.ty(value);
                let again = value_of(&mut b.at(Point::Before(used.op)), variable, ty);
                b.set_operand(used.op, used.index, again);
            }
        }
    }
    // An `associate` construct with several exits has a `destroy` at each.
    let mut seen = IdSet::default();
    for destroy in ends.into_iter().rev() {
        match seen.insert(b.op(destroy).operands()[0]) {
            true => b.move_op(destroy, Point::Before(end)),
            false => b.erase(destroy),
        }
    }
}

/// A variable that holds `value` and that nothing changes.
fn keep(b: &mut Builder<'_>, value: ValueId, ty: &hlfir::ExprType) -> ValueId {
    let is_view = |it: &hlfir::AsExpr<'_>| it.must_free().is_some_and(|flag| arith::constant_int(b, flag) == Some(0));
    if let Some(view) = b.defining(value).filter(is_view) {
        return view.var();
    }
    b.use_loc(b.value_loc(value));
    let (cx, rank) = (b.cx(), ty.shape.len() as u32);
    let shape = (rank > 0).then(|| {
        let own = OpState::new(hlfir::ShapeOf::KIND).operand(hlfir::ShapeOf::FIELDS.expr, value);
        let own = b.value(own.result(FirType::Shape { rank }.intern(cx)));
        let extents: Vec<_> = (0..ty.shape.len()).map(|dimension| extent(b, own, dimension)).collect();
        build::shape(b, &extents)
    });
    let length = OpState::new(hlfir::GetLength::KIND).operand(hlfir::GetLength::FIELDS.expr, value);
    let length = fir::as_char(cx, ty.element).map(|_| b.value(length.result(Type::INDEX)));
    let address = fir::ref_type(cx, fir::array_type(cx, ty.shape.iter().copied(), ty.element));
    let (variable, _) = allocate(b, address, shape, length.as_slice());
    fill(b, variable, value);
    variable
}

fn fill(b: &mut Builder<'_>, variable: ValueId, value: ValueId) {
    b.insert(hlfir::build::assignment(value, variable).flag(hlfir::Assign::FIELDS.temporary_lhs, true));
}

/// What `variable` holds, with no copy.
fn value_of(b: &mut Builder<'_>, variable: ValueId, ty: Type) -> ValueId {
    let (f, is_owned) = (hlfir::AsExpr::FIELDS, arith::boolean(b, false));
    b.value(OpState::new(hlfir::AsExpr::KIND).operand(f.var, variable).operands(f.must_free, [is_owned]).result(ty))
}

/// A variable whose address has the type `ty`, as the two results of its declaration.
fn allocate(b: &mut Builder<'_>, ty: Type, shape: Option<ValueId>, lengths: &[ValueId]) -> (ValueId, ValueId) {
    let (cx, data) = (b.cx(), fir::unwrap_ref(b.cx(), ty));
    let unknown = fir::extents(cx, data).unwrap_or_default().iter().enumerate().filter(|(_, it)| it.is_none());
    let extents = unknown.map(|(dimension, _)| extent(b, shape.expect("an array has one"), dimension));
    let extents: Vec<_> = extents.collect();
    let is_long = matches!(fir::as_char(cx, fir::scalar_type(cx, data)), Some((_, None)));
    let memory = build::alloca(b, data, &extents, if is_long { lengths } else { &[] });
    let op = b.defining_op(memory).expect("it is a result").id();
    b.set_attr(op, TEMPORARY, Attr::UNIT);
    hlfir::build::declare(b, memory, "", shape, lengths)
}

fn extent(b: &mut Builder<'_>, shape: ValueId, dimension: usize) -> ValueId {
    let extent = fir::shape_dimension(b, shape, dimension)[1].unwrap_or_else(|| {
        let (f, dimension) = (hlfir::GetExtent::FIELDS, b.cx().int_attr(dimension as i64, Type::INDEX));
        b.value(OpState::new(hlfir::GetExtent::KIND).operand(f.shape, shape).attr(f.dim, dimension).result(Type::INDEX))
    });
    build::convert(b, extent, Type::INDEX)
}
