//! `acc.loop` as a nest of `scf.for`.

use accolade_dialects::acc::Loop;
use accolade_dialects::arith::{self, IntPredicate, constant_int};
use accolade_dialects::scf;
use accolade_ir_core::{Builder, OpId, OpState, Point, Result, Type, Unit, ValueId};

use crate::util::regions::{exits, splice, unwrap_body};

/// Converts the loop at the builder, whose private copies must have been made.
pub(super) fn convert(b: &mut Builder<'_>, id: OpId) -> Result<()> {
    let nest: Loop<'_> = b.view(id);
    let (body, variables) = (nest.body(), nest.induction_vars().to_vec());
    if variables.is_empty() {
        // Its control is in its own branches.
        let yielded = exits(b, body).first().map_or(0, |&exit| b.op(exit).operands().len());
        nest.ensure(nest.yielded().is_empty() || yielded == nest.yielded().len(), "must yield each of its results")?;
        unwrap_body(b, id);
        return Ok(());
    }
    nest.ensure(nest.yielded().is_empty(), "with both bounds and results cannot be turned into host code")?;
    let control = |level| {
        let bounds = [nest.lower_bounds()[level], nest.upper_bounds()[level], nest.steps()[level]];
        (bounds, nest.includes_upper_bound(level))
    };
    let controls: Vec<_> = (0..variables.len()).map(control).collect();

    let inner = &mut b.at(Point::Before(id));
    let open = |(bounds, is_inclusive): ([ValueId; 3], bool)| match constant_int(inner, bounds[2]) {
        Some(step @ 1..) if ends_in_range(inner, bounds[1], step) => open_ascending(inner, bounds, is_inclusive),
        _ => open_counted(inner, bounds, is_inclusive),
    };
    let values: Vec<_> = controls.into_iter().map(open).collect();
    for (variable, value) in variables.into_iter().zip(values) {
        let ty = inner.ty(variable);
        let value = arith::int_cast(inner, value, ty);
        inner.replace_all_uses(variable, value);
    }
    let entry = inner.entry_block(body).expect("it has induction variables");
    (0..inner.arguments(entry).len()).rev().for_each(|index| inner.erase_argument(entry, index));
    splice(inner, body);
    b.erase(id);
    Ok(())
}

/// Whether an `index` can take one more `step` than the loop does. A step of one ends at the source's own last value.
fn ends_in_range(unit: &Unit, upper: ValueId, step: i64) -> bool {
    let is_narrow = unit.cx().int_width(unit.ty(upper)).is_some_and(|width| width < 64);
    step == 1 || is_narrow || constant_int(unit, upper).is_some_and(|upper| upper.checked_add(step).is_some())
}

/// Opens a loop with the same bounds. Returns the induction variable, as an `index`.
fn open_ascending(b: &mut Builder<'_>, [lower, upper, step]: [ValueId; 3], is_inclusive: bool) -> ValueId {
    let [lower, mut upper] = [lower, upper].map(|bound| arith::int_cast(b, bound, Type::INDEX));
    if is_inclusive {
        let one = arith::index(b, 1);
        upper = arith::add_nsw(b, upper, one);
    }
    let step = arith::int_cast(b, step, Type::INDEX);
    open(b, lower, upper, step)
}

/// Opens a loop that counts the iterations, because `scf.for` cannot step down or near the largest `index`. Returns the same as [`open_ascending`].
fn open_counted(b: &mut Builder<'_>, bounds: [ValueId; 3], is_inclusive: bool) -> ValueId {
    let [lower, mut last, step] = bounds.map(|bound| arith::int_cast(b, bound, Type::INDEX));
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    if !is_inclusive {
        let counts_down = arith::cmpi(b, IntPredicate::Slt, step, zero);
        let (above, below) = (arith::add(b, last, one), arith::sub(b, last, one));
        last = arith::select(b, counts_down, above, below);
    }
    let distance = arith::sub(b, last, lower);
    let distance = arith::add(b, distance, step);
    let count = arith::div(b, distance, step);
    let iteration = open(b, zero, count, one);
    let offset = arith::mul(b, iteration, step);
    arith::add(b, lower, offset)
}

/// Inserts an `scf.for` and moves into it. Returns its induction variable.
fn open(b: &mut Builder<'_>, lower: ValueId, upper: ValueId, step: ValueId) -> ValueId {
    let f = scf::For::FIELDS;
    let (body, end) = b.region(&[Type::INDEX], |b, _| b.insert(OpState::new(scf::Yield::KIND)));
    let state = OpState::new(scf::For::KIND).operand(f.lower, lower).operand(f.upper, upper).operand(f.step, step);
    b.insert(state.body(body));
    b.move_to(Point::Before(end));
    b.region_arguments(body)[0]
}
