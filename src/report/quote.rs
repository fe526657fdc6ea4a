//! Finds the line that a place is on, and makes it fit to show.

use std::collections::HashMap;

use accolade_ir_core::Place;

/// A quotation keeps this many characters on each side of the caret.
const CONTEXT: usize = 120;

/// One line of a file, and the white space that puts a caret under its column.
pub(super) struct Quote {
    pub(super) line: String,
    pub(super) padding: String,
}

impl Quote {
    fn new(before: &str, after: &str) -> Self {
        let shown = |c: char| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
        let before = before.trim_start_matches('\u{feff}');
        let after = after.trim_start_matches('\u{feff}').trim_end();
        let skipped = before.chars().count().saturating_sub(CONTEXT);
        let mut line = String::from(if skipped > 0 { "..." } else { "" });
        line.extend(before.chars().skip(skipped).map(shown));
        let padding = line.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let mut rest = after.chars();
        line.extend(rest.by_ref().take(CONTEXT).map(shown));
        if rest.next().is_some() {
            line += "...";
        }
        Self { line, padding }
    }
}

/// The files that places have named so far; `None` for those that cannot be read.
#[derive(Default)]
pub(super) struct Sources(HashMap<String, Option<Lines>>);

impl Sources {
    pub(super) fn quote(&mut self, place: &Place) -> Option<Quote> {
        if let Some((text, offset)) = &place.excerpt {
            let (before, after) = text.split_at_checked(*offset)?;
            return Some(Quote::new(before, after));
        }
        let index = place.line.checked_sub(1)?;
        let lines = self.0.entry(place.file.clone()).or_insert_with(|| Lines::read(&place.file));
        let line = lines.as_ref()?.get(index as usize)?;
        let (before, after) = line.split_at(line.len().min(place.column.saturating_sub(1) as usize));
        Some(Quote::new(&String::from_utf8_lossy(before), &String::from_utf8_lossy(after)))
    }
}

struct Lines {
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl Lines {
    fn read(path: &str) -> Option<Self> {
        let text = super::source::read(path)?;
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', &text).map(|end| end + 1)).collect();
        Some(Self { text, starts })
    }

    fn get(&self, index: usize) -> Option<&[u8]> {
        let end = self.starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        Some(&self.text[*self.starts.get(index)?..end])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_follows_tabs_and_counts_characters() {
        let quote = Quote::new("\té = ", "x\r");
        assert_eq!((quote.line.as_str(), quote.padding.as_str()), ("\té = x", "\t    "));
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let quote = Quote::new(&"a".repeat(500), &"b".repeat(500));
        assert_eq!(quote.line, format!("...{}{}...", "a".repeat(CONTEXT), "b".repeat(CONTEXT)));
        assert_eq!(quote.line.find('b'), Some(quote.padding.len()));
    }
}
