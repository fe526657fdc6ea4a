//! Taking the device's code out of a lowered module.

use accolade_dialects::fir::{self, mangle};
use accolade_dialects::{func, llvm};
use accolade_ir_core::{Builder, Mapping, Module, Op, OpId, Point, Unit};
use foldhash::HashSet;

use super::{DEVICE, is_marked};
use crate::cleanup::symbol_dce::for_each_reference;
use crate::lower::runtime::LINKAGE;

/// Takes the kernels and the routines out of a module that has been [lowered](crate::pipelines::lower) for a GPU, and
/// returns them as a module of their own, if there are any.
///
/// That has the constants and the saved variables of its routines. Whatever else they refer to is only declared, so the
/// link finds what no kernel can have, and minds it only if one needs it.
pub fn split(host: &mut Module) -> Option<Module> {
    let (cx, is_device) = (host.cx().clone(), |unit: &mut Unit| unit.top_ops().any(|op| is_marked(op, DEVICE)));
    let mut units: Vec<_> = host.units_mut().extract_if(.., is_device).collect();
    units.first()?;
    for unit in &mut units {
        let op = unit.top_ops().next().expect("it is marked").id();
        let name = unit.remove_attr(op, DEVICE).filter(|&name| cx.as_str(name).is_some());
        name.into_iter().for_each(|name| unit.set_attr(op, func::Func::FIELDS.sym_name, name));
    }
    let name_of = |unit: &Unit| unit.top_ops().next().and_then(Op::symbol_name).map(str::to_owned);
    let (symbols, mut known) = (host.symbols(), units.iter().filter_map(name_of).collect::<HashSet<_>>());
    let mut next = 0;
    while let Some(unit) = units.get(next) {
        let mut wanted = Vec::new();
        let mut note = |name: &str| wanted.extend(symbols.get(name).filter(|_| known.insert(name.to_owned())));
        unit.top_ops().for_each(|op| for_each_reference(op, &mut note));
        units.extend(wanted.into_iter().map(for_device));
        next += 1;
    }
    let convergent = cx.array_attr([cx.string_attr("convergent")]);
    for unit in &mut units {
        let function = unit
            .top_ops()
            .find(|op| op.is::<func::Func>() && op.attr(llvm::Func::FIELDS.passthrough).is_none())
            .map(Op::id);
        function.into_iter().for_each(|op| unit.set_attr(op, llvm::Func::FIELDS.passthrough, convergent));
    }
    let mut device = Module::new(&cx);
    host.op().attrs().for_each(|(name, value)| device.set_attr(name, value));
    *device.units_mut() = units;
    Some(device)
}

/// A copy of a global whose value the device may have for itself, or else a declaration.
fn for_device(op: Op<'_>) -> Unit {
    let is_own = |global: fir::Global<'_>| {
        let is_saved = mangle::is_in_procedure(global.sym_name()) || mangle::is_generated(global.sym_name());
        global.is_initialized() && (global.is_constant() || is_saved)
    };
    if !op.cast().is_some_and(is_own) {
        return declaration(op).0;
    }
    let (cx, mut unit) = (op.cx(), Unit::new(op.cx()));
    let copy = Builder::top_level(cx, &mut unit, op.loc()).import(op, &mut Mapping::default());
    if op.attr(fir::Global::FIELDS.linkage).is_none() {
        unit.set_attr(copy, fir::Global::FIELDS.linkage, cx.string_attr("internal"));
    }
    unit
}

/// A unit that only declares a function or a global, and its op.
pub(super) fn declaration(op: Op<'_>) -> (Unit, OpId) {
    let (cx, mut unit) = (op.cx(), Unit::new(op.cx()));
    let copy = unit.import_header(op, Point::End(unit.top_block()), &mut Mapping::default());
    if op.is::<func::Func>() {
        unit.remove_attr(copy, LINKAGE);
        unit.set_attr(copy, func::Func::FIELDS.sym_visibility, cx.string_attr("private"));
    } else {
        [fir::Global::FIELDS.linkage, fir::Global::FIELDS.initial_value]
            .into_iter()
            .for_each(|name| _ = unit.remove_attr(copy, name));
    }
    (unit, copy)
}
