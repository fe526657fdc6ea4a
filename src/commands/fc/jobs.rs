//! Running the jobs of one command.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::{self, ScopedJoinHandle};

use super::{Options, compile, foreign, link, say};
use crate::frontend::messages::Log;
use crate::frontend::modules;
use crate::sys::threads::SpareCore;
use crate::sys::toolchain::{self, Job, Result, Toolchain};

/// Runs `jobs` in order. A later source needs only the `.mod` files of an earlier one, so if a core is spare, the back
/// end of one source runs beside the front ends of the next.
pub(super) fn run_all(jobs: Vec<Job>, options: &Options, toolchain: &Toolchain, runner: Runner) -> Result<()> {
    let mut jobs = jobs.into_iter().enumerate().peekable();
    thread::scope(|scope| {
        let mut background: Option<Background<'_>> = None;
        while let Some((index, job)) = jobs.next() {
            let output = job.output_file().map(Path::to_owned);
            let is_apart = job.is_fortran() && output.is_some() && !options.save_temps;
            finish(background.take_if(|running| !is_apart || running.output == output))?;
            let Some(back_end) = start(index, job, options, toolchain, runner)? else { continue };
            finish(background.take())?;
            let is_followed = jobs.peek().is_some_and(|(_, next)| next.is_fortran());
            match (is_apart && is_followed).then(SpareCore::take).flatten() {
                Some(core) => {
                    let thread = scope.spawn(move || {
                        // Held until the back end is done.
                        let _core = core;
                        back_end.run(runner)
                    });
                    background = Some(Background { thread, output });
                }
                None => back_end.run(runner)?,
            }
        }
        finish(background)
    })
}

struct Background<'scope> {
    thread: ScopedJoinHandle<'scope, Result<()>>,
    output: Option<PathBuf>,
}

fn finish(background: Option<Background<'_>>) -> Result<()> {
    background.map_or(Ok(()), |running| running.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Does a job, or returns the command that does the rest of it.
fn start(index: usize, job: Job, options: &Options, toolchain: &Toolchain, runner: Runner) -> Result<Option<Flang>> {
    let command = if job.is_fortran() {
        modules::refuse_stale(&job, toolchain.scratch.path())?;
        let folder = toolchain.scratch.path().join(format!("job-{index}"));
        let compiled = compile::compile(job.clone(), options, toolchain, runner, &folder);
        let rest = compiled.map_err(|error| foreign::explain(&job, error))?;
        return options.dependencies.write(&job, toolchain, runner).map(|()| rest);
    } else if job.is_link() {
        return link::link(&job, options, toolchain, runner).map(|()| None);
    } else if job.has("-cc1") {
        compile::with_c_header(&job, toolchain)
    } else {
        job.command()
    };
    runner.run(command).map(|()| None)
}

/// A run of flang on a source, or on what was made of it.
pub(super) struct Flang {
    pub(super) command: Command,
    pub(super) source: PathBuf,
}

impl Flang {
    pub(super) fn run(self, runner: Runner) -> Result<()> {
        Log::of(&self.source).run(self.command, |command| runner.run(command), &mut std::io::stderr())
    }
}

/// Runs the commands of a build.
#[derive(Clone, Copy)]
pub(super) struct Runner {
    pub(super) verbose: bool,
}

impl Runner {
    pub(super) fn run(self, mut command: Command) -> Result<()> {
        self.run_borrowed(&mut command)
    }

    pub(super) fn run_borrowed(self, command: &mut Command) -> Result<()> {
        if self.verbose {
            // In flang's own format: CMake reads the libraries of a link from this line.
            let quote = |word: &std::ffi::OsStr| {
                let word = word.to_string_lossy();
                if word.contains([' ', '"', '\\']) { format!(" {word:?}") } else { format!(" {word}") }
            };
            let arguments: String = command.get_args().map(quote).collect();
            say(format!(" \"{}\"{arguments}\n", command.get_program().display()));
        }
        toolchain::run(command)
    }
}
