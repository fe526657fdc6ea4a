//! Checks `default(none)`: each variable of the construct must be in a visible clause (OpenACC 3.3, section 2.6.2).
//!
//! NVIDIA's compilers ask that only of arrays and records, and programs rely on it, so a scalar gets a warning. The
//! clause itself is then left out, and every variable gets the implicit clause that it would get without it.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::fir::{self, VariableFlags};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Diagnostic, IdSet, Module, Name, Op, Severity, Symbols, Unit, ValueId};
use foldhash::HashSet;

use super::EXTENSION;
use super::bind::{global_at, source_name};
use super::declare::{declared_locals, is_declared};
use crate::{Failed, PassContext, Task};

/// Marks a construct that is still to be checked.
pub(super) const MARK: Name<Attr> = Name::new("accolade.default_none");

pub(super) fn check(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let locals = declared_locals(module);
    let check_all = |task: &mut Task<'_>| {
        for construct in task.find(|op| op.attr(MARK).is_some()) {
            unlisted(task.unit.op(construct), &locals, task.symbols).into_iter().for_each(|it| task.report(it));
            task.unit.remove_attr(construct, MARK);
        }
        Ok(())
    };
    context.edit_units(module, |unit| Compute::scan(unit).any(|op| op.attr(MARK).is_some()), check_all).map(drop)
}

/// The variable that `address` is a part of, and each that it is another name for.
fn declarations(unit: &Unit, address: ValueId) -> Vec<hlfir::Declare<'_>> {
    let of_hlfir =
        |(declaration, _)| if let fir::Declaration::High(declare) = declaration { Some(declare) } else { None };
    fir::Place::of(unit, address).declarations().filter_map(of_hlfir).collect()
}

fn unlisted(construct: Op<'_>, locals: &HashSet<String>, symbols: &Symbols<'_>) -> Vec<Diagnostic> {
    let (cx, unit) = (construct.cx(), construct.unit());
    let clauses = [construct].into_iter().chain(construct.ancestors()).flat_map(acc::data_operands);
    let named: Vec<_> = clauses.filter_map(|&clause| DataEntry::defining(unit, clause)).map(DataEntry::var).collect();
    let mut listed: IdSet<_> = named.iter().flat_map(|&var| declarations(unit, var)).map(|it| it.id()).collect();
    let blocks: HashSet<_> = named
        .iter()
        .filter(|&&var| declarations(unit, var).is_empty())
        .filter_map(|&var| global_at(unit, var))
        .collect();
    let mut diagnostics = Vec::new();
    for user in construct.walk().skip(1).filter(|user| user.kind() != DataEntry::PRIVATE) {
        for variable in user.operands().iter().filter_map(|&it| unit.defining::<hlfir::Declare>(it)) {
            let is_covered = |it: hlfir::Declare<'_>| {
                listed.contains(it.id())
                    || it.flags().is_some_and(|flags| flags.contains(VariableFlags::PARAMETER))
                    || it.storage().and_then(|block| global_at(unit, block)).is_some_and(|it| blocks.contains(it))
                    || is_declared(it, locals, symbols)
            };
            if variable.is_inside(construct.id()) || declarations(unit, variable.variable()).into_iter().any(is_covered)
            {
                continue;
            }
            listed.insert(variable.id());
            let (name, data) =
                (source_name(unit, variable.variable()), fir::data_type(cx, unit.ty(variable.variable())));
            let error = Diagnostic::error(user.place(), format_args!("`{name}` is in no data clause"))
                .with_note(construct.place(), "`default(none)` applies to this construct");
            diagnostics.push(if fir::is_array(cx, data) || fir::as_record(cx, data).is_some() {
                error.with_help(format_args!("add `present({name})` or `copy({name})`"))
            } else {
                let clause = if construct.kind() == Compute::KERNELS { "copy" } else { "firstprivate" };
                let help = format!("it is taken as `{clause}({name})`; write that, or the clause that is meant");
                error.with_severity(Severity::Warning).with_code(EXTENSION).with_help(help)
            });
        }
    }
    diagnostics
}
