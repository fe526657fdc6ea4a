//! `acc-bind-device-globals`, and the rest of what the symbols in device code mean there.
//!
//! The present table owns the device's copy of a variable in `declare`, so the device has only a slot with its address.
//! The same serves for a named constant whose value is in another file.

use accolade_dialects::acc::{DeclareAttr, RoutineInfo};
use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::{arith, func};
use accolade_ir_core::{Attr, Builder, Diagnostic, Module, Op, OpId, OpState, Point, Result, Symbols, Type, Unit};
use accolade_runtime::abi::{ASYNC_SYNC, Clause, function};

use super::module::declaration;
use super::{ADDRESS_PREFIX, DEVICE, GANG_SUFFIX, VECTOR_SUFFIX, is_marked};
use crate::analysis::schedule::{Levels, callee};
use crate::lower::data::describe;
use crate::lower::declare::CONSTRUCTOR;
use crate::lower::host::bind::binding;
use crate::lower::runtime::{Runtime, address_type, internal_function};
use crate::{Failed, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-bind-device-globals",
    "Make device code find globals through addresses that the runtime sets",
    |_| Ok(Box::new(run)),
);

/// What ends the symbol of a routine with these levels on the device.
pub(super) fn suffix(levels: Levels) -> &'static str {
    match levels {
        _ if levels.is_empty() => "",
        _ if levels.has_gangs() => GANG_SUFFIX,
        _ => VECTOR_SUFFIX,
    }
}

/// Makes the calls in `scope` use the names in `bind` clauses, with the suffixes of their levels.
pub(super) fn bind_calls(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    scope: OpId,
    symbols: &Symbols<'_>,
    target: &Target,
) {
    let (cx, own) = (b.cx(), b.op(scope).attr(DEVICE).and_then(|name| b.cx().as_str(name)));
    let calls = b.op(scope).walk().filter(|op| op.is::<fir::Call>());
    let renamed = calls.filter_map(|call| {
        // The function that stands in for a routine may call the original.
        let bound = binding(call, symbols, target).map(|it| it.0).filter(|&name| Some(name) != own);
        let (function, suffix) = (callee(call, symbols)?, suffix(Levels::of_call(call, symbols, target)));
        let name = bound.or(function.symbol_name().filter(|_| !suffix.is_empty()))?;
        Some((call.id(), symbols.get(name).unwrap_or(function), format!("{name}{suffix}")))
    });
    for (call, function, name) in renamed.collect::<Vec<_>>() {
        b.set_attr(call, fir::Call::FIELDS.callee, cx.symbol_attr(&name));
        runtime.define_once(&name, || {
            let (mut unit, declaration) = declaration(function);
            unit.set_attr(declaration, func::Func::FIELDS.sym_name, cx.string_attr(&name));
            unit.remove_attr(declaration, RoutineInfo::NAME);
            unit
        });
    }
}

/// A procedure pointer or argument that comes from the host holds the host's address.
pub(super) fn check_kernel(kernel: Op<'_>) -> Result<()> {
    let Some(call) = kernel.walk().filter_map(Op::cast::<fir::Call>).find(|call| call.callee().is_none()) else {
        return Ok(());
    };
    let error = Diagnostic::error(call.place(), "a kernel cannot call through a procedure pointer or argument");
    Err(error.with_help("decide before the construct, and call a `routine` by its name"))
}

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let selects = |unit: &Unit| unit.top_ops().any(|op| is_marked(op, DEVICE)) && unit.may_hold::<fir::AddressOf>();
    context.edit_units(module, selects, |task| Runtime::edit(task, edit)).map(drop)
}

fn edit(task: &mut Task<'_>, runtime: &mut Runtime) -> Result<()> {
    for op in task.find_all::<fir::AddressOf>() {
        let Some(global) =
            task.symbols.get(task.unit.view::<fir::AddressOf>(op).symbol()).and_then(Op::cast::<fir::Global>)
        else {
            continue;
        };
        if DeclareAttr::of(*global).is_none() && (global.is_initialized() || !global.is_constant()) {
            continue;
        }
        let name: String =
            global.sym_name().chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
        let (slot, b) = (format!("{ADDRESS_PREFIX}{name}"), &mut Builder::new(task.cx, task.unit, Point::Before(op)));
        let ty = b.ty(b.op(op).result());
        let address = build::address_of(b, &slot, Type::I64);
        let address = build::load(b, address);
        let address = build::convert(b, address, ty);
        b.replace_op(op, &[address]);
        if !runtime.defines(&slot) {
            let constructor = constructor(runtime, global, &slot);
            runtime.define(mangle::generated(&slot), constructor);
            runtime.define(slot.clone(), slot_global(global, &slot));
        }
    }
    Ok(())
}

fn slot_global(global: fir::Global<'_>, name: &str) -> Unit {
    let (cx, mut unit) = (global.cx(), Unit::new(global.cx()));
    let b = &mut Builder::top_level(cx, &mut unit, global.loc());
    let body = build::initializer(b, |b| build::zero_bits(b, Type::I64));
    b.insert(build::global(cx, name, Type::I64, Some("weak")).attr(DEVICE, Attr::UNIT).body(body));
    unit
}

/// The host's function that tells the runtime of a slot, and maps the global if it is a constant.
fn constructor(runtime: &mut Runtime, global: fir::Global<'_>, slot: &str) -> Unit {
    let (cx, mut unit) = (global.cx(), Unit::new(global.cx()));
    let b = &mut Builder::top_level(cx, &mut unit, global.loc());
    let (body, _) = b.region(&[], |b, _| {
        let (name, host) = (runtime.text(b, slot), build::address_of(b, global.sym_name(), global.value_type()));
        runtime.call(b, function::DEVICE_GLOBAL, &[name, host]);
        if let Some(data) = global.is_constant().then(|| describe(b, host)).flatten() {
            let (site, always, queue) =
                (runtime.site(b), arith::boolean(b, true), arith::int(b, ASYNC_SYNC, Type::I64));
            let handle = runtime.value(b, function::BEGIN, &[site, always, queue]);
            let clause = arith::int(b, (Clause::MAP | Clause::TO_DEVICE | Clause::PERMANENT).bits(), Type::I32);
            let (name, pointer) =
                (runtime.text(b, mangle::source_name(global.sym_name())), build::zero_bits(b, address_type(cx)));
            runtime.call(b, function::CLAUSE, &[handle, clause, name, data, pointer]);
            runtime.call(b, function::END, &[handle]);
        }
        b.insert(OpState::new(func::Return::KIND))
    });
    b.insert(internal_function(cx, &mangle::generated(slot), &[]).attr(CONSTRUCTOR, Attr::UNIT).body(body));
    unit
}
