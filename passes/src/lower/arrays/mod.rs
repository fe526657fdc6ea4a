//! `acc-scalarize-arrays`: array assignments, `where`, `forall` and the reducing intrinsics of device code become
//! independent loops, where the device has threads or lanes to spare for them.
//!
//! Each loop is built beside its statement and then examined. A statement whose meaning it would not keep is left as
//! it is, for flang to run on one thread.

mod assignments;
mod elements;
mod forall;
mod intrinsics;
mod masked;
mod overlap;

use accolade_dialects::acc::{self, Compute, DeviceClause, DeviceType, LoopMode};
use accolade_dialects::{arith, fir, hlfir};
use accolade_ir_core::{Builder, IdSet, Mapping, Module, Op, OpId, OpState, Point, Symbols, Unit, ValueId};

use crate::analysis::schedule::{Gangs, Levels, Schedule};
use crate::flang::constructs::sink_temporaries;
use crate::flang::do_variables::include_upper_bounds;
use crate::flang::repair::recipes::give_missing_recipes;
use crate::util::is_any;
use crate::{Failed, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-scalarize-arrays",
    "Turn array assignments, `where`, `forall` and reducing intrinsics in device code into independent loops",
    |_| Ok(Box::new(run)),
);

/// An array that is known to have fewer elements than a warp has lanes is not worth a loop of ours.
const FEWEST_ELEMENTS: i64 = 32;

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let target = Target::of(context, None);
    let has_routine = |unit: &Unit| target.is_gpu() && unit.top_ops().any(|op| acc::RoutineInfo::of(op).is_some());
    let selects = |unit: &Unit| Compute::may_be_in(unit) || has_routine(unit);
    let have_sums = context.edit_units(module, selects, |task| Ok(edit(task, &target)))?;
    if have_sums.contains(&true) {
        give_missing_recipes(module)?;
    }
    Ok(())
}

/// Returns whether it added reductions.
fn edit(task: &mut Task<'_>, target: &Target) -> bool {
    let mut statements = task.list([]);
    for function in task.roots() {
        let schedule = std::cell::LazyCell::new(|| Schedule::of(function, task.symbols, target));
        let is_device_code = |op: Op<'_>| target.is_gpu() || Compute::enclosing(op).is_some();
        let found =
            function.walk().filter(|&op| is_statement(op) && is_device_code(op) && has_room(op, &schedule, target));
        statements.extend(found.map(Op::id));
    }
    let (mut has_sums, known) =
        (false, task.walk().filter(|op| op.is::<acc::Loop>()).map(Op::id).collect::<IdSet<_>>());
    for &op in &statements {
        if task.unit.contains(op) {
            has_sums |= convert(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op, task.symbols);
        }
    }
    for nest in task.find(|op| op.is::<acc::Loop>() && !known.contains(op.id())) {
        sink_views(task.unit, nest);
    }
    if !statements.is_empty() {
        sink_temporaries(task.unit);
        task.find(intrinsics::is_reduction).into_iter().for_each(|op| end_operands(task.unit, op));
    }
    has_sums
}

fn convert(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) -> bool {
    let view = b.op(op);
    if view.is::<hlfir::Assign>() {
        assignments::convert(b, op, symbols);
    } else if view.is::<hlfir::Forall>() {
        forall::convert(b, op, symbols);
    } else if view.is::<hlfir::Masked>() {
        masked::convert(b, op, symbols);
    } else {
        return intrinsics::convert(b, op, symbols).is_some();
    }
    false
}

/// Ends the array expressions that only a scalar `reduction` uses right after it. flang ends them with the statement,
/// whose other parts may now be loops, and no expression can live across a parallel loop.
fn end_operands(unit: &mut Unit, reduction: OpId) {
    let view = unit.op(reduction);
    let is_end = |user: &Op<'_>| user.is::<hlfir::Destroy>() && user.block() == view.block();
    let has_no_other_use = |&&value: &&ValueId| unit.users(value).all(|user| user.id() == reduction || is_end(&user));
    let operands = view.operands().iter().filter(|_| fir::is_trivial(view.cx(), view.ty(view.result())));
    let ends: Vec<_> =
        operands.filter(has_no_other_use).flat_map(|&it| unit.users(it)).filter(is_end).map(Op::id).collect();
    ends.into_iter().for_each(|end| unit.move_op(end, Point::After(reduction)));
}

