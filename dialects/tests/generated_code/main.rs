//! Runs the code that the OpenACC type interfaces generate, in programs that check their own results.

mod fortran;
mod inline;
mod measure;
mod memref;

use std::process::{Command, ExitCode};

use accolade_ir_core::{Module, Source};
use accolade_test_support::{Failed, Outcome, run_all, stdout_of};
use tempfile::TempDir;

const FLANG: &str = "flang-22";

fn main() -> ExitCode {
    run_all(fortran::trials().into_iter().chain([memref::trial()]).collect())
}

/// The text of a module after `edit`, which must leave it valid.
fn edited(text: String, edit: fn(&mut Module) -> Outcome) -> Result<String, Failed> {
    let source = Source::new("test.mlir", text);
    let mut module = Module::read(&accolade_dialects::registry(), source).map_err(|errors| errors[0].to_string())?;
    edit(&mut module)?;
    assert_eq!(module.verify(), []);
    Ok(module.to_string())
}

/// A temporary folder to run tools in.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Result<Self, Failed> {
        Ok(Self(tempfile::tempdir()?))
    }

    fn run(&self, program: &str, arguments: &str, input: &str) -> Result<String, Failed> {
        stdout_of(Command::new(program).args(arguments.split(' ')).current_dir(&self.0), input)
    }

    /// Fails on a leak, a double free or a read of memory that was never written.
    fn run_under_valgrind(&self, program: &str) -> Result<String, Failed> {
        self.run("valgrind", &format!("--quiet --error-exitcode=1 --leak-check=full {program}"), "")
    }
}
