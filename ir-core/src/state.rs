//! An op that is being put together.

use smallvec::SmallVec;

use crate::schema::{Field, group_range};
use crate::unit::AttrKey;
use crate::{AsName, Attr, BlockId, Context, Loc, Op, OpKind, RegionId, Type, ValueId};

/// The parts of an op that does not exist yet. Groups go by their [`Name`](crate::Name)s, and may be filled in any
/// order.
///
/// Passes chain the methods that take `self`, and hand the result to a [`Builder`](crate::Builder); the hand-written
/// parts of a reader call the `add_` and `set_` methods. Naming a group that the op does not declare is a bug and
/// panics.
#[derive(Clone, Debug)]
#[must_use]
pub struct OpState {
    pub(crate) kind: OpKind,
    pub(crate) loc: Option<Loc>,
    /// Each item with the position of its group.
    pub(crate) operands: SmallVec<[(u8, ValueId); 4]>,
    pub(crate) results: SmallVec<[(u8, Type); 2]>,
    pub(crate) regions: Vec<(u8, RegionId)>,
    pub(crate) successors: Vec<(u8, BlockId)>,
    pub(crate) attrs: SmallVec<[(AttrKey, Attr); 6]>,
    /// Attributes whose names are not interned yet.
    pub(crate) undeclared: Vec<(String, Attr)>,
    /// The `operandSegmentSizes` that the reader met.
    pub(crate) segments: Option<Attr>,
}

/// The group of each of `total` items that are shared out evenly among `fields`; the last group if they cannot be.
pub(crate) fn groups(fields: &[Field], total: usize) -> impl Iterator<Item = u8> {
    let shared = (0..fields.len()).flat_map(move |index| group_range(fields, index, total).map(move |_| index as u8));
    shared.chain(std::iter::repeat(fields.len().saturating_sub(1) as u8)).take(total)
}

impl OpState {
    /// An op of a declared kind, with nothing in it.
    pub fn new(kind: OpKind) -> Self {
        Self {
            kind,
            loc: None,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            attrs: SmallVec::new(),
            undeclared: Vec::new(),
            segments: None,
        }
    }

    /// An op that no dialect declares. Its operands, regions and successors each form one group, `"all"`.
    pub fn unknown(cx: &Context, name: &str) -> Self {
        let mut state = Self::new(OpKind::UNKNOWN);
        state.attrs.push((AttrKey::OP_NAME, cx.string_attr(name)));
        state
    }

    /// An op with the kind, location, operands, result types, attributes and successors of `op`, but not its regions.
    pub fn like(op: Op<'_>) -> Self {
        let spec = op.kind().spec();
        let mut state = Self::new(op.kind()).loc(op.loc());
        state.operands.extend(op.grouped_operands());
        state.results.extend(groups(spec.results, op.results().len()).zip(op.results().iter().map(|&v| op.ty(v))));
        state.successors.extend(groups(spec.successors, op.successors().len()).zip(op.successors().iter().copied()));
        state.attrs.extend(op.attr_rows());
        // Rows are listed from the last that was made, and a copy with the same order finds the same template.
        state.attrs.reverse();
        state
    }

    /// Which op it will be.
    pub fn kind(&self) -> OpKind {
        self.kind
    }

    /// Sets the location. Without one the op gets the builder's.
    pub fn loc(mut self, loc: Loc) -> Self {
        self.loc = Some(loc);
        self
    }

    /// Adds an operand to a group.
    pub fn operand(self, group: impl AsName<ValueId>, value: ValueId) -> Self {
        self.operands(group, [value])
    }

    /// Adds operands to a group; an `Option` serves for an optional one.
    pub fn operands(mut self, group: impl AsName<ValueId>, values: impl IntoIterator<Item = ValueId>) -> Self {
        self.add_operands(group, values);
        self
    }

    /// Adds a result after the others.
    pub fn result(self, ty: Type) -> Self {
        self.results([ty])
    }

