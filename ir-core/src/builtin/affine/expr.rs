//! Affine expressions. Their constructors simplify as LLVM's do, so that equal input prints equally.

use std::sync::Arc;

use crate::Writer;
use crate::limits::with_stack;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expr {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Binary(Operator, Arc<(Expr, Expr)>),
}

use Expr::{Binary, Constant, Dimension, Symbol};
use Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};

impl Operator {
    pub(super) fn spelling(self) -> &'static str {
        match self {
            Add => "+",
            Mul => "*",
            FloorDiv => "floordiv",
            CeilDiv => "ceildiv",
            Mod => "mod",
        }
    }

    /// `None` if the result overflows or is undefined.
    fn fold(self, lhs: i64, rhs: i64) -> Option<i64> {
        let is_inexact = || lhs % rhs != 0;
        match self {
            Add => lhs.checked_add(rhs),
            Mul => lhs.checked_mul(rhs),
            FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(is_inexact() && (lhs < 0) != (rhs < 0))),
            CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(is_inexact() && (lhs < 0) == (rhs < 0))),
            Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
        }
    }

    pub(super) fn apply(self, lhs: &Expr, rhs: &Expr) -> Expr {
        with_stack(|| self.simplify(lhs, rhs)).unwrap_or_else(|| {
            let is_out_of_order = match (lhs, rhs) {
                (Dimension(first), Dimension(second)) | (Symbol(first), Symbol(second)) => first > second,
                _ => matches!((lhs, rhs), (Symbol(_), Dimension(_))),
            };
            let (lhs, rhs) = if matches!(self, Add | Mul) && is_out_of_order { (rhs, lhs) } else { (lhs, rhs) };
            Binary(self, Arc::new((lhs.clone(), rhs.clone())))
        })
    }

    fn simplify(self, lhs: &Expr, rhs: &Expr) -> Option<Expr> {
        match (self, lhs, rhs) {
            (_, &Constant(lhs), &Constant(rhs)) => self.fold(lhs, rhs).map(Constant),
            // Constants go to the right of symbols, and symbols to the right of dimensions.
            (Add | Mul, Constant(_), _) => Some(self.apply(rhs, lhs)),
            (Add | Mul, ..) if lhs.is_symbolic() && !rhs.is_symbolic() => Some(self.apply(rhs, lhs)),
            (Add, ..) => simplify_sum(lhs, rhs),
            (Mul, ..) => simplify_product(lhs, rhs),
            (FloorDiv | CeilDiv, _, &Constant(divisor)) if divisor != 0 => self.simplify_quotient(lhs, divisor),
            (Mod, _, &Constant(modulus)) if modulus > 0 => simplify_remainder(lhs, modulus),
            _ => None,
        }
    }

    fn simplify_quotient(self, dividend: &Expr, divisor: i64) -> Option<Expr> {
        if divisor == 1 {
            return Some(dividend.clone());
        }
        if let Some((factor, scale)) = dividend.with_constant(Mul)
            && scale.checked_rem(divisor) == Some(0)
        {
            return Some(factor.times(scale / divisor));
        }
        let (first, second) = dividend.parts(Add).filter(|_| self == FloorDiv)?;
        let divide = |term| FloorDiv.apply(term, &Constant(divisor));
        (first.is_multiple_of(divisor) || second.is_multiple_of(divisor))
            .then(|| Add.apply(&divide(first), &divide(second)))
    }
}

fn simplify_sum(lhs: &Expr, rhs: &Expr) -> Option<Expr> {
    match (lhs.with_constant(Add), rhs) {
        (_, Constant(0)) => return Some(lhs.clone()),
        (Some((rest, first)), &Constant(second)) => {
            return Some(Add.apply(rest, &Constant(first.checked_add(second)?)));
        }
        _ => {}
    }
    let (first, first_scale) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (second, second_scale) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if first == second {
        return Some(first.times(first_scale.checked_add(second_scale)?));
    }
    if let Some((rest, constant)) = lhs.with_constant(Add) {
        return Some(Add.apply(&Add.apply(rest, rhs), &Constant(constant)));
    }
    simplify_sum_to_remainder(lhs, rhs)
}

/// `x - (x floordiv q) * q` is `x mod q`, also where `x` is the last term of a longer sum.
fn simplify_sum_to_remainder(lhs: &Expr, rhs: &Expr) -> Option<Expr> {
    let (scaled, scale) = rhs.parts(Mul)?;
    if let Some((quotient, factor)) = scaled.parts(Mul).filter(|_| *scale == Constant(-1)) {
        let (dividend, divisor) = quotient.parts(FloorDiv)?;
        return (dividend == lhs && divisor == factor).then(|| Mod.apply(lhs, divisor));
    }
    let (dividend, divisor) = scaled.parts(FloorDiv)?;
    if matches!(divisor, Constant(1..)) && dividend == lhs && *divisor == scale.times(-1) {
        return Some(Mod.apply(lhs, divisor));
    }
    let (rest, last) = lhs.parts(Add)?;
    Some(Add.apply(rest, &Add.simplify(last, rhs)?))
}

