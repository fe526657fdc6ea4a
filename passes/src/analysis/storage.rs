//! Which variables Fortran's rules keep apart.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::fir::{self, Place, StepKind, VariableFlags};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Op, Traits, Unit, ValueId};
use accolade_runtime::abi::function;

/// The storage that a value stands for, as far as Fortran's rules tell it from other storage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Storage {
    /// The declared variable that it is a part of, or else the value that it starts from.
    variable: ValueId,
    /// The name of the first component on the way from there, if that is allocatable or a pointer.
    component: Option<Attr>,
    /// Whether a pointer or another variable may lead to it.
    pub(crate) has_aliases: bool,
    /// Whether a procedure may reach it without being passed it.
    pub(crate) is_visible: bool,
    /// Whether the variable that it is in is known. If not, it may be in any.
    pub(crate) is_known: bool,
}

impl Storage {
    pub(crate) fn of(unit: &Unit, value: ValueId) -> Storage {
        let (cx, place) = (unit.cx(), Place::of(unit, value));
        let first = place.declarations().next().map(|(declaration, _)| declaration);
        let has = |flags: &[VariableFlags]| place.declarations().any(|(it, _)| flags.iter().any(|&flag| it.has(flag)));
        let follows_pointer = place.steps.iter().any(|step| fir::is_pointer(cx, unit.ty(step.value)));
        let is_equivalenced = place.declarations().any(|(declaration, _)| declaration.is_equivalenced());
        // An internal procedure is not told of its host's equivalences.
        let is_shared = has(&[VariableFlags::TARGET, VariableFlags::HOST_ASSOC, VariableFlags::VOLATILE]);
        let has_aliases = follows_pointer || is_equivalenced || is_shared;
        // Only components with data of their own are told apart: a parent type's have two names.
        let component = place.steps.iter().find_map(|step| match step.kind {
            StepKind::Designate(part) if part.component().is_some() => Some(
                part.attr(hlfir::Designate::FIELDS.component).filter(|_| fir::is_box_address(cx, unit.ty(step.value))),
            ),
            _ => None,
        });
        let is_argument = unit.defining_block(place.root).and_then(|block| unit.block_op(block));
        let is_scratch = |call: fir::Call<'_>| call.callee() == Some(function::SCRATCH.name);
        let is_own = place.origin().and_then(Op::cast).is_some_and(is_scratch)
            || place.is_allocated_here()
            || place.origin().is_some_and(Op::is::<DataEntry>);
        let is_dummy = place.origin().is_none() && is_argument.is_some_and(|op| op.has(Traits::FUNCTION));
        let is_known = is_own || first.is_some() && (is_dummy || place.global().is_some());
        Storage {
            variable: first.map_or(place.root, fir::Declaration::variable),
            component: component.flatten(),
            has_aliases: has_aliases || !is_known,
            is_visible: has_aliases || !(is_own || is_dummy) || has(&[VariableFlags::INTERNAL_ASSOC]),
            is_known: is_known || has_aliases,
        }
    }

    /// Whether both may hold the same part of one variable.
    pub(crate) fn shares_part_with(&self, other: &Storage) -> bool {
        let is_other_part = self.component.zip(other.component).is_some_and(|(own, other)| own != other);
        self.variable == other.variable && !is_other_part
    }

    pub(crate) fn may_overlap(&self, other: &Storage) -> bool {
        self.shares_part_with(other) || self.has_aliases && other.has_aliases
    }
}
