//! Making an `acc.loop` of each shape that flang gives a `do` construct.
//!
//! A loop that runs all its iterations gets bounds and block arguments, and its body starts by storing those in its
//! variables. Any other stays as it is, inside an `unstructured` op.

use accolade_dialects::fir::build;
use accolade_dialects::{acc, arith, cf, fir, hlfir};
use accolade_ir_core::{BlockId, Builder, Op, OpId, OpState, Point, RegionId, Result, Type, Unit, ValueId};

use super::markers::erase_with_sources;
use super::regions::{Blocks, Body, End, continue_in, entered};
use super::{Function, Site};
use crate::flang::do_variables::include_upper_bounds;
use crate::util::trips::control_of;

/// One variable of a loop, with its first value, last value and step.
#[derive(Clone, Copy)]
struct Index {
    variable: ValueId,
    control: [ValueId; 3],
}

/// `depth` is the number of its indices.
pub(super) fn make(function: &mut Function<'_>, site: &mut Site<'_>, depth: usize) -> Result<()> {
    let (unit, home) = (&*function.unit, function.unit.op(site.begin).block());
    let holder = site.body.and_then(|body| unit.op(body).ancestors().find(|op| op.block() == home)).map(Op::id);
    let end = match holder {
        Some(holder) => {
            let b = &mut function.at(Point::Before(holder), site.loc);
            match counted(b, holder).or_else(|| concurrent(b, holder)) {
                Some((op, indices)) => {
                    (site.op, site.indices) = (Some(op), indices);
                    return Ok(());
                }
                None => End::Before(final_store(b.op(holder)).map_or(b.op(holder), |it| *it).next().map(Op::id)),
            }
        }
        None => {
            let levels = Level::nest(unit, home.expect("it is in a block"), depth).unwrap_or_default();
            site.indices = levels.iter().map(|level| level.index.variable).collect();
            site.op = from_branches(function, site, &levels);
            if site.op.is_some() {
                return Ok(());
            }
            End::In(levels.first().map(|level| level.exit))
        }
    };
    let body = Body::find(function.unit, site, end)?;
    if let (Body::Blocks(blocks), Some(anchor)) = (&body, site.body)
        && !blocks.holds(function.unit.op(anchor))
    {
        return if site.directive.is_written { Err(entered(site.directive)) } else { Ok(()) };
    }
    site.has_jumps = body.has_jumps();
    let state = OpState::new(acc::Loop::KIND).flag(acc::Loop::FIELDS.unstructured, true);
    site.op = Some(body.enclose(function, site, state, acc::Yield::KIND));
    Ok(())
}

/// Whether the address is that of a named integer. The body finds the target of a pointer anew at each use.
fn is_index(unit: &Unit, variable: ValueId) -> bool {
    let is_integer = fir::pointee(unit.cx(), unit.ty(variable)).is_some_and(|ty| fir::is_integer(unit.cx(), ty));
    is_integer && unit.defining_op(variable).is_some_and(Op::is::<hlfir::Declare>)
}

