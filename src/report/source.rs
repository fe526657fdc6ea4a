//! The source files that places name.

use std::fs;
use std::path::Path;

use accolade_ir_core::Place;

/// A location may name any file. One that is larger than this, or is not a regular file, is not read.
const MAX_SOURCE_BYTES: u64 = 128 << 20;

pub(super) fn read(file: &str) -> Option<Vec<u8>> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_SOURCE_BYTES)?;
    fs::read(file).ok()
}

/// The lines of a source, or none if it cannot be read.
pub(crate) fn lines_of(file: &str) -> Vec<String> {
    String::from_utf8_lossy(&read(file).unwrap_or_default()).lines().map(str::to_owned).collect()
}

/// `place`, relative to the working folder if it lies below it. flang makes every path absolute.
pub(crate) fn shorten(place: &Place) -> Place {
    let folder = std::env::current_dir().unwrap_or_default();
    let mut place = place.clone();
    if let Ok(relative) = Path::new(&place.file).strip_prefix(folder) {
        place.file = relative.display().to_string();
    }
    place
}
