//! The rules that an op's declaration states.

use crate::schema::{Constraint, Count, Field, varying_length};
use crate::state::groups;
use crate::{Diagnostic, Op, Result, Traits, ValueId};

/// Checks all that the op's typed view takes for granted.
#[inline]
pub(crate) fn check_shape(op: Op<'_>) -> Result<()> {
    let (spec, derived) = (op.kind().spec(), op.kind().derived());
    let mut groups = 0u64;
    for (group, _) in op.grouped_operands() {
        let Some(field) = spec.operands.get(usize::from(group)) else { return Err(op.error("takes no operands")) };
        if groups & (1 << group) != 0 && field.count != Count::Many {
            return Err(op.error(format_args!("has more than one `{}` operand", field.name)));
        }
        groups |= 1 << group;
    }
    if let Some(field) = spec.operands.get((derived.required_operands & !groups).trailing_zeros() as usize) {
        return Err(op.error(format_args!("needs its `{}` operand", field.name)));
    }

    let mut slots = 0u64;
    for (slot, value) in op.held_rows().filter_map(|(key, value)| Some((key.slot()?, value))) {
        let field = &spec.attrs[slot];
        if value.as_interned().is_some_and(|value| !(field.accepts)(op.cx(), value)) {
            return Err(op.error(format_args!("attribute `{}` must be {}", field.name, field.description)));
        }
        slots |= 1 << slot;
    }
    if let Some(field) = spec.attrs.get((derived.required_attrs & !slots).trailing_zeros() as usize) {
        return Err(op.error(format_args!("needs the attribute `{}`", field.name)));
    }

    check_count(op, spec.results, op.results().len(), "results")?;
    check_count(op, spec.regions, op.regions().len(), "regions")?;
    check_count(op, spec.successors, op.successors().len(), "successors")
}

#[inline]
fn check_count(op: Op<'_>, fields: &[Field], count: usize, what: &str) -> Result<()> {
    if (count == fields.len() && count < 2) || varying_length(fields, count).is_some() {
        return Ok(());
    }
    Err(op.error(format_args!("cannot have {count} {what}")))
}

/// Checks the types of operands and results, and the traits and rules that concern the op alone.
#[inline(never)]
pub(crate) fn check_parts(op: Op<'_>) -> Result<()> {
    let spec = op.kind().spec();
    op.grouped_operands()
        .try_for_each(|(group, value)| check_type(op, &spec.operands[usize::from(group)], value, "operand"))?;
    match (spec.results, op.results()) {
        ([only], results) => results.iter().try_for_each(|&value| check_type(op, only, value, "result"))?,
        (_, []) => {}
        (fields, results) if fields.iter().all(|field| field.count == Count::One) => {
            fields.iter().zip(results).try_for_each(|(field, &value)| check_type(op, field, value, "result"))?;
        }
        (fields, results) => (groups(fields, results.len()).zip(results))
            .try_for_each(|(group, &value)| check_type(op, &fields[usize::from(group)], value, "result"))?,
    }
    if spec.traits.intersects(Traits::SAME_TYPE | Traits::SAME_OPERAND_TYPES) {
        let results = if op.has(Traits::SAME_TYPE) { op.results() } else { &[] };
        let mut types = op.operands().iter().chain(results).map(|&value| op.ty(value));
        let first = types.next();
        let what = if results.is_empty() { "operands" } else { "operands and results" };
        op.ensure(types.all(|ty| Some(ty) == first), format_args!("needs one type for all of its {what}"))?;
    }
    if op.has(Traits::SYMBOL) {
        op.ensure(op.symbol_name().is_some(), "needs a name, as the string attribute `sym_name`")?;
        let visibility = op.attr("sym_visibility").map(|visibility| op.cx().as_str(visibility));
        let is_known = matches!(visibility, None | Some(Some("public" | "private" | "nested")));
        op.ensure(is_known, "must be `public`, `private` or `nested`")?;
    }
    spec.verify_parts.map_or(Ok(()), |verify| verify(op))
}

/// Whether the op must end its block or have a certain parent, or has a rule that looks at other ops.
#[inline]
pub(crate) fn minds_surroundings(op: Op<'_>) -> bool {
    let spec = op.kind().spec();
    op.has(Traits::TERMINATOR) || spec.verify.is_some() || !spec.parents.is_empty()
}

pub(super) fn check_parent(op: Op<'_>) -> Result<()> {
    let parents = op.kind().spec().parents;
    if parents.is_empty() || parents.contains(&op.parent().map_or("builtin.module", Op::name)) {
        return Ok(());
    }
    Err(op.error(format_args!("must be directly inside `{}`", parents.join("` or `"))))
}

#[inline]
fn check_type(op: Op<'_>, field: &Field, value: ValueId, role: &str) -> Result<()> {
    match &field.constraint {
        Some(constraint) if !constraint.accepts(op.cx(), op.ty(value)) => {
            Err(wrong_type(op, field.name, constraint, value, role))
        }
        _ => Ok(()),
    }
}

#[cold]
fn wrong_type(op: Op<'_>, name: &str, constraint: &Constraint, value: ValueId, role: &str) -> Diagnostic {
    let (wanted, actual) = (constraint.description, op.cx().spell_type(op.ty(value)));
    op.error(format_args!("{role} `{name}` must be {wanted}, but is `{actual}`"))
}
