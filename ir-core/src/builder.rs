//! Inserting ops one after another.

use std::ops::{Deref, DerefMut};

use crate::{BlockId, Context, Loc, Mapping, Op, OpId, OpState, Point, RegionId, Type, Unit, ValueId};

/// A position in a unit, and the location that new ops get. It dereferences to the unit.
///
/// Each op goes after the one before it. The op that followed the position when it was set must stay where it is.
pub struct Builder<'a> {
    cx: &'a Context,
    unit: &'a mut Unit,
    /// `Before` or `End`, which stay put as ops are inserted.
    point: Point,
    loc: Loc,
}

impl<'a> Builder<'a> {
    /// A builder at `point`, with the location of the op that names the point or holds its block.
    pub fn new(cx: &'a Context, unit: &'a mut Unit, point: Point) -> Self {
        let loc = match point {
            Point::Before(op) | Point::After(op) => unit.op(op).loc(),
            Point::Start(block) | Point::End(block) => unit.block_op(block).map_or(Loc::UNKNOWN, Op::loc),
        };
        let mut builder = Self { cx, unit, point, loc };
        builder.move_to(point);
        builder
    }

    /// A builder for the top-level ops of `unit`.
    pub fn top_level(cx: &'a Context, unit: &'a mut Unit, loc: Loc) -> Self {
        Self { cx, point: Point::End(unit.top_block()), unit, loc }
    }

    /// The context, which unlike [`Unit::cx`] does not borrow the builder.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// Where the next op goes.
    pub fn point(&self) -> Point {
        self.point
    }

    /// The block that the next op goes into.
    pub fn block(&self) -> BlockId {
        self.unit.around(self.point).0
    }

    /// Moves to `point`.
    pub fn move_to(&mut self, point: Point) {
        let (block, _, next) = self.unit.around(point);
        self.point = next.map_or(Point::End(block), Point::Before);
    }

    /// The location that new ops get.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// Changes the location that new ops get.
    pub fn use_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// A builder at another point, with the same location.
    pub fn at(&mut self, point: Point) -> Builder<'_> {
        let mut builder = Builder { cx: self.cx, unit: self.unit, point, loc: self.loc };
        builder.move_to(point);
        builder
    }

    /// Inserts an op.
    pub fn insert(&mut self, mut state: OpState) -> OpId {
        state.loc.get_or_insert(self.loc);
        self.unit.insert(self.point, state)
    }

    /// Inserts an op, and returns its first result.
    pub fn value(&mut self, state: OpState) -> ValueId {
        let op = self.insert(state);
        self.unit.op(op).result()
    }

    /// Makes a region of one block, which `fill` fills given its arguments. Pass the region to [`OpState::region`].
    pub fn region<T>(
        &mut self,
        arguments: &[Type],
        fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> T,
    ) -> (RegionId, T) {
        let region = self.unit.new_region();
        let block = self.unit.append_block(region, arguments, self.loc);
        let arguments = self.unit.arguments(block).to_vec();
        (region, fill(&mut self.at(Point::End(block)), &arguments))
    }

    /// Inserts a copy of an op of this unit.
    pub fn copy(&mut self, op: OpId, mapping: &mut Mapping) -> OpId {
        self.unit.clone_op(op, self.point, mapping)
    }

    /// Inserts a copy of an op of another unit. `mapping` must cover the values that it uses from outside.
    pub fn import(&mut self, op: Op<'_>, mapping: &mut Mapping) -> OpId {
        self.unit.import_op(op, self.point, mapping)
    }
}

impl Deref for Builder<'_> {
    type Target = Unit;

    #[inline]
    fn deref(&self) -> &Unit {
        self.unit
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Unit {
        self.unit
    }
}
