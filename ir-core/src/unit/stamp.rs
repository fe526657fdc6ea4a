//! Making an op from parts that are known to be complete, for the reader's repeated lines.

use smallvec::SmallVec;

use super::tables::{AttrKey, Held};
use super::{BlockId, Op, Unit, ValueId};
use crate::text::recall::Form;
use crate::{Attr, OpKind, Type};

/// The parts of an op with no regions or successors.
pub(crate) struct Stamp {
    pub(crate) kind: OpKind,
    pub(crate) form: Form,
    /// Each is its group, and its position among the values of the line.
    pub(crate) operands: SmallVec<[(u8, u8); 8]>,
    pub(crate) results: SmallVec<[Type; 4]>,
    /// Those that are labels come last, in the order of the text.
    pub(crate) attrs: SmallVec<[(AttrKey, Attr); 4]>,
}

impl Unit {
    /// Whether the pool of labels has room for those of another op.
    #[inline]
    pub(crate) fn can_stamp(&self) -> bool {
        self.pools.labels.len() < Held::MOST_LABEL_BYTES
    }

    /// Makes an op at the end of `block`, which stands at `offset` in the text. Each of `labels` must be printable
    /// ASCII that needs no escapes, and at most 255 bytes long.
    #[inline]
    pub(crate) fn stamp<'l>(
        &mut self,
        stamp: &Stamp,
        values: &[ValueId],
        labels: impl ExactSizeIterator<Item = &'l [u8]>,
        offset: usize,
        block: BlockId,
    ) -> Op<'_> {
        let operands = stamp.operands.iter().map(|&(group, position)| (group, values[usize::from(position)]));
        let op = self.new_op_row(stamp.kind, operands, stamp.results.iter().copied(), &stamp.attrs, offset as u32);
        self.ops.holdings[op.row()].form = Some(stamp.form);
        let first_label = self.attrs.entries.len() - labels.len();
        for ((_, held), label) in self.attrs.entries[first_label..].iter_mut().zip(labels) {
            *held = Held::label(self.pools.labels.len());
            self.pools.labels.push(label.len() as u8);
            self.pools.labels.extend_from_slice(label);
        }
        self.append(self.ops.keys.key(op), block);
        self.linked_op(op)
    }
}
