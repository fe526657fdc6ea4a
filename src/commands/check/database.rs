//! Reads a `compile_commands.json`. It may be written for any compiler, so only the options that all share are kept.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use accolade_ir_core::{Diagnostic, Place, Result};
use serde_json::Value;

use super::inputs::{Input, is_fortran, joined};
use crate::report::file_error;

/// The options without a value that change what a source means, by their starts.
const LANGUAGE_OPTIONS: [&str; 9] = [
    "-cpp",
    "-nocpp",
    "-ffree-form",
    "-ffixed-form",
    "-ffixed-line-length",
    "-fdefault-real-8",
    "-fdefault-integer-8",
    "-fdefault-double-8",
    "-fopenmp",
];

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
            let path = folder.join(file);
            inputs.push(Input { path: path.canonicalize().unwrap_or(path), options: Some(options(&words, &folder)) });
        }
    }
    Ok(inputs)
}

fn words(entry: &Value) -> Option<Vec<String>> {
    match entry["arguments"].as_array() {
        Some(arguments) => arguments.iter().map(|word| word.as_str().map(str::to_owned)).collect(),
        None => shlex::split(entry["command"].as_str()?),
    }
}

fn options(words: &[String], folder: &Path) -> Vec<OsString> {
    let (mut options, mut words) = (Vec::new(), words.iter().map(String::as_str));
    while let Some(word) = words.next() {
        match ["-I", "-isystem", "-D", "-U"].into_iter().find_map(|option| Some((option, word.strip_prefix(option)?))) {
            Some((option, value)) => {
                let value = if value.is_empty() { words.next().unwrap_or_default() } else { value };
                options.push(match option {
                    "-D" | "-U" => joined(option, value),
                    _ => joined("-I", folder.join(value)),
                });
            }
            None => options.extend(LANGUAGE_OPTIONS.iter().any(|it| word.starts_with(it)).then(|| word.into())),
        }
    }
    options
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
