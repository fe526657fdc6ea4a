//! Floating-point formats, and their numbers as text.

mod quick;
mod tiny;

use std::fmt::Write as _;

use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert};
use tiny::{Nan, Tiny};

/// A format that follows IEEE 754's rules at other sizes.
struct Sizes<const BITS: usize, const EXP_BITS: usize>;

impl<const BITS: usize, const EXP_BITS: usize> Semantics for Sizes<BITS, EXP_BITS> {
    const BITS: usize = BITS;
    const EXP_BITS: usize = EXP_BITS;
}

macro_rules! float_kinds {
    (
        ieee { $($name:ident $keyword:literal $float:ty;)* }
        tiny { $($tiny_name:ident $tiny_keyword:literal $tiny:expr;)* }
    ) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $keyword, "`.")] $name,)*
            $(#[doc = concat!("`", $tiny_keyword, "`.")] $tiny_name,)*
        }

        impl FloatKind {
            pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$name),)*
                    $($tiny_keyword => Some(Self::$tiny_name),)*
                    _ => None,
                }
            }

            /// The name of the type.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$name => $keyword,)*
                    $(Self::$tiny_name => $tiny_keyword,)*
                }
            }

            /// The number of bits.
            pub fn width(self) -> u32 {
                match self {
                    $(Self::$name => <$float>::BITS as u32,)*
                    $(Self::$tiny_name => $tiny.width,)*
                }
            }

            /// The bits of the number nearest to `value`.
            pub fn bits_from_f64(self, value: f64) -> u128 {
                let double = ieee::Double::from_bits(value.to_bits().into());
                match self {
                    $(Self::$name => FloatConvert::<$float>::convert(double, &mut false).value.to_bits(),)*
                    $(Self::$tiny_name => $tiny.nearest(value),)*
                }
            }

            /// The bits of the number with the other sign.
            pub(crate) fn negate(self, bits: u128) -> u128 {
                match self {
                    $(Self::$tiny_name => $tiny.negate(bits),)*
                    _ => bits ^ (1 << (self.width() - 1)),
                }
            }

            fn parse_exactly(self, decimal: &str) -> Option<u128> {
                match self {
                    $(Self::$name => decimal.parse::<$float>().ok().map(Float::to_bits),)*
                    $(Self::$tiny_name => decimal.parse().ok().map(|value| $tiny.nearest(value)),)*
                }
            }

            fn decimal(self, bits: u128) -> Option<String> {
                match self {
                    $(Self::$name => decimal(<$float>::from_bits(bits)),)*
                    $(Self::$tiny_name => six_digits($tiny.to_f64(bits)),)*
                }
            }
        }
    };
}

float_kinds! {
    ieee {
        F16 "f16" ieee::Half;
        Bf16 "bf16" ieee::BFloat;
        Tf32 "tf32" IeeeFloat<Sizes<19, 8>>;
        F32 "f32" ieee::Single;
        F64 "f64" ieee::Double;
        F80 "f80" ieee::X87DoubleExtended;
        F128 "f128" ieee::Quad;
        F8E5M2 "f8E5M2" ieee::Float8E5M2;
        F8E4M3Fn "f8E4M3FN" ieee::Float8E4M3FN;
        F8E4M3 "f8E4M3" IeeeFloat<Sizes<8, 4>>;
        F8E3M4 "f8E3M4" IeeeFloat<Sizes<8, 3>>;
    }
    tiny {
        F8E5M2Fnuz "f8E5M2FNUZ" Tiny::new(8, 2, 16, Nan::SignAlone);
        F8E4M3Fnuz "f8E4M3FNUZ" Tiny::new(8, 3, 8, Nan::SignAlone);
        F8E4M3B11Fnuz "f8E4M3B11FNUZ" Tiny::new(8, 3, 11, Nan::SignAlone);
        F8E8M0Fnu "f8E8M0FNU" Tiny::new(8, 0, 127, Nan::AllOnes);
        F6E3M2Fn "f6E3M2FN" Tiny::new(6, 2, 3, Nan::None);
        F6E2M3Fn "f6E2M3FN" Tiny::new(6, 3, 1, Nan::None);
        F4E2M1Fn "f4E2M1FN" Tiny::new(4, 1, 1, Nan::None);
    }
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

/// Enough to tell apart the numbers of any [`Tiny`] format.
fn six_digits(number: f64) -> Option<String> {
    number.is_finite().then(|| format!("{:#width$.6}", ieee::Double::from_bits(number.to_bits().into()), width = 0))
}
