//! Moving the code of an `acc` op's region out of it.

use accolade_dialects::{acc, scf};
use accolade_ir_core::{Builder, Op, OpId, OpState, Point, RegionId, Unit, ValueId};

/// The `acc.yield`s and `acc.terminator`s that leave a region.
pub(crate) fn exits(unit: &Unit, region: RegionId) -> Vec<OpId> {
    let terminators = unit.blocks(region).filter_map(|block| unit.terminator(block));
    terminators.filter(|op| op.is::<acc::Yield>() || op.is::<acc::Terminator>()).map(Op::id).collect()
}

/// Moves the code of an `acc` op's region, whose arguments are gone, to the builder, and returns what it yields.
/// Several blocks go into an `scf.execute_region`.
pub(crate) fn splice(b: &mut Builder<'_>, region: RegionId) -> Vec<ValueId> {
    let exits = exits(b, region);
    let yielded = exits.first().map_or_else(Vec::new, |&exit| b.op(exit).operands().to_vec());
    match (b.entry_block(region), b.only_block(region), &exits[..]) {
        (None, ..) => yielded,
        (_, Some(block), &[exit]) => {
            let point = b.point();
            b.erase(exit);
            b.move_ops(block, point);
            yielded
        }
        _ => {
            replace_exits(b, region, |values| {
                OpState::new(scf::Yield::KIND).operands(scf::Yield::FIELDS.values, values.iter().copied())
            });
            let (body, types) = (b.new_region(), yielded.iter().map(|&value| b.ty(value)).collect::<Vec<_>>());
            b.move_blocks(region, body, None);
            let op = b.insert(OpState::new(scf::ExecuteRegion::KIND).results(types).body(body));
            b.op(op).results().to_vec()
        }
    }
}

/// Replaces each of the [`exits`] by the terminator that `terminator` makes of its operands.
pub(crate) fn replace_exits(unit: &mut Unit, region: RegionId, terminator: impl Fn(&[ValueId]) -> OpState) {
    for exit in exits(unit, region) {
        let state = terminator(unit.op(exit).operands()).loc(unit.op(exit).loc());
        unit.insert(Point::Before(exit), state);
        unit.erase(exit);
    }
}

/// Replaces the op at the builder by the code of its region, if it has one.
pub(crate) fn unwrap_body(b: &mut Builder<'_>, op: OpId) {
    let mut results = Vec::new();
    if let Some(&body) = b.op(op).regions().first() {
        match b.only_block(body).filter(|&block| b.terminator(block).is_none_or(Op::is_unknown)) {
            Some(block) => {
                let point = b.point();
                b.move_ops(block, point);
            }
            None => results = splice(b, body),
        }
    }
    if b.op(op).results().len() == results.len() { b.replace_op(op, &results) } else { b.erase(op) }
}
