//! Floating-point formats, and their numbers as text.

mod quick;

use std::fmt::Write as _;

use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert};

/// The 19-bit format of tensor cores.
struct Tf32Semantics;

impl Semantics for Tf32Semantics {
    const BITS: usize = 19;
    const EXP_BITS: usize = 8;
}

macro_rules! float_kinds {
    ($($name:ident $keyword:literal $float:ty;)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $keyword, "`.")] $name,)*
        }

        impl FloatKind {
            pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The name of the type.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$name => $keyword,)* }
            }

            /// The number of bits.
            pub fn width(self) -> u32 {
                match self { $(Self::$name => <$float>::BITS as u32,)* }
            }

            /// The bits of the greatest finite number, or of its negation.
            pub fn largest(self, negative: bool) -> u128 {
                match self { $(Self::$name => if negative { -<$float>::largest() } else { <$float>::largest() }.to_bits(),)* }
            }

            /// The bits of the number nearest to `value`.
            pub fn bits_from_f64(self, value: f64) -> u128 {
                let double = ieee::Double::from_bits(value.to_bits().into());
                match self { $(Self::$name => FloatConvert::<$float>::convert(double, &mut false).value.to_bits(),)* }
            }

            /// The `f64` nearest to the number that `bits` encode.
            pub fn to_f64(self, bits: u128) -> f64 {
                let double: ieee::Double = match self { $(Self::$name => <$float>::from_bits(bits).convert(&mut false).value,)* };
                f64::from_bits(double.to_bits() as u64)
            }

            fn parse_exactly(self, decimal: &str) -> Option<u128> {
                match self { $(Self::$name => decimal.parse::<$float>().ok().map(Float::to_bits),)* }
            }

            fn decimal(self, bits: u128) -> Option<String> {
                match self { $(Self::$name => decimal(<$float>::from_bits(bits)),)* }
            }
        }
    };
}

float_kinds! {
    F16 "f16" ieee::Half;
    Bf16 "bf16" ieee::BFloat;
    Tf32 "tf32" IeeeFloat<Tf32Semantics>;
    F32 "f32" ieee::Single;
    F64 "f64" ieee::Double;
    F80 "f80" ieee::X87DoubleExtended;
    F128 "f128" ieee::Quad;
    F8E5M2 "f8E5M2" ieee::Float8E5M2;
    F8E4M3Fn "f8E4M3FN" ieee::Float8E4M3FN;
}

impl FloatKind {
    /// The bits for a decimal literal. Narrow formats round through `f64`, as LLVM's do; wide ones keep every digit.
    pub(crate) fn parse(self, decimal: &str) -> Option<u128> {
        match self {
            Self::F80 | Self::F128 => self.parse_exactly(decimal),
            Self::F64 => Some(decimal.parse::<f64>().ok()?.to_bits().into()),
            Self::F32 => Some((decimal.parse::<f64>().ok()? as f32).to_bits().into()),
            _ => Some(self.bits_from_f64(decimal.parse().ok()?)),
        }
    }

    /// LLVM's spelling of a number. With `exact`, the formats wider than `f64` are spelled as bits.
    pub(crate) fn spell(self, bits: u128, exact: bool) -> String {
        let decimal = || self.quick_decimal(bits).or_else(|| self.decimal(bits));
        (!exact || self.width() <= 64).then(decimal).flatten().unwrap_or_else(|| format!("0x{bits:X}"))
    }

    fn quick_decimal(self, bits: u128) -> Option<String> {
        let (number, precision) = match self {
            Self::F32 => (f32::from_bits(bits as u32).into(), 9),
            Self::F64 => (f64::from_bits(bits as u64), 17),
            _ => return None,
        };
        quick::decimal(number, precision, |text| self.parse(text) == Some(bits))
    }
}

/// Six digits if they give the number back, else as many as the format can need; `None` if only bits will do.
fn decimal<F: Float>(number: F) -> Option<String> {
    if !number.is_finite() {
        return None;
    }
    let mut text = format!("{number:#width$.6}", width = 0);
    if text.parse::<F>().is_ok_and(|read| read.bitwise_eq(number)) {
        return Some(text);
    }
    text.clear();
    write!(text, "{number}").ok()?;
    text.contains('.').then_some(text)
}
