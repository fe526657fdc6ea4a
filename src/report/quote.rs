//! Finds the line that a place is on, and makes it fit to show.

use std::collections::HashMap;

use accolade_ir_core::Place;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// A quotation keeps this many characters on each side of the caret.
const CONTEXT: usize = 120;

/// Line numbers are right-aligned in this many columns, so that the quotations of a report line up.
const NUMBER_WIDTH: usize = 5;

/// Line `number` of a file, with a caret between `before` and `after`. Only what is shown of a long line is decoded.
fn quote(number: u32, before: &[u8], after: &[u8], renderer: &Renderer) -> String {
    const WINDOW: usize = 4 * (CONTEXT + 1);
    let before = String::from_utf8_lossy(&before[before.len().saturating_sub(WINDOW)..]);
    let after = String::from_utf8_lossy(&after.trim_ascii_end()[..after.trim_ascii_end().len().min(WINDOW)]);
    let [before, after] = [&before, &after].map(|text| text.trim_start_matches('\u{feff}'));
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((index, cut)) => format!("...{}", &before[index + cut.len_utf8()..]),
        None => before.to_owned(),
    };
    let line = match after.char_indices().nth(CONTEXT) {
        Some((index, _)) => format!("{before}{}...\n", &after[..index]),
        None => format!("{before}{after}\n"),
    };
    let caret = AnnotationKind::Primary.span(before.len()..before.len());
    let snippet = Snippet::source(line).line_start(number as usize).fold(false).annotation(caret);
    let text = renderer.clone().term_width(usize::MAX / 2).render(&[Group::with_level(Level::NOTE).element(snippet)]);
    let indent = " ".repeat(NUMBER_WIDTH.saturating_sub(number.to_string().len()));
    // The first row is an empty gutter.
    text.lines().skip(1).map(|row| format!("{indent}{row}\n")).collect()
}

/// The files that places have named so far; `None` for those that cannot be read.
#[derive(Default)]
pub(super) struct Sources(HashMap<String, Option<Lines>>);

impl Sources {
    pub(super) fn quote(&mut self, place: &Place, renderer: &Renderer) -> Option<String> {
        if let Some((text, offset)) = &place.excerpt {
            let (before, after) = text.as_bytes().split_at_checked(*offset)?;
            return Some(quote(place.line, before, after, renderer));
        }
        let index = place.line.checked_sub(1)?;
        let lines = self.0.entry(place.file.clone()).or_insert_with(|| Lines::read(&place.file));
        let line = lines.as_ref()?.get(index as usize)?;
        let (before, after) = line.split_at(line.len().min(place.column.saturating_sub(1) as usize));
        Some(quote(place.line, before, after, renderer))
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

    fn plain(before: &str, after: &str) -> String {
        quote(7, before.as_bytes(), after.as_bytes(), &Renderer::plain())
    }

    #[test]
    fn the_caret_follows_tabs_and_counts_columns() {
        assert_eq!(plain("\té語 = ", "x\r"), "    7 |     é語 = x\n      |           ^\n");
        assert_eq!(plain("\u{feff}", "\x1b"), "    7 | ␛\n      | ^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let (a, b, padding) = ("é".repeat(CONTEXT), "b".repeat(CONTEXT), " ".repeat(3 + CONTEXT));
        assert_eq!(plain(&a.repeat(9), &b.repeat(9)), format!("    7 | ...{a}{b}...\n      | {padding}^\n"));
    }
}
