//! Constants, arithmetic and comparisons.

use accolade_ir_core::schema::{Constraint, Custom, Flag, IntEnum, One, Required, SIGNLESS_OR_INDEX};
use accolade_ir_core::{Attr, AttrData, Op, OpState, Reader, Result, Traits, Type, ValueId, Writer, ops};

use smallvec::SmallVec;

use super::{FastMath, FloatPredicate, IntPredicate, NO_FAST_MATH, NO_OVERFLOW, Overflow};
use crate::common::shapes::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE, scalar, with_element};
use crate::common::{ELEMENTWISE, infer_comparison, name_each, set_group_type, verify_comparison};

const COMMUTES: Traits = Traits::COMMUTATIVE;
const COMPARES: Traits = Traits::PURE.union(Traits::SAME_OPERAND_TYPES);
const NO_SIGNED_INTEGER: Constraint = Constraint::new("signless if it is an integer", |cx, ty| {
    let element = scalar(cx, ty);
    cx.int_width(element).is_none() || SIGNLESS_OR_INDEX.accepts(cx, element)
});

ops! {
    /// A number, or a vector or tensor of numbers.
    Constant = "arith.constant" {
        results { result: One = NO_SIGNED_INTEGER }
        attrs { value: Required<Attr> }
        .traits(Traits::PURE.union(Traits::CONSTANT))
        .format("%attrs $value")
        .infer(infer_constant)
        .verify_parts(verify_constant)
        .name_results(name_constant)
    }

    /// Integer arithmetic that can promise not to wrap.
    Overflowing = [
        ADDI = "arith.addi".traits(COMMUTES),
        SUBI = "arith.subi",
        MULI = "arith.muli".traits(COMMUTES),
        SHLI = "arith.shli",
    ] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        attrs { overflow "overflowFlags": Required<Overflow> = NO_OVERFLOW }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ overflow$overflowFlags}%attrs : %type(result)")
    }

    /// Integer divisions and right shifts, which can promise to leave no remainder.
    Exact = [DIVSI = "arith.divsi", DIVUI = "arith.divui", SHRSI = "arith.shrsi", SHRUI = "arith.shrui"] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        attrs { is_exact "isExact": Flag }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ exact$isExact}%attrs : %type(result)")
    }

    /// Integer arithmetic that has no flags.
    IntBinary = [
        ANDI = "arith.andi".traits(COMMUTES),
        ORI = "arith.ori".traits(COMMUTES),
        XORI = "arith.xori".traits(COMMUTES),
        MAXSI = "arith.maxsi".traits(COMMUTES),
        MAXUI = "arith.maxui".traits(COMMUTES),
        MINSI = "arith.minsi".traits(COMMUTES),
        MINUI = "arith.minui".traits(COMMUTES),
        REMSI = "arith.remsi",
        REMUI = "arith.remui",
        CEILDIVSI = "arith.ceildivsi",
        CEILDIVUI = "arith.ceildivui",
        FLOORDIVSI = "arith.floordivsi",
    ] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs%attrs : %type(result)")
    }

    /// An unsigned sum and its carry.
    AddExtended = "arith.addui_extended" {
        operands { lhs: One, rhs: One }
        results { sum: One = INT_LIKE, overflow: One = BOOL_LIKE }
        .traits(COMPARES.union(COMMUTES))
        .format(" $lhs, $rhs%attrs : %type(sum), %type(overflow)")
        .verify_parts(verify_add_extended)
        .name_results(|op, name| name_each(op, name, &["sum", "overflow"]))
    }

    /// Both halves of a product of twice the width.
    MulExtended = [SIGNED = "arith.mulsi_extended", UNSIGNED = "arith.mului_extended"] {
        operands { lhs: One = INT_LIKE, rhs: One }
        results { low: One, high: One }
        .traits(ELEMENTWISE.union(COMMUTES))
        .format(" $lhs, $rhs%attrs : %type(lhs)")
        .name_results(|op, name| name_each(op, name, &["low", "high"]))
    }

    /// Arithmetic on two floats.
    FloatBinary = [
        ADDF = "arith.addf".traits(COMMUTES),
        SUBF = "arith.subf",
        MULF = "arith.mulf".traits(COMMUTES),
        DIVF = "arith.divf",
        REMF = "arith.remf",
        MAXIMUMF = "arith.maximumf".traits(COMMUTES),
        MINIMUMF = "arith.minimumf".traits(COMMUTES),
        MAXNUMF = "arith.maxnumf".traits(COMMUTES),
        MINNUMF = "arith.minnumf".traits(COMMUTES),
    ] {
        operands { lhs: One, rhs: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// A float with the other sign.
    NegF = "arith.negf" {
        operands { input: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// Compares integers.
    CmpI = "arith.cmpi" {
        operands { lhs: One = INT_LIKE, rhs: One }
        results { result: One }
        attrs { predicate: Required<IntEnum<IntPredicate, 64>> }
        .traits(COMPARES)
        .format(" $predicate, $lhs, $rhs%attrs : %type(lhs)")
        .infer(|r, state| infer_comparison(r, state, "lhs"))
        .verify_parts(verify_comparison)
    }

    /// Compares floats.
    CmpF = "arith.cmpf" {
        operands { lhs: One = FLOAT_LIKE, rhs: One }
        results { result: One }
        attrs { predicate: Required<IntEnum<FloatPredicate, 64>>, fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(COMPARES)
        .format(" $predicate, $lhs, $rhs{ fastmath$fastmath}%attrs : %type(lhs)")
        .infer(|r, state| infer_comparison(r, state, "lhs"))
        .verify_parts(verify_comparison)
    }

    /// One of two values, by a condition for the whole or for each element.
    Select = "arith.select" {
        operands { condition: One = BOOL_LIKE, if_true: One, if_false: One }
        results { result: One }
        .traits(Traits::PURE)
        .format(" $condition, $if_true, $if_false%attrs : %types")
        .customs(&[Custom::new("types", read_select_types, write_select_types)])
        .verify_parts(verify_select)
    }
}

fn infer_constant(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let ty = state.get_attr("value").and_then(|value| r.cx().attr_type(value));
    state.add_results([ty.ok_or_else(|| r.error("expected a constant that has a type"))?]);
    Ok(())
}

fn verify_constant(op: Op<'_>) -> Result<()> {
    let (cx, value) = (op.cx(), Constant(op).value());
    op.ensure(cx.attr_type(value) == Some(op.ty(op.result())), "must have the type of its value")?;
    let is_number = !matches!(cx.attr_data(value), AttrData::TypedString { .. });
    op.ensure(is_number, "value must be an integer, a float or an elements attribute")
}

/// `%c7` for an index, `%c7_i32` for an integer, `%true`, `%false`, and `%cst` for the rest.
fn name_constant(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str)) {
    let AttrData::Int { value, ty } = *op.cx().attr_data(Constant(op).value()) else {
        return name(op.result(), "cst");
    };
    if ty == Type::I1 {
        return name(op.result(), if value == 0 { "false" } else { "true" });
    }
    let mut text = SmallVec::<[u8; 64]>::from_slice(b"c");
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    if let Some(width) = op.cx().int_width(ty) {
        text.extend_from_slice(b"_i");
        text.extend_from_slice(itoa::Buffer::new().format(width).as_bytes());
    }
    name(op.result(), &String::from_utf8_lossy(&text));
}

fn verify_add_extended(op: Op<'_>) -> Result<()> {
    let add = AddExtended(op);
    let ty = op.ty(add.lhs());
    let agree = op.ty(add.sum()) == ty && op.ty(add.overflow()) == with_element(op.cx(), ty, Type::I1);
    op.ensure(agree, "must yield its operands' type, and i1 in the same shape")
}

/// `result` or `condition, result`.
fn read_select_types(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let first = r.ty()?;
    let (condition, result) = if r.eat(",") { (first, r.ty()?) } else { (Type::I1, first) };
    for (group, ty) in [("condition", condition), ("if_true", result), ("if_false", result)] {
        set_group_type(r, state, group, ty)?;
    }
    state.add_results([result]);
    Ok(())
}

fn write_select_types<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let condition = op.ty(Select(op).condition());
    if condition != Type::I1 {
        w.ty(condition).text(", ");
    }
    w.ty(op.ty(op.result()));
}

fn verify_select(op: Op<'_>) -> Result<()> {
    let (select, ty) = (Select(op), op.ty(op.result()));
    let agree = op.ty(select.if_true()) == ty && op.ty(select.if_false()) == ty;
    op.ensure(agree, "requires both choices to have the type of the result")?;
    let condition = op.ty(select.condition());
    let fits = condition == Type::I1 || condition == with_element(op.cx(), ty, Type::I1);
    op.ensure(fits, "condition must be i1 or have the shape of the result")
}
