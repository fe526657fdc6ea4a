//! Computing on the host the loop bounds that a GPU cannot, such as that of `do i = 1, this%size()`.
//!
//! The binding depends on the object's dynamic type, which only the host can follow.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{IdSet, Op, OpId, Point, Unit, ValueId};

use crate::analysis::accesses::{accesses, is_pure_call};
use crate::analysis::dependence::variable_of;

/// Moves such bounds before their constructs, which have no clauses yet.
pub(super) fn hoist(unit: &mut Unit) {
    if !unit.may_hold::<fir::Dispatch>() {
        return;
    }
    for op in unit.find_all::<acc::Loop>() {
        let Some(construct) = sure_construct(unit.op(op)).map(Op::id) else { continue };
        let control: Vec<_> = acc::Loop::CONTROL.into_iter().flat_map(|it| unit.op(op).operand_group(it)).collect();
        for bound in control.into_iter().copied().collect::<Vec<_>>() {
            let steps = movable_steps(unit.op(construct), bound).unwrap_or_default();
            steps.into_iter().for_each(|step| unit.move_op(step, Point::Before(construct)));
        }
    }
}

/// The construct that leads to a loop through other loops alone, with no condition on the way.
fn sure_construct(acc_loop: Op<'_>) -> Option<Op<'_>> {
    let parent = acc_loop.parent().filter(|it| it.is::<acc::Loop>() || Compute::of(*it).is_some())?;
    (acc_loop.unit().entry_block(parent.body()) == acc_loop.block()).then_some(())?;
    if parent.is::<acc::Loop>() { sure_construct(parent) } else { Some(parent) }
}

/// The ops that compute `bound`, in order, if one calls a binding and the construct changes nothing that they are given.
fn movable_steps(construct: Op<'_>, bound: ValueId) -> Option<Vec<OpId>> {
    let unit = construct.unit();
    let (mut is_step, mut pending) = (IdSet::default(), vec![bound]);
    while let Some(value) = pending.pop() {
        if unit.is_defined_inside(value, construct.id()) {
            let op = unit.defining_op(value).filter(|op| op.regions().is_empty())?;
            if is_step.insert(op.id()) {
                pending.extend(op.operands());
            }
        }
    }
    let ends_step = |op: Op<'_>| {
        op.is::<hlfir::EndAssociate>() && unit.defining_op(op.operands()[0]).is_some_and(|it| is_step.contains(it.id()))
    };
    let (steps, others): (Vec<_>, Vec<_>) =
        construct.walk().partition(|&op| is_step.contains(op.id()) || ends_step(op));
    steps.iter().any(|op| op.is::<fir::Dispatch>()).then_some(())?;

    // The other bounds may ask the same object, which a function that is not declared pure seems to change.
    let writes = others.into_iter().filter(|op| !op.is::<fir::Dispatch>()).flat_map(accesses);
    let written: IdSet<_> =
        writes.filter(|it| it.0.may_write()).map(|(_, address)| variable_of(unit, address)).collect();
    let is_movable = |&op: &Op<'_>| {
        let runs_once = || op.parent().is_some_and(|it| it.id() == construct.id());
        (!op.is::<fir::Dispatch>() && !op.is::<fir::Call>() || is_pure_call(op) || runs_once())
            && accesses(op).iter().all(|&(_, address)| !written.contains(variable_of(unit, address)))
    };
    steps.iter().all(is_movable).then(|| steps.into_iter().map(Op::id).collect())
}
