//! `acc-loop-tiling`: splits each loop of a nest with a `tile` clause in two, one over the tiles and one over the
//! elements of a tile (OpenACC 3.3, section 2.9.8).
//!
//! `gang` stays on the outermost tile loop. `vector` moves to the outermost element loop, or else `worker` does.

use std::num::NonZeroU16;
use std::ops::Range;

use accolade_dialects::acc::{DeviceType, Loop, Yield};
use accolade_dialects::arith::{self, IntPredicate, constant_int};
use accolade_ir_core::schema::View;
use accolade_ir_core::{Attr, Builder, Module, Name, Op, OpId, OpState, Point, RegionId, Result, Type, Unit, ValueId};

use crate::{Failed, List, Options, Pass, PassContext, PassInfo, PipelineError};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-loop-tiling", "Split loops that have a tile clause into tiles", create).with_options(&[
        ("default-tile-size", "the size that `*` stands for (default: 32)"),
        ("any-trip-count", "let a 32-bit loop from a small constant run 2^31 iterations (default: false)"),
    ]);

const DEFAULT_SIZE: i64 = 32;

fn create(options: &Options<'_>) -> Result<Box<dyn Pass>, PipelineError> {
    let default_size = options.value::<NonZeroU16>("default-tile-size")?.map_or(DEFAULT_SIZE, |size| size.get().into());
    Ok(Box::new(LoopTiling { default_size, any_trip_count: options.flag("any-trip-count", false)? }))
}

pub(crate) struct LoopTiling {
    default_size: i64,
    /// Without it, a loop that takes some two billion iterations to come near its limit is tiled as LLVM tiles it.
    any_trip_count: bool,
}

impl LoopTiling {
    pub(crate) const FOR_ANY_TRIP_COUNT: Self = Self { default_size: DEFAULT_SIZE, any_trip_count: true };
}

impl Pass for LoopTiling {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let selects = |unit: &Unit| unit.scan::<Loop>().any(|nest| is_tileable(*nest));
        context.edit_roots(module, selects, |cx, unit, roots, scratch| {
            let ops = roots.iter().flat_map(|&root| unit.op(root).walk());
            let nests = List::from_iter_in(ops.filter(|&op| is_tileable(op)).map(Op::id), scratch);
            nests.into_iter().try_for_each(|nest| self.tile(&mut Builder::new(cx, unit, Point::Before(nest)), nest))
        })?;
        Ok(())
    }
}

/// A loop made of branches has no bounds to split, and one that yields values can be left early.
fn is_tileable(op: Op<'_>) -> bool {
    op.cast::<Loop>().is_some_and(|nest| {
        !nest.tile(DeviceType::None).is_empty() && !nest.induction_vars().is_empty() && nest.yielded().is_empty()
    })
}

