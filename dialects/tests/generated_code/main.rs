//! Runs the code that the OpenACC type interfaces generate, in programs that check their own results.

mod fortran;
mod inline;

use std::process::ExitCode;

fn main() -> ExitCode {
    accolade_test_support::run_all(fortran::trials())
}
