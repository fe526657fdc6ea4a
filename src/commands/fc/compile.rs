//! Compiling one Fortran source.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use super::options::Options;
use super::triage::needs_lowering;
use super::{Runner, lower, masks, say};
use crate::sys::toolchain::{self, Error, Job, Result, Toolchain};

/// What flang defines under `-fopenacc`.
const VERSION_MACRO: &str = "-D_OPENACC=202211";

/// Compiles at least as far as the source's `.mod` files. Returns the command that does the rest, if one is left; its
/// input is in `folder`, which this makes.
pub(super) fn compile(
    job: Job,
    options: &Options,
    toolchain: &Toolchain,
    runner: Runner,
    folder: &Path,
) -> Result<Option<Command>> {
    let mode = options.mode.unwrap_or_default();
    if job.generates_code() && needs_lowering(&job, mode) {
        fs::create_dir_all(folder).map_err(Error::io("make", folder))?;
        return compile_through_mlir(job, options, toolchain, runner, folder).map(Some);
    }
    let mut command = job.command();
    command.arg(if job.generates_code() { VERSION_MACRO } else { "-fopenacc" });
    command.args(toolchain.support.search_options());
    runner.run(command).map(|()| None)
}

/// Lets a C source that flang compiles on the side include `openacc.h`.
pub(super) fn with_c_header(job: &Job, toolchain: &Toolchain) -> Command {
    let mut command = job.command();
    command.arg("-idirafter").arg(toolchain.support.include_folder());
    command
}

/// The source with its macros and `#include` files in place.
fn expand(job: &Job, toolchain: &Toolchain) -> Option<Vec<u8>> {
    let output = toolchain.scratch.path().join("expanded");
    let mut command = job.command_with_action("-E", &output);
    command
        .args(["-fopenacc", "-fpreprocess-include-lines"])
        .args(toolchain.support.search_options())
        .stderr(Stdio::null());
    toolchain::run(&mut command).ok().and_then(|()| fs::read(output).ok())
}

fn compile_through_mlir(
    job: Job,
    options: &Options,
    toolchain: &Toolchain,
    runner: Runner,
    folder: &Path,
) -> Result<Command> {
    let (source, kept) = (job.input(), if options.save_temps { Path::new(".") } else { folder });
    let named = |extension| kept.join(source.file_name().unwrap_or_default()).with_extension(extension);
    let (emitted, lowered) = (named("hlfir.mlir"), named("lowered.mlir"));
    run_front_end(toolchain.front_end(&keeping_masks(&job, toolchain)?, &emitted), runner, folder)?;
    if options.print_notes
        && let Ok(text) = fs::read(&emitted)
        && let Ok(mut module) = accolade_ir_core::Module::read(
            &accolade_dialects::registry(),
            accolade_ir_core::Source::new(&emitted.to_string_lossy(), text),
        )
    {
        crate::commands::explain::print_notes(&mut module);
    }
    lower::lower_file(&emitted, &lowered, options.mode.unwrap_or_default(), &job)?;
    if !options.save_temps {
        _ = fs::remove_file(&emitted);
    }
    back_end(job, &lowered, folder)
}

/// Fails on every error. After some, such as a stride in a clause, flang itself goes on without the subarray's bounds.
fn run_front_end(mut command: Command, runner: Runner, folder: &Path) -> Result<()> {
    let log = folder.join("front-end.log");
    command.stderr(File::create(&log).map_err(Error::io("write", &log))?);
    let outcome = runner.run(command);
    let messages = fs::read(&log).map_err(Error::io("read", &log))?;
    say(&messages);
    let has_error = messages.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"error: "));
    outcome.and(if has_error { Err(Error::Reported) } else { Ok(()) })
}

/// The job, reading a repaired copy of its source if that has a `do concurrent` with a mask.
fn keeping_masks(job: &Job, toolchain: &Toolchain) -> Result<Job> {
    let (source, mut job) = (job.input(), job.clone());
    let is_suspect = source.is_file() && fs::read(source).is_ok_and(|text| masks::may_have_masks(&text));
    if let Some(repaired) = is_suspect.then(|| masks::move_masks(&expand(&job, toolchain)?)).flatten() {
        let folder = toolchain.scratch.path().join("masked");
        let copy = folder.join(source.file_name().unwrap_or_default());
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&copy, repaired))
            .map_err(Error::io("write to", &folder))?;
        job.arguments.pop();
        job.arguments.extend(["-I".into(), Path::new(".").join(source).with_file_name("").into(), copy.into()]);
    }
    Ok(job)
}

/// The job's own command, reading `lowered` in place of the source.
fn back_end(mut job: Job, lowered: &Path, folder: &Path) -> Result<Command> {
    let source = job.input().to_owned();
    // A job ends with `-x LANGUAGE FILE`.
    job.arguments.truncate(job.arguments.len().saturating_sub(3));
    let mut command = job.command();
    command.args(["-x", "mlir"]);
    let (true, Some(name), Some(output)) = (job.wants_debug_info(), source.file_name(), job.output_file()) else {
        command.arg(lowered);
        return Ok(command);
    };
    // The compile unit takes the name of flang's input. So the input gets the source's name, in a folder that flang
    // knows as `/proc/self/cwd`, which keeps temporary paths out of the object.
    fs::copy(lowered, folder.join(name)).map_err(Error::io("write to", folder))?;
    command.arg(toolchain::path_argument(name.as_ref())).current_dir(folder).env("PWD", "/proc/self/cwd");
    command.arg("-o").arg(std::path::absolute(output).map_err(Error::io("find", output))?);
    Ok(command)
}
