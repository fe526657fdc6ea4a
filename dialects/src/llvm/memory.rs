//! Addresses, and access to memory.

use accolade_ir_core::schema::{
    Array, Custom, DenseArray, Effect, Flag, INTEGER, IntEnum, Many, One, Optional, Required, Str,
};
use accolade_ir_core::{Context, Op, OpState, Reader, Result, Symbols, Traits, Type, ops};

use super::attrs::{Combiner, FIRST_CASE, NoWrap, Ordering};
use super::metadata::Dereferenceable;
use super::types::{POINTER, Struct};
use crate::common::mixed::{Mixed, mixed_piece};
use crate::common::shapes::INT_LIKE;
use crate::common::{VIEW, add_result, group_type};

const INDICES: Mixed = Mixed::of_i32("indices", "rawConstantIndices");

ops! {
    /// Room on the stack for `count` objects of a type.
    Alloca = "llvm.alloca" {
        operands { count: One = INTEGER }
        results { address: One = POINTER }
        attrs { elem_type: Required<Type>, alignment: Optional<i64> = "0 : i64", inalloca: Flag }
        .effects(&[(Effect::Allocate, "address")])
        .format("{ inalloca$inalloca} $count x $elem_type%attrs : %signature")
    }

    /// The address of an element or member.
    ElementPointer = "llvm.getelementptr" {
        operands { base: One, indices: Many = INT_LIKE }
        results { address: One }
        attrs {
            constant_indices "rawConstantIndices": Required<DenseArray<32>>,
            elem_type: Required<Type>,
            no_wrap "noWrapFlags": Required<IntEnum<NoWrap, 32>> = "0 : i32",
        }
        .traits(Traits::PURE)
        .format("{ $noWrapFlags} $base%indices%attrs : %signature, $elem_type")
        .customs(&[mixed_piece!("indices", INDICES)])
        .interfaces(&[&VIEW])
        .verify(|op, _| INDICES.verify(op, ElementPointer(op).constant_indices().len()))
    }

    /// Reads memory.
    Load = "llvm.load" {
        operands { address: One = POINTER }
        results { value: One }
        attrs {
            alignment: Optional<i64>, is_volatile "volatile_": Flag, nontemporal: Flag, invariant: Flag,
            invariant_group "invariantGroup": Flag, ordering: Required<IntEnum<Ordering, 64>> = FIRST_CASE,
            syncscope: Optional<Str>, dereferenceable: Optional<Dereferenceable>,
            access_groups: Optional<Array>, alias_scopes: Optional<Array>, noalias_scopes: Optional<Array>,
            tbaa: Optional<Array>,
        }
        .effects(&[(Effect::Read, "address")])
        .volatile_if(|op| Load(op).is_volatile() || Load(op).ordering() > Ordering::Unordered)
        .format(
            "{ volatile$volatile_} $address{ atomic%is_atomic{ syncscope($syncscope)} $ordering}{ invariant$invariant}\
             { invariant_group$invariantGroup}{ dereferenceable$dereferenceable}%attrs \
             : %type(address) -> %type(value)",
        )
        .customs(&[IS_ATOMIC])
    }

    /// Writes memory.
    Store = "llvm.store" {
        operands { value: One, address: One = POINTER }
        attrs {
            alignment: Optional<i64>, is_volatile "volatile_": Flag, nontemporal: Flag,
            invariant_group "invariantGroup": Flag, ordering: Required<IntEnum<Ordering, 64>> = FIRST_CASE,
            syncscope: Optional<Str>,
            access_groups: Optional<Array>, alias_scopes: Optional<Array>, noalias_scopes: Optional<Array>,
            tbaa: Optional<Array>,
        }
        .effects(&[(Effect::Write, "address")])
        .volatile_if(|op| Store(op).is_volatile() || Store(op).ordering() > Ordering::Unordered)
        .format(
            "{ volatile$volatile_} $value, $address{ atomic%is_atomic{ syncscope($syncscope)} $ordering}\
             { invariant_group$invariantGroup}%attrs : %type(value), %type(address)",
        )
        .customs(&[IS_ATOMIC])
    }

    /// Updates memory atomically, and yields the old value.
    AtomicRmw = "llvm.atomicrmw" {
        operands { address: One = POINTER, value: One }
        results { old: One }
        attrs {
            bin_op: Required<IntEnum<Combiner, 64>>, ordering: Required<IntEnum<Ordering, 64>>,
            syncscope: Optional<Str>, alignment: Optional<i64>, is_volatile "volatile_": Flag,
            access_groups: Optional<Array>, alias_scopes: Optional<Array>, noalias_scopes: Optional<Array>,
            tbaa: Optional<Array>,
        }
        .format(
            "{ volatile$volatile_} $bin_op $address, $value{ syncscope($syncscope)} $ordering%attrs \
             : %type(address), %type(value)",
        )
        .infer(|r, state| add_result(state, group_type(r, state, "value")?))
        .verify(|op, _| op.ensure(op.ty(op.result()) == op.ty(AtomicRmw(op).value()), "must have its value's type"))
    }

    /// Stores a value atomically if the old one is as expected, and yields the old one and whether it did.
    CompareExchange = "llvm.cmpxchg" {
        operands { address: One = POINTER, expected: One, value: One }
        results { outcome: One }
        attrs {
            success_ordering: Required<IntEnum<Ordering, 64>>, failure_ordering: Required<IntEnum<Ordering, 64>>,
            syncscope: Optional<Str>, alignment: Optional<i64>, weak: Flag, is_volatile "volatile_": Flag,
            access_groups: Optional<Array>, alias_scopes: Optional<Array>, noalias_scopes: Optional<Array>,
            tbaa: Optional<Array>,
        }
        .format(
            "{ weak$weak}{ volatile$volatile_} $address, $expected, $value{ syncscope($syncscope)} \
             $success_ordering $failure_ordering%attrs : %type(address), %type(value)",
        )
        .infer(infer_exchange)
        .verify(verify_exchange)
    }

    /// Orders the accesses before it with those after it.
    Fence = "llvm.fence" {
        attrs { ordering: Required<IntEnum<Ordering, 64>>, syncscope: Optional<Str> }
        .format("{ syncscope($syncscope)} $ordering%attrs")
    }
}

/// Writes nothing, but decides whether the part for an atomic access is written.
const IS_ATOMIC: Custom = Custom::new("is_atomic", |_, _| Ok(()), |_, _| {}).present_if(|op| {
    op.attr("ordering").and_then(|ordering| op.cx().as_int(ordering)) != Some(Ordering::NotAtomic as i64)
});

fn outcome_type(cx: &Context, value: Type) -> Type {
    cx.dialect_type(Struct { name: None, is_packed: false, members: Some([value, Type::I1].into()) })
}

fn infer_exchange(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    add_result(state, outcome_type(r.cx(), group_type(r, state, "value")?))
}

fn verify_exchange(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (expected, value) = (op.ty(CompareExchange(op).expected()), op.ty(CompareExchange(op).value()));
    let agree = expected == value && op.ty(op.result()) == outcome_type(op.cx(), value);
    op.ensure(agree, "needs two values of one type, and yields a struct of that type and i1")
}
