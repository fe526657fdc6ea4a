//! `acc-lower-kernels`: lowers each kernel of a twin to a function and its launch, and each copy of a routine in place.

use accolade_dialects::acc::{self, Compute, DataEntry, DeviceType, RoutineInfo};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_dialects::{func, scf};
use accolade_ir_core::{Attr, Builder, Mapping, Op, OpId, OpState, Point, Result, Symbols, Type, Unit, ValueId};
use accolade_runtime::abi::function;

use super::device::{self, Query};
use super::lanes::{Gang, stack_root};
use super::memory::{SharedMemory, Slice, may_recur};
use super::reductions::{self, Total};
use super::{DEVICE, DIMENSION, FLAT, LANES, ON_GANGS, ON_LANES, TWIN, is_marked, launch, loops, number, symbols};
use crate::analysis::schedule::Levels;
use crate::flang::descriptors::unused_globals::erase_mentions;
use crate::lower::data::erase_directives;
use crate::lower::host::atomics::{self, Exclusion};
use crate::lower::host::constructs::{release_originals, unwrap};
use crate::lower::host::recipes::inline;
use crate::lower::invariant::Invariants;
use crate::lower::outline::{Outline, unused_name};
use crate::lower::runtime::Runtime;
use crate::target::TargetPass;
use crate::util::inline_recipe::PrivateCopy;
use crate::util::private_clauses::{is_holder, private_clauses};
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-lower-kernels", "Lower the planned kernels and the device's routines to functions", |_| {
        let selects = |unit: &Unit| Compute::may_be_in(unit) || unit.top_ops().any(|op| is_marked(op, DEVICE));
        Ok(Box::new(TargetPass {
            selects,
            edit: |task, target| Runtime::edit(task, |task, runtime| edit(task, runtime, target)),
        }))
    });

/// A kernel has fewer gangs than fill the device rather than more private memory than this.
const MOST_PRIVATE_BYTES: i64 = 1 << 30;
const MOST_GANGS: i64 = 1 << 16;
/// The lanes of the kernel that combines the parts of a reduction.
const LAST_LANES: i64 = 128;

fn edit(task: &mut Task<'_>, runtime: &mut Runtime, target: &Target) -> Result<()> {
    for function in task.list(task.roots().filter(|&op| is_marked(op, DEVICE) && op.is::<func::Func>()).map(Op::id)) {
        let levels = Levels::of_routine(task.unit.op(function), task.symbols, target);
        let name = task.unit.op(function).symbol_name().unwrap_or_default().replace('.', "_");
        let mut code = Code { scope: function, symbols: task.symbols, target, runtime, has_lanes: !levels.is_empty() };
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(function));
        code.prepare(b)?;
        erase_mentions(b, function);
        code.inline_recipes_of_loops(b)?;
        code.share_among_lanes(b, name)?;
        code.finish(b)?;
        if !levels.is_empty() {
            expose_arguments(b, function);
            let own = b.op(function).attr(DEVICE).and_then(|name| task.cx.as_str(name)).unwrap_or_default();
            b.set_attr(function, DEVICE, task.cx.string_attr(&format!("{own}{}", symbols::suffix(levels))));
        }
        b.remove_attr(function, RoutineInfo::NAME);
    }
    for twin in task.find(|op| is_marked(op, TWIN)) {
        let handle = launch::directive_of(task.unit.op(twin));
        for kernel in task.list(task.unit.op(twin).walk().filter(|&op| is_marked(op, LANES)).map(Op::id)) {
            lower_kernel(task, runtime, target, kernel, handle)?;
        }
    }
    Ok(())
}

/// Other lanes write what the arguments of a parallel routine lead to, which flang must not rule out.
fn expose_arguments(b: &mut Builder<'_>, function: OpId) {
    let (cx, view) = (b.cx(), b.op(function));
    let old = view.attr(func::Func::FIELDS.arg_attrs).and_then(|all| cx.as_array(all)).unwrap_or_default();
    let exposed = (0..b.region_arguments(view.body()).len()).map(|position| {
        let own = old.get(position).and_then(|&it| cx.as_dictionary(it)).into_iter().flatten();
        cx.dictionary_attr(
            own.filter(|&(name, _)| name != "fir.asynchronous").chain([("fir.asynchronous", Attr::UNIT)]),
        )
    });
    let exposed = cx.array_attr(exposed);
    b.set_attr(function, func::Func::FIELDS.arg_attrs, exposed);
}