    /// Adds results after the others.
    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.add_results(types);
        self
    }

    /// Sets an attribute, declared or not, by its MLIR name. `None` leaves it as it is.
    pub fn attr(mut self, name: impl AsName<Attr>, value: impl Into<Option<Attr>>) -> Self {
        if let Some(value) = value.into() {
            self.set_attr(name, value);
        }
        self
    }

    /// Sets a flag if `on`.
    pub fn flag(self, name: impl AsName<Attr>, on: bool) -> Self {
        self.attr(name, on.then_some(Attr::UNIT))
    }

    /// Gives the op a region that no op holds yet. A declared region that is left out is made empty.
    pub fn region(mut self, group: impl AsName<RegionId>, region: RegionId) -> Self {
        self.add_region(group.text(), region);
        self
    }

    /// Like [`OpState::region`], for the op's first or only region.
    pub fn body(self, region: RegionId) -> Self {
        let group = self.kind.spec().regions[0].name;
        self.region(group, region)
    }

    /// Adds a successor to a group.
    pub fn successor(mut self, group: impl AsName<BlockId>, block: BlockId) -> Self {
        self.add_successor(group.text(), block);
        self
    }

    /// Like [`OpState::operands`].
    pub fn add_operands(&mut self, group: impl AsName<ValueId>, values: impl IntoIterator<Item = ValueId>) {
        let group = self.kind.operand_slot(group.text()) as u8;
        values.into_iter().for_each(|value| self.operands.push((group, value)));
    }

    /// Like [`OpState::results`].
    pub fn add_results(&mut self, types: impl IntoIterator<Item = Type>) {
        types.into_iter().for_each(|ty| self.results.push((u8::MAX, ty)));
    }

    /// Like [`OpState::attr`].
    pub fn set_attr(&mut self, name: impl AsName<Attr>, value: Attr) {
        match self.kind.attr_slot(name.text()) {
            Some(slot) => self.set_by_key(AttrKey::declared(slot), value),
            None => self.undeclared.push((name.text().to_owned(), value)),
        }
    }

    pub(crate) fn set_by_key(&mut self, key: AttrKey, value: Attr) {
        match self.attrs.iter_mut().find(|(other, _)| *other == key) {
            Some(row) => row.1 = value,
            None => self.attrs.push((key, value)),
        }
    }

    /// Like [`OpState::region`].
    pub fn add_region(&mut self, group: &str, region: RegionId) {
        self.regions.push((self.kind.field(self.kind.spec().regions, group) as u8, region));
    }

    /// Like [`OpState::successor`].
    pub fn add_successor(&mut self, group: &str, block: BlockId) {
        self.successors.push((self.kind.field(self.kind.spec().successors, group) as u8, block));
    }

    /// The operands that a group has so far.
    pub fn get_operands(&self, group: &str) -> impl Iterator<Item = ValueId> + use<'_> {
        let group = self.kind.operand_slot(group) as u8;
        self.operands.iter().filter(move |&&(other, _)| other == group).map(|&(_, value)| value)
    }

    /// The result types so far, in the order in which they were added.
    pub fn get_results(&self) -> impl ExactSizeIterator<Item = Type> {
        self.results.iter().map(|&(_, ty)| ty)
    }

    /// A declared attribute, if it has been set. Its kind is not checked until the op is made.
    pub fn get_attr(&self, name: &str) -> Option<Attr> {
        let key = AttrKey::declared(self.kind.attr_slot(name)?);
        self.attrs.iter().find(|&&(other, _)| other == key).map(|&(_, value)| value)
    }

    pub(crate) fn sort_groups(&mut self) {
        fn sort<T>(items: &mut [(u8, T)]) {
            if !items.is_sorted_by_key(|item| item.0) {
                items.sort_by_key(|item| item.0);
            }
        }
        sort(&mut self.operands);
        sort(&mut self.results);
        sort(&mut self.regions);
        sort(&mut self.successors);
    }
}
