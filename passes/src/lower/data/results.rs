//! Assigning the array result of a function, which may have been computed on the device.
//!
//! flang's optimiser would build the result in the variable itself. If that is present, a `copyout` of the result then
//! copies nothing. So the result always has a temporary, and the runtime hears of it and of the variable.

use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Builder, OpId, Point};
use accolade_runtime::abi::function;

use super::is_device_code;
use super::variable::describe;
use crate::lower::runtime::Runtime;

/// Whether host code assigns a function's array of numbers or logicals to a variable.
pub(super) fn is_assigned(assign: hlfir::Assign<'_>) -> bool {
    let (unit, cx) = (assign.unit(), assign.unit().cx());
    unit.defining::<hlfir::EvaluateInMemory>(assign.rhs()).is_some_and(|call| call.shape().is_some())
        && fir::is_trivial(cx, fir::scalar_type(cx, unit.ty(assign.lhs())))
        && !is_device_code(*assign)
}

/// Lowers an assignment that [`is_assigned`], which the builder stands before.
pub(super) fn assign(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId) {
    let assign = b.view::<hlfir::Assign>(op);
    let (value, variable) = (assign.rhs(), assign.lhs());
    let call = b.defining::<hlfir::EvaluateInMemory>(value).expect("it is a function's result");
    let (shape, body) = (call.shape(), b.entry_block(call.body()).expect("it is verified"));
    let memory = b.arguments(body)[0];

    let temporary = hlfir::build::associate(b, value, b.ty(memory), shape);
    let stored = b.view::<hlfir::Associate>(temporary).variable();
    b.set_operand_group(op, hlfir::Assign::FIELDS.rhs, &[stored]);
    let b = &mut b.at(Point::After(op));
    hlfir::build::end_associate(b, temporary);

    let variable = if fir::is_box_address(b.cx(), b.ty(variable)) { fir::build::load(b, variable) } else { variable };
    if let Some(descriptor) = describe(b, variable) {
        let site = runtime.site(b);
        runtime.call(b, function::END_RESULT, &[site, descriptor]);
        runtime.call(&mut b.at(Point::Start(body)), function::RESULT, &[memory]);
    }
}
