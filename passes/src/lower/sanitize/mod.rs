//! `acc-sanitize`: makes a lowered program report its accesses, and the ends of its variables, to the runtime.
//!
//! The runtime judges staleness by value, so a write that is not reported causes no false finding. The bodies of
//! `where`, `forall` and atomic updates are therefore left alone: flang allows no calls there.

mod libraries;
pub(crate) mod races;

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::{self, Place, StepKind, build, mangle};
use accolade_dialects::{func, hlfir};
use accolade_ir_core::{Builder, IdSet, Op, OpId, Point, Result, Symbols, Unit, ValueId};
use accolade_runtime::abi::function;
use slotmap::SecondaryMap;

use super::data::{callee, describe};
use super::runtime::Runtime;
use crate::analysis::accesses::{Access, accesses};
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-sanitize", "Report each access of a lowered program to the runtime's checks", |_| {
        Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<func::Func>(), edit: |task| Runtime::edit(task, edit) }))
    });

fn edit(task: &mut Task<'_>, runtime: &mut Runtime) -> Result<()> {
    for function in task.find_all::<func::Func>() {
        instrument(&mut Builder::new(task.cx, task.unit, Point::Before(function)), task.symbols, runtime, function);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    /// Passed to a procedure, which reports its own accesses but cannot know the pointers that led to it.
    Pass,
}

/// What is to be reported, found before any call is inserted.
#[derive(Default)]
struct Survey {
    uses: Vec<(OpId, Use, ValueId, Origin)>,
    /// The ops that may free memory or call an API routine.
    statements: Vec<OpId>,
    loans: Vec<(OpId, Vec<libraries::Loan>)>,
    returns: Vec<OpId>,
    /// The locals that can be mapped.
    locals: Vec<ValueId>,
}

fn instrument(b: &mut Builder<'_>, symbols: &Symbols<'_>, runtime: &mut Runtime, function: OpId) {
    let Some(entry) = b.entry_block(b.op(function).body()) else { return };
    let is_main = b.op(function).symbol_name() == Some(mangle::MAIN_PROGRAM);
    let survey = survey(b.op(function), symbols);
    // A final procedure runs in the middle of a `deallocate`, whose line must outlast it.
    let caller = runtime.announce(&mut b.at(Point::Start(entry)));
    let place = |b: &mut Builder<'_>, op: OpId, point: Point| {
        b.use_loc(b.op(op).loc());
        b.move_to(point);
    };
    for op in survey.statements {
        place(b, op, Point::Before(op));
        runtime.announce(b);
    }
    for (op, how, variable, origin) in survey.uses {
        place(b, op, Point::Before(op));
        report(b, runtime, op, how, variable, &origin);
    }
    for (call, loans) in survey.loans {
        place(b, call, Point::Before(call));
        libraries::report(b, runtime, call, &loans);
    }
    for op in survey.returns {
        place(b, op, Point::Before(op));
        if is_main {
            runtime.call(b, function::PROGRAM_END, &[]);
        }
        for descriptor in
            survey.locals.iter().filter(|_| !is_main).filter_map(|&local| describe(b, local)).collect::<Vec<_>>()
        {
            let site = runtime.site(b);
            runtime.call(b, function::OUT_OF_SCOPE, &[site, descriptor]);
        }
        runtime.call(b, function::AT, &[caller]);
    }
}

fn report(b: &mut Builder<'_>, runtime: &mut Runtime, op: OpId, how: Use, mut variable: ValueId, origin: &Origin) {
    let (site, name) = (runtime.site(b), runtime.text(b, &origin.name));
    for &pointer in &origin.pointers {
        runtime.call(b, function::FOLLOW, &[site, name, pointer]);
    }
    // An assignment may allocate its left side, so a write is reported when it is over.
    if how == Use::Write {
        b.move_to(Point::After(op));
        if fir::is_box_address(b.cx(), b.ty(variable)) {
            variable = build::load(b, variable);
        }
    }
    // A whole derived type holds addresses, in which its two copies rightly differ.
    let is_record = fir::as_record(b.cx(), fir::scalar_type(b.cx(), b.ty(variable))).is_some();
    let function = match how {
        Use::Read if !is_record => function::READ,
        Use::Write => function::WRITE,
        _ => return,
    };
    if let Some(descriptor) = describe(b, variable) {
        runtime.call(b, function, &[site, name, descriptor]);
    }
}