/// Makes a loop find its arrays as one in the source would. Only from an allocatable itself does flang know that its
/// data is contiguous, and what that cannot overlap.
fn sink_views(unit: &mut Unit, nest: OpId) {
    let is_view = |op: &Op<'_>| {
        let is_descriptor =
            op.cast::<fir::Load>().is_some_and(|load| fir::is_box_address(op.cx(), op.ty(load.address())));
        (is_descriptor || op.is::<hlfir::Designate>()) && op.block() == op.unit().op(nest).block()
    };
    let start = Point::Start(unit.entry_block(unit.op(nest).body()).expect("a loop has a body"));
    let mut pending: Vec<_> = unit.walk_region(unit.op(nest).body()).flat_map(Op::operands).copied().collect();
    while let Some(value) = pending.pop() {
        let is_needed = unit.users(value).any(|user| user.is_inside(nest));
        let Some(view) = unit.defining_op(value).filter(|op| is_needed && is_view(op)).map(Op::id) else { continue };
        let copy = unit.clone_op(view, start, &mut Mapping::default());
        let inner = unit.op(copy).result();
        unit.replace_uses_if(value, inner, |user| user.is_inside(nest));
        pending.push(unit.op(copy).operands()[0]);
    }
}

/// Whether `op` is an array statement that is worth a loop.
pub(crate) fn is_statement(op: Op<'_>) -> bool {
    let (cx, is_scalar) = (op.cx(), |value| fir::is_trivial(op.cx(), op.ty(value)));
    let array = match op.cast::<hlfir::Assign>() {
        Some(assign) => Some(assign.lhs()),
        None => intrinsics::is_reduction(op).then(|| op.operands()[0]).filter(|_| is_scalar(op.result())),
    };
    let is_long = |array| {
        let extents = elements::static_extents(cx, op.ty(array)).filter(|extents| !extents.is_empty());
        let size = |extents: &[Option<i64>]| {
            extents.iter().try_fold(1_i64, |size, &extent| Some(size.saturating_mul(extent?)))
        };
        extents.is_some_and(|extents| size(extents).is_none_or(|size| size >= FEWEST_ELEMENTS))
    };
    let is_nested =
        || op.ancestors().any(|outer| outer.name().starts_with("hlfir.") || acc::atomic_location(outer).is_some());
    (array.is_some_and(is_long) || is_any!(op, hlfir::Forall | hlfir::Masked)) && !is_nested()
}

fn has_room(op: Op<'_>, schedule: &Schedule, target: &Target) -> bool {
    let partitioned = schedule.mode(op).partitioned;
    match Compute::enclosing(op).map(|construct| schedule.gangs(construct)) {
        Some(Gangs::Serial) => false,
        None if schedule.routine().is_empty() => false,
        _ if target.is_gpu() => !partitioned.intersects(Levels::VECTOR),
        gangs => gangs == Some(Gangs::One) && partitioned.is_empty(),
    }
}

/// An independent loop, and where its body goes.
struct Nest {
    op: OpId,
    /// The first varies fastest.
    indices: Vec<ValueId>,
    end: Point,
}

impl Nest {
    /// Inserts one that counts from one to each of `extents`.
    fn over(b: &mut Builder<'_>, extents: &[ValueId]) -> Self {
        let one = arith::index(b, 1);
        Self::new(b, &extents.iter().map(|&extent| [one, extent, one]).collect::<Vec<_>>())
    }

    /// Inserts one with a first value, a last value and a step for each index.
    fn new(b: &mut Builder<'_>, ranges: &[[ValueId; 3]]) -> Self {
        let types: Vec<_> = ranges.iter().rev().map(|range| b.ty(range[0])).collect();
        let (body, (indices, end)) = b.region(&types, |b, indices| {
            (indices.iter().rev().copied().collect(), b.insert(OpState::new(acc::Yield::KIND)))
        });
        let mut state = OpState::new(acc::Loop::KIND).body(body);
        for (position, group) in acc::Loop::CONTROL.into_iter().enumerate() {
            state.add_operands(group, ranges.iter().rev().map(|range| range[position]));
        }
        let op = b.insert(state);
        include_upper_bounds(b, op);
        LoopMode::Independent.add(b, op, DeviceType::None);
        // Outside `kernels`, each gang has the whole statement to do.
        if Compute::enclosing(b.op(op)).is_none_or(|construct| construct.kind() != Compute::KERNELS) {
            DeviceClause::Vector.add(b, op, DeviceType::None, &[]);
        }
        Self { op, indices, end: Point::Before(end) }
    }

    /// Lets the loop run only if `condition` holds.
    fn only_if(&self, b: &mut Builder<'_>, condition: ValueId) {
        let (b, group) = (&mut b.at(Point::Before(self.op)), acc::Loop::FIELDS.upper_bounds);
        let (last, zero) = (b.op(self.op).operand_group(group)[0], arith::index(b, 0));
        let last = arith::select(b, condition, last, zero);
        b.edit_operand_group(self.op, group, |bounds| bounds[0] = last);
    }
}

/// Runs `attempt`, which inserts ops before `statement`, and takes them out again if it gives up.
fn attempt<T>(b: &mut Builder<'_>, statement: OpId, attempt: impl FnOnce(&mut Builder<'_>) -> Option<T>) -> Option<T> {
    let before = b.op(statement).previous().map(Op::id);
    let outcome = attempt(&mut b.at(Point::Before(statement)));
    while let Some(op) = b.op(statement).previous().map(Op::id).filter(|&op| outcome.is_none() && Some(op) != before) {
        b.erase(op);
    }
    outcome
}
