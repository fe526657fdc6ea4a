//! Numbers that grow along each block, with gaps for insertions, which tell in constant time which op comes first.
//!
//! Most units are never asked. So the numbers are made when one first is, and only from then on kept up to date.

use super::keys::Link;
use super::tables::OpTable;
use super::{OpId, Unit};

/// The gap between appended ops. It leaves room for 2^31 of them, and for 2^20 insertions in a row in each gap.
const APPEND_GAP: u64 = 1 << 32;
const INSERT_GAP: u64 = 1 << 12;

/// By the row of each op.
#[derive(Clone)]
pub(super) struct Sequence(Vec<u64>);

impl Unit {
    /// Whether `first` comes before `second`, which must be in the same block. Takes constant time, once the first call
    /// has numbered the unit's ops.
    #[inline]
    pub fn is_before(&self, first: OpId, second: OpId) -> bool {
        debug_assert_eq!(self.op(first).block(), self.op(second).block());
        let Sequence(numbers) = self.sequence.get_or_init(|| Sequence::of(self));
        numbers[self.ops.keys.row(first)] < numbers[self.ops.keys.row(second)]
    }
}

impl Sequence {
    fn of(unit: &Unit) -> Self {
        let mut numbers = vec![0; unit.op_rows()];
        for &(first, _) in unit.blocks.ends.iter().flatten() {
            let ops = std::iter::successors(Some(first), |op| unit.ops.holdings[op.row()].next);
            ops.zip(1..).for_each(|(op, position)| numbers[op.row()] = position * APPEND_GAP);
        }
        Self(numbers)
    }

    /// Numbers an op that has just been put in its block.
    #[inline(never)]
    pub(super) fn insert(&mut self, ops: &OpTable, op: Link<OpId>) {
        self.0.resize(ops.kinds.len(), 0);
        let low = ops.places[op.row()].previous.map_or(0, |previous| self.0[previous.row()]);
        let room = ops.holdings[op.row()].next.map(|next| self.0[next.row()] - low);
        match room.map_or(APPEND_GAP, |room| (room / 2).min(INSERT_GAP)) {
            0 => self.spread_from(ops, op, low),
            gap => self.0[op.row()] = low + gap,
        }
    }

    /// Renumbers the shortest run from `first` whose range exceeds the square of its length, which keeps insertion
    /// logarithmic on average (Dietz and Sleator's order maintenance).
    #[cold]
    fn spread_from(&mut self, ops: &OpTable, first: Link<OpId>, low: u64) {
        let next = |op: &Link<OpId>| ops.holdings[op.row()].next;
        let (mut count, mut end) = (1, next(&first));
        while let Some(op) = end.filter(|&op| self.0[op.row()] - low <= (count + 1) * (count + 1)) {
            (count, end) = (count + 1, next(&op));
        }
        let gap = end.map_or(APPEND_GAP, |end| (self.0[end.row()] - low) / (count + 1));
        for (op, position) in std::iter::successors(Some(first), next).zip(1..=count) {
            self.0[op.row()] = low + position * gap;
        }
    }
}
