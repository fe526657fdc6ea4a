//! Calls of the `openacc` module's routines, whose faults need a source line.

use accolade_dialects::fir::mangle;
use accolade_ir_core::Op;
use accolade_runtime::abi::function;

/// Whether `op` is such a call, and has not been given its line.
pub(super) fn is_call(op: Op<'_>) -> bool {
    let is_specific = |symbol: &str| mangle::external_procedure(symbol).is_some_and(|it| it.starts_with("accolade_"));
    let is_routine = |symbol: &str| is_specific(symbol) || symbol.starts_with("acc_") && symbol != "acc_on_device";
    super::callee(op).is_some_and(is_routine) && op.previous().and_then(super::callee) != Some(function::AT.name)
}
