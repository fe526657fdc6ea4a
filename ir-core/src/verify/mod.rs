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

use rayon::prelude::*;

pub(crate) use declared::{check_parts, check_shape, minds_surroundings};

use self::structure::Verifier;
use crate::module::GLANCED_PER_TASK;
use crate::text::recall::{FormVerdicts, Verdicts};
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
    let forms = FormVerdicts::new(if only_edited { 0 } else { module.cx().form_count() });
    let verifier = |only_edited| Verifier::new(Verdicts::new(&forms), only_edited);
    let shell = check_shape(module.op()).and_then(|()| verifier(false).unit(&module.shell, &symbols));
    faults.extend(shell.err().into_iter().chain(clashes(&symbols)));

    let units: Vec<&Unit> = if only_edited { edited } else { module.units().iter().collect() };
    let verify = |verifier: &mut Verifier<'_>, (task, units): (usize, &[&Unit])| {
        let faults =
            units.iter().filter_map(|unit| check_shapes(unit).and_then(|()| verifier.unit(unit, &symbols)).err());
        faults.map(|fault| (task, fault)).collect::<Vec<_>>()
    };
    // A bridge gives each thread one verifier, so that it learns each set of parts once.
    let tasks = units.chunks(VERIFIED_PER_TASK).enumerate().par_bridge();
    let mut found: Vec<_> = tasks.map_init(|| verifier(only_edited), verify).flatten_iter().collect();
    found.sort_by_key(|&(task, _)| task);
    faults.extend(found.into_iter().map(|(_, fault)| fault));
    faults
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
