//! The intrinsics that have ops of their own. Some have only a generic form.

use accolade_ir_core::schema::{Array, BOOL, DenseArray, Effect, INTEGER, Many, One, Optional, Required};
use accolade_ir_core::{Traits, ops};

use super::attrs::{FastMath, NO_FAST_MATH};
use super::calls::{BUNDLES, NO_BUNDLES, verify_bundles};
use super::types::POINTER;
use crate::common::ELEMENTWISE;
use crate::common::shapes::{FLOAT_LIKE, INT_LIKE};

const LIKE_A_CALL: &str = "(%operands)%attrs : %signature";

ops! {
    /// Functions of one float.
    FloatUnary = [
        ACOS = "llvm.intr.acos",
        ASIN = "llvm.intr.asin",
        ATAN = "llvm.intr.atan",
        CEIL = "llvm.intr.ceil",
        COS = "llvm.intr.cos",
        COSH = "llvm.intr.cosh",
        EXP = "llvm.intr.exp",
        EXP10 = "llvm.intr.exp10",
        EXP2 = "llvm.intr.exp2",
        FABS = "llvm.intr.fabs",
        FLOOR = "llvm.intr.floor",
        LOG = "llvm.intr.log",
        LOG10 = "llvm.intr.log10",
        LOG2 = "llvm.intr.log2",
        NEARBYINT = "llvm.intr.nearbyint",
        RINT = "llvm.intr.rint",
        ROUND = "llvm.intr.round",
        ROUNDEVEN = "llvm.intr.roundeven",
        SIN = "llvm.intr.sin",
        SINH = "llvm.intr.sinh",
        SQRT = "llvm.intr.sqrt",
        TAN = "llvm.intr.tan",
        TANH = "llvm.intr.tanh",
        TRUNC = "llvm.intr.trunc",
    ] {
        operands { input: One = FLOAT_LIKE }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// Functions of two floats.
    FloatBinary = [
        ATAN2 = "llvm.intr.atan2",
        COPYSIGN = "llvm.intr.copysign",
        MAXIMUM = "llvm.intr.maximum",
        MAXNUM = "llvm.intr.maxnum",
        MINIMUM = "llvm.intr.minimum",
        MINNUM = "llvm.intr.minnum",
        POW = "llvm.intr.pow",
    ] {
        operands { lhs: One = FLOAT_LIKE, rhs: One }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// `a * b + c`.
    FloatTernary = [
        FMA = "llvm.intr.fma",
        FMULADD = "llvm.intr.fmuladd",
    ] {
        operands { a: One = FLOAT_LIKE, b: One, c: One }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// Functions from a float to a pair.
    FloatPair = [
        FREXP = "llvm.intr.frexp",
        SINCOS = "llvm.intr.sincos",
    ] {
        operands { input: One = FLOAT_LIKE }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(LIKE_A_CALL)
    }

    /// Functions of a float and an integer.
    FloatScale = [
        LDEXP = "llvm.intr.ldexp",
        POWI = "llvm.intr.powi",
    ] {
        operands { lhs: One = FLOAT_LIKE, rhs: One = INTEGER }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(LIKE_A_CALL)
    }

    /// A float rounded to an integer.
    FloatToInt = [
        LLRINT = "llvm.intr.llrint",
        LLROUND = "llvm.intr.llround",
        LRINT = "llvm.intr.lrint",
        LROUND = "llvm.intr.lround",
    ] {
        operands { input: One = FLOAT_LIKE }
        results { result: One }
        .traits(Traits::PURE)
        .format(LIKE_A_CALL)
    }

    /// Whether a float is in one of a set of classes.
    IsFloatClass = "llvm.intr.is.fpclass" {
        operands { input: One = FLOAT_LIKE }
        results { result: One }
        attrs { bit: Required<i32> }
        .traits(Traits::PURE)
    }

    /// Functions of one integer.
    IntUnary = [
        BITREVERSE = "llvm.intr.bitreverse",
        BSWAP = "llvm.intr.bswap",
        CTPOP = "llvm.intr.ctpop",
    ] {
        operands { input: One = INT_LIKE }
        results { result: One }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// Functions of two integers.
    IntBinary = [
        SADD_SAT = "llvm.intr.sadd.sat",
        SMAX = "llvm.intr.smax",
        SMIN = "llvm.intr.smin",
        SSHL_SAT = "llvm.intr.sshl.sat",
        SSUB_SAT = "llvm.intr.ssub.sat",
        UADD_SAT = "llvm.intr.uadd.sat",
        UMAX = "llvm.intr.umax",
        UMIN = "llvm.intr.umin",
        USHL_SAT = "llvm.intr.ushl.sat",
        USUB_SAT = "llvm.intr.usub.sat",
    ] {
        operands { lhs: One = INT_LIKE, rhs: One }
        results { result: One }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// Shifts of two integers side by side.
    FunnelShift = [
        FSHL = "llvm.intr.fshl",
        FSHR = "llvm.intr.fshr",
    ] {
        operands { high: One = INT_LIKE, low: One, amount: One }
        results { result: One }
        .traits(ELEMENTWISE)
        .format(LIKE_A_CALL)
    }

    /// The state of the stack.
    StackSave = "llvm.intr.stacksave" {
        results { state: One = POINTER }
        .format("%attrs : %type(state)")
    }

    /// Frees what was put on the stack since a [`StackSave`].
    StackRestore = "llvm.intr.stackrestore" {
        operands { state: One = POINTER }
        .format(" $state%attrs : %type(state)")
    }

    /// Marks where the contents of stack memory start or cease to matter.
    Lifetime = [
        LIFETIME_START = "llvm.intr.lifetime.start",
        LIFETIME_END = "llvm.intr.lifetime.end",
    ] {
        operands { address: One = POINTER }
        .format(" $address%attrs : %type(address)")
    }

    /// Copies bytes.
    MemoryCopy = [
        MEMCPY = "llvm.intr.memcpy",
        MEMMOVE = "llvm.intr.memmove",
    ] {
        operands { target: One = POINTER, source: One = POINTER, length: One = INTEGER }
        attrs {
            is_volatile "isVolatile": Required<bool>, arg_attrs: Optional<Array>, res_attrs: Optional<Array>,
            access_groups: Optional<Array>, alias_scopes: Optional<Array>, noalias_scopes: Optional<Array>,
            tbaa: Optional<Array>,
        }
        .effects(&[(Effect::Write, "target"), (Effect::Read, "source")])
        .volatile_if(|op| MemoryCopy(op).is_volatile())
    }

    /// Promises that a condition holds.
    Assume = "llvm.intr.assume" {
        operands { condition: One = BOOL, bundle_operands: Many }
        attrs { op_bundle_sizes: Required<DenseArray<32>> = NO_BUNDLES, op_bundle_tags: Optional<Array> }
        .format(" $condition%bundles : %type(condition)%attrs")
        .customs(&[BUNDLES])
        .verify(|op, _| verify_bundles(op))
    }

    /// Stops the program.
    Trap = [
        TRAP = "llvm.intr.trap",
        DEBUGTRAP = "llvm.intr.debugtrap",
    ] {
        .format("%attrs")
    }
}
