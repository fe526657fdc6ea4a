//! Writing an op from memory when one like it has been written before.
//!
//! The text of an op with no regions or successors depends only on its kind, its attributes, and the groups and types
//! of its operands and results. Ops that agree in those, labels apart, share a template with gaps for operands and
//! labels.

use std::ops::Range;

use smallvec::SmallVec;

use super::form::{Form, PartsKey};
use super::memo::{Memo, only_position, reserve};
use crate::text::padded::push_bytes;
use crate::text::write::{Writer, write_string};
use crate::{Attr, Op, OpKind, Traits, ValueId};

/// Longer text is mostly types, whose spellings are remembered anyway.
const LONGEST_TEXT: usize = 512;
/// A gap is the position of an operand, or this plus the slot of a label.
const LABEL: u16 = 1 << 15;
/// The gap that ends a template.
const END: u16 = u16::MAX;
/// In the place of a form's template: none has been looked for, or one op has been written without.
const UNKNOWN: u32 = u32::MAX;
const MET_ONCE: u32 = UNKNOWN - 1;

/// Each with its place in the output.
type Gaps = SmallVec<[(Range<usize>, u16); 8]>;

#[derive(Default)]
pub(crate) struct Templates {
    /// For each set of parts, where its template starts.
    known: Memo,
    /// Each is a row of pieces: two bytes of length, two for the gap that follows, and the text.
    pieces: Vec<u8>,
    /// Where those start, by form, for the ops whose names are the same in every region so far.
    by_form: Vec<u32>,
    /// The dialects, other than `builtin`, that some region so far has left out of the names of its ops.
    dropped_dialects: Vec<&'static str>,
    key: PartsKey,
    /// While a template is being learned: where in the output each value and string went.
    written: Vec<(Range<usize>, Filler)>,
    is_learning: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filler {
    Value(ValueId),
    String(Attr),
}

impl Templates {
    #[inline]
    pub(crate) fn note(&mut self, place: Range<usize>, filler: Filler) {
        if self.is_learning {
            self.written.push((place, filler));
        }
    }

    /// To be called before the ops of a region whose default dialect this is.
    #[inline]
    pub(crate) fn note_default_dialect(&mut self, dialect: &'static str) {
        if !dialect.is_empty() && !self.dropped_dialects.contains(&dialect) {
            self.dropped_dialects.push(dialect);
            self.by_form.clear();
        }
    }

    fn has_one_name(&self, kind: OpKind) -> bool {
        !self.dropped_dialects.iter().chain(&["builtin"]).any(|dialect| kind.name().starts_with(dialect))
    }

    /// The gaps of the op that was just written, unless it is unclear what fills one of them.
    fn gaps(&self, op: Op<'_>) -> Option<Gaps> {
        let mut gaps = Gaps::new();
        for (place, filler) in &self.written {
            if let Filler::Value(value) = filler {
                let operand = u16::try_from(only_position(op.operands(), value)?).ok().filter(|&gap| gap < LABEL)?;
                gaps.push((place.clone(), operand));
            }
        }
        let derived = op.kind().derived();
        for (slot, label) in op.attr_rows().filter_map(|(name, value)| Some((derived.label_slot(name)?, value))) {
            let mut places = self.written.iter().filter(|&&(_, filler)| filler == Filler::String(label));
            let (place, _) = places.next().filter(|_| places.next().is_none())?;
            gaps.push((place.clone(), LABEL + slot as u16));
        }
        gaps.sort_unstable_by_key(|(place, _)| place.start);
        Some(gaps)
    }

