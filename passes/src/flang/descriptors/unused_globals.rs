//! `fir-drop-unused-globals`: erases the mentions of global variables that nothing uses.
//!
//! flang declares, in each procedure, every variable and named constant of the modules that it uses: for `use mpi`,
//! hundreds. Its back end keeps those through most of its passes, since debug information is made from them.

use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Module, Op, OpId, Unit};

use crate::cleanup::erase_if_dead;
use crate::cleanup::symbol_dce::erase_unreferenced;
use crate::util::edit::has_uses;
use crate::{Failed, PassContext, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "fir-drop-unused-globals",
    "Erase unused declarations of global variables, which only a debugger would miss",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let selects = |unit: &Unit| unit.may_hold::<hlfir::Declare>() || unit.may_hold::<fir::Declare>();
    context.edit_roots(module, selects, |_, unit, roots, _| {
        roots.iter().for_each(|&root| erase_mentions(unit, root));
        Ok(())
    })?;
    erase_unreferenced(module, is_external_variable);
    Ok(())
}

/// Erases the unused declarations in one function.
pub(crate) fn erase_mentions(unit: &mut Unit, function: OpId) {
    let unused: Vec<_> =
        unit.op(function).walk().filter(|&op| declares_global(op) && !has_uses(op)).map(Op::id).collect();
    let operands = unused.iter().flat_map(|&op| unit.op(op).operands());
    let suppliers = operands.filter_map(|&operand| unit.defining_op(operand)).map(Op::id).collect();
    unused.into_iter().for_each(|op| unit.erase(op));
    erase_if_dead(unit, suppliers);
}

fn declares_global(op: Op<'_>) -> bool {
    fir::Declaration::of(op).is_some_and(|it| op.unit().defining::<fir::AddressOf>(it.memory()).is_some())
}

/// Whether another file defines it. A name with a dot is a type descriptor's, which the back end may look up.
fn is_external_variable(op: Op<'_>) -> bool {
    op.cast::<fir::Global>().is_some_and(|global| {
        !global.is_initialized() && global.linkage().is_none() && !global.sym_name().contains('.')
    })
}
