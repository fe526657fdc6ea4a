//! The text that a module is read from.

use std::sync::{Arc, OnceLock};

use crate::Place;

/// A diagnostic quotes at most this many bytes on each side of its column: lines of type text reach hundreds of kB.
const QUOTED_BYTES: usize = 200;

/// MLIR text with the name that diagnostics give it. Cloning shares the text.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    first_line: u32,
    text: Arc<dyn AsRef<[u8]> + Send + Sync>,
    line_starts: Arc<OnceLock<Vec<u32>>>,
}

impl Source {
    /// Wraps `text`, which need not be UTF-8.
    pub fn new(name: &str, text: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), first_line: 1, text: Arc::new(text), line_starts: Arc::default() }
    }

    /// Numbers the first line `line`, for a text that was cut out of a larger file.
    #[must_use]
    pub fn starting_at_line(mut self, line: u32) -> Self {
        self.first_line = line;
        self
    }

    /// The name given to [`Source::new`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &[u8] {
        (*self.text).as_ref()
    }

    /// The line and column of a byte offset. Lines are only counted when this is first asked.
    pub(crate) fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text()).map(|end| end as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset) - 1;
        (line as u32 + self.first_line, offset as u32 - starts[line] + 1)
    }

    pub(crate) fn place(&self, offset: usize) -> Place {
        let text = self.text();
        let (line, column) = self.line_and_column(offset);
        let before = &text[offset - (column as usize - 1).min(QUOTED_BYTES)..offset];
        let after = &text[offset..text.len().min(offset + QUOTED_BYTES)];
        let after = &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
        let before = String::from_utf8_lossy(before);
        let excerpt = format!("{before}{}", String::from_utf8_lossy(after));
        Place { file: self.name.to_string(), line, column, excerpt: Some((excerpt, before.len())) }
    }
}
