//! The clauses that the compiler adds, each with its rule from OpenACC 3.3, sections 2.6.1 and 2.6.2.

use accolade_dialects::acc::{self, DataClause, DataEntry, DefaultClause};
use accolade_dialects::fir;
use accolade_ir_core::{Module, Op};
use rayon::prelude::*;

use super::{Note, Topic};
use crate::lower::data::components::IF_ABSENT;

pub(super) fn implicit_notes(module: &Module) -> Vec<Note> {
    let entries = module.units().par_iter().flat_map_iter(|unit| unit.walk().filter_map(Op::cast::<DataEntry>));
    entries.filter(|entry| entry.implicit()).filter_map(note).collect()
}

fn note(entry: DataEntry<'_>) -> Option<Note> {
    let is_construct = |op: &Op| acc::Compute::of(*op).is_some() || op.is::<acc::Loop>();
    let construct = entry.unit().users(entry.acc_var()).find(is_construct)?;
    let compute = acc::Compute::of(construct);
    let data = fir::data_type(entry.cx(), entry.ty(entry.var()));
    let (keyword, reason) = match entry.clause() {
        DataClause::Private => ("private", "it is the variable of a loop"),
        DataClause::Firstprivate => ("firstprivate", "it is a scalar that no clause names, so each gang gets a copy"),
        DataClause::Reduction => ("copy", "the result of its reduction must reach the host"),
        DataClause::Deviceptr => ("deviceptr", "it already is a device address"),
        DataClause::Present if compute?.default_clause() == Some(DefaultClause::Present) => {
            ("present", "no clause names it, and the construct has `default(present)`")
        }
        DataClause::Present => ("present", "an enclosing `data` construct or `declare` covers it"),
        DataClause::NoCreate => ("no_create", "an enclosing `data` construct has it in `no_create`"),
        clause => {
            let reason = if entry.attr(IF_ABSENT).is_some() {
                "a GPU needs the allocatable components that it uses"
            } else if fir::is_array(entry.cx(), data) {
                "it is an array that no clause names"
            } else if fir::as_record(entry.cx(), data).is_some() {
                "it has a derived type, and no clause names it"
            } else if construct.kind() == acc::Compute::KERNELS {
                "it is a scalar that no clause names, and `kernels` copies those"
            } else {
                "no clause names it, and it is reduced, allocatable, a pointer or a string"
            };
            (if clause == DataClause::Copy { "copy" } else { "copyin" }, reason)
        }
    };
    let name = entry.var_name().filter(|name| !name.is_empty())?;
    Some(Note { place: construct.place(), topic: Topic::Implicit, text: format!("`{keyword}({name})`: {reason}") })
}
