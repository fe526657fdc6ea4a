//! Small edits and queries that several passes share.

use accolade_ir_core::{Mapping, Module, Op, OpId, Unit, ValueId};
use foldhash::HashMap;
use rayon::prelude::*;

/// Whether anything uses a result of `op`.
pub(crate) fn has_uses(op: Op<'_>) -> bool {
    op.results().iter().any(|&result| op.unit().is_used(result))
}

/// The ops that `op` holds at any depth, each after those that it holds itself, and `op` last.
pub(crate) fn postorder(op: Op<'_>) -> Vec<OpId> {
    let (mut order, mut open) = (Vec::new(), Vec::<OpId>::new());
    for inner in op.walk() {
        let parent = inner.parent().map(Op::id);
        order.extend(std::iter::from_fn(|| open.pop_if(|last| Some(*last) != parent)));
        open.push(inner.id());
    }
    order.extend(open.into_iter().rev());
    order
}

/// Gives each operand of the ops inside `op` the value that `replacement` returns for it, if any. This costs the size
/// of `op`, however many uses the values have elsewhere.
pub(crate) fn replace_inside(unit: &mut Unit, op: OpId, replacement: impl Fn(&Unit, ValueId) -> Option<ValueId>) {
    let mut changes = Vec::new();
    for user in unit.op(op).walk().skip(1) {
        let operands = user.operands().iter().enumerate();
        changes.extend(operands.filter_map(|(index, &old)| Some((user.id(), index, replacement(unit, old)?))));
    }
    changes.into_iter().for_each(|(user, index, new)| unit.set_operand(user, index, new));
}

/// Like [`replace_inside`], with the values of a mapping.
pub(crate) fn remap_inside(unit: &mut Unit, op: OpId, mapping: &Mapping) {
    replace_inside(unit, op, |_, value| mapping.get(value));
}

/// `ops` in their order, except that each comes after those of them whose results it uses.
pub(crate) fn definitions_first(unit: &Unit, ops: &[OpId]) -> Vec<OpId> {
    let mut waiting: foldhash::HashSet<_> = ops.iter().copied().collect();
    let mut pending: Vec<_> = ops.iter().rev().map(|&op| (op, false)).collect();
    let mut order = Vec::with_capacity(ops.len());
    while let Some((op, is_ready)) = pending.pop() {
        if is_ready {
            order.push(op);
        } else if waiting.remove(&op) {
            pending.push((op, true));
            let definitions = unit.op(op).operands().iter().rev().filter_map(|&value| unit.defining_op(value));
            pending.extend(definitions.map(|definition| (definition.id(), false)));
        }
    }
    order
}

/// A top-level op, with the position of its unit, so that a pass can come back to change it.
#[derive(Clone, Copy)]
pub(crate) struct TopOp<'a> {
    pub(crate) position: usize,
    pub(crate) op: Op<'a>,
}

/// The top-level ops of `module`, in order.
pub(crate) fn top_ops(module: &Module) -> impl Iterator<Item = TopOp<'_>> {
    let units = module.units().iter().enumerate();
    units.flat_map(|(position, unit)| unit.top_ops().map(move |op| TopOp { position, op }))
}

/// The top-level ops of `module` by the symbols that they define.
pub(crate) fn top_symbols(module: &Module) -> HashMap<&str, TopOp<'_>> {
    let mut symbols = HashMap::with_capacity_and_hasher(module.units().len(), Default::default());
    let units = module.units().par_iter().enumerate().with_min_len(128);
    let tops = units.flat_map_iter(|(position, unit)| unit.top_ops().map(move |op| TopOp { position, op }));
    symbols.extend(tops.filter_map(|top| Some((top.op.symbol_name()?, top))).collect::<Vec<_>>());
    symbols
}
