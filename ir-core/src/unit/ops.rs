//! Making and erasing ops.

use super::keys::{Link, Span};
use super::tables::{AttrKey, Definer, Holdings, Nested, Place};
use super::{BlockId, Op, OpId, Point, Unit, ValueId};
use crate::text::recall::Form;
use crate::{Attr, Loc, OpKind, OpState, Type};

impl Unit {
    /// A view of an op.
    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        self.linked_op(self.ops.keys.link(id))
    }

    /// The typed view of an op whose kind is known.
    ///
    /// # Panics
    /// If it is of another kind.
    #[inline]
    #[track_caller]
    pub fn view<'a, V: crate::schema::View<'a>>(&'a self, id: OpId) -> V {
        self.op(id).cast().expect("the op is of another kind than its view")
    }

    #[inline]
    pub(super) fn linked_op(&self, link: Link<OpId>) -> Op<'_> {
        Op::new(self, link)
    }

    /// Whether `op` has not been erased.
    #[inline]
    pub fn contains(&self, op: OpId) -> bool {
        self.ops.keys.contains(op)
    }

    /// Makes the op that `state` describes, at `point`. Attributes and regions that it must have and that `state`
    /// leaves out get their defaults and are empty.
    pub fn insert(&mut self, point: Point, mut state: OpState) -> OpId {
        let op = self.create(&mut state);
        self.attach(op, point);
        op
    }

    /// Makes a detached op.
    pub(crate) fn create(&mut self, state: &mut OpState) -> OpId {
        state.complete(self);
        let (operands, results) = (state.operands.iter().copied(), state.results.iter().map(|&(_, ty)| ty));
        let loc = state.loc.unwrap_or(Loc::UNKNOWN);
        let link = self.new_op_row(state.kind, operands, results, &state.attrs, loc.offset);
        let op = self.ops.keys.key(link);
        if !(state.regions.is_empty() && state.successors.is_empty()) {
            self.ops.holdings[link.row()].nested = self.new_nested(op, state);
        }
        self.set_written_loc(op, loc.written);
        op
    }

    /// Makes a detached op with no regions or successors. Its attributes take the last rows of their table, in order.
    #[inline]
    pub(super) fn new_op_row(
        &mut self,
        kind: OpKind,
        operands: impl Iterator<Item = (u8, ValueId)>,
        result_types: impl ExactSizeIterator<Item = Type>,
        attrs: &[(AttrKey, Attr)],
        offset: u32,
    ) -> Link<OpId> {
        let op = self.ops.keys.insert();
        let operands = self.new_operands(op, operands);
        let results = Span::new(self.pools.results.len(), result_types.len());
        for ty in result_types {
            let value = self.new_value(ty, Definer::Op(op));
            self.pools.results.push(value);
        }
        let first_attr = attrs.iter().fold(None, |next, &entry| Some(self.new_attr_row(entry, next)));
        self.ops.kinds.push(kind);
        self.ops.places.push(Place::default());
        self.ops.holdings.push(Holdings { operands, results, first_attr, nested: 0, form: None, next: None });
        self.ops.offsets.push(offset);
        op
    }

    pub(crate) fn set_form(&mut self, op: OpId, form: Form) {
        self.ops.holdings[self.ops.keys.row(op)].form = Some(form);
    }

    fn new_nested(&mut self, op: OpId, state: &OpState) -> u32 {
        for &(_, region) in &state.regions {
            let owner = self.regions.owners[self.regions.keys.row(region)].replace(op);
            assert!(owner.is_none(), "a region can belong to one op only; move its blocks instead");
        }
        self.pools.nested.push(Nested {
            regions: state.regions.iter().map(|&(_, region)| region).collect(),
            successors: state.successors.iter().map(|&(_, block)| block).collect(),
        });
        self.pools.nested.len() as u32
    }

    /// Changes where an op comes from.
    pub fn set_loc(&mut self, op: OpId, loc: Loc) {
        self.ops.offsets[self.ops.keys.row(op)] = loc.offset;
        self.set_written_loc(op, loc.written);
        self.revision += 1;
    }

    #[inline]
    pub(crate) fn set_written_loc(&mut self, op: OpId, written: Option<Attr>) {
        let (row, column) = (self.ops.keys.row(op), &mut self.pools.written_locs);
        if written.is_some() || row < column.len() {
            column.resize(column.len().max(row + 1), None);
            column[row] = written;
        }
    }

    /// Changes one of the blocks that an op branches to.
    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) {
        let op = self.ops.keys.link(op);
        let nested = self.ops.holdings[op.row()].nested.checked_sub(1).expect("the op has no successors");
        self.pools.nested[nested as usize].successors[index] = block;
        self.note_edit(op);
    }

    /// Makes the uses of each result of `op` uses of the matching value, and erases it.
    pub fn replace_op(&mut self, op: OpId, values: &[ValueId]) {
        assert_eq!(self.op(op).results().len(), values.len(), "each result needs one replacement");
        for (index, &value) in values.iter().enumerate() {
            self.replace_all_uses(self.op(op).results()[index], value);
        }
        self.erase(op);
    }

    /// Erases an op and all that it holds.
    ///
    /// # Panics
    /// If another op still uses one of their values.
    pub fn erase(&mut self, op: OpId) {
        let doomed: smallvec::SmallVec<[_; 4]> = self.op(op).walk().map(Op::id).collect();
        self.unlink(op);
        self.free_ops(&doomed);
    }

    /// Erases blocks and all that they hold. They may use each other's values, but nothing else may use or name them.
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) {
        let ops = blocks.iter().flat_map(|&block| self.ops(block));
        let doomed: Vec<_> = ops.flat_map(Op::walk).map(Op::id).collect();
        self.free_ops(&doomed);
        for &block in blocks {
            self.detach_block(block);
            self.free_block(block);
        }
    }

    fn free_ops(&mut self, doomed: &[OpId]) {
        doomed.iter().for_each(|&op| self.replace_operands(op, &[]));
        for &op in doomed {
            let row = self.ops.keys.row(op);
            self.ops.holdings[row].results.range().for_each(|position| self.free_value(self.pools.results[position]));
            self.free_attr_rows(op);
            let nested = self.ops.holdings[row].nested.checked_sub(1);
            for region in
                nested.map(|row| std::mem::take(&mut self.pools.nested[row as usize])).unwrap_or_default().regions
            {
                let mut next = self.entry_block(region);
                while let Some(block) = next {
                    next = self.next_block(block);
                    self.free_block(block);
                }
                self.regions.keys.remove(region);
            }
            self.ops.kinds[row] = OpKind::UNKNOWN;
            self.ops.keys.remove(op);
        }
        self.revision += 1;
    }

    fn free_block(&mut self, block: BlockId) {
        let arguments = std::mem::take(&mut self.blocks.arguments[self.blocks.keys.row(block)]);
        arguments.into_iter().for_each(|argument| self.free_value(argument));
        self.blocks.ends[self.blocks.keys.row(block)] = None;
        self.blocks.keys.remove(block);
    }
}

impl OpState {
    /// Puts the groups in declared order, and supplies the defaults.
    #[inline]
    fn complete(&mut self, unit: &mut Unit) {
        self.sort_groups();
        for (name, value) in self.undeclared.drain(..) {
            let key = AttrKey::named(unit.cx.string_attr(&name));
            self.attrs.retain(|(other, _)| *other != key);
            self.attrs.push((key, value));
        }
        let spec = self.kind.spec();
        let given = self.attrs.iter().filter_map(|(key, _)| key.slot()).fold(0, |mask, slot| mask | 1 << slot);
        let missing = self.kind.derived().required_attrs & !given;
        if missing != 0 {
            let defaults = unit.cx.defaults(self.kind).iter().filter(|&&(slot, _)| missing >> slot & 1 != 0);
            defaults.for_each(|&(slot, value)| self.attrs.push((AttrKey::declared(slot), value)));
        }
        for (group, field) in (0..).zip(spec.regions) {
            if field.count == crate::schema::Count::One && self.regions.iter().all(|&(other, _)| other != group) {
                let position = self.regions.partition_point(|&(other, _)| other < group);
                self.regions.insert(position, (group, unit.new_region()));
            }
        }
    }
}
