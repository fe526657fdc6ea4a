//! Reductions, which work on each number of an array or a struct (OpenACC 3.3, section 2.5.15).

use std::cell::Cell;

use accolade_ir_core::{Builder, Context, Type, ValueId};

use super::private::{Visit, each_element};
use super::{complete, object};
use crate::acc::recipe::arithmetic::{Sign, integer_identity};
use crate::acc::{Generated, ReductionOperator as Operator, SectionRange, Unsupported};
use crate::arith;
use crate::cir::types::float_kind;
use crate::cir::{BinaryKind, CastKind, CirType, Constant, RecordKind, Relation, build};

/// The most members, at any depth, that a struct may have. Each gets code of its own.
const MOST_MEMBERS: usize = 4096;

/// Gives each number of `private` the operator's identity.
pub(super) fn start(b: &mut Builder<'_>, operator: Operator, private: ValueId, section: &[SectionRange]) -> Generated {
    each_number(b, [private], section, &|b, [number]| {
        let identity = identity(b.cx(), operator, object(b, number))?;
        let identity = build::constant(b, identity);
        build::store(b, identity, number);
        Ok(())
    })
}

pub(super) fn combine(
    b: &mut Builder<'_>,
    operator: Operator,
    total_and_partial: [ValueId; 2],
    section: &[SectionRange],
) -> Generated {
    each_number(b, total_and_partial, section, &|b, [total, partial]| {
        let identity = identity(b.cx(), operator, object(b, total))?;
        let (left, right) = (build::load(b, total), build::load(b, partial));
        let combined = combination(b, operator, identity, left, right);
        build::store(b, combined, total);
        Ok(())
    })
}

fn each_number<const N: usize>(
    b: &mut Builder<'_>,
    variables: [ValueId; N],
    section: &[SectionRange],
    visit: Visit<'_, N>,
) -> Generated {
    let members_left = Cell::new(MOST_MEMBERS);
    each_element(b, variables, section, &|b, elements| {
        // This also refuses a record that holds itself.
        complete(b.cx(), object(b, elements[0]))?;
        descend(b, elements, &members_left, visit)
    })
}

fn descend<const N: usize>(
    b: &mut Builder<'_>,
    objects: [ValueId; N],
    members_left: &Cell<usize>,
    visit: Visit<'_, N>,
) -> Generated {
    match CirType::of(b.cx(), object(b, objects[0])) {
        Some(&CirType::Array { len, .. }) => {
            let [lower, upper] = [0, i128::from(len) - 1].map(|end| arith::int(b, end, Type::INDEX));
            let whole = [SectionRange { lower, upper }];
            each_element(b, objects, &whole, &|b, elements| descend(b, elements, members_left, visit))
        }
        Some(CirType::Record(record)) => {
            let body = record.body().filter(|body| record.kind() != RecordKind::Union && !body.padded);
            let body = body.ok_or_else(|| Unsupported::new("it is a union, or its members include padding"))?;
            let left = members_left.get().checked_sub(body.members.len());
            members_left.set(left.ok_or_else(|| Unsupported::new("it has too many members"))?);
            body.members.iter().enumerate().try_for_each(|(position, &ty)| {
                let members = objects.map(|record| build::get_member(b, record, position, ty));
                descend(b, members, members_left, visit)
            })
        }
        _ => visit(b, objects),
    }
}

fn identity(cx: &Context, operator: Operator, ty: Type) -> Generated<Constant> {
    use Operator::{Add, Iand, Ior, Land, Lor, Max, Min, Mul, Xor};
    let real = |value| float_kind(cx, ty).map(|format| Constant::Float { bits: format.bits_from_f64(value), ty });
    let identity = match (CirType::of(cx, ty), operator) {
        (Some(CirType::Bool), Land | Lor) => Some(Constant::Bool { value: operator == Land, ty }),
        (Some(CirType::Int { .. }), Land | Lor) => Some(Constant::Int { value: (operator == Land).into(), ty }),
        (Some(&CirType::Int { signed, width: width @ 1..=128 }), Add | Mul | Max | Min | Iand | Ior | Xor) => {
            let value = integer_identity(operator, width, if signed { Sign::Signed } else { Sign::Unsigned });
            let mask = if signed { u128::MAX } else { u128::MAX >> (u128::BITS - width) };
            Some(Constant::Int { value: value & mask.cast_signed(), ty })
        }
        (_, Add | Lor) => real(0.0),
        (_, Mul | Land) => real(1.0),
        (_, Max) => real(f64::NEG_INFINITY),
        (_, Min) => real(f64::INFINITY),
        _ => None,
    };
    identity.ok_or_else(|| Unsupported::new(format!("`{}` does not apply to its elements", operator.keyword())))
}

/// The operator's `identity` tells what kind of number the operands are.
fn combination(b: &mut Builder<'_>, operator: Operator, identity: Constant, left: ValueId, right: ValueId) -> ValueId {
    let kind = match operator {
        Operator::Add => BinaryKind::Add,
        Operator::Mul => BinaryKind::Mul,
        Operator::Iand => BinaryKind::And,
        Operator::Ior => BinaryKind::Or,
        Operator::Xor => BinaryKind::Xor,
        Operator::Max | Operator::Min => {
            let relation = if operator == Operator::Max { Relation::Gt } else { Relation::Lt };
            let right_wins = build::compare(b, relation, right, left);
            return build::select(b, right_wins, right, left);
        }
        _ => return logical(b, operator == Operator::Land, identity, [left, right]),
    };
    build::binary(b, kind, left, right)
}

fn logical(b: &mut Builder<'_>, is_and: bool, identity: Constant, operands: [ValueId; 2]) -> ValueId {
    let casts = match identity {
        Constant::Int { .. } => Some((CastKind::IntToBool, CastKind::BoolToInt)),
        Constant::Float { .. } => Some((CastKind::FloatToBool, CastKind::BoolToFloat)),
        _ => None,
    };
    let truth = CirType::Bool.intern(b.cx());
    let [left, right] = operands.map(|value| casts.map_or(value, |(to, _)| build::cast(b, to, value, truth)));
    let answer = if is_and { build::select(b, left, right, left) } else { build::select(b, left, left, right) };
    casts.map_or(answer, |(_, back)| build::cast(b, back, answer, identity.value_type()))
}
