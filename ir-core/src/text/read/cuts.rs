//! Guessing where top-level ops start: at lines that are indented like the first.

use memchr::memmem::Finder;

/// A smaller piece does not pay for the spellings that its thread must learn.
const SMALLEST_SPAN: usize = 64 << 10;
const SPANS_PER_THREAD: usize = 32;

/// The text after the first op's start, in equal spans. A piece starts at the first guess in a span, if it has one, so
/// each thread finds its own.
pub(super) struct Cuts<'a> {
    text: &'a [u8],
    first: usize,
    span: usize,
    /// A line break and the indentation.
    margin: Finder<'a>,
}

impl<'a> Cuts<'a> {
    /// `None` if the text from `first` on is not worth cutting.
    pub(super) fn new(text: &'a [u8], first: usize) -> Option<Self> {
        let margin = Finder::new(&text[memchr::memrchr(b'\n', &text[..first])?..first]);
        let span = ((text.len() - first) / (rayon::current_num_threads() * SPANS_PER_THREAD)).max(SMALLEST_SPAN);
        Some(Self { text, first, span, margin }).filter(|cuts| cuts.count() > 1)
    }

    /// The number of spans.
    pub(super) fn count(&self) -> usize {
        (self.text.len() - self.first).div_ceil(self.span)
    }

    /// Where the piece of a span starts, and where it ends unless it is the last.
    pub(super) fn piece(&self, index: usize) -> Option<(usize, Option<usize>)> {
        let start = if index == 0 { self.first } else { self.cut(index)? };
        Some((start, (index + 1..self.count()).find_map(|later| self.cut(later))))
    }

    fn cut(&self, index: usize) -> Option<usize> {
        let (text, start) = (self.text, self.first + index * self.span);
        let span = start..text.len().min(start + self.span);
        let mut lines = self.margin.find_iter(&text[span]).map(|at| start + at + self.margin.needle().len());
        lines.find(|&line| text.get(line).is_some_and(|&first| first.is_ascii_alphabetic() || first == b'"'))
    }
}
