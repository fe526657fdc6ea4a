//! What the branches of `cf` and `llvm` share. Their ops name their groups and attributes alike.

use accolade_ir_core::builtin::Elements;
use accolade_ir_core::schema::{AttrKind, Branch, DenseArray};
use accolade_ir_core::{Attr, BlockId, Context, Op, OpState, Reader, Result, Symbols, Type, TypeData, ValueId};

use super::group_type;

pub(crate) const BR_FORMAT: &str = " $dest{($arguments : %type(arguments))}%attrs";
pub(crate) const COND_BR_FORMAT: &str = " $condition{ weights($branch_weights)}, \
    $true_dest{($true_arguments : %type(true_arguments))}, \
    $false_dest{($false_arguments : %type(false_arguments))}%attrs";

pub(crate) const BR: Branch = Branch { successor_operands: |op, _| op.operands() };
pub(crate) const COND_BR: Branch = Branch { successor_operands: |op, index| op.operand_group_at(1 + index) };
pub(crate) const SWITCH: Branch = Branch {
    successor_operands: |op, index| match index.checked_sub(1) {
        Some(_) if op.operand_group("case_arguments").is_empty() => &[],
        Some(case) => case_arguments(op).nth(case).unwrap_or_default(),
        None => op.operand_group("default_arguments"),
    },
};

fn dense_i32s<'a>(op: Op<'a>, name: &str) -> Option<&'a [i64]> {
    DenseArray::<32>::get(op.cx(), op.attr(name)?)
}

pub(crate) fn verify_weights(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let weights = dense_i32s(op, "branch_weights").unwrap_or_default();
    op.ensure(weights.is_empty() || weights.len() == op.successors().len(), "needs one weight for each successor")
}

/// A dense list of integers.
pub struct IntElements;

impl AttrKind for IntElements {
    type Value<'a> = &'a Elements;
    const DESCRIPTION: &'static str = "dense integer elements";
    fn get(cx: &Context, attr: Attr) -> Option<&Elements> {
        cx.attr_as::<Elements>(attr).filter(|elements| elements.ints().is_some())
    }
}

/// The runs into which the dense array `sizes` cuts an operand group.
pub(crate) fn segments<'a>(op: Op<'a>, group: &str, sizes: &str) -> impl Iterator<Item = &'a [ValueId]> + use<'a> {
    let mut rest = op.operand_group(group);
    let sizes = dense_i32s(op, sizes).unwrap_or_default();
    sizes.iter().map_while(move |&size| rest.split_off(..usize::try_from(size).ok()?))
}

/// Checks that there are `count` such runs, and that they leave nothing over.
pub(crate) fn verify_segments(op: Op<'_>, group: &str, sizes: &str, count: usize) -> Result<()> {
    let (runs, total) = segments(op, group, sizes).fold((0, 0), |(runs, total), run| (runs + 1, total + run.len()));
    let fits = runs == count && total == op.operand_group(group).len();
    op.ensure(fits, format_args!("`{sizes}` must cut its operands into {count} runs"))
}

/// The values that each case of a switch passes to its block.
fn case_arguments(op: Op<'_>) -> impl Iterator<Item = &[ValueId]> {
    segments(op, "case_arguments", "case_operand_segments")
}

/// The value, the block and the arguments of each case of a switch.
pub(crate) fn switch_cases(op: Op<'_>) -> impl Iterator<Item = (i128, BlockId, &[ValueId])> {
    let values = op.attr("case_values").and_then(|values| IntElements::get(op.cx(), values)?.ints());
    let targets = op.successors()[1..].iter().zip(case_arguments(op));
    values.into_iter().flatten().zip(targets).map(|(value, (&block, arguments))| (value, block, arguments))
}

/// Reads `^block` or `^block(%a : type)` into two groups, and returns the number of arguments.
pub(crate) fn read_target(r: &mut Reader<'_>, state: &mut OpState, block: &str, arguments: &str) -> Result<usize> {
    state.add_successor(block, r.successor()?);
    let values = if r.at("(") { r.enclosed("(", ")", Reader::typed_operands)? } else { Default::default() };
    state.add_operands(arguments, values.iter().copied());
    Ok(values.len())
}

/// Reads the cases of a switch, with commas between them, unless a `]` is next.
pub(crate) fn read_switch_cases(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let (cx, start) = (r.cx(), r.position());
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while if values.is_empty() { !r.at("]") } else { r.eat(",") } {
        values.push(r.integer()?);
        r.expect(":")?;
        sizes.push(read_target(r, state, "case_dests", "case_arguments")? as i64);
    }
    state.set_attr("case_operand_segments", cx.dense_array_attr(Type::I32, sizes));
    if !values.is_empty() {
        let (shape, element) = ([(values.len() as i64, false)].into(), group_type(r, state, "flag")?);
        let values = Elements::of_ints(cx, cx.intern_type(TypeData::Vector { shape, element }), &values);
        state.set_attr("case_values", values.ok_or_else(|| r.error_at(start, "a switch needs an integer flag"))?);
    }
    Ok(())
}

pub(crate) fn verify_switch(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    let (cx, cases, values) = (op.cx(), op.successors().len() - 1, op.attr("case_values"));
    let count = values.and_then(|values| IntElements::get(cx, values)).map_or(0, Elements::count);
    op.ensure(count == cases, format_args!("has {count} case values for {cases} destinations"))?;
    let element = values.and_then(|values| cx.shaped_element(cx.attr_type(values)?));
    op.ensure(element.is_none_or(|ty| ty == op.ty(op.operands()[0])), "case values must have the type of the flag")?;
    verify_segments(op, "case_arguments", "case_operand_segments", cases)?;
    verify_weights(op, symbols)
}
