//! What Fortran promises of a `do` loop's variable, and an `acc.loop` does not.

use accolade_dialects::{acc, arith, fir, hlfir};
use accolade_ir_core::{Builder, Context, Op, OpId, Point, Type, Unit, ValueId};

use crate::Target;
use crate::analysis::dependence::variable_of;
use crate::util::private_clauses::{drop_private_clause, private_clauses};
use crate::util::trips::trips_from;

/// Makes the bounds of a loop inclusive, like all of Fortran's.
pub(crate) fn include_upper_bounds(unit: &mut Unit, op: OpId) {
    let inclusive = unit.cx().dense_array_attr(Type::I1, unit.view::<acc::Loop>(op).steps().iter().map(|_| 1));
    unit.set_attr(op, acc::Loop::FIELDS.inclusive_upper_bounds, inclusive);
}

/// Leaves in the variable of a loop the value that it has after the last iteration, if other code may read it.
pub(crate) fn keep_final_value(cx: &Context, unit: &mut Unit, op: OpId, target: &Target) {
    leave_final_value(cx, unit, op, target);
    count_in_originals(unit, op, target);
}

/// Whether `clause` is for the variable of a loop that is not independent, and other code in the construct, or in the
/// routine and its callers, may read that variable. It is private to the thread, and not to the loop (OpenACC 3.3,
/// section 2.6.1).
fn is_read_elsewhere(acc_loop: acc::Loop<'_>, clause: acc::DataEntry<'_>, target: &Target) -> bool {
    let (unit, construct) = (acc_loop.unit(), acc::Compute::enclosing(*acc_loop));
    let may_read = |user: Op<'_>| user.kind() != acc::DataEntry::PRIVATE && !user.is::<fir::Store>();
    let is_read = || match (construct, fir::Place::of(unit, clause.var()).origin()) {
        (Some(construct), _) => unit.users(clause.var()).any(|user| user.is_inside(construct.id()) && may_read(user)),
        (None, Some(memory)) => memory.is::<fir::Alloca>() && unit.users(clause.var()).any(may_read),
        (None, None) => true,
    };
    let is_counter = clause.kind() == acc::DataEntry::PRIVATE && clause.implicit();
    is_counter && acc_loop.mode(target.device_type) != acc::LoopMode::Independent && is_read()
}

/// The variable of a single counted loop, if its final value may be read.
fn variable_read_elsewhere(acc_loop: acc::Loop<'_>, target: &Target) -> Option<ValueId> {
    let &[index] = acc_loop.induction_vars() else { return None };
    let clause = acc::DataEntry::defining(acc_loop.unit(), counter(acc_loop.unit(), index)?)?;
    is_read_elsewhere(acc_loop, clause, target).then(|| clause.var())
}

/// A loop that stays as branches, as one with `exit` does, needs no copy of a variable whose final value may be read.
fn count_in_originals(unit: &mut Unit, op: OpId, target: &Target) {
    let Some(acc_loop) = unit.op(op).cast().filter(|&it: &acc::Loop<'_>| it.unstructured()) else { return };
    let clauses = private_clauses(*acc_loop).filter(|&clause| is_read_elsewhere(acc_loop, clause, target));
    for clause in clauses.map(|clause| clause.id()).collect::<Vec<_>>() {
        let (original, copy) = (unit.view::<acc::DataEntry>(clause).var(), unit.op(clause).result());
        let declarations: Vec<_> = unit.users(copy).filter(|user| user.is::<hlfir::Declare>()).map(Op::id).collect();
        declarations.into_iter().for_each(|declare| unit.replace_op(declare, &[original, original]));
        drop_private_clause(unit, op, clause);
    }
}

fn leave_final_value(cx: &Context, unit: &mut Unit, op: OpId, target: &Target) {
    let Some(variable) = unit.op(op).cast().and_then(|it| variable_read_elsewhere(it, target)) else { return };
    let b = &mut Builder::new(cx, unit, Point::After(op));
    let ty = fir::unwrap_ref(cx, b.ty(variable));
    let [first, step] = [acc::Loop::lower_bounds, acc::Loop::steps].map(|group| group(b.view(op))[0]);
    let trips = trips_from(b, op, 0, first);
    let [first, step, trips] = [first, step, trips].map(|value| fir::build::convert(b, value, ty));
    let distance = arith::mul(b, trips, step);
    // The schedule knows a `do` variable by the store of a sum, so this one must not be folded.
    let last = arith::add(b, first, distance);
    fir::build::store(b, last, variable);
}

/// The variable that an induction variable is stored in, if that is its only use.
pub(super) fn counter(unit: &Unit, index: ValueId) -> Option<ValueId> {
    let mut users = unit.users(index);
    let store = users.next()?.cast::<fir::Store>().filter(|_| users.next().is_none())?;
    Some(variable_of(unit, store.address()))
}
