//! Brings an input into memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use accolade_ir_core::{MAX_SOURCE_BYTES, Source};

use super::mapped::Mapped;

/// A smaller file is quicker to copy than to map.
const SMALLEST_MAPPED_BYTES: u64 = 1 << 20;

/// The text of a file or of standard input.
pub(super) struct Input {
    pub(super) source: Source,
    mapped: Option<Arc<Mapped>>,
}

impl Input {
    pub(super) fn load(name: &str, path: Option<&Path>) -> io::Result<Self> {
        let copied = |text| Self { source: Source::new(name, text), mapped: None };
        let Some(path) = path else { return load_stream(io::stdin().lock()).map(copied) };
        let file = File::open(path)?;
        let Some(size) = Some(file.metadata()?).filter(|file| file.is_file() && file.len() > 0).map(|file| file.len())
        else {
            return load_stream(file).map(copied);
        };
        check_size(size)?;
        match (size >= SMALLEST_MAPPED_BYTES).then(|| Mapped::new(&file)).flatten().map(Arc::new) {
            Some(mapped) => Ok(Self { source: Source::paged(name, mapped.clone()), mapped: Some(mapped) }),
            None => load_file(&file, size).map(copied),
        }
    }

    /// A mapped file is read only as its text is used, so ask this afterwards.
    pub(super) fn check_unchanged(&self) -> io::Result<()> {
        if self.mapped.as_ref().is_some_and(|mapped| mapped.has_changed_size()) { Err(size_changed()) } else { Ok(()) }
    }
}

fn load_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    stream.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}

fn load_file(file: &File, size: u64) -> io::Result<Vec<u8>> {
    let mut text = vec![0; size as usize];
    match file.read_exact_at(&mut text, 0) {
        Ok(()) if file.metadata()?.len() == size => Ok(text),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(error),
        _ => Err(size_changed()),
    }
}

fn size_changed() -> io::Error {
    io::Error::other("its size changed while it was being read")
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
