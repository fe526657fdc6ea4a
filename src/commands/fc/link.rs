//! Linking: one mode for all objects, the libraries that it needs, and an image of their device code.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::contents::Contents;
use super::options::{Mode, Options, option_of};
use super::{Runner, device};
use crate::sys::toolchain::{Error, INSTALL_HINT, Job, Result, Toolchain, gpu};

/// Runs a link, after checking that its inputs were built in one mode.
///
/// Only the linker knows which members of archives a program has, and they show in the device code of its output. So a
/// link whose device code is not all in plain objects runs twice, first without an image.
pub(super) fn link(job: &Job, options: &Options, toolchain: &Toolchain, runner: Runner) -> Result<()> {
    let inputs = inputs(job);
    let mode = common_mode(&inputs, options.mode)?;
    let run = |job: &Job| runner.run(toolchain.command(&job.program, &job.arguments)?);
    if job.has("-r") {
        return run(job);
    }
    let output = job.output_file().unwrap_or(Path::new("a.out"));
    let has_bitcode = inputs.iter().any(|(_, it)| it.has_bitcode);
    let code_of = |wanted: fn(&Contents) -> bool| -> Vec<u8> {
        inputs.iter().filter(|(_, it)| wanted(it)).flat_map(|(_, it)| &it.device_code).copied().collect()
    };
    let link_with = |code: &[u8]| {
        let image = image(code, &code_of(|it| it.is_shared), output, options, toolchain, runner)?;
        run(&with_runtime(job.clone(), mode, has_bitcode, image, toolchain)?)
    };
    let is_known = !has_bitcode && code_of(|it| it.is_archive).is_empty();
    let expected = if is_known { code_of(|it| !it.is_shared) } else { Vec::new() };
    link_with(&expected)?;
    let chosen = if output.is_file() { Contents::of(output).device_code } else { Vec::new() };
    if chosen.is_empty() || chosen == expected {
        return Ok(());
    }
    // Make would take a program without its kernels to be up to date.
    link_with(&chosen).inspect_err(|_| _ = fs::remove_file(output))
}

/// The object with the image of the kernels in the device code `own`, if there are any.
fn image(
    own: &[u8],
    shared: &[u8],
    output: &Path,
    options: &Options,
    toolchain: &Toolchain,
    runner: Runner,
) -> Result<Option<PathBuf>> {
    let own = device::code_in(own)?;
    if !own.iter().any(|code| gpu::has_kernels(code)) {
        return Ok(None);
    }
    let capability = gpu::Capability::for_all(&options.capabilities).map_err(Error::Message)?;
    let run = |command: &mut Command| runner.run_borrowed(command);
    let linker = gpu::Linker::new(toolchain, &run)?;
    let image = linker.link(&own, &device::code_in(shared)?, capability)?;
    if options.save_temps {
        // Not beside `/dev/null`, nor in the folder that `run` is about to remove.
        let is_lasting = !output.starts_with(toolchain.scratch.path()) && (output.is_file() || !output.exists());
        let name = if is_lasting { output } else { output.file_name().unwrap_or_default().as_ref() };
        let kept = name.with_added_extension("ptx");
        fs::write(&kept, &image).map_err(Error::io("write", &kept))?;
    }
    linker.host_object(&image).map(Some)
}

/// Adds the runtime to a link, and the object with an image.
fn with_runtime(
    mut job: Job,
    mode: Option<Mode>,
    has_bitcode: bool,
    image: Option<PathBuf>,
    toolchain: &Toolchain,
) -> Result<Job> {
    let mut folder = OsString::from("-L");
    folder.push(toolchain.support.library_folder());
    // Exported, the entry points of an executable also serve the libraries that it opens later.
    let mut options = vec!["-laccolade_rt", "--export-dynamic-symbol=acc_*", "--export-dynamic-symbol=accolade_*"];
    if mode.map_or(has_bitcode, |mode| mode == Mode::Sanitize) {
        options.push("--wrap=free");
    }
    match (mode, openmp_library(&job)) {
        (Some(Mode::Serial), _) | (None, None) => {}
        (_, Some(_)) => options.extend(["--push-state", "--as-needed", "-lomp", "--pop-state"]),
        (Some(mode), None) if is_static(&job) => {
            return Err(Error::Message(format!(
                "`{}` needs libomp, and there is no libomp.a for a static link\n  link without `-static`, or use `--acc=serial`",
                option_of(mode)
            )));
        }
        (Some(mode), None) => {
            let message =
                format!("`{}` needs libomp\n  install it ({INSTALL_HINT}), or use `--acc=serial`", option_of(mode));
            return Err(Error::Message(message));
        }
    }
    let is_default_library = |argument: &OsString| argument == "-lflang_rt.runtime" || argument == "-lc";
    let position = job.arguments.iter().position(is_default_library).unwrap_or(job.arguments.len());
    let added = image.map(OsString::from).into_iter().chain([folder]).chain(options.into_iter().map(OsString::from));
    job.arguments.splice(position..position, added);
    Ok(job)
}

pub(super) fn openmp_library(job: &Job) -> Option<PathBuf> {
    find_library(job, OsStr::new("omp"))
}

fn is_static(job: &Job) -> bool {
    job.has("-static")
}

/// The file that `-lNAME` or `-l:FILE` stands for.
fn find_library(job: &Job, name: &OsStr) -> Option<PathBuf> {
    let name = name.display().to_string();
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None if is_static(job) => vec![format!("lib{name}.a")],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let mut candidates = job.values("-L").flat_map(|folder| files.iter().map(move |file| Path::new(folder).join(file)));
    candidates.find(|path| path.is_file())
}

/// The files that a link names, with what they hold.
fn inputs(job: &Job) -> Vec<(PathBuf, Contents)> {
    let named = job.inputs().into_iter().map(Path::to_owned);
    let paths = named.chain(job.values("-l").filter_map(|name| find_library(job, name)));
    paths.filter(|path| path.is_file()).map(|path| (path.clone(), Contents::of(&path))).collect()
}

/// The mode of the link, if anything has one.
fn common_mode(inputs: &[(PathBuf, Contents)], requested: Option<Mode>) -> Result<Option<Mode>> {
    let mut first = requested.map(|mode| (mode, format!("this link asks for `{}`", option_of(mode))));
    for (path, contents) in inputs {
        for stamp in &contents.stamps {
            let outdated = |error| Error::Message(format!("`{}` {error}\n  rebuild it", path.display()));
            let mode = Mode::of_stamp(stamp).map_err(outdated)?;
            let fact = format!("`{}` was built with `{}`", path.display(), option_of(mode));
            let (expected, reason) = first.get_or_insert_with(|| (mode, fact.clone()));
            if mode != *expected {
                return Err(Error::Message(format!(
                    "objects of different modes cannot be linked together: {reason}, but {fact}\n  \
                     rebuild them all with the same option"
                )));
            }
        }
    }
    Ok(first.map(|(mode, _)| mode))
}
