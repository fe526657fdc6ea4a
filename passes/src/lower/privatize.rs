//! Giving the iterations of a loop the private scalars and the reductions that the schedule found them to need.

use accolade_dialects::acc::{self, DataClause, EntrySpec, ReductionOperator};
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Context, Op, OpId, Point, SparseMap, Type, Unit, Use, ValueId};

use crate::analysis::dependence::{CopyOut, Privacy, Temporary, variable_of};
use crate::flang::repair::recipes::OPERATOR;
use crate::util::regions::exits;
use crate::util::trips::trips_from;

/// The clauses that this adds for sums have no recipes yet.
pub(super) fn privatize(cx: &Context, unit: &mut Unit, op: OpId, privacy: &Privacy) {
    let is_needed = !(privacy.temporaries.is_empty() && privacy.sums.is_empty());
    let Some(entry) = unit.entry_block(unit.op(op).body()).filter(|_| is_needed) else { return };
    let mut uses = outside_addresses(unit.op(op));
    let mut replace = |b: &mut Builder<'_>, variable, make: &dyn Fn(&mut Builder<'_>, ValueId) -> ValueId| {
        let Some(uses) = uses.remove(variable) else { return };
        let original = b.op(uses[0].op).operands()[uses[0].index];
        let copy = make(b, original);
        uses.into_iter().for_each(|Use { op, index }| b.set_operand(op, index, copy));
    };
    for sum in &privacy.sums {
        let b = &mut Builder::new(cx, unit, Point::Before(op));
        replace(b, sum.variable, &|b, original| add_reduction(b, op, original, sum.operator));
    }
    for &temporary in &privacy.temporaries {
        let b = &mut Builder::new(cx, unit, Point::Start(entry));
        replace(b, temporary.variable, &|b, original| copy_for_iteration(b, op, original, temporary));
    }
}

/// Gives the loop `op`, which the builder stands before, a `reduction` clause with no recipe. Returns the copy.
pub(super) fn add_reduction(b: &mut Builder<'_>, op: OpId, variable: ValueId, operator: ReductionOperator) -> ValueId {
    let copy = EntrySpec::new(DataClause::Reduction, variable).build(b);
    let (clause, operator) = (b.defining_op(copy).expect("it is a result").id(), b.cx().dialect_attr(operator));
    b.set_attr(clause, OPERATOR, operator);
    b.edit_operand_group(op, acc::Loop::FIELDS.reduction_operands, |copies| copies.push(copy));
    copy
}

fn copy_for_iteration(b: &mut Builder<'_>, op: OpId, original: ValueId, temporary: Temporary) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(original));
    let copy = build::alloca(b, fir::unwrap_ref(cx, ty), &[], &[]);
    let copy = build::convert(b, copy, ty);
    let may_be_absent = fir::Place::of(b, original).may_be_absent();
    let is_present = may_be_absent.then(|| build::is_present(b, original));
    if temporary.copies_in {
        match is_present {
            Some(is_present) => _ = build::if_then(b, is_present, |b| transfer(b, original, copy)),
            None => transfer(b, original, copy),
        }
    }
    let before = (temporary.copy_out == CopyOut::IfChanged).then(|| load_bits(b, copy));
    for exit in exits(b, b.op(op).body()).into_iter().filter(|_| temporary.copy_out != CopyOut::Never) {
        let b = &mut b.at(Point::Before(exit));
        let is_kept = match before {
            Some(before) => {
                let after = load_bits(b, copy);
                arith::cmpi(b, IntPredicate::Ne, before, after)
            }
            None => build_is_last_iteration(b, op),
        };
        let is_kept = is_present.map_or(is_kept, |is_present| arith::and(b, is_present, is_kept));
        build::if_then(b, is_kept, |b| transfer(b, copy, original));
    }
    is_present.map_or(copy, |is_present| {
        let absent = build::absent(b, ty);
        arith::select(b, is_present, copy, absent)
    })
}

fn load_bits(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let cx = b.cx();
    let bytes = fir::size_of(cx, &DataLayout::default(), fir::unwrap_ref(cx, b.ty(address))).expect("it is a scalar");
    let bits = build::convert(b, address, fir::ref_type(cx, cx.int_type(8 * bytes as u32)));
    build::load(b, bits)
}

/// The uses in a loop of addresses from outside it, by variable.
fn outside_addresses(acc_loop: Op<'_>) -> SparseMap<ValueId, Vec<Use>> {
    let (unit, mut uses) = (acc_loop.unit(), SparseMap::<_, Vec<_>>::default());
    for op in acc_loop.walk().skip(1) {
        for (index, &operand) in op.operands().iter().enumerate() {
            if fir::pointee(unit.cx(), unit.ty(operand)).is_some() && !unit.is_defined_inside(operand, acc_loop.id()) {
                let known = uses.entry(variable_of(unit, operand)).expect("it is live");
                known.or_default().push(Use { op: op.id(), index });
            }
        }
    }
    uses
}

pub(super) fn transfer(b: &mut Builder<'_>, from: ValueId, to: ValueId) {
    let value = build::load(b, from);
    build::store(b, value, to);
}

fn build_is_last_iteration(b: &mut Builder<'_>, op: OpId) -> ValueId {
    let indices = b.view::<acc::Loop>(op).induction_vars().to_vec();
    let mut is_last = arith::boolean(b, true);
    for (depth, index) in indices.into_iter().enumerate() {
        let left = trips_from(b, op, depth, index);
        let one = arith::int(b, 1, Type::INDEX);
        let is_at_end = arith::cmpi(b, IntPredicate::Eq, left, one);
        is_last = arith::and(b, is_last, is_at_end);
    }
    is_last
}
