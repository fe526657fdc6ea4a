//! Reading one op.

use std::fmt;

use super::keys::Link;
use super::tables::{AttrKey, Holdings, Nested};
use super::{BlockId, OpId, RegionId, Unit, ValueId};
use crate::schema::{Effect, View, group_range};
use crate::text::recall::Form;
use crate::{AsName, Attr, Context, Diagnostic, Loc, OpKind, Place, Traits, Type};

/// A view of an op. It borrows the unit, so take its [`id`](Op::id) before editing.
#[derive(Clone, Copy)]
pub struct Op<'a> {
    unit: &'a Unit,
    link: Link<OpId>,
}

impl<'a> Op<'a> {
    #[inline]
    pub(super) fn new(unit: &'a Unit, link: Link<OpId>) -> Self {
        Self { unit, link }
    }

    #[inline]
    pub(super) fn link(self) -> Link<OpId> {
        self.link
    }

    #[inline]
    pub(crate) fn row(self) -> usize {
        self.link.row()
    }

    #[inline]
    fn holdings(self) -> &'a Holdings {
        &self.unit.ops.holdings[self.row()]
    }

    #[inline]
    pub(crate) fn form(self) -> Option<Form> {
        self.holdings().form
    }

    /// Whether the op has been made, moved or changed since its unit was read.
    #[inline]
    pub(crate) fn is_edited(self) -> bool {
        self.unit.edited_ops.get(self.row() / 64).is_some_and(|bits| bits >> (self.row() % 64) & 1 != 0)
    }

    /// Whether the op has no regions and no successors.
    #[inline]
    pub(crate) fn is_flat(self) -> bool {
        self.holdings().nested == 0
    }

    /// The op's id in its unit.
    #[inline]
    pub fn id(self) -> OpId {
        self.unit.ops.keys.key(self.link)
    }

    /// The unit that holds the op.
    #[inline]
    pub fn unit(self) -> &'a Unit {
        self.unit
    }

    /// The context of the op's module.
    #[inline]
    pub fn cx(self) -> &'a Context {
        &self.unit.cx
    }

    /// Which op it is.
    #[inline]
    pub fn kind(self) -> OpKind {
        self.unit.ops.kinds[self.row()]
    }

    /// Whether no registered dialect declares the op. Analyses must assume the worst of it.
    #[inline]
    pub fn is_unknown(self) -> bool {
        self.kind() == OpKind::UNKNOWN
    }

    /// The name, with its dialect.
    pub fn name(self) -> &'a str {
        if self.is_unknown() { self.unknown_name() } else { self.kind().name() }
    }

    #[inline(never)]
    fn unknown_name(self) -> &'a str {
        self.attr_by_key(AttrKey::OP_NAME).map_or("", |name| self.cx().name(name))
    }

    /// The typed view `V`, if the op is of its kind or family.
    #[inline]
    pub fn cast<V: View<'a>>(self) -> Option<V> {
        self.is::<V>().then(|| V::wrap(self))
    }

    /// Whether [`Op::cast`] would succeed.
    #[inline]
    pub fn is<V: View<'a>>(self) -> bool {
        self.kind().is_among(V::DEFS)
    }

    /// Whether the op has all of `traits`.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.kind().has(traits)
    }

    /// The op's implementation of the interface `I`.
    #[inline]
    pub fn interface<I: 'static>(self) -> Option<&'static I> {
        self.kind().spec().interfaces.iter().find_map(|&interface| (interface as &dyn std::any::Any).downcast_ref())
    }

    /// What the op itself does to memory, and through which value; `None` if it may do anything. An op with
    /// [`Traits::RECURSIVE_EFFECTS`] also has the effects of the ops that it holds.
    pub fn effects(self) -> Option<impl Iterator<Item = (Effect, Option<ValueId>)>> {
        let spec = self.kind().spec();
        if spec.is_volatile.is_some_and(|is_volatile| is_volatile(self)) {
            return None;
        }
        let effects =
            spec.effects.or(spec.traits.intersects(Traits::PURE | Traits::RECURSIVE_EFFECTS).then_some(&[]))?;
        Some(effects.iter().flat_map(move |&(effect, group)| {
            let values = match spec.results.iter().position(|field| field.name == group) {
                Some(index) => self.result_group_at(index),
                None if group.is_empty() => &[],
                None => self.operand_group(group),
            };
            values.iter().map(move |&value| (effect, Some(value))).chain(group.is_empty().then_some((effect, None)))
        }))
    }

    /// Where the op comes from.
    #[inline]
    pub fn loc(self) -> Loc {
        let written = self.unit.pools.written_locs.get(self.row()).copied().flatten();
        Loc { offset: self.unit.ops.offsets[self.row()], written }
    }

    /// Where to report something about the op.
    pub fn place(self) -> Place {
        self.cx().place(self.loc())
    }

    /// An error at the op whose message starts with `'dialect.name' op`.
    #[cold]
    pub fn error(self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(self.place(), format_args!("'{}' op {message}", self.name()))
    }

    /// `Ok` if `condition` holds, else [`Op::error`].
    #[inline]
    pub fn ensure(self, condition: bool, message: impl fmt::Display) -> crate::Result<()> {
        if condition { Ok(()) } else { Err(self.error(message)) }
    }

    /// All operands, group after group.
    #[inline]
    pub fn operands(self) -> &'a [ValueId] {
        &self.unit.uses.values[self.holdings().operands.range()]
    }

    /// The operands of the declared group `name`.
    pub fn operand_group(self, name: impl AsName<ValueId>) -> &'a [ValueId] {
        self.operand_group_at(self.kind().operand_slot(name.text()))
    }

    #[doc(hidden)]
    pub fn operand_group_at(self, group: usize) -> &'a [ValueId] {
        let groups = &self.unit.uses.groups[self.holdings().operands.range()];
        let before = |group| groups.partition_point(|&other| usize::from(other) < group);
        &self.operands()[before(group)..before(group + 1)]
    }

    #[inline]
    pub(crate) fn grouped_operands(self) -> impl Iterator<Item = (u8, ValueId)> {
        self.unit.uses.groups[self.holdings().operands.range()].iter().copied().zip(self.operands().iter().copied())
    }

    /// All results.
    #[inline]
    pub fn results(self) -> &'a [ValueId] {
        &self.unit.pools.results[self.holdings().results.range()]
    }

    /// The first result.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn result(self) -> ValueId {
        self.results()[0]
    }

    #[doc(hidden)]
    pub fn result_group_at(self, group: usize) -> &'a [ValueId] {
        &self.results()[group_range(self.kind().spec().results, group, self.results().len())]
    }

    /// The type of a value of the op's unit.
    #[inline]
    pub fn ty(self, value: ValueId) -> Type {
        self.unit.ty(value)
    }

    /// The name of the symbol that the op defines.
    pub fn symbol_name(self) -> Option<&'a str> {
        let unknown = || self.cx().as_dictionary(self.properties()?)?.find(|&(name, _)| name == "sym_name");
        self.cx().as_str(self.attr("sym_name").or_else(|| Some(unknown()?.1))?)
    }

    /// The `value` attribute of a [`Traits::CONSTANT`].
    pub fn constant_value(self) -> Option<Attr> {
        self.has(Traits::CONSTANT).then(|| self.attr("value"))?
    }

    #[inline]
    fn nested(self) -> Option<&'a Nested> {
        self.unit.pools.nested.get(self.holdings().nested.checked_sub(1)? as usize)
    }

    /// All regions.
    #[inline]
    pub fn regions(self) -> &'a [RegionId] {
        self.nested().map_or(&[], |nested| &nested.regions)
    }

    /// The first or only region, as of any function or construct.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn body(self) -> RegionId {
        self.regions()[0]
    }

    #[doc(hidden)]
    pub fn region_group_at(self, group: usize) -> &'a [RegionId] {
        &self.regions()[group_range(self.kind().spec().regions, group, self.regions().len())]
    }

    /// The blocks that the op can branch to.
    #[inline]
    pub fn successors(self) -> &'a [BlockId] {
        self.nested().map_or(&[], |nested| &nested.successors)
    }

    #[doc(hidden)]
    pub fn successor_group_at(self, group: usize) -> &'a [BlockId] {
        &self.successors()[group_range(self.kind().spec().successors, group, self.successors().len())]
    }

    /// The block that holds the op, unless it is detached.
    #[inline]
    pub fn block(self) -> Option<BlockId> {
        self.unit.ops.places[self.row()].block.map(|block| self.unit.blocks.keys.key(block))
    }

    /// The op before this one in its block.
    #[inline]
    pub fn previous(self) -> Option<Self> {
        self.unit.ops.places[self.row()].previous.map(|op| self.unit.linked_op(op))
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next(self) -> Option<Self> {
        self.holdings().next.map(|op| self.unit.linked_op(op))
    }

    /// The op that holds this one; a top-level op has none.
    pub fn parent(self) -> Option<Self> {
        self.unit.block_op(self.block()?)
    }

    /// The parent, its parent, and so on.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// Whether `other` is among the ancestors.
    pub fn is_inside(self, other: OpId) -> bool {
        self.ancestors().any(|ancestor| ancestor.id() == other)
    }
}

impl PartialEq for Op<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.unit, other.unit) && self.link == other.link
    }
}

impl Eq for Op<'_> {}

impl fmt::Debug for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.name(), self.place())
    }
}
