//! Brings an input into memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use accolade_ir_core::MAX_SOURCE_BYTES;
use rayon::prelude::*;

/// Copying a large file costs about as much as parsing it, so the threads share the work in parts of this size.
const BYTES_PER_READ: usize = 2 << 20;

/// The text of a file, or of standard input.
pub(super) fn load(path: Option<&Path>) -> io::Result<Vec<u8>> {
    let Some(path) = path else { return load_stream(io::stdin().lock()) };
    let file = File::open(path)?;
    match file.metadata()? {
        regular if regular.is_file() && regular.len() > 0 => load_file(&file, regular.len()),
        _ => load_stream(file),
    }
}

fn load_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    stream.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}

fn load_file(file: &File, size: u64) -> io::Result<Vec<u8>> {
    check_size(size)?;
    let mut text = vec![0; size as usize];
    let parts = text.par_chunks_mut(BYTES_PER_READ).enumerate();
    match parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * BYTES_PER_READ) as u64)) {
        Ok(()) if file.metadata()?.len() == size => Ok(text),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(error),
        _ => Err(io::Error::other("its size changed while it was being read")),
    }
}

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_SOURCE_BYTES as u64 { Err(io::Error::other("an input must be smaller than 4 GiB")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_changes_size_is_refused() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"module {}").unwrap();
        assert_eq!(load_file(&file, 9).unwrap(), b"module {}");
        for size_when_opened in [5, 20] {
            assert!(load_file(&file, size_when_opened).unwrap_err().to_string().contains("size changed"));
        }
    }
}
