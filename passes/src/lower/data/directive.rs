//! One directive or construct as calls of the runtime: begin, waits, clauses, and end.

use accolade_dialects::acc::{self, Compute, DataEntry, DataExit};
use accolade_dialects::arith;
use accolade_dialects::fir::{self, build};
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, Result, SparseMap, Symbols, Type, ValueId};
use accolade_runtime::abi::{ASYNC_NOVAL, ASYNC_SYNC, Clause, function};
use foldhash::HashMap;

use super::clause::ClauseCall;
use super::defer;
use super::guards::guard;
use super::launch;
use super::variable::{self, Relocated, Relocation};
use crate::analysis::clause;
use crate::lower::marks::TWIN;
use crate::lower::runtime::Runtime;
use crate::util::edit::erase_entry;
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;
use crate::util::regions::unwrap_body;
use crate::{Mode, Target};

pub(super) fn is_directive(op: Op<'_>) -> bool {
    let is_launched = || op.previous().and_then(super::callee) == Some(function::LAUNCH.name);
    has_queues(op) && !(Compute::of(op).is_some() && is_launched())
        || is_any!(op, acc::HostData | acc::Declare | acc::DeclareEnter)
        || op.cast::<acc::DeclareExit>().is_some_and(|exit| exit.token().is_none())
        || is_configuration(op)
}

fn has_queues(op: Op<'_>) -> bool {
    Compute::of(op).is_some()
        || is_any!(op, acc::Data | acc::KernelEnvironment | acc::EnterData | acc::ExitData | acc::Update | acc::Wait)
}

fn is_configuration(op: Op<'_>) -> bool {
    op.is::<acc::InitOrShutdown>() || op.is::<acc::Set>()
}

/// Lowers the directive `op`, which the builder stands before.
pub(super) fn lower(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    op: OpId,
    symbols: &Symbols<'_>,
    target: &Target,
) -> Result<()> {
    let entries = entries(b.op(op))?;
    let is_compute = Compute::of(b.op(op)).is_some();
    let needs_calls = is_compute || is_configuration(b.op(op)) || !target.shares_memory();
    // With shared memory, only a body can need what a clause computes.
    let is_computed = !target.shares_memory() || is_compute || b.op(op).is::<acc::HostData>();
    let guards = if is_computed { guard(b, op, &entries) } else { SparseMap::default() };
    let before = std::iter::successors(b.op(op).previous(), |other| other.previous())
        .take_while(|_| is_compute && target.is_gpu());
    let twin =
        before.take_while(|&other| Compute::of(other).is_none()).find(|other| other.attr(TWIN).is_some()).map(Op::id);
    let mut last = op;
    let handle = needs_calls.then(|| begin(b, runtime, op, target));
    if let Some(handle) = handle {
        let (deferrable, mut relocated) = (defer::deferrable_call(b.op(op), symbols, target), SparseMap::default());
        if !target.shares_memory() {
            wait(b, runtime, op, handle, target);
            relocated = map(b, runtime, (op, twin, handle), &guards, deferrable.is_some())?;
        }
        super::configure::emit(b, runtime, op, handle);
        let is_deferred = deferrable.is_some_and(|call| {
            let b = &mut b.at(Point::Before(call));
            let arguments = defer::arguments(b, call, symbols, &relocated);
            defer::defer(b, runtime, call, handle, &arguments)
        });
        if let Some(twin) = twin {
            last = choose_device(b, runtime, [twin, op], handle);
            launch::complete(b, runtime, (twin, handle), symbols, &relocated)?;
            unwrap_twin(b, twin);
        }
        if is_compute && !is_deferred {
            runtime.call(&mut b.at(Point::Before(op)), function::LAUNCH, &[handle]);
        }
    }
    let closers: Vec<OpId> = b.op(op).results().iter().flat_map(|&token| b.users(token)).map(Op::id).collect();
    if let Some(handle) = handle {
        let points =
            closers.iter().map(|&closer| Point::Before(closer)).chain(closers.is_empty().then_some(Point::After(last)));
        points.for_each(|point| _ = runtime.call(&mut b.at(point), function::END, &[handle]));
    }
    b.move_to(Point::Before(op));
    closers.into_iter().for_each(|closer| b.erase(closer));
    if is_compute {
        drop_lowered_clauses(b, op);
    } else {
        unwrap_body(b, op);
    }
    entries.into_iter().for_each(|entry| erase_clause(b, entry));
    Ok(())
}

/// Puts a construct and its twin in the branches of a `fir.if`, which is returned.
fn choose_device(b: &mut Builder<'_>, runtime: &mut Runtime, ops: [OpId; 2], handle: ValueId) -> OpId {
    let (is_gpu, zero) = (runtime.value(b, function::IS_GPU, &[handle]), arith::int(b, 0, Type::I32));
    let is_gpu = arith::cmpi(b, arith::IntPredicate::Ne, is_gpu, zero);
    build::if_else(b, is_gpu, &[], |_| Vec::new(), |_| Vec::new());
    let choice = b.op(ops[1]).previous().expect("it was just made").id();
    for (op, region) in ops.into_iter().zip(b.op(choice).regions().to_vec()) {
        let block = b.entry_block(region).expect("both branches were built");
        b.move_op(op, Point::Start(block));
    }
    b.move_to(Point::Before(ops[1]));
    choice
}

