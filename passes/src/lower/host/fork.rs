//! Starting teams of threads: for the loops that fork, and for the constructs that run whole on one.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_dialects::omp;
use accolade_ir_core::{Attr, Builder, Name, Op, OpId, OpState, Point, Result, Type, ValueId};
use accolade_runtime::abi::function;

use super::team::{self, PART, PARTS, USES_RESERVES};
use super::work::Work;
use super::{FORKS, RESERVE, SHARED, TEAM, WAITS, holds_compute, is_marked, number};
use crate::analysis::schedule::Levels;
use crate::lower::invariant::Invariants;
use crate::lower::runtime::Runtime;
use crate::target::TargetPass;
use crate::util::edit::declare_function;
use crate::util::regions::replace_exits;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-fork-loops", "Put the code of each team of threads in an `omp.parallel`", |_| {
        Ok(Box::new(TargetPass { selects: holds_compute, edit }))
    });

const QUERIES: [(Name<Attr>, &str); 2] = [(PART, "omp_get_thread_num"), (PARTS, "omp_get_num_threads")];
/// The threads wait twice for each reserve loop, so it must be this many times as long as one that pays for a team.
const RESERVE_FACTOR: i64 = 4;

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let is_forked = |op: Op<'_>| op.walk().any(team::is_team);
    for op in task.find(|op| is_marked(op, FORKS) || Compute::of(op).is_some() && is_marked(op, TEAM) && !is_forked(op))
    {
        let view = task.unit.op(op);
        let construct = Compute::of(view).or_else(|| Compute::enclosing(view));
        let construct = construct.ok_or_else(|| view.error("can fork only in a compute construct"))?.id();
        view.ensure(view.results().is_empty(), "cannot fork and yield values")?;
        let calls_gangs = view.walk().any(|inner| Levels::of_call(inner, task.symbols, target).has_gangs());
        for (_, name) in QUERIES {
            declare_function(task, name, task.cx.function_type(&[], &[Type::I32]), op)?;
        }
        Runtime::edit(task, |task, runtime| {
            let b = &mut Builder::new(task.cx, task.unit, Point::Before(op));
            let team = enclose(b, op);
            b.move_to(Point::Before(team));
            let uses_reserves = give_size(b, runtime, team, construct, target);
            let [part, parts] = start(b, team, uses_reserves);
            if let Some(dimension) = number(b.op(op), TEAM).filter(|_| calls_gangs) {
                join(b, runtime, team, dimension, [part, parts]);
            }
            add_barriers(b, team, parts, uses_reserves);
            Ok(())
        })?;
    }
    Ok(())
}

/// Puts a loop, or the body of a construct, in a new team.
fn enclose(b: &mut Builder<'_>, op: OpId) -> OpId {
    let state = OpState::new(omp::Parallel::KIND).attr(TEAM, Attr::UNIT);
    if b.op(op).is::<acc::Loop>() {
        let (body, block) = team::region(b, |b| b.block());
        let team = b.insert(state.body(body));
        b.move_op(op, Point::Start(block));
        b.remove_attr(op, FORKS);
        return team;
    }
    let (old, body, loc) = (b.op(op).body(), b.new_region(), b.loc());
    replace_exits(b, old, |_| OpState::new(omp::Terminator::KIND));
    b.move_blocks(old, body, None);
    let block = b.append_block(old, &[], loc);
    let b = &mut b.at(Point::End(block));
    let team = b.insert(state.body(body));
    b.insert(OpState::new(acc::Yield::KIND));
    team
}

/// Gives the team its number of threads. Returns whether it is to share its reserve loops, if it has any.
fn give_size(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    team: OpId,
    construct: OpId,
    target: &Target,
) -> Option<ValueId> {
    let invariants = &mut Invariants::of(b.op(team));
    let work = Work::of_region(b, b.op(team).body(), invariants);
    let work = if work.is_open { arith::index(b, i64::MAX) } else { work.build(b, invariants) };
    let available = runtime.value(b, function::TEAM_SIZE, &[work]);

    let gangs = Compute::of(b.op(construct)).map_or(&[][..], |construct| construct.num_gangs(target.device_type));
    let gangs = match number(b.op(construct), TEAM) {
        Some(dimension) => gangs.get(dimension as usize - 1).into_iter().copied().collect(),
        None => gangs.to_vec(),
    };
    let gangs: Vec<_> = gangs.into_iter().map(|extent| clamp(b, extent, available)).collect();
    let gangs = gangs.into_iter().reduce(|product, extent| arith::mul(b, product, extent));
    let mut threads = gangs.map_or(available, |gangs| clamp(b, gangs, available));

    let uses_reserves = build_uses_reserves(b, runtime, team, invariants);
    if let Some(uses_reserves) = uses_reserves {
        threads = arith::select(b, uses_reserves, available, threads);
    }
    if let Some(is_offloaded) = team::build_is_offloaded(b, construct) {
        let one = arith::int(b, 1, Type::I32);
        threads = arith::select(b, is_offloaded, threads, one);
    }
    b.set_operand_group(team, omp::Parallel::FIELDS.num_threads, &[threads]);
    uses_reserves
}

