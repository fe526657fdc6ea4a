//! LLVM's spelling of everyday `f32` and `f64` numbers, without the allocating big integers of the general routine.
//!
//! The digits are not the correctly rounded ones: LLVM first cuts the exact decimal down to about the wanted length,
//! and only then rounds, which is why 0.7 is `0.69999999999999996`.

use std::fmt::Write;

const SHORT_DIGITS: u32 = 6;
/// The most zeros that the long form writes before it turns to an exponent.
const MOST_PADDING: i32 = 3;

/// An unsigned integer, least significant word first. It holds the exact digits of numbers from about 1e-40 to 1e110.
struct Wide([u64; 6]);

impl Wide {
    fn multiply<const BASE: u64>(&mut self, mut power: u32) -> Option<()> {
        while power > 0 {
            let step = power.min(const { u64::MAX.ilog(BASE) });
            let (factor, mut carry) = (BASE.pow(step), 0);
            self.0.iter_mut().for_each(|word| (*word, carry) = word.carrying_mul(factor, carry));
            power = (carry == 0).then_some(power - step)?;
        }
        Some(())
    }

    fn drop_digits(&mut self, mut count: u32) {
        while count > 0 {
            let step = count.min(u64::MAX.ilog10());
            let (divisor, mut remainder) = (10u128.pow(step), 0);
            for word in self.0.iter_mut().rev().skip_while(|word| **word == 0) {
                let part = remainder << 64 | u128::from(*word);
                (*word, remainder) = ((part / divisor) as u64, part % divisor);
            }
            count -= step;
        }
    }

    fn bits(&self) -> u32 {
        self.0.iter().rposition(|&word| word != 0).map_or(0, |top| top as u32 * 64 + self.0[top].ilog2() + 1)
    }
}

/// At most `precision` digits of a positive normal number, with no zero at the end, and the power of ten of the last.
fn digits(number: f64, precision: u32) -> Option<(u64, i32)> {
    let significand = number.to_bits() & ((1 << 52) - 1) | 1 << 52;
    let exponent = (number.to_bits() >> 52) as i32 - 1075 + significand.trailing_zeros() as i32;
    let mut wide = Wide([significand >> significand.trailing_zeros(), 0, 0, 0, 0, 0]);
    if exponent < 0 {
        wide.multiply::<5>(exponent.unsigned_abs())
    } else {
        wide.multiply::<2>(exponent.unsigned_abs())
    }?;
    // 196/59 is just over log2(10).
    let cut = wide.bits().saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
    wide.drop_digits(cut);
    let mut digits = Some(wide.0[0]).filter(|_| wide.bits() <= 64)?;
    let excess = (digits.ilog10() + 1).saturating_sub(precision);
    if excess > 0 {
        digits = (digits / 10u64.pow(excess - 1) + 5) / 10;
    }
    let mut power = exponent.min(0) + (cut + excess) as i32;
    while digits % 10 == 0 {
        (digits, power) = (digits / 10, power + 1);
    }
    Some((digits, power))
}

/// The decimal spelling of `number`, whose format needs `precision` digits; `None` leaves it to the general routine.
pub(super) fn decimal(number: f64, precision: u32, reads_back: impl Fn(&str) -> bool) -> Option<String> {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if !number.is_normal() {
        return (number == 0.0).then(|| format!("{sign}0.000000e+00"));
    }
    let mut buffer = itoa::Buffer::new();
    let (short, power) = digits(number.abs(), SHORT_DIGITS)?;
    let (first, rest) = buffer.format(short).split_at(1);
    let (exponent, mut exponent_buffer) = (power + rest.len() as i32, itoa::Buffer::new());
    let lead = &(if exponent < 0 { "e-0" } else { "e+0" })[..if exponent.abs() < 10 { 3 } else { 2 }];
    let mut text = String::with_capacity(32);
    text.extend([sign, first, ".", rest, &"000000"[rest.len()..], lead, exponent_buffer.format(exponent.abs())]);
    if reads_back(&text) {
        return Some(text);
    }

    let (long, power) = digits(number.abs(), precision)?;
    let long = buffer.format(long);
    let leading = power + long.len() as i32 - 1;
    text.truncate(sign.len());
    match leading {
        _ if power >= 0 || long.len() == 1 => return None,
        0.. => write!(text, "{}.{}", &long[..=leading as usize], &long[leading as usize + 1..]),
        _ if -leading <= MOST_PADDING => write!(text, "0.{long:0>width$}", width = -power as usize),
        _ => write!(text, "{}.{}E{leading}", &long[..1], &long[1..]),
    }
    .ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::FloatKind;

    fn everyday() -> impl Strategy<Value = f64> {
        let literal = (-99_999_999..99_999_999, 0..8u32, -45..20);
        literal.prop_map(|(digits, cut, power)| format!("{}e{power}", digits / 10i32.pow(cut)).parse().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_the_general_routine(number in prop_oneof![4 => everyday(), 1 => any::<f64>()]) {
            for kind in [FloatKind::F32, FloatKind::F64] {
                let bits = kind.bits_from_f64(number);
                if let Some(quick) = kind.quick_decimal(bits) {
                    prop_assert_eq!(Some(quick), kind.decimal(bits));
                }
            }
        }
    }

    #[test]
    fn takes_the_numbers_that_programs_use() {
        let spell = |number: f64| FloatKind::F64.quick_decimal(number.to_bits().into());
        assert_eq!(spell(0.7).as_deref(), Some("0.69999999999999996"));
        assert_eq!(spell(-1e-12).as_deref(), Some("-9.9999999999999998E-13"));
        assert_eq!(spell(250.0).as_deref(), Some("2.500000e+02"));
    }
}
