//! Arithmetic, comparisons and logic on integers, bits and predicates.

use super::{Class, Operand, Result, Statement, Type, computation, unknown};

impl Statement<'_, '_, '_, '_> {
    pub(super) fn integer(&mut self, name: &str, ty: Type) -> Result<()> {
        // Flipping the sign bit makes signed numbers compare as unsigned ones do.
        let sign = ty.sign();
        match name {
            "addc" | "subc" | "madc" => self.with_carry(name, ty),
            "add" | "sub" | "mad" if self.modifiers.contains(&"cc") => self.with_carry(name, ty),
            "add" => self.compute(ty, [ty; 2], |[a, b]| a.wrapping_add(b)),
            "sub" => self.compute(ty, [ty; 2], |[a, b]| a.wrapping_sub(b)),
            "mul" | "mad" => self.multiply(name == "mad", ty),
            "mul24" if self.has("lo") => self.compute(ty, [ty; 2], move |values| {
                let short = Type { bits: 24, ..ty };
                values.into_iter().fold(1, |product, value| short.extend(value & short.mask()).wrapping_mul(product))
            }),
            // Division by zero gives an unspecified value, and no fault.
            "div" | "rem" => {
                let is_division = name == "div";
                self.compute(ty, [ty; 2], move |[a, b]| match (ty.extend(a) as i64, ty.extend(b) as i64) {
                    (_, 0) => u64::MAX,
                    (a, b) if sign != 0 => (if is_division { a.wrapping_div(b) } else { a.wrapping_rem(b) }) as u64,
                    _ if is_division => a / b,
                    _ => a % b,
                })
            }
            "neg" => self.compute(ty, [ty], |[a]| a.wrapping_neg()),
            "abs" => self.compute(ty, [ty], move |[a]| if a & sign != 0 { a.wrapping_neg() } else { a }),
            "min" => self.compute(ty, [ty; 2], move |[a, b]| (a ^ sign).min(b ^ sign) ^ sign),
            "max" => self.compute(ty, [ty; 2], move |[a, b]| (a ^ sign).max(b ^ sign) ^ sign),
            "sad" => self.compute(ty, [ty; 3], move |[a, b, c]| (a ^ sign).abs_diff(b ^ sign).wrapping_add(c)),
            "setp" => self.compare_integers(ty),
            _ => self.bits(name, ty),
        }
    }

