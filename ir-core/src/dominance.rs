//! Which blocks, ops and values come before which on every path.

use slotmap::SecondaryMap;

use crate::{Analysis, BlockId, Def, IdSet, Op, OpId, RegionId, SparseMap, Unit, ValueId};

/// The dominator trees of a unit's regions; get it with [`Unit::analysis`].
///
/// It stays right while ops are inserted, moved and erased, as long as no branch between blocks changes. As in LLVM, a
/// block that cannot be reached is dominated by every block of its region.
pub struct Dominance {
    /// For each reachable block of a region with several: the span of its subtree in the tree's preorder.
    subtrees: SecondaryMap<BlockId, (u32, u32)>,
}

impl Analysis for Dominance {
    fn compute(unit: &Unit) -> Self {
        let mut subtrees = SecondaryMap::new();
        for &region in unit.walk().flat_map(Op::regions).filter(|&&region| unit.only_block(region).is_none()) {
            let tree = dominator_tree(unit, region);
            let mut open: Vec<(BlockId, u32)> = Vec::new();
            for (position, &(block, depth)) in (0..).zip(&tree) {
                subtrees.extend(open.drain(depth..).map(|(block, start)| (block, (start, position))));
                open.push((block, position));
            }
            subtrees.extend(open.into_iter().map(|(block, start)| (block, (start, tree.len() as u32))));
        }
        Self { subtrees }
    }
}

impl Dominance {
    /// Whether every path to `second` passes through `first`, which must be in the same region.
    pub fn block_dominates(&self, first: BlockId, second: BlockId) -> bool {
        match (self.subtrees.get(first), self.subtrees.get(second)) {
            (Some(&(start, end)), Some((position, _))) => (start..end).contains(position),
            (_, reachable) => reachable.is_none(),
        }
    }

    /// Whether `first` has run, or holds `second`, whenever `second` runs. No op dominates itself.
    pub fn op_dominates(&self, unit: &Unit, first: OpId, second: OpId) -> bool {
        unit.op(second).is_inside(first) || self.finishes_before(unit, first, second)
    }

    /// Whether `op` may use `value`, isolation apart.
    pub fn value_dominates(&self, unit: &Unit, value: ValueId, op: OpId) -> bool {
        match unit.def(value) {
            Def::Result(def) => self.finishes_before(unit, def, op),
            Def::Argument(block) => beside(unit.op(op), block).is_some_and(|(_, at)| self.block_dominates(block, at)),
        }
    }

    fn finishes_before(&self, unit: &Unit, first: OpId, second: OpId) -> bool {
        let Some(block) = unit.op(first).block() else { return false };
        match beside(unit.op(second), block) {
            Some((second, at)) if at == block => unit.is_before(first, second),
            Some((_, at)) => self.block_dominates(block, at),
            None => false,
        }
    }
}

/// `op` or its ancestor in the region of `block`, with its own block.
fn beside(op: Op<'_>, block: BlockId) -> Option<(OpId, BlockId)> {
    let region = op.unit().block_region(block);
    let mut placed = std::iter::once(op).chain(op.ancestors()).filter_map(|op| Some((op.id(), op.block()?)));
    placed.find(|&(_, at)| op.unit().block_region(at) == region)
}

impl Unit {
    /// The reachable blocks of `region` in a preorder of their dominator tree, each with its depth in the tree.
    pub fn dominator_tree(&self, region: RegionId) -> Vec<(BlockId, usize)> {
        self.only_block(region).map_or_else(|| dominator_tree(self, region), |block| vec![(block, 0)])
    }

    /// The blocks that can be reached from the entry of `region`, each before its successors but for back edges.
    pub fn reverse_postorder(&self, region: RegionId) -> Vec<BlockId> {
        let mut order = Vec::new();
        let mut seen: IdSet<_> = self.entry_block(region).into_iter().collect();
        let mut path: Vec<_> = seen.iter().map(|entry| (entry, self.successors(entry).iter())).collect();
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&&next| self.block_region(next) == Some(region) && seen.insert(next)) {
                Some(&next) => path.push((next, self.successors(next).iter())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

/// The reachable blocks in a preorder of their dominator tree, each with its depth (Cooper, Harvey and Kennedy).
pub(crate) fn dominator_tree(unit: &Unit, region: RegionId) -> Vec<(BlockId, usize)> {
    let blocks = unit.reverse_postorder(region);
    let numbers: SparseMap<_, _> = blocks.iter().copied().zip(0..).collect();
    // Edges as (to, from). Taking a block's latest predecessor first makes a chain of branches to one exit linear.
    let mut edges: Vec<(usize, usize)> = Vec::new();
    for (from, &block) in blocks.iter().enumerate() {
        edges.extend(unit.successors(block).iter().filter_map(|&next| Some((*numbers.get(next)?, from))));
    }
    edges.sort_unstable_by_key(|&(to, from)| (to, std::cmp::Reverse(from)));

    let mut parents = vec![usize::MAX; blocks.len()];
    parents.iter_mut().take(1).for_each(|entry| *entry = 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for into in edges.chunk_by(|a, b| a.0 == b.0).filter(|into| into[0].0 != 0) {
            let known = into.iter().map(|&(_, from)| from).filter(|&from| parents[from] != usize::MAX);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            let parent = common.unwrap_or(usize::MAX);
            changed |= std::mem::replace(&mut parents[into[0].0], parent) != parent;
        }
    }

    let mut children = vec![Vec::new(); blocks.len()];
    (1..blocks.len()).rev().for_each(|child| children[parents[child]].push(child));
    let mut tree = Vec::with_capacity(blocks.len());
    let mut pending = if blocks.is_empty() { Vec::new() } else { vec![(0, 0)] };
    while let Some((number, depth)) = pending.pop() {
        tree.push((blocks[number], depth));
        pending.extend(children[number].iter().map(|&child| (child, depth + 1)));
    }
    tree
}
