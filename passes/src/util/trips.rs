//! Counting the iterations of an `acc.loop` at run time.

use accolade_dialects::acc;
use accolade_dialects::arith::{self, Exact, IntPredicate, Overflowing};
use accolade_dialects::fir::build;
use accolade_ir_core::{Builder, OpId, Type, Unit, ValueId};

/// The number of iterations at one depth of a loop, from the one in which its variable is `first`.
pub(crate) fn trips_from(b: &mut Builder<'_>, op: OpId, depth: usize, first: ValueId) -> ValueId {
    let acc_loop = b.view::<acc::Loop>(op);
    let is_inclusive = acc_loop.includes_upper_bound(depth);
    trips_between(b, [first, acc_loop.upper_bounds()[depth], acc_loop.steps()[depth]], is_inclusive)
}

/// The number of iterations of a loop with this first value, last value and step.
pub(crate) fn trips_between(b: &mut Builder<'_>, control: [ValueId; 3], is_inclusive: bool) -> ValueId {
    let [first, mut last, step] = control.map(|value| build::convert(b, value, Type::INDEX));
    let zero = arith::index(b, 0);
    if !is_inclusive {
        let (ascends, up, down) =
            (arith::cmpi(b, IntPredicate::Sgt, step, zero), arith::index(b, 1), arith::index(b, -1));
        let direction = arith::select(b, ascends, up, down);
        last = arith::sub(b, last, direction);
    }
    let distance = arith::sub(b, last, first);
    let span = arith::add(b, distance, step);
    let trips = arith::div(b, span, step);
    arith::max(b, trips, zero)
}

/// The first value, last value and step that flang computes a trip count from: `(last - first + step) / step`.
pub(crate) fn control_of(unit: &Unit, count: ValueId) -> Option<[ValueId; 3]> {
    let quotient = unit.defining::<Exact>(count).filter(|op| op.kind() == Exact::DIVSI)?;
    let span = unit.defining::<Overflowing>(quotient.lhs()).filter(|op| op.kind() == Overflowing::ADDI)?;
    let distance = unit.defining::<Overflowing>(span.lhs()).filter(|op| op.kind() == Overflowing::SUBI)?;
    (span.rhs() == quotient.rhs()).then(|| [distance.rhs(), distance.lhs(), span.rhs()])
}
