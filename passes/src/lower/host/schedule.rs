//! Marks the constructs and loops that run in parallel, and gives their iterations the scalars that they need.

use accolade_dialects::acc::{self, Compute};
use accolade_ir_core::{Attr, Module, Op, Type};

use super::{FORKS, RESERVE, SHARED, TEAM, WAITS, holds_compute, independence};
use crate::analysis::dependence::{Body, Privacy, Reference};
use crate::analysis::schedule::threads::{Role, roles};
use crate::analysis::schedule::{Gangs, Plan, Schedule};
use crate::flang::repair::recipes::give_missing_recipes;
use crate::lower::privatize::privatize;
use crate::{Failed, PassContext, PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-schedule-loops",
    "Mark the constructs and loops that run in parallel on the host's threads",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let target = Target::of(context, None);
    let have_sums = context.edit_units(module, holds_compute, |task| Ok(edit(task, &target)))?;
    if have_sums.contains(&true) {
        give_missing_recipes(module)?;
    }
    Ok(())
}

/// Returns whether it added reductions.
fn edit(task: &mut Task<'_>, target: &Target) -> bool {
    let (cx, mut marks, mut needs, mut independent) = (task.cx, Vec::new(), Vec::new(), Vec::new());
    let number = |dimension: u8| cx.int_attr(dimension, Type::I32);
    for function in task.roots() {
        let schedule = Schedule::of(function, task.symbols, target);
        for construct in function.walk().filter_map(Compute::of) {
            if let Gangs::Many(level) = schedule.gangs(construct) {
                marks.extend(level.dimension().map(|dimension| (construct.id(), TEAM, number(dimension))));
            }
        }
        for (op, role) in roles(function, &schedule, task.symbols) {
            let (acc_loop, plan) = (task.unit.view(op), schedule.plan(op).expect("it has a role"));
            independent.extend(independence::accesses_to_mark(acc_loop, &schedule, target).map(|ops| (op, ops)));
            let flags: &[_] = match role {
                Role::Forks => &[SHARED, FORKS],
                Role::Shared { waits: true } => &[SHARED, WAITS],
                Role::Shared { waits: false } => &[SHARED],
                Role::Reserve => &[RESERVE],
                Role::Orphan(_) | Role::InOrder(_) => &[],
            };
            marks.extend(flags.iter().map(|&flag| (op, flag, Attr::UNIT)));
            match role {
                Role::Forks => needs.extend(plan.sharing.clone().map(|privacy| (op, privacy))),
                Role::Shared { .. } => needs.push((op, needs_of_gangs(acc_loop, plan))),
                Role::Orphan(dimension) => {
                    marks.push((op, SHARED, number(dimension)));
                    needs.push((op, needs_of_gangs(acc_loop, plan)));
                }
                Role::Reserve | Role::InOrder(_) => {}
            }
        }
    }
    marks.into_iter().for_each(|(op, mark, value)| task.unit.set_attr(op, mark, value));
    independent.into_iter().for_each(|(op, accesses)| independence::mark(task.unit, op, &accesses));
    needs.iter().for_each(|(op, privacy)| privatize(cx, task.unit, *op, privacy));
    needs.iter().any(|(_, privacy)| !privacy.sums.is_empty())
}

/// What a loop needs where each gang has its private variables already.
pub(in crate::lower) fn needs_of_gangs(acc_loop: acc::Loop<'_>, plan: &Plan) -> Privacy {
    let (unit, construct) = (acc_loop.unit(), Compute::enclosing(*acc_loop));
    let Some(mut privacy) = plan.sharing.clone().ok().filter(|_| construct.is_some()) else {
        return Privacy { temporaries: Body::of(acc_loop).do_variables(), sums: Vec::new() };
    };
    let operands = || acc_loop.walk().flat_map(Op::operands).map(|&operand| Reference::of(unit, operand));
    let is_shared = |root| operands().find(|it| it.root == root).is_some_and(|it| !it.is_gang_private(unit, construct));
    privacy.temporaries.retain(|temporary| is_shared(temporary.variable));
    privacy.sums.retain(|sum| is_shared(sum.variable));
    privacy
}
