//! Turns the files, folders and lists on the command line into jobs, each with its input and its destination.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use accolade_ir_core::{Diagnostic, Place, Result};

use super::Failure;
use super::arguments::Arguments;
use super::fortran::is_source;
use crate::report::file_error;

/// The name that stands for standard input or output.
pub(super) const STANDARD_STREAM: &str = "-";
/// The endings of the files that a folder stands for.
const EXTENSIONS: [&str; 3] = ["mlir", "fir", "cir"];

/// One input and where its result goes. `None` is the standard stream.
pub(super) struct Job {
    pub(super) input: Option<PathBuf>,
    pub(super) output: Option<PathBuf>,
    /// The input's size, if it is a regular file of MLIR. A job without one runs alone.
    pub(super) bytes: Option<u64>,
}

impl Job {
    /// The input, if it is a Fortran source.
    pub(super) fn fortran(&self) -> Option<&Path> {
        self.input.as_deref().filter(|path| is_source(path))
    }

    /// What diagnostics and locations call the input.
    pub(super) fn input_name(&self) -> String {
        self.input.as_ref().map_or_else(|| "<stdin>".into(), |path| path.display().to_string())
    }

    pub(super) fn output_name(&self) -> String {
        self.output.as_ref().map_or_else(|| "<stdout>".into(), |path| path.display().to_string())
    }
}

/// An input file, and the path that its result has under `--out-dir`.
struct Found {
    path: PathBuf,
    name: PathBuf,
}

/// The jobs that `arguments` ask for, in order. There is at least one.
pub(super) fn plan(arguments: &Arguments) -> Result<Vec<Job>, Failure> {
    let out_dir = arguments.out_dir.as_deref();
    let mut search = Search { found: Vec::new(), out_dir: out_dir.and_then(|folder| folder.canonicalize().ok()) };
    arguments.inputs.iter().try_for_each(|argument| search.add_argument(argument))?;
    if arguments.inputs.is_empty() {
        search.add_path(Path::new(STANDARD_STREAM))?;
    }
    check_destinations(&search.found, arguments).map_err(Failure::Usage)?;

    let unless_standard = |path: PathBuf| (path != Path::new(STANDARD_STREAM)).then_some(path);
    let to_job = |Found { path, name }| {
        let input = unless_standard(path);
        let metadata = input.as_ref().filter(|path| !is_source(path)).and_then(|path| fs::metadata(path).ok());
        let output = out_dir.map(|folder| folder.join(name)).or_else(|| unless_standard(arguments.output.clone()?));
        Job { input, output, bytes: metadata.filter(fs::Metadata::is_file).map(|file| file.len()) }
    };
    Ok(search.found.into_iter().map(to_job).collect())
}

fn check_destinations(found: &[Found], arguments: &Arguments) -> Result<(), String> {
    let Some(out_dir) = &arguments.out_dir else {
        if found.len() > 1 && arguments.output.as_deref() != Some(Path::new("/dev/null")) {
            return Err(format!(
                "{} inputs need `--out-dir DIR`, or `-o /dev/null` to discard the results",
                found.len()
            ));
        }
        return Ok(());
    };
    let mut taken = HashMap::with_capacity(found.len());
    for Found { path, name } in found {
        if path == Path::new(STANDARD_STREAM) {
            return Err("standard input has no file name for `--out-dir` to keep; use `-o FILE`".into());
        }
        if let Some(first) = taken.insert(name, path) {
            let (first, second, output) = (first.display(), path.display(), out_dir.join(name));
            return Err(format!("`{first}` and `{second}` would both be written to `{}`", output.display()));
        }
    }
    Ok(())
}

struct Search {
    found: Vec<Found>,
    /// Results of an earlier run are not inputs, even when they lie inside an input folder.
    out_dir: Option<PathBuf>,
}

impl Search {
    fn add_argument(&mut self, argument: &Path) -> Result<()> {
        match argument.as_os_str().as_bytes().strip_prefix(b"@") {
            Some(list) => self.add_list(Path::new(OsStr::from_bytes(list))),
            None => self.add_path(argument),
        }
    }

    fn add_list(&mut self, list: &Path) -> Result<()> {
        let text = fs::read(list).map_err(|error| file_error(list.display(), "read the list of inputs", &error))?;
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        if text.trim_ascii().is_empty() {
            return Err(no_inputs(list, "this list names no input"));
        }
        let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        lines.map(|line| Path::new(OsStr::from_bytes(line))).try_for_each(|path| self.add_path(path))
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        if path == Path::new(STANDARD_STREAM) || !path.is_dir() {
            let name = Path::new(path.file_name().unwrap_or_default());
            let name = if is_source(path) { name.with_extension("mlir") } else { name.into() };
            self.found.push(Found { path: path.into(), name });
            return Ok(());
        }
        let count = self.found.len();
        self.add_folder(path, Path::new(""))?;
        if self.found.len() == count {
            Err(no_inputs(path, "this folder holds no .mlir, .fir or .cir file"))
        } else {
            Ok(())
        }
    }

    /// Adds the files below `folder` in the order of their names. Links to folders are not followed.
    fn add_folder(&mut self, folder: &Path, prefix: &Path) -> Result<()> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.map_err(|error| file_error(folder.display(), "list the folder", &error))?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| !entry.file_name().as_bytes().starts_with(b".")) {
            let (path, name) = (entry.path(), prefix.join(entry.file_name()));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if self.out_dir.is_none() || path.canonicalize().ok() != self.out_dir {
                    self.add_folder(&path, &name)?;
                }
            } else if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
                self.found.push(Found { path, name });
            }
        }
        Ok(())
    }
}

fn no_inputs(path: &Path, message: &str) -> Diagnostic {
    Diagnostic::error(Place::new(path.display().to_string(), 0, 0), message)
}
