//! Turns each `acc.loop` into `fir.do_loop`s, over the thread's own part if it is shared.
//!
//! The iterations of a shared nest are numbered in order and cut into one run for each thread. A thread goes through
//! its run row by row, so the innermost loop stays a plain counted loop that LLVM can vectorise, however few
//! iterations the outer ones have.

use accolade_dialects::acc;
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, Op, OpId, OpState, Point, Result, Type, ValueId};
use accolade_runtime::abi::function;

use super::team::{self, PART, PARTS, USES_RESERVES};
use super::{INDEPENDENT, RESERVE, SHARED, independence, is_marked, math, number};
use crate::lower::runtime::Runtime;
use crate::util::private_clauses::private_clauses;
use crate::util::regions::splice;
use crate::util::trips::trips_from;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-lower-loops",
    "Turn `acc.loop` into plain loops, shared among threads where it is marked",
    |_| Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<acc::Loop>(), edit: |task| Runtime::edit(task, edit) })),
);

fn edit(task: &mut Task<'_>, runtime: &mut Runtime) -> Result<()> {
    for op in task.find_all::<acc::Loop>().into_iter().rev() {
        check(task.unit.view(op))?;
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(op));
        if is_marked(b.op(op), INDEPENDENT) && math::has_library(task.module) {
            math::use_library(b, runtime, op);
        }
        let ranges = Range::all(b, op);
        let body = match share_of(b, runtime, op) {
            None => plain_nest(b, &ranges),
            Some([part, _]) if ranges.is_empty() => only_first(b, part),
            Some(share) => shared_nest(b, &ranges, share),
        };
        if let (true, Point::Before(next)) = (is_marked(b.op(op), INDEPENDENT), body.point) {
            let innermost = b.op(next).parent().expect("it is in a loop").id();
            b.set_attr(innermost, fir::DoLoop::FIELDS.annotation, independence::annotation(task.cx));
        }
        replace(b, op, body);
    }
    Ok(())
}

pub(in crate::lower) fn check(acc_loop: acc::Loop<'_>) -> Result<()> {
    acc_loop.ensure(private_clauses(*acc_loop).next().is_none(), "must have its private clauses lowered first")?;
    acc_loop.ensure(acc_loop.yielded().is_empty(), "cannot be lowered when it yields values")?;
    acc_loop
        .ensure(acc_loop.induction_vars().len() == acc_loop.steps().len(), "must have one block argument for each loop")
}

/// Which of how many parts of a loop the thread takes, unless it takes all.
fn share_of(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId) -> Option<[ValueId; 2]> {
    let (view, is_reserve) = (b.op(op), is_marked(b.op(op), RESERVE));
    let share = if let Some(dimension) = number(view, SHARED) {
        let dimension = arith::int(b, dimension, Type::I32);
        [function::PART, function::PARTS].map(|query| runtime.value(b, query, &[dimension]))
    } else {
        let team = team::around(view).filter(|_| is_reserve || is_marked(view, SHARED))?;
        let [part, parts, uses_reserves] =
            [PART, PARTS, USES_RESERVES].map(|it| team::marked(team, it).map(Op::result));
        [(part?, 0), (parts?, 1)].map(|(shared, whole)| {
            let Some(uses_reserves) = uses_reserves else { return shared };
            let whole = arith::int(b, whole, Type::I32);
            let [then, otherwise] = if is_reserve { [shared, whole] } else { [whole, shared] };
            arith::select(b, uses_reserves, then, otherwise)
        })
    };
    Some(share.map(|value| build::convert(b, value, Type::INDEX)))
}

/// A loop whose iterations cannot be counted goes whole to the first of those who would share it.
pub(in crate::lower) fn only_first(b: &mut Builder<'_>, part: ValueId) -> Innermost {
    let (zero, mut block) = (arith::index(b, 0), None);
    let is_first = arith::cmpi(b, IntPredicate::Eq, part, zero);
    build::if_then(b, is_first, |b| block = Some(b.block()));
    Innermost { point: Point::Start(block.expect("the branch was built")), indices: Vec::new() }
}

/// The place for a loop's body, and the values of its induction variables there.
pub(in crate::lower) struct Innermost {
    pub(in crate::lower) point: Point,
    pub(in crate::lower) indices: Vec<ValueId>,
}

/// Moves the body of a loop to its new place, and erases the loop.
pub(in crate::lower) fn replace(b: &mut Builder<'_>, op: OpId, Innermost { point, indices }: Innermost) {
    let body = b.op(op).body();
    let Some(entry) = b.entry_block(body) else { return b.erase(op) };
    for (depth, index) in indices.into_iter().enumerate().rev() {
        let argument = b.arguments(entry)[depth];
        b.replace_all_uses(argument, index);
        b.erase_argument(entry, depth);
    }
    splice(&mut b.at(point), body);
    b.erase(op);
}

/// The values of one induction variable. `first` and `step` have its type, and `trips` is an `index`.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Range {
    first: ValueId,
    step: ValueId,
    pub(in crate::lower) trips: ValueId,
}

