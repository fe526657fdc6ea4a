//! Keeping the first ops of one unit, to start others with.

use super::keys::Link;
use super::tables::Place;
use super::{BlockId, Op, OpId, Unit, ValueId, row_of};
use crate::form::Form;

/// A copy of ops that were [stamped](Unit::stamp) into an empty unit, and use only each other's results.
pub(crate) struct Prefix {
    unit: Unit,
    /// Stands for all of them, labels included.
    source: Form,
    /// The row of their first result. Arguments come before it.
    first_value: usize,
    /// For each op, how many rows of attributes and bytes of labels there are up to it.
    ends: Vec<(usize, usize)>,
}

/// The ops of a [`Prefix`] that a unit started with, as far as no edit has touched them or come between them. They have
/// the first rows, and are the first of their block.
#[derive(Clone, Copy)]
pub(super) struct Copied {
    source: Form,
    ops: u32,
    /// How many results were copied. An edit does not lower this.
    results: u32,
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
        Self { unit: unit.clone(), source: unit.cx.new_form(), first_value, ends }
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
        self.copied = Some(Copied { source: prefix.source, ops: count as u32, results: results as u32 });
        &self.pools.results
    }

    /// If `block` starts with ops that are still as they were copied: a number for their source, and how many they are.
    #[inline(always)]
    pub(crate) fn copied_ops(&self, block: BlockId) -> Option<(Form, usize)> {
        let (copied, (first, _)) = (self.copied?, self.blocks.ends[self.blocks.keys.row(block)]?);
        (first.row() == 0 && copied.ops > 0).then_some((copied.source, copied.ops as usize))
    }

    /// The results of those ops, and perhaps some others after them.
    pub(crate) fn copied_results(&self) -> &[ValueId] {
        &self.pools.results[..self.copied.map_or(0, |copied| copied.results as usize)]
    }

    /// To be called when `op` changes, leaves its place, or gets another op before it.
    #[inline(always)]
    pub(super) fn end_copied_at(&mut self, op: Link<OpId>) {
        if let Some(copied) = &mut self.copied {
            copied.ops = copied.ops.min(op.row() as u32);
        }
    }
}
