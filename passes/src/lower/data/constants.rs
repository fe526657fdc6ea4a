//! Constants as actual arguments. flang passes a copy, which the runtime must be told is a constant too.

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, Place};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, Op, OpId, Point, ValueId};
use accolade_runtime::abi::function;

use super::variable::describe;
use crate::analysis::accesses::{is_copy_of_constant, is_pure_call};
use crate::lower::runtime::Runtime;

/// If `associate` copies a constant for a call that may hand it to a directive: that call, and the copy.
pub(super) fn argument(associate: hlfir::Associate<'_>) -> Option<(OpId, ValueId)> {
    let unit = associate.unit();
    let copy =
        Some(associate.variable()).filter(|_| is_copy_of_constant(associate) && !super::is_device_code(*associate))?;
    let is_end =
        |op: &Op<'_>| op.cast::<hlfir::EndAssociate>().is_some_and(|end| associate.results().contains(&end.var()));
    let mut lifetime = std::iter::successors(associate.next(), |op| op.next()).take_while(|op| !is_end(op));
    let call = lifetime.find(|&op| {
        let is_call = op.is::<fir::Dispatch>() || op.is::<fir::Call>() && Routine::called_by(op).is_none();
        is_call && !is_pure_call(op) && op.operands().iter().any(|&argument| Place::of(unit, argument).root == copy)
    })?;
    (call.next().and_then(super::callee) != Some(function::END_CONSTANT.name)).then_some((call.id(), copy))
}

/// Marks `copy` as a constant for as long as `call`, which the builder stands before, runs.
pub(super) fn announce(b: &mut Builder<'_>, runtime: &mut Runtime, call: OpId, copy: ValueId) {
    if let Some(descriptor) = describe(b, copy) {
        let handle = runtime.value(b, function::CONSTANT, &[descriptor]);
        runtime.call(&mut b.at(Point::After(call)), function::END_CONSTANT, &[handle]);
    }
}
