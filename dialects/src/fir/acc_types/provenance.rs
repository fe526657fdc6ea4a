//! What the ops that define a variable tell about it.

use accolade_ir_core::{Context, Op, Traits, Type, TypeData, Unit, ValueId};

use crate::acc::{Derivation, Storage, TypeCategory, chain_end};
use crate::fir::{self, Declaration, FirType, Place, StepKind, VariableFlags};
use crate::hlfir;

/// Whether `op` computes the address of a part of its first operand.
fn takes_part(op: Op<'_>) -> bool {
    op.is::<hlfir::Designate>() || op.is::<fir::ArrayCoor>() || op.is::<fir::CoordinateOf>()
}

fn is_cast(op: Op<'_>) -> bool {
    op.is::<fir::Convert>() || op.is::<fir::VolatileCast>()
}

pub(super) fn derivation(unit: &Unit, var: ValueId) -> Option<Derivation> {
    let op = unit.defining_op(var)?;
    match op.operands().first() {
        Some(&whole) if takes_part(op) => Some(Derivation::Part(whole)),
        Some(&source) if is_cast(op) => Some(Derivation::Alias(source)),
        _ => Declaration::of(op)?.storage().map(Derivation::Part),
    }
}

pub(super) fn may_be_absent(unit: &Unit, var: ValueId) -> bool {
    Declaration::defining(unit, var).is_some_and(|declaration| declaration.has(VariableFlags::OPTIONAL))
}

pub(super) fn category(unit: &Unit, var: ValueId) -> TypeCategory {
    type_category(unit.cx(), unit.ty(chain_end(unit, var, holder)))
}

/// The variable that the scalar at `address` lies in. A name given by `hlfir.declare` makes it a variable of its own.
fn holder(unit: &Unit, address: ValueId) -> Option<ValueId> {
    let cx = unit.cx();
    fir::pointee(cx, unit.ty(address)).filter(|&data| fir::is_trivial(cx, data) || fir::pointee(cx, data).is_some())?;
    unit.defining_op(address).filter(|op| !op.is::<hlfir::Declare>())?;
    let source = derivation(unit, address)?.source();
    (fir::pointee(cx, unit.ty(source)).is_some() || fir::is_box(cx, unit.ty(source))).then_some(source)
}

fn type_category(cx: &Context, ty: Type) -> TypeCategory {
    let held = std::iter::successors(Some(ty), |&ty| fir::pointee(cx, ty)).last().unwrap_or(ty);
    let data = fir::data_type(cx, held);
    match (cx.type_data(data), FirType::of(cx, data)) {
        (_, Some(FirType::Array { .. })) => TypeCategory::Array,
        (TypeData::Tuple(_), _) | (_, Some(FirType::Record(_))) => TypeCategory::Composite,
        (TypeData::Function { .. }, _) | (_, Some(FirType::Char { .. })) => TypeCategory::OtherAggregate,
        _ if fir::is_box(cx, held) => TypeCategory::OtherAggregate,
        (_, Some(FirType::BoxProc(_))) => TypeCategory::Scalar,
        _ if fir::is_trivial(cx, data) => TypeCategory::Scalar,
        _ => TypeCategory::Unknown,
    }
}

/// The allocation, global or dummy argument that `var` is the whole of, or whose descriptor `var` was loaded from.
pub(super) fn storage(unit: &Unit, var: ValueId) -> Option<Storage> {
    let (place, mut is_loaded) = (Place::of(unit, var), false);
    let local = |value, is_loaded| Some(if is_loaded { Storage::LocalData(value) } else { Storage::Local(value) });
    for step in place.steps.iter().rev() {
        match step.kind {
            StepKind::Declare(named) if named.has(VariableFlags::HOST_ASSOC) => return local(step.value, is_loaded),
            StepKind::Follow(_) if !is_loaded && fir::is_box(unit.cx(), unit.ty(step.value)) => is_loaded = true,
            StepKind::Declare(_) | StepKind::Reshape | StepKind::Sequence => {}
            _ => return None,
        }
    }
    if let Some(global) = place.global() {
        let symbol = global.attr(fir::AddressOf::FIELDS.symbol);
        return symbol.map(if is_loaded { Storage::GlobalData } else { Storage::Global });
    }
    let is_dummy = |block| {
        let function = unit.block_op(block).filter(|op| op.has(Traits::FUNCTION));
        function.and_then(|function| unit.entry_block(*function.regions().first()?)) == Some(block)
    };
    let is_known = match place.origin() {
        Some(_) => place.is_allocated_here(),
        None => unit.defining_block(place.root).is_some_and(is_dummy),
    };
    local(place.root, is_loaded).filter(|_| is_known)
}
