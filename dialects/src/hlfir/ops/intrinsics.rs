//! Fortran's transformational and character intrinsics.

use accolade_ir_core::schema::Effect::{Allocate, Read};
use accolade_ir_core::schema::{BOOL, IntEnum, Many, Maybe, One, Required};
use accolade_ir_core::{keyword_enum, ops};

use crate::arith::{FastMath, IntPredicate, NO_FAST_MATH};
use crate::fir::constraints::{ANY_INTEGER, ANY_LOGICAL};
use crate::hlfir::types::{
    ARRAY, ENTITY, EXPR, INTEGERS, LOGICALS, MASK, NUMBERS, NUMBERS_OR_LOGICALS, STRING, STRING_VALUE, VALUE,
};
use crate::hlfir::verify;

keyword_enum! {
    /// Which string a [`CharExtremum`] picks.
    pub enum Extremum { Min "min" = 0, Max "max" = 1 }
}

ops! {
    /// A reduction of a logical array, over one dimension or all.
    MaskReduction = [ALL = "hlfir.all", ANY = "hlfir.any", COUNT = "hlfir.count"] {
        operands { mask: One = LOGICALS, dim: Maybe = ANY_INTEGER }
        results { value: One = VALUE }
        .effects(&[(Allocate, "value"), (Read, "mask")])
        .format(" $mask{ dim $dim}%attrs : %signature")
        .verify_parts(verify::reduction)
    }

    /// A reduction of the elements that a mask selects, over one dimension or all.
    Reduction = [SUM = "hlfir.sum", PRODUCT = "hlfir.product", MAXVAL = "hlfir.maxval", MINVAL = "hlfir.minval"] {
        operands { array: One = ARRAY, dim: Maybe = ANY_INTEGER, mask: Maybe = MASK }
        results { value: One = VALUE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .effects(&[(Allocate, "value"), (Read, "array"), (Read, "mask")])
        .format(" $array{ dim $dim}{ mask $mask}%attrs : %signature")
        .verify_parts(verify::reduction)
    }

    /// The position of the greatest or least element.
    Location = [MAXLOC = "hlfir.maxloc", MINLOC = "hlfir.minloc"] {
        operands { array: One = ARRAY, dim: Maybe = ANY_INTEGER, mask: Maybe = MASK, back: Maybe = ANY_LOGICAL }
        results { position: One = VALUE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .effects(&[(Allocate, "position"), (Read, "array"), (Read, "mask")])
        .format(" $array{ dim $dim}{ mask $mask}{ back $back}%attrs : %signature")
        .verify_parts(verify::mask_conforms)
    }

    /// A product of vectors or matrices.
    Product = [
        DOT = "hlfir.dot_product".verify_parts(verify::dot_product),
        MATMUL = "hlfir.matmul".verify_parts(verify::matmul),
        /// Transposes `lhs` first.
        MATMUL_TRANSPOSE = "hlfir.matmul_transpose".verify_parts(verify::matmul),
    ] {
        operands { lhs: One = NUMBERS_OR_LOGICALS, rhs: One = NUMBERS_OR_LOGICALS }
        results { value: One = VALUE }
        attrs { fastmath: Required<FastMath> = NO_FAST_MATH }
        .effects(&[(Allocate, "value"), (Read, "lhs"), (Read, "rhs")])
        .format(" $lhs $rhs%attrs : %signature")
    }

    /// exchanges the rows and columns of a matrix.
    Transpose = "hlfir.transpose" {
        operands { array: One = ARRAY }
        results { value: One = EXPR }
        .effects(&[(Allocate, "value"), (Read, "array")])
        .format(" $array%attrs : %signature")
        .verify_parts(verify::keeps_rank)
    }

    /// rotates an array along a dimension.
    CircularShift = "hlfir.cshift" {
        operands { array: One = ARRAY, shift: One = INTEGERS, dim: Maybe = ANY_INTEGER }
        results { value: One = EXPR }
        .effects(&[(Allocate, "value"), (Read, "array"), (Read, "shift")])
        .format(" $array $shift{ dim $dim}%attrs : %signature")
        .verify_parts(verify::keeps_rank)
    }

    /// shifts an array along a dimension, and fills the gap.
    EndOffShift = "hlfir.eoshift" {
        operands { array: One = ARRAY, shift: One = INTEGERS, boundary: Maybe = ENTITY, dim: Maybe = ANY_INTEGER }
        results { value: One = EXPR }
        .effects(&[(Allocate, "value"), (Read, "array"), (Read, "shift"), (Read, "boundary")])
        .format(" $array $shift{ boundary $boundary}{ dim $dim}%attrs : %signature")
        .verify_parts(verify::keeps_rank)
    }

    /// an array's elements in another shape.
    Reshape = "hlfir.reshape" {
        operands { array: One = ARRAY, shape: One = NUMBERS, pad: Maybe = ARRAY, order: Maybe = NUMBERS }
        results { value: One = EXPR }
        .effects(&[(Allocate, "value"), (Read, "array"), (Read, "shape"), (Read, "pad"), (Read, "order")])
        .format(" $array $shape{ pad $pad}{ order $order}%attrs : %signature")
    }

    /// joins strings; `length` is that of the result.
    Concat = "hlfir.concat" {
        operands { strings: Many = STRING, length: One = ANY_INTEGER }
        results { value: One = STRING_VALUE }
        .effects(&[(Allocate, "value"), (Read, "strings")])
        .format(" $strings len $length%attrs : %signature")
        .verify_parts(verify::strings)
    }

    /// compares two strings, padding the shorter with blanks.
    CompareChar = "hlfir.cmpchar" {
        operands { lhs: One = STRING, rhs: One = STRING }
        results { holds: One = BOOL }
        attrs { predicate: Required<IntEnum<IntPredicate, 64>> }
        .effects(&[(Read, "lhs"), (Read, "rhs")])
        .format(" $predicate $lhs $rhs%attrs : %signature")
        .verify_parts(verify::strings)
    }

    /// the first or last of several strings in collating order.
    CharExtremum = "hlfir.char_extremum" {
        operands { strings: Many = STRING }
        results { value: One = STRING_VALUE }
        attrs { predicate: Required<IntEnum<Extremum, 32>> }
        .effects(&[(Allocate, "value"), (Read, "strings")])
        .format(" $predicate, $strings%attrs : %signature")
        .verify_parts(verify::strings)
    }

    /// a string without its trailing blanks.
    CharTrim = "hlfir.char_trim" {
        operands { string: One = STRING }
        results { value: One = STRING_VALUE }
        .effects(&[(Allocate, "value"), (Read, "string")])
        .format(" $string%attrs : %signature")
    }

    /// a string cut or padded to a length.
    SetLength = "hlfir.set_length" {
        operands { string: One = STRING, length: One = ANY_INTEGER }
        results { value: One = STRING_VALUE }
        .effects(&[(Allocate, "value"), (Read, "string")])
        .format(" $string len $length%attrs : %signature")
    }

    /// where a substring starts in a string, or zero.
    Index = "hlfir.index" {
        operands { substring: One = STRING, string: One = STRING, back: Maybe = ANY_LOGICAL }
        results { position: One = ANY_INTEGER }
        .effects(&[(Read, "substring"), (Read, "string")])
        .format(" $substring in $string{ back $back}%attrs : %signature")
        .verify_parts(verify::strings)
    }
}
