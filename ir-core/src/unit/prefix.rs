//! Keeping the first ops of one unit, to start others with.

use super::keys::Link;
use super::tables::Place;
use super::{BlockId, Op, Unit, ValueId, row_of};

/// A copy of ops that were [stamped](Unit::stamp) into an empty unit, and use only each other's results.
pub(crate) struct Prefix {
    unit: Unit,
    /// The row of their first result. Arguments come before it.
    first_value: usize,
    /// For each op, how many rows of attributes and bytes of labels there are up to it.
    ends: Vec<(usize, usize)>,
}

impl Prefix {
    /// Takes as many as it can of the ops of `unit`, all of which must have been stamped into one block.
    pub(crate) fn of(unit: &Unit) -> Self {
        let first_value = unit.value_rows() - unit.pools.results.len();
        let (mut ends, mut end) = (Vec::new(), (0, 0));
        for op in (0..unit.op_rows()).map(|row| unit.linked_op(Link::at(row))) {
            if op.loc().written.is_some() || op.operands().iter().any(|&value| row_of(value) < first_value) {
                break;
            }
            for (_, held) in op.held_rows() {
                end = (end.0 + 1, end.1 + unit.held_label(held).map_or(0, |text| 1 + text.len()));
            }
            ends.push(end);
        }
        Self { unit: unit.clone(), first_value, ends }
    }

    pub(crate) fn ops(&self) -> impl Iterator<Item = Op<'_>> {
        (0..self.ends.len()).map(|row| self.unit.linked_op(Link::at(row)))
    }
}

impl Unit {
    /// Whether the unit has had no op yet, and can take those of a [`Prefix`].
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.op_rows() == 0 && self.can_stamp() && self.use_lists.get().is_none() && self.sequence.get().is_none()
    }

    /// Puts the first `count` ops of `prefix`, at least one, into `block` of a blank unit, and returns their results. They
    /// stand `shift` bytes further on in the text, with wrapping.
    pub(crate) fn start_with(&mut self, prefix: &Prefix, count: usize, block: BlockId, shift: u32) -> &[ValueId] {
        debug_assert!(self.is_blank());
        let (from, (attrs, labels), last) = (&prefix.unit, prefix.ends[count - 1], count - 1);
        let holdings = from.ops.holdings[last];
        let (uses, results) = (holdings.operands.range().end, holdings.results.range().end);

        let (first_value, block) = (self.value_rows(), self.blocks.keys.link(block));
        let values = prefix.first_value..prefix.first_value + results;
        self.values.keys.extend(results);
        self.values.types.extend_from_slice(&from.values.types[values.clone()]);
        self.values.defs.extend_from_slice(&from.values.defs[values]);
        let value = |position| self.values.keys.first_key(first_value + position);
        self.pools.results.extend((0..results).map(value));
        self.uses.values.extend(from.uses.values[..uses].iter().map(|&used| value(row_of(used) - prefix.first_value)));
        self.uses.groups.extend_from_slice(&from.uses.groups[..uses]);

        self.attrs.keys.extend(attrs);
        self.attrs.entries.extend_from_slice(&from.attrs.entries[..attrs]);
        self.attrs.next.extend_from_slice(&from.attrs.next[..attrs]);
        self.pools.labels.extend_from_slice(&from.pools.labels[..labels]);

        self.ops.keys.extend(count);
        self.ops.kinds.extend_from_slice(&from.ops.kinds[..count]);
        self.ops.places.extend((0..count).map(|row| Place { block: Some(block), previous: Link::before(row) }));
        self.ops.holdings.extend_from_slice(&from.ops.holdings[..count]);
        self.ops.holdings[last].next = None;
        self.ops.offsets.extend(from.ops.offsets[..count].iter().map(|offset| offset.wrapping_add(shift)));
        self.blocks.ends[block.row()] = Some((Link::at(0), Link::at(last)));
        &self.pools.results
    }
}
