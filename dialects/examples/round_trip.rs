//! Reads, verifies and writes one file: `round_trip [--generic] [--debuginfo] FILE`.

use std::process::ExitCode;

use accolade_ir_core::{Module, Source, WriteOptions};

fn main() -> std::io::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut options = WriteOptions::default();
    options.generic = arguments.iter().any(|argument| argument == "--generic");
    options.locations = arguments.iter().any(|argument| argument == "--debuginfo");
    let path = arguments.last().ok_or_else(|| std::io::Error::other("name an MLIR file"))?;

    match Module::read(&accolade_dialects::registry(), Source::new(path, std::fs::read(path)?)) {
        Ok(module) => module.write(&options, &mut std::io::stdout()).map(|()| ExitCode::SUCCESS),
        Err(errors) => {
            errors.iter().for_each(|error| eprintln!("{error}"));
            Ok(ExitCode::FAILURE)
        }
    }
}
