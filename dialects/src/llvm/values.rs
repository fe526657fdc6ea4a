//! Constants, arithmetic, conversions, and the parts of aggregates and vectors.

use accolade_ir_core::schema::{AttrKind, Constraint, DenseArray, Flag, INTEGER, IntEnum, One, Optional, Required};
use accolade_ir_core::{Attr, Context, Op, OpState, Reader, Result, Symbols, Traits, Type, TypeData, ops};

use super::attrs::{FastMath, FloatPredicate, NO_FAST_MATH};
use super::metadata::Dereferenceable;
use super::types::{Array, POINTER, Struct};
use crate::arith::casts::{
    verify_cast, verify_float_extension, verify_float_to_int, verify_float_truncation, verify_int_extension,
    verify_int_to_float, verify_int_truncation,
};
use crate::arith::{IntPredicate, Overflow};
use crate::common::shapes::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE};
use crate::common::{ELEMENTWISE, add_result, group_type, infer_comparison, verify_comparison};

const CONSTANT: Traits = Traits::PURE.union(Traits::CONSTANT);
const COMPARES: Traits = Traits::PURE.union(Traits::SAME_OPERAND_TYPES);
const VECTOR: Constraint = Constraint::new("a vector", |cx, ty| matches!(cx.type_data(ty), TypeData::Vector { .. }));

