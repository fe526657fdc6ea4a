//! Writing an op from memory when one like it has been written before.
//!
//! The text of an op with no regions or successors depends only on its kind, its attributes, and the groups and types of
//! its operands and results. Ops that agree in those, labels apart, share a template with gaps for operands and labels.

use std::ops::Range;

use smallvec::SmallVec;

use super::Writer;
use crate::memo::{Memo, only_position};
use crate::unit::AttrKey;
use crate::{Attr, Op, ValueId};

/// Longer text is mostly types, whose spellings are remembered anyway.
const LONGEST_TEXT: usize = 512;
/// A gap is the position of an operand, or this plus the slot of a label.
const LABEL: u16 = 1 << 15;
/// The gap that ends a template.
const END: u16 = u16::MAX;
const UNKNOWN: u32 = u32::MAX;

/// Each with its place in the output.
type Gaps = SmallVec<[(Range<usize>, u16); 8]>;

#[derive(Default)]
pub(super) struct Repeats {
    /// The template for each set of parts. It is a row of pieces: two bytes of length, two for the gap that follows, and
    /// the text.
    templates: Memo,
    /// Where those are, by form: first with the dialect in the op's name, and then without.
    by_form: Vec<u32>,
    key: Vec<u8>,
    draft: Vec<u8>,
    /// While a template is being learned: where in the output each value and string went.
    written: Vec<(Range<usize>, Filler)>,
    is_learning: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filler {
    Value(ValueId),
    String(Attr),
}

impl Repeats {
    #[inline]
    pub(super) fn note(&mut self, place: Range<usize>, filler: Filler) {
        if self.is_learning {
            self.written.push((place, filler));
        }
    }

    fn set_key(&mut self, op: Op<'_>, drops_dialect: bool) {
        let key = &mut self.key;
        let mut push =
            |high: u32, low: u32| key.extend_from_slice(&(u64::from(high) << 32 | u64::from(low)).to_le_bytes());
        push(op.kind().derived().id as u32, u32::from(drops_dialect));
        push(op.operands().len() as u32, op.results().len() as u32);
        op.grouped_operands().for_each(|(group, value)| push(group.into(), op.ty(value).0.get()));
        op.results().iter().for_each(|&value| push(0, op.ty(value).0.get()));
        for (name, value) in op.attr_rows() {
            push(name.bits(), if label_slot(op, name).is_some() { 0 } else { value.0.get() });
        }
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
        for (slot, label) in op.attr_rows().filter_map(|(name, value)| Some((label_slot(op, name)?, value))) {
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
        let mut copied = start;
        self.draft.clear();
        for (place, gap) in gaps.into_iter().chain([(out.len()..out.len(), END)]) {
            let text = &out[copied..place.start];
            self.draft.extend_from_slice(&(text.len() as u32 | u32::from(gap) << 16).to_le_bytes());
            self.draft.extend_from_slice(text);
            copied = place.end;
        }
        if self.templates.make_room(self.key.len() + self.draft.len()) {
            self.by_form.clear();
        }
        self.templates.insert(&self.key, &self.draft)
    }
}

#[inline]
fn label_slot(op: Op<'_>, name: AttrKey) -> Option<usize> {
    name.slot().filter(|&slot| op.kind().spec().attrs[slot].is_label)
}

impl<'a> Writer<'a> {
    /// Says that the text of the current op depends on other ops, so it must not serve for ops with the same parts.
    pub fn looks_further(&mut self) {
        self.repeats.is_learning = false;
    }

    /// Writes the text of an op with no regions or successors, from its name on.
    #[inline(always)]
    pub(super) fn flat_op(&mut self, op: Op<'a>) {
        let drops_dialect = self.short_name(op.kind()).is_some();
        let form = op.form().map(|form| 2 * form.index() + usize::from(drops_dialect));
        match form.and_then(|form| self.repeats.by_form.get(form)) {
            Some(&template) if template != UNKNOWN => self.fill(template, op),
            _ => self.flat_op_by_parts(op, drops_dialect, form),
        }
    }

    #[inline(never)]
    fn flat_op_by_parts(&mut self, op: Op<'a>, drops_dialect: bool, form: Option<usize>) {
        self.repeats.key.clear();
        self.repeats.set_key(op, drops_dialect);
        let mut template = self.repeats.templates.find(&self.repeats.key);
        match template {
            Some(template) => self.fill(template, op),
            None => {
                let start = self.out.len();
                self.repeats.written.clear();
                self.repeats.is_learning = true;
                self.new_op(op);
                if std::mem::take(&mut self.repeats.is_learning) {
                    template = self.repeats.learn(op, &self.out, start);
                }
            }
        }
        if let Some((form, template)) = form.zip(template) {
            let by_form = &mut self.repeats.by_form;
            by_form.resize(by_form.len().max(form + 1), UNKNOWN);
            by_form[form] = template;
        }
    }

    #[inline(always)]
    fn fill(&mut self, template: u32, op: Op<'a>) {
        let (mut rest, operands) = (self.repeats.templates.record(template), op.operands());
        while let Some((&[a, b, c, d], text)) = rest.split_first_chunk() {
            let (len, gap) = (usize::from(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d]));
            // A copy of fixed length needs no call.
            match text.first_chunk::<64>().filter(|_| len <= 64) {
                Some(padded) => {
                    let end = self.out.len() + len;
                    self.out.extend_from_slice(padded);
                    self.out.truncate(end);
                }
                None => self.out.extend_from_slice(&text[..len]),
            }
            match gap {
                END => break,
                LABEL.. => write_label(op, usize::from(gap - LABEL), &mut self.out),
                _ => self.names.write(operands[usize::from(gap)], &mut self.out),
            }
            rest = &text[len..];
        }
    }
}

#[inline(never)]
fn write_label(op: Op<'_>, slot: usize, out: &mut Vec<u8>) {
    super::write_string(op.attr_at(slot).and_then(|label| op.cx().as_bytes(label)).unwrap_or_default(), out);
}
