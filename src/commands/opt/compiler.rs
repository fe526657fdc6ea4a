//! The work of one job: from its input's bytes to its output's.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Instant;

use accolade_ir_core::{Diagnostic, Module, Place, Registry, Severity, Source, WriteOptions};
use accolade_passes::Pipeline;

use super::Arguments;
use super::expectations::Expectations;
use super::fortran::Translator;
use super::inputs::Job;
use super::load::load;
use super::split::{DEFAULT_MARKER, split};
use super::timing::Timing;
use crate::report::{self, file_error};
use crate::sys::output::Output;
use crate::sys::toolchain;

/// What all the jobs of a run share.
pub(super) struct Compiler<'a> {
    arguments: &'a Arguments,
    registry: Registry,
    pipeline: Pipeline,
    /// There is one if any input is Fortran.
    translator: Option<Translator>,
    write_options: WriteOptions,
    timing: Timing,
    is_batch: bool,
    /// The module of a run that has only one is left for the end of the process to free.
    frees_modules: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        arguments: &'a Arguments,
        pipeline: Pipeline,
        translator: Option<Translator>,
        jobs: usize,
    ) -> Self {
        let mut write_options = WriteOptions::default();
        write_options.generic = arguments.mlir_print_op_generic;
        write_options.locations = arguments.mlir_print_debuginfo;
        let frees_modules = jobs > 1 || arguments.split_input_file.is_some();
        let registry = accolade_dialects::registry();
        let registry = if arguments.no_recall { registry.without_recall() } else { registry };
        let (timing, is_batch) = (Timing::default(), jobs > 1);
        Self { arguments, registry, pipeline, translator, write_options, timing, is_batch, frees_modules }
    }

    pub(super) fn timing(&self) -> &Timing {
        &self.timing
    }

    /// Does `job` on the current thread pool, reports to `log`, and says whether it succeeded.
    pub(super) fn run(&self, job: &Job, log: &mut (impl Write + Send)) -> bool {
        let start = Instant::now();
        let outcome = match job.fortran().zip(self.translator.as_ref()) {
            Some((source, translator)) => match translator.translate(source, log) {
                Ok(module) => {
                    self.timing.record("Front end", start.elapsed());
                    self.compile_module(module, job.output.as_deref(), log)
                }
                Err(toolchain::Error::Reported) => return false,
                Err(toolchain::Error::Tool(status)) if status.code().is_some() => return false,
                Err(error) => return fail(Diagnostic::error(Place::new(job.input_name(), 0, 0), error), log),
            },
            None => match load(job.input.as_deref(), !self.is_batch) {
                Ok(text) => {
                    self.timing.record("Input", start.elapsed());
                    self.compile_file(Source::new(&job.input_name(), text), job.output.as_deref(), log)
                }
                Err(error) => return fail(file_error(job.input_name(), "read", &error), log),
            },
        };
        outcome.unwrap_or_else(|error| {
            error.kind() != ErrorKind::BrokenPipe && fail(file_error(job.output_name(), "write", &error), log)
        })
    }

    fn compile_module(
        &self,
        mut module: Module,
        path: Option<&Path>,
        log: &mut (impl Write + Send),
    ) -> io::Result<bool> {
        let diagnostics = self.transform(&mut module, log);
        report::write(&diagnostics, log);
        if has_error(&diagnostics) {
            return Ok(false);
        }
        let mut output = self.open(path)?;
        self.write(module, output.file())?;
        output.commit().map(|()| true)
    }

    fn compile_file(&self, source: Source, path: Option<&Path>, log: &mut (impl Write + Send)) -> io::Result<bool> {
        let mut output = self.open(path)?;
        let parts = match &self.arguments.split_input_file {
            Some(marker) => split(source, marker),
            None => vec![(1, source)],
        };
        let mut succeeded = true;
        for (index, (first_line, part)) in parts.into_iter().enumerate() {
            if index > 0 {
                writeln!(output.file(), "{DEFAULT_MARKER}")?;
            }
            succeeded &= self.compile_part(part, first_line, output.file(), log)?;
        }
        if succeeded {
            output.commit()?;
        }
        Ok(succeeded)
    }

    /// Opens an output, and makes the folders that `--out-dir` lacks for it.
    fn open(&self, path: Option<&Path>) -> io::Result<Output> {
        match (Output::open(path), path.and_then(Path::parent)) {
            (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound && self.arguments.out_dir.is_some() => {
                fs::create_dir_all(folder)?;
                Output::open(path)
            }
            (opened, _) => opened,
        }
    }

    fn compile_part(
        &self,
        source: Source,
        first_line: u32,
        output: &mut File,
        log: &mut (impl Write + Send),
    ) -> io::Result<bool> {
        let (module, mut diagnostics) = self.read_and_transform(source.clone().starting_at_line(first_line), log);
        let module = module.filter(|_| !has_error(&diagnostics));
        if let Some(verification) = self.arguments.verify_diagnostics {
            diagnostics = Expectations::read(&source, first_line).mismatches(&diagnostics, verification);
        }
        report::write(&diagnostics, log);
        module.map_or(Ok(()), |module| self.write(module, output))?;
        Ok(!has_error(&diagnostics))
    }

    fn write(&self, module: Module, output: &mut File) -> io::Result<()> {
        let start = Instant::now();
        module.write(&self.write_options, output)?;
        self.timing.record("Output", start.elapsed());
        if !self.frees_modules {
            std::mem::forget(module);
        }
        Ok(())
    }

    fn read_and_transform(&self, source: Source, log: &mut (impl Write + Send)) -> (Option<Module>, Vec<Diagnostic>) {
        let start = Instant::now();
        let module = Module::read(&self.registry, source);
        self.timing.record("Parser", start.elapsed());
        match module {
            Ok(mut module) => {
                let diagnostics = self.transform(&mut module, log);
                (Some(module), diagnostics)
            }
            Err(diagnostics) => (None, diagnostics),
        }
    }

    fn transform(&self, module: &mut Module, log: &mut (impl Write + Send)) -> Vec<Diagnostic> {
        let observer = |pass: &str, module: &Module, elapsed| {
            self.timing.record(pass, elapsed);
            if self.arguments.mlir_print_ir_after_all {
                _ = writeln!(log, "// -----// IR Dump After ({pass}) //----- //");
                _ = module.write(&self.write_options, log);
            }
        };
        self.pipeline.run_observed(module, observer).unwrap_or_else(|diagnostics| diagnostics)
    }
}

/// Reports `error`, and returns that the job has not succeeded.
fn fail(error: Diagnostic, log: &mut (impl Write + Send)) -> bool {
    report::write(&[error], log);
    false
}

fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
}
