//! Arithmetic on scalars, complex numbers and vectors.

use accolade_ir_core::schema::{Array, Flag, IntEnum, Many, One, Required, Traits};
use accolade_ir_core::{OpState, Reader, Result, ops};

use super::types::{BOOL, INT, POINTER, VECTOR};
use super::values::VIEW_OF_POINTER;
use super::{BinaryKind, CheckedKind, CirType, ComplexRange, Relation, UnaryKind};
use crate::common::{ELEMENTWISE, add_result, group_type};

ops! {
    /// Arithmetic on one value.
    Unary = "cir.unary" {
        operands { input: One }
        results { value: One }
        attrs { operation "kind": Required<IntEnum<UnaryKind, 32>>, no_signed_wrap: Flag }
        .traits(ELEMENTWISE)
        .format("($kind, $input){ nsw$no_signed_wrap} : %type(input), %type(value)%attrs")
    }
    /// Arithmetic on two values.
    Binary = "cir.binop" {
        operands { lhs: One, rhs: One }
        results { value: One }
        attrs {
            operation "kind": Required<IntEnum<BinaryKind, 32>>, no_unsigned_wrap: Flag,
            no_signed_wrap: Flag, saturated: Flag,
        }
        .traits(ELEMENTWISE)
        .format("($kind, $lhs, $rhs){ nsw$no_signed_wrap}{ nuw$no_unsigned_wrap}{ sat$saturated} : %type(lhs)%attrs")
    }
    /// Compares two values.
    Compare = "cir.cmp" {
        operands { lhs: One, rhs: One }
        results { answer: One = BOOL }
        attrs { relation "kind": Required<IntEnum<Relation, 32>> }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format("($kind, $lhs, $rhs) : %type(lhs), %type(answer)%attrs")
    }
    /// Arithmetic on two integers that also tells whether the result fits its type.
    Checked = "cir.binop.overflow" {
        operands { lhs: One = INT, rhs: One = INT }
        results { value: One = INT, overflowed: One = BOOL }
        attrs { operation "kind": Required<IntEnum<CheckedKind, 32>> }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format("($kind, $lhs, $rhs) : %type(lhs), (%type(value), %type(overflowed))%attrs")
    }
    /// `<<` or `>>`.
    Shift = "cir.shift" {
        operands { value: One, amount: One }
        results { shifted: One }
        attrs { is_left "isShiftleft": Flag }
        .traits(Traits::PURE)
        .format("({left$isShiftleft|right}, $value : %type(value), $amount : %type(amount)) -> %type(shifted)%attrs")
    }
    /// One of two values that have both been computed.
    Select = "cir.select" {
        operands { condition: One, if_true: One, if_false: One }
        results { value: One }
        .traits(Traits::PURE)
        .format(" if $condition then $if_true else $if_false : %signature%attrs")
    }
    /// A complex number from its parts.
    ComplexCreate = "cir.complex.create" {
        operands { real: One, imaginary: One }
        results { value: One }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format(" $real, $imaginary : %type(real) -> %type(value)%attrs")
    }
    /// One part of a complex number.
    ComplexPart = [REAL = "cir.complex.real", IMAGINARY = "cir.complex.imag"] {
        operands { number: One }
        results { part: One }
        .traits(Traits::PURE)
        .format(" $number : %type(number) -> %type(part)%attrs")
    }
    /// The address of one part of a complex number.
    ComplexPartAddress = [REAL = "cir.complex.real_ptr", IMAGINARY = "cir.complex.imag_ptr"] {
        operands { number: One = POINTER }
        results { address: One = POINTER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $number : %type(number) -> %type(address)%attrs")
    }
    /// The sum or difference of two complex numbers.
    ComplexSum = [ADD = "cir.complex.add", SUB = "cir.complex.sub"] {
        operands { lhs: One, rhs: One }
        results { value: One }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs : %type(value)%attrs")
    }
    /// The product or quotient of two complex numbers.
    ComplexProduct = [MUL = "cir.complex.mul", DIV = "cir.complex.div"] {
        operands { lhs: One, rhs: One }
        results { value: One }
        attrs { range: Required<IntEnum<ComplexRange, 32>> }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs range($range) : %type(value)%attrs")
    }
    /// A vector from its elements.
    VecCreate = "cir.vec.create" {
        operands { elements: Many }
        results { vector: One = VECTOR }
        .traits(Traits::PURE)
        .format("({$elements : %type(elements)}) : %type(vector)%attrs")
    }
    /// A vector with one value in every element.
    VecSplat = "cir.vec.splat" {
        operands { element: One }
        results { vector: One = VECTOR }
        .traits(Traits::PURE)
        .format(" $element : %type(element), %type(vector)%attrs")
    }
    /// An element of a vector.
    VecExtract = "cir.vec.extract" {
        operands { vector: One = VECTOR, index: One = INT }
        results { element: One }
        .traits(Traits::PURE)
        .format(" $vector[$index : %type(index)]%attrs : %type(vector)")
        .infer(|r, state| match CirType::of(r.cx(), group_type(r, state, "vector")?) {
            Some(&CirType::Vector { element, .. }) => add_result(state, element),
            _ => Err(r.error("`cir.vec.extract` needs a `!cir.vector`")),
        })
    }
    /// A vector with one element replaced.
    VecInsert = "cir.vec.insert" {
        operands { vector: One = VECTOR, element: One, index: One = INT }
        results { changed: One = VECTOR }
        .traits(Traits::PURE)
        .format(" $element, $vector[$index : %type(index)]%attrs : %type(vector)")
        .infer(infer_vector)
    }
    /// Compares two vectors, element by element.
    VecCompare = "cir.vec.cmp" {
        operands { lhs: One = VECTOR, rhs: One = VECTOR }
        results { answers: One = VECTOR }
        attrs { relation "kind": Required<IntEnum<Relation, 32>> }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format("($kind, $lhs, $rhs) : %type(lhs), %type(answers)%attrs")
    }
    /// Takes each element from one of two vectors.
    VecSelect = "cir.vec.ternary" {
        operands { conditions: One = VECTOR, vector: One = VECTOR, otherwise: One = VECTOR }
        results { chosen: One = VECTOR }
        .traits(Traits::PURE)
        .format("($conditions, $vector, $otherwise) : %type(conditions), %type(vector)%attrs")
        .infer(infer_vector)
    }
    /// Picks elements of two vectors by constant positions.
    VecShuffle = "cir.vec.shuffle" {
        operands { first: One = VECTOR, second: One = VECTOR }
        results { picked: One = VECTOR }
        attrs { indices: Required<Array> }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format("($first, $second : %type(first)) $indices : %type(picked)%attrs")
    }
    /// Picks elements of a vector by the positions in another.
    VecPermute = "cir.vec.shuffle.dynamic" {
        operands { vector: One = VECTOR, indices: One = VECTOR }
        results { picked: One = VECTOR }
        .traits(Traits::PURE)
        .format(" $vector : %type(vector), $indices : %type(indices)%attrs")
        .infer(infer_vector)
    }
}

fn infer_vector(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    add_result(state, group_type(r, state, "vector")?)
}
