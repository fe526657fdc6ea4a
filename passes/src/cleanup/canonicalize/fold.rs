//! Folds scalar integer arithmetic of up to 64 bits.

use accolade_dialects::arith::{
    self, Cast, CmpI, Exact, IntBinary, IntPredicate, Overflowing, Select, TruncI, constant_attr, constant_int,
};
use accolade_ir_core::{Builder, Op, OpId, Traits, Type, ValueId};

enum Folded {
    Operand(ValueId),
    /// Wrapped to the result's width when it is made.
    Number(i128),
}

/// Replaces `op` by a simpler value, and says whether it did.
pub(super) fn fold(b: &mut Builder<'_>, op: OpId) -> bool {
    move_constant_right(b, op);
    let value = match folded(b.op(op)) {
        Some(Folded::Operand(value)) if value != b.op(op).result() => value,
        Some(Folded::Number(number)) => {
            let ty = b.ty(b.op(op).result());
            arith::int(b, number, ty)
        }
        _ => return false,
    };
    b.replace_op(op, &[value]);
    true
}

fn move_constant_right(b: &mut Builder<'_>, op: OpId) {
    if let &[left, right] = b.op(op).operands()
        && b.op(op).has(Traits::COMMUTATIVE)
        && constant_attr(b, left).is_some()
        && constant_attr(b, right).is_none()
    {
        b.set_operand(op, 0, right);
        b.set_operand(op, 1, left);
    }
}

fn width(op: Op<'_>, value: ValueId) -> Option<u32> {
    let ty = op.ty(value);
    if ty == Type::INDEX { Some(64) } else { op.cx().int_width(ty).filter(|width| (1..=64).contains(width)) }
}

/// The value of a constant as a signed number, so that `true` is minus one.
fn signed(op: Op<'_>, value: ValueId) -> Option<i128> {
    let spare_bits = 128 - width(op, value)?;
    Some(i128::from(constant_int(op.unit(), value)?) << spare_bits >> spare_bits)
}

fn folded(op: Op<'_>) -> Option<Folded> {
    if let Some(select) = op.cast::<Select>() {
        let is_true = signed(op, select.condition())? != 0;
        return Some(Folded::Operand(if is_true { select.if_true() } else { select.if_false() }));
    }
    width(op, *op.results().first()?)?;
    match *op.operands() {
        [input] if [Cast::INDEX_CAST, Cast::EXTSI, TruncI::KIND].contains(&op.kind()) => {
            Some(Folded::Number(signed(op, input)?))
        }
        [left, right] => match signed(op, left) {
            Some(left) => both_constant(op, left, signed(op, right)?).map(Folded::Number),
            None => right_constant(op, left, signed(op, right)?),
        },
        _ => None,
    }
}

fn both_constant(op: Op<'_>, left: i128, right: i128) -> Option<i128> {
    if let Some(comparison) = op.cast::<CmpI>() {
        return Some(compare(comparison.predicate(), left, right).into());
    }
    match op.kind() {
        kind if kind == Overflowing::ADDI => Some(left + right),
        kind if kind == Overflowing::SUBI => Some(left - right),
        kind if kind == Overflowing::MULI => Some(left * right),
        kind if kind == Exact::DIVSI => left.checked_div(right),
        kind if kind == IntBinary::REMSI => left.checked_rem(right),
        kind if kind == IntBinary::ANDI => Some(left & right),
        kind if kind == IntBinary::ORI => Some(left | right),
        kind if kind == IntBinary::XORI => Some(left ^ right),
        kind if kind == IntBinary::MINSI => Some(left.min(right)),
        kind if kind == IntBinary::MAXSI => Some(left.max(right)),
        _ => None,
    }
}

fn right_constant(op: Op<'_>, left: ValueId, right: i128) -> Option<Folded> {
    let is = |kinds: &[_]| kinds.contains(&op.kind());
    match right {
        0 if is(&[Overflowing::ADDI, Overflowing::SUBI, IntBinary::ORI, IntBinary::XORI]) => {
            Some(Folded::Operand(left))
        }
        0 if is(&[Overflowing::MULI, IntBinary::ANDI]) => Some(Folded::Number(0)),
        1 if is(&[Overflowing::MULI, Exact::DIVSI]) => Some(Folded::Operand(left)),
        -1 if is(&[IntBinary::ANDI]) => Some(Folded::Operand(left)),
        -1 if is(&[IntBinary::ORI]) => Some(Folded::Number(-1)),
        _ => None,
    }
}

fn compare(predicate: IntPredicate, left: i128, right: i128) -> bool {
    // Extending the sign keeps the unsigned order too.
    let (signed, unsigned) = (left.cmp(&right), left.cast_unsigned().cmp(&right.cast_unsigned()));
    match predicate {
        IntPredicate::Eq => signed.is_eq(),
        IntPredicate::Ne => signed.is_ne(),
        IntPredicate::Slt => signed.is_lt(),
        IntPredicate::Sle => signed.is_le(),
        IntPredicate::Sgt => signed.is_gt(),
        IntPredicate::Sge => signed.is_ge(),
        IntPredicate::Ult => unsigned.is_lt(),
        IntPredicate::Ule => unsigned.is_le(),
        IntPredicate::Ugt => unsigned.is_gt(),
        IntPredicate::Uge => unsigned.is_ge(),
    }
}
