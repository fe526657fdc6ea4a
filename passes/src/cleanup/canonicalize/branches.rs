//! Takes the branches whose conditions are constant, and erases the code that is then never reached.

use accolade_dialects::arith::constant_int;
use accolade_dialects::control_flow::ControlFlow;
use accolade_dialects::{cf, scf};
use accolade_ir_core::schema::Branch;
use accolade_ir_core::{Builder, IdSet, Op, OpId, Point, Unit};

/// Replaces a conditional with a constant condition by the side that it takes, and says whether it did.
pub(super) fn decide(b: &mut Builder<'_>, id: OpId) -> bool {
    let op = b.op(id);
    let condition = op.cast().map(scf::If::condition).or(op.cast().map(cf::CondBr::condition));
    let Some(condition) = condition.and_then(|condition| constant_int(b, condition)) else { return false };
    let side = usize::from(condition == 0);
    let mut results = Vec::new();
    if let Some(branch) = op.interface::<Branch>() {
        let arguments = (branch.successor_operands)(op, side).to_vec();
        let target = op.successors()[side];
        cf::br(b, target, &arguments);
    } else if let Some(block) = b.entry_block(op.regions()[side]) {
        let end = b.terminator(block).expect("the verifier demands a yield");
        results = end.operands().to_vec();
        let end = end.id();
        b.erase(end);
        b.move_ops(block, Point::Before(id));
    }
    b.replace_op(id, &results);
    true
}

/// Leaves a region alone if a `goto` or a switch may enter one of those blocks.
pub(super) fn erase_unreachable_blocks(unit: &mut Unit, op: OpId) {
    if unit.op(op).is_unknown() {
        return;
    }
    for region in unit.op(op).regions().to_vec() {
        if unit.blocks(region).nth(1).is_some() {
            let reached: IdSet<_> = unit.reverse_postorder(region).into_iter().collect();
            let unreached: Vec<_> = unit.blocks(region).filter(|&block| !reached.contains(block)).collect();
            let is_entered = |op| matches!(ControlFlow::of(op), Some(ControlFlow::Label | ControlFlow::Case));
            if !unreached.iter().flat_map(|&block| unit.ops(block)).flat_map(Op::walk).any(is_entered) {
                unit.erase_blocks(&unreached);
            }
        }
    }
}
