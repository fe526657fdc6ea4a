//! Linking: one mode for all objects, and the libraries that it needs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::options::{Mode, option_of};
use super::stamps::Stamps;
use crate::sys::toolchain::{Error, INSTALL_HINT, Job, Result, Toolchain};

/// Adds the runtime to a link, after checking that its inputs were built in one mode.
pub(super) fn with_runtime(mut job: Job, requested: Option<Mode>, toolchain: &Toolchain) -> Result<Job> {
    let (mode, has_bitcode) = common_mode(&job, requested)?;
    if job.has("-r") {
        return Ok(job);
    }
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
    job.arguments.splice(position..position, [folder].into_iter().chain(options.into_iter().map(OsString::from)));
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

/// The mode of the link, if anything has one, and whether bitcode among its inputs may hide one.
fn common_mode(job: &Job, requested: Option<Mode>) -> Result<(Option<Mode>, bool)> {
    let named = job.inputs().into_iter().map(Path::to_owned);
    let inputs = named.chain(job.values("-l").filter_map(|name| find_library(job, name)));
    let mut first = requested.map(|mode| (mode, format!("this link asks for `{}`", option_of(mode))));
    let mut has_bitcode = false;
    for path in inputs.filter(|path| path.is_file()) {
        let stamps = Stamps::of(&path);
        has_bitcode |= stamps.has_bitcode;
        for stamp in stamps.found {
            let outdated = |error| Error::Message(format!("`{}` {error}\n  rebuild it", path.display()));
            let mode = Mode::of_stamp(&stamp).map_err(outdated)?;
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
    Ok((first.map(|(mode, _)| mode), has_bitcode))
}
