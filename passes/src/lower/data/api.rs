//! Calls of the `openacc` module's routines, which need two things that Fortran cannot pass.

use accolade_dialects::arith;
use accolade_dialects::fir::{self, Place, StepKind, build};
use accolade_ir_core::{Builder, Op, OpId, Result, Type, Unit, ValueId};
use accolade_runtime::abi::{ASYNC_SYNC, Clause, function};

use super::clause::ClauseCall;
use crate::lower::runtime::Runtime;

/// The routine of the module that `symbol` is a specific procedure of.
fn generic_routine(symbol: &str) -> Option<&str> {
    fir::mangle::external_procedure(symbol)?.strip_prefix("accolade_")
}

pub(super) fn is_call(op: Op<'_>) -> bool {
    let is_routine =
        |name: &str| generic_routine(name).is_some() || name.starts_with("acc_") && name != "acc_on_device";
    super::callee(op).is_some_and(is_routine) && op.previous().and_then(super::callee) != Some(function::AT.name)
}

/// Gives the call its source line. One that attaches or detaches also gets the pointer itself, and not a copy.
pub(super) fn lower(b: &mut Builder<'_>, runtime: &mut Runtime, call: OpId) -> Result<()> {
    let Some(clause) = pointer_clause(b.op(call)) else {
        runtime.announce(b);
        return Ok(());
    };
    let queue = match b.op(call).operands().get(1).copied().filter(|&queue| fir::pointee(b.cx(), b.ty(queue)).is_some())
    {
        Some(queue) => build::load(b, queue),
        None => arith::int(b, ASYNC_SYNC, Type::I64),
    };
    let (site, always) = (runtime.site(b), arith::int(b, 1, Type::I32));
    let handle = runtime.value(b, function::BEGIN, &[site, always, queue]);
    clause.emit(b, runtime, handle)?;
    runtime.call(b, function::END, &[handle]);
    b.erase(call);
    Ok(())
}

fn pointer_clause(call: Op<'_>) -> Option<ClauseCall> {
    let code = match generic_routine(super::callee(call)?)?.trim_end_matches("_async") {
        "attach" => Clause::ATTACH | Clause::DYNAMIC,
        "detach" => Clause::DETACH,
        "detach_finalize" => Clause::DETACH | Clause::FINALIZE,
        _ => return None,
    };
    let variable = loaded_from(call.unit(), *call.operands().first().filter(|_| call.results().is_empty())?)?;
    Some(ClauseCall { code, ..ClauseCall::look_up(variable) })
}

/// The allocatable or pointer whose descriptor `descriptor` is a copy of.
fn loaded_from(unit: &Unit, descriptor: ValueId) -> Option<ValueId> {
    let StepKind::Follow(load) = Place::of(unit, descriptor).steps.iter().rfind(|step| !step.is_cast())?.kind else {
        return None;
    };
    Some(load.address()).filter(|&address| fir::is_box_address(unit.cx(), unit.ty(address)))
}
