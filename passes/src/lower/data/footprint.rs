//! What the body of a compute construct may change, and so which copies it could tell from their originals.

use accolade_dialects::acc::{Compute, DataEntry};
use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, Place, StepKind, VariableFlags};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Context, Op, Traits, Type, Unit, ValueId};
use foldhash::HashSet;

use crate::analysis::accesses::{accesses, is_pure_call};
use crate::analysis::clause::{Action, Clause, Fill};

/// The storage that a value stands for, as far as Fortran's rules tell it from other storage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    /// The declared variable that it is a part of, or else the value that it starts from.
    variable: ValueId,
    /// The name of the first component on the way from there, if that is allocatable or a pointer.
    component: Option<Attr>,
    /// Whether a pointer or another variable may lead to it.
    pub(super) has_aliases: bool,
    /// Whether a procedure may reach it without being passed it.
    is_visible: bool,
}

impl Storage {
    pub(super) fn of(unit: &Unit, value: ValueId) -> Storage {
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
        let is_own = place.is_allocated_here() || place.origin().is_some_and(Op::is::<DataEntry>);
        let is_dummy = place.origin().is_none() && is_argument.is_some_and(|op| op.has(Traits::FUNCTION));
        let is_known = is_own || first.is_some() && (is_dummy || place.global().is_some());
        Storage {
            variable: first.map_or(place.root, fir::Declaration::variable),
            component: component.flatten(),
            has_aliases: has_aliases || !is_known,
            is_visible: has_aliases || !(is_own || is_dummy) || has(&[VariableFlags::INTERNAL_ASSOC]),
        }
    }

    /// Whether both may hold the same part of one variable.
    pub(super) fn shares_part_with(&self, other: &Storage) -> bool {
        let is_other_part = self.component.zip(other.component).is_some_and(|(own, other)| own != other);
        self.variable == other.variable && !is_other_part
    }

    fn may_overlap(&self, other: &Storage) -> bool {
        self.shares_part_with(other) || self.has_aliases && other.has_aliases
    }
}

/// The writes of a compute construct.
#[derive(Default)]
pub(super) struct Footprint {
    written: HashSet<Storage>,
    /// Whether it calls a procedure that may write more than its arguments.
    calls_out: bool,
    /// Whether it writes memory that may be any variable's.
    is_unknown: bool,
    /// Whether it writes a descriptor by way of the record that holds it.
    writes_components: bool,
}

impl Footprint {
    pub(super) fn of(construct: Compute<'_>) -> Footprint {
        let (unit, cx) = (construct.unit(), construct.cx());
        let reductions = construct.reduction_operands().iter().filter_map(|&value| unit.defining_op(value));
        let mut footprint = Footprint::default();
        for op in unit.walk_region(construct.body()).chain(reductions) {
            let is_call = op.is::<fir::Dispatch>() || op.is::<fir::Call>() && Routine::called_by(op).is_none();
            // A pure subroutine may still write through a pointer that it is passed.
            footprint.calls_out |= is_call && (op.results().is_empty() || !is_pure_call(op));
            let written = accesses(op).into_iter().filter(|(access, _)| access.may_write()).map(|(_, value)| value);
            // This may be the left side of a masked assignment.
            let yielded = op.operands().iter().copied().filter(|_| op.is::<hlfir::Yield>());
            for value in written.chain(yielded).filter(|&value| fir::is_variable(cx, op.ty(value))) {
                let place = Place::of(unit, value);
                let is_choice = place.origin().is_some_and(|op| fir::alternatives(op, place.root).is_some());
                footprint.is_unknown |=
                    is_choice || place.origin().is_none() && unit.is_defined_inside(place.root, construct.id());
                let is_component = unit.defining_op(value).is_some_and(Op::is::<hlfir::Designate>);
                footprint.writes_components |=
                    is_component && fir::is_box_address(cx, op.ty(value)) || holds_descriptors(cx, op.ty(value));
                footprint.written.insert(Storage::of(unit, value));
            }
        }
        footprint
    }

    /// Whether a procedure that the construct calls may change `storage` behind its back.
    pub(super) fn exposes(&self, storage: &Storage) -> bool {
        self.calls_out && storage.is_visible
    }

    /// Whether it may reallocate a component, or aim one elsewhere, without naming it as a clause does.
    pub(super) fn changes_components(&self) -> bool {
        self.calls_out || self.writes_components
    }

    /// Whether the construct gives the same results on the host's data as on a new copy that `clause` makes: it is a
    /// `copy`, or a `copyin` of what stays as it is. Data that holds descriptors needs a copy for them to be attached
    /// in.
    pub(super) fn can_work_in_place(&self, clause: &Clause<'_>) -> bool {
        let (unit, variable) = (clause.entry.unit(), clause.entry.var());
        let (cx, ty) = (unit.cx(), unit.ty(variable));
        let is_common_block = Place::of(unit, variable).declarations().next().is_none();
        let is_unchanged = || {
            let storage = Storage::of(unit, variable);
            !self.is_unknown && !self.exposes(&storage) && !self.written.iter().any(|it| it.may_overlap(&storage))
        };
        matches!(clause.action, Action::Enter { fill: Fill::Copy, .. })
            && !(is_common_block || holds_descriptors(cx, ty))
            && (clause.copies_out || is_unchanged())
    }
}

fn holds_descriptors(cx: &Context, variable: Type) -> bool {
    fir::is_polymorphic(cx, variable) || fir::stores_any(cx, fir::data_type(cx, variable), |it| fir::is_box(cx, it))
}
