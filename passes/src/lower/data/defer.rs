//! Putting an `async` construct on its queue, to run when the queue gets there.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, func};
use accolade_ir_core::{Builder, Op, OpId, OpState, SparseMap, Symbols, Type, Unit, ValueId};
use accolade_runtime::abi::function;

use super::variable::Relocated;
use crate::Target;
use crate::lower::block::{Argument, Layout};
use crate::lower::outline::{OPTIONAL, OUTLINED};
use crate::lower::runtime::{Runtime, address_type, internal_function};

/// The call that is all the work of a construct, if it may be made after the host has gone on. It cannot if it needs
/// some of the host's own memory, such as the original of a first-private array; then the queue is emptied first.
pub(super) fn deferrable_call(construct: Op<'_>, symbols: &Symbols<'_>, target: &Target) -> Option<OpId> {
    let (unit, cx) = (construct.unit(), construct.cx());
    Compute::of(construct).and(acc::async_clause(construct, target.device_type))?;
    let call = unit.terminator(unit.only_block(construct.body())?)?.previous()?;
    symbols.get(call.cast::<fir::Call>()?.callee()?)?.attr(OUTLINED)?;
    let is_of_host = |&value: &ValueId| {
        unit.defining_op(value).is_some_and(|op| match op.cast::<DataEntry>() {
            // Only the shape of such an original counts.
            Some(_) if op.kind() == DataEntry::PRIVATE => {
                fir::as_record(cx, fir::scalar_type(cx, op.ty(value))).is_some()
            }
            Some(clause) => clause.is_private(),
            None => op.is::<fir::Alloca>(),
        })
    };
    (!unit.walk_region(construct.body()).flat_map(Op::operands).any(is_of_host)).then(|| call.id())
}

/// The arguments of a call of an outlined function, with what is known of their descriptors.
pub(super) fn arguments(
    b: &mut Builder<'_>,
    call: OpId,
    symbols: &Symbols<'_>,
    relocated: &SparseMap<ValueId, Relocated>,
) -> Vec<Argument> {
    let (cx, callee) = (b.cx(), super::callee(b.op(call)).and_then(|name| symbols.get(name)));
    let attributes = callee.and_then(|it| cx.as_array(it.attr(func::Func::FIELDS.arg_attrs)?)).unwrap_or_default();
    let operands = b.op(call).operands().to_vec();
    let argument = |(value, &attributes)| {
        let may_be_absent = cx.as_dictionary(attributes).is_some_and(|mut all| all.any(|(name, _)| name == OPTIONAL));
        let is_descriptor = fir::is_box(cx, fir::unwrap_ref(cx, b.ty(value)));
        let (exists, is_resident) = relocated.get(value).map_or((None, None), |it| (it.exists, it.is_resident));
        let exists = exists.or_else(|| (may_be_absent && is_descriptor).then(|| build::is_present(b, value)));
        Argument { value, exists, is_resident }
    };
    operands.into_iter().zip(attributes).map(argument).collect()
}

/// Replaces `call`, which the builder stands before, by a request that the runtime make it. Returns whether it could.
pub(super) fn defer(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    call: OpId,
    handle: ValueId,
    arguments: &[Argument],
) -> bool {
    let Some(layout) = Layout::of(b, arguments) else { return false };
    let (cx, callee) = (b.cx(), super::callee(b.op(call)).expect("it is a call").to_owned());
    let (name, mut unit) = (format!("{callee}_later"), Unit::new(cx));
    let top = &mut Builder::top_level(cx, &mut unit, b.loc());
    let (body, _) = top.region(&[address_type(cx)], |b, block| {
        let arguments = layout.unpack(b, block[0]);
        build::call(b, &callee, &arguments, &[]);
        b.insert(OpState::new(func::Return::KIND))
    });
    top.insert(internal_function(cx, &name, &[address_type(cx)]).body(body));

    let (block, size) = (layout.pack(b, arguments), arith::int(b, layout.bytes(), Type::I64));
    let entry = build::address_of(b, &name, cx.function_type(&[address_type(cx)], &[]));
    runtime.define(name, unit);
    runtime.call(b, function::DEFER, &[handle, entry, block, size]);
    b.erase(call);
    true
}