fn lower_kernel(
    task: &mut Task<'_>,
    runtime: &mut Runtime,
    target: &Target,
    kernel: OpId,
    handle: ValueId,
) -> Result<()> {
    let name = unused_name(task, kernel, "kernel");
    let b = &mut Builder::new(task.cx, task.unit, Point::Before(kernel));
    if is_marked(b.op(kernel), DIMENSION) && !reductions::gather(b, kernel) {
        b.set_attr(kernel, LANES, task.cx.int_attr(1, Type::I32));
        [DIMENSION, FLAT].into_iter().for_each(|mark| _ = b.remove_attr(kernel, mark));
    }
    let (lanes, is_flat) = (number(b.op(kernel), LANES).unwrap_or(1), is_marked(b.op(kernel), FLAT));
    let mut gangs = count_gangs(b, runtime, kernel, handle, lanes);
    let last = make_last_kernel(b, runtime, kernel, handle, gangs);
    let calls_routines = b.op(kernel).walk().any(|op| !Levels::of_call(op, task.symbols, target).is_empty());

    let mut code = Code { scope: kernel, symbols: task.symbols, target, runtime, has_lanes: lanes > 1 && !is_flat };
    code.prepare(b)?;
    code.inline_recipes_of_kernel(b, last.as_ref().map(|last| &last.parts[..]))?;
    code.inline_recipes_of_loops(b)?;
    let slices = Slice::all(b, kernel);
    gangs = give_slices(b, code.runtime, slices, (handle, gangs, lanes));
    code.share_among_lanes(b, name)?;
    if calls_routines {
        let dimension = number(b.op(kernel), DIMENSION).unwrap_or(1);
        let b = &mut b.at(Point::Start(b.entry_block(b.op(kernel).body()).expect("a kernel has a body")));
        device::on_first_lane(b, code.runtime, |b, runtime| {
            let (dimension, address) = (arith::int(b, dimension, Type::I32), device::dimension(b, runtime));
            build::store(b, dimension, address);
        });
        device::barrier(b, code.runtime);
    }
    code.finish(b)?;
    let synchronises = code.has_lanes;
    outline_and_launch(task, runtime, kernel, (handle, gangs, lanes), synchronises)?;
    last.map_or(Ok(()), |last| lower_last_kernel(task, runtime, last, handle, gangs))
}

/// As many as fill the device, unless `num_gangs` says otherwise or the one gang loop has too few iterations.
fn count_gangs(b: &mut Builder<'_>, runtime: &mut Runtime, kernel: OpId, handle: ValueId, lanes: i64) -> ValueId {
    let view = b.op(kernel);
    let asked = Compute::of(view).and_then(|it| it.num_gangs(DeviceType::None).first().copied());
    let loops: Vec<_> = view.walk().filter(|&op| is_marked(op, ON_GANGS)).map(Op::id).collect();
    let (has_gangs, invariants) = (is_marked(view, DIMENSION), &mut Invariants::on_host(view));
    let one = arith::index(b, 1);
    let gangs = match asked {
        _ if !has_gangs => return one,
        Some(asked) => {
            let (asked, most) = (build::convert(b, asked, Type::INDEX), arith::index(b, MOST_GANGS));
            arith::min(b, asked, most)
        }
        None => {
            let size = arith::int(b, lanes, Type::I32);
            let full = runtime.value(b, function::GANGS, &[handle, size]);
            let full = build::convert(b, full, Type::INDEX);
            match loops[..] {
                [only] if invariants.has_trips(b.view(only)) => {
                    let each = if is_marked(b.op(only), ON_LANES) { lanes } else { 1 };
                    let (trips, spare, each) =
                        (invariants.trips(b, only), arith::index(b, each - 1), arith::index(b, each));
                    let trips = arith::add(b, trips, spare);
                    let needed = arith::div(b, trips, each);
                    arith::min(b, needed, full)
                }
                _ => full,
            }
        }
    };
    arith::max(b, gangs, one)
}

/// Returns how many of the gangs have room.
fn give_slices(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    slices: Vec<Slice>,
    (handle, gangs, lanes): (ValueId, ValueId, i64),
) -> ValueId {
    let sizes: Vec<_> = slices.iter().map(|slice| slice.bytes_for_gang(b, lanes)).collect();
    let Some(total) = sizes.iter().copied().reduce(|total, size| arith::add(b, total, size)) else { return gangs };
    let (one, most) = (arith::index(b, 1), arith::index(b, MOST_PRIVATE_BYTES));
    let total = arith::max(b, total, one);
    let room = arith::div(b, most, total);
    let gangs = arith::min(b, gangs, room);
    let gangs = arith::max(b, gangs, one);
    for (slice, size) in slices.into_iter().zip(sizes) {
        let bytes = arith::mul(b, size, gangs);
        let buffer = runtime.value(b, function::SCRATCH, &[handle, bytes]);
        slice.take(b, runtime, buffer);
    }
    gangs
}

