//! Response files: an argument `@FILE` stands for the words in that file.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use super::{Error, Result};

/// More files than this on one command line must be naming each other.
const MOST_FILES: usize = 1000;
/// Linux promises only 128 kB for a command's arguments and its environment together.
const LONGEST_COMMAND_BYTES: usize = 64 << 10;

/// `arguments`, with the words of each response file in its place. The files are named from `folder`. As with other
/// compilers, an argument that names no file stays. The error is a message.
pub(crate) fn expand(arguments: &[OsString], folder: &Path) -> std::result::Result<Vec<OsString>, String> {
    let (mut pending, mut expanded, mut files) = (Vec::from_iter(arguments.iter().rev().cloned()), Vec::new(), 0);
    while let Some(argument) = pending.pop() {
        let name = argument.as_bytes().strip_prefix(b"@").map(std::ffi::OsStr::from_bytes);
        let Some(mut text) = name.and_then(|name| fs::read(folder.join(name)).ok()) else {
            expanded.push(argument);
            continue;
        };
        files += 1;
        if files > MOST_FILES {
            return Err(format!("the response file `{}` leads back to itself", argument.display()));
        }
        text.retain(|&byte| byte != b'\r');
        let words = shlex::bytes::split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
        let words = words.ok_or_else(|| format!("the response file `{}` ends inside quotes", argument.display()))?;
        pending.extend(words.into_iter().rev().map(OsString::from_vec));
    }
    Ok(expanded)
}

/// `program` with `arguments`. If they may be too long for the system, they go by a response file in `scratch`.
pub(super) fn command(program: &Path, arguments: &[OsString], scratch: &Path) -> Result<Command> {
    let mut command = Command::new(program);
    if arguments.iter().map(|word| word.len() + size_of::<usize>() + 1).sum::<usize>() <= LONGEST_COMMAND_BYTES {
        command.args(arguments);
        return Ok(command);
    }
    let mut text = Vec::new();
    for argument in arguments {
        let escaped = argument
            .as_bytes()
            .iter()
            .flat_map(|&byte| b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        text.extend([b'"'].into_iter().chain(escaped).chain(*b"\"\n"));
    }
    let write = || {
        let path =
            tempfile::Builder::new().suffix(".rsp").disable_cleanup(true).tempfile_in(scratch)?.path().to_owned();
        fs::write(&path, text).map(|()| path)
    };
    command.arg(OsString::from_iter(["@".as_ref(), write().map_err(Error::io("write to", scratch))?.as_os_str()]));
    Ok(command)
}
