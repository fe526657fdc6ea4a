//! Running the lowering pipeline on what flang's front end wrote.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use accolade_ir_core::{Diagnostic, Module, Source, WriteOptions};
use accolade_passes::{Target, pipelines};

use super::declared::mark_declared_globals;
use super::options::Mode;
use crate::report;
use crate::sys::threads::Workers;
use crate::sys::toolchain::{Error, Job, Result};

/// A further thread pays for itself with about this much text.
const BYTES_PER_THREAD: usize = 1 << 20;

pub(super) fn lower_file(input: &Path, output: &Path, mode: Mode, job: &Job) -> Result<()> {
    let internal = |error: &dyn std::error::Error| Error::Message(error.to_string());
    let target = Target::new(mode.name().parse().map_err(Error::Message)?);
    let mut pipeline = pipelines::prepare(&target);
    pipeline.append(pipelines::lower(&target)).append(pipelines::drop_unused(job.wants_debug_info()));
    let text = fs::read(input).map_err(Error::io("read", input))?;
    let workers = Workers::start(None, text.len() / BYTES_PER_THREAD).map_err(|error| internal(&error))?;
    workers.pool.install(|| {
        let source = Source::new(&input.to_string_lossy(), text);
        let mut module = Module::read(&accolade_dialects::registry(), source).map_err(refuse)?;
        mark_declared_globals(&mut module, job);
        report::write(&pipeline.run(&mut module).map_err(refuse)?, &mut io::stderr());
        // The pipeline verifies only the units that it edited, and an erased symbol leaves its users unedited.
        let faults = module.verify();
        if !faults.is_empty() {
            return Err(refuse(faults));
        }
        write(&module, output).map_err(Error::io("write", output))
    })
}

fn refuse(diagnostics: Vec<Diagnostic>) -> Error {
    report::write(&diagnostics, &mut io::stderr());
    Error::Reported
}

fn write(module: &Module, output: &Path) -> io::Result<()> {
    let mut options = WriteOptions::default();
    (options.generic, options.locations, options.exact_floats) = (true, true, true);
    module.write(&options, &mut File::create(output)?)
}
