//! Removes what is left of OpenACC once it is lowered, and refuses any op that still has work to do.

use accolade_dialects::acc::{self, DataEntry, RoutineInfo};
use accolade_ir_core::{Module, Op, Result, Unit};

use super::find;
use crate::util::edit::is_acc;
use crate::util::private_clauses::is_private_clause;
use crate::{Failed, Pass, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-finish-lowering",
    "Remove recipes, routine directives and hints, and refuse any other `acc` op",
    |_| Ok(Box::new(Finish)),
);

struct Finish;

impl Pass for Finish {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let is_definition = |op: Op<'_>| acc::Recipe::of(op).is_some() || op.is::<acc::Routine>();
        module.units_mut().retain(|unit| !unit.top_ops().all(is_definition));
        let selects =
            |unit: &Unit| unit.walk().any(is_acc) || unit.top_ops().any(|op| op.attr(RoutineInfo::NAME).is_some());
        context.edit_units(module, selects, edit).map(drop)
    }
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    for function in task.roots().map(Op::id).collect::<Vec<_>>() {
        task.unit.remove_attr(function, RoutineInfo::NAME);
    }
    for id in find(task, is_acc).into_iter().rev() {
        let op = task.unit.op(id);
        let is_unused = || !task.unit.is_used(op.result());
        if op.kind() == DataEntry::CACHE && op.ty(op.operands()[0]) == op.ty(op.result()) {
            task.unit.replace_op(id, &[op.operands()[0]]);
        } else if (is_private_clause(op) || op.is::<acc::Bounds>()) && is_unused() {
            task.unit.erase(id);
        }
    }
    task.walk().find(|&op| is_acc(op)).map_or(Ok(()), |op| Err(op.error("cannot be lowered")))
}
