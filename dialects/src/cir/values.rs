//! Constants, memory, addresses and conversions.

use std::any::Any;

use accolade_ir_core::schema::{
    Array, Custom, Effect, Flag, IntEnum, Maybe, One, Optional, Required, Str, Traits, ViewLike,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, Result, Type, ValueId, Writer, ops};

use super::types::{INT, POINTER};
use super::{CastKind, Constant, MemoryOrder, SyncScope, pointee};
use crate::arith::IntegerConstant;
use crate::common::Position;

pub(super) const VIEW_OF_POINTER: &[&(dyn Any + Sync)] =
    &[&ViewLike { source: |op| Some(op.operands()[0]).filter(|&source| POINTER.accepts(op.cx(), op.ty(source))) }];

ops! {
    /// A constant, which has the type of its attribute.
    Const = "cir.const" {
        results { constant: One }
        attrs { value: Required<Attr> }
        .traits(Traits::PURE.union(Traits::CONSTANT))
        .interfaces(&[&IntegerConstant { value: |op| Const(op).integer() }])
        .format(" $value%attrs")
        .infer(|r, state| {
            let ty = state.get_attr("value").and_then(|value| r.cx().attr_type(value));
            state.add_results([ty.ok_or_else(|| r.error("the value of `cir.const` needs a type"))?]);
            Ok(())
        })
        .verify(|op, _| {
            let agrees = op.cx().attr_type(Const(op).value()) == Some(op.ty(op.result()));
            op.ensure(agrees, "must have the type of its value")
        })
    }
    /// A local variable, or `count` of them in a row.
    Alloca = "cir.alloca" {
        operands { count: Maybe = INT }
        results { address: One = POINTER }
        attrs {
            value_type "allocaType": Required<Type>, variable_name "name": Required<Str>, init: Flag,
            is_constant "constant": Flag, alignment: Optional<i64>, annotations: Optional<Array>,
        }
        .effects(&[(Effect::Allocate, "address")])
        .format(" $allocaType, %type(address), {$count : %type(count), }[$name%qualifiers]{ $annotations}%attrs")
        .customs(&[Custom::new("qualifiers", read_qualifiers, write_qualifiers).spells(&["init", "constant"])])
        .verify(|op, _| verify_points_to(op, op.result(), Alloca(op).value_type()))
    }
    /// The value at an address.
    Load = "cir.load" {
        operands { address: One = POINTER }
        results { value: One }
        attrs {
            is_deref "isDeref": Flag, is_volatile: Flag, alignment: Optional<i64>,
            sync_scope: Optional<IntEnum<SyncScope, 32>>, mem_order: Optional<IntEnum<MemoryOrder, 32>>,
        }
        .effects(&[(Effect::Read, "address")])
        .volatile_if(is_ordered)
        .format("{ deref$isDeref}{ volatile$is_volatile}{ align($alignment)}{ syncscope($sync_scope)}\
                 { atomic($mem_order)} $address : %type(address), %type(value)%attrs")
        .verify(|op, _| verify_points_to(op, Load(op).address(), op.ty(op.result())))
    }
    /// Puts a value at an address.
    Store = "cir.store" {
        operands { value: One, address: One = POINTER }
        attrs {
            is_volatile: Flag, alignment: Optional<i64>, sync_scope: Optional<IntEnum<SyncScope, 32>>,
            mem_order: Optional<IntEnum<MemoryOrder, 32>>,
        }
        .effects(&[(Effect::Write, "address")])
        .volatile_if(is_ordered)
        .format("{ volatile$is_volatile}{ align($alignment)}{ syncscope($sync_scope)}{ atomic($mem_order)} \
                 $value, $address%attrs : %type(value), %type(address)")
        .verify(|op, _| verify_points_to(op, Store(op).address(), op.ty(Store(op).value())))
    }
    /// Copies what one pointer points to.
    MemCopy = "cir.copy" {
        operands { destination: One = POINTER, source: One = POINTER }
        attrs { is_volatile: Flag }
        .traits(Traits::SAME_OPERAND_TYPES)
        .effects(&[(Effect::Read, "source"), (Effect::Write, "destination")])
        .volatile_if(is_ordered)
        .format(" $source to $destination{ volatile$is_volatile}%attrs : %type(destination)")
    }
    /// The address of a member of a record.
    GetMember = "cir.get_member" {
        operands { record: One = POINTER }
        results { address: One = POINTER }
        attrs { member_name "name": Required<Str>, position "index_attr": Required<Position> }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $record[$index_attr]%attrs : %type(record) -> %type(address)")
    }
    /// A member of a record that is a value.
    ExtractMember = "cir.extract_member" {
        operands { record: One }
        results { member: One }
        attrs { position "index": Required<i64> }
        .traits(Traits::PURE)
        .format(" $record[$index]%attrs : %type(record) -> %type(member)")
    }
    /// The value of a bit field, given the address of the integer that holds it.
    GetBitfield = "cir.get_bitfield" {
        operands { address: One = POINTER }
        results { value: One = INT }
        attrs { bitfield_info: Required<Attr>, alignment: Optional<i64> = "0 : i64", is_volatile: Flag }
        .effects(&[(Effect::Read, "address")])
        .volatile_if(is_ordered)
        .format("{ align($alignment) }($bitfield_info, $address%attrs : %type(address)) -> %type(value)")
    }
    /// Sets a bit field, and yields what it then holds.
    SetBitfield = "cir.set_bitfield" {
        operands { address: One = POINTER, value: One }
        results { stored: One = INT }
        attrs { bitfield_info: Required<Attr>, alignment: Optional<i64> = "0 : i64", is_volatile: Flag }
        .effects(&[(Effect::Read, "address"), (Effect::Write, "address")])
        .volatile_if(is_ordered)
        .format("{ align($alignment) }($bitfield_info, $address : %type(address), $value : %type(value))%attrs \
                 -> %type(stored)")
    }
    /// The address of an element of an array.
    GetElement = "cir.get_element" {
        operands { array: One = POINTER, index: One = INT }
        results { address: One = POINTER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $array[$index : %type(index)]%attrs : %type(array) -> %type(address)")
    }
    /// A pointer moved by a number of elements.
    PtrStride = "cir.ptr_stride" {
        operands { base: One = POINTER, stride: One = INT }
        results { address: One = POINTER }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $base, $stride : %signature%attrs")
    }
    /// How many elements one pointer is past another.
    PtrDiff = "cir.ptr_diff" {
        operands { lhs: One = POINTER, rhs: One = POINTER }
        results { distance: One = INT }
        .traits(Traits::PURE.union(Traits::SAME_OPERAND_TYPES))
        .format(" $lhs, $rhs : %type(lhs) -> %type(distance)%attrs")
    }
    /// Marks the stack, before an array of variable length is put on it.
    StackSave = "cir.stacksave" {
        results { mark: One = POINTER }
        .format("%attrs : %type(mark)")
    }
    /// Frees what was put on the stack since it was marked.
    StackRestore = "cir.stackrestore" {
        operands { mark: One = POINTER }
        .format(" $mark%attrs : %type(mark)")
    }
    /// One of C's conversions.
    Cast = "cir.cast" {
        operands { value: One }
        results { converted: One }
        attrs { conversion "kind": Required<IntEnum<CastKind, 32>> }
        .traits(Traits::PURE)
        .interfaces(VIEW_OF_POINTER)
        .format(" $kind $value : %type(value) -> %type(converted)%attrs")
    }
}

impl Const<'_> {
    fn integer(self) -> Option<i64> {
        match *self.cx().attr_as(self.value())? {
            Constant::Int { value, .. } => value.try_into().ok(),
            _ => None,
        }
    }
}

fn is_ordered(op: Op<'_>) -> bool {
    op.attrs().any(|(name, _)| name == "is_volatile" || name == "mem_order")
}

pub(super) fn verify_points_to(op: Op<'_>, address: ValueId, ty: Type) -> Result<()> {
    if pointee(op.cx(), op.ty(address)) == Some(ty) {
        return Ok(());
    }
    Err(op.error(format_args!("needs a pointer to `{}`", op.cx().spell_type(ty))))
}

fn read_qualifiers(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    while r.eat(",") {
        let flag = if r.eat("init") { "init" } else { r.expect("const").map(|()| "constant")? };
        state.set_attr(flag, Attr::UNIT);
    }
    Ok(())
}

fn write_qualifiers<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    w.text(if Alloca(op).init() { ", init" } else { "" }).text(if Alloca(op).is_constant() { ", const" } else { "" });
}
