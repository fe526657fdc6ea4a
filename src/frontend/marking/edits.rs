//! The changes that turn a source with directives into one with markers. Every other byte stays as it is.

use std::ops::Range;

use accolade_passes::constructs::Marker;

use crate::frontend::layout::Writer;
use crate::frontend::lexer::{Form, STATEMENT_COLUMN, Syntax};
use crate::frontend::positions::Positions;

/// A place between statements.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) offset: usize,
    pub(super) form: Form,
    /// Whether it lies between a label and its statement, so that a jump there passes what is inserted.
    pub(super) follows_label: bool,
}

pub(super) enum Insertion {
    Specification(String),
    /// A directive for flang, without its sentinel.
    Routine(Vec<u8>),
    Statement(String),
    /// With its selector.
    Marker(Marker, Vec<u8>),
}

#[derive(Default)]
pub(super) struct Edits {
    /// Each with the offset whose line it is to count as.
    insertions: Vec<(Gap, Insertion, usize)>,
    erasures: Vec<Range<usize>>,
}

impl Edits {
    /// At one gap, specifications come first, and else what is inserted first.
    pub(super) fn insert(&mut self, gap: Gap, insertion: Insertion, origin: usize) {
        self.insertions.push((gap, insertion, origin));
    }

    pub(super) fn erase(&mut self, bytes: Range<usize>) {
        self.erasures.push(bytes);
    }

    pub(super) fn apply(mut self, text: &[u8], start: usize, positions: &Positions<'_>, syntax: Syntax) -> Vec<u8> {
        let mut text = text.to_vec();
        for bytes in self.erasures {
            text[bytes].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let is_executable = |it: &Insertion| matches!(it, Insertion::Statement(_) | Insertion::Marker(..));
        self.insertions.sort_by_key(|(gap, insertion, _)| (gap.offset, is_executable(insertion)));
        let (mut writer, mut copied) = (Writer::default(), start);
        writer.resume(positions.origin(start), 0);
        for group in self.insertions.chunk_by(|a, b| a.0.offset == b.0.offset) {
            let (gap, syntax) = (group[0].0, Syntax { form: group[0].0.form, ..syntax });
            writer.text.extend(&text[copied..gap.offset]);
            writer.text.extend(if gap.follows_label { &b"continue"[..] } else { b"" });
            for (_, insertion, origin) in group {
                writer.resume(positions.origin(*origin), 0);
                write(insertion, syntax, &mut writer);
            }
            let indent = positions.indent(gap.offset);
            let least = if indent > 0 && gap.form == Form::Fixed { STATEMENT_COLUMN } else { 0 };
            writer.resume(positions.origin(gap.offset), indent.max(least));
            copied = gap.offset;
        }
        writer.text.extend(&text[copied..]);
        writer.text
    }
}

fn write(insertion: &Insertion, syntax: Syntax, writer: &mut Writer) {
    match insertion {
        Insertion::Specification(text) | Insertion::Statement(text) => writer.statement(b"", text.as_bytes(), syntax),
        Insertion::Routine(text) => writer.statement(b"!$acc", text, syntax),
        Insertion::Marker(marker, selector) => {
            let is_mapped = matches!(marker, Marker::Mapped(_));
            let head = format!("associate({marker}=>");
            let statement = [head.as_bytes(), if is_mapped { b"0" } else { selector }, b");end associate"].concat();
            writer.statement(b"", &statement, syntax);
            if is_mapped {
                writer.statement(b"!$acc", &[b"enter data create(", &selector[..], b")"].concat(), syntax);
            }
        }
    }
}
