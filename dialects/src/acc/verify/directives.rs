//! The rules of the executable directives.

use accolade_ir_core::{Op, Result, Symbols};

use super::{comes_from, queue_clauses};
use crate::acc::{Compute, DataEntry, Loop};

pub(super) fn has_data(op: Op<'_>) -> Result<()> {
    op.ensure(!op.operand_group("data_operands").is_empty(), "needs at least one data operand")
}

pub(in crate::acc) fn enter_data(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    exit_data(op, symbols)?;
    comes_from(op, "data_operands", &[DataEntry::COPYIN, DataEntry::CREATE, DataEntry::ATTACH])
}

pub(in crate::acc) fn exit_data(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    has_data(op)?;
    bare_or_valued(op, "wait", "wait_operands")?;
    wait(op, symbols)
}

pub(in crate::acc) fn update(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    has_data(op)?;
    queue_clauses(op)?;
    comes_from(op, "data_operands", &[DataEntry::UPDATE_DEVICE, DataEntry::GETDEVICEPTR])
}

pub(in crate::acc) fn wait(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    bare_or_valued(op, "async", "async_operands")?;
    let lacks_queues = !op.operand_group("wait_devnum").is_empty() && op.operand_group("wait_operands").is_empty();
    op.ensure(!lacks_queues, "has a `wait_devnum` but no queue to wait for")
}

fn bare_or_valued(op: Op<'_>, flag: &str, group: &str) -> Result<()> {
    let has_both = op.attr(flag).is_some() && !op.operand_group(group).is_empty();
    op.ensure(!has_both, format_args!("has `{flag}` both with and without values"))
}

pub(in crate::acc) fn on_host(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.ancestors().find(|&outer| Compute::of(outer).is_some() || outer.is::<Loop>()).map_or(Ok(()), |outer| {
        Err(op
            .error("must run on the host")
            .with_note(outer.place(), format_args!("it is inside this `{}`", outer.name())))
    })
}

pub(in crate::acc) fn set(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    on_host(op, symbols)?;
    let has_value = ["default_async", "device_num"].iter().any(|group| !op.operand_group(group).is_empty());
    op.ensure(has_value || op.attr("device_type").is_some(), "needs a `default_async`, `device_num` or `device_type`")
}
