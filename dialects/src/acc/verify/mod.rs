//! Each op's own rules.

pub(super) mod atomic;
pub(super) mod constructs;
pub(super) mod data;
pub(super) mod declarative;
pub(super) mod directives;
pub(super) mod loops;
pub(super) mod recipes;

use accolade_ir_core::{Op, OpKind, RegionId, Result, ValueId};
use smallvec::SmallVec;

use super::layout::{self, Layout};
use super::{DataEntry, Terminator, Yield};
use crate::common::types_of;

/// Checks that every value of the operand group `group` is the result of an op of one of `kinds`.
fn comes_from(op: Op<'_>, group: &str, kinds: &[OpKind]) -> Result<()> {
    let is_allowed = |&value: &ValueId| op.unit().defining_op(value).is_some_and(|entry| kinds.contains(&entry.kind()));
    let Some(position) = op.operand_group(group).iter().position(|value| !is_allowed(value)) else { return Ok(()) };
    let names: Vec<_> = kinds.iter().map(|kind| format!("`{}`", kind.name())).collect();
    let (clause, names) = (group.trim_end_matches("_operands"), names.join(" or "));
    Err(op.error(format_args!("{clause} operand #{position} must be the result of {names}")))
}

/// Checks the `private`, `firstprivate` and `reduction` operands.
fn private_copies(op: Op<'_>) -> Result<()> {
    for (group, kind) in [
        ("private_operands", DataEntry::PRIVATE),
        ("firstprivate_operands", DataEntry::FIRSTPRIVATE),
        ("reduction_operands", DataEntry::REDUCTION),
    ] {
        let values = op.operand_group(group);
        if values.is_empty() {
            continue;
        }
        comes_from(op, group, &[kind])?;
        let mut sorted = SmallVec::<[ValueId; 8]>::from_slice(values);
        sorted.sort_unstable();
        let is_distinct = sorted.windows(2).all(|pair| pair[0] != pair[1]);
        op.ensure(is_distinct, format_args!("lists the result of one `{}` twice", kind.name()))?;
    }
    Ok(())
}

/// Checks that the attributes of a clause account for exactly its operands.
fn clause_layout(op: Op<'_>, layout: &Layout) -> Result<()> {
    let (clause, count) = (layout.clause, op.operand_group(layout.operands).len());
    let runs = match layout.lengths(op) {
        None if count == 0 => return Ok(()),
        None => count,
        Some(lengths) => {
            let adds_up = lengths.iter().all(|&length| length >= 0) && lengths.iter().sum::<i64>() == count as i64;
            op.ensure(adds_up, format_args!("has {count} `{clause}` operands, which its segments must add up to"))?;
            op.ensure(!lengths.contains(&0), format_args!("has a group of `{clause}` with no values"))?;
            lengths.len()
        }
    };
    let listed = layout::device_types(op, layout.device_types).count();
    let attr = layout.device_types;
    op.ensure(
        listed == runs,
        format_args!("needs {runs} device types in `{attr}` for its `{clause}`, but has {listed}"),
    )
}

/// Checks the `async` and `wait` clauses of an op that stores them by device type.
fn queue_clauses(op: Op<'_>) -> Result<()> {
    for layout in [&layout::ASYNC, &layout::WAIT] {
        clause_layout(op, layout)?;
        let has_values = |device_type| layout.runs(op).any(|run| run.device_type == device_type);
        if let Some(device_type) = layout.bare_device_types(op).find(|&bare| has_values(bare)) {
            let (clause, device_type) = (layout.clause, device_type.keyword());
            return Err(op.error(format_args!("has `{clause}` both with and without values for `{device_type}`")));
        }
    }
    Ok(())
}

/// The `acc` terminators that leave `region`.
fn ways_out<'a>(op: Op<'a>, region: RegionId) -> impl Iterator<Item = Op<'a>> {
    let unit = op.unit();
    let terminators = unit.blocks(region).filter_map(|block| unit.terminator(block));
    terminators.filter(|end| end.is::<Yield>() || end.is::<Terminator>())
}

/// Checks that the op's one region yields values of its result types.
fn yields_results(op: Op<'_>) -> Result<()> {
    let differs = |end: &Op<'_>| !types_of(*end, end.operands()).eq(types_of(op, op.results()));
    ways_out(op, op.regions()[0]).find(differs).map_or(Ok(()), |end| {
        Err(op
            .error("must have results of the types that its body yields")
            .with_note(end.place(), "the body ends here"))
    })
}
