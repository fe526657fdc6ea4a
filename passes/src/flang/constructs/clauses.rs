//! Giving an op its clauses.

use accolade_dialects::acc::{self, Combined, Compute, DataClause, DataEntry, DefaultClause, DeviceClause};
use accolade_dialects::acc::{DeviceType, EntrySpec, LoopMode, Purpose};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Attr, Op, OpId, OpState, Point, Result, Unit, ValueId};

use super::subarrays::Named;
use super::{Clause, Function, Kind, Site, Variable, bind, default_none, markers};
use crate::flang::private_copies::is_assumed_size;
use crate::flang::repair::recipes::OPERATOR;
use crate::util::private_clauses::private_clauses;
use crate::util::regions::unwrap_body;

/// Builds a directive that has no body.
pub(super) fn executable_directive(function: &mut Function<'_>, site: &Site<'_>) -> Result<()> {
    let kind = match site.directive.kind {
        Kind::EnterData => acc::EnterData::KIND,
        Kind::ExitData => acc::ExitData::KIND,
        Kind::Update => acc::Update::KIND,
        Kind::Wait => acc::Wait::KIND,
        Kind::Init => acc::InitOrShutdown::INIT,
        Kind::Shutdown => acc::InitOrShutdown::SHUTDOWN,
        _ => acc::Set::KIND,
    };
    let op = function.at(Point::Before(site.begin), site.loc).insert(OpState::new(kind));
    add(function, site, op)
}

pub(super) fn add(function: &mut Function<'_>, site: &Site<'_>, op: OpId) -> Result<()> {
    let (cx, kind) = (function.cx, site.directive.kind);
    if let Kind::Compute(_) = kind {
        bind::use_first_results(&mut function.at(Point::Before(op), site.loc), op);
    }
    if let (Kind::Loop(_), true) = (kind, site.directive.is_combined) {
        let combined = match function.unit.op(op).parent().map(Op::kind) {
            Some(construct) if construct == Compute::PARALLEL => Combined::ParallelLoop,
            Some(construct) if construct == Compute::SERIAL => Combined::SerialLoop,
            _ => Combined::KernelsLoop,
        };
        function.unit.set_attr(op, acc::Loop::FIELDS.combined, cx.dialect_attr(combined));
    }
    site.directive
        .clauses
        .iter()
        .try_for_each(|(device_type, clause)| add_setting(function, op, *device_type, clause))?;
    add_copies(function, site, op)?;
    add_data(function, site, op)?;

    let view = function.unit.op(op);
    let needs_data = matches!(kind, Kind::Data | Kind::HostData | Kind::EnterData | Kind::ExitData | Kind::Update);
    if needs_data && acc::data_operands(view).is_empty() && view.attr(Compute::FIELDS.default_clause).is_none() {
        replace_by_wait(function, site, op)?;
    }
    Ok(())
}

/// Takes a directive with no data away, all but its `wait` clause.
fn replace_by_wait(function: &mut Function<'_>, site: &Site<'_>, op: OpId) -> Result<()> {
    let is_wait = |clause: &Clause| matches!(clause, Clause::ByDevice(DeviceClause::Wait(_), _));
    let clauses = site.directive.clauses.iter().filter(|(device_type, _)| *device_type == DeviceType::None);
    if clauses.clone().any(|(_, clause)| is_wait(clause)) {
        let wait = function.at(Point::Before(op), site.loc).insert(OpState::new(acc::Wait::KIND));
        for (_, clause) in clauses.filter(|(_, clause)| matches!(clause, Clause::ByDevice(..) | Clause::If(_))) {
            add_setting(function, wait, DeviceType::None, clause)?;
        }
    }
    unwrap_body(&mut function.at(Point::Before(op), site.loc), op);
    Ok(())
}

