//! The order of ops in a block.

use super::keys::Link;
use super::tables::Place;
use super::{BlockId, Op, OpId, Unit};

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

type OpLink = Link<OpId>;

impl Unit {
    #[inline]
    fn place_mut(&mut self, op: OpLink) -> &mut Place {
        &mut self.ops.places[op.row()]
    }

    /// The ops of a block, in order.
    #[inline]
    pub fn ops(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Op<'_>> + Clone {
        let (next, last) = self.blocks.ends[self.blocks.keys.row(block)].unzip();
        BlockOps { unit: self, next, last, stop: None }
    }

    /// The block of a point, and the ops on either side of it.
    #[inline]
    pub(crate) fn around(&self, point: Point) -> (BlockId, Option<OpId>, Option<OpId>) {
        let block_of = |op| self.op(op).block().expect("nothing can stand beside a detached op");
        match point {
            Point::Before(op) => (block_of(op), self.op(op).previous().map(Op::id), Some(op)),
            Point::After(op) => (block_of(op), Some(op), self.op(op).next().map(Op::id)),
            Point::Start(block) => (block, None, self.ops(block).next().map(Op::id)),
            Point::End(block) => (block, self.ops(block).next_back().map(Op::id), None),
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
            self.move_op(self.ops.keys.key(first), next.map_or(Point::End(target), Point::Before));
        }
    }

    /// Takes `op` out of its block. It keeps its operands and uses, and must be moved or erased later.
    pub fn detach(&mut self, op: OpId) {
        self.doubt_dominance();
        self.unlink(op);
    }

    pub(super) fn unlink(&mut self, op: OpId) {
        let op = self.ops.keys.link(op);
        let Place { block: Some(block), previous } = std::mem::take(self.place_mut(op)) else { return };
        let next = self.ops.holdings[op.row()].next.take();
        if let Some(previous) = previous {
            self.ops.holdings[previous.row()].next = next;
        }
        if let Some(next) = next {
            self.place_mut(next).previous = previous;
        }
        let ends = &mut self.blocks.ends[block.row()];
        *ends = ends.and_then(|(first, last)| {
            (if first == op { next } else { Some(first) }).zip(if last == op { previous } else { Some(last) })
        });
        self.revision += 1;
    }

    /// Puts a detached op at the end of a block; the common case of [`Unit::attach`].
    #[inline]
    pub(crate) fn append(&mut self, op: OpId, block: BlockId) {
        let (op, block) = (self.ops.keys.link(op), self.blocks.keys.link(block));
        let previous = match &mut self.blocks.ends[block.row()] {
            Some((_, last)) => Some(std::mem::replace(last, op)),
            empty => empty.replace((op, op)).and(None),
        };
        if let Some(previous) = previous {
            self.ops.holdings[previous.row()].next = Some(op);
        }
        *self.place_mut(op) = Place { block: Some(block), previous };
        self.note_place(op);
    }

    /// To be called when an op has been given a place.
    #[inline]
    fn note_place(&mut self, op: OpLink) {
        if let Some(sequence) = self.sequence.get_mut() {
            sequence.insert(&self.ops, op);
        }
    }

    pub(super) fn attach(&mut self, op: OpId, point: Point) {
        self.note_edit(self.ops.keys.link(op));
        let (block, previous, next) = self.around(point);
        let link = |op| self.ops.keys.link(op);
        let Some(next) = next.map(link) else { return self.append(op, block) };
        let (op, block, previous) = (link(op), self.blocks.keys.link(block), previous.map(link));
        *self.place_mut(op) = Place { block: Some(block), previous };
        self.ops.holdings[op.row()].next = Some(next);
        self.place_mut(next).previous = Some(op);
        match previous {
            Some(previous) => self.ops.holdings[previous.row()].next = Some(op),
            None => self.blocks.ends[block.row()].iter_mut().for_each(|(first, _)| *first = op),
        }
        self.note_place(op);
    }
}

#[derive(Clone)]
struct BlockOps<'a> {
    unit: &'a Unit,
    next: Option<OpLink>,
    last: Option<OpLink>,
    /// The op after `last`. A walk that only goes forwards never has one, so its loop is just a chain of links.
    stop: Option<OpLink>,
}

impl<'a> Iterator for BlockOps<'a> {
    type Item = Op<'a>;

    #[inline]
    fn next(&mut self) -> Option<Op<'a>> {
        let op = self.next.filter(|_| self.next != self.stop)?;
        self.next = self.unit.ops.holdings[op.row()].next;
        Some(self.unit.linked_op(op))
    }

    fn last(mut self) -> Option<Op<'a>> {
        self.next_back()
    }
}

impl DoubleEndedIterator for BlockOps<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let op = self.last.filter(|_| self.next != self.stop)?;
        (self.last, self.stop) = (self.unit.ops.places[op.row()].previous, Some(op));
        Some(self.unit.linked_op(op))
    }
}
