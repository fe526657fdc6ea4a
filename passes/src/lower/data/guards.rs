//! Keeping a clause from reading what is not there: a part of an absent argument, of an unallocated variable or of a
//! null pointer, or anything at all if the `if` of its directive is false. Such a clause does nothing.

use accolade_dialects::acc::{self, DataEntry};
use accolade_dialects::fir::{self, Declaration, VariableFlags, build};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, SparseMap, Type, ValueId};

use crate::util::edit::definitions_first;

/// Makes each read that leads to the variables and bounds of the `entries` of `directive` conditional. Returns, for the
/// clauses that may have nothing to act on, an `i1` that says whether they have.
pub(super) fn guard(b: &mut Builder<'_>, directive: OpId, entries: &[OpId]) -> SparseMap<OpId, ValueId> {
    let ops = definitions_first(b, &computation(b.op(directive), entries));
    let condition = movable_condition(b.op(directive), &ops);
    let (mut valid, mut clauses) = (SparseMap::default(), SparseMap::default());
    for op in ops {
        if condition.is_some() {
            b.move_op(op, Point::Before(directive));
        }
        let operands = b.op(op).operands().to_vec();
        let b = &mut b.at(Point::Before(op));
        let mut needs: Vec<_> = operands.iter().filter_map(|&operand| valid.get(operand).copied()).collect();
        if b.op(op).is::<DataEntry>() {
            clauses.extend(all(b, needs).map(|is_valid| (op, is_valid)));
            continue;
        }
        for &operand in &operands {
            if Declaration::defining(b, operand).is_some_and(|it| it.has(VariableFlags::OPTIONAL)) {
                needs.push(build::is_present(b, operand));
            }
        }
        let reads = b.op(op).is::<fir::Load>() || operands.iter().any(|&it| fir::is_box(b.cx(), b.ty(it)));
        needs.extend(condition.filter(|_| reads));
        let can_run = all(b, needs);
        let is_valid = match (follows(b.op(op)), can_run) {
            (Some(descriptor), Some(can_run)) => {
                let has = |b: &mut Builder<'_>| vec![has_data(b, descriptor)];
                build::if_else(b, can_run, &[Type::I1], has, |b| vec![arith::boolean(b, false)])[0]
            }
            (Some(descriptor), None) => has_data(b, descriptor),
            (None, Some(can_run)) => can_run,
            (None, None) => continue,
        };
        let results = match can_run.filter(|_| reads) {
            Some(can_run) => only_if(b, can_run, op),
            None => b.op(op).results().to_vec(),
        };
        valid.extend(results.into_iter().map(|result| (result, is_valid)));
    }
    clauses
}

/// The entries, and the ops beside them that compute their operands and change nothing.
fn computation(directive: Op<'_>, entries: &[OpId]) -> Vec<OpId> {
    let (unit, mut ops, mut next) = (directive.unit(), entries.to_vec(), 0);
    let mut seen: IdSet<OpId> = entries.iter().copied().collect();
    let is_step = |op: &Op<'_>| {
        let is_pure = op.effects().is_some_and(|mut effects| effects.next().is_none());
        // These are about whether an argument is there.
        let decides =
            op.is::<fir::IsPresent>() || op.is::<arith::Select>() && fir::is_variable(op.cx(), op.ty(op.result()));
        let is_plain = op.regions().is_empty() && Declaration::of(*op).is_none() && !op.is::<DataEntry>();
        op.block() == directive.block()
            && is_plain
            && !decides
            && (is_pure || op.is::<fir::Load>() || op.is::<acc::Bounds>())
    };
    while let Some(&op) = ops.get(next) {
        let sources = unit.op(op).operands().iter().filter_map(|&operand| unit.defining_op(operand));
        ops.extend(sources.filter(is_step).map(Op::id).filter(|&source| seen.insert(source)));
        next += 1;
    }
    ops
}

/// The `if` of a directive without a body, provided that `ops` serve nothing else and so can wait for it.
fn movable_condition(directive: Op<'_>, ops: &[OpId]) -> Option<ValueId> {
    let (unit, condition) = (directive.unit(), acc::if_cond(directive).filter(|_| directive.regions().is_empty())?);
    let own: IdSet<OpId> = ops.iter().copied().chain([directive.id()]).collect();
    let can_wait = |user: Op<'_>| own.contains(user.id()) || acc::DataExit::of(user).is_some();
    let results = ops.iter().flat_map(|&op| unit.op(op).results());
    let is_movable = |&result: &ValueId| result != condition && unit.users(result).all(can_wait);
    results.into_iter().all(is_movable).then_some(condition)
}

/// The descriptor of an allocatable or a pointer whose data `op` addresses.
fn follows(op: Op<'_>) -> Option<ValueId> {
    let descriptor = op.cast().map(hlfir::Designate::memref).or_else(|| op.cast().map(fir::BoxAddr::descriptor))?;
    let (cx, ty) = (op.cx(), op.ty(descriptor));
    (fir::is_box(cx, ty) && (fir::is_allocatable(cx, ty) || fir::is_pointer(cx, ty))).then_some(descriptor)
}

fn has_data(b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
    let address = build::box_addr(b, descriptor);
    let (address, null) = (build::convert(b, address, Type::I64), arith::int(b, 0, Type::I64));
    arith::cmpi(b, arith::IntPredicate::Ne, address, null)
}

fn all(b: &mut Builder<'_>, mut conditions: Vec<ValueId>) -> Option<ValueId> {
    conditions.dedup();
    conditions.into_iter().reduce(|first, second| arith::and(b, first, second))
}

/// Replaces `op` by an `if` that runs it, or else gives harmless values. Returns the new results.
fn only_if(b: &mut Builder<'_>, condition: ValueId, op: OpId) -> Vec<ValueId> {
    let (cx, types): (_, Vec<_>) = (b.cx(), b.op(op).results().iter().map(|&result| b.ty(result)).collect());
    let run = |b: &mut Builder<'_>| {
        let copy = b.copy(op, &mut Mapping::default());
        b.op(copy).results().to_vec()
    };
    let harmless = |b: &mut Builder<'_>, ty| match ty {
        _ if fir::is_variable(cx, ty) => build::absent(b, ty),
        // It may be a divisor.
        _ if fir::is_integer(cx, ty) => {
            let one = arith::index(b, 1);
            build::convert(b, one, ty)
        }
        _ => build::zero_bits(b, ty),
    };
    let results = build::if_else(b, condition, &types, run, |b| types.iter().map(|&ty| harmless(b, ty)).collect());
    b.replace_op(op, &results);
    results
}
