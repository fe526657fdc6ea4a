//! The tables of one top-level op. Only this module touches their columns.

mod analyses;
mod attr_rows;
mod blocks;
mod clone;
mod keys;
mod ops;
mod order;
mod tables;
mod values;
mod view;
mod walk;

use std::sync::atomic::{AtomicU32, Ordering};

pub use analyses::Analysis;
pub use clone::Mapping;
pub(crate) use keys::row_of;
pub(crate) use ops::Parts;
pub use order::Point;
pub(crate) use tables::AttrKey;
pub use tables::{BlockId, Def, OpId, RegionId, ValueId};
pub use values::Use;
pub use view::Op;
pub use walk::Walk;

use crate::Context;
use tables::{AttrTable, BlockTable, OpTable, Pools, RegionTable, UsePool, ValueTable};

/// One top-level op and all that it holds. Top-level ops that share SSA values sit in one unit.
///
/// Ids are valid only in the unit that issued them and until their entity is erased; debug builds check both. Every
/// edit costs what it touches, whatever the size of the unit.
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
    pools: Pools,
    /// Counts edits.
    revision: u64,
    /// A bit for each row of an op that has been made, moved or changed since the unit was read.
    edited_ops: Vec<u64>,
    cache: analyses::Cache,
}

/// The columns of a larger unit would not stay in the cache until they are used.
const MOST_PREFETCHED_OPS: usize = 4096;

fn fresh_salt() -> u32 {
    static UNITS: AtomicU32 = AtomicU32::new(0);
    UNITS.fetch_add(1, Ordering::Relaxed) << 8
}

impl Unit {
    /// An empty unit.
    pub fn new(cx: &Context) -> Self {
        let salt = fresh_salt();
        let mut unit = Self {
            cx: cx.clone(),
            top: BlockId::default(),
            ops: OpTable::new(salt),
            values: ValueTable::new(salt),
            attrs: AttrTable::new(salt),
            blocks: BlockTable::new(salt),
            regions: RegionTable::new(salt),
            uses: UsePool::new(salt),
            pools: Pools::new(salt),
            revision: 0,
            edited_ops: Vec::new(),
            cache: analyses::Cache::default(),
        };
        unit.top = unit.new_block();
        unit
    }

    /// Moves what was read into tables of the exact size, and keeps the capacity here for the next unit.
    pub(crate) fn take_exact(&mut self) -> Self {
        let salt = fresh_salt();
        let exact = Self {
            cx: self.cx.clone(),
            top: self.top,
            ops: self.ops.take_exact(salt),
            values: self.values.take_exact(salt),
            attrs: self.attrs.take_exact(salt),
            blocks: self.blocks.take_exact(salt),
            regions: self.regions.take_exact(salt),
            uses: self.uses.take_exact(salt),
            pools: self.pools.take_exact(salt),
            revision: 0,
            edited_ops: Vec::new(),
            cache: analyses::Cache::default(),
        };
        self.edited_ops.clear();
        self.top = self.new_block();
        exact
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

    /// A number that changes with every edit. It is zero while the unit is as it was read.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Brings the columns that a walk reads into the cache. They are too short for the processor to see each coming,
    /// and a walk would wait for one line at a time, where these loads overlap.
    pub(crate) fn prefetch(&self) {
        fn touch<T: Copy>(column: &[T]) {
            const LINE_BYTES: usize = 64;
            column.iter().step_by(LINE_BYTES / size_of::<T>()).for_each(|&entry| _ = std::hint::black_box(entry));
        }
        if self.op_count() <= MOST_PREFETCHED_OPS {
            let (ops, values, attrs, uses) = (&self.ops, &self.values, &self.attrs, &self.uses);
            touch(&ops.kinds);
            touch(&ops.places);
            touch(&ops.operands);
            touch(&ops.results);
            touch(&ops.first_attrs);
            touch(&ops.nested);
            touch(&values.types);
            touch(&attrs.names);
            touch(&attrs.values);
            touch(&attrs.next);
            touch(&uses.values);
            touch(&uses.groups);
            touch(&self.pools.results);
        }
    }

    fn note_edit(&mut self, op: OpId) {
        let row = self.ops.keys.row(op);
        self.edited_ops.resize(self.edited_ops.len().max(row / 64 + 1), 0);
        self.edited_ops[row / 64] |= 1 << (row % 64);
        self.revision += 1;
    }

    /// Whether `op` has been made, moved or changed since the unit was read.
    #[inline]
    pub(crate) fn is_edited(&self, op: OpId) -> bool {
        let row = self.ops.keys.row(op);
        self.edited_ops.get(row / 64).is_some_and(|bits| bits >> (row % 64) & 1 != 0)
    }

    /// The ops of which [`Unit::is_edited`] holds, in no particular order.
    pub(crate) fn edited_ops(&self) -> impl Iterator<Item = Op<'_>> {
        let words = self.edited_ops.iter().enumerate().filter(|&(_, &bits)| bits != 0);
        let rows = words
            .flat_map(|(word, &bits)| (0..64).filter(move |bit| bits >> bit & 1 != 0).map(move |bit| word * 64 + bit));
        rows.filter_map(|row| self.ops.keys.live_key(row)).map(|op| self.op(op))
    }

    /// One more than the greatest row of any value.
    pub(crate) fn value_rows(&self) -> usize {
        self.values.types.len()
    }

    /// One more than the greatest row of any block.
    pub(crate) fn block_rows(&self) -> usize {
        self.blocks.ends.len()
    }
}
