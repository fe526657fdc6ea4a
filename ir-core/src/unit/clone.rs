//! Copying ops, within a unit or from another one.

use super::{BlockId, Op, OpId, Point, RegionId, SparseMap, Unit, ValueId};
use crate::OpState;

/// Which value or block stands for which in a copy. Copying adds every value and block that it makes.
///
/// The originals must all be of one unit, since the ids of different units can be equal.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: SparseMap<ValueId, ValueId>,
    blocks: SparseMap<BlockId, BlockId>,
}

impl Mapping {
    /// Makes copies use `to` where the original uses `from`.
    pub fn insert(&mut self, from: ValueId, to: ValueId) {
        self.values.insert(from, to);
    }

    /// The value that stands for `value`, if there is one.
    pub fn get(&self, value: ValueId) -> Option<ValueId> {
        self.values.get(value).copied()
    }

    /// The value that stands for `value`, or else `value` itself.
    pub fn value(&self, value: ValueId) -> ValueId {
        self.get(value).unwrap_or(value)
    }

    /// The block that stands for `block`, or else `block` itself.
    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(block).copied().unwrap_or(block)
    }
}

impl Unit {
    /// Copies an op of this unit, with all that it holds, to `point`.
    pub fn clone_op(&mut self, op: OpId, point: Point, mapping: &mut Mapping) -> OpId {
        Copier::run(self, None, mapping, |copier| copier.op(op, point))
    }

    /// Copies an op of another unit of the same module to `point`. `mapping` must cover the values it uses from
    /// outside.
    pub(crate) fn import_op(&mut self, op: Op<'_>, point: Point, mapping: &mut Mapping) -> OpId {
        Copier::run(self, Some(op.unit()), mapping, |copier| copier.op(op.id(), point))
    }

    /// Copies an op of another unit to `point`, leaving its regions empty.
    #[doc(hidden)]
    pub fn import_header(&mut self, op: Op<'_>, point: Point, mapping: &mut Mapping) -> OpId {
        Copier::run(self, Some(op.unit()), mapping, |copier| {
            let copy = copier.op(op.id(), point);
            copier.regions.clear();
            copy
        })
    }

    /// Copies ops of another unit, which may use each other's results in any order, to the end of `block`.
    pub(crate) fn import_ops(&mut self, source: &Self, ops: impl Iterator<Item = OpId>, block: BlockId) {
        let copy_all = |copier: &mut Copier<'_>| ops.for_each(|op| _ = copier.op(op, Point::End(block)));
        Copier::run(self, Some(source), &mut Mapping::default(), copy_all);
    }

    /// Copies the blocks of another unit's region `from` to the end of `to`. Block arguments that `mapping` covers are
    /// left out.
    pub fn import_region(&mut self, source: &Self, from: RegionId, to: RegionId, mapping: &mut Mapping) {
        Copier::run(self, Some(source), mapping, |copier| copier.region(from, to, true));
    }
}

/// Makes all ops first and gives them their operands last, because a use can come before its definition in the text.
struct Copier<'a> {
    target: &'a mut Unit,
    /// `None` when it is the target.
    source: Option<&'a Unit>,
    mapping: &'a mut Mapping,
    /// Originals and their copies: regions that are still to be filled, and ops that still need operands.
    regions: Vec<(RegionId, RegionId)>,
    ops: Vec<(OpId, OpId)>,
}

impl<'a> Copier<'a> {
    fn run<T>(
        target: &'a mut Unit,
        source: Option<&'a Unit>,
        mapping: &'a mut Mapping,
        start: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut copier = Self { target, source, mapping, regions: Vec::new(), ops: Vec::new() };
        let copy = start(&mut copier);
        while let Some((from, to)) = copier.regions.pop() {
            copier.region(from, to, false);
        }
        let mut operands = Vec::new();
        for &(original, copy) in &copier.ops {
            let original = copier.source.unwrap_or(copier.target).op(original);
            operands.clear();
            operands.extend(original.grouped_operands().map(|(group, value)| {
                let own = copier.source.is_none().then_some(value);
                (group, copier.mapping.get(value).or(own).expect("the mapping covers the other unit's values"))
            }));
            copier.target.replace_operands(copy, &operands);
        }
        copy
    }

    fn source(&self) -> &Unit {
        self.source.unwrap_or(self.target)
    }

    fn op(&mut self, id: OpId, point: Point) -> OpId {
        let original = self.source().op(id);
        let mut state = OpState::like(original);
        state.operands.clear();
        state.successors.iter_mut().for_each(|(_, block)| *block = self.mapping.block(*block));
        let regions = original.regions().to_vec();
        for (group, from) in crate::state::groups(state.kind.spec().regions, regions.len()).zip(regions) {
            let to = self.target.new_region();
            state.regions.push((group, to));
            self.regions.push((from, to));
        }
        let copy = self.target.insert(point, state);
        let results = self.source.unwrap_or(self.target).op(id).results().iter().zip(self.target.op(copy).results());
        self.mapping.values.extend(results.map(|(&from, &to)| (from, to)));
        self.ops.push((id, copy));
        copy
    }

    fn region(&mut self, from: RegionId, to: RegionId, drops_mapped_arguments: bool) {
        let blocks: Vec<_> = self.source().blocks(from).collect();
        for &block in &blocks {
            let copy = self.target.new_block();
            self.target.move_block(copy, to, None);
            self.mapping.blocks.insert(block, copy);
            for index in 0..self.source().arguments(block).len() {
                let argument = self.source().arguments(block)[index];
                if !(drops_mapped_arguments && block == blocks[0] && self.mapping.get(argument).is_some()) {
                    let (ty, loc) = (self.source().ty(argument), self.source().argument_locs(block)[index]);
                    self.mapping.insert(argument, self.target.add_argument(copy, ty, loc));
                }
            }
        }
        for block in blocks {
            let end = Point::End(self.mapping.block(block));
            let mut next = self.source().ops(block).next().map(Op::id);
            while let Some(op) = next {
                next = self.source().op(op).next().map(Op::id);
                self.op(op, end);
            }
        }
    }
}
