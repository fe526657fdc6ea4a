//! Conversions between number types.

use accolade_ir_core::schema::{IntEnum, One, Optional, Required};
use accolade_ir_core::{Context, Op, Result, Traits, Type, ops};

use super::{FastMath, NO_OVERFLOW, Overflow, Rounding};
use crate::common::shapes::{FLOAT_LIKE, bit_width, shapes_agree, signless_width};

ops! {
    /// Conversions that have no flags.
    Cast = [
        EXTSI = "arith.extsi".verify_parts(verify_int_extension),
        EXTUI = "arith.extui".verify_parts(verify_int_extension),
        INDEX_CAST = "arith.index_cast".verify_parts(verify_index_cast),
        INDEX_CASTUI = "arith.index_castui".verify_parts(verify_index_cast),
        SITOFP = "arith.sitofp".verify_parts(verify_int_to_float),
        UITOFP = "arith.uitofp".verify_parts(verify_int_to_float),
        FPTOSI = "arith.fptosi".verify_parts(verify_float_to_int),
        FPTOUI = "arith.fptoui".verify_parts(verify_float_to_int),
        BITCAST = "arith.bitcast".verify_parts(verify_bitcast),
    ] {
        operands { input: One }
        results { result: One }
        .traits(Traits::PURE)
        .format(" $input%attrs : %type(input) to %type(result)")
    }

    /// The low bits of an integer.
    TruncI = "arith.trunci" {
        operands { input: One }
        results { result: One }
        attrs { overflow "overflowFlags": Required<Overflow> = NO_OVERFLOW }
        .traits(Traits::PURE)
        .format(" $input{ overflow$overflowFlags}%attrs : %type(input) to %type(result)")
        .verify_parts(verify_int_truncation)
    }

    /// A float in a wider format.
    ExtF = "arith.extf" {
        operands { input: One = FLOAT_LIKE }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Optional<FastMath> }
        .traits(Traits::PURE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(input) to %type(result)")
        .verify_parts(verify_float_extension)
    }

    /// A float in a narrower format.
    TruncF = "arith.truncf" {
        operands { input: One = FLOAT_LIKE }
        results { result: One = FLOAT_LIKE }
        attrs { rounding "roundingmode": Optional<IntEnum<Rounding, 32>>, fastmath: Optional<FastMath> }
        .traits(Traits::PURE)
        .format(" $input{ $roundingmode}{ fastmath$fastmath}%attrs : %type(input) to %type(result)")
        .verify_parts(verify_float_truncation)
    }

    /// A float in a wider format, multiplied by a scale.
    ScalingExtF = "arith.scaling_extf" {
        operands { input: One = FLOAT_LIKE, scale: One = FLOAT_LIKE }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Optional<FastMath> }
        .traits(Traits::PURE)
        .format(" $input, $scale{ fastmath$fastmath}%attrs : %type(input), %type(scale) to %type(result)")
        .verify_parts(verify_float_extension)
    }

    /// A float divided by a scale, in a narrower format.
    ScalingTruncF = "arith.scaling_truncf" {
        operands { input: One = FLOAT_LIKE, scale: One = FLOAT_LIKE }
        results { result: One = FLOAT_LIKE }
        attrs { rounding "roundingmode": Optional<IntEnum<Rounding, 32>>, fastmath: Optional<FastMath> }
        .traits(Traits::PURE)
        .format(
            " $input, $scale{ $roundingmode}{ fastmath$fastmath}%attrs : %type(input), %type(scale) to %type(result)",
        )
        .verify_parts(verify_float_truncation)
    }
}

/// Checks that the op keeps the shape of its first operand, and that it `converts` the elements.
pub(crate) fn verify_cast(op: Op<'_>, purpose: &str, converts: fn(&Context, Type, Type) -> bool) -> Result<()> {
    let (cx, from, to) = (op.cx(), op.ty(op.operands()[0]), op.ty(op.result()));
    let element = |ty| cx.shaped_element(ty).unwrap_or(ty);
    op.ensure(shapes_agree(cx, from, to), "must keep the shape of its operand")?;
    op.ensure(converts(cx, element(from), element(to)), format_args!("must convert {purpose}"))
}

fn is_wider_int(cx: &Context, wide: Type, narrow: Type) -> bool {
    signless_width(cx, wide).zip(signless_width(cx, narrow)).is_some_and(|(wide, narrow)| wide > narrow)
}

fn is_wider_float(cx: &Context, wide: Type, narrow: Type) -> bool {
    cx.float_kind(wide).zip(cx.float_kind(narrow)).is_some_and(|(wide, narrow)| wide.width() > narrow.width())
}

fn are_int_and_float(cx: &Context, int: Type, float: Type) -> bool {
    signless_width(cx, int).is_some() && cx.float_kind(float).is_some()
}

pub(crate) fn verify_int_extension(op: Op<'_>) -> Result<()> {
    verify_cast(op, "an integer to a wider one", |cx, from, to| is_wider_int(cx, to, from))
}

pub(crate) fn verify_int_truncation(op: Op<'_>) -> Result<()> {
    verify_cast(op, "an integer to a narrower one", is_wider_int)
}

pub(crate) fn verify_float_extension(op: Op<'_>) -> Result<()> {
    verify_cast(op, "a float to a wider one", |cx, from, to| is_wider_float(cx, to, from))
}

pub(crate) fn verify_float_truncation(op: Op<'_>) -> Result<()> {
    verify_cast(op, "a float to a narrower one", is_wider_float)
}

pub(crate) fn verify_int_to_float(op: Op<'_>) -> Result<()> {
    verify_cast(op, "an integer to a float", are_int_and_float)
}

pub(crate) fn verify_float_to_int(op: Op<'_>) -> Result<()> {
    verify_cast(op, "a float to an integer", |cx, from, to| are_int_and_float(cx, to, from))
}

fn verify_index_cast(op: Op<'_>) -> Result<()> {
    verify_cast(op, "between index and an integer", |cx, from, to| match (from, to) {
        (Type::INDEX, other) | (other, Type::INDEX) => signless_width(cx, other).is_some(),
        _ => false,
    })
}

fn verify_bitcast(op: Op<'_>) -> Result<()> {
    verify_cast(op, "between numbers of one width", |cx, from, to| {
        bit_width(cx, from).is_some_and(|width| bit_width(cx, to) == Some(width))
    })
}
