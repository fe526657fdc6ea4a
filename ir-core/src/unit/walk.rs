//! Visiting ops without recursion.

use super::keys::Link;
use super::{BlockId, Op, OpId, RegionId, Unit};
use crate::OpKind;
use crate::schema::View;

/// An iterator over ops that gives each op before those that it holds.
pub struct Walk<'a> {
    unit: &'a Unit,
    /// Where the walk goes on when the current block ends, innermost last.
    pending: smallvec::SmallVec<[Resume<'a>; 16]>,
    next: Option<Op<'a>>,
    /// The regions of the op that was given last, if they are still to be entered.
    unentered: &'a [RegionId],
    /// Whether the next op's siblings lie outside the walk.
    alone: bool,
}

enum Resume<'a> {
    Op(Op<'a>),
    /// This block and the later ones of its region.
    Blocks(BlockId),
}

impl<'a> Walk<'a> {
    fn new(unit: &'a Unit, next: Option<Op<'a>>, blocks: Option<BlockId>) -> Self {
        Self {
            unit,
            pending: blocks.map(Resume::Blocks).into_iter().collect(),
            next,
            unentered: &[],
            alone: next.is_some(),
        }
    }

    /// Leaves out what the op that was given last holds.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.unentered = &[];
    }

    fn enter(&mut self, regions: &[RegionId]) {
        self.pending.extend(self.next.take().map(Resume::Op));
        self.pending
            .extend(regions.iter().rev().filter_map(|&region| self.unit.entry_block(region)).map(Resume::Blocks));
    }

    fn resume(&mut self) -> Option<Op<'a>> {
        loop {
            match self.pending.pop()? {
                Resume::Op(op) => return Some(op),
                Resume::Blocks(block) => {
                    self.pending.extend(self.unit.next_block(block).map(Resume::Blocks));
                    if let Some(first) = self.unit.ops(block).next() {
                        return Some(first);
                    }
                }
            }
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Op<'a>;

    fn next(&mut self) -> Option<Op<'a>> {
        if !self.unentered.is_empty() {
            let regions = std::mem::take(&mut self.unentered);
            self.enter(regions);
        }
        let op = self.next.or_else(|| self.resume())?;
        self.next = if std::mem::take(&mut self.alone) { None } else { op.next() };
        self.unentered = op.regions();
        Some(op)
    }
}

impl Unit {
    /// Every op, in the order of the text.
    pub fn walk(&self) -> Walk<'_> {
        Walk::new(self, None, Some(self.top))
    }

    /// Every op in a region, at any depth.
    pub fn walk_region(&self, region: RegionId) -> Walk<'_> {
        Walk::new(self, None, self.entry_block(region))
    }

    /// Whether the unit holds an op of the kind or family `V`, placed or detached. This scans one column, much faster
    /// than a walk.
    pub fn may_hold<'a, V: View<'a>>(&'a self) -> bool {
        // A fold has no early exit, so it needs no branch for each op.
        let holds = |kinds: &[OpKind]| kinds.iter().fold(false, |found, kind| found | kind.is_among(V::DEFS));
        self.ops.kinds.chunks(64).any(holds)
    }

    /// The ops of the kind or family `V`, in no particular order. Like [`Unit::may_hold`], this needs no walk.
    pub fn scan<'a, V: View<'a>>(&'a self) -> impl Iterator<Item = V> {
        let rows = self.ops.kinds.iter().enumerate().filter(|(_, kind)| kind.is_among(V::DEFS));
        rows.map(|(row, _)| self.linked_op(Link::at(row))).map(V::wrap)
    }

    /// The ids of the ops of the kind or family `V`, in the order of the text, for a loop that edits the unit.
    pub fn find_all<'a, V: View<'a>>(&'a self) -> Vec<OpId> {
        if self.may_hold::<V>() { self.walk().filter(|op| op.is::<V>()).map(Op::id).collect() } else { Vec::new() }
    }
}

impl<'a> Op<'a> {
    /// This op, then every op that it holds at any depth.
    pub fn walk(self) -> Walk<'a> {
        Walk::new(self.unit(), Some(self), None)
    }
}
