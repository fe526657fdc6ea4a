//! Calling on the host the functions in loop bounds that have no code for a GPU, as in `do i = 1, this%size()`.
//!
//! They are given a mirror of the device's data, so they see what the kernel would have.

use accolade_dialects::acc::{self, DataClause, DataEntry, EntrySpec, RoutineInfo};
use accolade_dialects::fir::{self, build, mangle};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, IdSet, Mapping, Op, OpId, Point, Result, Symbols, Unit, ValueId};
use accolade_runtime::abi::function;
use foldhash::HashSet;

use super::segments::{is_free, is_idle};
use crate::lower::data::mirrored;
use crate::lower::runtime::Runtime;
use crate::util::is_any;
use crate::util::private_clauses::value_type;

/// The calls in a construct that only the host can make, and whose results are only used for loops' bounds.
pub(super) fn find(construct: Op<'_>, symbols: &Symbols<'_>) -> Vec<OpId> {
    let calls = construct.walk().filter(|&op| is_any!(op, fir::Call | fir::Dispatch) && is_for_bounds(op));
    calls.filter(|&call| needs_host(call, symbols)).map(Op::id).collect()
}

fn is_for_bounds(call: Op<'_>) -> bool {
    let (unit, mut pending, mut seen) = (call.unit(), call.results().to_vec(), IdSet::default());
    let mut reaches_loop = false;
    while let Some(value) = pending.pop() {
        for user in unit.users(value).filter(|user| seen.insert(user.id())) {
            reaches_loop |= user.is::<acc::Loop>();
            match user.is::<acc::Loop>() {
                false if !is_free(user) => return false,
                _ => pending.extend(user.results()),
            }
        }
    }
    reaches_loop
}

/// Whether a call is or leads to one that depends on a dynamic type, or one of another module's procedure that has no
/// `routine` directive.
fn needs_host(call: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let (mut pending, mut seen) = (vec![call], HashSet::default());
    while let Some(op) = pending.pop() {
        if op.is::<fir::Dispatch>() {
            return true;
        }
        let name = op.cast().and_then(fir::Call::callee).filter(|&name| seen.insert(name));
        let Some((name, callee)) = name.and_then(|name| Some((name, symbols.get(name)?))) else { continue };
        let is_of_module = mangle::module(name).is_some() && !mangle::is_in_intrinsic_module(name);
        if is_of_module && callee.unit().entry_block(callee.body()).is_none() && !has_directive(callee, symbols) {
            return true;
        }
        pending.extend(callee.walk().filter(|&op| is_any!(op, fir::Call | fir::Dispatch)));
    }
    false
}

fn has_directive(function: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let names = RoutineInfo::of(function).into_iter().flat_map(|info| &info.0);
    let mut routines = names.filter_map(|&name| symbols.get(function.cx().as_symbol(name)?)?.cast::<acc::Routine>());
    routines.any(|routine| !routine.implicit())
}

/// Moves those of the `calls` that `kernel` starts with before it. The others are errors of the link.
pub(super) fn hoist(
    b: &mut Builder<'_>,
    runtime: &mut Runtime,
    calls: &[OpId],
    [twin, kernel]: [OpId; 2],
    handle: ValueId,
) -> Result<()> {
    let Some(steps) = steps(b.op(kernel), twin, calls) else { return Ok(()) };
    let operands = steps.iter().flat_map(|&step| b.op(step).operands()).copied();
    let is_outer = |&value: &ValueId| fir::is_variable(b.cx(), b.ty(value)) && !b.is_defined_inside(value, kernel);
    let variables: Vec<_> = operands.filter(is_outer).collect();
    let Some(originals) = variables.iter().map(|&it| Original::of(b, it, twin)).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    let (b, mut copies) = (&mut b.at(Point::Before(kernel)), Mapping::default());
    runtime.call(b, function::MIRROR, &[handle]);
    for (variable, original) in variables.into_iter().zip(originals) {
        if copies.get(variable).is_none() {
            copies.insert(variable, original.copy(b, runtime, twin, handle)?);
        }
    }
    for step in steps {
        // A kernel cannot use the host's addresses, so it keeps its own ops for them.
        let is_own = !is_idle(b.op(step));
        b.copy(step, &mut copies);
        if is_own && !b.op(step).is::<hlfir::Associate>() {
            let results: Vec<_> = b.op(step).results().iter().map(|&result| copies.value(result)).collect();
            b.replace_op(step, &results);
        }
    }
    runtime.call(b, function::END_MIRROR, &[]);
    let block = b.entry_block(b.op(kernel).body()).expect("a kernel has a body");
    for op in b.ops(block).map(Op::id).collect::<Vec<_>>().into_iter().rev() {
        let results = b.op(op).results();
        if results.first().is_some_and(|&it| copies.get(it).is_some()) && !results.iter().any(|&it| b.is_used(it)) {
            b.erase(op);
        }
    }
    Ok(())
}

