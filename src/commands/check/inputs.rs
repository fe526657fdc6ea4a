//! The files that make up the program: sources, folders, compilation databases and MLIR.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, io};

use accolade_ir_core::{Diagnostic, Module, Place, Result};
use accolade_passes::Target;

use super::{database, load};
use crate::report::{self, file_error};
use crate::sys::threads::Workers;

const FORTRAN_EXTENSIONS: [&str; 9] = ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08"];
const MLIR_EXTENSIONS: [&str; 2] = ["mlir", "fir"];

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Fortran sources in any order, folders of them, a compile_commands.json, or MLIR files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Look for included files and modules in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro, and preprocess every source
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<OsString>,
    /// Pass an option such as -fdefault-real-8 to flang
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    flang: Vec<OsString>,
    /// The number of threads [default: one for each core]
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Translate every source again, and keep nothing for the next run
    #[arg(long)]
    no_cache: bool,
}

/// A file to analyse.
pub(super) struct Input {
    pub path: PathBuf,
    /// flang's options for a Fortran source, with absolute paths. MLIR has none.
    pub options: Option<Vec<OsString>>,
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(super) fn is_fortran(path: &Path) -> bool {
    has_extension(path, &FORTRAN_EXTENSIONS)
}

pub(super) fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(option), value.as_ref()].into_iter().collect()
}

fn refuse(path: &Path, message: &str) -> Diagnostic {
    Diagnostic::error(Place::new(path.display().to_string(), 0, 0), message)
}

impl Inputs {
    /// Gives each file's prepared module to `digest`, and all the results to `conclude`. Returns `None` after reporting
    /// errors.
    pub(crate) fn process<T: Send, R: Send>(
        &self,
        target: &Target,
        digest: impl Fn(&mut Module) -> Result<T, Vec<Diagnostic>> + Sync,
        conclude: impl FnOnce(Vec<T>) -> R + Send,
    ) -> Option<R> {
        let inputs = self.gather().map_err(|error| report::write(&[error], &mut io::stderr())).ok()?;
        let workers = Workers::start(self.threads, usize::MAX).map_err(report::print_error).ok()?;
        let digests = load::digest_all(&inputs, &workers.pool, target, !self.no_cache, digest)?;
        Some(workers.pool.install(|| conclude(digests)))
    }

    fn gather(&self) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        for path in &self.files {
            let count = inputs.len();
            let metadata = fs::metadata(path).map_err(|error| file_error(path.display(), "read", &error))?;
            if metadata.is_dir() {
                add_folder(path, &mut inputs)?;
            } else if has_extension(path, &["json"]) {
                inputs.extend(database::read(path)?);
            } else if is_fortran(path) || has_extension(path, &MLIR_EXTENSIONS) {
                inputs.push(Input { path: path.clone(), options: is_fortran(path).then(Vec::new) });
            } else {
                return Err(refuse(path, "this is not named like Fortran, MLIR or a compile_commands.json"));
            }
            if inputs.len() == count {
                return Err(refuse(path, "there is no Fortran source in it"));
            }
        }
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone())));
        let shared = self.options();
        for options in inputs.iter_mut().filter_map(|input| input.options.as_mut()) {
            options.extend(shared.iter().cloned());
        }
        Ok(inputs)
    }

    fn options(&self) -> Vec<OsString> {
        let absolute = |folder| std::path::absolute(folder).unwrap_or_else(|_| PathBuf::clone(folder));
        let folders = self.include.iter().map(|folder| joined("-I", absolute(folder)));
        let macros = self.define.iter().map(|definition| joined("-D", definition));
        let preprocess = (!self.define.is_empty()).then(|| "-cpp".into());
        folders.chain(macros).chain(preprocess).chain(self.flang.iter().cloned()).collect()
    }
}

/// Adds the sources below `folder` in the order of their names. Hidden entries and links to folders are left out.
fn add_folder(folder: &Path, inputs: &mut Vec<Input>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| file_error(folder.display(), "list the folder", &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_folder(&entry.path(), inputs)?;
        } else if is_fortran(&entry.path()) {
            inputs.push(Input { path: entry.path(), options: Some(Vec::new()) });
        }
    }
    Ok(())
}