fn unwrap_twin(b: &mut Builder<'_>, twin: OpId) {
    let block = b.entry_block(b.op(twin).body()).expect("it has one block");
    let end = b.terminator(block).expect("it ends").id();
    b.erase(end);
    b.move_ops(block, Point::Before(twin));
    b.erase(twin);
}

/// Erases the directives and the data clauses in device code, which has the device's variables already.
pub(in crate::lower) fn erase_directives(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    scope: OpId,
    symbols: &Symbols<'_>,
) -> Result<()> {
    for op in b.op(scope).walk().skip(1).map(Op::id).collect::<Vec<_>>().into_iter().rev() {
        if !b.contains(op) {
            continue;
        }
        b.remove_attr(op, acc::DeclareAction::NAME);
        if Compute::of(b.op(op)).is_some() {
            let entries = entries(b.op(op))?;
            drop_lowered_clauses(b, op);
            entries.into_iter().for_each(|entry| erase_clause(b, entry));
        } else if is_configuration(b.op(op)) {
            b.erase(op);
        } else if is_directive(b.op(op)) {
            lower(&mut b.at(Point::Before(op)), runtime, op, symbols, &Target::new(Mode::Serial))?;
        }
    }
    Ok(())
}

/// Takes off a compute construct what it says about queues and data, all of which the runtime takes over.
fn drop_lowered_clauses(b: &mut Builder<'_>, op: OpId) {
    let f = Compute::FIELDS;
    [f.async_operands, f.wait_operands, f.data_operands].into_iter().for_each(|it| b.set_operand_group(op, it, &[]));
    let waits = [f.wait_segments, f.wait_device_types, f.wait_has_devnum, f.wait_only];
    for name in [f.async_device_types, f.async_only, f.default_clause].into_iter().chain(waits) {
        b.remove_attr(op, name);
    }
}

fn entries(directive: Op<'_>) -> Result<Vec<OpId>> {
    let entry = |&operand: &ValueId| DataEntry::defining(directive.unit(), operand).map(|entry| entry.id());
    let entries: Option<Vec<OpId>> = acc::data_operands(directive).iter().map(entry).collect();
    let mut entries =
        entries.ok_or_else(|| directive.error("has a data operand that is not a data clause of its own"))?;
    let mut seen = IdSet::default();
    entries.retain(|&entry| seen.insert(entry));
    Ok(entries)
}

fn begin(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId, target: &Target) -> ValueId {
    let directive = b.op(op);
    let queue = has_queues(directive).then(|| acc::async_clause(directive, target.device_type)).flatten();
    let (condition, compute) = (acc::if_cond(directive), Compute::of(directive));
    let (is_local, local_if) = (compute.is_some_and(Compute::self_only), compute.and_then(Compute::self_cond));

    let mut condition = condition.filter(|_| !is_local).unwrap_or_else(|| arith::boolean(b, !is_local));
    if let Some(local_if) = local_if {
        let never = arith::boolean(b, false);
        condition = arith::select(b, local_if, never, condition);
    }
    let default = if queue.is_some() { ASYNC_NOVAL } else { ASYNC_SYNC };
    let queue = queue.and_then(|queue| queue.value).unwrap_or_else(|| arith::int(b, default, Type::I64));
    let site = runtime.site(b);
    runtime.value(b, function::BEGIN, &[site, condition, queue])
}

fn wait(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId, handle: ValueId, target: &Target) {
    let Some(clause) = has_queues(b.op(op)).then(|| acc::wait_clause(b.op(op), target.device_type)).flatten() else {
        return;
    };
    let (device, queues) = (clause.devnum, clause.queues.to_vec());
    if queues.is_empty() {
        runtime.call(b, function::WAIT_ALL, &[handle]);
    }
    for queue in queues {
        match device {
            Some(device) => runtime.call(b, function::WAIT_DEVICE, &[handle, device, queue]),
            None => runtime.call(b, function::WAIT, &[handle, queue]),
        };
    }
}