fn survey(function: Op<'_>, symbols: &Symbols<'_>) -> Survey {
    let (unit, mut survey, mut private) = (function.unit(), Survey::default(), SecondaryMap::default());
    let mut is_private = |it: ValueId| *private.entry(it).expect("it is live").or_insert_with(|| is_private(unit, it));
    let mut walk = unit.walk_region(function.body());
    while let Some(op) = walk.next() {
        if op.name().starts_with("omp.atomic.") || is_any!(op, hlfir::Masked | hlfir::Forall | hlfir::RegionAssign) {
            walk.skip_regions();
            continue;
        }
        for (how, variable) in uses(op) {
            let origin = origin(unit, variable).filter(|origin| !origin.declared.is_some_and(&mut is_private));
            let origin = origin.filter(|origin| how != Use::Pass || !origin.pointers.is_empty());
            survey.uses.extend(origin.map(|origin| (op.id(), how, variable, origin)));
        }
        survey.loans.extend(Some((op.id(), libraries::loans(op, symbols))).filter(|(_, loans)| !loans.is_empty()));
        if may_free(op) {
            survey.statements.push(op.id());
        } else if op.is::<func::Return>() {
            survey.returns.push(op.id());
        } else if let Some(declare) = op.cast::<hlfir::Declare>()
            && op.block() == unit.entry_block(function.body())
            && is_on_stack(declare)
            && !is_private(declare.variable())
        {
            survey.locals.push(declare.variable());
        }
    }
    survey
}

/// The variables whose values an op reads or writes. Descriptors are not data.
fn uses(op: Op<'_>) -> impl Iterator<Item = (Use, ValueId)> {
    let is_library = Routine::called_by(op).is_some();
    let calls_procedure = !is_library && callee(op).is_some_and(|name| !is_ours(name));
    let stores_address = op.cast().is_some_and(|store: fir::Store<'_>| fir::is_variable(op.cx(), op.ty(store.value())));
    accesses(op).into_iter().filter_map(move |(access, value)| {
        // The library takes every type as one.
        let variable = if is_library { fir::unconverted(op.unit(), value) } else { value };
        let how = match access {
            _ if fir::is_box_address(op.cx(), op.ty(variable)) && !op.is::<hlfir::Assign>() => return None,
            // Its recipe has been spelled out, and makes the accesses.
            _ if is_private_clause(op) => return None,
            _ if calls_procedure => Use::Pass,
            Access::Read => Use::Read,
            Access::Assign | Access::Write if !stores_address => Use::Write,
            _ => return None,
        };
        Some((how, variable))
    })
}

/// How the source names an address.
struct Origin {
    /// Without subscripts: `grid%cells`.
    name: String,
    /// The descriptors of the components that were followed on the way, the outermost first.
    pointers: Vec<ValueId>,
    /// The declared variable, if the address is in its own storage.
    declared: Option<ValueId>,
}

/// `None` for the compiler's temporaries and for constants.
fn origin(unit: &Unit, address: ValueId) -> Option<Origin> {
    let (mut place, mut choices) = (Place::of(unit, address), IdSet::default());
    // Each construct around the address chooses between the device's copy of a variable and the host's.
    while place.declarations().next().is_none() && choices.insert(place.root) {
        let [_, on_host] = fir::alternatives(place.origin()?, place.root)?;
        let steps = std::mem::replace(&mut place, Place::of(unit, on_host)).steps;
        place.steps.extend(steps);
    }
    let (declaration, steps) = place.declarations().next_back()?;
    let components = steps.iter().filter_map(|step| step.component()).map(mangle::component_name);
    let parts: Vec<_> = [mangle::variable_name(declaration.uniq_name())?].into_iter().chain(components).collect();
    let mut followed = steps
        .iter()
        .filter_map(|step| match step.kind {
            StepKind::Follow(load) => Some(load.address()),
            _ => None,
        })
        .peekable();
    let declared = followed.peek().is_none().then(|| declaration.variable());
    let pointers = followed.filter(|&pointer| unit.defining_op(pointer).is_some_and(Op::is::<hlfir::Designate>));
    Some(Origin { name: parts.join("%"), pointers: pointers.collect(), declared })
}

fn is_ours(function: &str) -> bool {
    function.starts_with("accolade_")
}

fn may_free(op: Op<'_>) -> bool {
    let may_reallocate = |assign: hlfir::Assign<'_>| {
        assign.realloc() || fir::as_record(op.cx(), fir::scalar_type(op.cx(), op.ty(assign.lhs()))).is_some()
    };
    op.is::<fir::FreeMem>()
        || op.cast().is_some_and(may_reallocate)
        || op.is::<fir::Call>()
            && !callee(op).is_some_and(|name| is_ours(name) || Routine::of(name).is_some_and(Routine::is_io))
}

fn is_on_stack(declare: hlfir::Declare<'_>) -> bool {
    declare.unit().defining::<fir::Alloca>(declare.memref()).is_some()
}

/// Whether a declared variable is a local whose address goes nowhere, so that it cannot be mapped.
fn is_private(unit: &Unit, variable: ValueId) -> bool {
    let keeps_address = |user: Op<'_>| {
        let stores_value =
            user.cast::<fir::Store>().is_some_and(|it| !fir::is_variable(unit.cx(), unit.ty(it.value())));
        user.is::<fir::Load>() || user.is::<hlfir::Assign>() || stores_value
    };
    let declare = unit.defining::<hlfir::Declare>(variable);
    declare.is_some_and(|declare| {
        is_on_stack(declare) && declare.results().iter().flat_map(|&result| unit.users(result)).all(keeps_address)
    })
}
