//! Turns each `acc.loop` of device code into plain loops. Those who share one take its iterations in turn, with the
//! innermost index varying fastest, so that neighbouring lanes touch neighbouring addresses.

use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::build;
use accolade_dialects::{acc, cf, scf};
use accolade_ir_core::{Builder, Op, OpId, OpState, Point, Result, Type, ValueId};

use super::device::{self, Query};
use super::{DIMENSION, ON_GANGS, ON_LANES, is_marked, number};
use crate::lower::host::loops::{Innermost, Range, check, only_first, plain_nest, replace};
use crate::lower::runtime::Runtime;

/// Lowers the loops inside `scope`.
pub(super) fn lower(b: &mut Builder<'_>, runtime: &mut Runtime, scope: OpId) -> Result<()> {
    let loops: Vec<_> = b.op(scope).walk().filter(|op| op.is::<acc::Loop>()).map(Op::id).collect();
    for op in loops.into_iter().rev() {
        check(b.view(op))?;
        let (loc, b) = (b.op(op).loc(), &mut b.at(Point::Before(op)));
        b.use_loc(loc);
        let ranges = Range::all(b, op);
        let body = match share_of(b, runtime, op) {
            None => plain_nest(b, &ranges),
            Some([first, _]) if ranges.is_empty() => only_first(b, first),
            Some(share) => strided_nest(b, &ranges, share),
        };
        replace(b, op, body);
    }
    Ok(())
}

/// The thread's first iteration and its stride, unless it takes all.
fn share_of(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId) -> Option<[ValueId; 2]> {
    let (on_lanes, on_gangs, dimension) =
        (is_marked(b.op(op), ON_LANES), is_marked(b.op(op), ON_GANGS), number(b.op(op), DIMENSION));
    let mut ask = |b: &mut Builder<'_>, queries: [Query; 2]| queries.map(|query| device::query(b, runtime, query));
    let lanes = on_lanes.then(|| ask(b, [Query::Lane, Query::Lanes]));
    let Some([mut gang, mut gangs]) = on_gangs.then(|| ask(b, [Query::Gang, Query::Gangs])) else { return lanes };
    if let Some(dimension) = dimension {
        let (address, own) = (device::dimension(b, runtime), arith::int(b, dimension, Type::I32));
        let (chosen, zero, one) = (build::load(b, address), arith::index(b, 0), arith::index(b, 1));
        let is_own = arith::cmpi(b, IntPredicate::Eq, chosen, own);
        (gang, gangs) = (arith::select(b, is_own, gang, zero), arith::select(b, is_own, gangs, one));
    }
    let Some([lane, lanes]) = lanes else { return Some([gang, gangs]) };
    let start = arith::mul(b, gang, lanes);
    Some([arith::add(b, start, lane), arith::mul(b, gangs, lanes)])
}

fn strided_nest(b: &mut Builder<'_>, ranges: &[Range], [first, stride]: [ValueId; 2]) -> Innermost {
    let total = ranges[1..].iter().fold(ranges[0].trips, |total, range| arith::mul(b, total, range.trips));
    let (mut rest, point) = strided(b, [first, total, stride]);
    let (b, mut indices) = (&mut b.at(point), Vec::new());
    for range in ranges[1..].iter().rev() {
        let outer = arith::binary(b, arith::Exact::DIVUI, rest, range.trips);
        let before = arith::mul(b, outer, range.trips);
        let iteration = arith::sub(b, rest, before);
        indices.push(range.at(b, iteration));
        rest = outer;
    }
    indices.push(ranges[0].at(b, rest));
    indices.reverse();
    Innermost { point, indices }
}

/// Inserts a loop from `first` up to `end`, and returns its index and the place for its body. A `fir.do_loop` would
/// cost each thread a division, and flang cannot lower its own control flow inside an `scf.while`.
pub(super) fn strided(b: &mut Builder<'_>, [first, end, stride]: [ValueId; 3]) -> (ValueId, Point) {
    let (region, loc) = (b.new_region(), b.loc());
    let [entry, header, body, exit] =
        [&[][..], &[Type::INDEX], &[], &[]].map(|types| b.append_block(region, types, loc));
    let index = b.arguments(header)[0];
    cf::br(&mut b.at(Point::End(entry)), header, &[first]);
    let goes_on = arith::cmpi(&mut b.at(Point::End(header)), IntPredicate::Slt, index, end);
    cf::cond_br(&mut b.at(Point::End(header)), goes_on, (body, &[]), (exit, &[]));
    let next = arith::add_nsw(&mut b.at(Point::End(body)), index, stride);
    cf::br(&mut b.at(Point::End(body)), header, &[next]);
    b.at(Point::End(exit)).insert(OpState::new(scf::Yield::KIND));
    b.insert(OpState::new(scf::ExecuteRegion::KIND).body(region));
    (index, Point::Before(b.defining_op(next).expect("it is a result").id()))
}