/// Adds a clause that names no variable.
fn add_setting(function: &mut Function<'_>, op: OpId, device_type: DeviceType, clause: &Clause) -> Result<()> {
    let (cx, point) = (function.cx, Point::Before(op));
    let (group, value) = match *clause {
        Clause::If(condition) => (Compute::FIELDS.if_cond, function.condition(condition, point)?),
        Clause::OnHost(Some(condition)) => (Compute::FIELDS.self_cond, function.condition(condition, point)?),
        Clause::DeviceNum(number) => (acc::Set::FIELDS.device_num, function.integer(number, point)?),
        Clause::DefaultAsync(queue) => (acc::Set::FIELDS.default_async, function.integer(queue, point)?),
        Clause::ByDevice(ref clause, ref arguments) => {
            let values: Vec<_> = arguments.iter().map(|&it| function.integer(it, point)).collect::<Result<_>>()?;
            let has_too_few_loops = || values.len() > function.unit.view::<acc::Loop>(op).steps().len();
            if *clause != DeviceClause::Tile || !has_too_few_loops() {
                clause.add(function.unit, op, device_type, &values);
            }
            return Ok(());
        }
        Clause::Mode(mode) => {
            mode.add(function.unit, op, device_type);
            return Ok(());
        }
        _ => {
            let (name, value) = match *clause {
                Clause::OnHost(_) => (Compute::FIELDS.self_only, Attr::UNIT),
                Clause::Finalize => (acc::ExitData::FIELDS.finalize, Attr::UNIT),
                Clause::IfPresent => (acc::Update::FIELDS.if_present, Attr::UNIT),
                Clause::DefaultPresent => (Compute::FIELDS.default_clause, cx.dialect_attr(DefaultClause::Present)),
                Clause::DefaultNone if Compute::of(function.unit.op(op)).is_some() => (default_none::MARK, Attr::UNIT),
                Clause::Device(chosen) if function.unit.op(op).is::<acc::Set>() => {
                    (acc::Set::FIELDS.device_type, cx.dialect_attr(chosen))
                }
                Clause::Device(chosen) => {
                    let name = acc::InitOrShutdown::FIELDS.device_types;
                    let others = function.unit.op(op).attr(name).and_then(|all| cx.as_array(all)).unwrap_or_default();
                    (name, cx.array_attr(others.iter().copied().chain([cx.dialect_attr(chosen)])))
                }
                _ => return Ok(()),
            };
            function.unit.set_attr(op, name, value);
            return Ok(());
        }
    };
    function.unit.set_operand_group(op, group, &[value]);
    Ok(())
}

/// Adds the private copies: those in clauses, and those of a loop's variables (OpenACC 3.3, section 2.6.1).
fn add_copies(function: &mut Function<'_>, site: &Site<'_>, op: OpId) -> Result<()> {
    let initialised: Vec<_> = (site.directive.clauses.iter())
        .filter_map(|(_, clause)| if let Clause::LocalInit(variable) = clause { Some(variable) } else { None })
        .collect();
    if !initialised.is_empty() {
        let iteration = enclose_iteration(function, site, op);
        initialised.into_iter().try_for_each(|it| add_copy(function, site, iteration, Purpose::Firstprivate, it))?;
    }
    for (_, clause) in &site.directive.clauses {
        if let Clause::Copies(purpose, variable) = clause {
            add_copy(function, site, op, *purpose, variable)?;
        }
    }
    for &index in &site.indices {
        let mut spec = EntrySpec::new(DataClause::Private, index);
        (spec.implicit, spec.name) = (true, Some(bind::source_name(function.unit, index)));
        list_copy(function, op, Purpose::Private, &Named { host: index, spec, loc: site.loc });
    }
    Ok(())
}

/// Puts the body of a loop in one that runs once, and so can have copies for each iteration.
fn enclose_iteration(function: &mut Function<'_>, site: &Site<'_>, op: OpId) -> OpId {
    let outer = function.unit.op(op).body();
    let entry = function.unit.entry_block(outer).expect("a loop has a body");
    let first = function.unit.ops(entry).nth(function.unit.arguments(entry).len()).expect("it ends").id();
    let (inner, _) = (function.unit.new_region(), function.unit.split_block(first));
    let blocks: Vec<_> = function.unit.blocks(outer).skip(1).collect();
    blocks.into_iter().for_each(|block| function.unit.move_block(block, inner, None));
    let b = &mut function.at(Point::End(entry), site.loc);
    let iteration = b.insert(OpState::new(acc::Loop::KIND).flag(acc::Loop::FIELDS.unstructured, true).body(inner));
    b.insert(OpState::new(acc::Yield::KIND));
    LoopMode::Seq.add(b, iteration, DeviceType::None);
    iteration
}

fn add_copy(
    function: &mut Function<'_>,
    site: &Site<'_>,
    op: OpId,
    purpose: Purpose,
    variable: &Variable,
) -> Result<()> {
    let clause = match purpose {
        Purpose::Private => DataClause::Private,
        Purpose::Firstprivate => DataClause::Firstprivate,
        _ => DataClause::Reduction,
    };
    let Some(named) = function.named(clause, variable, Point::Before(op))? else {
        let is_harmless = purpose == Purpose::Firstprivate;
        return if is_harmless { Ok(()) } else { Err(function.refuse(variable.base, "is a constant, not a variable")) };
    };
    let origin = function.unit.defining_op(named.host);
    // The copy of such an array ends where its first section does.
    let is_taken = || private_clauses(function.unit.op(op)).any(|clause| clause.var() == named.host);
    if origin.and_then(Op::cast).is_some_and(is_assumed_size) && (named.spec.bounds.is_empty() || is_taken()) {
        let error = function.refuse(variable.base, "is an assumed-size array, so its copy needs exactly one subarray");
        return Err(error.with_help("name one that holds all the elements in use"));
    }
    let copies = match origin.and_then(Op::cast::<hlfir::Designate>) {
        Some(part) if part.component().is_none() || fir::rank(function.cx, part.ty(part.memref())) != Some(0) => {
            let error = function.refuse(variable.base, "is spread over an array, and cannot have a private copy");
            return Err(error.with_help("name the whole array"));
        }
        None if !origin.is_some_and(Op::is::<hlfir::Declare>) => members(function, &named, clause, op),
        _ => vec![named],
    };
    let is_index = |copy: &&Named| purpose == Purpose::Private && site.indices.contains(&copy.host);
    copies.iter().filter(|copy| !is_index(copy)).for_each(|copy| list_copy(function, op, purpose, copy));
    Ok(())
}

