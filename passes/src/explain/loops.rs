//! Which loops and array statements run in parallel, by the same analysis that the lowering follows.

use accolade_dialects::acc::{self, Compute};
use accolade_ir_core::{Module, Op, OpId, Type};
use rayon::prelude::*;

use super::{Note, Topic};
use crate::Target;
use crate::analysis::dependence::Obstacle;
use crate::analysis::schedule::threads::{Role, roles};
use crate::analysis::schedule::{Gangs, Plan, Schedule};
use crate::lower::arrays;

pub(super) const PARALLEL: &str = "runs in parallel";

pub(super) fn notes(module: &Module, target: &Target) -> Vec<Note> {
    let symbols = module.symbols();
    let units = module.units().par_iter().filter(|unit| unit.may_hold::<acc::Loop>() || Compute::may_be_in(unit));
    let notes = units.flat_map_iter(|unit| unit.top_ops()).flat_map_iter(|function| {
        let schedule = Schedule::of(function, &symbols, target);
        let note = |(op, role): (OpId, Role)| {
            let (acc_loop, plan) = (function.unit().view::<acc::Loop>(op), schedule.plan(op).expect("it has a role"));
            // The loop of an array statement has no variable.
            let is_written = acc_loop.induction_vars().iter().any(|&index| acc_loop.ty(index) != Type::INDEX);
            let topic = if is_written || acc_loop.induction_vars().is_empty() { Topic::Loop } else { Topic::Array };
            Note { place: acc_loop.place(), topic, text: describe(&role, plan, topic) }
        };
        let mut notes: Vec<_> = roles(function, &schedule, &symbols).into_iter().map(note).collect();
        let statements = function.walk().filter(|&op| arrays::is_statement(op));
        notes.extend(statements.filter_map(|op| {
            let reason = why_in_order(op, Compute::enclosing(op)?, &schedule);
            Some(Note { place: op.place(), topic: Topic::Array, text: format!("runs in order: {reason}") })
        }));
        notes
    });
    notes.collect()
}

/// Why an array statement has not become a loop.
fn why_in_order(statement: Op<'_>, construct: Compute<'_>, schedule: &Schedule) -> String {
    match schedule.gangs(construct) {
        Gangs::Serial => Obstacle::SerialConstruct.to_string(),
        _ if !schedule.mode(statement).partitioned.is_empty() => Obstacle::InParallelLoop.to_string(),
        Gangs::Many(_) => "it is outside the gang loops, so every gang runs all of it".to_owned(),
        Gangs::One => "nothing shows that its elements can be computed one by one, in any order".to_owned(),
    }
}

fn describe(role: &Role, plan: &Plan, topic: Topic) -> String {
    match role {
        Role::InOrder(obstacle) => format!("runs in order: {obstacle}"),
        Role::Reserve => format!("runs in order: {}, unless it has too few iterations", Obstacle::InParallelLoop),
        _ if topic == Topic::Array => format!("{PARALLEL}: its elements are independent ({})", plan.levels),
        _ if plan.is_marked => format!("{PARALLEL}: it is marked independent ({})", plan.levels),
        _ => format!("{PARALLEL}: no iteration depends on another ({})", plan.levels),
    }
}
