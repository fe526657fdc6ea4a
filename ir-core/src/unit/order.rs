//! The order of ops in a block.

use super::keys::Link;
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

    #[inline]
    fn order(&self, op: OpId) -> u64 {
        self.ops.orders[self.ops.keys.row(op)]
    }

    #[inline]
    fn set_order(&mut self, op: OpId, order: u64) {
        self.ops.orders[self.ops.keys.row(op)] = order;
    }

    /// The ops before and after `op`.
    #[inline]
    fn neighbours(&self, op: OpId) -> (Option<OpId>, Option<OpId>) {
        (self.op(op).previous().map(Op::id), self.op(op).next().map(Op::id))
    }

    /// Whether `first` comes before `second`, which must be in the same block. Takes constant time.
    #[inline]
    pub fn is_before(&self, first: OpId, second: OpId) -> bool {
        debug_assert_eq!(self.op(first).block(), self.op(second).block());
        self.order(first) < self.order(second)
    }

    /// The block of a point, and the ops on either side of it.
    #[inline]
    pub(crate) fn around(&self, point: Point) -> (BlockId, Option<OpId>, Option<OpId>) {
        let block_of = |op| self.op(op).block().expect("nothing can stand beside a detached op");
        let ends = |block| self.blocks.ends[self.blocks.keys.row(block)];
        match point {
            Point::Before(op) => (block_of(op), self.neighbours(op).0, Some(op)),
            Point::After(op) => (block_of(op), Some(op), self.neighbours(op).1),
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
        let (Some(block), (previous, next)) = (self.op(op).block(), self.neighbours(op)) else { return };
        *self.place_mut(op) = Place::default();
        if let Some(previous) = previous {
            self.place_mut(previous).next = next.map(Link::to);
        }
        if let Some(next) = next {
            self.place_mut(next).previous = previous.map(Link::to);
        }
        let ends = &mut self.blocks.ends[self.blocks.keys.row(block)];
        *ends = ends.and_then(|(first, last)| {
            (if first == op { next } else { Some(first) }).zip(if last == op { previous } else { Some(last) })
        });
        self.revision += 1;
    }

    /// Puts a detached op at the end of a block; the common case of [`Unit::attach`].
    #[inline(always)]
    pub(crate) fn append(&mut self, op: OpId, block: BlockId) {
        let ends = &mut self.blocks.ends[self.blocks.keys.row(block)];
        let previous = ends.replace((ends.map_or(op, |(first, _)| first), op)).map(|(_, last)| last);
        let low = previous.map_or(0, |previous| {
            self.place_mut(previous).next = Some(Link::to(op));
            self.order(previous)
        });
        *self.place_mut(op) = Place { block: Some(Link::to(block)), previous: previous.map(Link::to), next: None };
        self.set_order(op, low + APPEND_GAP);
    }

    pub(super) fn attach(&mut self, op: OpId, point: Point) {
        self.note_edit(op);
        let (block, previous, next) = self.around(point);
        let Some(next) = next else { return self.append(op, block) };
        *self.place_mut(op) =
            Place { block: Some(Link::to(block)), previous: previous.map(Link::to), next: Some(Link::to(next)) };
        self.place_mut(next).previous = Some(Link::to(op));
        match previous {
            Some(previous) => self.place_mut(previous).next = Some(Link::to(op)),
            None => self.blocks.ends[self.blocks.keys.row(block)].iter_mut().for_each(|(first, _)| *first = op),
        }
        let low = previous.map_or(0, |previous| self.order(previous));
        match ((self.order(next) - low) / 2).min(INSERT_GAP) {
            0 => self.spread_from(op, low),
            gap => self.set_order(op, low + gap),
        }
    }

    /// Renumbers the shortest run from `first` whose range exceeds the square of its length, which keeps insertion
    /// logarithmic on average (Dietz and Sleator's order maintenance).
    #[cold]
    fn spread_from(&mut self, first: OpId, low: u64) {
        let (mut count, mut end) = (1, self.neighbours(first).1);
        while let Some(op) = end.filter(|&op| self.order(op) - low <= (count + 1) * (count + 1)) {
            (count, end) = (count + 1, self.neighbours(op).1);
        }
        let gap = end.map_or(APPEND_GAP, |end| (self.order(end) - low) / (count + 1));
        let (mut next, mut order) = (Some(first), low);
        while let Some(op) = next.filter(|_| next != end) {
            order += gap;
            self.set_order(op, order);
            next = self.neighbours(op).1;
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
        self.ends = self.unit.op(first).next().filter(|_| first != last).map(|next| (next.id(), last));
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
        self.ends = self.unit.op(last).previous().filter(|_| first != last).map(|previous| (first, previous.id()));
        Some(self.unit.op(last))
    }
}
