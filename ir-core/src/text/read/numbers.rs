//! Integer and floating-point literals.

use super::Reader;
use super::tokens::ascii;
use crate::{Attr, AttrData, FloatKind, Result, Signedness, Type, TypeData};

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct Literal<'a> {
    position: usize,
    negative: bool,
    /// Without the sign.
    digits: &'a [u8],
    is_float: bool,
}

impl Literal<'_> {
    #[inline]
    fn magnitude(self) -> Option<u128> {
        match self.digits {
            _ if self.is_float => None,
            [b'0', b'x', hex @ ..] => u128::from_str_radix(ascii(hex), 16).ok(),
            short if short.len() < 20 => {
                Some(short.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0')).into())
            }
            long => ascii(long).parse().ok(),
        }
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn literal(&mut self) -> Result<Literal<'a>> {
        let position = self.position;
        let negative = self.eat("-");
        let start = self.position;
        let decimal = |from| self.scan(from, |byte| byte.is_ascii_digit());
        let mut end = decimal(start);
        if end == start {
            return Err(self.expected("a number"));
        }
        let is_float = self.byte(end) == b'.';
        if is_float {
            end = decimal(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = decimal(exponent);
            }
        } else if self.text[start..].starts_with(b"0x") && self.byte(start + 2).is_ascii_hexdigit() {
            end = self.scan(start + 2, |byte| byte.is_ascii_hexdigit());
        }
        self.advance_to(end);
        Ok(Literal { position, negative, digits: &self.text[start..end], is_float })
    }

    /// Reads an integer that fits in `T`.
    #[inline]
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        let magnitude = literal.magnitude().and_then(|magnitude| i128::try_from(magnitude).ok());
        let value = magnitude.and_then(|value| T::try_from(if literal.negative { -value } else { value }).ok());
        value.ok_or_else(|| self.error_at(literal.position, "expected an integer in range"))
    }

    /// Reads an integer, or `?` for `None`.
    pub fn integer_or_unknown(&mut self) -> Result<Option<i64>> {
        if self.eat("?") { Ok(None) } else { self.integer().map(Some) }
    }

    /// Reads a number and the `: type` after it; without one it is an `i64` or an `f64`.
    pub(super) fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let literal = self.literal()?;
        let ty = match ty {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if literal.is_float => Type::F64,
            None => Type::I64,
        };
        Ok(match self.cx.float_kind(ty) {
            Some(kind) => self.cx.intern_attr(AttrData::Float { bits: self.float_bits(literal, kind)?, ty }),
            None => self.cx.int_attr(self.int_value(literal, ty)?, ty),
        })
    }

    /// The value of `literal`, which must fit the integer or `index` type `ty`.
    pub(crate) fn int_value(&self, literal: Literal<'_>, ty: Type) -> Result<i128> {
        let (width, signedness) = match *self.cx.type_data(ty) {
            TypeData::Int { width, signedness } if !literal.is_float => (width, signedness),
            TypeData::Index if !literal.is_float => (64, Signedness::Signed),
            _ => {
                return Err(self
                    .error_at(literal.position, format_args!("this number cannot be a `{}`", self.cx.spell_type(ty))));
            }
        };
        let fits = |magnitude: &u128| {
            let (largest, spare) = match (literal.negative, signedness) {
                (true, Signedness::Unsigned) => return false,
                (true, _) => (magnitude.saturating_sub(1), 1),
                (false, _) => (*magnitude, u32::from(signedness == Signedness::Signed || width > 128)),
            };
            *magnitude == 0 || 128 - largest.leading_zeros() + spare <= width.min(128)
        };
        let Some(magnitude) = literal.magnitude().filter(fits) else {
            let room = if width > 128 {
                "128 bits, the most that are supported".into()
            } else {
                format!("`{}`", self.cx.spell_type(ty))
            };
            return Err(self.error_at(literal.position, format_args!("this integer does not fit in {room}")));
        };
        Ok(if literal.negative { (magnitude as i128).wrapping_neg() } else { magnitude as i128 })
    }

    /// The bits of `literal`, which must have a point or else be the bits in hexadecimal.
    pub(crate) fn float_bits(&self, literal: Literal<'_>, kind: FloatKind) -> Result<u128> {
        let bits = if literal.is_float {
            kind.parse(ascii(literal.digits)).map(|bits| if literal.negative { kind.negate(bits) } else { bits })
        } else {
            let is_bits = literal.digits.starts_with(b"0x") && !literal.negative;
            literal.magnitude().filter(|bits| is_bits && 128 - bits.leading_zeros() <= kind.width())
        };
        bits.ok_or_else(|| {
            self.error_at(
                literal.position,
                format_args!("expected a decimal point, or the bits of an `{}`", kind.keyword()),
            )
        })
    }

    /// Reads one element of a dense array of `element`.
    pub(crate) fn dense_array_element(&mut self, element: Type) -> Result<i64> {
        if let Some(value) = [false, true]
            .into_iter()
            .find(|&value| element == Type::I1 && self.eat(if value { "true" } else { "false" }))
        {
            return Ok(value.into());
        }
        let literal = self.literal()?;
        if let Some(kind) = self.cx.float_kind(element) {
            return Ok(self.float_bits(literal, kind)? as i64);
        }
        let spare = 64 - self.cx.int_width(element).filter(|&width| width > 1).unwrap_or(64).min(64);
        Ok((self.int_value(literal, element)? as i64) << spare >> spare)
    }
}