fn outline_and_launch(
    task: &mut Task<'_>,
    runtime: &mut Runtime,
    kernel: OpId,
    (handle, gangs, lanes): (ValueId, ValueId, i64),
    synchronises: bool,
) -> Result<()> {
    release_originals(task.unit, kernel);
    symbols::check_kernel(task.unit.op(kernel))?;
    let outlined =
        Outline { role: "kernel", mark: Some(DEVICE), synchronises }.run(task, kernel, Point::Before(kernel))?;
    let b = &mut Builder::new(task.cx, task.unit, Point::Before(kernel));
    launch::request(b, runtime, &outlined, handle, gangs, lanes);
    b.erase(kernel);
    Ok(())
}

/// The kernel that follows one with reductions, while it is empty.
struct LastKernel {
    op: OpId,
    /// For each reduction, the row in which the gangs leave their parts.
    parts: Vec<ValueId>,
}

fn make_last_kernel(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    kernel: OpId,
    handle: ValueId,
    gangs: ValueId,
) -> Option<LastKernel> {
    let clauses = private_clauses(b.op(kernel)).filter(|clause| clause.kind() == DataEntry::REDUCTION);
    let clauses: Vec<_> = clauses.filter_map(|clause| Some((clause.id(), reductions::size_of(clause)?))).collect();
    (is_marked(b.op(kernel), DIMENSION) && !clauses.is_empty()).then_some(())?;
    let row = |&(_, size): &(OpId, u64)| {
        let size = arith::index(b, size as i64);
        let bytes = arith::mul(b, size, gangs);
        runtime.value(b, function::SCRATCH, &[handle, bytes])
    };
    let parts = clauses.iter().map(row).collect();
    let b = &mut b.at(Point::After(kernel));
    let copies: Vec<_> = clauses.iter().map(|&(clause, _)| b.copy(clause, &mut Mapping::default())).collect();
    let copies: Vec<_> = copies.into_iter().map(|copy| b.op(copy).result()).collect();
    let (body, _) = b.region(&[], |b, _| b.insert(OpState::new(acc::Yield::KIND)));
    Some(LastKernel {
        op: b.insert(OpState::new(Compute::PARALLEL).operands(Compute::FIELDS.reduction_operands, copies).body(body)),
        parts,
    })
}

fn lower_last_kernel(
    task: &mut Task<'_>,
    runtime: &mut Runtime,
    last: LastKernel,
    handle: ValueId,
    gangs: ValueId,
) -> Result<()> {
    let b = &mut Builder::new(task.cx, task.unit, Point::Before(last.op));
    let (clauses, one) =
        (private_clauses(b.op(last.op)).map(|clause| (clause.id(), false)).collect::<Vec<_>>(), arith::index(b, 1));
    inline(b, task.symbols, last.op, &clauses, |b, copies| {
        for (total, &parts) in Total::all(b, copies).into_iter().zip(&last.parts) {
            let [lane, lanes] = [Query::Lane, Query::Lanes].map(|query| device::query(b, runtime, query));
            total.absorb(b, parts, [lane, gangs, lanes])?;
        }
        combine_lanes(b, runtime, copies)
    })?;
    outline_and_launch(task, runtime, last.op, (handle, one, LAST_LANES), false)
}

/// Combines the copies of all lanes into the originals.
fn combine_lanes(b: &mut Builder<'_>, runtime: &mut Runtime, copies: &[PrivateCopy<'_>]) -> Result<()> {
    Total::all(b, copies).into_iter().try_for_each(|total| {
        let mut outcome = total.combine_lanes(b, runtime);
        device::on_first_lane(b, runtime, |b, _| outcome = outcome.clone().and(total.copy.combine(b)));
        outcome
    })
}

/// The code of a kernel or a routine.
struct Code<'a> {
    scope: OpId,
    symbols: &'a Symbols<'a>,
    target: &'a Target,
    runtime: &'a mut Runtime,
    /// Whether several lanes may make up one gang.
    has_lanes: bool,
}

