//! Reads a `compile_commands.json`. It may be written for any compiler, so only the options that say how a source is
//! read are kept.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use accolade_ir_core::{Diagnostic, Place, Result};
use serde_json::Value;

use super::inputs::{Input, is_fortran, joined};
use crate::report::file_error;
use crate::sys::toolchain::options::{Meaning, items};
use crate::sys::toolchain::response;

/// The Fortran entries of the database at `path`.
pub(super) fn read(path: &Path) -> Result<Vec<Input>> {
    let at = |line: usize, column: usize| Place::new(path.display().to_string(), line as u32, column.max(1) as u32);
    let text = fs::read(path).map_err(|error| file_error(path.display(), "read", &error))?;
    let entries: Vec<Value> = serde_json::from_slice(&text).map_err(|error| {
        Diagnostic::error(at(error.line(), error.column()), "expected a JSON list of compile commands")
    })?;
    let home = std::path::absolute(path).map_err(|error| file_error(path.display(), "locate", &error))?;
    let mut inputs = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let folder = home.with_file_name("").join(entry["directory"].as_str().unwrap_or_default());
        let Some((file, words)) = entry["file"].as_str().zip(words(entry)) else {
            let message = format!("entry {} needs a `file`, and `arguments` or a `command`", index + 1);
            return Err(Diagnostic::error(at(0, 0), message));
        };
        if is_fortran(Path::new(file)) {
            let words = response::expand(&words, &folder).map_err(|message| Diagnostic::error(at(0, 0), message))?;
            let path = folder.join(file);
            inputs.push(Input { path: path.canonicalize().unwrap_or(path), options: Some(options(&words, &folder)) });
        }
    }
    Ok(inputs)
}

fn words(entry: &Value) -> Option<Vec<OsString>> {
    match entry["arguments"].as_array() {
        Some(arguments) => arguments.iter().map(|word| word.as_str().map(OsString::from)).collect(),
        None => Some(shlex::split(entry["command"].as_str()?)?.into_iter().map(OsString::from).collect()),
    }
}

fn options(words: &[OsString], folder: &Path) -> Vec<OsString> {
    let kept = items(words).filter(|item| matches!(item.meaning, Some(Meaning::Source(_))));
    let with_full_path = |option: OsString| match option.as_bytes().strip_prefix(b"-I") {
        Some(path) => joined("-I", folder.join(OsStr::from_bytes(path))),
        None => option,
    };
    kept.flat_map(|item| item.for_flang().unwrap_or_default()).map(with_full_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shared_options_survive() {
        let entry =
            serde_json::json!({ "command": "nvfortran -acc -gpu=cc80 -I inc '-DNAME=a b' -cpp -Jmod -c x.F90" });
        assert_eq!(options(&words(&entry).unwrap(), Path::new("/b")), ["-I/b/inc", "-DNAME=a b", "-cpp"]);
    }
}
