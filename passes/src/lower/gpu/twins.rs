//! `acc-plan-kernels`: gives each construct its twin, and each routine a copy for the device.

use accolade_dialects::acc::{self, Compute, DataClause, DataEntry, DeviceClause, DeviceType, EntrySpec, RoutineInfo};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, func, scf};
use accolade_ir_core::{
    Attr, Builder, Mapping, Module, Op, OpId, OpState, Point, RegionId, Result, Symbols, Type, Unit, ValueId,
};
use accolade_runtime::abi::function;
use foldhash::HashMap;

use super::handover::Separator;
use super::plan::{Kernel, Planner, Share};
use super::segments::{flatten, is_idle, left_to_host};
use super::{DEVICE, DIMENSION, FLAT, LANES, ON_GANGS, ON_LANES, TWIN, host_calls, is_marked, launch, steering};
use crate::analysis::accesses::accesses;
use crate::analysis::dependence::variable_of;
use crate::analysis::schedule::{Schedule, callee};
use crate::flang::do_variables::include_upper_bounds;
use crate::flang::repair::recipes::give_missing_recipes;
use crate::lower::data::{Extent, relocate};
use crate::lower::host::bind::binding;
use crate::lower::invariant::Invariants;
use crate::lower::privatize::privatize;
use crate::lower::runtime::{Runtime, address_type};
use crate::util::private_clauses::{PRIVATE_GROUPS, private_clauses, value_type};
use crate::util::regions::{replace_exits, splice};
use crate::{Failed, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-plan-kernels", "Give each compute construct the kernels that run it on a GPU", |_| {
        Ok(Box::new(run))
    });

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let target = Target::of(context, None);
    copy_routines(module, &target);
    let selects = |unit: &Unit| Compute::may_be_in(unit) || unit.top_ops().any(|op| is_marked(op, DEVICE));
    let edited = context
        .edit_units(module, selects, |task| Runtime::edit(task, |task, runtime| edit(task, runtime, &target)))?;
    if !edited.is_empty() {
        give_missing_recipes(module)?;
    }
    Ok(())
}

fn copy_routines(module: &mut Module, target: &Target) {
    let (cx, symbols) = (module.cx().clone(), module.symbols());
    let functions = || module.ops().filter(|op| op.is::<func::Func>() && op.unit().entry_block(op.body()).is_some());
    let calls = functions().flat_map(Op::walk).filter(|op| op.is::<fir::Call>());
    let bound: HashMap<_, _> = calls
        .filter_map(|call| Some((binding(call, &symbols, target)?.0, callee(call, &symbols)?.attr(RoutineInfo::NAME)?)))
        .collect();
    let is_wanted =
        |op: &Op<'_>| RoutineInfo::of(*op).is_some() || op.symbol_name().is_some_and(|it| bound.contains_key(it));
    let copy = |function: Op<'_>| {
        let (name, mut unit) = (function.symbol_name().unwrap_or_default(), Unit::new(&cx));
        let copy = Builder::top_level(&cx, &mut unit, function.loc()).import(function, &mut Mapping::default());
        unit.set_attr(copy, func::Func::FIELDS.sym_name, cx.string_attr(&format!("{name}.device")));
        unit.set_attr(copy, DEVICE, cx.string_attr(name));
        // With no directive of its own, it has the levels of the routine that it stands in for.
        if let Some(&info) = bound.get(name).filter(|_| RoutineInfo::of(function).is_none()) {
            unit.set_attr(copy, RoutineInfo::NAME, info);
        }
        unit
    };
    let copies: Vec<_> = functions().filter(is_wanted).map(copy).collect();
    drop((bound, symbols));
    module.units_mut().extend(copies);
}

