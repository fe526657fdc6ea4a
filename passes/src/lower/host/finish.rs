//! Removes what is left of OpenACC once it is lowered, and refuses any op that still has work to do.

use accolade_dialects::acc::{self, DataEntry, RoutineInfo};
use accolade_ir_core::{Module, Op, Result, Unit};

use crate::util::edit::is_acc;
use crate::util::private_clauses::is_private_clause;
use crate::{Failed, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-finish-lowering",
    "Remove recipes, routine directives and hints, and refuse any other `acc` op",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let is_definition = |op: Op<'_>| acc::Recipe::of(op).is_some() || op.is::<acc::Routine>();
    module.units_mut().retain(|unit| !unit.top_ops().all(is_definition));
    let selects =
        |unit: &Unit| unit.walk().any(is_acc) || unit.top_ops().any(|op| op.attr(RoutineInfo::NAME).is_some());
    context.edit_units(module, selects, edit).map(drop)
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    for function in task.list(task.roots().map(Op::id)) {
        task.unit.remove_attr(function, RoutineInfo::NAME);
    }
    for id in task.find(is_acc).into_iter().rev() {
        let op = task.unit.op(id);
        let is_unused = || !task.unit.is_used(op.result());
        let cached = op.cast().filter(|_| op.kind() == DataEntry::CACHE).map(DataEntry::var);
        if let Some(var) = cached.filter(|&var| op.ty(var) == op.ty(op.result())) {
            task.unit.replace_op(id, &[var]);
        } else if (is_private_clause(op) || op.is::<acc::Bounds>()) && is_unused() {
            task.unit.erase(id);
        }
    }
    task.walk().find(|&op| is_acc(op)).map_or(Ok(()), |op| Err(op.error("cannot be lowered")))
}