fn simplify_product(lhs: &Expr, rhs: &Expr) -> Option<Expr> {
    match (lhs.with_constant(Mul), rhs) {
        _ if !rhs.is_symbolic() => None,
        (_, Constant(1)) => Some(lhs.clone()),
        (_, Constant(0)) => Some(Constant(0)),
        (Some((rest, first)), &Constant(second)) => Some(rest.times(first.checked_mul(second)?)),
        (Some((rest, constant)), _) => Some(Mul.apply(rest, rhs).times(constant)),
        (None, _) => None,
    }
}

fn simplify_remainder(dividend: &Expr, modulus: i64) -> Option<Expr> {
    let rest = match (dividend.parts(Add), dividend.with_constant(Mod)) {
        _ if dividend.is_multiple_of(modulus) => return Some(Constant(0)),
        (Some((first, second)), _) if first.is_multiple_of(modulus) => second,
        (Some((first, second)), _) if second.is_multiple_of(modulus) => first,
        (_, Some((inner, earlier))) if earlier > 0 && earlier % modulus == 0 => inner,
        _ => return None,
    };
    Some(Mod.apply(rest, &Constant(modulus)))
}

fn greatest_common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}

impl Expr {
    pub(super) fn times(&self, scale: i64) -> Self {
        Mul.apply(self, &Constant(scale))
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        Add.apply(self, &other.times(-1))
    }

    /// Whether no dimension appears.
    pub(super) fn is_symbolic(&self) -> bool {
        match self {
            Binary(_, parts) => parts.1.is_symbolic() && parts.0.is_symbolic(),
            leaf => !matches!(leaf, Dimension(_)),
        }
    }

    fn parts(&self, operator: Operator) -> Option<(&Self, &Self)> {
        match self {
            Binary(own, parts) if *own == operator => Some((&parts.0, &parts.1)),
            _ => None,
        }
    }

    fn with_constant(&self, operator: Operator) -> Option<(&Self, i64)> {
        match self.parts(operator)? {
            (rest, &Constant(constant)) => Some((rest, constant)),
            _ => None,
        }
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.known_factor().is_multiple_of(divisor.unsigned_abs())
    }

    /// A number that divides every value of the expression.
    fn known_factor(&self) -> u64 {
        let (operator, (lhs, rhs)) = match self {
            Constant(value) => return value.unsigned_abs(),
            Dimension(_) | Symbol(_) => return 1,
            Binary(operator, parts) => (operator, &**parts),
        };
        match (operator, lhs.known_factor(), rhs) {
            (Mul, factor, _) => factor.checked_mul(rhs.known_factor()).unwrap_or(factor),
            (Add | Mod, factor, _) => greatest_common_divisor(factor, rhs.known_factor()),
            (_, factor, &Constant(divisor)) if divisor != 0 && factor.is_multiple_of(divisor.unsigned_abs()) => {
                factor / divisor.unsigned_abs()
            }
            _ => 1,
        }
    }

    pub(super) fn write<'w, 'a>(&self, w: &'w mut Writer<'a>) -> &'w mut Writer<'a> {
        with_stack(move || match self {
            Constant(value) => w.int(*value),
            Dimension(index) => w.text("d").int(*index),
            Symbol(index) => w.text("s").int(*index),
            Binary(Add, parts) => parts.1.write_later_term(parts.0.write(w)),
            Binary(Mul, parts) if parts.1 == Constant(-1) => parts.0.write_factor(w.text("-")),
            Binary(operator, parts) => {
                parts.1.write_factor(parts.0.write_factor(w).text(" ").text(operator.spelling()).text(" "))
            }
        })
    }

    fn write_factor<'w, 'a>(&self, w: &'w mut Writer<'a>) -> &'w mut Writer<'a> {
        if matches!(self, Binary(..)) { self.write(w.text("(")).text(")") } else { self.write(w) }
    }

    /// Writes ` + term`, or ` - ` and the negation of a term that has a negative factor.
    fn write_later_term<'w, 'a>(&self, w: &'w mut Writer<'a>) -> &'w mut Writer<'a> {
        match (self, self.with_constant(Mul)) {
            (&Constant(value @ ..0), _) => w.text(" - ").int(value.unsigned_abs()),
            (_, Some((sum @ Binary(Add, _), -1))) => sum.write_factor(w.text(" - ")),
            (_, Some((term, -1))) => term.write(w.text(" - ")),
            (_, Some((term, scale @ ..0))) => term.write_factor(w.text(" - ")).text(" * ").int(scale.unsigned_abs()),
            _ => self.write(w.text(" + ")),
        }
    }
}