fn edit(task: &mut Task<'_>, runtime: &mut Runtime, target: &Target) -> Result<()> {
    let (mut routines, mut constructs) = (Vec::new(), Vec::new());
    for function in task.roots() {
        let schedule = &Schedule::of(function, task.symbols, target);
        let planner = Planner { schedule, symbols: task.symbols, target };
        if is_marked(function, DEVICE) {
            routines.extend(planner.routine(function));
        } else {
            let outermost = function.walk().filter_map(Compute::of).filter(|it| Compute::enclosing(**it).is_none());
            constructs.extend(outermost.map(|construct| (construct.id(), planner.construct(construct))));
        }
    }
    // Inner loops go first, while the variables that their plans name are still in use there.
    for share in routines.into_iter().rev() {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(share.op));
        apply(b, &share);
        share.gangs.into_iter().for_each(|it| b.set_attr(share.op, DIMENSION, task.cx.int_attr(it, Type::I32)));
    }
    for (construct, kernels) in constructs {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(construct));
        map_reductions(b, construct);
        copy_for_host(b, construct);
        kernels.iter().flat_map(|kernel| &kernel.shares).rev().for_each(|share| apply(b, share));
        let (body, (handle, end)) =
            b.region(&[], |b, _| (launch::directive(b), b.insert(OpState::new(scf::Yield::KIND))));
        let op = b.insert(OpState::new(scf::ExecuteRegion::KIND).attr(TWIN, Attr::UNIT).body(body));
        let host_calls = host_calls::find(b.op(construct), task.symbols);
        let mut twin = Twin { construct, handle, runtime, target };
        for kernel in twin.fill(&mut b.at(Point::Before(end)), &kernels, task.symbols) {
            host_calls::hoist(b, runtime, &host_calls, [op, kernel], handle)?;
        }
    }
    Ok(())
}

/// A `reduction` clause implies `copy` (OpenACC 3.3, section 2.6.2). The host's threads can do without, but a GPU cannot.
fn map_reductions(b: &mut Builder<'_>, construct: OpId) {
    let clauses = private_clauses(b.op(construct)).filter(|clause| clause.kind() == DataEntry::REDUCTION);
    for clause in clauses.map(|clause| clause.id()).collect::<Vec<_>>() {
        let entry = b.view::<DataEntry>(clause);
        let mut named = acc::data_operands(b.op(construct)).iter().filter_map(|&it| DataEntry::defining(b, it));
        if named.any(|other| [other.var(), other.acc_var()].contains(&entry.var())) {
            continue;
        }
        let mut spec = EntrySpec::new(DataClause::Reduction, entry.var());
        (spec.kind, spec.implicit) = (DataEntry::COPYIN, true);
        (spec.bounds, spec.name) = (entry.bounds().to_vec(), entry.var_name().map(str::to_owned));
        let copy = spec.build(b);
        b.edit_operand_group(construct, Compute::FIELDS.data_operands, |all| all.push(copy));
        acc::build_exit(&mut b.at(Point::After(construct)), copy);
    }
}

/// Puts a copy of a construct after it, with private clauses of its own. The plan is about the original's ops.
fn copy_for_host(b: &mut Builder<'_>, construct: OpId) {
    let (b, mut mapping) = (&mut b.at(Point::After(construct)), Mapping::default());
    let clauses: Vec<_> = private_clauses(b.op(construct)).map(|clause| clause.id()).collect();
    clauses.into_iter().chain([construct]).for_each(|op| _ = b.copy(op, &mut mapping));
}

fn apply(b: &mut Builder<'_>, share: &Share) {
    if !share.fused.is_empty() {
        let invariants = &mut Invariants::of(b.op(share.op));
        share.fused.iter().for_each(|&inner| fuse(&mut b.at(Point::Before(share.op)), invariants, share.op, inner));
    }
    privatize(b.cx(), b, share.op, &share.privacy);
    let marks = [(ON_GANGS, share.gangs.is_some()), (ON_LANES, share.on_lanes)];
    marks.into_iter().filter(|&(_, holds)| holds).for_each(|(mark, _)| b.set_attr(share.op, mark, Attr::UNIT));
}

/// Gives `outer` the indices of `inner`, which then runs once and only holds its private clauses.
fn fuse(b: &mut Builder<'_>, invariants: &mut Invariants, outer: OpId, inner: OpId) {
    for group in acc::Loop::CONTROL {
        let hoisted: Vec<_> =
            b.op(inner).operand_group(group).to_vec().into_iter().map(|it| invariants.hoist(b, it)).collect();
        b.edit_operand_group(outer, group, |values| values.extend(hoisted));
        b.set_operand_group(inner, group, &[]);
    }
    let [to, from] = [outer, inner].map(|op| b.entry_block(b.op(op).body()).expect("a loop has a body"));
    while let Some(&index) = b.arguments(from).first() {
        let (ty, loc) = (b.ty(index), b.value_loc(index));
        let new = b.add_argument(to, ty, loc);
        b.replace_all_uses(index, new);
        b.erase_argument(from, 0);
    }
    include_upper_bounds(b, outer);
    b.remove_attr(inner, acc::Loop::FIELDS.inclusive_upper_bounds);
    b.set_attr(inner, acc::Loop::FIELDS.unstructured, Attr::UNIT);
}

/// A twin in the making, and the construct that it takes its code from.
struct Twin<'a> {
    construct: OpId,
    handle: ValueId,
    runtime: &'a mut Runtime,
    target: &'a Target,
}