/// The operand group and the attributes that make up one clause of a loop.
struct LoopClause(Name<ValueId>, &'static [Name<Attr>]);

const F: &<Loop<'_> as View<'_>>::Fields = Loop::FIELDS;
const GANG: LoopClause = LoopClause(F.gang_operands, &[F.gang_only, F.gang_args, F.gang_segments, F.gang_device_types]);
const WORKER: LoopClause = LoopClause(F.worker_operands, &[F.worker_only, F.worker_device_types]);
const VECTOR: LoopClause = LoopClause(F.vector_operands, &[F.vector_only, F.vector_device_types]);
/// What every loop of the new nest repeats.
const SHARED: [LoopClause; 4] = [
    LoopClause(F.private_operands, &[F.seq, F.independent, F.auto]),
    LoopClause(F.firstprivate_operands, &[]),
    LoopClause(F.reduction_operands, &[]),
    LoopClause(F.cache_operands, &[]),
];

impl LoopClause {
    fn copy(&self, from: Op<'_>, to: OpState) -> OpState {
        let to = to.operands(self.0, from.operand_group(self.0).iter().copied());
        self.1.iter().fold(to, |to, &name| to.attr(name, from.attr(name)))
    }
}

/// The control of one induction variable. All of its values have one type.
#[derive(Clone, Copy)]
struct Control {
    lower: ValueId,
    upper: ValueId,
    step: ValueId,
    is_inclusive: bool,
    /// Whether the type is known to hold the start of a tile after the last.
    has_room: bool,
}

impl LoopTiling {
    fn tile(&self, b: &mut Builder<'_>, id: OpId) -> Result<()> {
        let nest: Loop<'_> = b.view(id);
        let (body, depth) = (nest.body(), nest.induction_vars().len());
        let collapsed = nest.collapse(DeviceType::None).map_or(1, |count| count.clamp(1, depth as i64) as usize);
        let sizes: Vec<_> = nest.tile(DeviceType::None).iter().copied().take(depth).collect();
        nest.ensure(sizes.iter().all(|&size| constant_int(b, size) != Some(0)), "needs tile sizes above zero")?;
        let inner_level = if nest.vector(DeviceType::None).is_some() { &VECTOR } else { &WORKER };

        let originals: Vec<_> = (0..depth).map(|level| self.control(b, id, level, sizes.get(level).copied())).collect();
        let mut tiles = originals.clone();
        for (tile, &size) in tiles.iter_mut().zip(&sizes) {
            tile.step = self.tile_step(b, tile.step, size);
        }

        let mut builder = NestBuilder { b: b.at(Point::Before(id)), original: id };
        let mut variables = Vec::new();
        for levels in tile_loops(depth, sizes.len(), collapsed) {
            let is_outermost = levels.start == 0;
            let states_bounds = collapsed < sizes.len();
            variables.extend(builder.open(&tiles[levels], states_bounds, |original, state| {
                if is_outermost { outermost_clauses(original, state, inner_level) } else { state }
            }));
        }
        let element =
            |level: usize| element_control(&mut builder.b, originals[level], variables[level], tiles[level].step);
        let elements: Vec<_> = (0..sizes.len()).map(element).collect();
        for (level, element) in elements.into_iter().enumerate() {
            let clauses = |original: Op<'_>, state| if level == 0 { inner_level.copy(original, state) } else { state };
            variables[level] = builder.open(&[element], false, clauses)[0];
        }
        builder.finish(body, &variables);
        b.erase(id);
        Ok(())
    }

    /// The control of the original's loop at `level`, in 64 bits if the end of the last tile may need them.
    fn control(&self, b: &mut Builder<'_>, id: OpId, level: usize, size: Option<ValueId>) -> Control {
        let nest: Loop<'_> = b.view(id);
        let (lower, upper, step) = (nest.lower_bounds()[level], nest.upper_bounds()[level], nest.steps()[level]);
        let (ty, is_inclusive) = (b.ty(nest.induction_vars()[level]), nest.includes_upper_bound(level));
        let size = size.map(|size| constant_int(b, size).map(|size| if size < 0 { self.default_size } else { size }));
        // Nothing that is computed lies further out than a whole tile beyond the last value.
        let end = || constant_int(b, upper)?.checked_add(constant_int(b, step)?.checked_mul(size.flatten()?)?);
        let width = b.cx().int_width(ty).unwrap_or(64);
        let is_small = |value: Option<i64>| value.is_some_and(|value| i16::try_from(value).is_ok());
        let starts_small = is_small(constant_int(b, lower)) && matches!(constant_int(b, step), Some(1 | -1));
        let fits = match end() {
            _ if size.is_none() => true,
            _ if width < 32 => false,
            Some(end) => width >= 64 || i32::try_from(end).is_ok(),
            None => starts_small && is_small(size.flatten()) && (width >= 64 || !self.any_trip_count),
        };
        let ty = if !fits && width < 64 { Type::I64 } else { ty };
        let [lower, upper, step] = [lower, upper, step].map(|value| arith::int_cast(b, value, ty));
        Control { lower, upper, step, is_inclusive, has_room: fits || width < 64 }
    }

    /// The distance between the starts of two tiles. A negative size is how `*` is spelled.
    fn tile_step(&self, b: &mut Builder<'_>, step: ValueId, size: ValueId) -> ValueId {
        let ty = b.ty(step);
        let known_size = constant_int(b, size).map(|size| if size < 0 { self.default_size } else { size });
        let size = match (constant_int(b, step), known_size) {
            (Some(step), Some(size)) => return arith::int(b, i128::from(step) * i128::from(size), ty),
            (None, Some(size)) => arith::int(b, size, ty),
            (_, None) => arith::int_cast(b, size, ty),
        };
        arith::mul(b, step, size)
    }
}

/// The induction variables of each tile loop. Those that were collapsed stay together, and the last loop takes any that
/// are not tiled.
fn tile_loops(depth: usize, tiled: usize, collapsed: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(0).chain(collapsed..tiled);
    starts.clone().zip(starts.skip(1).chain([depth])).map(|(start, end)| start..end)
}

fn outermost_clauses(original: Op<'_>, state: OpState, inner_level: &LoopClause) -> OpState {
    let levels = [&GANG, &WORKER, &VECTOR].into_iter().filter(|level| level.0 != inner_level.0);
    let state = levels.fold(state, |state, level| level.copy(original, state));
    let kept = [F.combined, F.collapse_counts, F.collapse_device_types];
    kept.into_iter().fold(state, |state, name| state.attr(name, original.attr(name)))
}

/// The loop over the tile that starts at `start`. It ends where the next tile starts or the original ends, whichever
/// comes first in the direction of the step.
fn element_control(b: &mut Builder<'_>, original: Control, start: ValueId, tile_step: ValueId) -> Control {
    let (ty, next) = (b.ty(start), original.has_room.then(|| arith::add(b, start, tile_step)));
    let end = |b: &mut Builder<'_>, counts_down: bool| match next {
        Some(next) => {
            let end = last_before(b, original, next, counts_down);
            if counts_down { arith::max(b, original.upper, end) } else { arith::min(b, original.upper, end) }
        }
        None => nearer_end(b, original, start, tile_step, counts_down),
    };
    let upper = match constant_int(b, original.step) {
        Some(step) => end(b, step < 0),
        None => {
            let (down, up, zero) = (end(b, true), end(b, false), arith::int(b, 0, ty));
            let counts_down = arith::cmpi(b, IntPredicate::Slt, original.step, zero);
            arith::select(b, counts_down, down, up)
        }
    };
    Control { lower: start, upper, ..original }
}

