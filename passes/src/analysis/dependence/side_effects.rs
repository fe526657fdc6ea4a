//! What an op may do to memory that its operands do not name.

use accolade_dialects::fir::{self, mangle};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::schema::{Call, Effect};
use accolade_ir_core::{Attr, Context, Name, Op, Symbols, Type, ValueId};
use foldhash::HashSet;

use crate::analysis::accesses::is_pure_call;
use crate::util::edit::is_acc;
use crate::util::is_any;

/// flang's mark on the functions of its library.
const IN_RUNTIME: Name<Attr> = Name::new("fir.runtime");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SideEffects {
    None,
    Reads,
    Any,
}

pub(super) fn side_effects(op: Op<'_>, symbols: &Symbols<'_>) -> SideEffects {
    if is_any!(op, acc::Loop | acc::DataEntry | fir::DummyScope) || is_arithmetic_call(op, symbols) {
        SideEffects::None
    } else if is_pure_call(op) {
        // A pure subroutine may write the targets of the pointers in its arguments.
        let lends_pointer = |&value: &ValueId| may_hold_pointer(op.cx(), op.ty(value));
        if op.results().is_empty() && op.operands().iter().any(lends_pointer) {
            SideEffects::Any
        } else {
            SideEffects::Reads
        }
    } else if op.cast::<hlfir::Assign>().is_some_and(|assign| may_call_procedures(assign, symbols)) {
        SideEffects::Any
    } else if op.effects().is_some_and(|mut effects| effects.all(|effect| effect != (Effect::Write, None))) {
        SideEffects::None
    } else {
        SideEffects::Any
    }
}

/// Whether `call` is of a function whose code is at hand, and has no directive and no call but of the library.
pub(super) fn is_free_of_atomics(call: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let callee = call.interface::<Call>().and_then(|it| symbols.get((it.callee)(call)?));
    let is_plain = |op: Op<'_>| !is_acc(op) && (op.interface::<Call>().is_none() || is_arithmetic_call(op, symbols));
    callee.is_some_and(|function| function.walk().nth(1).is_some() && function.walk().all(is_plain))
}

/// Whether a variable of this type is a pointer, or may have one among its components at any depth.
fn may_hold_pointer(cx: &Context, ty: Type) -> bool {
    parts(cx, ty).into_iter().any(|part| fir::is_pointer(cx, part) || fir::is_polymorphic(cx, part))
}

/// Whether an assignment may run a final procedure, or the defined assignment of a component.
fn may_call_procedures(assign: hlfir::Assign<'_>, symbols: &Symbols<'_>) -> bool {
    let cx = assign.cx();
    let has_special_bindings = |ty| {
        let table = fir::as_record(cx, fir::scalar_type(cx, ty)).and_then(|it| mangle::special_bindings(it.name()));
        table.is_some_and(|table| symbols.get(&table).is_some())
    };
    let mut assigned = parts(cx, assign.ty(assign.lhs())).into_iter().enumerate();
    assigned.any(|(position, part)| {
        (position == 0 || !fir::is_pointer(cx, part)) && (fir::is_polymorphic(cx, part) || has_special_bindings(part))
    })
}

/// A type, and then those of its components at any depth, not counting the components of what they point to.
fn parts(cx: &Context, whole: Type) -> Vec<Type> {
    let (mut parts, mut seen, mut next) = (vec![whole], HashSet::default(), 0);
    while let Some(&ty) = parts.get(next) {
        let is_held = next == 0 || !fir::is_pointer(cx, ty);
        if let Some(record) = fir::as_record(cx, fir::scalar_type(cx, ty)).filter(|_| is_held && seen.insert(ty)) {
            parts.extend(record.components().iter().map(|component| component.ty));
        }
        next += 1;
    }
    parts
}

/// Whether `op` calls the library for an intrinsic function of numbers.
fn is_arithmetic_call(op: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let callee = op.interface::<Call>().and_then(|call| symbols.get((call.callee)(op)?));
    let are_numbers =
        |values: &[ValueId]| !values.is_empty() && values.iter().all(|&value| fir::is_trivial(op.cx(), op.ty(value)));
    callee.is_some_and(|callee| callee.attr(IN_RUNTIME).is_some())
        && are_numbers(op.operands())
        && are_numbers(op.results())
}
