//! What clang makes of built-in functions: mathematics, bits, hints, variable arguments and atomics.

use accolade_ir_core::schema::{AttrKind, Effect, Flag, IntEnum, Maybe, One, Optional, Required, Traits};
use accolade_ir_core::{Attr, Context, Type, Writer, ops};

use super::types::{BOOL, INT, POINTER};
use super::{CirType, FetchKind, FloatClass, MemoryOrder, ptr_type};
use crate::common::{ELEMENTWISE, add_result, group_type};

/// An `f64` attribute, whose short form is the bare number.
pub struct Probability;

impl AttrKind for Probability {
    type Value<'a> = Attr;
    const DESCRIPTION: &'static str = "an f64 number";

    fn get(cx: &Context, attr: Attr) -> Option<Attr> {
        (cx.attr_type(attr) == Some(Type::F64)).then_some(attr)
    }

    fn write(w: &mut Writer<'_>, attr: Attr) {
        w.element_attr(attr);
    }
}

ops! {
    /// A function of one floating-point number, which sets no `errno`.
    Math = [
        ACOS = "cir.acos", ASIN = "cir.asin", ATAN = "cir.atan", CEIL = "cir.ceil", COS = "cir.cos", EXP = "cir.exp",
        EXP2 = "cir.exp2", FABS = "cir.fabs", FLOOR = "cir.floor", SQRT = "cir.sqrt",
    ] {
        operands { input: One }
        results { value: One }
        .traits(ELEMENTWISE)
        .format(" $input : %type(input)%attrs")
    }
    /// Whether a floating-point number is of a class.
    IsFloatClass = "cir.is_fp_class" {
        operands { input: One }
        results { answer: One = BOOL }
        attrs { class "flags": Required<IntEnum<FloatClass, 32>> }
        .traits(Traits::PURE)
        .format(" $input, $flags : %signature%attrs")
    }
    /// A function of the bits of one integer.
    Bits = [
        REDUNDANT_SIGN_BITS = "cir.clrsb", FIRST_SET = "cir.ffs", PARITY = "cir.parity", COUNT = "cir.popcount",
        REVERSE = "cir.bitreverse", SWAP_BYTES = "cir.byte_swap",
    ] {
        operands { input: One = INT }
        results { value: One }
        .traits(ELEMENTWISE)
        .format(" $input : %type(value)%attrs")
    }
    /// The number of zeros at one end of an integer.
    CountZeros = [LEADING = "cir.clz", TRAILING = "cir.ctz"] {
        operands { input: One = INT }
        results { count: One }
        attrs { poison_zero: Flag }
        .traits(ELEMENTWISE)
        .format(" $input{ poison_zero$poison_zero} : %type(count)%attrs")
    }
    /// Rotates the bits of an integer.
    Rotate = "cir.rotate" {
        operands { input: One = INT, amount: One }
        results { value: One }
        attrs { is_left "rotateLeft": Flag }
        .traits(ELEMENTWISE)
        .format(" {left$rotateLeft|right} $input, $amount : %type(value)%attrs")
    }
    /// Yields its first operand, which is likely to equal the second.
    Expect = "cir.expect" {
        operands { value: One = INT, expected: One }
        results { same: One }
        attrs { probability "prob": Optional<Probability> }
        .traits(ELEMENTWISE)
        .format("($value, $expected{, $prob}) : %type(value)%attrs")
    }
    /// Promises that a condition holds.
    Assume = "cir.assume" {
        operands { condition: One = BOOL }
        .format(" $condition : %type(condition)%attrs")
    }
    /// Yields a pointer, with the promise that it is aligned once any offset is taken off.
    AssumeAligned = "cir.assume_aligned" {
        operands { pointer: One = POINTER, offset: Maybe = INT }
        results { same: One = POINTER }
        attrs { alignment: Required<i64> }
        .traits(Traits::PURE)
        .format(" $pointer alignment $alignment{[offset $offset : %type(offset)]} : %type(pointer)%attrs")
        .infer(|r, state| add_result(state, group_type(r, state, "pointer")?))
    }
    /// Promises that two pointers are into different objects.
    AssumeSeparate = "cir.assume_separate_storage" {
        operands { first: One = POINTER, second: One = POINTER }
        .traits(Traits::SAME_OPERAND_TYPES)
        .format(" $first, $second : %type(first)%attrs")
    }
    /// Whether the optimiser finds a value to be constant.
    IsConstant = "cir.is_constant" {
        operands { value: One }
        results { answer: One = BOOL }
        .traits(Traits::PURE)
        .format(" $value : %type(value) -> %type(answer)%attrs")
    }
    /// The least or most bytes from a pointer to the end of its object.
    ObjectSize = "cir.objsize" {
        operands { pointer: One = POINTER }
        results { size: One = INT }
        attrs { min: Flag, nullunknown: Flag, dynamic: Flag }
        .traits(Traits::PURE)
        .format(" {min$min|max}{ nullunknown$nullunknown}{ dynamic$dynamic} $pointer : %type(pointer) \
                 -> %type(size)%attrs")
    }
    /// Asks for memory to be brought into the cache.
    Prefetch = "cir.prefetch" {
        operands { address: One = POINTER }
        attrs { locality: Required<i32> = "3 : i32", is_write "isWrite": Flag }
        .format(" {write$isWrite|read} locality($locality) $address : %type(address)%attrs")
    }
    /// Where the function, or a caller some levels up, returns to.
    ReturnAddress = "cir.return_address" {
        operands { level: One = INT }
        results { address: One = POINTER }
        .format("($level)%attrs")
        .infer(|r, state| add_result(state, ptr_type(r.cx(), CirType::Void.intern(r.cx()))))
    }
    /// The frame of the function, or of a caller some levels up.
    FrameAddress = "cir.frame_address" {
        operands { level: One = INT }
        results { address: One = POINTER }
        .format("($level)%attrs : %type(address)")
    }
    /// `memcpy`.
    CopyBytes = "cir.libc.memcpy" {
        operands { destination: One = POINTER, source: One = POINTER, length: One = INT }
        .effects(&[(Effect::Read, "source"), (Effect::Write, "destination")])
        .format(" $length bytes from $source to $destination%attrs : %type(length), %type(source) -> %type(destination)")
    }
    /// `va_start`.
    VaStart = "cir.va_start" {
        operands { list: One = POINTER, count: One = INT }
        .format(" $list $count%attrs : %type(operands)")
    }
    /// `va_arg`.
    VaArg = "cir.va_arg" {
        operands { list: One = POINTER }
        results { value: One }
        .format(" $list%attrs : %signature")
    }
    /// `va_copy`.
    VaCopy = "cir.va_copy" {
        operands { destination: One = POINTER, source: One = POINTER }
        .format(" $source to $destination%attrs : %type(operands)")
    }
    /// `va_end`.
    VaEnd = "cir.va_end" {
        operands { list: One = POINTER }
        .format(" $list%attrs : %type(list)")
    }
    /// Combines a value into memory in one step, and yields the old or the new contents.
    AtomicFetch = "cir.atomic.fetch" {
        operands { address: One = POINTER, value: One }
        results { contents: One }
        attrs {
            operation "binop": Required<IntEnum<FetchKind, 32>>, mem_order: Required<IntEnum<MemoryOrder, 32>>,
            is_volatile: Flag, fetch_first: Flag,
        }
        .format(" $binop $mem_order{ fetch_first$fetch_first} $address, $value{ volatile$is_volatile} : %signature%attrs")
    }
    /// Stores a value and yields the old contents, in one step.
    AtomicExchange = "cir.atomic.xchg" {
        operands { address: One = POINTER, value: One }
        results { old: One }
        attrs { mem_order: Required<IntEnum<MemoryOrder, 32>>, is_volatile: Flag }
        .format(" $mem_order{ volatile$is_volatile} $address, $value : %signature%attrs")
    }
}
