//! The commands of the `accolade` executable.
//!
//! The IR and the passes are libraries of their own: see `accolade-ir-core`, `accolade-dialects` and `accolade-passes`.

mod allocator;
mod check;
mod cli;
mod explain;
mod fc;
mod opt;
mod outline;
mod output;
mod report;
mod temporary;
mod threads;
mod toolchain;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

/// Runs `accolade` on the arguments of this process.
pub fn main() -> ExitCode {
    allocator::tune();
    cli::run(std::env::args_os().collect())
}