impl Code<'_> {
    fn inside(&self, unit: &Unit, test: impl Fn(Op<'_>) -> bool) -> Vec<OpId> {
        unit.op(self.scope).walk().skip(1).filter(|&op| test(op)).map(Op::id).collect()
    }

    /// Directives have nothing to do on the device, which has its variables already.
    fn prepare(&mut self, b: &mut Builder<'_>) -> Result<()> {
        erase_directives(b, self.runtime, self.scope, self.symbols)
    }

    /// Each gang leaves its share of the reductions in the rows of `parts`, if there are several gangs.
    fn inline_recipes_of_kernel(&mut self, b: &mut Builder<'_>, parts: Option<&[ValueId]>) -> Result<()> {
        let (is_flat, runtime) = (is_marked(b.op(self.scope), FLAT), &mut *self.runtime);
        let clauses: Vec<_> = private_clauses(b.op(self.scope)).map(|clause| (clause.id(), false)).collect();
        inline(b, self.symbols, self.scope, &clauses, |b, copies| {
            let Some(parts) = parts else { return copies.iter().try_for_each(|copy| copy.combine(b)) };
            for (total, &parts) in Total::all(b, copies).into_iter().zip(parts) {
                let gang = device::query(b, runtime, Query::Gang);
                let slot = total.slot(b, parts, gang);
                if is_flat {
                    total.combine_lanes(b, runtime)?;
                    device::on_first_lane(b, runtime, |b, _| total.store(b, slot));
                } else {
                    total.store(b, slot);
                }
            }
            Ok(())
        })
    }

    /// A loop of the lanes gets a region that holds their copies too. Any other reduces straight into its variable,
    /// unless the gangs of a routine may have that in common.
    fn inline_recipes_of_loops(&mut self, b: &mut Builder<'_>) -> Result<()> {
        for holder in self.inside(b, is_holder) {
            let (loc, b) = (b.op(holder).loc(), &mut b.at(Point::Before(holder)));
            b.use_loc(loc);
            let (on_lanes, is_orphan) =
                (self.has_lanes && is_marked(b.op(holder), ON_LANES), is_marked(b.op(holder), DIMENSION));
            if on_lanes {
                let (body, end) = b.region(&[], |b, _| b.insert(OpState::new(scf::Yield::KIND)));
                b.insert(OpState::new(scf::ExecuteRegion::KIND).attr(ON_LANES, Attr::UNIT).body(body));
                b.move_op(holder, Point::Before(end));
            }
            let is_in_place = |clause: DataEntry<'_>| clause.kind() == DataEntry::REDUCTION && !on_lanes && !is_orphan;
            let clauses: Vec<_> =
                private_clauses(b.op(holder)).map(|clause| (clause.id(), is_in_place(clause))).collect();
            let runtime = &mut *self.runtime;
            inline(b, self.symbols, holder, &clauses, |b, copies| {
                let totals = copies.iter().filter(|copy| b.op(copy.clause).kind() == DataEntry::REDUCTION);
                match totals.count() {
                    0 => Ok(()),
                    _ if !is_orphan => combine_lanes(b, runtime, copies),
                    _ => {
                        device::call(b, runtime, "accolade_lock", &[], None);
                        copies.iter().try_for_each(|copy| copy.combine(b))?;
                        device::call(b, runtime, "accolade_unlock", &[], None);
                        Ok(())
                    }
                }
            })?;
        }
        self.inside(b, |op| Compute::of(op).is_some()).into_iter().for_each(|construct| unwrap(b, construct));
        Ok(())
    }

    fn share_among_lanes(&mut self, b: &mut Builder<'_>, name: String) -> Result<()> {
        if !self.has_lanes {
            return Ok(());
        }
        let Self { scope, symbols, target, .. } = *self;
        let memory = SharedMemory { name, count: 0, bytes: 0, is_recursive: may_recur(b.op(scope), symbols) };
        Gang { scope, symbols, target, runtime: self.runtime, memory }.guard(b)
    }

    fn finish(&mut self, b: &mut Builder<'_>) -> Result<()> {
        loops::lower(b, self.runtime, self.scope)?;
        for op in self.inside(b, atomics::is_construct) {
            let (loc, b) = (b.op(op).loc(), &mut b.at(Point::Before(op)));
            b.use_loc(loc);
            lower_atomic(b, self.runtime, self.scope, op)?;
        }
        symbols::bind_calls(b, self.runtime, self.scope, self.symbols, self.target);
        Ok(())
    }
}

fn lower_atomic(b: &mut Builder<'_>, runtime: &mut Runtime, scope: OpId, op: OpId) -> Result<()> {
    let location = b.op(op).walk().find_map(acc::atomic_location);
    // The hardware has no atomics for a thread's stack, which no other thread can reach.
    let is_own = location.and_then(|x| stack_root(b, x)).is_some_and(|root| b.is_defined_inside(root, scope));
    if let Some((x, term)) = atomics::real_sum(b.op(op)).filter(|_| !is_own) {
        let ty = b.ty(term);
        let (name, x) = (
            if ty == Type::F32 { "accolade_atomic_add_f32" } else { "accolade_atomic_add_f64" },
            build::convert(b, x, fir::ref_type(b.cx(), ty)),
        );
        device::call(b, runtime, name, &[x, term], Some(ty));
        b.erase(op);
        return Ok(());
    }
    let mut lock = |b: &mut Builder<'_>, steps: &mut dyn FnMut(&mut Builder<'_>)| {
        device::call(b, runtime, "accolade_lock", &[], None);
        steps(b);
        device::call(b, runtime, "accolade_unlock", &[], None);
    };
    atomics::lower(b, op, if is_own { Exclusion::None } else { Exclusion::Lock(&mut lock) })
}