impl Range {
    /// Those of a loop, outermost first.
    pub(in crate::lower) fn all(b: &mut Builder<'_>, op: OpId) -> Vec<Self> {
        (0..b.view::<acc::Loop>(op).steps().len()).map(|depth| Self::of(b, op, depth)).collect()
    }

    fn of(b: &mut Builder<'_>, op: OpId, depth: usize) -> Self {
        let ty = b.ty(b.region_arguments(b.op(op).body())[depth]);
        let control = [acc::Loop::lower_bounds, acc::Loop::steps].map(|group| group(b.view(op))[depth]);
        let [first, step] = control.map(|value| build::convert(b, value, ty));
        Self { first, step, trips: trips_from(b, op, depth, first) }
    }

    /// The value in the iteration of this number, counted from zero.
    pub(in crate::lower) fn at(self, b: &mut Builder<'_>, iteration: ValueId) -> ValueId {
        let ty = b.ty(self.first);
        let iteration = build::convert(b, iteration, ty);
        let distance = arith::mul(b, iteration, self.step);
        arith::add(b, self.first, distance)
    }

    /// Inserts a loop over the iterations from `start` up to `end`, and leaves the builder in its body. The variable
    /// is stepped in its own type and cannot wrap, which LLVM must know to see that addresses are consecutive.
    fn enter(self, b: &mut Builder<'_>, start: ValueId, end: ValueId) -> ValueId {
        let f = fir::DoLoop::FIELDS;
        let (ty, first) = (b.ty(self.first), self.at(b, start));
        let (body, (index, next)) = b.region(&[Type::INDEX, ty], |b, arguments| {
            let next = arith::add_nsw(b, arguments[1], self.step);
            build::result(b, &[next]);
            (arguments[1], b.defining_op(next).expect("it is a result").id())
        });
        let (one, last) = (arith::index(b, 1), before(b, end));
        let bounds = OpState::new(fir::DoLoop::KIND).operand(f.lower_bound, start).operand(f.upper_bound, last);
        b.insert(bounds.operand(f.step, one).operand(f.initial, first).result(ty).body(body));
        b.move_to(Point::Before(next));
        index
    }
}

fn before(b: &mut Builder<'_>, number: ValueId) -> ValueId {
    let one = arith::index(b, 1);
    arith::sub(b, number, one)
}

pub(in crate::lower) fn plain_nest(b: &mut Builder<'_>, ranges: &[Range]) -> Innermost {
    let b = &mut b.at(b.point());
    let indices = ranges.iter().map(|range| {
        let zero = arith::index(b, 0);
        range.enter(b, zero, range.trips)
    });
    Innermost { indices: indices.collect(), point: b.point() }
}

fn shared_nest(b: &mut Builder<'_>, ranges: &[Range], [part, parts]: [ValueId; 2]) -> Innermost {
    let b = &mut b.at(b.point());
    let total = ranges[1..].iter().fold(ranges[0].trips, |total, range| arith::mul(b, total, range.trips));
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let is_whole = arith::cmpi(b, IntPredicate::Eq, parts, one);
    let divide = |b: &mut Builder<'_>| {
        let (length, spare, next) =
            (arith::div(b, total, parts), arith::rem(b, total, parts), arith::add(b, part, one));
        let start_of = |part| {
            let (even, extra) = (arith::mul(b, part, length), arith::min(b, part, spare));
            arith::add(b, even, extra)
        };
        [part, next].map(start_of).to_vec()
    };
    let run = build::if_else(b, is_whole, &[Type::INDEX; 2], |_| vec![zero, total], divide);
    let indices = match ranges {
        [range] => vec![range.enter(b, run[0], run[1])],
        _ => enter_rows(b, ranges, run[0], run[1]),
    };
    Innermost { indices, point: b.point() }
}

/// Like [`Range::enter`], for the iterations of a nest that are numbered from `start` up to `end`.
fn enter_rows(b: &mut Builder<'_>, ranges: &[Range], start: ValueId, end: ValueId) -> Vec<ValueId> {
    let (inner, outer) = ranges.split_last().expect("a nest has loops");
    let (zero, one, last) = (arith::index(b, 0), arith::index(b, 1), before(b, end));
    // An empty nest has no iteration to run, but must not divide by zero on the way.
    let width = arith::max(b, inner.trips, one);
    let [first_row, last_row] = [start, last].map(|number| arith::div(b, number, width));
    let rows = build::do_loop(b, first_row, last_row, one, |_, _| {});
    let block = b.entry_block(b.op(rows).body()).expect("a loop has a body");
    let row = b.arguments(block)[0];
    b.move_to(Point::Start(block));

    let (mut indices, mut rest) = (Vec::new(), row);
    for range in outer[1..].iter().rev() {
        let trips = arith::max(b, range.trips, one);
        let iteration = arith::rem(b, rest, trips);
        indices.push(range.at(b, iteration));
        rest = arith::div(b, rest, trips);
    }
    indices.push(outer[0].at(b, rest));
    indices.reverse();

    let row_start = arith::mul(b, row, width);
    let [from, to] = [start, end].map(|number| arith::sub(b, number, row_start));
    let (from, to) = (arith::max(b, from, zero), arith::min(b, to, width));
    indices.push(inner.enter(b, from, to));
    indices
}
