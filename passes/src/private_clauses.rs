//! Finding the `private`, `firstprivate` and `reduction` clauses of constructs and loops.

use accolade_dialects::acc::{Compute, DataEntry, Loop};
use accolade_ir_core::Op;

/// The operand groups of a construct or loop that hold private copies.
pub(crate) const PRIVATE_GROUPS: [&str; 3] = ["private_operands", "firstprivate_operands", "reduction_operands"];

/// The `private`, `firstprivate` and `reduction` clauses of a compute construct or loop.
pub(crate) fn private_clauses(holder: Op<'_>) -> impl Iterator<Item = DataEntry<'_>> {
    let copies = PRIVATE_GROUPS.into_iter().flat_map(move |group| holder.operand_group(group));
    copies.filter_map(move |&copy| DataEntry::defining(holder.unit(), copy))
}

/// Whether `op` stands for a `private`, `firstprivate` or `reduction` clause.
pub(crate) fn is_private_clause(op: Op<'_>) -> bool {
    [DataEntry::PRIVATE, DataEntry::FIRSTPRIVATE, DataEntry::REDUCTION].contains(&op.kind())
}

/// Whether `op` can have such clauses.
pub(crate) fn is_holder(op: Op<'_>) -> bool {
    op.is::<Loop>() || Compute::of(op).is_some()
}
