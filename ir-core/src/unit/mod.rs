//! The tables of one top-level op. Only this module touches their columns.
//!
//! Ops, values, attributes, blocks and regions each have a table: a [`SlotMap`](slotmap::SlotMap) from keys to rows,
//! and a `Vec` for each column. Rows are only ever added, so erasing frees a key and leaves its row unused. Inside this
//! module rows refer to each other directly; all other code holds keys, and keeps side tables in `SecondaryMap`s.
//!
//! Every edit counts in the unit's revision, which ends the life of its cached analyses, and marks the op for the
//! verifier. Use lists and sequence numbers are made when first asked for, and kept up to date from then on.

mod analyses;
mod attr_rows;
mod blocks;
mod clone;
mod keys;
mod ops;
mod order;
mod sequence;
mod side_tables;
mod stamp;
mod tables;
mod use_lists;
mod values;
mod view;
mod walk;

use std::sync::OnceLock;

pub use analyses::Analysis;
pub use clone::Mapping;
pub use order::Point;
pub use side_tables::{IdSet, SparseMap};
pub(crate) use stamp::Stamp;
pub(crate) use tables::AttrKey;
pub use tables::{BlockId, Def, OpId, RegionId, ValueId};
pub use values::Use;
pub use view::Op;
pub use walk::Walk;

use crate::Context;
use keys::Link;
use sequence::Sequence;
use tables::{AttrTable, BlockTable, OpTable, Pools, RegionTable, UsePool, ValueTable};
use use_lists::UseLists;

/// One top-level op and all that it holds. Top-level ops that share SSA values sit in one unit.
///
/// An id means something only to the unit that issued it: those of different units can be equal. Using the id of what
/// was erased panics. Every edit costs what it touches, whatever the size of the unit.
#[derive(Clone)]
pub struct Unit {
    cx: Context,
    /// The block of the top-level ops, which belongs to no region.
    top: BlockId,
    ops: OpTable,
    values: ValueTable,
    attrs: AttrTable,
    blocks: BlockTable,
    regions: RegionTable,
    uses: UsePool,
    use_lists: OnceLock<UseLists>,
    sequence: OnceLock<Sequence>,
    pools: Pools,
    /// Counts edits.
    revision: u64,
    /// A bit for each row of an op that has been made, moved or changed since the unit was read.
    edited_ops: Vec<u64>,
    /// Whether any op but those may use a value that it cannot see.
    doubts_dominance: bool,
    /// The length of the text that it was read from, if any.
    text_len: u32,
    cache: analyses::Cache,
}

const LEAST_BYTES_PER_OP: usize = 64;

impl Unit {
    /// An empty unit.
    pub fn new(cx: &Context) -> Self {
        let mut unit = Self {
            cx: cx.clone(),
            top: BlockId::default(),
            ops: OpTable::default(),
            values: ValueTable::default(),
            attrs: AttrTable::default(),
            blocks: BlockTable::default(),
            regions: RegionTable::default(),
            uses: UsePool::default(),
            use_lists: OnceLock::new(),
            sequence: OnceLock::new(),
            pools: Pools::default(),
            revision: 0,
            edited_ops: Vec::new(),
            doubts_dominance: false,
            text_len: 0,
            cache: analyses::Cache::default(),
        };
        unit.top = unit.new_block();
        unit
    }

    /// Moves what was read from `text_len` bytes into tables that fit it, and keeps the capacity here for the next
    /// unit.
    pub(crate) fn take_fitted(&mut self, text_len: usize) -> Self {
        let has_built_uses = self.edited_ops().any(|op| !op.operands().is_empty());
        let fitted = Self {
            cx: self.cx.clone(),
            top: self.top,
            ops: self.ops.take_fitted(),
            values: self.values.take_fitted(),
            attrs: self.attrs.take_fitted(),
            blocks: self.blocks.take_fitted(),
            regions: self.regions.take_fitted(),
            uses: self.uses.take_fitted(),
            use_lists: OnceLock::new(),
            sequence: OnceLock::new(),
            pools: self.pools.take_fitted(),
            revision: 0,
            edited_ops: Vec::new(),
            doubts_dominance: std::mem::take(&mut self.doubts_dominance) || has_built_uses,
            text_len: text_len as u32,
            cache: analyses::Cache::default(),
        };
        self.edited_ops.clear();
        self.use_lists.take();
        self.sequence.take();
        self.top = self.new_block();
        fitted
    }

    /// The context of the unit's module.
    #[inline]
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The block that holds the top-level ops.
    #[inline]
    pub fn top_block(&self) -> BlockId {
        self.top
    }

    /// The top-level ops: one, as a rule.
    pub fn top_ops(&self) -> impl DoubleEndedIterator<Item = Op<'_>> {
        self.ops(self.top)
    }

    /// The number of ops, at any depth.
    #[inline]
    pub fn op_count(&self) -> usize {
        self.ops.keys.len()
    }

    /// A guess at the length of its text.
    pub(crate) fn likely_text_len(&self) -> usize {
        (self.op_count() * LEAST_BYTES_PER_OP).max(self.text_len as usize)
    }

    /// A number that changes with every edit. It is zero while the unit is as it was read.
    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    fn note_edit(&mut self, op: Link<OpId>) {
        let row = op.row();
        if self.edited_ops.len() <= row / 64 {
            self.edited_ops.resize(self.ops.kinds.len().div_ceil(64), 0);
        }
        self.edited_ops[row / 64] |= 1 << (row % 64);
        self.revision += 1;
    }

    /// Notes an edit of what makes up an op's [`Form`](crate::text::recall::Form).
    fn note_new_form(&mut self, op: Link<OpId>) {
        self.ops.holdings[op.row()].form = None;
        self.note_edit(op);
    }

    /// Makes the verifier check the operands of all ops, and not only of those that were edited.
    ///
    /// Names can only be read where they are in scope, which proves that each definition dominates its uses unless one
    /// is used early, a region has several blocks, or an isolated op could see it. Adding and erasing ops keeps that
    /// true of the others; moving ops or blocks may not.
    pub(crate) fn doubt_dominance(&mut self) {
        self.doubts_dominance = true;
    }

    pub(crate) fn doubts_dominance(&self) -> bool {
        self.doubts_dominance
    }

    /// The ops of which [`Op::is_edited`] holds, in no particular order.
    pub(crate) fn edited_ops(&self) -> impl Iterator<Item = Op<'_>> {
        let rows = self.edited_ops.iter().enumerate().flat_map(|(word, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| word * 64 + rest.trailing_zeros() as usize)
        });
        rows.map(|row| self.linked_op(Link::at(row))).filter(|op| self.contains(op.id()))
    }

    /// One more than the greatest row of any op.
    pub(crate) fn op_rows(&self) -> usize {
        self.ops.kinds.len()
    }

    /// One more than the greatest row of any block.
    pub(crate) fn block_rows(&self) -> usize {
        self.blocks.ends.len()
    }

    #[inline]
    pub(crate) fn block_row(&self, block: BlockId) -> usize {
        self.blocks.keys.row(block)
    }

    /// One more than the greatest row of any value.
    pub(crate) fn value_rows(&self) -> usize {
        self.values.types.len()
    }
}