    fn multiply(&mut self, adds: bool, ty: Type) -> Result<()> {
        let wide = Type { bits: (2 * ty.bits).min(64), ..ty };
        let widened = move |a, b| ty.extend(a).wrapping_mul(ty.extend(b));
        match (self.one_of(&["lo", "hi", "wide"]), adds) {
            (Some("lo"), false) => self.compute(ty, [ty; 2], |[a, b]| a.wrapping_mul(b)),
            (Some("lo"), true) => self.compute(ty, [ty; 3], |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
            (Some("hi"), false) => self.compute(ty, [ty; 2], move |[a, b]| high_product(ty, a, b)),
            (Some("hi"), true) => self.compute(ty, [ty; 3], move |[a, b, c]| high_product(ty, a, b).wrapping_add(c)),
            (Some(_), false) if ty != wide => self.compute(wide, [ty; 2], move |[a, b]| widened(a, b)),
            (Some(_), true) if ty != wide => {
                self.compute(wide, [ty, ty, wide], move |[a, b, c]| widened(a, b).wrapping_add(c))
            }
            _ => unknown(),
        }
    }

    /// The instructions of extended precision, which read or write the carry flag.
    fn with_carry(&mut self, name: &str, ty: Type) -> Result<()> {
        let (result, [mut a, mut b]) = (self.result(ty)?, self.sources([ty; 2])?);
        if name.starts_with("mad") {
            let is_high = self.one_of(&["lo", "hi"]).map_or_else(unknown, Ok)? == "hi";
            let product = move |[a, b]: [u64; 2]| if is_high { high_product(ty, a, b) } else { a.wrapping_mul(b) };
            self.step(computation(Operand::SINK, [a, b], move |values| product(values) & ty.mask()))?;
            (a, b) = (Operand::SINK, self.source(ty)?);
        }
        let sources = [a, b, if name.ends_with('c') { Operand::CARRY } else { self.constant(0) }];
        let direction = if name.starts_with("sub") { -1 } else { 1 };
        let total = move |[a, b, carry]: [u64; 3]| i128::from(a) + direction * (i128::from(b) + i128::from(carry));
        self.step(computation(Operand::SCRATCH, sources, move |values| total(values) as u64 & ty.mask()))?;
        if self.has("cc") {
            self.step(computation(Operand::CARRY, sources, move |values| (total(values) >> ty.bits != 0).into()))?;
        }
        self.copy(result, Operand::SCRATCH)
    }

    fn compare_integers(&mut self, ty: Type) -> Result<()> {
        let (result, sign) = (Type::PREDICATE, ty.sign());
        match self.one_of(&["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"]) {
            Some("eq") => self.compute(result, [ty; 2], |[a, b]| (a == b).into()),
            Some("ne") => self.compute(result, [ty; 2], |[a, b]| (a != b).into()),
            _ if ty.class == Class::Bits => unknown(),
            Some("lt" | "lo") => self.compute(result, [ty; 2], move |[a, b]| (a ^ sign < b ^ sign).into()),
            Some("le" | "ls") => self.compute(result, [ty; 2], move |[a, b]| (a ^ sign <= b ^ sign).into()),
            Some("gt" | "hi") => self.compute(result, [ty; 2], move |[a, b]| (a ^ sign > b ^ sign).into()),
            Some(_) => self.compute(result, [ty; 2], move |[a, b]| (a ^ sign >= b ^ sign).into()),
            None => unknown(),
        }
    }

    fn bits(&mut self, name: &str, ty: Type) -> Result<()> {
        let (word, unused) = (Type::U32, 64 - ty.bits);
        match name {
            "and" => self.compute(ty, [ty; 2], |[a, b]| a & b),
            "or" => self.compute(ty, [ty; 2], |[a, b]| a | b),
            "xor" => self.compute(ty, [ty; 2], |[a, b]| a ^ b),
            "not" => self.compute(ty, [ty], |[a]| !a),
            "cnot" => self.compute(ty, [ty], |[a]| (a == 0).into()),
            "shl" => self.compute(ty, [ty, word], |[a, by]| a.unbounded_shl(by as u32)),
            "shr" if ty.is_signed() => {
                self.compute(ty, [ty, word], move |[a, by]| (ty.extend(a) as i64 >> by.min(63)) as u64)
            }
            "shr" => self.compute(ty, [ty, word], |[a, by]| a.unbounded_shr(by as u32)),
            "shf" => {
                let choices = self.one_of(&["l", "r"]).zip(self.one_of(&["wrap", "clamp"]));
                let (is_left, wraps) =
                    choices.map_or_else(unknown, |(side, mode)| Ok((side == "l", mode == "wrap")))?;
                self.compute(ty, [word; 3], move |[low, high, by]| {
                    let (both, by) = (high << 32 | low, if wraps { by % 32 } else { by.min(32) });
                    if is_left { both << by >> 32 } else { both >> by }
                })
            }
            "popc" => self.compute(word, [ty], |[a]| a.count_ones().into()),
            "clz" => self.compute(word, [ty], move |[a]| (a.leading_zeros() - unused).into()),
            "brev" => self.compute(ty, [ty], move |[a]| a.reverse_bits() >> unused),
            "bfind" => {
                let gives_shift = self.has("shiftamt");
                self.compute(word, [ty], move |[a]| {
                    let position = (if a & ty.sign() != 0 { !a & ty.mask() } else { a }).checked_ilog2();
                    position.map_or(u32::MAX, |it| if gives_shift { ty.bits - 1 - it } else { it }).into()
                })
            }
            "bfe" => self.compute(ty, [ty, word, word], move |[a, start, len]| {
                let (start, len) = (start as u32 & 0xff, (len as u32 & 0xff).min(64));
                let field = Type { bits: len.max(1), ..ty };
                let shifted =
                    if ty.is_signed() { (ty.extend(a) as i64 >> start.min(63)) as u64 } else { a.unbounded_shr(start) };
                if len == 0 { 0 } else { field.extend(shifted & field.mask()) }
            }),
            "bfi" => self.compute(ty, [ty, ty, word, word], |[field, into, start, len]| {
                let start = start as u32 & 0xff;
                let mask = (!u64::MAX.unbounded_shl(len as u32 & 0xff)).unbounded_shl(start);
                into & !mask | field.unbounded_shl(start) & mask
            }),
            "szext" => {
                let wraps = self.one_of(&["wrap", "clamp"]).map_or_else(unknown, Ok)? == "wrap";
                self.compute(ty, [ty, word], move |[a, len]| match if wraps { len % 32 } else { len.min(32) } {
                    0 => 0,
                    bits => Type { bits: bits as u32, ..ty }.extend(a & !(u64::MAX << bits)),
                })
            }
            "prmt" => self.compute(ty, [word; 3], |[low, high, selectors]| {
                let bytes = (high << 32 | low).to_le_bytes();
                let pick = |selector: u64| {
                    let byte = bytes[selector as usize & 7];
                    if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
                };
                u32::from_le_bytes([0, 4, 8, 12].map(|shift| pick(selectors >> shift))).into()
            }),
            _ => unknown(),
        }
    }
}

fn high_product(ty: Type, a: u64, b: u64) -> u64 {
    (ty.number(a).wrapping_mul(ty.number(b)) >> ty.bits) as u64
}
