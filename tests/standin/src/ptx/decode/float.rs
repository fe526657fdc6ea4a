//! Arithmetic and comparisons on floating-point numbers. An approximate instruction is as exact as its format allows.

use super::real::{Format, Rounding};
use super::{Result, Statement, Type, unknown};

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

impl Statement<'_, '_, '_, '_> {
    /// The rounding modifier, out of the four that end in `suffix`.
    pub(super) fn rounding(&mut self, suffix: &str) -> Option<Rounding> {
        let modes = [("rn", Rounding::Nearest), ("rz", Rounding::Zero), ("rm", Rounding::Down), ("rp", Rounding::Up)];
        let mode_of = |modifier: &str| modes.iter().find(|(name, _)| modifier.strip_suffix(suffix) == Some(name));
        let index = self.modifiers.iter().position(|modifier| mode_of(modifier).is_some())?;
        mode_of(self.modifiers.remove(index)).map(|&(_, mode)| mode)
    }

    pub(super) fn float(&mut self, name: &str, ty: Type) -> Result<()> {
        let (rounding, is_approximate) = (self.rounding(""), self.one_of(&["approx", "full"]).is_some());
        let (is_single, flushes, saturates) = (ty.bits == 32, self.has("ftz"), self.has("sat"));
        let it = Format { is_single, flushes, saturates, rounding: rounding.unwrap_or(Rounding::Nearest) };
        let sign = 1 << (ty.bits - 1);

        // The common instructions need none of `Format`'s care.
        macro_rules! plain {
            (|$($value:ident),*| $result:expr) => {
                if is_single {
                    self.compute(ty, [ty; _], |[$($value),*]| { $(let $value = single($value);)* $result.to_bits().into() })
                } else {
                    self.compute(ty, [ty; _], |[$($value),*]| { $(let $value = f64::from_bits($value);)* $result.to_bits() })
                }
            };
        }
        match name {
            "fma" | "mad" | "div" | "sqrt" | "rcp" if rounding.is_none() && !is_approximate => unknown(),
            "add" if it.is_plain() => plain!(|a, b| a + b),
            "sub" if it.is_plain() => plain!(|a, b| a - b),
            "mul" if it.is_plain() => plain!(|a, b| a * b),
            "div" if it.is_plain() => plain!(|a, b| a / b),
            "sqrt" if it.is_plain() => plain!(|a| a.sqrt()),
            "fma" | "mad" if it.is_plain() => plain!(|a, b, c| a.mul_add(b, c)),
            "add" => self.compute(ty, [ty; 2], move |[a, b]| it.multiply_add(it.get(a), 1.0, it.get(b))),
            "sub" => self.compute(ty, [ty; 2], move |[a, b]| it.multiply_add(it.get(a), 1.0, -it.get(b))),
            "mul" => self.compute(ty, [ty; 2], move |[a, b]| {
                it.multiply_add(it.get(a), it.get(b), 0.0_f64.copysign(it.get(a) * it.get(b)))
            }),
            "fma" | "mad" => {
                self.compute(ty, [ty; 3], move |[a, b, c]| it.multiply_add(it.get(a), it.get(b), it.get(c)))
            }
            "div" => self.compute(ty, [ty; 2], move |[a, b]| it.divide(it.get(a), it.get(b))),
            "sqrt" => self.compute(ty, [ty], move |[a]| it.square_root(it.get(a))),
            "rcp" if !is_approximate => self.compute(ty, [ty], move |[a]| it.divide(1.0, it.get(a))),
            "neg" | "abs" => {
                let (kept, flipped) = if name == "neg" { (u64::MAX, sign) } else { (!sign, 0) };
                self.compute(ty, [ty], move |[a]| (if flushes { it.put(it.get(a)) } else { a }) & kept ^ flipped)
            }
            "copysign" => self.compute(ty, [ty; 2], move |[from, value]| value & !sign | from & sign),
            "min" | "max" => {
                let (is_least, keeps_nan) = (name == "min", self.has("NaN"));
                self.compute(ty, [ty; 2], move |[a, b]| match (it.get(a), it.get(b)) {
                    (a, b) if a.is_nan() || b.is_nan() => it.put(if keeps_nan { f64::NAN } else { a.min(b) }),
                    (a, b) => it.put(if a.total_cmp(&b).is_lt() == is_least { a } else { b }),
                })
            }
            "setp" => self.compare_floats(ty, it),
            "testp" => self.classify(ty, it),
            _ if is_approximate => self.approximate(name, ty, it),
            _ => unknown(),
        }
    }

    fn approximate(&mut self, name: &str, ty: Type, it: Format) -> Result<()> {
        let function: fn(f64) -> f64 = match name {
            "rcp" => f64::recip,
            "rsqrt" => |a| a.sqrt().recip(),
            _ if !it.is_single => return unknown(),
            "sin" => f64::sin,
            "cos" => f64::cos,
            "tanh" => f64::tanh,
            "ex2" => f64::exp2,
            "lg2" => f64::log2,
            _ => return unknown(),
        };
        // In double precision with `.ftz`, only the upper words of the source and of the result count.
        let kept = if it.flushes && !it.is_single { u64::MAX << 32 } else { u64::MAX };
        self.compute(ty, [ty], move |[a]| it.put(function(it.get(a & kept))) & kept)
    }

    fn compare_floats(&mut self, ty: Type, it: Format) -> Result<()> {
        // A comparison is the set of outcomes for which it holds: less, equal, greater and unordered, from the lowest bit.
        const COMPARISONS: [&str; 14] =
            ["lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"];
        let name = self.one_of(&COMPARISONS);
        let outcomes =
            (1_u64..).zip(COMPARISONS).find(|&(_, it)| Some(it) == name).map_or_else(unknown, |it| Ok(it.0))?;
        self.compute(Type::PREDICATE, [ty; 2], move |[a, b]| {
            outcomes >> it.get(a).partial_cmp(&it.get(b)).map_or(3, |order| order as i32 + 1)
        })
    }

    fn classify(&mut self, ty: Type, it: Format) -> Result<()> {
        use std::num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
        let wanted: &[_] = match self.one_of(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"]) {
            Some("finite") => &[Zero, Subnormal, Normal],
            Some("infinite") => &[Infinite],
            Some("number") => &[Zero, Subnormal, Normal, Infinite],
            Some("notanumber") => &[Nan],
            Some("normal") => &[Zero, Normal],
            Some(_) => &[Subnormal],
            None => return unknown(),
        };
        self.compute(Type::PREDICATE, [ty], move |[a]| {
            wanted.contains(&if it.is_single { single(a).classify() } else { f64::from_bits(a).classify() }).into()
        })
    }
}
