//! Writing lines of Fortran in either source form.

use super::lexer::{Form, STATEMENT_COLUMN, Syntax};
use super::positions::Origin;

/// Text for flang to read, which says where each part of it comes from.
#[derive(Default)]
pub(super) struct Writer {
    pub(super) text: Vec<u8>,
}

impl Writer {
    fn end_line(&mut self) {
        if self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b'\n');
        }
    }

    /// Starts a line that counts as `origin`, with `indent` blanks.
    pub(super) fn resume(&mut self, origin: Origin<'_>, indent: usize) {
        self.end_line();
        self.text.extend(origin.directive());
        self.text.resize(self.text.len() + indent, b' ');
    }

    /// Writes a statement, or after the sentinel that `margin` holds a directive. In fixed form `margin` may also be a
    /// label, and a line that is continued is filled to its end, since a shorter one would pad a constant.
    pub(super) fn statement(&mut self, margin: &[u8], statement: &[u8], syntax: Syntax) {
        let is_fixed = syntax.form == Form::Fixed;
        let width = if is_fixed { syntax.width - STATEMENT_COLUMN } else { usize::MAX };
        for (index, part) in statement.chunks(width).enumerate() {
            let margin = if index == 0 || margin.starts_with(b"!") { margin } else { b"" };
            self.text.extend(margin);
            if is_fixed {
                self.text.resize(self.text.len() + (STATEMENT_COLUMN - 1).saturating_sub(margin.len()), b' ');
            }
            if is_fixed || !margin.is_empty() {
                self.text.push(if index == 0 { b' ' } else { b'&' });
            }
            self.text.extend(part);
            self.text.push(b'\n');
        }
    }
}