impl Twin<'_> {
    /// Returns the kernels' ops.
    fn fill(&mut self, b: &mut Builder<'_>, kernels: &[Kernel], symbols: &Symbols<'_>) -> Vec<OpId> {
        let (made, copies) = if let [kernel @ Kernel { run: None, .. }] = kernels {
            let (body, moved, copies) = (b.op(self.construct).body(), b.new_region(), self.take_clauses(b, false));
            replace_exits(b, body, |_| OpState::new(acc::Yield::KIND));
            b.move_blocks(body, moved, None);
            (vec![self.add_kernel(b, kernel, moved, &copies)], copies)
        } else {
            self.fill_in_turn(b, kernels, symbols)
        };
        b.erase(self.construct);
        copies.into_iter().for_each(|copy| b.erase(copy));
        made
    }

    /// Makes a kernel of each run, in its place. Returns those, and the clauses that they have copies of.
    fn fill_in_turn(
        &mut self,
        b: &mut Builder<'_>,
        kernels: &[Kernel],
        symbols: &Symbols<'_>,
    ) -> (Vec<OpId>, Vec<OpId>) {
        let mut runs = flatten(b, kernels.iter().filter_map(|it| it.run.clone()).collect());
        let steering = left_to_host(b.op(self.construct), &runs);
        let loops: Vec<_> = steering.iter().copied().filter(|&op| b.op(op).is::<acc::Loop>()).collect();
        loops.iter().for_each(|&op| steering::open_loop(b, self.construct, op));
        runs.iter_mut().for_each(|run| run.ops.retain(|&op| b.contains(op) && b.op(op).is_inside(self.construct)));
        // The twin stands before the construct, and is about to use its clauses.
        let twin = b.defining_op(self.handle).and_then(Op::parent).expect("the directive is in the twin").id();
        b.move_op(twin, Point::Before(self.construct));

        let copies = self.take_clauses(b, true);
        let separator = Separator { runs, symbols, runtime: self.runtime, handle: self.handle, host: b.point() };
        let runs = separator.separate(b, &steering);
        // Launches that repeat must not keep the memory of the earlier ones.
        let lasting = (steering.len() > 1).then(|| self.runtime.value(b, function::TEMPORARIES, &[self.handle]));
        let mut made = Vec::new();
        for (kernel, ops) in kernels.iter().zip(runs) {
            if ops.iter().all(|&op| is_idle(b.op(op))) {
                ops.into_iter().rev().for_each(|op| b.erase(op));
                continue;
            }
            let b = &mut b.at(Point::Before(b.op(ops[ops.len() - 1]).next().expect("a terminator follows").id()));
            let (moved, end) = b.region(&[], |b, _| b.insert(OpState::new(acc::Yield::KIND)));
            ops.into_iter().for_each(|op| b.move_op(op, Point::Before(end)));
            lasting.into_iter().for_each(|kept| _ = self.runtime.call(b, function::RELEASE, &[self.handle, kept]));
            made.push(self.add_kernel(b, kernel, moved, &copies));
        }
        loops.into_iter().rev().for_each(|op| steering::lower_loop(b, op));
        splice(b, b.op(self.construct).body());
        (made, copies)
    }

    /// Makes the construct's private clauses stand for the host's variables, as they do once their recipes are inlined.
    /// Returns the clauses that each kernel is to have a copy of. The one gang of several kernels (`is_cut`) has its
    /// variables in the device's memory instead.
    fn take_clauses(&mut self, b: &mut Builder<'_>, is_cut: bool) -> Vec<OpId> {
        let mut copies = Vec::new();
        for clause in private_clauses(b.op(self.construct)).map(|clause| clause.id()).collect::<Vec<_>>() {
            let entry = b.view::<DataEntry>(clause);
            let (kind, variable, result) = (entry.kind(), entry.var(), entry.acc_var());
            let uses: Vec<_> = b.uses(result).filter(|used| used.op != self.construct).collect();
            let is_scalar = value_type(b, variable).is_some();
            let is_written = is_written(b.op(self.construct), result);
            let original = match kind {
                _ if kind == DataEntry::REDUCTION => variable,
                _ if is_cut && is_written || kind == DataEntry::FIRSTPRIVATE && !is_scalar => {
                    self.stage(b, result, variable)
                }
                _ => result,
            };
            let needs_copy = match kind {
                _ if uses.is_empty() || is_cut && (is_written || kind == DataEntry::REDUCTION) => false,
                _ => is_written || is_scalar || kind != DataEntry::FIRSTPRIVATE,
            };
            let new = if needs_copy {
                let mut mapping = Mapping::default();
                mapping.insert(variable, original);
                copies.push(b.copy(clause, &mut mapping));
                mapping.value(result)
            } else {
                original
            };
            uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, new));
            PRIVATE_GROUPS
                .into_iter()
                .for_each(|it| b.edit_operand_group(self.construct, it, |all| all.retain(|&it| it != result)));
            match b.is_used(result) {
                true => _ = b.remove_attr(clause, DataEntry::FIELDS.recipe),
                false => b.erase(clause),
            }
        }
        copies
    }

    /// A variable on the device with the value that `original`, which stands for `variable`, has on the host.
    fn stage(&mut self, b: &mut Builder<'_>, original: ValueId, variable: ValueId) -> ValueId {
        let (cx, ty, is_present) = (b.cx(), b.ty(original), build::is_present(b, original));
        let may_be_absent = fir::Place::of(b, variable).may_be_absent();
        let mut stage = |b: &mut Builder<'_>| {
            let data = if fir::is_box_address(cx, ty) { build::load(b, original) } else { original };
            let Some(extent) = Extent::of(b, data) else { return vec![original] };
            let (size, zero) = (arith::sub(b, extent.end, extent.start), arith::index(b, 0));
            let has_data = arith::cmpi(b, arith::IntPredicate::Ne, extent.layout[0], zero);
            let size = arith::select(b, has_data, size, zero);
            let start = self.runtime.value(b, function::STAGE, &[self.handle, extent.start, size]);
            let (start, offset) =
                (build::convert(b, start, Type::INDEX), arith::sub(b, extent.layout[0], extent.start));
            let first = arith::add(b, start, offset);
            let first = arith::select(b, has_data, first, zero);
            let first = build::convert(b, first, address_type(cx));
            vec![relocate(b, self.runtime, original, first)]
        };
        let absent = |b: &mut Builder<'_>| vec![build::absent(b, ty)];
        if may_be_absent { build::if_else(b, is_present, &[ty], stage, absent)[0] } else { stage(b)[0] }
    }

    fn add_kernel(&self, b: &mut Builder<'_>, kernel: &Kernel, body: RegionId, copies: &[OpId]) -> OpId {
        let (cx, construct) = (b.cx(), Compute::of(b.op(self.construct)).expect("it is one"));
        let extents = construct.num_gangs(self.target.device_type);
        let gangs = kernel.dimension.and_then(|dimension| extents.get(usize::from(dimension) - 1)).copied();
        let first_loop = kernel.shares.first().filter(|_| kernel.run.is_some()).map(|share| b.op(share.op).loc());
        let state = OpState::new(Compute::PARALLEL)
            .attr(LANES, cx.int_attr(kernel.lanes, Type::I32))
            .flag(FLAT, kernel.is_flat);
        let op = b.insert(state.attr(DIMENSION, kernel.dimension.map(|it| cx.int_attr(it, Type::I32))).body(body));
        first_loop.into_iter().for_each(|loc| b.set_loc(op, loc));
        gangs.into_iter().for_each(|gangs| DeviceClause::NumGangs.add(b, op, DeviceType::None, &[gangs]));
        for &clause in copies {
            let (shared, kind) = (b.op(clause).result(), b.op(clause).kind());
            if b.users(shared).any(|user| user.is_inside(op)) {
                let copy = b.at(Point::Before(op)).copy(clause, &mut Mapping::default());
                let own = b.op(copy).result();
                b.replace_uses_if(shared, own, |user| user.is_inside(op));
                let kinds = [DataEntry::PRIVATE, DataEntry::FIRSTPRIVATE, DataEntry::REDUCTION];
                let group = PRIVATE_GROUPS[kinds.iter().position(|&it| it == kind).expect("it is a private clause")];
                b.edit_operand_group(op, group, |all| all.push(own));
            }
        }
        op
    }
}

/// Whether a construct may write the copy that one of its clauses makes.
fn is_written(construct: Op<'_>, copy: ValueId) -> bool {
    let unit = construct.unit();
    let writes = construct.walk().flat_map(accesses).filter(|(access, _)| access.may_write());
    let is_lent = construct
        .walk()
        .any(|op| op.cast::<fir::Store>().is_some_and(|it| fir::Place::of(unit, it.value()).root == copy));
    is_lent
        || writes
            .map(|(_, address)| address)
            .any(|it| fir::Place::of(unit, it).root == copy || variable_of(unit, it) == copy)
}
