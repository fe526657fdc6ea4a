//! Blocks and regions.

use super::tables::{BlockPlace, Definer};
use super::{BlockId, Op, OpId, Point, RegionId, Unit, ValueId};
use crate::{Loc, Traits, Type};

impl Unit {
    /// Makes an empty region, to be given to an op through [`OpState::region`](crate::OpState::region).
    pub fn new_region(&mut self) -> RegionId {
        let link = self.regions.keys.insert();
        self.regions.owners.push(None);
        self.regions.ends.push(None);
        self.regions.keys.key(link)
    }

    pub(crate) fn new_block(&mut self) -> BlockId {
        let link = self.blocks.keys.insert();
        self.blocks.places.push(BlockPlace::default());
        self.blocks.ends.push(None);
        self.blocks.arguments.push(Default::default());
        self.blocks.argument_locs.push(Default::default());
        self.blocks.keys.key(link)
    }

    /// Adds a block to the end of `region`, with arguments of the given types.
    pub fn append_block(&mut self, region: RegionId, arguments: &[Type], loc: Loc) -> BlockId {
        let block = self.new_block();
        arguments.iter().for_each(|&ty| _ = self.add_argument(block, ty, loc));
        self.move_block(block, region, None);
        block
    }

    #[inline]
    fn block_place(&self, block: BlockId) -> BlockPlace {
        self.blocks.places[self.blocks.keys.row(block)]
    }

    fn block_place_mut(&mut self, block: BlockId) -> &mut BlockPlace {
        &mut self.blocks.places[self.blocks.keys.row(block)]
    }

    /// The blocks of a region, in order.
    #[inline]
    pub fn blocks(&self, region: RegionId) -> impl Iterator<Item = BlockId> + Clone {
        std::iter::successors(self.entry_block(region), |&block| self.next_block(block))
    }

    /// The first block of a region, unless it is empty.
    #[inline]
    pub fn entry_block(&self, region: RegionId) -> Option<BlockId> {
        self.regions.ends[self.regions.keys.row(region)].map(|(first, _)| first)
    }

    /// The block of a region that has exactly one.
    #[inline]
    pub fn only_block(&self, region: RegionId) -> Option<BlockId> {
        self.regions.ends[self.regions.keys.row(region)].filter(|(first, last)| first == last).map(|(first, _)| first)
    }

    /// The block after `block` in its region.
    #[inline]
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.block_place(block).next
    }

    /// The region of a block; the top block has none.
    #[inline]
    pub fn block_region(&self, block: BlockId) -> Option<RegionId> {
        self.block_place(block).region
    }

    /// The op that holds a region.
    #[inline]
    pub fn region_op(&self, region: RegionId) -> Option<Op<'_>> {
        self.regions.owners[self.regions.keys.row(region)].map(|op| self.op(op))
    }

    /// The op that holds a block's region.
    #[inline]
    pub fn block_op(&self, block: BlockId) -> Option<Op<'_>> {
        self.region_op(self.block_region(block)?)
    }

    /// The last op of a block, if it is a terminator or an unknown op.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<Op<'_>> {
        self.ops(block).next_back().filter(|op| op.has(Traits::TERMINATOR) || op.is_unknown())
    }

    /// The blocks that `block` can branch to.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.ops(block).next_back().map_or(&[], Op::successors)
    }

    /// The arguments of a block.
    #[inline]
    pub fn arguments(&self, block: BlockId) -> &[ValueId] {
        &self.blocks.arguments[self.blocks.keys.row(block)]
    }

    /// The arguments of a region's first block; none if it is empty.
    pub fn region_arguments(&self, region: RegionId) -> &[ValueId] {
        self.entry_block(region).map_or(&[], |block| self.arguments(block))
    }

    /// Adds an argument after a block's others.
    pub fn add_argument(&mut self, block: BlockId, ty: Type, loc: Loc) -> ValueId {
        let value = self.new_value(ty, Definer::Block(self.blocks.keys.link(block)));
        let row = self.blocks.keys.row(block);
        self.blocks.arguments[row].push(value);
        self.blocks.argument_locs[row].push(loc);
        self.revision += 1;
        value
    }

    /// Removes an unused argument of a block.
    pub fn erase_argument(&mut self, block: BlockId, index: usize) {
        let row = self.blocks.keys.row(block);
        self.blocks.argument_locs[row].remove(index);
        let value = self.blocks.arguments[row].remove(index);
        self.free_value(value);
        self.revision += 1;
    }

    pub(crate) fn argument_locs(&self, block: BlockId) -> &[Loc] {
        &self.blocks.argument_locs[self.blocks.keys.row(block)]
    }

    pub(crate) fn argument_loc_mut(&mut self, block: BlockId, index: usize) -> &mut Loc {
        &mut self.blocks.argument_locs[self.blocks.keys.row(block)][index]
    }

    /// Moves a block into `region`, before another block or else to the end.
    pub fn move_block(&mut self, block: BlockId, region: RegionId, before: Option<BlockId>) {
        if before == Some(block) {
            return;
        }
        self.detach_block(block);
        let row = self.regions.keys.row(region);
        let ends = self.regions.ends[row];
        if ends.is_some() {
            self.doubt_dominance();
        }
        let previous = before.map_or(ends.map(|(_, last)| last), |next| self.block_place(next).previous);
        *self.block_place_mut(block) = BlockPlace { region: Some(region), previous, next: before };
        let (mut first, mut last) = ends.unwrap_or((block, block));
        match previous {
            Some(previous) => self.block_place_mut(previous).next = Some(block),
            None => first = block,
        }
        match before {
            Some(next) => self.block_place_mut(next).previous = Some(block),
            None => last = block,
        }
        self.regions.ends[row] = Some((first, last));
        self.revision += 1;
    }

    /// Moves all blocks of `from` into another region, before one of its blocks or else to the end.
    pub fn move_blocks(&mut self, from: RegionId, region: RegionId, before: Option<BlockId>) {
        assert_ne!(from, region, "a region cannot be moved into itself");
        while let Some(block) = self.entry_block(from) {
            self.move_block(block, region, before);
        }
    }

    /// Moves `op` and all that follow it into a new block just after theirs, which is left with no terminator.
    pub fn split_block(&mut self, op: OpId) -> BlockId {
        let (head, ..) = self.around(Point::Before(op));
        let tail = self.new_block();
        self.move_block(tail, self.block_region(head).expect("the top block cannot be split"), self.next_block(head));
        let mut next = Some(op);
        while let Some(op) = next {
            next = self.op(op).next().map(Op::id);
            self.move_op(op, Point::End(tail));
        }
        tail
    }

    pub(super) fn detach_block(&mut self, block: BlockId) {
        let BlockPlace { region: Some(region), previous, next } = std::mem::take(self.block_place_mut(block)) else {
            return;
        };
        self.doubt_dominance();
        if let Some(previous) = previous {
            self.block_place_mut(previous).next = next;
        }
        if let Some(next) = next {
            self.block_place_mut(next).previous = previous;
        }
        let ends = &mut self.regions.ends[self.regions.keys.row(region)];
        *ends = ends.and_then(|(first, last)| {
            (if first == block { next } else { Some(first) }).zip(if last == block { previous } else { Some(last) })
        });
    }
}
