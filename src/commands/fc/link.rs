//! Linking: one mode for all objects, and the libraries that it needs.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::options::Mode;
use crate::sys::toolchain::{Error, INSTALL_HINT, Job, Result, Toolchain};

/// Every lowered object holds this text, followed by `ABI:MODE` and a NUL.
const STAMP: &[u8] = b"accolade-object:";

/// Libraries that are found here are not searched for stamps. The program checks its parts again when it starts.
const SYSTEM_FOLDERS: [&str; 3] = ["/lib", "/usr/lib", "/usr/lib64"];

/// Adds the runtime to a link, after checking that its inputs were built in one mode.
pub(super) fn with_runtime(mut job: Job, requested: Option<Mode>, toolchain: &Toolchain) -> Result<Job> {
    let mode = common_mode(&job, requested)?;
    if job.has("-r") {
        return Ok(job);
    }
    let mut folder = OsString::from("-L");
    folder.push(toolchain.support.library_folder());
    // Exported, the entry points of an executable also serve the libraries that it opens later.
    let mut options = vec!["-laccolade_rt", "--export-dynamic-symbol=acc_*", "--export-dynamic-symbol=accolade_*"];
    if mode == Some(Mode::Sanitize) {
        options.push("--wrap=free");
    }
    match (mode, openmp_library(&job)) {
        (Some(Mode::Serial), _) | (None, None) => {}
        (_, Some(_)) => options.extend(["--push-state", "--as-needed", "-lomp", "--pop-state"]),
        (Some(mode), None) => {
            let message = format!("`{mode}` needs libomp\n  install it ({INSTALL_HINT}), or use `--acc=serial`");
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

/// The file that `-lNAME` or `-l:FILE` stands for.
fn find_library(job: &Job, name: &OsStr) -> Option<PathBuf> {
    let name = name.display().to_string();
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let mut candidates = job.values("-L").flat_map(|folder| files.iter().map(move |file| Path::new(folder).join(file)));
    candidates.find(|path| path.is_file())
}

fn common_mode(job: &Job, requested: Option<Mode>) -> Result<Option<Mode>> {
    let output = job.values("-o").last();
    let named = job.arguments.iter().filter(|argument| Some(argument.as_os_str()) != output).map(PathBuf::from);
    let inputs = named.chain(job.values("-l").filter_map(|name| find_library(job, name)));
    let mut first = requested.map(|mode| (mode, format!("this link asks for `{mode}`")));
    for path in inputs.filter(|path| path.is_file() && !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))) {
        for mode in stamped_modes(&fs::read(&path).unwrap_or_default()) {
            let fact = format!("`{}` was built with `{mode}`", path.display());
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

fn stamped_modes(contents: &[u8]) -> impl Iterator<Item = Mode> {
    memmem::find_iter(contents, STAMP).filter_map(|start| {
        let name = contents[start..].split(|&byte| byte == 0).next()?.rsplit(|&byte| byte == b':').next()?;
        Mode::ALL.into_iter().find(|mode| mode.name().as_bytes() == name)
    })
}
