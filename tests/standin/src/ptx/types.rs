//! The fundamental types of PTX. Half precision is not among those that are known.

use super::lexer::{Literal, Result};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Class {
    Bits,
    Unsigned,
    Signed,
    Float,
    Predicate,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Type {
    pub(super) class: Class,
    pub(super) bits: u32,
}

impl Type {
    pub(super) const PREDICATE: Type = Type { class: Class::Predicate, bits: 1 };
    pub(super) const U32: Type = Type { class: Class::Unsigned, bits: 32 };
    pub(super) const U64: Type = Type { class: Class::Unsigned, bits: 64 };

    /// The type of a name without its dot.
    pub(super) fn named(name: &str) -> Option<Type> {
        let (class, bits) = match name.split_at_checked(1)? {
            ("p", "red") => return Some(Type::PREDICATE),
            ("b", bits) => (Class::Bits, bits),
            ("u", bits) => (Class::Unsigned, bits),
            ("s", bits) => (Class::Signed, bits),
            ("f", bits @ ("32" | "64")) => (Class::Float, bits),
            _ => return None,
        };
        Some(Type { class, bits: bits.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))? })
    }

    pub(super) fn len(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub(super) fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub(super) fn is_float(self) -> bool {
        self.class == Class::Float
    }

    #[inline(always)]
    pub(super) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The sign bit of a signed type, or else zero.
    #[inline(always)]
    pub(super) fn sign(self) -> u64 {
        u64::from(self.is_signed()) << (self.bits - 1)
    }

    /// A value that has no bits beyond the type's, as 64 bits of the same signedness.
    #[inline(always)]
    pub(super) fn extend(self, value: u64) -> u64 {
        (value ^ self.sign()).wrapping_sub(self.sign())
    }

    #[inline(always)]
    pub(super) fn number(self, value: u64) -> i128 {
        if self.is_signed() { (self.extend(value) as i64).into() } else { value.into() }
    }

    pub(super) fn encode(self, literal: Literal) -> Result<u64> {
        match (literal, self.class, self.bits) {
            (Literal::Integer(value), class, _) if class != Class::Float => Ok(value & self.mask()),
            (Literal::Single(bits), Class::Float | Class::Bits, 32) => Ok(bits.into()),
            (Literal::Double(bits), Class::Float | Class::Bits, 64) => Ok(bits),
            (Literal::Single(bits), Class::Float, 64) => Ok(f64::from(f32::from_bits(bits)).to_bits()),
            (Literal::Double(bits), Class::Float, 32) => Ok((f64::from_bits(bits) as f32).to_bits().into()),
            _ => Err("a constant has the wrong type".to_owned()),
        }
    }
}
