//! Runs what `omp-lower-target-memory` makes against libomptarget, on its x86-64 device.

use std::path::Path;
use std::process::{Command, ExitCode};

use accolade_test_support::{Failed, needing, run_all, stdout_of};

fn main() -> ExitCode {
    run_all(vec![needing(&["flang-22", "llvm-offload-device-info-22"], "allocations_fit_their_objects", run_driver)])
}

fn run_driver() -> Result<(), Failed> {
    let (sources, build) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/target_memory"), tempfile::tempdir()?);
    let flang = || {
        let mut command = Command::new("flang-22");
        command.current_dir(&build);
        command
    };
    let mut opt = Command::new(env!("CARGO_BIN_EXE_accolade"));
    let lowered = stdout_of(opt.args(["opt", "--omp-lower-target-memory"]).arg(sources.join("objects.mlir")), "")?;
    stdout_of(
        flang().args(["-fc1", "-mrelocation-model", "pic", "-emit-obj", "-x", "mlir", "-", "-o", "objects.o"]),
        lowered,
    )?;

    let link =
        ["objects.o", "-fopenmp", "-lomptarget", "-Wl,--wrap=omp_target_alloc,--wrap=omp_target_free", "-o", "driver"];
    stdout_of(flang().arg(sources.join("driver.f90")).args(link), "")?;
    assert_eq!(stdout_of(&mut Command::new(build.path().join("driver")), "")?, "ok\n");
    Ok(())
}
