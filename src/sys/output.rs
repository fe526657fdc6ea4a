//! Where a result goes. A regular file is written whole or not at all; a device or a pipe is written directly.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use crate::sys::temporary::Temporary;

/// As many symbolic links as the kernel follows.
const MAX_LINKS: usize = 40;

/// An open destination. Dropping it without [`Output::commit`] leaves a regular file as it was.
pub(crate) struct Output {
    file: File,
    /// What is really being written, and the file that it is to replace.
    pending: Option<(Temporary, PathBuf)>,
}

impl Output {
    /// Opens `path`, or standard output.
    pub(crate) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else {
            // Through a descriptor of its own, because `Stdout` searches everything for line breaks.
            return Ok(Self { file: io::stdout().as_fd().try_clone_to_owned()?.into(), pending: None });
        };
        let Some((destination, replaced)) = regular_destination(path)? else {
            return Ok(Self { file: OpenOptions::new().append(true).open(path)?, pending: None });
        };
        let (temporary, file) = Temporary::file_in(destination.parent().unwrap_or(Path::new("")))?;
        if let Some(replaced) = replaced {
            // Some file systems have no permissions to keep.
            _ = file.set_permissions(replaced.permissions());
        }
        Ok(Self { file, pending: Some((temporary, destination)) })
    }

    /// The file to write to. It has no buffer.
    pub(crate) fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Gives a regular file its new contents.
    pub(crate) fn commit(self) -> io::Result<()> {
        self.pending.map_or(Ok(()), |(temporary, destination)| temporary.persist(&destination))
    }
}

/// The regular file, present or not, that `path` leads to. `None` if it leads to anything else, or to a descriptor that
/// is already open, as `/dev/stdout` does.
fn regular_destination(path: &Path) -> io::Result<Option<(PathBuf, Option<fs::Metadata>)>> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            break;
        }
        match fs::symlink_metadata(&path) {
            Ok(link) if link.is_symlink() => path = path.parent().unwrap_or(&path).join(fs::read_link(&path)?),
            Ok(present) => return Ok(present.is_file().then_some((path, Some(present)))),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some((path, None))),
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
