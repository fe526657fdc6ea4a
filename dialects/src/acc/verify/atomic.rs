//! The rules of the `atomic` construct.

use accolade_ir_core::{Op, Result, Symbols, Type, ValueId};

use crate::acc::{AtomicRead, AtomicUpdate, AtomicWrite, pointer_like};
use crate::common::types_of;

fn location(op: Op<'_>) -> ValueId {
    op.operand_group("x")[0]
}

/// Whether the location of `op` may hold a `ty`. An opaque pointer may hold anything.
fn may_hold(op: Op<'_>, ty: Type) -> bool {
    let (cx, pointer) = (op.cx(), op.ty(location(op)));
    pointer_like(cx, pointer)
        .and_then(|interface| interface.element_type(cx, pointer))
        .is_none_or(|element| element == ty)
}

pub(in crate::acc) fn read(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ensure(location(op) != op.operand_group("v")[0], "must read from one location and write to another")
}

pub(in crate::acc) fn write(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ensure(
        may_hold(op, op.ty(op.operand_group("value")[0])),
        "must store a value of the type that the address points to",
    )
}

pub(in crate::acc) fn update(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (unit, body) = (op.unit(), op.regions()[0]);
    let &[old] = unit.region_arguments(body) else { return Err(op.error("must have a body with one argument")) };
    op.ensure(may_hold(op, op.ty(old)), "must have a body whose argument has the type that the address points to")?;
    let end = unit.only_block(body).and_then(|block| unit.terminator(block));
    let yields_new = end.is_some_and(|end| types_of(end, end.operands()).eq([op.ty(old)]));
    op.ensure(yields_new, "must yield one value, of the type of its body's argument")
}

pub(in crate::acc) fn capture(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let mut held = op.unit().only_block(op.regions()[0]).into_iter().flat_map(|block| op.unit().ops(block));
    let (Some(first), Some(second), Some(_), None) = (held.next(), held.next(), held.next(), held.next()) else {
        return Err(op.error("must hold two atomic ops and a terminator"));
    };
    let is_pair = if first.is::<AtomicRead>() {
        second.is::<AtomicUpdate>() || second.is::<AtomicWrite>()
    } else {
        first.is::<AtomicUpdate>() && second.is::<AtomicRead>()
    };
    first.ensure(is_pair, "is in a capture, which must be an update then a read, or a read then an update or write")?;
    first.ensure(location(first) == location(second), "must access the same location as the other op of its capture")
}
