//! Applying `routine` directives to procedures that have no interface, which flang does not.

use accolade_dialects::acc::RoutineInfo;
use accolade_dialects::fir::mangle;
use accolade_dialects::func;
use accolade_ir_core::{Diagnostic, Module, Op, Result};

use super::{Binding, ExternalRoutine};
use crate::util::edit::{top_ops, top_symbols};
use crate::util::routines::{NewRoutine, add_routines};

pub(super) fn apply(module: &mut Module, externals: &[ExternalRoutine]) -> Result<()> {
    if externals.is_empty() {
        return Ok(());
    }
    let (mut symbols, mut routines) = (top_symbols(module), Vec::new());
    for ExternalRoutine { name, level, bind } in externals {
        let function = symbols.remove(mangle::external_symbol(name).as_str());
        let Some(function) = function.filter(|it| RoutineInfo::of(it.op).is_none()) else { continue };
        let level = level.ok_or_else(|| {
            let message =
                format!("`{name}` has no interface, so the `dim` of its `routine` directive must be 1, 2 or 3");
            Diagnostic::error(function.op.place(), message)
        })?;
        let bind = bind.as_ref().map(|bind| match bind {
            Binding::Label(label) => module.cx().string_attr(label),
            Binding::Procedure(name) => module.cx().symbol_attr(&symbol_of(module, name)),
        });
        routines.push(NewRoutine {
            name: mangle::generated(format_args!("routine_{name}")),
            position: function.position,
            function: function.op.id(),
            written: Some((level, bind)),
        });
    }
    add_routines(module, routines);
    Ok(())
}

/// That of a procedure which the source defines or calls, or else of an external one.
fn symbol_of(module: &Module, name: &str) -> String {
    let functions = top_ops(module).map(|top| top.op).filter(|op| op.is::<func::Func>());
    let known = functions.filter_map(Op::symbol_name).find(|&symbol| mangle::source_name(symbol) == name);
    known.map_or_else(|| mangle::external_symbol(name), str::to_owned)
}
