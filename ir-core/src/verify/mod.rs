//! The verifier. It checks, for each op:
//!
//! - its shape: the number of operands, results, regions and successors, and its attributes' presence and kinds;
//! - the declared types of its operands and results, its traits and its parent;
//! - that each operand's definition dominates it, and does not lie outside an isolated op;
//! - that blocks end in terminators, whose successors are in the same region and get arguments of the right types;
//! - that no symbol is defined twice;
//! - the op's own rules, which look up the symbols that it names.

mod declared;
mod parts;
mod structure;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub(crate) use declared::check_shape;

use self::parts::{Forms, Passed};
use self::structure::Verifier;
use crate::module::GLANCED_PER_TASK;
use crate::{Diagnostic, Module, Result, Symbols, Traits, Unit};

/// Few enough units to balance the threads, and enough to make a task worth its while.
const VERIFIED_PER_TASK: usize = 8;

pub(crate) fn verify_module(module: &Module, only_edited: bool) -> Vec<Diagnostic> {
    // The reader checks shapes. Those of edited ops come first here, as any op's rules may use their typed views.
    let edited: Vec<_> = module.units().iter().filter(|unit| unit.revision() != 0).collect();
    let shapes = edited.par_iter().with_min_len(GLANCED_PER_TASK).filter_map(|unit| check_outer_shapes(unit).err());
    let mut faults: Vec<_> = shapes.collect();
    if !faults.is_empty() {
        return faults;
    }
    let symbols = module.symbols();
    let forms = Forms::new(if only_edited { 0 } else { module.cx().form_count() });
    let verifier = |only_edited| Verifier::new(Passed::new(&forms), only_edited);
    let shell = check_shape(module.op()).and_then(|()| verifier(false).unit(&module.shell, &symbols));
    faults.extend(shell.err().into_iter().chain(clashes(&symbols)));

    let units: Vec<&Unit> = if only_edited { edited } else { module.units().iter().collect() };
    faults.extend(verify_units(&units, &symbols, || verifier(only_edited)));
    faults
}

/// Each thread has one verifier, so that it learns each set of parts only once.
fn verify_units<'a, 'f>(
    units: &[&'a Unit],
    symbols: &Symbols<'a>,
    new_verifier: impl Fn() -> Verifier<'f> + Sync,
) -> impl Iterator<Item = Diagnostic> {
    let (tasks, claimed): (Vec<_>, _) = (units.chunks(VERIFIED_PER_TASK).collect(), AtomicUsize::new(0));
    let work = |_| {
        let (mut verifier, mut found) = (new_verifier(), Vec::new());
        // Backwards, since the units that were read or edited last are still in the cache, and the first are needed next.
        while let Some(task) = tasks.len().checked_sub(claimed.fetch_add(1, Relaxed) + 1) {
            for unit in tasks[task] {
                let outcome = check_shapes(unit).and_then(|()| verifier.unit(unit, symbols));
                found.extend(outcome.err().map(|fault| (task, fault)));
            }
        }
        found
    };
    let workers = (0..rayon::current_num_threads().min(tasks.len())).into_par_iter().with_max_len(1);
    let mut found: Vec<_> = workers.flat_map_iter(work).collect();
    found.sort_by_key(|&(task, _)| task);
    found.into_iter().map(|(_, fault)| fault)
}

/// Checks the shapes of the edited ops that another unit's rules can reach: all but those in a function's body.
fn check_outer_shapes(unit: &Unit) -> Result<()> {
    if unit.top_ops().all(|op| op.has(Traits::FUNCTION)) {
        unit.top_ops().filter(|op| op.is_edited()).try_for_each(check_shape)
    } else {
        check_shapes(unit)
    }
}

fn check_shapes(unit: &Unit) -> Result<()> {
    unit.edited_ops().filter(|op| op.form().is_none()).try_for_each(check_shape)
}

fn clashes(symbols: &Symbols<'_>) -> impl Iterator<Item = Diagnostic> {
    symbols.clashes.iter().map(|&(first, second)| {
        let message = format!("defines the symbol `@{}` again", second.symbol_name().unwrap_or_default());
        second.error(message).with_note(first.place(), "it was first defined here")
    })
}
