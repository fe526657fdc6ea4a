//! The verifier. It checks, for each op:
//!
//! - its shape: the number of operands, results, regions and successors, and its attributes' presence and kinds;
//! - the declared types of its operands and results, its traits and its parent;
//! - that each operand's definition dominates it, and does not lie outside an isolated op;
//! - that blocks end in terminators, whose successors are in the same region and get arguments of the right types;
//! - that no symbol is defined twice;
//! - the op's own rules, which look up the symbols that it names.

mod declared;
mod structure;

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

pub(crate) use declared::check_shape;

use self::structure::{Trust, Verifier};
use crate::{Diagnostic, Module, Symbols, Unit};

/// Few enough units to balance the threads, and enough to make a task worth its while.
const VERIFIED_PER_TASK: usize = 16;

pub(crate) fn verify_module(module: &Module, only_edited: bool) -> Vec<Diagnostic> {
    // The reader checks shapes. Those of edited ops come first here, as any op's rules may use their typed views.
    let edited: Vec<_> = module.units().iter().filter(|unit| unit.revision() != 0).collect();
    let shapes = edited
        .par_iter()
        .with_min_len(VERIFIED_PER_TASK)
        .filter_map(|unit| unit.edited_ops().filter(|op| op.form().is_none()).try_for_each(check_shape).err());
    let mut faults: Vec<_> = shapes.collect();
    if !faults.is_empty() {
        return faults;
    }
    let symbols = module.symbols();
    let forms = if only_edited { 0 } else { module.cx().form_count() };
    let passed: Vec<_> = (0..forms).map(|_| AtomicBool::new(false)).collect();
    let trust = if only_edited { Trust::Unedited } else { Trust::Forms(&passed) };
    // The module op holds a region, and so has no form.
    let shell = check_shape(module.op()).and_then(|()| Verifier::new(Trust::Forms(&[])).unit(&module.shell, &symbols));
    faults.extend(shell.err().into_iter().chain(clashes(&symbols)));
    let units: Vec<&Unit> = if only_edited { edited } else { module.units().iter().collect() };
    let verify = |verifier: &mut Verifier<'_>, unit: &&Unit| verifier.unit(unit, &symbols).err();
    // Backwards, since the units that were read or edited last are still in the cache, and the first are needed next.
    let units = units.par_iter().rev().with_min_len(VERIFIED_PER_TASK);
    let found: Vec<_> = units.map_init(|| Verifier::new(trust), verify).flatten_iter().collect();
    faults.extend(found.into_iter().rev());
    faults
}

fn clashes(symbols: &Symbols<'_>) -> impl Iterator<Item = Diagnostic> {
    symbols.clashes.iter().map(|&(first, second)| {
        let message = format!("defines the symbol `@{}` again", second.symbol_name().unwrap_or_default());
        second.error(message).with_note(first.place(), "it was first defined here")
    })
}
