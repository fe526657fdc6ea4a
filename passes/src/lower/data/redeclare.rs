//! Giving a compute region the device's copy of a variable, without flang forgetting what it knew of the host's.
//!
//! An address from the runtime could be anything, so flang would copy arrays through temporaries and LLVM could not
//! vectorise. The copy therefore gets a declaration like the original's, and is reached through a new descriptor on the
//! stack, which flang takes for that of a local allocatable or pointer.

use accolade_dialects::fir::{self, Declaration, VariableFlags, build, mangle};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Type, ValueId};

use super::footprint::{Footprint, Storage};
use super::variable::Relocation;
use crate::flang::private_copies::{disown_dummy, leave_storage};
use crate::flang::target_copies::declare_as;
use crate::lower::runtime::{self, Runtime};

/// What flang is told of the memory that a copy may share.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Overlap {
    /// Nothing else in the region reaches it.
    None,
    /// As for a pointer: it may overlap targets, pointers and others like itself.
    LikePointer,
    /// The region needs the very descriptor that the runtime chose, or it may have none.
    Unknown,
}

/// How a variable is to be presented to a region.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Its declaration, unless it is a component.
    original: Option<OpId>,
    overlap: Overlap,
    /// Whether the region may reallocate it by assignment.
    is_assigned: bool,
}

impl Plan {
    /// `used` is what the body of `construct` calls `variable`, and `has_one_name` whether it has no other way to it.
    pub(super) fn of(
        construct: Op<'_>,
        [variable, used]: [ValueId; 2],
        footprint: &Footprint,
        has_one_name: bool,
    ) -> Option<Plan> {
        let (unit, cx, ty) = (construct.unit(), construct.cx(), construct.ty(variable));
        let original = unit.defining::<hlfir::Declare>(variable).filter(|it| it.variable() == variable);
        let is_component = used != variable && fir::Place::of(unit, variable).components().next().is_some();
        let is_known = original.is_some() || is_component && !fir::is_boxchar(cx, ty);
        if !is_known || fir::rank(cx, ty).is_none() || fir::is_volatile(cx, ty) {
            return None;
        }
        let storage = Storage::of(unit, variable);
        let may_be_absent = original.is_some_and(|it| Declaration::High(it).has(VariableFlags::OPTIONAL));
        let users = || unit.users(used).filter(|user| user.is_inside(construct.id()));
        let assigns = |user: Op<'_>| user.is::<hlfir::Assign>() && fir::is_allocatable(cx, ty);
        let needs_own_descriptor = if fir::is_box_address(cx, ty) {
            may_be_absent
                || footprint.exposes(&storage)
                || footprint.changes_components() && (is_component || !has_one_name)
                || !users().all(|user| user.is::<fir::Load>() || assigns(user))
        } else {
            may_be_absent && original.is_some_and(|it| fir::is_box(cx, unit.ty(it.memref())))
        };
        let overlap = match needs_own_descriptor {
            true => Overlap::Unknown,
            false if storage.has_aliases || !has_one_name => Overlap::LikePointer,
            false => Overlap::None,
        };
        Some(Plan { original: original.map(|it| it.id()), overlap, is_assigned: users().any(assigns) })
    }

    /// The variable for the body of `construct`, which the builder stands before.
    pub(super) fn emit(self, b: &mut Builder<'_>, runtime: &mut Runtime, construct: OpId, to: Relocation) -> ValueId {
        let memory = self.original.and_then(|it| Declaration::of(b.op(it))).map_or(to.variable, Declaration::memory);
        let is_indirect = fir::is_box_address(b.cx(), b.ty(memory));
        let mut moved = Relocation { variable: if is_indirect { to.variable } else { memory }, ..to }.emit(b, runtime);
        if self.overlap != Overlap::Unknown {
            let held = hold(b, moved, self.overlap, to.exists);
            if self.is_assigned {
                when(&mut b.at(Point::After(construct)), to.exists, |b| copy_descriptor(b, held, moved));
            }
            moved = held;
        }
        self.original.map_or(moved, |original| declare_like(b, original, [memory, moved], self.overlap))
    }
}

fn declare_like(b: &mut Builder<'_>, original: OpId, [memory, moved]: [ValueId; 2], overlap: Overlap) -> ValueId {
    let (cx, named) = (b.cx(), Declaration::of(b.op(original)).expect("it was found as one"));
    // Under the source's name, a debugger would show this copy in all of the procedure.
    let name = cx.string_attr(&mangle::generated(named.uniq_name()));
    // These, and a dummy's scope, would have flang tell the copy from others by the declaration alone.
    let flags = named.flags().unwrap_or_default().without(VariableFlags::TARGET | VariableFlags::HOST_ASSOC);
    let mut mapping = Mapping::default();
    mapping.insert(memory, moved);
    let declare = b.copy(original, &mut mapping);
    if overlap != Overlap::None {
        disown_dummy(b, declare);
    }
    leave_storage(b, declare);
    b.set_attr(declare, hlfir::Declare::FIELDS.uniq_name, name);
    b.set_attr(declare, hlfir::Declare::FIELDS.flags, cx.dialect_attr(flags));
    b.remove_attr(declare, hlfir::Declare::FIELDS.dummy_arg_no);
    b.remove_attr(declare, acc::DeclareAttr::NAME);
    b.view::<hlfir::Declare>(declare).variable()
}

/// The same memory, by way of a new descriptor. That is left undefined unless the variable `exists`.
fn hold(b: &mut Builder<'_>, memory: ValueId, overlap: Overlap, exists: Option<ValueId>) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(memory));
    let is_indirect = fir::is_box_address(cx, ty);
    let descriptor = if is_indirect || fir::is_box(cx, ty) {
        memory
    } else {
        let start = build::convert(b, memory, runtime::address_type(cx));
        build::embox(b, fir::box_type(cx, Type::I8), start, None, &[])
    };
    let mut holder = build::alloca(b, fir::unwrap_ref(cx, b.ty(descriptor)), &[], &[]);
    if overlap == Overlap::LikePointer {
        holder = declare_as(b, holder, VariableFlags::POINTER);
    }
    if is_indirect {
        when(b, exists, |b| copy_descriptor(b, memory, holder));
        return holder;
    }
    when(b, exists, |b| _ = build::store(b, descriptor, holder));
    let descriptor = build::load(b, holder);
    let memory = if fir::is_box(cx, ty) { descriptor } else { build::box_addr(b, descriptor) };
    build::convert(b, memory, ty)
}

fn copy_descriptor(b: &mut Builder<'_>, from: ValueId, to: ValueId) {
    let descriptor = build::load(b, from);
    build::store(b, descriptor, to);
}

fn when(b: &mut Builder<'_>, condition: Option<ValueId>, then: impl FnOnce(&mut Builder<'_>)) {
    match condition {
        Some(condition) => _ = build::if_then(b, condition, then),
        None => then(b),
    }
}