ops! {
    /// A number, a string, or an aggregate of them.
    Constant = "llvm.mlir.constant" {
        results { result: One }
        attrs { value: Required<Attr> }
        .traits(CONSTANT)
        .format("($value)%attrs : %type(result)")
    }

    /// The constants that their type says all about.
    Blank = [ZERO = "llvm.mlir.zero", UNDEF = "llvm.mlir.undef", POISON = "llvm.mlir.poison", NONE = "llvm.mlir.none"] {
        results { result: One }
        .traits(CONSTANT)
        .format("%attrs : %type(result)")
    }

    /// Integer arithmetic that can promise not to wrap.
    Overflowing = [ADD = "llvm.add", SUB = "llvm.sub", MUL = "llvm.mul", SHL = "llvm.shl"] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        attrs { overflow "overflowFlags": Required<IntEnum<Overflow, 32>> = "0 : i32" }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs{ overflow<$overflowFlags>}%attrs : %type(result)")
    }

    /// Integer divisions and right shifts, which can promise to leave no remainder.
    Exact = [SDIV = "llvm.sdiv", UDIV = "llvm.udiv", ASHR = "llvm.ashr", LSHR = "llvm.lshr"] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        attrs { is_exact "isExact": Flag }
        .traits(ELEMENTWISE)
        .format("{ exact$isExact} $lhs, $rhs%attrs : %type(result)")
    }

    /// The bits that are set in either integer.
    Or = "llvm.or" {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        attrs { is_disjoint "isDisjoint": Flag }
        .traits(ELEMENTWISE)
        .format("{ disjoint$isDisjoint} $lhs, $rhs%attrs : %type(result)")
    }

    /// Integer arithmetic that has no flags.
    IntBinary = [AND = "llvm.and", XOR = "llvm.xor", SREM = "llvm.srem", UREM = "llvm.urem"] {
        operands { lhs: One, rhs: One }
        results { result: One = INT_LIKE }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs%attrs : %type(result)")
    }

    /// Arithmetic on two floats.
    FloatBinary = [FADD = "llvm.fadd", FSUB = "llvm.fsub", FMUL = "llvm.fmul", FDIV = "llvm.fdiv", FREM = "llvm.frem"] {
        operands { lhs: One, rhs: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $lhs, $rhs%attrs : %type(result)")
    }

    /// A float with the other sign.
    FNeg = "llvm.fneg" {
        operands { input: One }
        results { result: One = FLOAT_LIKE }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(ELEMENTWISE)
        .format(" $input%attrs : %type(result)")
    }

    /// The same value, with any undefined bits fixed.
    Freeze = "llvm.freeze" {
        operands { input: One }
        results { result: One }
        .traits(ELEMENTWISE)
        .format(" $input%attrs : %type(input)")
    }

    /// Compares integers or pointers.
    ICmp = "llvm.icmp" {
        operands { lhs: One, rhs: One }
        results { result: One }
        attrs { predicate: Required<IntEnum<IntPredicate, 64>> }
        .traits(COMPARES)
        .format(" \"$predicate\" $lhs, $rhs%attrs : %type(lhs)")
        .infer(|r, state| infer_comparison(r, state, "lhs"))
        .verify_parts(verify_comparison)
    }

    /// Compares floats.
    FCmp = "llvm.fcmp" {
        operands { lhs: One = FLOAT_LIKE, rhs: One }
        results { result: One }
        attrs {
            predicate: Required<IntEnum<FloatPredicate, 64>>,
            fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH,
        }
        .traits(COMPARES)
        .format(" \"$predicate\" $lhs, $rhs%attrs : %type(lhs)")
        .infer(|r, state| infer_comparison(r, state, "lhs"))
        .verify_parts(verify_comparison)
    }

    /// One of two values.
    Select = "llvm.select" {
        operands { condition: One = BOOL_LIKE, if_true: One, if_false: One }
        results { result: One }
        attrs { fastmath "fastmathFlags": Required<FastMath> = NO_FAST_MATH }
        .traits(Traits::PURE)
        .format(" $condition, $if_true, $if_false%attrs : %type(condition), %type(result)")
        .verify(verify_select)
    }

    /// Conversions that have no flags.
    Cast = [
        BITCAST = "llvm.bitcast",
        ADDRSPACECAST = "llvm.addrspacecast".verify(|op, _| verify_cast(op, "a pointer to a pointer", are_pointers)),
        PTRTOINT = "llvm.ptrtoint".verify(|op, _| verify_cast(op, "a pointer to an integer", are_pointer_and_int)),
        SEXT = "llvm.sext".verify_parts(verify_int_extension),
        SITOFP = "llvm.sitofp".verify_parts(verify_int_to_float),
        FPTOSI = "llvm.fptosi".verify_parts(verify_float_to_int),
        FPTOUI = "llvm.fptoui".verify_parts(verify_float_to_int),
        FPEXT = "llvm.fpext".verify_parts(verify_float_extension),
        FPTRUNC = "llvm.fptrunc".verify_parts(verify_float_truncation),
    ] {
        operands { input: One }
        results { result: One }
        .traits(Traits::PURE)
        .format(" $input%attrs : %type(input) to %type(result)")
    }

    /// Conversions of an unsigned integer, which can promise that its top bit is clear.
    UnsignedCast = [
        ZEXT = "llvm.zext".verify_parts(verify_int_extension),
        UITOFP = "llvm.uitofp".verify_parts(verify_int_to_float),
    ] {
        operands { input: One }
        results { result: One }
        attrs { is_non_negative "nonNeg": Flag }
        .traits(Traits::PURE)
        .format("{ nneg$nonNeg} $input%attrs : %type(input) to %type(result)")
    }

    /// The low bits of an integer.
    Trunc = "llvm.trunc" {
        operands { input: One }
        results { result: One }
        attrs { overflow "overflowFlags": Required<IntEnum<Overflow, 32>> = "0 : i32" }
        .traits(Traits::PURE)
        .format(" $input{ overflow<$overflowFlags>}%attrs : %type(input) to %type(result)")
        .verify_parts(verify_int_truncation)
    }

    /// An integer as an address.
    IntToPtr = "llvm.inttoptr" {
        operands { input: One }
        results { result: One }
        attrs { dereferenceable: Optional<Dereferenceable> }
        .traits(Traits::PURE)
        .format(" $input{ dereferenceable$dereferenceable}%attrs : %type(input) to %type(result)")
        .verify(|op, _| verify_cast(op, "an integer to a pointer", |cx, from, to| are_pointer_and_int(cx, to, from)))
    }

    /// A member of a struct or array, at any depth.
    ExtractValue = "llvm.extractvalue" {
        operands { container: One }
        results { value: One }
        attrs { position: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $container$position%attrs : %type(container) ")
        .infer(infer_member)
        .verify(|op, _| verify_member(op, op.ty(op.result())))
    }

    /// A struct or array with one member replaced.
    InsertValue = "llvm.insertvalue" {
        operands { container: One, value: One }
        results { result: One }
        attrs { position: Required<DenseArray<64>> }
        .traits(Traits::PURE)
        .format(" $value, $container$position%attrs : %type(container) ")
        .infer(|r, state| add_result(state, group_type(r, state, "container")?))
        .verify(|op, _| verify_keeps_type(op).and_then(|()| verify_member(op, op.ty(InsertValue(op).value()))))
    }

    /// An element of a vector.
    ExtractElement = "llvm.extractelement" {
        operands { vector: One = VECTOR, position: One = INTEGER }
        results { value: One }
        .traits(Traits::PURE)
        .format(" $vector[$position : %type(position)]%attrs : %type(vector)")
        .infer(infer_element)
        .verify(|op, _| verify_element(op, op.ty(op.result())))
    }

    /// A vector with one element replaced.
    InsertElement = "llvm.insertelement" {
        operands { vector: One = VECTOR, value: One, position: One = INTEGER }
        results { result: One }
        .traits(Traits::PURE)
        .format(" $value, $vector[$position : %type(position)]%attrs : %type(vector)")
        .infer(|r, state| add_result(state, group_type(r, state, "vector")?))
        .verify(|op, _| verify_keeps_type(op).and_then(|()| verify_element(op, op.ty(InsertElement(op).value()))))
    }

    /// A vector of chosen elements of two others.
    Shuffle = "llvm.shufflevector" {
        operands { first: One = VECTOR, second: One }
        results { result: One = VECTOR }
        attrs { mask: Required<DenseArray<32>> }
        .traits(COMPARES)
        .format(" $first, $second $mask%attrs : %type(first) ")
        .infer(infer_shuffle)
        .verify_parts(verify_shuffle)
    }
}

fn are_pointers(cx: &Context, first: Type, second: Type) -> bool {
    POINTER.accepts(cx, first) && POINTER.accepts(cx, second)
}

fn are_pointer_and_int(cx: &Context, pointer: Type, int: Type) -> bool {
    POINTER.accepts(cx, pointer) && INTEGER.accepts(cx, int)
}

fn verify_select(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let agree = op.operands()[1..].iter().all(|&choice| op.ty(choice) == op.ty(op.result()));
    op.ensure(agree, "requires both choices to have the type of the result")
}

fn verify_keeps_type(op: Op<'_>) -> Result<()> {
    op.ensure(op.ty(op.result()) == op.ty(op.operands()[0]), "must have the type of what it inserts into")
}

/// The type that the indices in the dense array `position` lead to.
fn member_type(cx: &Context, container: Type, position: Option<Attr>) -> Option<Type> {
    let position = DenseArray::<64>::get(cx, position?)?;
    position.iter().try_fold(container, |ty, &index| match cx.type_as::<Array>(ty) {
        Some(array) => (u64::try_from(index).ok()? < array.length).then_some(array.element),
        None => cx.type_as::<Struct>(ty)?.members.as_ref()?.get(usize::try_from(index).ok()?).copied(),
    })
}

fn infer_member(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let member = member_type(r.cx(), group_type(r, state, "container")?, state.get_attr("position"));
    add_result(state, member.ok_or_else(|| r.error("the type before this has no member at that position"))?)
}

fn verify_member(op: Op<'_>, ty: Type) -> Result<()> {
    let member = member_type(op.cx(), op.ty(op.operands()[0]), op.attr("position"));
    op.ensure(member == Some(ty), "needs a position at which its container has a member of the value's type")
}

fn infer_element(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let element = r.cx().shaped_element(group_type(r, state, "vector")?);
    add_result(state, element.ok_or_else(|| r.error("expected a vector type before this"))?)
}

fn verify_element(op: Op<'_>, ty: Type) -> Result<()> {
    op.ensure(op.cx().shaped_element(op.ty(op.operands()[0])) == Some(ty), "needs a value of the vector's element type")
}

/// The type of the elements that the dense array `mask` picks from a `vector`.
fn shuffled_type(cx: &Context, vector: Type, mask: Option<Attr>) -> Option<Type> {
    let length = DenseArray::<32>::get(cx, mask?)?.len();
    match cx.type_data(vector) {
        TypeData::Vector { shape, element } if length > 0 && shape.len() == 1 => {
            Some(cx.intern_type(TypeData::Vector { shape: [(length as i64, shape[0].1)].into(), element: *element }))
        }
        _ => None,
    }
}

fn infer_shuffle(r: &Reader<'_>, state: &mut OpState) -> Result<()> {
    let ty = shuffled_type(r.cx(), group_type(r, state, "first")?, state.get_attr("mask"));
    let expected = "expected a mask, and the type of a vector of one dimension, before this";
    add_result(state, ty.ok_or_else(|| r.error(expected))?)
}

fn verify_shuffle(op: Op<'_>) -> Result<()> {
    let ty = shuffled_type(op.cx(), op.ty(op.operands()[0]), op.attr("mask"));
    op.ensure(ty == Some(op.ty(op.result())), "must give a vector of its operands' elements, as long as its mask")
}