/// Emits the clauses, each only if its entry in `guards` holds. The body of a compute or `host_data` construct is then
/// made to use the device's variables, which are returned.
fn map(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    (op, twin, handle): (OpId, Option<OpId>, ValueId),
    guards: &SparseMap<OpId, ValueId>,
    is_deferred: bool,
) -> Result<SparseMap<ValueId, Relocated>> {
    let is_compute = Compute::of(b.op(op)).is_some();
    let (mut clauses, mut own_pointers) = (Vec::new(), IdSet::default());
    for clause in clause::clauses(b.op(op)) {
        let Some(mut call) = ClauseCall::of(&clause, b.op(op)) else {
            own_pointers.insert(clause.entry.var());
            continue;
        };
        if is_deferred {
            call.code = call.code.without(Clause::IN_PLACE);
        }
        clauses.push((clause.entry.acc_var(), call, guards.get(clause.entry.id()).copied()));
    }
    let directive_if = |b: &mut Builder<'_>, guard: Option<ValueId>| {
        guard.map_or(handle, |guard| {
            let idle = build::zero_bits(b, b.ty(handle));
            arith::select(b, guard, handle, idle)
        })
    };
    let expectations: Vec<_> =
        clauses.iter().filter_map(|(_, call, guard)| Some((call.expectation()?, *guard))).collect();
    for (expectation, guard) in expectations.iter().filter(|_| expectations.len() > 1) {
        let directive = directive_if(b, *guard);
        expectation.emit(b, runtime, directive)?;
    }
    let mut arrays = HashMap::<_, Vec<_>>::default();
    clauses.iter().filter(|_| is_compute).for_each(|(_, part, _)| arrays.entry(part.array()).or_default().push(part));
    let (mut hulls, mut relocations) = (HashMap::default(), SparseMap::default());
    for (result, clause, guard) in &clauses {
        let directive = directive_if(b, *guard);
        if let Some(parts) = arrays.remove(&clause.array()) {
            hulls
                .extend(ClauseCall::emit_hull(b, runtime, directive, &parts)?.map(|address| (clause.array(), address)));
        }
        // An empty subarray has no device address of its own.
        let address = clause.emit(b, runtime, directive)?;
        let address = hulls.get(&clause.array()).copied().unwrap_or(address);
        let relocation =
            Relocation { variable: clause.variable, address, directive, exists: guard.filter(|_| clause.is_component) };
        relocations.insert(*result, relocation);
        if !own_pointers.contains(clause.variable) && !relocations.contains_key(clause.variable) {
            relocations.insert(clause.variable, relocation);
        }
    }
    if !is_compute && !b.op(op).is::<acc::HostData>() {
        return Ok(SparseMap::default());
    }

    let reductions = Compute::of(b.op(op)).map_or(&[][..], Compute::reduction_operands);
    let reductions: Vec<OpId> = reductions.iter().filter_map(|&value| b.defining_op(value)).map(Op::id).collect();
    let scopes: Vec<_> = [op].into_iter().chain(twin).collect();
    let users: Vec<_> = scopes
        .iter()
        .flat_map(|&scope| b.walk_region(b.op(scope).body()))
        .map(Op::id)
        .chain(reductions.iter().copied())
        .collect();
    let (mut used, mut seen) = (Vec::new(), IdSet::default());
    for &user in &users {
        for value in b.op(user).operands().to_vec() {
            let is_named = relocations.contains_key(value) || own_pointers.contains(value);
            if is_compute && !is_named && is_unnamed_variable(b.op(user), value, &scopes) {
                let address = ClauseCall::look_up(value).emit(b, runtime, handle)?;
                relocations.insert(value, Relocation { variable: value, address, directive: handle, exists: None });
            }
            used.extend(relocations.get(value).map(|&to| (value, to)).filter(|_| seen.insert(value)));
        }
    }
    // Two names for one descriptor must see each other's changes.
    let (mut made, mut on_device) = (HashMap::default(), Mapping::default());
    for (value, to) in used {
        let make = || match is_compute {
            true => to.emit(b, runtime),
            false => Relocated {
                value: variable::relocate(b, runtime, to.variable, to.address),
                exists: None,
                is_resident: None,
            },
        };
        on_device.insert(value, made.entry((to.variable, to.address)).or_insert_with(make).value);
    }
    for user in users {
        for (index, value) in b.op(user).operands().to_vec().into_iter().enumerate() {
            on_device.get(value).into_iter().for_each(|moved| b.set_operand(user, index, moved));
        }
    }
    reductions.into_iter().for_each(|reduction| b.move_op(reduction, Point::Before(op)));
    Ok(made.into_values().map(|relocated| (relocated.value, relocated)).collect())
}

/// Whether `user` reaches a host variable that no clause of its construct names: one in `declare`, for example.
/// `scopes` are the construct and its twin.
fn is_unnamed_variable(user: Op<'_>, value: ValueId, scopes: &[OpId]) -> bool {
    let unit = user.unit();
    let is_own = |op: Op<'_>| {
        op.is::<fir::Alloca>()
            || is_private_clause(op)
            || op.is::<DataEntry>() && unit.users(value).any(|at| at.id() == scopes[0])
    };
    fir::is_variable(unit.cx(), unit.ty(value))
        && user.kind() != DataEntry::PRIVATE
        && !scopes.iter().any(|&scope| unit.is_defined_inside(value, scope))
        && !unit.defining_op(value).is_some_and(is_own)
}

/// Erases a clause's entry op, exit ops and bounds. What still uses its result gets the host's variable.
fn erase_clause(b: &mut Builder<'_>, entry: OpId) {
    let Some(view) = b.op(entry).cast::<DataEntry>() else { return };
    let bounds = view.exits().flat_map(DataExit::bounds).chain(view.bounds());
    let bounds: Vec<OpId> = bounds.filter_map(|&bounds| b.defining_op(bounds)).map(Op::id).collect();
    erase_entry(b, entry);
    for op in bounds {
        if b.contains(op) && b.op(op).is::<acc::Bounds>() && !b.is_used(b.op(op).result()) {
            b.erase(op);
        }
    }
}