/// The bound that stops a loop like `original` just before `next`.
fn last_before(b: &mut Builder<'_>, original: Control, next: ValueId, counts_down: bool) -> ValueId {
    if !original.is_inclusive {
        return next;
    }
    let ty = b.ty(next);
    let one = arith::int(b, 1, ty);
    if counts_down { arith::add(b, next, one) } else { arith::sub(b, next, one) }
}

/// The end of a tile, from distances, which unlike the start of the next tile cannot overflow.
fn nearer_end(
    b: &mut Builder<'_>,
    original: Control,
    start: ValueId,
    tile_step: ValueId,
    counts_down: bool,
) -> ValueId {
    let reach = last_before(b, original, tile_step, counts_down);
    if !counts_down {
        let left = arith::sub(b, original.upper, start);
        let distance = arith::min_unsigned(b, left, reach);
        return arith::add(b, start, distance);
    }
    let ty = b.ty(start);
    let zero = arith::int(b, 0, ty);
    let (left, reach) = (arith::sub(b, start, original.upper), arith::sub(b, zero, reach));
    let distance = arith::min_unsigned(b, left, reach);
    arith::sub(b, start, distance)
}

/// Builds loops, each inside the one before.
struct NestBuilder<'a> {
    b: Builder<'a>,
    original: OpId,
}

impl NestBuilder<'_> {
    /// Inserts a loop and moves into it. Returns its induction variables.
    fn open(
        &mut self,
        controls: &[Control],
        states_bounds: bool,
        add_clauses: impl FnOnce(Op<'_>, OpState) -> OpState,
    ) -> Vec<ValueId> {
        let b = &mut self.b;
        let types: Vec<_> = controls.iter().map(|control| b.ty(control.lower)).collect();
        let (body, end) = b.region(&types, |b, _| b.insert(OpState::new(Yield::KIND)));
        let mut state = OpState::new(Loop::KIND).body(body);
        for control in controls {
            state = state.operand(F.lower_bounds, control.lower).operand(F.upper_bounds, control.upper);
            state = state.operand(F.steps, control.step);
        }
        if states_bounds || controls.iter().any(|control| control.is_inclusive) {
            let flags = controls.iter().map(|control| control.is_inclusive.into());
            state.set_attr(F.inclusive_upper_bounds, b.cx().dense_array_attr(Type::I1, flags));
        }
        let original = b.op(self.original);
        let state = add_clauses(original, SHARED.iter().fold(state, |state, clause| clause.copy(original, state)));
        b.insert(state);
        b.move_to(Point::Before(end));
        b.region_arguments(body).to_vec()
    }

    /// Makes the blocks of `body` those of the innermost loop, with `variables` for its arguments.
    fn finish(mut self, body: RegionId, variables: &[ValueId]) {
        let b = &mut self.b;
        let (innermost, entry) = (b.block(), b.entry_block(body).expect("it has induction variables"));
        for (old, &new) in b.arguments(entry).to_vec().into_iter().zip(variables) {
            let ty = b.ty(old);
            let new = arith::int_cast(b, new, ty);
            b.replace_all_uses(old, new);
        }
        let placeholder = b.terminator(innermost).expect("`open` ends each loop").id();
        b.erase(placeholder);
        b.move_ops(entry, Point::End(innermost));
        let region = b.block_region(innermost).expect("it is the body of a loop");
        for block in b.blocks(body).skip(1).collect::<Vec<_>>() {
            b.move_block(block, region, None);
        }
    }
}
