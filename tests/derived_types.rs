//! Builds and runs a Fortran program after each of the passes on derived types.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use accolade_test_support::{Failed, Outcome, needing, run_all, stdout_of};
use tempfile::TempDir;

const FLANG: &str = "flang-22";
const INLINE: &str = "--fir-inline-default-init";
const DROP: &str = "--fir-drop-type-descriptors";

fn main() -> ExitCode {
    run_all(vec![
        needing(&[FLANG], "stores_initialise_as_the_runtime_does", stores_initialise_as_the_runtime_does),
        needing(
            &[FLANG],
            "a_program_runs_without_its_unused_descriptors",
            a_program_runs_without_its_unused_descriptors,
        ),
    ])
}

fn stores_initialise_as_the_runtime_does() -> Outcome {
    let program = Program::build(&[INLINE])?;
    let calls = |file| Ok::<_, Failed>(program.text(file)?.matches("fir.call @_FortranAInitialize(").count());
    assert!(calls("main.in.mlir")? > 6);
    assert_eq!(calls("main.mlir")?, 1, "only the polymorphic dummy needs the runtime");
    program.run()
}

fn a_program_runs_without_its_unused_descriptors() -> Outcome {
    let program = Program::build(&[INLINE, DROP])?;
    let describes =
        |file, ty| Ok::<_, Failed>(program.text(file)?.contains(&format!("linkonce_odr @_QMshapesE.dt.{ty} ")));
    assert!(describes("main.in.mlir", "settings")? && !describes("main.mlir", "settings")?);
    assert!(describes("main.mlir", "outer")?, "the program makes boxes of this type");
    assert!(describes("shapes.mlir", "settings")?, "the module's own file keeps its descriptors");
    program.run()
}

/// A folder with the IR of each source before and after the passes, and the executable.
struct Program(TempDir);

impl Program {
    fn build(passes: &[&str]) -> Result<Self, Failed> {
        let program = Self(TempDir::new()?);
        for name in ["shapes", "main"] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/derived_types/{name}.f90"));
            let [before, after] = [".in.mlir", ".mlir"].map(|suffix| format!("{name}{suffix}"));
            stdout_of(program.command(FLANG).args(["-fc1", "-emit-hlfir", "-o", &before]).arg(source), "")?;
            stdout_of(
                program.command(env!("CARGO_BIN_EXE_accolade")).args(["opt", &before, "-o", &after]).args(passes),
                "",
            )?;
            stdout_of(program.command(FLANG).args(["-fc1", "-emit-obj", "-mrelocation-model", "pic", &after]), "")?;
        }
        stdout_of(program.command(FLANG).args(["shapes.o", "main.o", "-o", "main"]), "")?;
        Ok(program)
    }

    fn command(&self, tool: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(tool);
        command.current_dir(self.0.path());
        command
    }

    fn text(&self, file: &str) -> Result<String, Failed> {
        Ok(fs::read_to_string(self.0.path().join(file))?)
    }

    fn run(&self) -> Outcome {
        assert_eq!(stdout_of(&mut self.command(self.0.path().join("main")), "")?, "ok\n");
        Ok(())
    }
}
