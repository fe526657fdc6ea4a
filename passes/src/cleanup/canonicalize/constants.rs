//! Gathers the constants of each function at its start, one of each value.

use accolade_dialects::arith::Constant;
use accolade_ir_core::{BlockId, IdSet, Op, OpId, Point, Traits, Unit};
use bumpalo::Bump;
use foldhash::HashMap;

use crate::List;
use crate::util::edit::enclosing_entry_block;

pub(super) fn gather(unit: &mut Unit, root: OpId, scratch: &Bump) {
    let constants = List::from_iter_in(unit.op(root).walk().filter(|op| op.is::<Constant>()).map(Op::id), scratch);
    let (mut by_value, mut gathered) = (HashMap::default(), IdSet::default());
    for id in constants {
        let op = unit.op(id);
        let Some(home) = home(op) else { continue };
        let first = *by_value.entry((home, op.constant_value())).or_insert(op.result());
        if first != op.result() {
            unit.replace_op(id, &[first]);
            continue;
        }
        // Those that lead the block keep their order, and any other goes in front, which is the order that LLVM leaves.
        let leads = op.block() == Some(home) && op.previous().is_none_or(|previous| gathered.contains(previous.id()));
        if !leads {
            unit.move_op(id, Point::Start(home));
        }
        gathered.insert(id);
    }
}

/// The first block of the innermost region around `op` that may not use values from outside.
fn home(op: Op<'_>) -> Option<BlockId> {
    let is_barrier = |parent: Op<'_>| parent.has(Traits::ISOLATED) || parent.is_unknown() || parent.parent().is_none();
    enclosing_entry_block(op, is_barrier)
}
