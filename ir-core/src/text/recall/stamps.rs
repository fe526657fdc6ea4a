//! Reading an op from memory when its text has been read before.
//!
//! Compilers repeat themselves: once the names of values and the text of labels are blanked out, most of a file's lines
//! are copies of earlier ones. What an op's text means depends only on that text, the default dialect, the types of its
//! operands, and the token at which its syntax ended. When those are the same again, so is the op's [`Form`].

use smallvec::SmallVec;

use super::Form;
use super::line::{Head, Line, Window, next_head};
use super::memo::{Memo, only_position, reserve};
use crate::Reader;
use crate::text::padded::zero_padded;
use crate::unit::{AttrKey, Stamp};
use crate::{BlockId, OpState, Result, ValueId};

pub(crate) struct Stamps {
    /// For the key of each line, the position of its stamp.
    known: Memo,
    stamps: Vec<Stamp>,
    /// The default dialects so far, by the numbers that keys give them.
    dialects: Vec<&'static str>,
    line: Line,
    /// Where each label ended that the syntax of the last new op really read.
    pub(crate) labels_read: Vec<(usize, AttrKey)>,
}

impl Stamps {
    pub(crate) fn new() -> Self {
        let (known, stamps, dialects, labels_read) = Default::default();
        Self { known, stamps, dialects, line: Line::new(), labels_read }
    }

    fn dialect_number(&mut self, dialect: &'static str) -> Option<u8> {
        let number = self.dialects.iter().position(|&known| std::ptr::eq(known, dialect)).unwrap_or_else(|| {
            self.dialects.push(dialect);
            self.dialects.len() - 1
        });
        number.try_into().ok()
    }
}

/// Where a line stands that was scanned and is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct NewLine {
    window: usize,
    /// Where the op's name starts, and the token after the line.
    op: (usize, usize),
}

impl Reader<'_> {
    /// Puts ops at the end of `block` as long as their lines are known. The next may be remembered if this returns it.
    #[inline(never)]
    pub(crate) fn recall_ops(&mut self, block: BlockId) -> Result<Option<NewLine>> {
        let dialect = self.stamps.dialect_number(self.default_dialect);
        let Some(dialect) = dialect.filter(|_| self.cx.registry().recalls()) else { return Ok(None) };
        self.stamps.line.set_default_dialect(dialect);
        while self.unit.can_stamp() {
            let (start, rest) = (self.position, self.text.get(self.position..).unwrap_or_default());
            let padded;
            let window = match rest.first_chunk() {
                Some(window) => window,
                None => {
                    padded = zero_padded(rest);
                    &padded
                }
            };
            let Some(head) = self.scan_line(window) else {
                self.rewind(start);
                break;
            };
            let Stamps { known, stamps, line, .. } = &self.stamps;
            let Some(found) = known.find(line.key()) else {
                let end = std::mem::replace(&mut self.position, start);
                return Ok(Some(NewLine { window: start, op: (start + head.len, end) }));
            };
            let labels = line.labels().iter().map(|label| &window[label.start..][..label.len.into()]);
            let op = self.unit.stamp(&stamps[found], line.values(), labels, start + head.len, block);
            if let Some((key, _)) = head.results {
                self.scope.define(key, op.results());
            }
            if line.is_before_loc() {
                let op = op.id();
                self.locate(op, start + head.len)?;
            }
        }
        Ok(None)
    }

    /// Scans the line that `window` starts with, and moves to the token after it. `None` if it needs the long way.
    #[inline(always)]
    fn scan_line(&mut self, window: &Window) -> Option<Head> {
        let head = Head::of(window, &mut self.scope)?;
        if head.results.is_some_and(|(key, count)| self.scope.contains(key) || self.early.awaits(key, count)) {
            return None;
        }
        let end = self.stamps.line.scan(window, head, &mut self.scope, &self.unit)?;
        match next_head(window, end) {
            Some(next) => {
                (self.token_end, self.position) = (self.position + end, self.position + next);
                self.stamps.line.end_with_sign(b'%');
            }
            None => self.end_line(self.position + end)?,
        }
        Some(head)
    }

    #[inline(never)]
    fn end_line(&mut self, end: usize) -> Option<()> {
        self.advance_to(end);
        match self.peek() {
            sign @ (b'%' | b'}' | b'^' | b'"') => self.stamps.line.end_with_sign(sign),
            _ => self.stamps.line.end_with_name(self.peek_name())?,
        }
        Some(())
    }

    /// Remembers a well-formed op that was read from `new`, if it is all of the line. `op` is where it really started,
    /// and where the token after it did.
    pub(crate) fn remember_op(&mut self, new: NewLine, op: (usize, usize), state: &OpState) -> Option<Form> {
        let Stamps { known, stamps, line, labels_read, .. } = &mut self.stamps;
        let is_flat = state.regions.is_empty() && state.successors.is_empty();
        let uses_all = state.operands.len() == line.values().len()
            && line.values().iter().all(|&value| state.operands.iter().any(|&(_, operand)| operand == value));
        if new.op != op || !is_flat || !uses_all || !self.cx.registry().recalls_syntax(state.kind) {
            return None;
        }
        let picked = |&(group, value): &(u8, ValueId)| Some((group, only_position(line.values(), &value)? as u8));
        let operands = state.operands.iter().map(picked).collect::<Option<_>>()?;
        let mut attrs = SmallVec::<[_; 4]>::from_slice(&state.attrs);
        for label in line.labels() {
            let text = new.window + label.start..new.window + label.start + usize::from(label.len);
            let &(_, name) = labels_read.iter().find(|&&(end, _)| end == text.end + 1)?;
            let position = attrs.iter().position(|&(other, _)| other == name)?;
            if self.cx.as_str(attrs[position].1)?.as_bytes() != &self.text[text] {
                return None;
            }
            attrs[position..].rotate_left(1);
        }
        if !(known.reserve(line.key()) && reserve(stamps, 1)) {
            known.clear();
            stamps.clear();
            return None;
        }
        known.insert(line.key(), stamps.len());
        let form = self.cx.new_form();
        stamps.push(Stamp { kind: state.kind, form, operands, results: state.get_results().collect(), attrs });
        Some(form)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Registry, Source};

    #[test]
    fn lines_that_differ_only_in_their_locations_have_one_form() {
        let places = [r#""a/long/path/to/100%/of/a.f90":1:2"#, r#""b.f90":30:4"#, r#""name"("c.f90":5:6)"#, "#loc1"];
        let lines = places.map(|place| format!("  \"a.op\"() : () -> () loc({place})\n")).concat();
        let text = format!("\"a.holder\"() ({{\n{lines}}}) : () -> ()\n#loc1 = loc(\"d.f90\":7:8)");
        let module = Module::read(&Registry::new(), Source::new("in.mlir", text)).unwrap();
        let ops: Vec<_> = module.units()[0].walk().skip(1).collect();
        assert!(ops.iter().all(|op| op.form().is_some() && op.form() == ops[0].form()));
        assert_eq!(ops.iter().map(|op| op.place().line).collect::<Vec<_>>(), [1, 30, 5, 7]);
    }
}
