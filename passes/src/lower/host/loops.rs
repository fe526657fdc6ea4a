//! Turns each `acc.loop` into `fir.do_loop`s, under an `omp.wsloop` if it is shared among threads.
//!
//! The iterations of a shared nest are numbered in order and cut into one run for each thread. A thread goes through
//! its run row by row, so the innermost loop stays a plain counted loop that LLVM can vectorise, however few
//! iterations the outer ones have.

use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_dialects::{acc, omp};
use accolade_ir_core::{BlockId, Builder, OpId, OpState, Point, Result, Type, ValueId};

use super::recipes::ends_team;
use super::{SHARED, is_marked, threads};
use crate::util::private_clauses::private_clauses;
use crate::util::regions::splice;
use crate::util::trips::trips_from;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-lower-loops",
    "Turn `acc.loop` into plain loops, shared among threads where it is marked",
    |_| Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<acc::Loop>(), edit })),
);

fn edit(task: &mut Task<'_>) -> Result<()> {
    for op in task.find_all::<acc::Loop>().into_iter().rev() {
        let acc_loop = task.unit.view::<acc::Loop>(op);
        let depth = acc_loop.steps().len();
        acc_loop.ensure(private_clauses(*acc_loop).next().is_none(), "must have its private clauses lowered first")?;
        acc_loop.ensure(acc_loop.yielded().is_empty(), "cannot be lowered when it yields values")?;
        acc_loop.ensure(acc_loop.induction_vars().len() == depth, "must have one block argument for each loop")?;
        let (is_shared, is_last) = (is_marked(*acc_loop, SHARED) && depth > 0, ends_team(*acc_loop));
        if is_shared {
            threads::declare_counter(task, threads::TEAM_SIZE, op)?;
        }
        let mut b = Builder::new(task.cx, task.unit, Point::Before(op));
        let ranges: Vec<_> = (0..depth).map(|depth| Range::of(&mut b, op, depth)).collect();
        let body = if is_shared { shared_nest(&mut b, &ranges, is_last) } else { plain_nest(&mut b, &ranges) };
        move_body(&mut b, op, body);
        b.erase(op);
    }
    Ok(())
}

/// The place for a loop's body, and the values of its induction variables there.
struct Innermost {
    point: Point,
    indices: Vec<ValueId>,
}

fn move_body(b: &mut Builder<'_>, op: OpId, Innermost { point, indices }: Innermost) {
    let body = b.op(op).body();
    let Some(entry) = b.entry_block(body) else { return };
    for (depth, index) in indices.into_iter().enumerate().rev() {
        let argument = b.arguments(entry)[depth];
        b.replace_all_uses(argument, index);
        b.erase_argument(entry, depth);
    }
    splice(&mut b.at(point), body);
}

/// The values of one induction variable. `first` and `step` have its type, and `trips` is an `index`.
#[derive(Clone, Copy)]
struct Range {
    first: ValueId,
    step: ValueId,
    trips: ValueId,
}

impl Range {
    fn of(b: &mut Builder<'_>, op: OpId, depth: usize) -> Self {
        let ty = b.ty(b.region_arguments(b.op(op).body())[depth]);
        let control = [acc::Loop::lower_bounds, acc::Loop::steps].map(|group| group(b.view(op))[depth]);
        let [first, step] = control.map(|value| build::convert(b, value, ty));
        Self { first, step, trips: trips_from(b, op, depth, first) }
    }

    /// The value in the iteration of this number, counted from zero.
    fn at(self, b: &mut Builder<'_>, iteration: ValueId) -> ValueId {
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

fn plain_nest(b: &mut Builder<'_>, ranges: &[Range]) -> Innermost {
    let b = &mut b.at(b.point());
    let indices = ranges.iter().map(|range| {
        let zero = arith::index(b, 0);
        range.enter(b, zero, range.trips)
    });
    Innermost { indices: indices.collect(), point: b.point() }
}

fn shared_nest(b: &mut Builder<'_>, ranges: &[Range], is_last: bool) -> Innermost {
    let total = ranges[1..].iter().fold(ranges[0].trips, |total, range| arith::mul(b, total, range.trips));
    let threads = threads::count_threads(b, threads::TEAM_SIZE);
    let (block, part) = each_thread(b, threads, is_last);

    let b = &mut b.at(Point::Start(block));
    let [part, parts] = [part, threads].map(|value| build::convert(b, value, Type::INDEX));
    let one = arith::index(b, 1);
    let next_part = arith::add(b, part, one);
    let [start, end] = [part, next_part].map(|part| start_of_part(b, part, parts, total));
    let indices = match ranges {
        [range] => vec![range.enter(b, start, end)],
        _ => enter_rows(b, ranges, start, end),
    };
    Innermost { indices, point: b.point() }
}

/// Inserts a worksharing loop with one iteration for each of `threads`, and returns its body and its variable.
fn each_thread(b: &mut Builder<'_>, threads: ValueId, nowait: bool) -> (BlockId, ValueId) {
    let f = omp::LoopNest::FIELDS;
    let (zero, one) = (arith::int(b, 0, Type::I32), arith::int(b, 1, Type::I32));
    let (body, inside) = b.region(&[Type::I32], |b, arguments| {
        b.insert(OpState::new(omp::Yield::KIND));
        (b.block(), arguments[0])
    });
    let nest = OpState::new(omp::LoopNest::KIND).operand(f.lower_bounds, zero).operand(f.upper_bounds, threads);
    let (wrapped, _) = b.region(&[], |b, _| b.insert(nest.operand(f.steps, one).body(body)));
    b.insert(OpState::new(omp::Wsloop::KIND).flag(omp::Wsloop::FIELDS.nowait, nowait).body(wrapped));
    inside
}

/// Where one of `parts` runs of nearly equal length starts among `total` iterations.
fn start_of_part(b: &mut Builder<'_>, part: ValueId, parts: ValueId, total: ValueId) -> ValueId {
    let (length, spare) = (arith::div(b, total, parts), arith::rem(b, total, parts));
    let (even, extra) = (arith::mul(b, part, length), arith::min(b, part, spare));
    arith::add(b, even, extra)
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
