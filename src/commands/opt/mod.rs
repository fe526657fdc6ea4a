//! `accolade opt`: read, verify, run passes and write, for one file or a batch.

mod arguments;
mod batch;
mod compiler;
mod expectations;
mod fortran;
mod inputs;
mod load;
mod pass_flags;
mod split;
mod timing;

use std::io::{self, Write};
use std::process::ExitCode;

use accolade_ir_core::Diagnostic;

pub(crate) use arguments::{Arguments, respell};
use compiler::Compiler;
use fortran::Translator;
use inputs::Job;

use crate::report;
use crate::sys::threads::Workers;
use crate::sys::toolchain;

/// Less input than this does not pay for starting another thread.
const MIN_BYTES_PER_THREAD: u64 = 16 << 10;

/// Why the command stops before it has read any input.
enum Failure {
    Usage(String),
    Input(Diagnostic),
    System(String),
    Flang(toolchain::Error),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

pub(crate) fn run(arguments: &Arguments) -> ExitCode {
    match run_jobs(arguments) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(Failure::Input(diagnostic)) => report::write(&[diagnostic], &mut io::stderr()),
        Err(Failure::System(message)) => report::print_error(message),
        Err(Failure::Flang(error)) => _ = error.report(),
        Err(Failure::Usage(message)) => {
            report::print_error(message);
            return ExitCode::from(2);
        }
    }
    ExitCode::FAILURE
}

/// Whether every job succeeded.
fn run_jobs(arguments: &Arguments) -> Result<bool, Failure> {
    let mut pipeline = arguments.passes.pipeline().map_err(Failure::Usage)?;
    pipeline.verify_each(arguments.verify_each);
    let jobs = inputs::plan(arguments)?;
    let workers = Workers::start(arguments.threads(), useful_threads(&jobs))
        .map_err(|error| Failure::System(format!("cannot start threads: {error}")))?;
    let translator = jobs.iter().any(|job| job.fortran().is_some()).then(|| Translator::new(&arguments.fortran));
    let compiler = Compiler::new(arguments, pipeline, translator.transpose().map_err(Failure::Flang)?, jobs.len());

    let succeeded = if let [job] = &jobs[..] {
        workers.pool.install(|| compiler.run(job, &mut io::stderr()))
    } else {
        let failures = batch::run(&workers.pool, &jobs, |job: &Job, log: &mut Vec<u8>| compiler.run(job, log));
        if failures > 0 {
            report::print_error(format_args!("{failures} of {} files failed", jobs.len()));
        }
        failures == 0
    };
    if arguments.mlir_timing {
        _ = write!(io::stderr(), "{}", compiler.timing());
    }
    Ok(succeeded)
}

fn useful_threads(jobs: &[Job]) -> usize {
    let for_job = |job: &Job| job.bytes.map_or(usize::MAX, |bytes| bytes.div_ceil(MIN_BYTES_PER_THREAD) as usize);
    jobs.iter().map(for_job).fold(0, usize::saturating_add)
}
