//! The recipes and sizes of memrefs, in a program that MLIR's runner and valgrind run.

use std::process::Command;

use accolade_dialects::acc::DefaultSupport;
use accolade_test_support::{Outcome, Trial, needing, stdout_of};

use crate::inline::privatize_calls;
use crate::measure::measure_clauses;
use crate::{FLANG, Workshop, edited};

const TO_LLVM: &str =
    "--convert-scf-to-cf --expand-strided-metadata --lower-affine --convert-to-llvm --reconcile-unrealized-casts";

pub(crate) fn trial() -> Trial {
    let resources = stdout_of(Command::new(FLANG).arg("-print-resource-dir"), "").unwrap_or_default();
    let libraries = format!("{}/../..", resources.trim());
    // Debian ships this apart from the tools, in `libmlir-22-dev`.
    let library = format!("{libraries}/libmlir_c_runner_utils.so");
    let tools = ["mlir-opt-22", "mlir-runner-22", "mlir-translate-22", FLANG, "valgrind", &library.clone()];
    needing(&tools, "memref", move || run(&libraries, &library))
}

fn run(libraries: &str, library: &str) -> Outcome {
    let text = edited(include_str!("memrefs.mlir").into(), |module| {
        privatize_calls(module, &DefaultSupport)?;
        measure_clauses(module, "measured")
    })?;
    let workshop = Workshop::new()?;
    let lowered = workshop.run("mlir-opt-22", TO_LLVM, &text)?;
    let faults =
        workshop.run("mlir-runner-22", &format!("--entry-point-result=i32 --shared-libs={library}"), &lowered)?;
    assert_eq!(faults.trim(), "0");

    workshop.run("mlir-translate-22", "--mlir-to-llvmir -o test.ll", &lowered)?;
    workshop.run(FLANG, &format!("test.ll {library} -Wl,-rpath,{libraries} -o test"), "")?;
    workshop.run_under_valgrind("./test").map(drop)
}
