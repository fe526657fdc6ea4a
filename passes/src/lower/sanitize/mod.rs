//! `acc-sanitize`: makes a lowered program report its accesses, and the ends of its variables, to the runtime.
//!
//! The runtime judges staleness by value, so a write that is not reported causes no false finding. The bodies of
//! `where`, `forall` and atomic updates are therefore left alone: flang allows no calls there.

mod origin;

use accolade_dialects::fir::{self, build};
use accolade_dialects::{func, hlfir};
use accolade_ir_core::{Builder, Module, Op, OpId, Point, Unit, ValueId};
use accolade_runtime::abi::function;
use foldhash::HashMap;
use origin::{Origin, origin};

use super::data::{callee, describe};
use super::runtime::Runtime;
use crate::flang::is_variable;
use crate::{Failed, Pass, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-sanitize", "Report each access of a lowered program to the runtime's checks", |_| {
        Ok(Box::new(Sanitize))
    });

const MAIN_PROGRAM: &str = "_QQmain";

struct Sanitize;

impl Pass for Sanitize {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let instrument_all = |task: &mut Task<'_>, runtime: &mut Runtime| {
            for function in task.find_all::<func::Func>() {
                instrument(&mut Builder::new(task.cx, task.unit, Point::Before(function)), runtime, function);
            }
            Ok(())
        };
        context.edit_units(module, |unit| unit.may_hold::<func::Func>(), |task| Runtime::edit(task, instrument_all))?;
        Ok(())
    }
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
    returns: Vec<OpId>,
    /// The locals that can be mapped.
    locals: Vec<ValueId>,
}

fn instrument(b: &mut Builder<'_>, runtime: &mut Runtime, function: OpId) {
    let Some(entry) = b.entry_block(b.op(function).regions()[0]) else { return };
    let is_main = b.op(function).symbol_name() == Some(MAIN_PROGRAM);
    let survey = survey(b.op(function));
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

fn survey(function: Op<'_>) -> Survey {
    let (unit, mut survey, mut private) = (function.unit(), Survey::default(), HashMap::default());
    let mut is_private = |variable: ValueId| *private.entry(variable).or_insert_with(|| is_private(unit, variable));
    let mut walk = unit.walk_region(function.regions()[0]);
    while let Some(op) = walk.next() {
        if op.name().starts_with("omp.atomic.")
            || op.is::<hlfir::Masked>()
            || op.is::<hlfir::Forall>()
            || op.is::<hlfir::RegionAssign>()
        {
            walk.skip_regions();
            continue;
        }
        for (how, variable) in uses(op) {
            let origin = origin(unit, variable).filter(|origin| !origin.declared.is_some_and(&mut is_private));
            let origin = origin.filter(|origin| how != Use::Pass || !origin.pointers.is_empty());
            survey.uses.extend(origin.map(|origin| (op.id(), how, variable, origin)));
        }
        if may_free(op) {
            survey.statements.push(op.id());
        } else if op.is::<func::Return>() {
            survey.returns.push(op.id());
        } else if let Some(declare) = op.cast::<hlfir::Declare>()
            && op.block() == unit.entry_block(function.regions()[0])
            && is_on_stack(declare)
            && !is_private(declare.variable())
        {
            survey.locals.push(declare.variable());
        }
    }
    survey
}

/// The variables whose values an op reads or writes. Descriptors are not data.
fn uses(op: Op<'_>) -> Vec<(Use, ValueId)> {
    let is_data = |value: &ValueId| is_variable(op.cx(), op.ty(*value)) && !fir::is_box_address(op.cx(), op.ty(*value));
    let all = |how| op.operands().iter().copied().filter(is_data).map(|value| (how, value)).collect();
    if let Some(assign) = op.cast::<hlfir::Assign>() {
        let read = Some(assign.rhs()).filter(is_data).map(|rhs| (Use::Read, rhs));
        return read.into_iter().chain([(Use::Write, assign.lhs())]).collect();
    }
    match callee(op) {
        _ if op.is::<fir::Load>() || reads_operands(op) => all(Use::Read),
        _ if op.is::<fir::Store>() && !is_variable(op.cx(), op.ty(op.operands()[0])) => all(Use::Write),
        Some("_FortranAioOutputDescriptor") => io_item(op).map(|item| (Use::Read, item)).into_iter().collect(),
        Some(name) if name.starts_with("_FortranAioInput") => {
            io_item(op).map(|item| (Use::Write, item)).into_iter().collect()
        }
        Some(name) if !is_ours(name) && !name.starts_with("_FortranA") => all(Use::Pass),
        _ => Vec::new(),
    }
}

/// The variable that a call of flang's library reads in or writes out, in its own type.
fn io_item(call: Op<'_>) -> Option<ValueId> {
    let item = *call.operands().get(1)?;
    let conversion = call.unit().defining_op(item).filter(|op| op.is::<fir::Convert>());
    Some(conversion.map_or(item, |conversion| conversion.operands()[0]))
}

fn reads_operands(op: Op<'_>) -> bool {
    op.is::<hlfir::AsExpr>()
        || op.is::<hlfir::MaskReduction>()
        || op.is::<hlfir::Reduction>()
        || op.is::<hlfir::Location>()
        || op.is::<hlfir::Product>()
        || op.is::<hlfir::Transpose>()
        || op.is::<hlfir::CircularShift>()
        || op.is::<hlfir::EndOffShift>()
        || op.is::<hlfir::Concat>()
        || op.is::<hlfir::CompareChar>()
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
        || op.is::<fir::Call>() && !callee(op).is_some_and(|name| is_ours(name) || name.starts_with("_FortranAio"))
}

fn is_on_stack(declare: hlfir::Declare<'_>) -> bool {
    declare.unit().defining_op(declare.memref()).is_some_and(|op| op.is::<fir::Alloca>())
}

/// Whether a declared variable is a local whose address goes nowhere, so that it cannot be mapped.
fn is_private(unit: &Unit, variable: ValueId) -> bool {
    let keeps_address = |user: Op<'_>| {
        let stores_value = user.is::<fir::Store>() && !is_variable(unit.cx(), unit.ty(user.operands()[0]));
        user.is::<fir::Load>() || user.is::<hlfir::Assign>() || stores_value
    };
    let declare = unit.defining_op(variable).and_then(Op::cast::<hlfir::Declare>);
    declare.is_some_and(|declare| {
        is_on_stack(declare) && declare.results().iter().flat_map(|&result| unit.users(result)).all(keeps_address)
    })
}
