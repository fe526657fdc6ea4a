//! The commands of the `accolade` executable.
//!
//! The IR and the passes are libraries of their own: see `accolade-ir-core`, `accolade-dialects` and `accolade-passes`.

mod cli;
mod commands;
mod frontend;
mod report;
mod sys;

use std::process::ExitCode;

/// Runs `accolade` on the arguments of this process.
pub fn main() -> ExitCode {
    cli::run(std::env::args_os().collect())
}

/// What the parser of directives has to say of Fortran `text`, read in both source forms. This is for the fuzzer.
#[doc(hidden)]
pub fn directive_diagnostics(text: &[u8]) -> Vec<accolade_ir_core::Diagnostic> {
    frontend::directive_diagnostics(text)
}
