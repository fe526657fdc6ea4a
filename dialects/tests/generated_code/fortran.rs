//! FIR's recipes and sizes, in Fortran programs that flang builds and valgrind runs.

use accolade_dialects::fir::FortranSupport;
use accolade_ir_core::Module;
use accolade_test_support::{Outcome, Trial, needing};

use crate::inline::privatize_calls;
use crate::measure::measure_clauses;
use crate::{FLANG, Workshop, edited};

pub(crate) fn trials() -> Vec<Trial> {
    let privatize: fn(&mut Module) -> Outcome = |module| privatize_calls(module, &FortranSupport);
    let programs = [
        ("copies", include_str!("copies.f90"), privatize),
        ("records", include_str!("records.f90"), privatize),
        ("reductions", include_str!("reductions.f90"), privatize),
        ("spans", include_str!("spans.f90"), |module| measure_clauses(module, "_QMspansPmeasured")),
    ];
    let trial =
        |(name, source, edit)| needing(&[FLANG, "valgrind"], format!("fortran::{name}"), move || run(source, edit));
    programs.map(trial).into()
}

fn run(source: &str, edit: fn(&mut Module) -> Outcome) -> Outcome {
    let workshop = Workshop::new()?;
    let text = workshop.run(FLANG, "-fc1 -fopenacc -funsigned -emit-hlfir -ffree-form -x f95 - -o -", source)?;
    workshop.run(
        FLANG,
        "-fc1 -mrelocation-model pic -pic-level 2 -emit-obj -x mlir - -o test.o",
        &edited(text, edit)?,
    )?;
    workshop.run(FLANG, "test.o -o test", "")?;
    assert_eq!(workshop.run_under_valgrind("./test")?.trim(), "ok");
    Ok(())
}
