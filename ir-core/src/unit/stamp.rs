//! Making an op from ready-made rows, for the reader's repeated lines.

use super::keys::{Link, Span, push};
use super::tables::{AttrKey, Definer, Held, Holdings};
use super::{BlockId, Op, Unit, ValueId};
use crate::form::Form;
use crate::padded::{push_bytes, push_first};
use crate::{Attr, OpKind, Type};

/// The values that a stamp picks its operands from.
pub(crate) type Picks = [ValueId; 32];

/// The parts of an op with no regions or successors, in one cache line. Its lists are padded, so that they are copied
/// without a loop; the few ops that have longer ones go on in the next stamp.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Stamp {
    kind: OpKind,
    form: Form,
    operand_count: u8,
    result_count: u8,
    attr_count: u8,
    is_last: bool,
    groups: [u8; 4],
    picks: [u8; 4],
    results: [Type; 2],
    attrs: [(AttrKey, Held); 4],
}
const _: () = assert!(size_of::<Stamp>() == 64);

/// Part `index` of `items`, padded, and its length.
fn part<T: Copy, const N: usize>(items: &[T], index: usize, padding: T) -> ([T; N], u8) {
    let items = items.chunks(N).nth(index).unwrap_or_default();
    (std::array::from_fn(|position| items.get(position).copied().unwrap_or(padding)), items.len() as u8)
}

impl Stamp {
    /// The stamps of one op. An operand is its group and its position among the [`Picks`]. The attributes that are
    /// labels come last, in the order in which [`Unit::set_label`] counts them.
    pub(crate) fn all(
        (kind, form): (OpKind, Form),
        operands: &[(u8, u8)],
        results: &[(u8, Type)],
        attrs: &[(AttrKey, Attr)],
    ) -> impl ExactSizeIterator<Item = Self> {
        let count = operands.len().max(2 * results.len()).max(attrs.len()).div_ceil(4).max(1);
        (0..count).map(move |index| {
            let (operands, operand_count) = part(operands, index, (0, 0));
            let (results, result_count) = part(results, index, (0, Type::NONE));
            let (attrs, attr_count) = part(attrs, index, (AttrKey::OP_NAME, Attr::UNIT));
            Self {
                kind,
                form,
                operand_count,
                result_count,
                attr_count,
                is_last: index + 1 == count,
                groups: operands.map(|(group, _)| group),
                picks: operands.map(|(_, pick)| pick),
                results: results.map(|(_, ty)| ty),
                attrs: attrs.map(|(name, value)| (name, Held::interned(value))),
            }
        })
    }
}

impl Unit {
    /// Whether the next rows of each table are those after its last, as [`Unit::stamp`] takes them to be.
    #[inline(always)]
    pub(crate) fn can_stamp(&self) -> bool {
        let is_dense = self.ops.keys.is_dense() & self.values.keys.is_dense() & self.attrs.keys.is_dense();
        is_dense & (self.pools.labels.len() < Held::MOST_LABEL_BYTES)
    }

    /// Makes the op that `stamps` start with, at the end of `block`. It stands at `offset` in the text.
    #[inline(always)]
    pub(crate) fn stamp(&mut self, stamps: &[Stamp], picks: &Picks, offset: usize, block: BlockId) -> Op<'_> {
        let (op, Stamp { kind, form, .. }) = (self.ops.keys.extend(1), stamps[0]);
        let (first_use, first_result, mut first_attr) = (self.uses.values.len(), self.pools.results.len(), None);
        for stamp in stamps {
            let count = stamp.operand_count.into();
            push_first(&mut self.uses.values, &stamp.picks.map(|pick| picks[usize::from(pick) % picks.len()]), count);
            push_first(&mut self.uses.groups, &stamp.groups, count);

            let (count, row) = (stamp.result_count.into(), self.values.keys.len());
            self.values.keys.extend(count);
            push_first(&mut self.values.types, &stamp.results, count);
            push_first(&mut self.values.defs, &[Definer::Op(op).pack(); 2], count);
            push_first(&mut self.pools.results, &[row, row + 1].map(|row| self.values.keys.first_key(row)), count);

            let (count, row) = (stamp.attr_count.into(), self.attrs.keys.len());
            self.attrs.keys.extend(count);
            push_first(&mut self.attrs.entries, &stamp.attrs, count);
            let [second, third, fourth] = [1, 2, 3].map(|step| Link::before(row + step));
            push_first(&mut self.attrs.next, &[first_attr, second, third, fourth], count);
            first_attr = if count > 0 { Link::before(row + count) } else { first_attr };
            if stamp.is_last {
                break;
            }
        }
        let operands = Span::new(first_use, self.uses.values.len() - first_use);
        let results = Span::new(first_result, self.pools.results.len() - first_result);
        let place = self.place_at_end(op, block);
        push(&mut self.ops.kinds, kind);
        push(&mut self.ops.places, place);
        push(
            &mut self.ops.holdings,
            Holdings { operands, results, first_attr, nested: 0, form: Some(form), next: None },
        );
        push(&mut self.ops.offsets, offset as u32);
        self.note_place(op);
        if let Some(lists) = self.use_lists.get_mut() {
            lists.catch_up(self.values.types.len(), &self.uses.values, op);
        }
        self.linked_op(op)
    }

    /// Gives the op that was stamped last the first `len` of `bytes` as a label, counted back from its last. They must
    /// be printable ASCII that needs no escapes.
    #[inline(always)]
    pub(crate) fn set_label(&mut self, from_last: usize, bytes: &[u8], len: u8) {
        let (row, labels) = (self.attrs.entries.len() - 1 - from_last, &mut self.pools.labels);
        self.attrs.entries[row].1 = Held::label(labels.len());
        labels.push(len);
        push_bytes::<64>(labels, bytes, len.into());
    }
}
