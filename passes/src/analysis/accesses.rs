//! What an op reads and writes through its operands.

use accolade_dialects::fir::library::{ArgumentUse, Routine};
use accolade_dialects::fir::{self, ProcedureFlags};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{Op, ValueId};
use smallvec::{SmallVec, smallvec};

use crate::util::is_any;
use crate::util::private_clauses::is_holder;

/// What an op does to the variable that is one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Takes its address or looks at its descriptor, and leaves its data to later ops.
    Refer,
    Read,
    /// Gives all of it a new value.
    Assign,
    /// Writes some or all of it.
    Write,
    /// Hands it to code that may do anything with it.
    Lend,
}

impl Access {
    pub(crate) fn may_write(self) -> bool {
        !matches!(self, Self::Refer | Self::Read)
    }
}

type Accesses = SmallVec<[(Access, ValueId); 2]>;

/// The accesses of `op` itself, in order, without those of the ops that it holds.
pub(crate) fn accesses(op: Op<'_>) -> Accesses {
    let mut accesses = by_kind(op).unwrap_or_else(|| by_effects(op));
    accesses.retain(|&mut (_, value)| fir::is_variable(op.cx(), op.ty(value)));
    accesses
}

/// The accesses of the ops whose declared effects say too little.
fn by_kind(op: Op<'_>) -> Option<Accesses> {
    use Access::{Assign, Read, Refer, Write};
    Some(if let Some(load) = op.cast::<fir::Load>() {
        smallvec![(Read, load.address())]
    } else if let Some(store) = op.cast::<fir::Store>() {
        smallvec![(Assign, store.address()), (Refer, store.value())]
    } else if let Some(assign) = op.cast::<hlfir::Assign>() {
        smallvec![(Read, assign.rhs()), (Assign, assign.lhs())]
    } else if let Some(read) = op.cast::<acc::AtomicRead>() {
        smallvec![(Read, read.x()), (Assign, read.v())]
    } else if let Some(write) = op.cast::<acc::AtomicWrite>() {
        smallvec![(Assign, write.x())]
    } else if let Some(entry) = op.cast::<acc::DataEntry>() {
        match entry.kind() {
            kind if kind == acc::DataEntry::PRIVATE || kind == acc::DataEntry::CACHE => smallvec![],
            kind if kind == acc::DataEntry::REDUCTION => smallvec![(Read, entry.var()), (Write, entry.var())],
            _ => smallvec![(Read, entry.var())],
        }
    } else if let Some(copy) = op.cast::<hlfir::CopyIn>() {
        // What the callee does to the copy counts as done to the variable.
        smallvec![(Refer, copy.var()), (Write, copy.temporary())]
    } else if let Some(copy) = op.cast::<hlfir::CopyOut>() {
        smallvec![(Refer, copy.temporary())]
    } else if let Some(routine) = Routine::called_by(op) {
        op.operands().iter().enumerate().map(|(position, &it)| (in_library(op, routine, position), it)).collect()
    } else if only_refers(op) {
        op.operands().iter().map(|&operand| (Refer, operand)).collect()
    } else {
        return is_holder(op).then(SmallVec::new);
    })
}

fn only_refers(op: Op<'_>) -> bool {
    is_any!(op, fir::Embox | fir::Convert | fir::ReboxAssumedRank | fir::BoxRank | hlfir::ParentComponent)
}

fn in_library(call: Op<'_>, routine: Routine<'_>, position: usize) -> Access {
    let ty = call.ty(fir::unconverted(call.unit(), call.operands()[position]));
    match routine.argument_use(position) {
        ArgumentUse::Inquires => Access::Refer,
        // It may allocate a result there.
        _ if fir::is_box_address(call.cx(), ty) => Access::Lend,
        ArgumentUse::Reads => Access::Read,
        ArgumentUse::Writes => Access::Write,
        _ => Access::Lend,
    }
}

fn by_effects(op: Op<'_>) -> Accesses {
    let Some(effects) = op.effects() else {
        let access = if is_pure_call(op) && !op.results().is_empty() { Access::Read } else { Access::Lend };
        return op.operands().iter().map(|&operand| (access, operand)).collect();
    };
    let access = |(effect, value): (Effect, Option<ValueId>)| match effect {
        Effect::Allocate => None,
        Effect::Read => Some((Access::Read, value?)),
        Effect::Write => Some((Access::Write, value?)),
        _ => Some((Access::Lend, value?)),
    };
    effects.filter_map(access).collect()
}

/// Whether `copy` is the one that flang makes of a constant, to pass it as an argument.
pub(crate) fn is_copy_of_constant(copy: hlfir::Associate<'_>) -> bool {
    copy.unit().defining::<hlfir::AsExpr>(copy.source()).is_some_and(|value| {
        fir::Place::of(copy.unit(), value.var()).declarations().any(|(it, _)| it.has(fir::VariableFlags::PARAMETER))
    })
}

pub(crate) fn is_pure_call(op: Op<'_>) -> bool {
    let direct = op.cast().and_then(fir::Call::procedure_attrs);
    let flags = direct.or_else(|| op.cast().and_then(fir::Dispatch::procedure_attrs));
    flags.is_some_and(|flags| flags.contains(ProcedureFlags::PURE))
}
