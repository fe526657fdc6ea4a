//! What the ops that define a variable tell about it.

use accolade_ir_core::{Context, Def, Op, Traits, Type, TypeData, Unit, ValueId};

use crate::acc::{Derivation, LONGEST_DERIVATION, Storage, TypeCategory};
use crate::fir::{self, FirType, VariableFlags};
use crate::hlfir;

/// A `fir.declare` or an `hlfir.declare`.
#[derive(Clone, Copy)]
pub(super) enum Declaration<'a> {
    High(hlfir::Declare<'a>),
    Low(fir::Declare<'a>),
}

macro_rules! from_either {
    ($($(#[$meta:meta])* $name:ident: $ty:ty,)*) => {$(
        $(#[$meta])*
        pub(super) fn $name(self) -> $ty {
            match self {
                Self::High(op) => op.$name(),
                Self::Low(op) => op.$name(),
            }
        }
    )*};
}

impl<'a> Declaration<'a> {
    from_either! {
        shape: Option<ValueId>,
        type_params: &'a [ValueId],
        /// The common block or equivalence set that holds the variable.
        storage: Option<ValueId>,
        uniq_name: &'a str,
        flags: Option<VariableFlags>,
    }

    #[inline]
    pub(super) fn of(op: Op<'a>) -> Option<Self> {
        op.cast().map(Self::High).or_else(|| op.cast().map(Self::Low))
    }

    pub(super) fn memory(self) -> ValueId {
        match self {
            Self::High(op) => op.operands()[0],
            Self::Low(op) => op.operands()[0],
        }
    }

    fn has(self, flag: VariableFlags) -> bool {
        self.flags().is_some_and(|flags| flags.contains(flag))
    }

    pub(super) fn defining(unit: &'a Unit, var: ValueId) -> Option<Self> {
        Self::of(unit.defining_op(var)?)
    }
}

/// Whether `op` computes the address of a part of its first operand.
fn takes_part(op: Op<'_>) -> bool {
    op.is::<hlfir::Designate>() || op.is::<fir::ArrayCoor>() || op.is::<fir::CoordinateOf>()
}

pub(super) fn is_cast(op: Op<'_>) -> bool {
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
    let whole = std::iter::successors(Some(var), |&var| holder(unit, var)).take(LONGEST_DERIVATION).last();
    type_category(unit.cx(), unit.ty(whole.unwrap_or(var)))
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

/// The operand of `op` that stands for the same memory as its result, all of it.
fn same_memory(op: Op<'_>) -> Option<ValueId> {
    let is_same = Declaration::of(op).is_some()
        || is_cast(op)
        || op.is::<fir::BoxAddr>()
        || op.cast::<fir::Embox>().is_some_and(|embox| embox.slice().is_none())
        || op.cast::<fir::Rebox>().is_some_and(|rebox| rebox.slice().is_none());
    is_same.then(|| op.operands()[0])
}

/// The allocation, global or dummy argument that `var` is the whole of, or whose descriptor `var` was loaded from.
pub(super) fn storage(unit: &Unit, mut var: ValueId) -> Option<Storage> {
    let mut is_loaded = false;
    for _ in 0..LONGEST_DERIVATION {
        let local = if is_loaded { Storage::LocalData(var) } else { Storage::Local(var) };
        let op = match unit.def(var) {
            Def::Result(op) => unit.op(op),
            Def::Argument(block) => {
                let function = unit.block_op(block).filter(|op| op.has(Traits::FUNCTION))?;
                return (unit.entry_block(*function.regions().first()?) == Some(block)).then_some(local);
            }
        };
        let is_host_variable = Declaration::of(op).is_some_and(|named| named.has(VariableFlags::HOST_ASSOC));
        if is_host_variable || op.is::<fir::Alloca>() || op.is::<fir::AllocMem>() {
            return Some(local);
        }
        if op.is::<fir::AddressOf>() {
            return op.attr("symbol").map(if is_loaded { Storage::GlobalData } else { Storage::Global });
        }
        var = match op.cast::<fir::Load>() {
            Some(load) if !is_loaded && fir::is_box(unit.cx(), unit.ty(var)) => {
                is_loaded = true;
                load.address()
            }
            _ => same_memory(op)?,
        };
    }
    None
}