/// The store of the value that a `fir.do_loop` leaves in its variable.
fn final_store(do_loop: Op<'_>) -> Option<fir::Store<'_>> {
    do_loop.next()?.cast::<fir::Store>().filter(|store| do_loop.results().contains(&store.value()))
}

/// Replaces a `fir.do_loop` that carries its variable.
fn counted(b: &mut Builder<'_>, op: OpId) -> Option<(OpId, Vec<ValueId>)> {
    let do_loop = b.op(op).cast::<fir::DoLoop>()?;
    let (block, last) = (b.only_block(do_loop.body())?, final_store(*do_loop)?);
    let first = b.ops(block).next()?.cast::<fir::Store>().filter(|store| is_index(b, store.address()))?;
    let index =
        Index { variable: first.address(), control: [do_loop.lower_bound(), do_loop.upper_bound(), do_loop.step()] };
    let stepping = [first.id(), b.terminator(block)?.id()];
    let last = last.id();
    b.erase(last);
    stepping.into_iter().for_each(|op| erase_with_sources(b, op, None));
    let made = with_body(b, &[index], block);
    erase_with_sources(b, op, None);
    Some((made, vec![index.variable]))
}

/// Replaces a `fir.do_concurrent`, whose locality the front end has made clauses of.
fn concurrent(b: &mut Builder<'_>, op: OpId) -> Option<(OpId, Vec<ValueId>)> {
    let outer = b.only_block(b.op(op).cast::<fir::DoConcurrent>()?.body())?;
    let nest = b.terminator(outer)?.cast::<fir::DoConcurrentLoop>()?;
    let block = b.only_block(nest.body()).filter(|&block| b.arguments(block).len() == nest.steps().len())?;
    let stores = b.ops(block).filter_map(Op::cast::<fir::Store>).take(nest.steps().len());
    let index = |(depth, store): (usize, fir::Store<'_>)| {
        let control = [nest.lower_bounds(), nest.upper_bounds(), nest.steps()].map(|values| values[depth]);
        (Index { variable: store.address(), control }, store.id())
    };
    let (indices, stores): (Vec<_>, Vec<_>) = stores.enumerate().map(index).unzip();
    let nest = nest.id();
    stores.into_iter().for_each(|store| erase_with_sources(b, store, None));
    let variables: Vec<_> = b.ops(outer).map(Op::id).filter(|&other| other != nest).collect();
    variables.into_iter().for_each(|variable| b.move_op(variable, Point::Before(op)));
    let made = with_body(b, &indices, block);
    b.move_op(nest, Point::Before(op));
    b.erase(op);
    erase_with_sources(b, nest, None);
    Some((made, indices.iter().map(|index| index.variable).collect()))
}

/// Inserts a loop whose body is the ops of `block`.
fn with_body(b: &mut Builder<'_>, indices: &[Index], block: BlockId) -> OpId {
    let (body, end) = b.region(&[], |b, _| b.insert(OpState::new(acc::Yield::KIND)));
    b.move_ops(block, Point::Before(end));
    with_region(b, indices, body)
}

fn with_region(b: &mut Builder<'_>, indices: &[Index], body: RegionId) -> OpId {
    let (cx, entry) = (b.cx(), b.entry_block(body).expect("a loop has a body"));
    let (mut state, start) = (OpState::new(acc::Loop::KIND), Point::Before(b.ops(entry).next().expect("it ends").id()));
    for index in indices {
        let (ty, loc) = (fir::unwrap_ref(cx, b.ty(index.variable)), b.loc());
        for (group, value) in acc::Loop::CONTROL.into_iter().zip(index.control) {
            state.add_operands(group, [in_type(b, value, ty)]);
        }
        let argument = b.add_argument(entry, ty, loc);
        build::store(&mut b.at(start), argument, index.variable);
    }
    let op = b.insert(state.body(body));
    include_upper_bounds(b, op);
    op
}

/// flang counts in `index`, but the variable's own type lets LLVM see that it does not wrap.
fn in_type(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let value = b.defining(value).filter(|_| b.ty(value) == Type::INDEX).map_or(value, fir::Convert::value);
    match arith::constant_int(b, value).filter(|_| b.ty(value) != ty) {
        Some(constant) => arith::int(b, constant, ty),
        None => build::convert(b, value, ty),
    }
}

/// One index of a loop that is spelled as branches:
///
/// ```text
/// before: count = (last - first + step) / step; variable = first
/// header: if count > 0 goto body, else goto exit
/// latch:  count = count - 1; variable = variable + step; goto header
/// ```
struct Level {
    index: Index,
    /// The two stores before the loop, and the branch.
    start: [OpId; 3],
    header: BlockId,
    body: BlockId,
    exit: BlockId,
    /// The first op of the latch, unless no iteration gets there.
    stepping: Option<OpId>,
}

impl Level {
    /// The levels of the nest that the block `before` starts.
    fn nest(unit: &Unit, mut before: BlockId, depth: usize) -> Option<Vec<Self>> {
        (0..depth).map(|_| Self::of(unit, before).inspect(|level| before = level.body)).collect()
    }

    fn of(unit: &Unit, before: BlockId) -> Option<Self> {
        let branch = unit.terminator(before)?.cast::<cf::Br>()?;
        let set_variable = branch.previous()?.cast::<fir::Store>().filter(|store| is_index(unit, store.address()))?;
        let set_count = set_variable.previous()?.cast::<fir::Store>()?;
        let header = branch.dest();
        let &[body, exit] = unit.successors(header) else { return None };
        let is_in_latch = |user: &Op<'_>| user.is::<fir::Load>() && user.block() != Some(header);
        Some(Self {
            index: Index { variable: set_variable.address(), control: control_of(unit, set_count.value())? },
            start: [set_count.id(), set_variable.id(), branch.id()],
            header,
            body,
            exit,
            stepping: unit.users(set_count.address()).find(is_in_latch).map(Op::id),
        })
    }
}

/// Replaces the branches of a nest, unless a jump enters or leaves its body.
fn from_branches(function: &mut Function<'_>, site: &Site<'_>, levels: &[Level]) -> Option<OpId> {
    let (outermost, innermost) = (levels.first()?, levels.last()?);
    let blocks = Blocks::find(function.unit, site.directive, innermost.body, End::Before(Some(innermost.stepping?)))?;
    let latch = blocks.next.filter(|_| blocks.targets.is_empty())?;
    let [set_count, set_variable, branch] = outermost.start;
    let b = &mut function.at(Point::Before(branch), site.loc);
    let indices: Vec<_> = levels.iter().map(|level| level.index).collect();
    let op = blocks.replace(b, branch, acc::Yield::KIND, |b, body| with_region(b, &indices, body));

    for store in levels[1..].iter().map(|level| level.start[0]).chain([set_count, set_variable]) {
        erase_with_sources(b, store, None);
    }
    let between = levels[1..].iter().zip(levels).flat_map(|(inner, outer)| [outer.body, inner.exit]);
    let counting: Vec<_> = levels.iter().map(|level| level.header).chain(between).chain([latch]).collect();
    b.erase_blocks(&counting);
    continue_in(b, outermost.exit);
    Some(op)
}
