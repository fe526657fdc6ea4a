//! Which loops run in parallel, by the same analysis that the lowering follows.

use accolade_dialects::acc;
use accolade_ir_core::Module;
use rayon::prelude::*;

use super::{Note, Topic};
use crate::Target;
use crate::analysis::schedule::Schedule;

pub(super) fn notes(module: &Module, target: &Target) -> Vec<Note> {
    let symbols = module.symbols();
    let units = module.units().par_iter().filter(|unit| unit.may_hold::<acc::Loop>());
    let notes = units.flat_map_iter(|unit| unit.top_ops()).flat_map_iter(|function| {
        let note = |(op, verdict)| Note {
            place: function.unit().op(op).place(),
            topic: Topic::Loop,
            text: format!("{verdict}"),
        };
        Schedule::of(function, &symbols, target).loops().map(note).collect::<Vec<_>>()
    });
    notes.collect()
}
