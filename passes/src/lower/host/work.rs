//! Estimating how much work some code is, in loads, stores and sums of array elements.

use accolade_dialects::arith::{self, FloatBinary};
use accolade_dialects::{acc, fir, hlfir};
use accolade_ir_core::{Builder, Op, OpId, RegionId, Unit, ValueId};

use crate::lower::invariant::Invariants;

/// What a division or a square root counts for.
const DIVISION: i64 = 8;
/// What a call, a transcendental function or an atomic update counts for at least.
const CALL: i64 = 40;

#[derive(Default)]
pub(super) struct Work {
    straight: i64,
    /// Each loop whose iterations can be counted beforehand, with the work of one.
    loops: Vec<(OpId, Work)>,
    /// Whether there is work of unknown size besides.
    pub(super) is_open: bool,
}

impl Work {
    pub(super) fn of(op: Op<'_>, invariants: &Invariants) -> Self {
        let mut work = Self::default();
        work.add(op, invariants);
        work
    }

    pub(super) fn of_region(unit: &Unit, region: RegionId, invariants: &Invariants) -> Self {
        let mut work = Self::default();
        work.add_region(unit, region, invariants);
        work
    }

    fn add_region(&mut self, unit: &Unit, region: RegionId, invariants: &Invariants) {
        self.is_open |= unit.blocks(region).nth(1).is_some();
        unit.blocks(region).flat_map(|block| unit.ops(block)).for_each(|op| self.add(op, invariants));
    }

    fn add(&mut self, op: Op<'_>, invariants: &Invariants) {
        let (unit, cx) = (op.unit(), op.cx());
        if op.cast().is_some_and(|acc_loop| invariants.has_trips(acc_loop)) {
            let body = Self::of_region(unit, op.body(), invariants);
            self.is_open |= body.is_open;
            return self.loops.push((op.id(), body));
        }
        let assigned = op.cast().map(hlfir::Assign::lhs);
        let address = assigned.or(op.cast().map(fir::Load::address));
        self.straight += match op.name().strip_prefix("math.") {
            Some("absf" | "absi" | "copysign") => 1,
            Some("sqrt") => DIVISION,
            Some(_) => CALL,
            None if op.kind() == FloatBinary::DIVF => DIVISION,
            None if op.effects().is_none() || acc::atomic_location(op).is_some() => CALL,
            None => i64::from(
                op.is::<FloatBinary>() || address.is_some_and(|it| unit.defining::<hlfir::Designate>(it).is_some()),
            ),
        };
        let is_array_work = assigned.is_some_and(|lhs| !fir::is_trivial(cx, fir::data_type(cx, op.ty(lhs))))
            || op.is::<hlfir::Reduction>() | op.is::<hlfir::MaskReduction>() | op.is::<hlfir::Product>()
            || op.results().iter().any(|&value| cx.type_as::<hlfir::ExprType>(op.ty(value)).is_some());
        let is_once = op.regions().is_empty() || op.is::<fir::If>() || acc::atomic_location(op).is_some();
        self.is_open |= is_array_work || !is_once || op.is::<fir::Call>() || op.is::<fir::Dispatch>();
        op.regions().iter().for_each(|&region| self.add_region(unit, region, invariants));
    }

    /// Inserts the computation of the known part, as an `index`.
    pub(super) fn build(&self, b: &mut Builder<'_>, invariants: &mut Invariants) -> ValueId {
        let straight = arith::index(b, self.straight.max(1));
        self.loops.iter().fold(straight, |total, (op, body)| {
            let (trips, each) = (invariants.trips(b, *op), body.build(b, invariants));
            let work = arith::mul(b, trips, each);
            arith::add(b, total, work)
        })
    }
}
