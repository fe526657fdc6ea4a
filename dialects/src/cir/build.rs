//! Shorthands for inserting ClangIR ops. Passing a value of a type that the op cannot take is a bug, and panics.

use accolade_ir_core::schema::Keywords;
use accolade_ir_core::{Attr, Builder, Context, OpId, OpState, Type, ValueId};

use crate::acc::Generated;
use crate::cir::{self, BinaryKind, CastKind, CirType, Constant, Relation};

/// A local variable, or `count` of them in a row, aligned to `alignment` bytes.
pub(super) fn alloca(b: &mut Builder<'_>, ty: Type, count: Option<ValueId>, name: &str, alignment: u64) -> ValueId {
    let f = cir::Alloca::FIELDS;
    let cx = b.cx();
    let state = OpState::new(cir::Alloca::KIND)
        .operands(f.count, count)
        .attr(f.value_type, cx.type_attr(ty))
        .attr(f.variable_name, cx.string_attr(name));
    b.value(state.attr(f.alignment, cx.int_attr(alignment, Type::I64)).result(cir::ptr_type(cx, ty)))
}

/// The value at an address.
pub(super) fn load(b: &mut Builder<'_>, address: ValueId) -> ValueId {
    let ty = cir::pointee(b.cx(), b.ty(address)).expect("the value is a pointer");
    b.value(OpState::new(cir::Load::KIND).operand(cir::Load::FIELDS.address, address).result(ty))
}

/// Stores a value at an address.
pub(super) fn store(b: &mut Builder<'_>, value: ValueId, address: ValueId) -> OpId {
    let f = cir::Store::FIELDS;
    b.insert(OpState::new(cir::Store::KIND).operand(f.value, value).operand(f.address, address))
}

/// Copies between two pointers of one type.
pub(super) fn copy(b: &mut Builder<'_>, source: ValueId, destination: ValueId) -> OpId {
    let f = cir::MemCopy::FIELDS;
    b.insert(OpState::new(cir::MemCopy::KIND).operand(f.source, source).operand(f.destination, destination))
}

/// The type of positions and counts.
pub(super) fn position_type(cx: &Context) -> Type {
    CirType::Int { signed: true, width: 64 }.intern(cx)
}

pub(super) fn constant(b: &mut Builder<'_>, value: Constant) -> ValueId {
    let attr = b.cx().dialect_attr(value);
    b.value(OpState::new(cir::Const::KIND).attr(cir::Const::FIELDS.value, attr).result(value.value_type()))
}

/// A constant of the [`position_type`].
pub(super) fn position(b: &mut Builder<'_>, value: i128) -> ValueId {
    constant(b, Constant::Int { value, ty: position_type(b.cx()) })
}

fn kind_attr(cx: &Context, kind: impl Keywords) -> Attr {
    cx.int_attr(kind.number(), Type::I32)
}

pub(super) fn binary(b: &mut Builder<'_>, kind: BinaryKind, lhs: ValueId, rhs: ValueId) -> ValueId {
    let f = cir::Binary::FIELDS;
    let state = OpState::new(cir::Binary::KIND).operand(f.lhs, lhs).operand(f.rhs, rhs);
    b.value(state.attr(f.operation, kind_attr(b.cx(), kind)).result(b.ty(lhs)))
}

pub(super) fn compare(b: &mut Builder<'_>, relation: Relation, lhs: ValueId, rhs: ValueId) -> ValueId {
    let f = cir::Compare::FIELDS;
    let state = OpState::new(cir::Compare::KIND).operand(f.lhs, lhs).operand(f.rhs, rhs);
    b.value(state.attr(f.relation, kind_attr(b.cx(), relation)).result(CirType::Bool.intern(b.cx())))
}

pub(super) fn select(b: &mut Builder<'_>, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
    let f = cir::Select::FIELDS;
    let state = OpState::new(cir::Select::KIND).operand(f.condition, condition).operand(f.if_true, if_true);
    b.value(state.operand(f.if_false, if_false).result(b.ty(if_true)))
}

pub(super) fn cast(b: &mut Builder<'_>, kind: CastKind, value: ValueId, ty: Type) -> ValueId {
    let f = cir::Cast::FIELDS;
    b.value(
        OpState::new(cir::Cast::KIND).operand(f.value, value).attr(f.conversion, kind_attr(b.cx(), kind)).result(ty),
    )
}

/// `base + stride`.
pub(super) fn ptr_stride(b: &mut Builder<'_>, base: ValueId, stride: ValueId) -> ValueId {
    let f = cir::PtrStride::FIELDS;
    b.value(OpState::new(cir::PtrStride::KIND).operand(f.base, base).operand(f.stride, stride).result(b.ty(base)))
}

/// The address of a member, whose type is `ty`.
pub(super) fn get_member(b: &mut Builder<'_>, record: ValueId, position: usize, ty: Type) -> ValueId {
    let (cx, f) = (b.cx(), cir::GetMember::FIELDS);
    let state = OpState::new(cir::GetMember::KIND).operand(f.record, record).attr(f.member_name, cx.string_attr(""));
    b.value(state.attr(f.position, cx.int_attr(position as i64, Type::INDEX)).result(cir::ptr_type(cx, ty)))
}

/// Runs the code of `body` for each position from `first` to `last`.
pub(super) fn for_each(
    b: &mut Builder<'_>,
    [first, last]: [ValueId; 2],
    body: impl FnOnce(&mut Builder<'_>, ValueId) -> Generated,
) -> Generated {
    let end = |b: &mut Builder<'_>| _ = b.insert(OpState::new(cir::Yield::KIND));
    let (scope, outcome) = b.region(&[], |b, _| {
        let counter = alloca(b, position_type(b.cx()), None, "position", 8);
        store(b, first, counter);
        let (condition, _) = b.region(&[], |b, _| {
            let position = load(b, counter);
            let goes_on = compare(b, Relation::Le, position, last);
            b.insert(OpState::new(cir::Condition::KIND).operand(cir::Condition::FIELDS.condition, goes_on))
        });
        let (body, outcome) = b.region(&[], |b, _| {
            let position = load(b, counter);
            body(b, position).map(|()| end(b))
        });
        let (step, ()) = b.region(&[], |b, _| {
            let (current, one) = (load(b, counter), position(b, 1));
            let next = binary(b, BinaryKind::Add, current, one);
            store(b, next, counter);
            end(b);
        });
        let f = cir::For::FIELDS;
        b.insert(OpState::new(cir::For::KIND).region(f.condition, condition).region(f.body, body).region(f.step, step));
        end(b);
        outcome
    });
    b.insert(OpState::new(cir::Scope::KIND).body(scope));
    outcome
}
