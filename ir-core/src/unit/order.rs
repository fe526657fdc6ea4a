//! The order of ops in a block.

use super::tables::Place;
use super::{BlockId, Op, OpId, Unit};

/// The gap between appended ops. It leaves room for 2^31 of them, and for 2^20 insertions in a row in each gap.
const APPEND_GAP: u64 = 1 << 32;
const INSERT_GAP: u64 = 1 << 12;

/// A position between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Just before an op.
    Before(OpId),
    /// Just after an op.
    After(OpId),
    /// Before the first op of a block.
    Start(BlockId),
    /// After the last op of a block.
    End(BlockId),
}

impl Unit {
    #[inline]
    pub(super) fn place(&self, op: OpId) -> &Place {
        &self.ops.places[self.ops.keys.row(op)]
    }

    #[inline]
    fn place_mut(&mut self, op: OpId) -> &mut Place {
        &mut self.ops.places[self.ops.keys.row(op)]
    }

    /// The ops of a block, in order.
    #[inline]
    pub fn ops(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Op<'_>> + Clone {
        BlockOps { unit: self, ends: self.blocks.ends[self.blocks.keys.row(block)] }
    }

    /// Whether `first` comes before `second`, which must be in the same block. Takes constant time.
    #[inline]
    pub fn is_before(&self, first: OpId, second: OpId) -> bool {
        debug_assert_eq!(self.place(first).block, self.place(second).block);
        self.place(first).order < self.place(second).order
    }

    /// The block of a point, and the ops on either side of it.
    #[inline]
    pub(crate) fn around(&self, point: Point) -> (BlockId, Option<OpId>, Option<OpId>) {
        let block_of = |op| self.place(op).block.expect("nothing can stand beside a detached op");
        let ends = |block| self.blocks.ends[self.blocks.keys.row(block)];
        match point {
            Point::Before(op) => (block_of(op), self.place(op).previous, Some(op)),
            Point::After(op) => (block_of(op), Some(op), self.place(op).next),
            Point::Start(block) => (block, None, ends(block).map(|(first, _)| first)),
            Point::End(block) => (block, ends(block).map(|(_, last)| last), None),
        }
    }

    /// Moves `op`, which may be detached, to `point`.
    pub fn move_op(&mut self, op: OpId, point: Point) {
        if point != Point::Before(op) && point != Point::After(op) {
            self.detach(op);
            self.attach(op, point);
        }
    }

    /// Moves all ops of `block`, in order, to a `point` in another block.
    pub fn move_ops(&mut self, block: BlockId, point: Point) {
        let (target, _, next) = self.around(point);
        assert_ne!(block, target, "a block cannot be moved into itself");
        while let Some((first, _)) = self.blocks.ends[self.blocks.keys.row(block)] {
            self.move_op(first, next.map_or(Point::End(target), Point::Before));
        }
    }

    /// Takes `op` out of its block. It keeps its operands and uses, and must be moved or erased later.
    pub fn detach(&mut self, op: OpId) {
        let Place { block: Some(block), previous, next, .. } = std::mem::take(self.place_mut(op)) else { return };
        if let Some(previous) = previous {
            self.place_mut(previous).next = next;
        }
        if let Some(next) = next {
            self.place_mut(next).previous = previous;
        }
        let ends = &mut self.blocks.ends[self.blocks.keys.row(block)];
        *ends = ends.and_then(|(first, last)| {
            (if first == op { next } else { Some(first) }).zip(if last == op { previous } else { Some(last) })
        });
        self.revision += 1;
    }

    /// Puts a detached op at the end of a block; the common case of [`Unit::attach`].
    #[inline]
    pub(crate) fn append(&mut self, op: OpId, block: BlockId) {
        let ends = &mut self.blocks.ends[self.blocks.keys.row(block)];
        let previous = ends.replace((ends.map_or(op, |(first, _)| first), op)).map(|(_, last)| last);
        let low = previous.map_or(0, |previous| {
            let place = self.place_mut(previous);
            place.next = Some(op);
            place.order
        });
        *self.place_mut(op) = Place { block: Some(block), previous, next: None, order: low + APPEND_GAP };
        self.revision += 1;
    }

    pub(super) fn attach(&mut self, op: OpId, point: Point) {
        let (block, previous, next) = self.around(point);
        let Some(next) = next else { return self.append(op, block) };
        let low = previous.map_or(0, |previous| self.place(previous).order);
        let gap = ((self.place(next).order - low) / 2).min(INSERT_GAP);
        *self.place_mut(op) = Place { block: Some(block), previous, next: Some(next), order: low + gap };
        self.place_mut(next).previous = Some(op);
        match previous {
            Some(previous) => self.place_mut(previous).next = Some(op),
            None => self.blocks.ends[self.blocks.keys.row(block)].iter_mut().for_each(|(first, _)| *first = op),
        }
        if gap == 0 {
            self.spread_from(op, low);
        }
        self.revision += 1;
    }

    /// Renumbers the shortest run from `first` whose range exceeds the square of its length, which keeps insertion
    /// logarithmic on average (Dietz and Sleator's order maintenance).
    #[cold]
    fn spread_from(&mut self, first: OpId, low: u64) {
        let (mut count, mut end) = (1, self.place(first).next);
        while let Some(op) = end.filter(|&op| self.place(op).order - low <= (count + 1) * (count + 1)) {
            (count, end) = (count + 1, self.place(op).next);
        }
        let gap = end.map_or(APPEND_GAP, |end| (self.place(end).order - low) / (count + 1));
        let (mut next, mut order) = (Some(first), low);
        while let Some(op) = next.filter(|_| next != end) {
            order += gap;
            self.place_mut(op).order = order;
            next = self.place(op).next;
        }
    }
}

#[derive(Clone)]
struct BlockOps<'a> {
    unit: &'a Unit,
    ends: Option<(OpId, OpId)>,
}

impl<'a> Iterator for BlockOps<'a> {
    type Item = Op<'a>;

    #[inline]
    fn next(&mut self) -> Option<Op<'a>> {
        let (first, last) = self.ends?;
        self.ends = self.unit.place(first).next.filter(|_| first != last).map(|next| (next, last));
        Some(self.unit.op(first))
    }

    fn last(mut self) -> Option<Op<'a>> {
        self.next_back()
    }
}

impl DoubleEndedIterator for BlockOps<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let (first, last) = self.ends?;
        self.ends = self.unit.place(last).previous.filter(|_| first != last).map(|previous| (first, previous));
        Some(self.unit.op(last))
    }
}
