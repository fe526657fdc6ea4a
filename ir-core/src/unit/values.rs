//! Values, operands and use lists.

use smallvec::SmallVec;

use super::keys::{Link, Span};
use super::tables::Definer;
use super::use_lists::UseLists;
use super::{BlockId, Def, Op, OpId, Unit, ValueId};
use crate::schema::View;
use crate::{AsName, Loc, Type};

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The op.
    pub op: OpId,
    /// The position among all of its operands.
    pub index: usize,
}

impl Unit {
    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: ValueId) -> Type {
        self.values.types[self.values.keys.row(value)]
    }

    /// Changes the type of a value.
    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values.types[self.values.keys.row(value)] = ty;
        let affected: Vec<_> = self.users(value).chain(self.defining_op(value)).map(Op::link).collect();
        affected.into_iter().for_each(|op| self.note_new_form(op));
        self.revision += 1;
    }

    /// What defines a value.
    #[inline]
    pub fn def(&self, value: ValueId) -> Def {
        match self.values.defs[self.values.keys.row(value)].unpack() {
            Definer::Op(op) => Def::Result(self.ops.keys.key(op)),
            Definer::Block(block) => Def::Argument(self.blocks.keys.key(block)),
            Definer::Pending => unreachable!("only the reader holds values that are not defined yet"),
        }
    }

    /// The op whose result `value` is, unless it is a block argument.
    #[inline]
    pub fn defining_op(&self, value: ValueId) -> Option<Op<'_>> {
        match self.values.defs[self.values.keys.row(value)].unpack() {
            Definer::Op(op) => Some(self.linked_op(op)),
            _ => None,
        }
    }

    /// The view `V` of the op whose result `value` is, if it is such an op.
    #[inline]
    pub fn defining<'a, V: View<'a>>(&'a self, value: ValueId) -> Option<V> {
        self.defining_op(value)?.cast()
    }

    /// The block in which `value` is defined, unless its op is detached.
    #[inline]
    pub fn defining_block(&self, value: ValueId) -> Option<BlockId> {
        match self.values.defs[self.values.keys.row(value)].unpack() {
            Definer::Op(op) => self.linked_op(op).block(),
            Definer::Block(block) => Some(self.blocks.keys.key(block)),
            Definer::Pending => None,
        }
    }

    /// The rows of [`Unit::defining_block`] and of [`Unit::defining_op`].
    #[inline]
    pub(crate) fn defining_rows(&self, value: ValueId) -> Option<(usize, Option<usize>)> {
        match self.values.defs[self.values.keys.row(value)].unpack() {
            Definer::Op(op) => self.ops.places[op.row()].block.map(|block| (block.row(), Some(op.row()))),
            Definer::Block(block) => Some((block.row(), None)),
            Definer::Pending => None,
        }
    }

    /// Whether `value` is defined somewhere in the regions of `op`.
    pub fn is_defined_inside(&self, value: ValueId, op: OpId) -> bool {
        let holder = self.defining_block(value).and_then(|block| self.block_op(block));
        holder.is_some_and(|holder| holder.id() == op || holder.is_inside(op))
    }

    /// Where a value comes from.
    pub fn value_loc(&self, value: ValueId) -> Loc {
        match self.def(value) {
            Def::Result(op) => self.op(op).loc(),
            Def::Argument(block) => {
                let index = self.arguments(block).iter().position(|&argument| argument == value);
                index.map_or(Loc::UNKNOWN, |index| self.blocks.argument_locs[self.blocks.keys.row(block)][index])
            }
        }
    }

    /// Whether any op uses `value`.
    #[inline]
    pub fn is_used(&self, value: ValueId) -> bool {
        self.users(value).next().is_some()
    }

    #[inline]
    fn use_lists(&self) -> &UseLists {
        self.use_lists.get_or_init(|| UseLists::of(self))
    }

    /// The position in the pool and the op of each use.
    #[inline]
    fn use_list(&self, value: ValueId) -> impl Iterator<Item = (usize, Op<'_>)> {
        debug_assert!(self.values.keys.contains(value), "{value:?} was erased or belongs to another unit");
        let lists = self.use_lists();
        let positions = std::iter::successors(lists.first(value), |&position| lists.next(position));
        positions.map(|position| (position, self.linked_op(lists.user(position))))
    }

    /// The uses of a value, in an order that is the same on every run.
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> {
        self.use_list(value)
            .map(|(position, op)| Use { op: op.id(), index: position - self.operand_range(op.id()).start })
    }

    /// The op of each of [`Unit::uses`].
    #[inline]
    pub fn users(&self, value: ValueId) -> impl Iterator<Item = Op<'_>> {
        self.use_list(value).map(|(_, op)| op)
    }

    /// Changes one operand, by its position among all the operands of `op`.
    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) {
        let position = self.operand_range(op).nth(index).expect("the op has no such operand");
        self.redirect_use(position, value, self.ops.keys.link(op));
    }

    /// Replaces the operand group `name` of `op`, with any number of values.
    pub fn set_operand_group(&mut self, op: OpId, name: impl AsName<ValueId>, values: &[ValueId]) {
        let group = self.op(op).kind().operand_slot(name.text()) as u8;
        let mut operands = SmallVec::<[_; 16]>::new();
        operands.extend(self.op(op).grouped_operands().filter(|&(other, _)| other < group));
        operands.extend(values.iter().map(|&value| (group, value)));
        operands.extend(self.op(op).grouped_operands().filter(|&(other, _)| other > group));
        self.replace_operands(op, &operands);
    }

    /// Lets `edit` change the list of operands in the group `name` of `op`.
    pub fn edit_operand_group(&mut self, op: OpId, name: impl AsName<ValueId>, edit: impl FnOnce(&mut Vec<ValueId>)) {
        let mut values = self.op(op).operand_group(name).to_vec();
        edit(&mut values);
        self.set_operand_group(op, name, &values);
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) {
        self.replace_uses_if(old, new, |_| true);
    }

    /// Makes the uses of `old` in the ops that `selects` uses of `new`.
    pub fn replace_uses_if(&mut self, old: ValueId, new: ValueId, mut selects: impl FnMut(Op<'_>) -> bool) {
        let mut next = self.use_list(old).next().map(|(position, _)| position).filter(|_| old != new);
        while let Some(position) = next {
            let user = self.use_lists().user(position);
            next = self.use_lists().next(position);
            if selects(self.linked_op(user)) {
                self.redirect_use(position, new, user);
            }
        }
    }

    #[inline]
    pub(super) fn operand_range(&self, op: OpId) -> std::ops::Range<usize> {
        self.ops.holdings[self.ops.keys.row(op)].operands.range()
    }

    /// Makes a value for a use that the reader meets before its definition.
    pub(crate) fn new_early_value(&mut self) -> ValueId {
        self.doubt_dominance();
        self.new_value(Type::NONE, Definer::Pending)
    }

    #[inline]
    pub(super) fn new_value(&mut self, ty: Type, def: Definer) -> ValueId {
        let link = self.values.keys.insert();
        self.values.types.push(ty);
        self.values.defs.push(def.pack());
        self.values.keys.key(link)
    }

    /// Puts `early`, which has uses but no definition, in the place of `defined`, which has no uses.
    pub(crate) fn adopt_value(&mut self, early: ValueId, defined: ValueId) {
        let siblings = match self.def(defined) {
            Def::Result(op) => &mut self.pools.results[self.ops.holdings[self.ops.keys.row(op)].results.range()],
            Def::Argument(block) => &mut self.blocks.arguments[self.blocks.keys.row(block)][..],
        };
        siblings.iter_mut().filter(|value| **value == defined).for_each(|value| *value = early);
        self.set_type(early, self.ty(defined));
        self.values.defs[self.values.keys.row(early)] = self.values.defs[self.values.keys.row(defined)];
        self.values.keys.remove(defined);
    }

    pub(super) fn free_value(&mut self, value: ValueId) {
        if let Some(user) = self.users(value).next() {
            panic!("a value was erased while `{}` still uses it", user.name());
        }
        self.values.keys.remove(value);
    }

    /// Appends a run of operands, which must be sorted by group.
    #[inline]
    pub(super) fn new_operands(&mut self, user: Link<OpId>, operands: impl Iterator<Item = (u8, ValueId)>) -> Span {
        let start = self.uses.values.len();
        for (group, value) in operands {
            debug_assert!(self.values.keys.contains(value), "{value:?} was erased or belongs to another unit");
            if let Some(lists) = self.use_lists.get_mut() {
                lists.link(self.uses.values.len(), value, user);
            }
            self.uses.values.push(value);
            self.uses.groups.push(group);
        }
        Span::new(start, self.uses.values.len() - start)
    }

    pub(super) fn replace_operands(&mut self, op: OpId, operands: &[(u8, ValueId)]) {
        let former = self.operand_range(op);
        if let Some(lists) = self.use_lists.get_mut() {
            former.for_each(|position| lists.unlink(position, self.uses.values[position]));
        }
        let op = self.ops.keys.link(op);
        self.ops.holdings[op.row()].operands = self.new_operands(op, operands.iter().copied());
        self.note_new_form(op);
    }

    fn redirect_use(&mut self, position: usize, value: ValueId, user: Link<OpId>) {
        let former = std::mem::replace(&mut self.uses.values[position], value);
        if let Some(lists) = self.use_lists.get_mut() {
            lists.unlink(position, former);
            lists.link(position, value, user);
        }
        if self.ty(former) == self.ty(value) { self.note_edit(user) } else { self.note_new_form(user) }
    }
}
