//! Loops that count from zero, and the transformations that name them.

use accolade_ir_core::schema::{Constraint, Custom, INTEGER_OR_INDEX, Many, Maybe, One};
use accolade_ir_core::{
    Analysis, Op, OpId, OpState, Reader, RegionId, RegionStyle, Result, SparseMap, Traits, Unit, ValueId, Writer, ops,
};

use super::attrs::Handle;
use crate::common::{add_result, types_of, verify_arguments};

const HANDLE: Constraint = Constraint::new("`!omp.cli`", |cx, ty| cx.type_as(ty) == Some(&Handle::Loop));

ops! {
    /// A name for a loop that a later op defines.
    NewHandle = "omp.new_cli" {
        results { handle: One = HANDLE }
        .format("%attrs")
        .infer(|r, state| add_result(state, r.cx().dialect_type(Handle::Loop)))
        .name_results(name_handle)
    }

    /// Runs its region a number of times.
    CanonicalLoop = "omp.canonical_loop" {
        operands { trip_count: One = INTEGER_OR_INDEX, handle: Maybe = HANDLE }
        regions { body: One }
        .traits(Traits::LOOP)
        .format("{($handle)} %loop%attrs")
        .customs(&[Custom::new("loop", read_loop, write_loop)])
        .verify(|op, _| verify_arguments(op, op.regions()[0], types_of(op, &op.operands()[..1])))
        .name_arguments(name_counter)
    }

    /// Cuts nested loops into tiles: first the loops over the tiles, then those inside one.
    Tile = "omp.tile" {
        operands { generated: Many = HANDLE, tiled: Many = HANDLE, sizes: Many = INTEGER_OR_INDEX }
        .format(" {($generated) }<- ($tiled){ sizes($sizes : %type(sizes))}%attrs")
        .verify(|op, _| op.ensure(Tile(op).sizes().len() == Tile(op).tiled().len(), "needs a size for each loop"))
    }

    /// Lets the compiler unroll a loop as it sees fit.
    Unroll = "omp.unroll_heuristic" {
        operands { handle: One = HANDLE }
        .format("($handle)%attrs")
    }
}

fn read_loop(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let counter = r.argument()?;
    r.expect("in")?;
    r.expect("range")?;
    let trip_count = r.enclosed("(", ")", Reader::operand)?;
    r.require_type(trip_count, counter.ty)?;
    state.add_operands("trip_count", [trip_count]);
    state.add_region("body", r.region(&[counter])?);
    Ok(())
}

fn write_loop(w: &mut Writer<'_>, op: Op<'_>) {
    let (body, trip_count) = (CanonicalLoop(op).body(), CanonicalLoop(op).trip_count());
    w.typed_values(op.unit().region_arguments(body)).text(" in range(").value(trip_count).text(") ");
    w.region(body, RegionStyle::BODY);
}

/// A handle is named after the loop that it stands for.
fn name_handle(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str)) {
    let (unit, handle) = (op.unit(), op.result());
    let text = unit.users(handle).find_map(|user| {
        let Some(tile) = user.cast::<Tile>() else {
            return user.is::<CanonicalLoop>().then(|| format!("canonloop{}", suffix(user)));
        };
        let position = tile.generated().iter().position(|&generated| generated == handle)?;
        Some(match position.checked_sub(tile.sizes().len()) {
            Some(inner) => format!("intratile{}", inner + 1),
            None => format!("grid{}", position + 1),
        })
    });
    name(handle, text.as_deref().unwrap_or("cli"));
}

fn name_counter(op: Op<'_>, name: &mut dyn FnMut(ValueId, &str)) {
    let text = format!("iv{}", suffix(op));
    op.unit().region_arguments(op.regions()[0]).iter().for_each(|&counter| name(counter, &text));
}

fn suffix(op: Op<'_>) -> String {
    op.unit().analysis::<Suffixes>().0.get(op.id()).cloned().unwrap_or_default()
}

/// What tells each loop's names from the others': the way to it, less the steps that involve no choice. `_s1` is the
/// second op with regions among several, `_r1` the second region of an op, and `_d1` a loop directly inside another.
struct Suffixes(SparseMap<OpId, String>);

/// A region, the suffix of the way to it, and the number of loops around it since the last choice.
type Visit = (RegionId, String, usize);

impl Analysis for Suffixes {
    fn compute(unit: &Unit) -> Self {
        let (mut suffixes, mut pending) = (SparseMap::default(), Vec::<Visit>::new());
        pending.extend(unit.top_ops().flat_map(Op::regions).map(|&region| (region, String::new(), 0)));
        while let Some((region, way, depth)) = pending.pop() {
            let ops = unit.blocks(region).flat_map(|block| unit.ops(block));
            let holders: Vec<_> = ops.filter(|op| !op.regions().is_empty()).collect();
            for (position, &op) in holders.iter().enumerate() {
                let (way, mut depth) = choose(&way, depth, 's', position, holders.len());
                if op.is::<CanonicalLoop>() {
                    suffixes.insert(op.id(), with_depth(&way, depth));
                    depth += 1;
                }
                for (position, &region) in op.regions().iter().enumerate() {
                    let (way, depth) = match op.has(Traits::ISOLATED) {
                        true => (String::new(), 0),
                        false => choose(&way, depth, 'r', position, op.regions().len()),
                    };
                    pending.push((region, way, depth));
                }
            }
        }
        Self(suffixes)
    }
}

fn with_depth(way: &str, depth: usize) -> String {
    if depth == 0 { way.into() } else { format!("{way}_d{depth}") }
}

/// Takes the step to one of `count` things. A real choice ends the nest of loops around it.
fn choose(way: &str, depth: usize, letter: char, position: usize, count: usize) -> (String, usize) {
    if count == 1 {
        (way.into(), depth)
    } else {
        (format!("{}_{letter}{position}", with_depth(way, depth.saturating_sub(1))), 0)
    }
}
