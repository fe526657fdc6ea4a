//! The formats of at most eight bits that have no infinity. They have so few numbers that rounding is a search.

/// Which bits stand for a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nan {
    None,
    /// Those of minus zero.
    SignAlone,
    /// All ones. Such a format holds powers of two only: it has no sign and no zero.
    AllOnes,
}

#[derive(Clone, Copy)]
pub(super) struct Tiny {
    pub(super) width: u32,
    fraction_bits: u32,
    bias: i32,
    nan: Nan,
}

impl Tiny {
    pub(super) const fn new(width: u32, fraction_bits: u32, bias: i32, nan: Nan) -> Self {
        Self { width, fraction_bits, bias, nan }
    }

    fn sign_bit(self) -> u128 {
        if self.nan == Nan::AllOnes { 0 } else { 1 << (self.width - 1) }
    }

    fn nan_bits(self) -> Option<u128> {
        match self.nan {
            Nan::None => None,
            Nan::SignAlone => Some(self.sign_bit()),
            Nan::AllOnes => Some((1 << self.width) - 1),
        }
    }

    pub(super) fn largest(self) -> u128 {
        if self.nan == Nan::AllOnes { (1 << self.width) - 2 } else { self.sign_bit() - 1 }
    }

    pub(super) fn negate(self, bits: u128) -> u128 {
        match self.nan {
            Nan::AllOnes => (1 << self.width) - 1,
            Nan::SignAlone if bits & !self.sign_bit() == 0 => bits,
            _ => bits ^ self.sign_bit(),
        }
    }

    /// The number that bits with no sign stand for. Those just past the largest give the next one in the series.
    fn magnitude(self, bits: u128) -> f64 {
        let (exponent, one) = ((bits >> self.fraction_bits) as i32, 1 << self.fraction_bits);
        let is_subnormal = exponent == 0 && self.nan != Nan::AllOnes;
        let (significand, exponent) = if is_subnormal { (bits, 1) } else { (one + bits % one, exponent) };
        significand as f64 * 2f64.powi(exponent - self.bias - self.fraction_bits as i32)
    }

    pub(super) fn to_f64(self, bits: u128) -> f64 {
        let sign = if bits & self.sign_bit() == 0 { 1.0 } else { -1.0 };
        if Some(bits) == self.nan_bits() { f64::NAN } else { sign * self.magnitude(bits & !self.sign_bit()) }
    }

    /// Rounds to nearest, and on a tie to an even significand. What is too large becomes a NaN, or else the largest.
    pub(super) fn nearest(self, value: f64) -> u128 {
        let is_nearest = |&bits: &u128| {
            let midpoint = self.magnitude(bits).midpoint(self.magnitude(bits + 1));
            value.abs() < midpoint || (value.abs() == midpoint && self.fraction_bits > 0 && bits % 2 == 0)
        };
        let bits = (0..=self.largest()).find(is_nearest).or(self.nan_bits()).unwrap_or(self.largest());
        if value.is_sign_negative() { self.negate(bits) } else { bits }
    }
}