/// The members of a common block that `op` uses.
fn members(function: &Function<'_>, block: &Named, clause: DataClause, op: OpId) -> Vec<Named> {
    let unit = &*function.unit;
    let is_used = |member: &hlfir::Declare<'_>| {
        member.results().iter().flat_map(|&result| unit.users(result)).any(|user| user.is_inside(op))
    };
    let is_member = |member: &hlfir::Declare<'_>| {
        member.storage().is_some() && bind::global_at(unit, member.variable()) == bind::global_at(unit, block.host)
    };
    let named = |member: hlfir::Declare<'_>| {
        let mut spec = EntrySpec::new(clause, member.variable());
        spec.name = Some(bind::source_name(unit, member.variable()));
        Named { host: member.variable(), spec, loc: block.loc }
    };
    unit.walk().filter_map(Op::cast).filter(is_member).filter(is_used).map(named).collect()
}

fn list_copy(function: &mut Function<'_>, op: OpId, purpose: Purpose, named: &Named) {
    let b = &mut function.at(Point::Before(op), named.loc);
    let copy = named.spec.build(b);
    let group = match purpose {
        Purpose::Private => Compute::FIELDS.private_operands,
        Purpose::Reduction(operator) => {
            let (entry, operator) = (b.defining_op(copy).expect("it is a result").id(), b.cx().dialect_attr(operator));
            b.set_attr(entry, OPERATOR, operator);
            Compute::FIELDS.reduction_operands
        }
        _ => Compute::FIELDS.firstprivate_operands,
    };
    b.edit_operand_group(op, group, |copies| copies.push(copy));
    bind::declare_anew(b, op, named.host, copy);
}

/// Adds the data clauses, with their exit ops. A construct's body then uses the device's variables.
fn add_data(function: &mut Function<'_>, site: &Site<'_>, op: OpId) -> Result<()> {
    let (kind, mut mapped) = (site.directive.kind, Vec::new());
    for (_, clause) in &site.directive.clauses {
        let Clause::Data(clause, modifiers, variable) = clause else { continue };
        let Some(Named { host, mut spec, loc }) = function.named(*clause, variable, Point::Before(op))? else {
            continue;
        };
        (spec.modifiers, spec.structured) = (*modifiers, !function.unit.op(op).regions().is_empty());
        if kind == Kind::ExitData {
            spec.kind = DataEntry::GETDEVICEPTR;
        } else if *clause == DataClause::Reduction {
            (spec.kind, spec.implicit) = (DataEntry::COPYIN, true);
        }
        let is_pointer = fir::is_box_address(function.cx, function.unit.ty(spec.var));
        if matches!(clause, DataClause::Attach | DataClause::Detach) && !is_pointer {
            let error = function.refuse(variable.base, "is not a pointer or an allocatable");
            return Err(error.with_help(format_args!("only those can be in `{}`", clause.source_name())));
        }
        mapped.push((host, spec.build(&mut function.at(Point::Before(op), loc)), loc));
    }
    if mapped.is_empty() {
        return Ok(());
    }
    let results: Vec<_> = mapped.iter().map(|&(_, result, _)| result).collect();
    function.unit.set_operand_group(op, Compute::FIELDS.data_operands, &results);
    let end = site.directive.end.as_ref().map(|end| markers::located(function.unit.op(op), end));
    let b = &mut function.at(Point::After(op), site.loc);
    for &(host, result, loc) in &mapped {
        share_queue(b, op, result);
        b.use_loc(end.unwrap_or(loc));
        if kind != Kind::EnterData {
            acc::build_exit(b, result);
        }
        match kind {
            Kind::Compute(_) => bind::redirect(&mut b.at(Point::Before(op)), op, host, result),
            Kind::HostData => bind::declare_anew(&mut b.at(Point::Before(op)), op, host, result),
            _ => {}
        }
    }
    Ok(())
}

/// Gives an entry op the `async` clause that its directive has on every device.
fn share_queue(unit: &mut Unit, op: OpId, result: ValueId) {
    let queue = (!unit.op(op).is::<acc::HostData>()).then(|| acc::async_clause(unit.op(op), DeviceType::None));
    if let Some((queue, entry)) = queue.flatten().zip(unit.defining_op(result).map(Op::id)) {
        DeviceClause::Async.add(unit, entry, DeviceType::None, queue.value.as_slice());
    }
}
