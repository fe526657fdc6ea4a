//! Building the common ops, and asking for the value of a constant.

use std::cmp::Ordering;

use accolade_ir_core::builtin::UnrealizedConversionCast;
use accolade_ir_core::{Attr, Builder, Op, OpKind, OpState, Signedness, Type, TypeData, Unit, ValueId};

use super::{Cast, CmpF, CmpI, Constant, Exact, FloatPredicate, IntBinary, IntPredicate, Overflowing, Select, TruncI};
use crate::common::shapes::with_element;

/// The constant `value`.
///
/// # Panics
/// If `value` has no type.
pub fn constant(b: &mut Builder<'_>, value: Attr) -> ValueId {
    let ty = b.cx().attr_type(value).expect("a constant needs a typed value");
    b.value(OpState::new(Constant::KIND).attr(Constant::FIELDS.value, value).result(ty))
}

/// A constant of an integer or `index` type.
pub fn int(b: &mut Builder<'_>, value: impl Into<i128>, ty: Type) -> ValueId {
    constant(b, b.cx().int_attr(value, ty))
}

/// An `index` constant.
pub fn index(b: &mut Builder<'_>, value: i64) -> ValueId {
    int(b, value, Type::INDEX)
}

/// An `i1` constant.
pub fn boolean(b: &mut Builder<'_>, value: bool) -> ValueId {
    constant(b, value.into())
}

/// The constant of a float type that is nearest to `value`.
pub fn float(b: &mut Builder<'_>, value: f64, ty: Type) -> ValueId {
    constant(b, b.cx().float_attr(value, ty))
}

/// Any op whose `lhs`, `rhs` and result have one type, of this dialect or of `math` or `complex`.
pub fn binary(b: &mut Builder<'_>, kind: OpKind, lhs: ValueId, rhs: ValueId) -> ValueId {
    let ty = b.ty(lhs);
    b.value(OpState::new(kind).operand(IntBinary::FIELDS.lhs, lhs).operand(IntBinary::FIELDS.rhs, rhs).result(ty))
}

macro_rules! binary_builders {
    ($($(#[$meta:meta])* $name:ident = $kind:expr;)*) => {$(
        $(#[$meta])*
        pub fn $name(b: &mut Builder<'_>, lhs: ValueId, rhs: ValueId) -> ValueId {
            binary(b, $kind, lhs, rhs)
        }
    )*};
}

binary_builders! {
    /// The sum of two integers.
    add = Overflowing::ADDI;
    /// The difference of two integers.
    sub = Overflowing::SUBI;
    /// The product of two integers.
    mul = Overflowing::MULI;
    /// The quotient of two signed integers, rounded towards zero.
    div = Exact::DIVSI;
    /// The remainder that [`div`] leaves.
    rem = IntBinary::REMSI;
    /// The lesser of two signed integers.
    min = IntBinary::MINSI;
    /// The lesser of two unsigned integers.
    min_unsigned = IntBinary::MINUI;
    /// The greater of two signed integers.
    max = IntBinary::MAXSI;
    /// The bits that are set in both integers.
    and = IntBinary::ANDI;
    /// The bits that are set in either integer.
    or = IntBinary::ORI;
    /// The bits in which two integers differ.
    xor = IntBinary::XORI;
}

/// The sum of two integers, which is known not to wrap as a signed number.
pub fn add_nsw(b: &mut Builder<'_>, lhs: ValueId, rhs: ValueId) -> ValueId {
    let f = Overflowing::FIELDS;
    let state = OpState::new(Overflowing::ADDI).operand(f.lhs, lhs).operand(f.rhs, rhs).result(b.ty(lhs));
    b.value(state.attr(f.overflow, b.cx().dialect_attr(super::Overflow::NSW)))
}

/// Compares two integers.
pub fn cmpi(b: &mut Builder<'_>, predicate: IntPredicate, lhs: ValueId, rhs: ValueId) -> ValueId {
    compare(b, CmpI::KIND, predicate as i64, lhs, rhs)
}

/// Compares two floats.
pub fn cmpf(b: &mut Builder<'_>, predicate: FloatPredicate, lhs: ValueId, rhs: ValueId) -> ValueId {
    compare(b, CmpF::KIND, predicate as i64, lhs, rhs)
}

fn compare(b: &mut Builder<'_>, kind: OpKind, predicate: i64, lhs: ValueId, rhs: ValueId) -> ValueId {
    let (predicate, ty) = (b.cx().int_attr(predicate, Type::I64), with_element(b.cx(), b.ty(lhs), Type::I1));
    let f = CmpI::FIELDS;
    b.value(OpState::new(kind).attr(f.predicate, predicate).operand(f.lhs, lhs).operand(f.rhs, rhs).result(ty))
}

/// One of two values.
pub fn select(b: &mut Builder<'_>, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
    let state = OpState::new(Select::KIND).operand(Select::FIELDS.condition, condition).result(b.ty(if_true));
    b.value(state.operand(Select::FIELDS.if_true, if_true).operand(Select::FIELDS.if_false, if_false))
}

/// Any conversion of one operand.
pub(crate) fn cast(b: &mut Builder<'_>, kind: OpKind, value: ValueId, ty: Type) -> ValueId {
    b.value(OpState::new(kind).operand(Cast::FIELDS.input, value).result(ty))
}

/// An integer or `index` as another such type; `value` itself if it has that type. It counts as signed unless its type
/// is `uiN`.
pub fn int_cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty {
        return value;
    }
    // `arith` takes only signless integers, and clang's bounds have a sign.
    let cx = b.cx();
    let signless = |ty| cx.int_width(ty).map_or(ty, |width| cx.int_type(width));
    let is_unsigned = matches!(cx.type_data(b.ty(value)), TypeData::Int { signedness: Signedness::Unsigned, .. });
    let value = unrealized_cast(b, value, signless(b.ty(value)));
    let value = resize(b, value, signless(ty), is_unsigned);
    unrealized_cast(b, value, ty)
}

/// `value` as a `ty`, by a conversion that a later step must resolve; `value` itself if it has that type.
pub(crate) fn unrealized_cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty {
        return value;
    }
    let state = OpState::new(UnrealizedConversionCast::KIND).operand(UnrealizedConversionCast::FIELDS.inputs, value);
    b.value(state.result(ty))
}

fn resize(b: &mut Builder<'_>, value: ValueId, ty: Type, is_unsigned: bool) -> ValueId {
    let kind = match (b.cx().int_width(b.ty(value)), b.cx().int_width(ty)) {
        (Some(_), None) if is_unsigned => Cast::INDEX_CASTUI,
        (Some(_), None) | (None, Some(_)) => Cast::INDEX_CAST,
        (from, to) => match from.cmp(&to) {
            Ordering::Less if is_unsigned => Cast::EXTUI,
            Ordering::Less => Cast::EXTSI,
            Ordering::Equal => return value,
            Ordering::Greater => TruncI::KIND,
        },
    };
    cast(b, kind, value, ty)
}

/// The value of the `arith.constant` that defines `value`.
pub fn constant_attr(unit: &Unit, value: ValueId) -> Option<Attr> {
    Some(unit.defining::<Constant>(value)?.value())
}

/// The same for an integer that fits in 64 bits; `true` is one.
pub fn constant_int(unit: &Unit, value: ValueId) -> Option<i64> {
    unit.cx().as_int(constant_attr(unit, value)?)
}

/// The interface of another dialect's op that may yield a constant integer.
pub struct IntegerConstant {
    /// The number, if it is one that fits in 64 bits.
    pub value: fn(Op<'_>) -> Option<i64>,
}
