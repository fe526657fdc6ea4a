//! Syntax and rules that several dialects share.

pub(crate) mod branches;
pub(crate) mod calls;
pub(crate) mod footprint;
pub(crate) mod function_like;
pub(crate) mod mixed;
pub(crate) mod parameters;
pub(crate) mod shapes;

use accolade_ir_core::schema::{AttrKind, Custom, ViewLike};
use accolade_ir_core::{
    Attr, Context, Loc, Op, OpState, Reader, RegionId, RegionStyle, Result, Traits, Type, ValueId, Writer,
};
use shapes::with_element;

/// The traits of an op that computes a value of its operands' type.
pub(crate) const ELEMENTWISE: Traits = Traits::PURE.union(Traits::SAME_TYPE);
/// The traits of an op that hands its operands to its parent.
pub(crate) const YIELDS: Traits = Traits::PURE.union(Traits::TERMINATOR).union(Traits::RETURN_LIKE);

/// The interface of an op whose result is another name for its first operand, or for a part of it.
pub(crate) const VIEW: ViewLike = ViewLike { source: |op| op.operands().first().copied() };

/// An attribute that is an `index`, whose short form is the bare number.
pub struct Position;

impl AttrKind for Position {
    type Value<'a> = i64;
    const DESCRIPTION: &'static str = "an index";

    fn get(cx: &Context, attr: Attr) -> Option<i64> {
        cx.as_int(attr).filter(|_| cx.attr_type(attr) == Some(Type::INDEX))
    }

    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        r.attr_of_type(Type::INDEX)
    }

    fn write(w: &mut Writer<'_>, attr: Attr) {
        w.attr_without_type(attr);
    }
}

/// The items of the array attribute `name`; none if the op does not have it.
pub(crate) fn array_items<'a>(op: Op<'a>, name: &str) -> &'a [Attr] {
    op.attr(name).and_then(|array| op.cx().as_array(array)).unwrap_or_default()
}

/// The type of the first operand that has been read into `group`.
pub(crate) fn group_type(r: &Reader<'_>, state: &OpState, group: &str) -> Result<Type> {
    let first = state.get_operands(group).next();
    first.map(|value| r.type_of(value)).ok_or_else(|| r.expected(format_args!("the operand `{group}`")))
}

/// Requires every operand that has been read into `group` to have the type `ty`.
pub(crate) fn set_group_type(r: &mut Reader<'_>, state: &OpState, group: &str, ty: Type) -> Result<()> {
    state.get_operands(group).try_for_each(|value| r.require_type(value, ty))
}

/// Adds a result whose type the syntax leaves out.
pub(crate) fn add_result(state: &mut OpState, ty: Type) -> Result<()> {
    state.add_results([ty]);
    Ok(())
}

/// Adds a result of `i1`s in the shape of the operand `group`.
pub(crate) fn infer_comparison(r: &Reader<'_>, state: &mut OpState, group: &str) -> Result<()> {
    state.add_results([with_element(r.cx(), group_type(r, state, group)?, Type::I1)]);
    Ok(())
}

/// Checks that the result is `i1`s in the shape of the first operand.
pub(crate) fn verify_comparison(op: Op<'_>) -> Result<()> {
    let expected = with_element(op.cx(), op.ty(op.operands()[0]), Type::I1);
    op.ensure(op.ty(op.result()) == expected, "must yield i1 in the shape of its operands")
}

/// Suggests one of `names` for each result in turn.
pub(crate) fn name_each(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str), names: &[&str]) {
    op.results().iter().zip(names).for_each(|(&result, text)| name(result, text));
}

/// The types of `values`, which belong to the unit of `op`.
pub(crate) fn types_of<'a>(op: Op<'a>, values: &'a [ValueId]) -> impl ExactSizeIterator<Item = Type> + Clone {
    values.iter().map(move |&value| op.ty(value))
}

/// Checks that `values` have the `expected` types. `what` is their name in the singular, and `source` the name of what
/// expects them.
pub(crate) fn verify_types(
    op: Op<'_>,
    values: &[ValueId],
    expected: impl ExactSizeIterator<Item = Type>,
    what: &str,
    source: &str,
) -> Result<()> {
    let (given, wanted) = (values.len(), expected.len());
    op.ensure(given == wanted, format_args!("has {given} {what}s, but {source} has {wanted}"))?;
    match types_of(op, values).zip(expected).enumerate().find(|(_, (given, wanted))| given != wanted) {
        Some((index, (given, wanted))) => {
            let (given, wanted) = (op.cx().spell_type(given), op.cx().spell_type(wanted));
            Err(op.error(format_args!("{what} {index} has the type `{given}`, but {source} has `{wanted}`")))
        }
        None => Ok(()),
    }
}

/// `%results`: ` -> (types)`, unless the op has no results.
pub(crate) const RESULTS: Custom = Custom::new("results", read_results, write_results);

pub(crate) fn read_results(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.eat("->") {
        state.add_results(r.result_types()?);
    }
    Ok(())
}

pub(crate) fn write_results(w: &mut Writer<'_>, op: Op<'_>) {
    if !op.results().is_empty() {
        w.text(" -> (").value_types(op.results()).text(")");
    }
}

/// Checks that `region` has a block, whose arguments have the `expected` types.
pub(crate) fn verify_arguments(op: Op<'_>, region: RegionId, expected: impl Iterator<Item = Type>) -> Result<()> {
    op.ensure(op.unit().entry_block(region).is_some(), "has an empty region")?;
    let expected: smallvec::SmallVec<[Type; 8]> = expected.collect();
    verify_types(op, op.unit().region_arguments(region), expected.into_iter(), "block argument", "the op")
}

/// `%body`: the region `body`, which has a block even if it holds nothing.
pub(crate) const BLOCK_BODY: Custom = Custom::new(
    "body",
    |r, state| {
        let body = r.region(&[])?;
        ensure_block(r, body);
        state.add_region("body", body);
        Ok(())
    },
    |w, op| _ = w.region(op.regions()[0], RegionStyle::FULL),
);

/// Gives an empty region a block.
pub(crate) fn ensure_block(r: &mut Reader<'_>, region: RegionId) {
    if r.unit_mut().entry_block(region).is_none() {
        r.unit_mut().append_block(region, &[], Loc::UNKNOWN);
    }
}