/// Whether the shared loop would leave half the threads idle, and each reserve loop is long. Where that cannot be told
/// beforehand, the reserve loops lose their marks.
fn build_uses_reserves(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    team: OpId,
    invariants: &mut Invariants,
) -> Option<ValueId> {
    let having = |mark| b.op(team).walk().filter(|&op| is_marked(op, mark)).map(Op::id).collect::<Vec<_>>();
    let (shared, reserves) = (*having(SHARED).first()?, having(RESERVE));
    if !reserves.iter().chain([&shared]).all(|&op| invariants.has_trips(b.view(op))) {
        reserves.into_iter().for_each(|op| _ = b.remove_attr(op, RESERVE));
        return None;
    }
    let works: Vec<_> = reserves.into_iter().map(|op| Work::of(b.op(op), invariants).build(b, invariants)).collect();
    let least = works.into_iter().reduce(|least, work| arith::min(b, least, work))?;
    let (factor, two, trips) = (arith::index(b, RESERVE_FACTOR), arith::index(b, 2), invariants.trips(b, shared));
    let work = arith::div(b, least, factor);
    let threads = runtime.value(b, function::TEAM_SIZE, &[work]);
    let (threads, needed) = (build::convert(b, threads, Type::INDEX), arith::mul(b, trips, two));
    Some(arith::cmpi(b, IntPredicate::Sle, needed, threads))
}

/// An integer of any type as an `i32` between one and `most`.
fn clamp(b: &mut Builder<'_>, value: ValueId, most: ValueId) -> ValueId {
    let [value, most] = [value, most].map(|value| arith::int_cast(b, value, Type::I64));
    let (one, limited) = (arith::int(b, 1, Type::I64), arith::min(b, value, most));
    let clamped = arith::max(b, limited, one);
    arith::int_cast(b, clamped, Type::I32)
}

/// Inserts the marked ops at the start of a team, and returns the thread's number and the number of threads.
fn start(b: &mut Builder<'_>, team: OpId, uses_reserves: Option<ValueId>) -> [ValueId; 2] {
    let b = &mut b.at(Point::Start(b.entry_block(b.op(team).body()).expect("a team has a body")));
    if let Some(value) = uses_reserves {
        let same = OpState::new(fir::Convert::KIND).operand(fir::Convert::FIELDS.value, value).result(Type::I1);
        b.insert(same.attr(USES_RESERVES, Attr::UNIT));
    }
    QUERIES.map(|(mark, name)| {
        let call = build::call(b, name, &[], &[Type::I32]);
        b.set_attr(call, mark, Attr::UNIT);
        b.op(call).result()
    })
}

/// Tells the runtime which gang each thread is, for the routines that they call.
fn join(b: &mut Builder<'_>, runtime: &mut Runtime, team: OpId, dimension: i64, [part, parts]: [ValueId; 2]) {
    b.move_to(Point::After(b.defining_op(parts).expect("it is a result").id()));
    let dimension = arith::int(b, dimension, Type::I32);
    runtime.call(b, function::JOIN, &[dimension, part, parts]);
    let ends =
        b.blocks(b.op(team).body()).filter_map(|block| b.terminator(block)).filter(|it| it.is::<omp::Terminator>());
    for end in ends.map(Op::id).collect::<Vec<_>>() {
        b.move_to(Point::Before(end));
        let none = arith::int(b, 0, Type::I32);
        runtime.call(b, function::JOIN, &[none, part, parts]);
    }
}

fn add_barriers(b: &mut Builder<'_>, team: OpId, parts: ValueId, uses_reserves: Option<ValueId>) {
    for op in b.op(team).walk().filter(|op| op.is::<acc::Loop>()).map(Op::id).collect::<Vec<_>>() {
        if b.remove_attr(op, WAITS).is_some() {
            team::barrier(&mut b.at(Point::After(op)), parts, None);
        } else if is_marked(b.op(op), RESERVE) {
            [Point::Before(op), Point::After(op)]
                .into_iter()
                .for_each(|at| team::barrier(&mut b.at(at), parts, uses_reserves));
        }
    }
}
