//! Explaining a compilation that failed on another compiler's `.mod` file, of which flang only lists the bad bytes.

use std::fs;

use crate::frontend::modules::search_folders;
use crate::frontend::outline::Outline;
use crate::sys::toolchain::{Error, Job, is_gfortran_module};

/// How a module file of LLVM's flang starts.
const FLANG_HEADING: &str = "\u{feff}!mod$ ";

/// `error`, or a better one if the source uses a module whose file flang did not write.
pub(super) fn explain(job: &Job, error: Error) -> Error {
    let folders = search_folders(job);
    let Outline { used, defined, .. } = Outline::of_job(job);
    let foreign = used.iter().filter(|module| !defined.contains(module)).find_map(|module| {
        let mut paths = folders.iter().map(|folder| folder.join(format!("{module}.mod")));
        let (bytes, path) = paths.find_map(|path| Some((fs::read(&path).ok()?, path)))?;
        let author = if is_gfortran_module(&bytes) { "gfortran" } else { "another compiler" };
        (!bytes.starts_with(FLANG_HEADING.as_bytes())).then(|| {
            format!(
                "`{}` was written by {author}, and flang reads only its own module files\n  \
                 remove it if it is left from an older build, and compile the module `{module}` with this compiler",
                path.display()
            )
        })
    });
    match (foreign, error) {
        (Some(message), Error::Tool(_) | Error::Reported) => Error::Message(message),
        (_, error) => error,
    }
}
