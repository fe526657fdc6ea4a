//! Flags and predicates.

use accolade_ir_core::{keyword_attr, keyword_enum, keyword_flags};

/// The default of a [`FastMath`] attribute, as text.
pub(crate) const NO_FAST_MATH: &str = "#arith.fastmath<none>";
/// The default of an [`Overflow`] attribute, as text.
pub(crate) const NO_OVERFLOW: &str = "#arith.overflow<none>";

keyword_flags! {
    /// The liberties that a floating-point op may take.
    pub struct FastMath separated by "," {
        NONE "none" = 0,
        FAST "fast" = 127,
        REASSOC "reassoc" = 1,
        NNAN "nnan" = 2,
        NINF "ninf" = 4,
        NSZ "nsz" = 8,
        ARCP "arcp" = 16,
        CONTRACT "contract" = 32,
        AFN "afn" = 64,
    }
}
keyword_attr!(FastMath: "#arith.fastmath" "<" ">" "");

keyword_flags! {
    /// The ways in which an integer op promises not to wrap.
    pub struct Overflow separated by ", " { NONE "none" = 0, NSW "nsw" = 1, NUW "nuw" = 2 }
}
keyword_attr!(Overflow: "#arith.overflow" "<" ">" "");

keyword_enum! {
    /// A comparison of integers: `s` reads them as signed, `u` as unsigned.
    pub enum IntPredicate {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
}

keyword_enum! {
    /// A comparison of floats: with a NaN, those that start with `o` are false and those with `u` are true.
    pub enum FloatPredicate {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
    }
}

keyword_enum! {
    /// Which neighbour stands for a number that a format cannot hold.
    pub enum Rounding {
        ToNearestEven "to_nearest_even",
        Downward "downward",
        Upward "upward",
        TowardZero "toward_zero",
        ToNearestAway "to_nearest_away",
    }
}
