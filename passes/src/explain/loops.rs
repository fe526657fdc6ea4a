//! Which loops run in parallel, by the same analysis that the lowering follows.

use accolade_dialects::acc;
use accolade_ir_core::{Diagnostic, Module};
use rayon::prelude::*;

use super::{Note, Topic};
use crate::analysis::schedule::Schedule;
use crate::{Catalog, Pipeline, flang};

pub(super) fn notes(module: &mut Module) -> Result<Vec<Note>, Vec<Diagnostic>> {
    let (catalog, mut repairs) = (Catalog::standard(), Pipeline::new());
    for pass in [flang::repair::loops::PASS, flang::repair::private_uses::PASS] {
        repairs.push_named(&catalog, pass.name, "").expect("the repairs are standard passes without options");
    }
    repairs.run(module)?;
    let symbols = module.symbols();
    let units = module.units().par_iter().filter(|unit| unit.may_hold::<acc::Loop>());
    let notes = units.flat_map_iter(|unit| unit.top_ops()).flat_map_iter(|function| {
        let note = |(op, verdict)| Note {
            place: function.unit().op(op).place(),
            topic: Topic::Loop,
            text: format!("{verdict}"),
        };
        Schedule::of(function, &symbols).loops().map(note).collect::<Vec<_>>()
    });
    Ok(notes.collect())
}
