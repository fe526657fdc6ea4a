//! Brings an input into memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use accolade_ir_core::MAX_SOURCE_BYTES;
use rayon::prelude::*;

/// Copying a large file costs about as much as parsing it, so the threads share the work in parts of this size.
const BYTES_PER_READ: usize = 2 << 20;

/// The text of a file, or of standard input. Threads share the work only if they `are_idle`: the room must then be zeroed
/// first.
pub(super) fn load(path: Option<&Path>, are_idle: bool) -> io::Result<Vec<u8>> {
    let Some(path) = path else { return load_stream(io::stdin().lock()) };
    let file = File::open(path)?;
    match file.metadata()? {
        regular if regular.is_file() && regular.len() > 0 => load_file(&file, regular.len(), are_idle),
        _ => load_stream(file),
    }
}

fn load_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    stream.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}

fn load_file(file: &File, size: u64, is_shared: bool) -> io::Result<Vec<u8>> {
    check_size(size)?;
    let mut text = if is_shared { vec![0; size as usize] } else { Vec::with_capacity(size as usize) };
    let outcome = if is_shared {
        let parts = text.par_chunks_mut(BYTES_PER_READ).enumerate();
        parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * BYTES_PER_READ) as u64))
    } else {
        file.take(size).read_to_end(&mut text).map(drop)
    };
    match outcome {
        Ok(()) if file.metadata()?.len() == size && text.len() as u64 == size => Ok(text),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(error),
        _ => Err(io::Error::other("its size changed while it was being read")),
    }
}

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_SOURCE_BYTES as u64 { Err(io::Error::other("an input must be smaller than 4 GiB")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use super::*;

    #[test]
    fn a_file_that_changes_size_is_refused() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"module {}").unwrap();
        for is_shared in [true, false] {
            let load = |size| (&file).rewind().and_then(|()| load_file(&file, size, is_shared));
            assert_eq!(load(9).unwrap(), b"module {}");
            for size_when_opened in [5, 20] {
                assert!(load(size_when_opened).unwrap_err().to_string().contains("size changed"));
            }
        }
    }
}
