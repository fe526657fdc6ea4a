//! Finding the `private`, `firstprivate` and `reduction` clauses of constructs and loops.

use accolade_dialects::acc::{Compute, DataEntry, Loop};
use accolade_dialects::fir;
use accolade_ir_core::{Name, Op, OpId, Type, Unit, ValueId};

/// The operand groups of a construct or loop that hold private copies.
pub(crate) const PRIVATE_GROUPS: [Name<ValueId>; 3] =
    [Loop::FIELDS.private_operands, Loop::FIELDS.firstprivate_operands, Loop::FIELDS.reduction_operands];

/// The `private`, `firstprivate` and `reduction` clauses of a compute construct or loop.
pub(crate) fn private_clauses(holder: Op<'_>) -> impl Iterator<Item = DataEntry<'_>> {
    let copies = PRIVATE_GROUPS.into_iter().flat_map(move |group| holder.operand_group(group));
    copies.filter_map(move |&copy| DataEntry::defining(holder.unit(), copy))
}

/// Whether `op` stands for a `private`, `firstprivate` or `reduction` clause.
pub(crate) fn is_private_clause(op: Op<'_>) -> bool {
    op.cast().is_some_and(DataEntry::is_private)
}

/// Whether `op` can have such clauses.
pub(crate) fn is_holder(op: Op<'_>) -> bool {
    op.is::<Loop>() || Compute::of(op).is_some()
}

/// Takes `clause` off `holder`, whose body then uses the original variable.
pub(crate) fn drop_private_clause(unit: &mut Unit, holder: OpId, clause: OpId) {
    let (original, copy) = (unit.view::<DataEntry>(clause).var(), unit.op(clause).result());
    for group in PRIVATE_GROUPS {
        if unit.op(holder).operand_group(group).contains(&copy) {
            unit.edit_operand_group(holder, group, |copies| copies.retain(|&other| other != copy));
        }
    }
    unit.replace_op(clause, &[original]);
}

/// The type of a scalar that is sure to have a value that can be read.
pub(crate) fn value_type(unit: &Unit, variable: ValueId) -> Option<Type> {
    let variable = DataEntry::defining(unit, variable).filter(|it| it.is_private()).map_or(variable, DataEntry::var);
    let (cx, place) = (unit.cx(), fir::Place::of(unit, variable));
    let is_named =
        place.steps.iter().all(|step| matches!(step.kind, fir::StepKind::Declare(_) | fir::StepKind::Clause(_)));
    // A computed address may be the device's, or stand for an absent argument.
    let is_computed = place.declarations().next().is_none()
        && unit.defining_op(place.root).is_some_and(|op| !op.is::<fir::Alloca>() && !op.is::<fir::AddressOf>());
    let exists = is_named && !is_computed && !place.may_be_absent();
    fir::pointee(cx, unit.ty(variable)).filter(|&stored| exists && fir::is_trivial(cx, stored))
}