    /// Makes a template of the op whose text is `out` from `start` on.
    fn learn(&mut self, op: Op<'_>, out: &[u8], start: usize) -> Option<u32> {
        // The indentation of a second line depends on where the op stands.
        if out.len() - start > LONGEST_TEXT || memchr::memchr(b'\n', &out[start..]).is_some() {
            return None;
        }
        let gaps = self.gaps(op)?;
        if !(self.known.reserve(self.key.chunks()) && reserve(&mut self.pieces, LONGEST_TEXT + 4 * (gaps.len() + 1))) {
            self.known.clear();
            self.pieces.clear();
            self.by_form.clear();
            return None;
        }
        let (template, mut copied) = (self.pieces.len(), start);
        for (place, gap) in gaps.into_iter().chain([(out.len()..out.len(), END)]) {
            let text = &out[copied..place.start];
            self.pieces.extend_from_slice(&(text.len() as u32 | u32::from(gap) << 16).to_le_bytes());
            self.pieces.extend_from_slice(text);
            copied = place.end;
        }
        self.known.insert(self.key.chunks(), template);
        Some(template as u32)
    }
}

impl<'a> Writer<'a> {
    /// Says that the text of the current op depends on other ops, so it must not serve for ops with the same parts.
    #[doc(hidden)]
    pub fn looks_further(&mut self) {
        self.templates.is_learning = false;
    }

    /// Writes the text of an op with no regions or successors, from its name on.
    #[inline(always)]
    pub(crate) fn flat_op(&mut self, op: Op<'a>) {
        match op.form().and_then(|form| self.templates.by_form.get(form.index())) {
            Some(&template) if template < MET_ONCE => self.fill(template, op),
            known => self.flat_op_of_new_form(op, known == Some(&MET_ONCE)),
        }
    }

    #[inline(never)]
    fn flat_op_of_new_form(&mut self, op: Op<'a>, was_met: bool) {
        let form = op.form().filter(|_| self.templates.has_one_name(op.kind())).map(Form::index);
        // Many a constant stands only once in a file.
        let template = if form.is_some() && op.has(Traits::CONSTANT) && !was_met {
            self.new_op(op);
            Some(MET_ONCE)
        } else {
            self.flat_op_by_parts(op)
        };
        if let Some((form, template)) = form.zip(template) {
            let by_form = &mut self.templates.by_form;
            by_form.resize(by_form.len().max((form + 1).next_multiple_of(256)), UNKNOWN);
            by_form[form] = template;
        }
    }

    /// Returns the op's template, if it can have one.
    fn flat_op_by_parts(&mut self, op: Op<'a>) -> Option<u32> {
        let drops_dialect = self.short_name(op.kind()).is_some();
        let found = self.templates.key.set(op, drops_dialect).map(|key| self.templates.known.find(key));
        if let Some(template) = found.flatten() {
            self.fill(template as u32, op);
            return Some(template as u32);
        }
        let start = self.out.len();
        self.templates.written.clear();
        self.templates.is_learning = found.is_some() && self.cx().registry().recalls_syntax(op.kind());
        self.new_op(op);
        std::mem::take(&mut self.templates.is_learning).then(|| self.templates.learn(op, &self.out, start))?
    }

    #[inline(always)]
    fn fill(&mut self, template: u32, op: Op<'a>) {
        let start = self.out.len();
        let (mut rest, operands) = (&self.templates.pieces[template as usize..], op.operands());
        while let Some((&[a, b, c, d], text)) = rest.split_first_chunk() {
            let (len, gap) = (usize::from(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d]));
            push_bytes::<64>(&mut self.out, text, len);
            match gap {
                END => break,
                LABEL.. => write_label(op, usize::from(gap - LABEL), &mut self.out),
                _ => self.names.write(operands[usize::from(gap)], &mut self.out),
            }
            rest = &text[len..];
        }
        debug_assert!(self.writes_the_same(op, start), "the syntax of {op:?} looks at more than its parts");
    }

    /// Whether the output from `start` on is what `op` gives without a template.
    fn writes_the_same(&mut self, op: Op<'a>, start: usize) -> bool {
        let filled = self.out.split_off(start);
        self.new_op(op);
        self.is_over_limit || self.out[start..] == filled
    }
}

#[inline(never)]
fn write_label(op: Op<'_>, slot: usize, out: &mut Vec<u8>) {
    match op.plain_label_at(slot) {
        Some(text) => {
            out.push(b'"');
            out.extend_from_slice(text);
            out.push(b'"');
        }
        None => write_string(op.attr_at(slot).and_then(|label| op.cx().as_bytes(label)).unwrap_or_default(), out),
    }
}
