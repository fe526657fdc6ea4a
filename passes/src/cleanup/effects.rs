//! What an op does to memory, as far as removing it is concerned.

use accolade_ir_core::schema::Effect;
use accolade_ir_core::{Op, OpId, Traits, Unit};

use crate::util::edit::has_uses;

/// From the most harmless to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Impact {
    None,
    Reads,
    /// Makes memory that is reached only through its results.
    Allocates,
    /// Makes something else that must exist, such as a name for the debugger.
    Registers,
    Changes,
}

/// The impact of `op` without that of the ops that it holds.
pub(super) fn own_impact(op: Op<'_>) -> Impact {
    let impact = |(effect, value)| match (effect, value) {
        (Effect::Read, _) => Impact::Reads,
        (Effect::Allocate, Some(value)) if op.results().contains(&value) => Impact::Allocates,
        (Effect::Allocate, _) => Impact::Registers,
        _ => Impact::Changes,
    };
    op.effects().map_or(Impact::Changes, |effects| effects.map(impact).max().unwrap_or(Impact::None))
}

/// Whether nothing could tell if `op` were erased.
pub(super) fn is_dead(op: Op<'_>) -> bool {
    let is_needed = has_uses(op) || op.has(Traits::TERMINATOR) || op.has(Traits::SYMBOL);
    !is_needed && op.walk().all(|inner| own_impact(inner) <= Impact::Allocates)
}

/// Erases those of the `pending` ops that are dead, last first, and then the ops that only they used.
pub(crate) fn erase_if_dead(unit: &mut Unit, mut pending: Vec<OpId>) {
    while let Some(op) = pending.pop() {
        if unit.contains(op) && is_dead(unit.op(op)) {
            let operands = unit.op(op).walk().flat_map(Op::operands);
            pending.extend(operands.filter_map(|&operand| unit.defining_op(operand)).map(Op::id));
            unit.erase(op);
        }
    }
}
