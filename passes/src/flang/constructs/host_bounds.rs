//! Computing on the host the loop bounds that a GPU cannot, such as that of `do i = 1, this%size()`.
//!
//! The binding depends on the object's dynamic type, which only the host can follow.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{IdSet, Op, OpId, Point, Result, Unit, ValueId};

use super::{Function, Site, collapse};
use crate::analysis::accesses::{accesses, is_pure_call};
use crate::analysis::dependence::variable_of;

/// Moves such bounds before their constructs, which have no clauses yet.
pub(super) fn hoist(function: &mut Function<'_>, sites: &[Site<'_>]) -> Result<()> {
    if !function.unit.may_hold::<fir::Dispatch>() {
        return Ok(());
    }
    for site in sites {
        let Some(outermost) = site.op.filter(|&op| function.unit.op(op).is::<acc::Loop>()) else { continue };
        let Some(construct) = sure_construct(function.unit.op(outermost)).map(Op::id) else { continue };
        let (depth, unit) = (collapse::depth(function, site)?, &mut *function.unit);
        // The loops of a `collapse` clause must have the same bounds in every iteration.
        let nest = std::iter::successors(Some(unit.op(outermost)), |&op| inner_loop(op)).take(depth);
        let control = nest.flat_map(|op| acc::Loop::CONTROL.into_iter().flat_map(move |group| op.operand_group(group)));
        for bound in control.copied().collect::<Vec<_>>() {
            let steps = movable_steps(unit, construct, outermost, bound).unwrap_or_default();
            steps.into_iter().for_each(|step| unit.move_op(step, Point::Before(construct)));
        }
    }
    Ok(())
}

fn inner_loop(outer: Op<'_>) -> Option<Op<'_>> {
    outer.unit().ops(outer.unit().only_block(outer.body())?).find(|op| op.is::<acc::Loop>())
}

/// The construct that leads to a loop through other loops alone, with no condition on the way.
fn sure_construct(acc_loop: Op<'_>) -> Option<Op<'_>> {
    let parent = acc_loop.parent().filter(|it| it.is::<acc::Loop>() || Compute::of(*it).is_some())?;
    (acc_loop.unit().entry_block(parent.body()) == acc_loop.block()).then_some(())?;
    if parent.is::<acc::Loop>() { sure_construct(parent) } else { Some(parent) }
}

/// The ops that compute a bound of `nest`, in order, if one calls a binding and nothing that they are given has changed.
fn movable_steps(unit: &Unit, construct: OpId, nest: OpId, bound: ValueId) -> Option<Vec<OpId>> {
    let (mut is_step, mut pending) = (IdSet::default(), vec![bound]);
    while let Some(value) = pending.pop() {
        if unit.is_defined_inside(value, construct) {
            let op = unit.defining_op(value).filter(|op| op.regions().is_empty())?;
            if is_step.insert(op.id()) {
                pending.extend(op.operands());
            }
        }
    }
    let is_step = |op: Op<'_>| {
        let ended = op.is::<hlfir::EndAssociate>().then(|| unit.defining_op(op.operands()[0])).flatten();
        is_step.contains(ended.unwrap_or(op).id())
    };
    let steps: Vec<_> = unit.op(construct).walk().filter(|&op| is_step(op)).collect();
    steps.iter().any(|op| op.is::<fir::Dispatch>()).then_some(())?;

    let runs_once = unit.op(nest).parent().is_some_and(|parent| parent.id() == construct);
    let earlier = unit.op(construct).walk().take_while(|op| !runs_once || op.id() != nest);
    // The other bounds may ask the same object, which a function that is not declared pure seems to change.
    let uses = earlier.filter(|&op| !is_step(op) && !op.is::<fir::Dispatch>()).flat_map(accesses);
    let written: IdSet<_> = uses.filter(|it| it.0.may_write()).map(|(_, address)| variable_of(unit, address)).collect();
    let is_index = |address: ValueId| {
        let mut stores = unit.users(address).filter_map(Op::cast::<fir::Store>);
        stores.any(|store| store.is_inside(nest) && unit.defining_op(store.value()).is_none())
    };
    let is_movable = |&op: &Op<'_>| {
        (runs_once || is_pure_call(op) || !op.is::<fir::Dispatch>() && !op.is::<fir::Call>())
            && accesses(op).iter().all(|&(_, it)| !written.contains(variable_of(unit, it)) && !is_index(it))
    };
    steps.iter().all(is_movable).then(|| steps.into_iter().map(Op::id).collect())
}
