//! Which loops run in parallel, by the same analysis that the lowering follows.

use accolade_dialects::acc;
use accolade_ir_core::Module;
use rayon::prelude::*;

use super::{Note, Topic};
use crate::Target;
use crate::analysis::dependence::Obstacle;
use crate::analysis::schedule::threads::{Role, roles};
use crate::analysis::schedule::{Plan, Schedule};

pub(super) fn notes(module: &Module, target: &Target) -> Vec<Note> {
    let symbols = module.symbols();
    let units = module.units().par_iter().filter(|unit| unit.may_hold::<acc::Loop>());
    let notes = units.flat_map_iter(|unit| unit.top_ops()).flat_map_iter(|function| {
        let schedule = Schedule::of(function, &symbols, target);
        let note = |(op, role)| Note {
            place: function.unit().op(op).place(),
            topic: Topic::Loop,
            text: describe(&role, schedule.plan(op).expect("it has a role")),
        };
        roles(function, &schedule, &symbols).into_iter().map(note).collect::<Vec<_>>()
    });
    notes.collect()
}

fn describe(role: &Role, plan: &Plan) -> String {
    match role {
        Role::InOrder(obstacle) => format!("runs in order: {obstacle}"),
        Role::Reserve => format!("runs in order: {}, unless it has too few iterations", Obstacle::InParallelLoop),
        _ if plan.is_marked => format!("runs in parallel: it is marked independent ({})", plan.levels),
        _ => format!("runs in parallel: no iteration depends on another ({})", plan.levels),
    }
}
