//! The identity and the combining step of each reduction operator, for the builtin number types.

use accolade_ir_core::{Builder, Context, Signedness, Type, TypeData, ValueId};

use crate::acc::{Generated, ReductionOperator as Operator, Unsupported};
use crate::arith::{self, FloatBinary, FloatPredicate, IntBinary, IntPredicate, Overflowing};
use crate::complex;

/// The width that `index` is taken to have.
const INDEX_WIDTH: u32 = 64;

/// How the bits of a signless integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

enum Number {
    Truth,
    Integer { width: u32 },
    Real,
    Complex { part: Type },
}

fn classify(cx: &Context, operator: Operator, ty: Type) -> Generated<Number> {
    use Operator::{Add, Eqv, Iand, Ior, Land, Lor, Max, Min, Mul, Neqv, Xor};
    let is_integer_operator = matches!(operator, Add | Mul | Max | Min | Iand | Ior | Xor);
    match (cx.type_data(ty), operator) {
        (_, Land | Lor | Eqv | Neqv) if ty == Type::I1 => Ok(Number::Truth),
        (TypeData::Index, _) if is_integer_operator => Ok(Number::Integer { width: INDEX_WIDTH }),
        (&TypeData::Int { width: width @ 2..=128, signedness: Signedness::Signless }, _) if is_integer_operator => {
            Ok(Number::Integer { width })
        }
        (TypeData::Float(_), Add | Mul | Max | Min) => Ok(Number::Real),
        (&TypeData::Complex(part), Add | Mul) if cx.float_kind(part).is_some() => Ok(Number::Complex { part }),
        _ => Err(Unsupported::new(format!("`{}` does not apply to its elements", operator.keyword()))),
    }
}

/// The value of type `ty` that leaves any other as it is when the two are combined.
pub(crate) fn identity(b: &mut Builder<'_>, operator: Operator, ty: Type, sign: Sign) -> Generated<ValueId> {
    let real = match operator {
        Operator::Mul => 1.0,
        Operator::Max => f64::NEG_INFINITY,
        Operator::Min => f64::INFINITY,
        _ => 0.0,
    };
    Ok(match classify(b.cx(), operator, ty)? {
        Number::Truth => arith::boolean(b, matches!(operator, Operator::Land | Operator::Eqv)),
        Number::Integer { width } => arith::int(b, integer_identity(operator, width, sign), ty),
        Number::Real => arith::float(b, real, ty),
        Number::Complex { part } => {
            let (real, imaginary) = (arith::float(b, real, part), arith::float(b, 0.0, part));
            complex::create(b, real, imaginary)
        }
    })
}

pub(crate) fn integer_identity(operator: Operator, width: u32, sign: Sign) -> i128 {
    let least = i128::MIN >> (i128::BITS - width);
    match (operator, sign) {
        (Operator::Mul, _) => 1,
        (Operator::Iand, _) | (Operator::Min, Sign::Unsigned) => -1,
        (Operator::Max, Sign::Signed) => least,
        (Operator::Min, Sign::Signed) => !least,
        _ => 0,
    }
}

/// The combination of two values of one type.
pub(crate) fn combine(
    b: &mut Builder<'_>,
    operator: Operator,
    left: ValueId,
    right: ValueId,
    sign: Sign,
) -> Generated<ValueId> {
    let is_signed = sign == Sign::Signed;
    let kind = match (classify(b.cx(), operator, b.ty(left))?, operator) {
        (Number::Complex { .. }, Operator::Add) => complex::Binary::ADD,
        (Number::Complex { .. }, _) => complex::Binary::MUL,
        (Number::Real, Operator::Add) => FloatBinary::ADDF,
        (Number::Real, Operator::Mul) => FloatBinary::MULF,
        (Number::Real, _) => {
            let wins = if operator == Operator::Max { FloatPredicate::Ogt } else { FloatPredicate::Olt };
            let right_wins = arith::cmpf(b, wins, right, left);
            return Ok(arith::select(b, right_wins, right, left));
        }
        (_, Operator::Eqv) => return Ok(arith::cmpi(b, IntPredicate::Eq, left, right)),
        (_, Operator::Add) => Overflowing::ADDI,
        (_, Operator::Mul) => Overflowing::MULI,
        (_, Operator::Max) if is_signed => IntBinary::MAXSI,
        (_, Operator::Max) => IntBinary::MAXUI,
        (_, Operator::Min) if is_signed => IntBinary::MINSI,
        (_, Operator::Min) => IntBinary::MINUI,
        (_, Operator::Iand | Operator::Land) => IntBinary::ANDI,
        (_, Operator::Ior | Operator::Lor) => IntBinary::ORI,
        _ => IntBinary::XORI,
    };
    Ok(arith::binary(b, kind, left, right))
}
