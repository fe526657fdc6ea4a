//! What `fir.call` and `cir.call` share: one operand group `inputs`, which starts with the function if there is no
//! `callee`.

use accolade_ir_core::schema::{Call, Custom};
use accolade_ir_core::{Op, OpState, Reader, Result, ValueId, Writer};

pub(crate) const CALL: Call = Call { callee, arguments };

/// `%function(%a, %b)`, as the piece `%indirect`.
pub(crate) const INDIRECT: Custom = Custom::new("indirect", read_indirect, write_indirect);

fn callee(op: Op<'_>) -> Option<&str> {
    op.cx().as_symbol(op.attr("callee")?)
}

pub(crate) fn arguments(op: Op<'_>) -> &[ValueId] {
    op.operands().get(usize::from(callee(op).is_none())..).unwrap_or_default()
}

pub(crate) fn verify_has_callee(op: Op<'_>) -> Result<()> {
    op.ensure(!op.operands().is_empty() || callee(op).is_some(), "needs a `callee` or a function to call")
}

fn read_indirect(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    state.add_operands("inputs", [r.operand()?]);
    state.add_operands("inputs", r.enclosed("(", ")", Reader::operands)?);
    Ok(())
}

fn write_indirect<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.value(op.operands()[0]).text("(").values(arguments(op)).text(")");
}
