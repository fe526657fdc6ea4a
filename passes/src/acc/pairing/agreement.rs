//! Whether an exit op is the right one for its entry op.

use accolade_dialects::acc::{Bounds, DataClause, DataEntry, DataExit};
use accolade_ir_core::{Attr, Op, OpKind, Result, Unit, ValueId};

use super::describe;

pub(super) fn check(exit: DataExit<'_>) -> Result<()> {
    let entry = exit.entry().ok_or_else(|| exit.error("must take the result of a data entry op"))?;
    difference(entry, exit).map_or(Ok(()), |difference| {
        let error = exit.error(format_args!("does not match the entry of {}: {difference}", describe(entry)));
        Err(error.with_note(entry.place(), "the entry is here"))
    })
}

fn difference(entry: DataEntry<'_>, exit: DataExit<'_>) -> Option<String> {
    let (clause, exit_clause) = (entry.clause(), exit.clause());
    // A look-up that names no clause leaves that to its exit op.
    let is_open_ended = clause == DataClause::Getdeviceptr;
    let expected = if is_open_ended { Some(exit.kind()) } else { expected_exit(entry) };
    let copies_reduction = (clause, exit_clause) == (DataClause::Reduction, DataClause::Copy);
    // Older versions of ClangIR leave the bounds off the exit op of a destructor.
    let omits_bounds = entry.kind() == DataEntry::GETDEVICEPTR && exit.bounds().is_empty() && in_destructor(*exit);
    Some(match expected {
        None => "that clause has no exit".into(),
        Some(kind) if kind != exit.kind() => format!("that clause ends with `{}`", kind.name()),
        _ if exit_clause != clause && !is_open_ended && !copies_reduction => {
            format!("its clause is `{}`, not `{}`", exit_clause.keyword(), clause.keyword())
        }
        _ if exit.var().is_some_and(|var| var != entry.var()) => "it copies to another variable".into(),
        _ if !omits_bounds && !same_section(entry, exit) => "its bounds differ".into(),
        _ if exit.structured() != entry.structured() => "only one of them is `structured`".into(),
        _ => return None,
    })
}

fn expected_exit(entry: DataEntry<'_>) -> Option<OpKind> {
    let frees_linked_data = entry.kind() == DataEntry::GETDEVICEPTR && entry.clause() == DataClause::Link;
    if frees_linked_data { Some(DataExit::DELETE) } else { entry.exit_op() }
}

fn in_destructor(op: Op<'_>) -> bool {
    op.parent().is_some_and(|parent| parent.kind() == accolade_dialects::acc::GlobalAction::DTOR)
}

fn same_section(entry: DataEntry<'_>, exit: DataExit<'_>) -> bool {
    let unit = entry.unit();
    let same_value = |a, b| a == b || constant(unit, a).is_some_and(|known| Some(known) == constant(unit, b));
    entry.bounds() == exit.bounds() || sections_agree((unit, entry.bounds()), (unit, exit.bounds()), same_value)
}

/// Whether two sections have the same dimensions, with parts that `agree`.
pub(super) fn sections_agree(
    first: (&Unit, &[ValueId]),
    second: (&Unit, &[ValueId]),
    agree: impl Fn(ValueId, ValueId) -> bool,
) -> bool {
    let dimensions_agree = |(&a, &b)| match (parts(first.0, a), parts(second.0, b)) {
        (Some((a, a_in_bytes)), Some((b, b_in_bytes))) => {
            let part_agrees =
                |(a, b): (Option<_>, Option<_>)| a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| agree(a, b));
            a_in_bytes == b_in_bytes && a.into_iter().zip(b).all(part_agrees)
        }
        _ => agree(a, b),
    };
    first.1.len() == second.1.len() && first.1.iter().zip(second.1).all(dimensions_agree)
}

fn parts(unit: &Unit, bounds: ValueId) -> Option<([Option<ValueId>; 5], bool)> {
    let bounds: Bounds<'_> = unit.defining_op(bounds)?.cast()?;
    Some(([bounds.lower(), bounds.upper(), bounds.extent(), bounds.stride(), bounds.start()], bounds.stride_in_bytes()))
}

/// The attribute of the constant that `value` is, or is a cast of.
pub(super) fn constant(unit: &Unit, value: ValueId) -> Option<Attr> {
    let op = unit.defining_op(value)?;
    let op = match op.operands() {
        &[source] if op.is::<accolade_ir_core::builtin::UnrealizedConversionCast>() => unit.defining_op(source)?,
        _ => op,
    };
    op.constant_value()
}
