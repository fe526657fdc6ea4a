//! The `math` dialect: elementary functions.

use accolade_ir_core::schema::{Dialect, One, Required};
use accolade_ir_core::{Op, Registry, Result, Traits, ops};

use crate::arith::{FastMath, NO_FAST_MATH};
use crate::common::shapes::{FLOAT_LIKE, INT_LIKE, verify_one_shape};
use crate::common::{ELEMENTWISE, infer_comparison, name_each, verify_comparison};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("math").complete().ops(OPS));
}

ops! {
    /// Functions of one float.
    FloatUnary = [
        ABSF = "math.absf",
        ACOS = "math.acos",
        ACOSH = "math.acosh",
        ASIN = "math.asin",
        ASINH = "math.asinh",
        ATAN = "math.atan",
        ATANH = "math.atanh",
        CBRT = "math.cbrt",
        CEIL = "math.ceil",
        COS = "math.cos",
        COSH = "math.cosh",
        ERF = "math.erf",
        ERFC = "math.erfc",
        EXP = "math.exp",
        EXP2 = "math.exp2",
        EXPM1 = "math.expm1",
        FLOOR = "math.floor",
        LOG = "math.log",
        LOG10 = "math.log10",
        LOG1P = "math.log1p",
        LOG2 = "math.log2",
        ROUND = "math.round",
        ROUNDEVEN = "math.roundeven",
        RSQRT = "math.rsqrt",
        SIN = "math.sin",
        SINH = "math.sinh",
        SQRT = "math.sqrt",
        TAN = "math.tan",
        TANH = "math.tanh",
        TRUNC = "math.trunc",
    ] {
        operands { input: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// Functions of two floats.
    FloatBinary = [ATAN2 = "math.atan2", COPYSIGN = "math.copysign", POWF = "math.powf"] {
        operands { lhs: One, rhs: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ fastmath$fastmath}%attrs : %type(result)")
    }

    /// Functions of three floats.
    FloatTernary = [
        /// `a * b + c`, rounded once.
        FMA = "math.fma".format(" $a, $b, $c{ fastmath$fastmath}%attrs : %type(result)"),
        /// The number from `b` to `c` that is nearest to `a`.
        CLAMPF = "math.clampf".format(" $a to [$b, $c]{ fastmath$fastmath}%attrs : %type(result)"),
    ] {
        operands { a: One, b: One, c: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
    }

    /// Functions of one integer.
    IntUnary = [ABSI = "math.absi", CTLZ = "math.ctlz", CTPOP = "math.ctpop", CTTZ = "math.cttz"] {
        operands { input: One }
        results { result: One = INT_LIKE }
        .traits(ELEMENTWISE)
        .format(" $input%attrs : %type(result)")
    }

    /// An integer to the power of an integer.
    IPowI = "math.ipowi" {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs%attrs : %type(result)")
    }

    /// A float to the power of an integer.
    FPowI = "math.fpowi" {
        operands { lhs: One, rhs: One = INT_LIKE }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(" $lhs, $rhs{ fastmath$fastmath}%attrs : %type(result), %type(rhs)")
        .verify_parts(verify_power)
    }

    /// Tests of what kind of number a float is.
    Classify = [ISFINITE = "math.isfinite", ISINF = "math.isinf", ISNAN = "math.isnan", ISNORMAL = "math.isnormal"] {
        operands { input: One = FLOAT_LIKE }
        results { result: One }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(" $input%attrs : %type(input)")
        .infer(|r, state| infer_comparison(r, state, "input"))
        .verify_parts(verify_comparison)
    }

    /// The sine and the cosine of one angle.
    SinCos = "math.sincos" {
        operands { input: One = FLOAT_LIKE }
        results { sin: One, cos: One }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $input{ fastmath$fastmath}%attrs : %type(input)")
        .name_results(|op, name| name_each(op, name, &["sin", "cos"]))
    }
}

/// The rules of a power whose exponent has a type of its own.
pub(crate) fn verify_power(op: Op<'_>) -> Result<()> {
    op.ensure(op.ty(op.operands()[0]) == op.ty(op.result()), "must have the type of its base")?;
    verify_one_shape(op)
}
