//! Visiting ops without recursion.

use super::{BlockId, Op, OpId, RegionId, Unit};
use crate::schema::View;

/// An iterator over ops that gives each op before those that it holds.
pub struct Walk<'a> {
    unit: &'a Unit,
    /// Where the walk goes on when the current block ends, innermost last.
    pending: smallvec::SmallVec<[Resume; 16]>,
    next: Option<OpId>,
    /// The op that was given last, if its regions are still to be entered.
    unentered: Option<OpId>,
    /// Whether the next op's siblings lie outside the walk.
    alone: bool,
}

enum Resume {
    Op(OpId),
    /// This block and the later ones of its region.
    Blocks(BlockId),
}

impl<'a> Walk<'a> {
    fn new(unit: &'a Unit, next: Option<OpId>, blocks: Option<BlockId>) -> Self {
        Self {
            unit,
            pending: blocks.map(Resume::Blocks).into_iter().collect(),
            next,
            unentered: None,
            alone: next.is_some(),
        }
    }

    /// Leaves out what the op that was given last holds.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.unentered = None;
    }

    fn enter(&mut self, regions: &[RegionId]) {
        self.pending.extend(self.next.take().map(Resume::Op));
        self.pending
            .extend(regions.iter().rev().filter_map(|&region| self.unit.entry_block(region)).map(Resume::Blocks));
    }

    fn resume(&mut self) -> Option<OpId> {
        loop {
            match self.pending.pop()? {
                Resume::Op(op) => return Some(op),
                Resume::Blocks(block) => {
                    self.pending.extend(self.unit.next_block(block).map(Resume::Blocks));
                    if let Some(first) = self.unit.ops(block).next() {
                        return Some(first.id());
                    }
                }
            }
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Op<'a>;

    #[inline]
    fn next(&mut self) -> Option<Op<'a>> {
        if let Some(op) = self.unentered.take() {
            self.enter(self.unit.op(op).regions());
        }
        let op = self.unit.op(self.next.or_else(|| self.resume())?);
        self.next = if std::mem::take(&mut self.alone) { None } else { op.next().map(Op::id) };
        self.unentered = (!op.regions().is_empty()).then_some(op.id());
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

    /// Whether the unit may hold an op of the kind or family `V`. This scans one column, much faster than a walk, and
    /// can be wrong only by counting an op that was erased.
    pub fn may_hold<'a, V: View<'a>>(&'a self) -> bool {
        self.ops.kinds.iter().any(|kind| kind.is_among(V::DEFS))
    }

    /// The ids of the ops of the kind or family `V`, in the order of the text, for a loop that edits the unit.
    pub fn find_all<'a, V: View<'a>>(&'a self) -> Vec<OpId> {
        if self.may_hold::<V>() { self.walk().filter(|op| op.is::<V>()).map(Op::id).collect() } else { Vec::new() }
    }
}

impl<'a> Op<'a> {
    /// This op, then every op that it holds at any depth.
    pub fn walk(self) -> Walk<'a> {
        Walk::new(self.unit(), Some(self.id()), None)
    }
}