/// The calls that nothing with an effect comes before, with the ops that make and end their arguments, in order.
fn steps(kernel: Op<'_>, twin: OpId, calls: &[OpId]) -> Option<Vec<OpId>> {
    let unit = kernel.unit();
    // No call is given the memory that kernels hand values over in.
    let is_own = |address| unit.is_defined_inside(address, twin) && !unit.is_defined_inside(address, kernel.id());
    let is_harmless = |op: &Op<'_>| {
        calls.contains(&op.id())
            || op
                .cast::<fir::Store>()
                .is_some_and(|it| is_own(it.address()) && DataEntry::defining(unit, it.address()).is_none())
            || op.regions().is_empty() && (is_idle(*op) || is_any!(*op, hlfir::Associate | hlfir::EndAssociate))
    };
    let start: Vec<_> = unit.ops(unit.entry_block(kernel.body())?).take_while(is_harmless).collect();
    let mut needed = IdSet::default();
    for &op in start.iter().rev() {
        if calls.contains(&op.id()) || needed.contains(op.id()) {
            needed.insert(op.id());
            needed.extend(op.operands().iter().filter_map(|&operand| unit.defining_op(operand)).map(Op::id));
        }
    }
    let is_step = |op: &Op<'_>| {
        let ended = op.is::<hlfir::EndAssociate>().then(|| unit.defining_op(op.operands()[0])).flatten();
        needed.contains(ended.unwrap_or(*op).id())
    };
    let steps: Vec<_> = start.into_iter().filter(is_step).collect();
    let is_contained = |op: &Op<'_>| op.results().iter().flat_map(|&it| unit.users(it)).all(|it| steps.contains(&it));
    let can_move = steps.iter().filter(|op| op.is::<hlfir::Associate>()).all(is_contained)
        && !steps.iter().any(|op| op.is::<DataEntry>());
    (can_move && !steps.is_empty()).then(|| steps.into_iter().map(Op::id).collect())
}

/// The host's variable for one that a kernel uses.
enum Original {
    /// A first-private scalar.
    Value(ValueId),
    Mapped(ValueId),
}

impl Original {
    /// There is none for what only the device has, or for a descriptor that may be another there.
    fn of(unit: &Unit, variable: ValueId, twin: OpId) -> Option<Self> {
        let (cx, ty) = (unit.cx(), unit.ty(variable));
        let clause = DataEntry::defining(unit, variable);
        let original = clause.map_or(variable, DataEntry::var);
        if let Some(clause) = clause.filter(|clause| clause.is_private()) {
            let on_host = if clause.recipe().is_some() { original } else { variable };
            let has_value = clause.kind() == DataEntry::FIRSTPRIVATE && value_type(unit, on_host).is_some();
            return has_value.then_some(Self::Value(on_host));
        }
        let is_steady = || {
            unit.users(variable).all(|user| !user.is_inside(twin) || user.is::<fir::Load>())
                && !(fir::is_pointer(cx, ty) && fir::Place::of(unit, original).global().is_some())
        };
        let is_usable = match fir::pointee(cx, ty) {
            _ if fir::is_box_address(cx, ty) => is_steady(),
            Some(data) => !fir::has_dynamic_size(cx, data),
            None => fir::is_box(cx, ty),
        };
        (is_usable && !unit.is_defined_inside(variable, twin)).then_some(Self::Mapped(original))
    }

    fn copy(self, b: &mut Builder<'_>, runtime: &mut Runtime, twin: OpId, handle: ValueId) -> Result<ValueId> {
        match self {
            Self::Value(variable) => {
                let value = build::load(b, variable);
                let copy = build::alloca(b, b.ty(value), &[], &[]);
                build::store(b, value, copy);
                Ok(copy)
            }
            Self::Mapped(variable) => {
                // Behind a private clause with no recipe, it stays the host's when the twin gets the device's.
                let spec = EntrySpec::new(DataClause::Firstprivate, variable);
                let on_host = spec.build(&mut b.at(Point::Before(twin)));
                mirrored(b, runtime, handle, on_host)
            }
        }
    }
}
