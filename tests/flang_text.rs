//! What flang prints for the sources in `tests/flang_text` is read, and written again as `fir-opt` writes it.
//! `accolade opt` also takes sources themselves.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use accolade_test_support::{Outcome, needing, output_of, run_all, stdout_of};

const TOOLS: [&str; 2] = ["flang-22", "fir-opt-22"];

fn main() -> ExitCode {
    // Each with flang's options, and an op that shows that they took effect.
    let cases = [
        ("cuda_fortran", "kernels.cuf", "-emit-hlfir", "nvvm.vote.sync"),
        ("cuda_fortran_as_fir", "kernels.cuf", "-emit-fir", "cuf.kernel<<<"),
        ("coarrays", "images.f90", "-emit-hlfir -fcoarray", "mif.change_team"),
    ];
    let trial = |(name, source, options, op)| needing(&TOOLS, name, move || round_trips(source, options, op));
    let sources = needing(&TOOLS[..1], "sources_as_inputs", sources_as_inputs);
    run_all(cases.into_iter().map(trial).chain([sources]).collect())
}

/// A later source finds the module of an earlier one, and one with an error does not stop the others.
fn sources_as_inputs() -> Outcome {
    let folder = tempfile::tempdir()?;
    let sources = [
        ("grid.F90", "module grid\n real :: u(SIZE)\nend module\n"),
        ("broken.f90", "subroutine s\n !$acc parallel wrong\n !$acc end parallel\nend\n"),
        ("step.f90", "subroutine step\n use grid\n !$acc kernels\n u = 0\n !$acc end kernels\nend\n"),
    ];
    sources.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_accolade"));
    command.args(["opt", "--acc-pipeline", "-DSIZE=12", "--out-dir", "out"]).args(sources.map(|(name, _)| name));
    let output = output_of(command.current_dir(&folder), "")?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && complaints.contains("broken.f90:2:"), "{complaints}");
    let step = fs::read_to_string(folder.path().join("out/step.mlir"))?;
    assert!(step.contains("!fir.array<12xf32>") && step.contains(r#"implicit = true, name = "u""#), "{step}");
    assert!(!folder.path().join("grid.mod").exists() && !folder.path().join("out/broken.mlir").exists());
    Ok(())
}

fn round_trips(source: &str, options: &str, op: &str) -> Outcome {
    let folder = tempfile::tempdir()?;
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/flang_text").join(source);
    let mut flang = Command::new(TOOLS[0]);
    let custom =
        stdout_of(flang.arg("-fc1").args(options.split(' ')).arg(source).args(["-o", "-"]).current_dir(&folder), "")?;
    assert!(custom.contains(op), "flang printed no `{op}`");

    let generic = stdout_of(Command::new(TOOLS[1]).arg("--mlir-print-op-generic"), &custom)?;
    let ours = |text: &str, flags: &[&str]| {
        stdout_of(Command::new(env!("CARGO_BIN_EXE_accolade")).arg("opt").args(flags), text)
    };
    let expected = stdout_of(&mut Command::new(TOOLS[1]), &custom)?;
    for (written, expected) in [
        (ours(&custom, &[])?, &expected),
        (ours(&generic, &[])?, &expected),
        (ours(&custom, &["--mlir-print-op-generic"])?, &generic),
    ] {
        assert!(written == *expected, "{}", similar::TextDiff::from_lines(expected, &written).unified_diff());
    }
    ours(&custom, &["--acc-pipeline"]).map(drop)
}
