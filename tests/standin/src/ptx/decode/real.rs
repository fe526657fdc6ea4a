//! Floating-point numbers in PTX's rounding modes.
//!
//! Both precisions are computed in double, rounded to nearest. For the other modes the sign of that rounding's error
//! says whether to step to a neighbour. It is exact unless a double-precision result is near the least normal number.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) is_single: bool,
    /// `.ftz`: subnormal inputs and results are zero.
    pub(super) flushes: bool,
    /// `.sat`: results are clamped to the range from 0 to 1.
    pub(super) saturates: bool,
    pub(super) rounding: Rounding,
}

impl Format {
    /// Whether the host's own arithmetic is all that is asked for.
    pub(super) fn is_plain(self) -> bool {
        self.rounding == Rounding::Nearest && !self.flushes && !self.saturates
    }

    #[inline]
    pub(super) fn get(self, bits: u64) -> f64 {
        self.flushed(if self.is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) })
    }

    /// The bits of a result, rounded to nearest.
    #[inline]
    pub(super) fn put(self, value: f64) -> u64 {
        let value = self.flushed(if self.is_single { (value as f32).into() } else { value });
        let value = match self.saturates {
            true if value > 0.0 => value.min(1.0),
            true => 0.0,
            false => value,
        };
        if self.is_single { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    /// The bits of a result that is `value` and a remainder with the sign of `error`.
    pub(super) fn round(self, value: f64, error: f64) -> u64 {
        let nearest = if self.is_single { (value as f32).into() } else { value };
        let up = |it: f64| if self.is_single { (it as f32).next_up().into() } else { it.next_up() };
        let down = |it: f64| -up(-it);
        let excess = if nearest == value { error } else { value - nearest };
        let other = if excess > 0.0 { up(nearest) } else { down(nearest) };
        let takes_other = match self.rounding {
            // Only a result that the first rounding has put halfway between two singles can be wrong.
            Rounding::Nearest => value - nearest == other - value && error * excess.signum() > 0.0,
            Rounding::Zero => excess * nearest.signum() < 0.0,
            Rounding::Down => excess < 0.0,
            Rounding::Up => excess > 0.0,
        };
        self.put(if takes_other { other } else { nearest })
    }

    /// `a * b + c`, which with a 1 or a zero is also a sum or a product.
    pub(super) fn multiply_add(self, a: f64, b: f64, c: f64) -> u64 {
        let value = a.mul_add(b, c);
        // Boldo and Muller's exact error of a fused multiply-add.
        let product = a * b;
        let (low, lowest) = exact_sum(c, a.mul_add(b, -product));
        let (high, middle) = exact_sum(product, low);
        let error = (high - value) + middle + lowest;
        match value {
            _ if value.is_infinite() && [a, b, c].iter().all(|it| it.is_finite()) => self.round(value, -value),
            // Terms that cancel give -0 in this mode alone.
            0.0 if error == 0.0 && self.rounding == Rounding::Down => self.put(-(-a).mul_add(b, -c)),
            _ => self.round(value, error),
        }
    }

    pub(super) fn divide(self, a: f64, b: f64) -> u64 {
        let value = a / b;
        let overflows = value.is_infinite() && a.is_finite() && b != 0.0;
        self.round(value, if overflows { -value } else { (-value).mul_add(b, a) * b.signum() })
    }

    pub(super) fn square_root(self, a: f64) -> u64 {
        self.round(a.sqrt(), (-a.sqrt()).mul_add(a.sqrt(), a))
    }

    /// The value rounded to a whole number.
    pub(super) fn whole(self, value: f64) -> f64 {
        match self.rounding {
            Rounding::Nearest => value.round_ties_even(),
            Rounding::Zero => value.trunc(),
            Rounding::Down => value.floor(),
            Rounding::Up => value.ceil(),
        }
    }

    #[inline]
    fn flushed(self, value: f64) -> f64 {
        let least = if self.is_single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        if self.flushes && value.abs() < least { 0.0_f64.copysign(value) } else { value }
    }
}

/// A sum, and what its rounding lost.
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}
