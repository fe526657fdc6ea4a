//! `acc-if-clause-lowering`: a compute construct with an `if` clause becomes an `scf.if` between the construct, with
//! its data clauses, and a copy of its body for the host (OpenACC 3.3, section 2.5.6).
//!
//! A construct that cannot be split is left as it is, which is still right, with a warning.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::scf;
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, OpState, Point, Result, Severity, Unit, ValueId};

use super::host::HostCode;
use super::mapped_variable;
use crate::util::edit::{definitions_first, is_acc, postorder};
use crate::util::private_clauses::private_clauses;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-if-clause-lowering",
    "Split compute constructs with an if clause into device and host code",
    |_| Ok(Box::new(UnitPass { selects: |unit| Compute::scan(unit).any(|op| is_conditional(*op)), edit })),
);

fn is_conditional(op: Op<'_>) -> bool {
    Compute::of(op).is_some_and(|construct| construct.if_cond().is_some())
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    let mut host_code = HostCode::new(task);
    let constructs = task.list(task.roots().flat_map(postorder).filter(|&op| is_conditional(task.unit.op(op))));
    let declared =
        task.walk().filter(|op| op.is::<acc::DeclareEnter>()).flat_map(acc::data_operands).copied().collect();
    for construct in constructs {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(construct));
        if let Err(obstacle) = split(b, construct, &declared, &mut host_code) {
            let place = task.unit.op(construct).place();
            task.report(
                obstacle.with_severity(Severity::Warning).with_note(place, "this construct keeps its `if` clause"),
            );
        }
    }
    host_code.finish(task);
    Ok(())
}

/// Splits the construct at the builder, or else changes nothing that matters.
fn split(b: &mut Builder<'_>, construct: OpId, declared: &IdSet<ValueId>, host_code: &mut HostCode<'_>) -> Result<()> {
    let device_ops = device_ops(b.op(construct), declared)?;
    let condition = acc::if_cond(b.op(construct)).expect("it was chosen for its condition");
    let [(device, device_end), (host, host_end)] =
        [(); 2].map(|()| b.region(&[], |b, _| b.insert(OpState::new(scf::Yield::KIND))));
    let choice = OpState::new(scf::If::KIND).operand(scf::If::FIELDS.condition, condition);
    let choice = b.insert(choice.region(scf::If::FIELDS.then_region, device).region(scf::If::FIELDS.else_region, host));

    let mut mapping = Mapping::default();
    let clauses: Vec<_> = private_clauses(b.op(construct)).map(|clause| clause.id()).collect();
    for op in clauses.into_iter().chain([construct]) {
        b.clone_op(op, Point::Before(host_end), &mut mapping);
    }
    host_code.privatizer.note_clone(b.op(construct), &mapping);
    let ops: Vec<_> = b.walk_region(host).map(Op::id).collect();
    ops.iter().for_each(|&op| use_host_variables(b, op));
    let acc_ops: Vec<_> = ops.into_iter().filter(|&op| is_acc(b.op(op))).collect();
    if let Err(obstacle) = host_code.convert(b, &acc_ops) {
        b.erase(choice);
        return Err(obstacle);
    }

    b.set_operand_group(construct, Compute::FIELDS.if_cond, &[]);
    device_ops.into_iter().for_each(|op| b.move_op(op, Point::Before(device_end)));
    Ok(())
}

/// Has `op` name the host's variables, whether the construct's own clauses map them or those of a data region around
/// it.
fn use_host_variables(unit: &mut Unit, op: OpId) {
    for (index, operand) in unit.op(op).operands().to_vec().into_iter().enumerate() {
        let variable = acc::chain_end(unit, operand, mapped_variable);
        if variable != operand {
            unit.set_operand(op, index, variable);
        }
    }
}

/// What runs only if the condition holds, in order: the construct's own clauses, itself, and the exits of those
/// clauses.
fn device_ops(construct: Op<'_>, declared: &IdSet<ValueId>) -> Result<Vec<OpId>> {
    let unit = construct.unit();
    // The condition has no say in what a `declare`, or a data region around the construct, maps.
    let enclosing: IdSet<_> = construct.ancestors().flat_map(acc::data_operands).copied().collect();
    let own =
        acc::data_operands(construct).iter().filter(|&&value| !declared.contains(value) && !enclosing.contains(value));
    let mappings = own.filter_map(|&value| DataEntry::defining(unit, value));
    let entries: Vec<_> = mappings.chain(private_clauses(construct)).map(|entry| entry.id()).collect();

    let mut ops = definitions_first(unit, &entries);
    let exits: Vec<_> =
        ops.iter().rev().filter_map(|&op| unit.op(op).cast::<DataEntry>()).flat_map(DataEntry::exits).collect();
    ops.push(construct.id());
    ops.extend(exits.iter().map(|exit| exit.id()));

    let members: IdSet<_> = ops.iter().copied().collect();
    for op in ops.iter().map(|&op| unit.op(op)) {
        let mut users = op.results().iter().flat_map(|&result| unit.users(result));
        let is_own = users.all(|user| members.contains(user.id()) || user.is_inside(construct.id()));
        let is_ready = op.operands().iter().all(|&operand| is_defined_before(operand, construct));
        op.ensure(is_own && is_ready && op.block() == construct.block(), "serves more than one construct")?;
    }
    Ok(ops)
}

/// Whether `value`, which is visible in the block of `op`, is defined before `op`.
fn is_defined_before(value: ValueId, op: Op<'_>) -> bool {
    let definition = op.unit().defining_op(value).filter(|definition| definition.block() == op.block());
    definition.is_none_or(|definition| op.unit().is_before(definition.id(), op.id()))
}
