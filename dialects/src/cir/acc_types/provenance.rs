//! What the op that gives an address tells of the variable there.

use accolade_ir_core::{Op, Unit, ValueId};

use super::extents::Run;
use super::object;
use crate::acc::{Derivation, TypeCategory};
use crate::cir::{
    Alloca, Cast, CastKind, CirType, ClassAddress, ComplexPartAddress, GetElement, GetGlobal, GetMember,
    GetRuntimeMember, Load, PtrStride, pointee,
};

/// A name has this many members, subscripts and dereferences at most.
const MOST_STEPS: usize = 64;

fn is_element(op: Op<'_>) -> bool {
    op.is::<GetElement>() || op.is::<PtrStride>()
}

fn is_member(op: Op<'_>) -> bool {
    op.is::<GetMember>() || op.is::<GetRuntimeMember>() || op.is::<ClassAddress>() || op.is::<ComplexPartAddress>()
}

pub(super) fn category(unit: &Unit, var: ValueId) -> TypeCategory {
    match (unit.defining_op(var), CirType::of(unit.cx(), object(unit, var))) {
        _ if Run::of(unit, var).is_some() => TypeCategory::Array,
        (_, Some(CirType::Array { .. })) => TypeCategory::Array,
        (_, Some(CirType::Record(_))) => TypeCategory::Composite,
        (Some(op), _) if is_element(op) => TypeCategory::Array,
        (Some(op), _) if is_member(op) => TypeCategory::Composite,
        // The value of a pointer variable may be the start of any number of elements.
        (Some(op), _) if op.is::<Load>() => TypeCategory::Unknown,
        (_, None | Some(CirType::Void | CirType::Func { .. })) => TypeCategory::Unknown,
        _ => TypeCategory::Scalar,
    }
}

pub(super) fn derivation(unit: &Unit, var: ValueId) -> Option<Derivation> {
    let op = unit.defining_op(var)?;
    match op.cast::<Cast>() {
        Some(cast) if matches!(cast.conversion(), CastKind::ArrayToPointer | CastKind::AddressSpace) => {
            pointee(unit.cx(), unit.ty(cast.value())).map(|_| Derivation::Alias(cast.value()))
        }
        _ => (is_element(op) || is_member(op)).then(|| Derivation::Part(op.operands()[0])),
    }
}

/// `x`, `grid.u`, `node->next`, `a[?]` or `*this`. A global of C++ has its mangled name.
pub(super) fn name(unit: &Unit, var: ValueId) -> Option<String> {
    spell(unit, var, MOST_STEPS)
}

fn spell(unit: &Unit, var: ValueId, steps_left: usize) -> Option<String> {
    let (op, steps_left) = (unit.defining_op(var)?, steps_left.checked_sub(1)?);
    if let Some(own) = op.cast().map(Alloca::variable_name).or(op.cast().map(GetGlobal::symbol)) {
        return Some(own.to_owned()).filter(|name| !name.is_empty());
    }
    if let Some(load) = op.cast::<Load>() {
        return Some(format!("*{}", spell(unit, load.address(), steps_left)?));
    }
    let whole = spell(unit, derivation(unit, var)?.source(), steps_left)?;
    Some(match (op.cast().map(GetMember::member_name), whole.strip_prefix('*')) {
        (Some(member), Some(pointer)) => format!("{pointer}->{member}"),
        (Some(member), None) => format!("{whole}.{member}"),
        (None, pointer) if is_element(op) => format!("{}[?]", pointer.unwrap_or(&whole)),
        (None, _) => whole,
    })
}
