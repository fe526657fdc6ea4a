//! Where a result goes. A regular file is written whole or not at all; a device or a pipe is written directly.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::path::{Path, PathBuf};

use crate::sys::temporary::Temporary;

/// As many symbolic links as the kernel follows.
const MAX_LINKS: usize = 40;
/// For a smaller file, reserving room costs more than it saves.
const SMALLEST_RESERVED_BYTES: usize = 1 << 20;

/// An open destination. Dropping it without [`Output::commit`] leaves a regular file as it was.
pub(crate) struct Output {
    file: File,
    /// What is really being written, and the file that it is to replace.
    pending: Option<(Temporary, PathBuf)>,
    reserved_bytes: u64,
}

impl Output {
    /// Opens `path`, or standard output.
    pub(crate) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else {
            // Through a descriptor of its own, because `Stdout` searches everything for line breaks.
            return Ok(Self::new(io::stdout().as_fd().try_clone_to_owned()?.into(), None));
        };
        let Some((destination, replaced)) = regular_destination(path)? else {
            return Ok(Self::new(OpenOptions::new().append(true).open(path)?, None));
        };
        let (temporary, file) = Temporary::file_in(destination.parent().unwrap_or(Path::new("")))?;
        if let Some(replaced) = replaced {
            // Some file systems have no permissions to keep.
            _ = file.set_permissions(replaced.permissions());
        }
        Ok(Self::new(file, Some((temporary, destination))))
    }

    fn new(file: File, pending: Option<(Temporary, PathBuf)>) -> Self {
        Self { file, pending, reserved_bytes: 0 }
    }

    /// Asks for room for about `bytes` at once, which saves a fifth of the time that it takes to write them.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        if self.pending.is_some() && bytes >= SMALLEST_RESERVED_BYTES {
            // SAFETY: the call touches no memory, and the descriptor is open. If it fails, so will a write that must.
            unsafe { libc::fallocate(self.file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, bytes as libc::off_t) };
            self.reserved_bytes = bytes as u64;
        }
    }

    /// The file to write to. It has no buffer.
    pub(crate) fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Gives a regular file its new contents.
    pub(crate) fn commit(self) -> io::Result<()> {
        if self.reserved_bytes > 0
            && let len = self.file.metadata()?.len()
            && len < self.reserved_bytes
        {
            // This gives back the room that was not needed, which can mean waiting for the disk.
            self.file.set_len(len)?;
        }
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
