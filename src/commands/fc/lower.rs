//! Taking one source through the front end and the lowering pipeline.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use accolade_ir_core::{Diagnostic, Module, Source, WriteOptions};
use accolade_passes::{Target, gpu, pipelines};

use super::device::add_device_code;
use super::options::Options;
use crate::commands::explain;
use crate::frontend::FrontEnd;
use crate::frontend::messages::Log;
use crate::report;
use crate::sys::threads::Workers;
use crate::sys::toolchain::{Error, Job, Result};

/// A further thread pays for itself with about this much text.
const BYTES_PER_THREAD: usize = 1 << 20;

/// Writes the source's module with its constructs to `built`, and when they are lowered to `lowered`.
pub(super) fn lower(
    front_end: &mut FrontEnd<'_>,
    options: &Options,
    built: Option<&Path>,
    lowered: Option<&Path>,
) -> Result<()> {
    let target = Target::new(options.mode.unwrap_or_default());
    let emitted = front_end.emit()?;
    let workers = Workers::start(None, emitted.text.len() / BYTES_PER_THREAD);
    workers.map_err(|error| Error::Message(error.to_string()))?.pool.install(|| {
        let mut module = front_end.build(emitted, &target)?;
        built.map_or(Ok(()), |built| write(&module, built))?;
        report::write(&pipelines::complete(&target).run(&mut module).map_err(refuse)?, &mut io::stderr());
        if options.print_notes {
            explain::print_notes(&mut module, &target);
        }
        report::write(&pipelines::lower(&target).run(&mut module).map_err(refuse)?, &mut io::stderr());
        if let Some((device, lowered)) = gpu::split(&mut module).zip(lowered) {
            // Beside `NAME.lowered.mlir`.
            let file = lowered.with_extension("").with_extension("device.mlir");
            add_device_code(&mut module, device, &file, front_end)?;
        }
        pipelines::drop_unused(front_end.job.wants_debug_info()).run(&mut module).map_err(refuse)?;
        // The pipeline verifies only the units that it edited, and an erased symbol leaves its users unedited.
        let faults = module.verify();
        if !faults.is_empty() {
            return Err(refuse(faults));
        }
        let Some(lowered) = lowered else { return Ok(()) };
        write(&module, lowered)?;
        if front_end.job.optimises() && pipelines::has_shifts(&module) {
            repair_shifts(front_end, &front_end.job.reading_mlir(lowered))
        } else {
            Ok(())
        }
    })
}

/// Replaces the HLFIR that `job` reads by FIR.
pub(super) fn repair_shifts(front_end: &mut FrontEnd<'_>, job: &Job) -> Result<()> {
    let fir = front_end.scratch.join("expanded.fir");
    let command = job.command_with_mlir_action("-emit-fir", &fir);
    Log::of(front_end.job.input()).run(command, front_end.run, front_end.messages)?;
    let source = Source::new(&fir.to_string_lossy(), fs::read(&fir).map_err(Error::io("read", &fir))?);
    let mut module = Module::read(&accolade_dialects::registry(), source).map_err(refuse)?;
    pipelines::repair_shifts().run(&mut module).map_err(refuse)?;
    write(&module, job.input())
}

fn refuse(diagnostics: Vec<Diagnostic>) -> Error {
    report::write(&diagnostics, &mut io::stderr());
    Error::Reported
}

pub(super) fn write(module: &Module, output: &Path) -> Result<()> {
    let mut options = WriteOptions::default();
    (options.generic, options.locations, options.exact_floats) = (true, true, true);
    File::create(output).and_then(|mut file| module.write(&options, &mut file)).map_err(Error::io("write", output))
}
