//! Small edits and queries that several passes share.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::func;
use accolade_ir_core::schema::ViewLike;
use accolade_ir_core::{BlockId, IdSet, Mapping, Module, Op, OpId, Result, Type, Unit, ValueId};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::{Placement, Task};

/// Whether `op` is of the `acc` dialect.
pub(crate) fn is_acc(op: Op<'_>) -> bool {
    op.name().starts_with("acc.")
}

/// Whether anything uses a result of `op`.
pub(crate) fn has_uses(op: Op<'_>) -> bool {
    op.results().iter().any(|&result| op.unit().is_used(result))
}

/// The value that `op` gives a view of, unless it is a data clause.
pub(crate) fn viewed(op: Op<'_>) -> Option<ValueId> {
    (op.interface::<ViewLike>().filter(|_| !op.is::<DataEntry>())?.source)(op)
}

/// Erases `op`, then the ops that computed its operands and that are now `dead`, and so on.
pub(crate) fn erase_with(unit: &mut Unit, op: OpId, is_dead: impl Fn(Op<'_>) -> bool) {
    let mut pending = vec![op];
    while let Some(op) = pending.pop() {
        let sources = unit.op(op).operands().iter().filter_map(|&operand| unit.defining_op(operand));
        let (sources, mut seen): (Vec<_>, _) = (sources.map(Op::id).collect(), IdSet::default());
        unit.erase(op);
        pending.extend(sources.into_iter().filter(|&source| seen.insert(source) && is_dead(unit.op(source))));
    }
}

/// The first block of the innermost region around `op` whose owner `is_scope`.
pub(crate) fn enclosing_entry_block(op: Op<'_>, is_scope: impl Fn(Op<'_>) -> bool) -> Option<BlockId> {
    let outermost = std::iter::once(op).chain(op.ancestors()).find(|op| op.parent().is_some_and(&is_scope))?;
    op.unit().entry_block(op.unit().block_region(outermost.block()?)?)
}

/// Declares a function that `user` is to call, unless the module has a symbol of that name.
pub(crate) fn declare_function(task: &mut Task<'_>, name: &str, ty: Type, user: OpId) -> Result<()> {
    task.require_symbol(name, Placement::End, task.unit.op(user).loc(), |b, _| {
        func::declare(b, name, ty);
        Ok(())
    })
}

/// Erases a data entry op and its exit ops. What still uses its result gets the host's variable.
pub(crate) fn erase_entry(unit: &mut Unit, entry: OpId) {
    let view = unit.view::<DataEntry>(entry);
    let (var, exits) = (view.var(), view.exits().map(|exit| exit.id()).collect::<Vec<_>>());
    exits.into_iter().for_each(|exit| unit.erase(exit));
    unit.replace_op(entry, &[var]);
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

/// Makes the ops inside `op` use the values that `mapping` gives for their operands. This costs the size of `op`,
/// however many uses the values have elsewhere.
pub(crate) fn remap_inside(unit: &mut Unit, op: OpId, mapping: &Mapping) {
    let mut changes = Vec::new();
    for user in unit.op(op).walk().skip(1) {
        let operands = user.operands().iter().enumerate();
        changes.extend(operands.filter_map(|(index, &old)| Some((user.id(), index, mapping.get(old)?))));
    }
    changes.into_iter().for_each(|(user, index, new)| unit.set_operand(user, index, new));
}

/// `ops` in their order, except that each comes after those of them whose results it uses.
pub(crate) fn definitions_first(unit: &Unit, ops: &[OpId]) -> Vec<OpId> {
    let mut waiting: IdSet<_> = ops.iter().copied().collect();
    let mut pending: Vec<_> = ops.iter().rev().map(|&op| (op, false)).collect();
    let mut order = Vec::with_capacity(ops.len());
    while let Some((op, is_ready)) = pending.pop() {
        if is_ready {
            order.push(op);
        } else if waiting.remove(op) {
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

/// An empty side table with room for about all values of `unit`.
pub(crate) fn value_table<T>(unit: &Unit) -> slotmap::SecondaryMap<ValueId, T> {
    slotmap::SecondaryMap::with_capacity(unit.op_count() + unit.op_count() / 2)
}
