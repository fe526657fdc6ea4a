//! Giving a compute region the device's copy of a variable, without flang forgetting what it knew of the host's.
//!
//! An address from the runtime could be anything, so flang would copy arrays through temporaries and LLVM could not
//! vectorise. The copy therefore gets a declaration like the original's. If nothing else in the region can overlap it,
//! it is also reached through a new descriptor on the stack, which flang takes for an allocation of its own.

use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Type, ValueId};

use super::footprint::{Footprint, Storage};
use super::variable::Relocation;
use crate::lower::runtime::{self, Runtime};

/// How a variable is to be declared anew.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    original: OpId,
    is_apart: bool,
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
        let original = unit.defining_op(variable)?.cast::<hlfir::Declare>()?;
        if original.variable() != variable || fir::rank(cx, ty).is_none() || fir::is_volatile(cx, ty) {
            return None;
        }
        let storage = Storage::of(unit, variable);
        let may_be_absent = fir::Declaration::High(original).has(fir::VariableFlags::OPTIONAL);
        let users = || unit.users(used).filter(|user| user.is_inside(construct.id()));
        let assigns = |user: Op<'_>| user.is::<hlfir::Assign>() && fir::is_allocatable(cx, ty);
        let is_apart = if fir::is_box_address(cx, ty) {
            // flang expects the data of any pointer to overlap others.
            (fir::is_pointer(cx, ty) || !storage.has_aliases)
                && !may_be_absent
                && !footprint.exposes(&storage)
                && users().all(|user| user.is::<fir::Load>() || assigns(user))
        } else {
            !(storage.has_aliases || may_be_absent && fir::is_box(cx, unit.ty(original.memref())))
        };
        Some(Plan { original: original.id(), is_apart: is_apart && has_one_name, is_assigned: users().any(assigns) })
    }

    /// The variable for the body of `construct`, which the builder stands before.
    pub(super) fn emit(self, b: &mut Builder<'_>, runtime: &mut Runtime, construct: OpId, to: Relocation) -> ValueId {
        let (cx, original) = (b.cx(), b.op(self.original).cast::<hlfir::Declare>().expect("it was found as one"));
        // Under the source's name, a debugger would show this copy in all of the procedure.
        let (memory, name) = (original.memref(), cx.string_attr(&mangle::generated(original.uniq_name())));
        let is_indirect = fir::is_box_address(cx, b.ty(memory));
        let moved = Relocation { variable: if is_indirect { to.variable } else { memory }, ..to }.emit(b, runtime);
        let apart = if self.is_apart { set_apart(b, moved) } else { moved };
        if self.is_apart && self.is_assigned {
            let b = &mut b.at(Point::After(construct));
            let descriptor = build::load(b, apart);
            build::store(b, descriptor, moved);
        }
        let mut mapping = Mapping::default();
        mapping.insert(memory, apart);
        let declare = b.copy(self.original, &mut mapping);
        b.set_attr(declare, "uniq_name", name);
        b.set_operand_group(declare, "storage", &[]);
        b.set_attr(declare, "storage_offset", cx.parse_attr("0 : ui64").expect("it is an attribute"));
        ["dummy_arg_no", acc::DeclareAttr::NAME].into_iter().for_each(|name| _ = b.remove_attr(declare, name));
        b.op(declare).results()[0]
    }
}

/// The same memory, by way of a new descriptor.
fn set_apart(b: &mut Builder<'_>, memory: ValueId) -> ValueId {
    let (cx, ty) = (b.cx(), b.ty(memory));
    let descriptor = if fir::is_box_address(cx, ty) {
        build::load(b, memory)
    } else if fir::is_box(cx, ty) {
        memory
    } else {
        let start = build::convert(b, memory, runtime::address_type(cx));
        build::embox(b, fir::box_type(cx, Type::I8), start, None, &[])
    };
    let holder = build::alloca(b, b.ty(descriptor), &[], &[]);
    build::store(b, descriptor, holder);
    if fir::is_box_address(cx, ty) {
        return holder;
    }
    let descriptor = build::load(b, holder);
    let memory = if fir::is_box(cx, ty) { descriptor } else { build::box_addr(b, descriptor) };
    build::convert(b, memory, ty)
}
