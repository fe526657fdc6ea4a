//! `acc-sanitize-races`: makes a program tell the runtime which iteration of which parallel loop is running.
//!
//! The runtime takes device memory to be shared by all iterations, and all other memory to be private. So each loop also
//! says where that is wrong. The accesses themselves are reported once the program is lowered.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::{arith, fir, hlfir};
use accolade_ir_core::{Builder, IdSet, Op, OpId, Point, Result, Type, ValueId};
use accolade_runtime::abi::{Sharing, function};

use crate::analysis::accesses::accesses;
use crate::analysis::concurrency::{Concurrency, has_free_gangs};
use crate::analysis::dependence::Reference;
use crate::analysis::schedule::Schedule;
use crate::lower::data::describe;
use crate::lower::runtime::Runtime;
use crate::target::TargetPass;
use crate::util::private_clauses::{is_private_clause, private_clauses};
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-sanitize-races", "Report parallel loops and their iterations to the runtime's checks", |_| {
        let selects = |unit: &accolade_ir_core::Unit| {
            unit.walk().any(|op| op.is::<acc::Loop>() || is_atomic(op) || Compute::of(op).is_some())
        };
        Ok(Box::new(TargetPass {
            selects,
            edit: |task, target| Runtime::edit(task, |task, runtime| edit(task, runtime, target)),
        }))
    });

struct Parallel {
    op: OpId,
    concurrency: Concurrency,
    /// The names of its variables, the outermost first.
    indices: Vec<String>,
    variables: Vec<(ValueId, Sharing)>,
}

fn is_atomic(op: Op<'_>) -> bool {
    op.is::<acc::AtomicCapture>() || acc::atomic_location(op).is_some()
}

fn edit(task: &mut Task<'_>, runtime: &mut Runtime, target: &Target) -> Result<()> {
    let mut loops = Vec::new();
    for function in task.roots() {
        let schedule = Schedule::of(function, task.symbols, target);
        for acc_loop in function.walk().filter_map(Op::cast::<acc::Loop>) {
            loops.extend(Concurrency::of(acc_loop, &schedule, target).map(|concurrency| Parallel {
                op: acc_loop.id(),
                concurrency,
                indices: acc_loop.induction_vars().iter().map(|&index| index_name(*acc_loop, index)).collect(),
                variables: exceptions(acc_loop, concurrency, |inner| {
                    Concurrency::of(inner, &schedule, target).is_none()
                }),
            }));
        }
    }
    for construct in task.find(|op| Compute::of(op).is_some() && Compute::enclosing(op).is_none()) {
        let view = Compute::of(task.unit.op(construct)).expect("it was found as one");
        let (has_free_gangs, Some(entry)) = (has_free_gangs(view, target), task.unit.entry_block(view.body())) else {
            continue;
        };
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(construct));
        b.move_to(Point::Start(entry));
        let has_free_gangs = arith::int(b, i64::from(has_free_gangs), Type::I32);
        runtime.call(b, function::CONSTRUCT, &[has_free_gangs]);
    }
    report_copies(task, runtime, &loops);
    for parallel in loops {
        announce(&mut Builder::new(task.cx, task.unit, Point::Before(parallel.op)), runtime, &parallel);
    }
    for atomic in task.find(|op| is_atomic(op) && !op.parent().is_some_and(is_atomic)) {
        for (point, begins) in [(Point::Before(atomic), 1), (Point::After(atomic), 0)] {
            let b = &mut Builder::new(task.cx, task.unit, point);
            let begins = arith::int(b, begins, Type::I32);
            runtime.call(b, function::ATOMIC, &[begins]);
        }
    }
    Ok(())
}

/// Reports the accesses of the first-private scalars that loops share. Once lowered, these have no name to go by.
fn report_copies(task: &mut Task<'_>, runtime: &mut Runtime, loops: &[Parallel]) {
    let (mut seen, mut uses) = (IdSet::default(), Vec::new());
    for &(variable, _) in loops.iter().flat_map(|parallel| &parallel.variables).filter(|it| it.1 == Sharing::Scalar) {
        let copy = DataEntry::defining(task.unit, variable).filter(|copy| copy.is_private() && seen.insert(variable));
        let Some(name) = copy.and_then(DataEntry::var_name) else { continue };
        for user in task.unit.users(variable).filter(|user| user.is::<fir::Load>() || user.is::<hlfir::Assign>()) {
            let own = accesses(user).into_iter().filter(|&(_, address)| address == variable);
            uses.extend(own.map(|(access, _)| (user.id(), access.may_write(), variable, name.to_owned())));
        }
    }
    for (op, is_write, variable, name) in uses {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(op));
        b.move_to(if is_write { Point::After(op) } else { Point::Before(op) });
        if let Some(descriptor) = describe(b, variable) {
            let (site, name) = (runtime.site(b), runtime.text(b, &name));
            runtime.call(b, if is_write { function::WRITE } else { function::READ }, &[site, name, descriptor]);
        }
    }
}

fn announce(b: &mut Builder<'_>, runtime: &mut Runtime, parallel: &Parallel) {
    let Parallel { op, concurrency: Concurrency { levels, .. }, indices, variables } = parallel;
    let Some(entry) = b.entry_block(b.op(*op).body()) else { return };
    let (site, names, spelled) =
        (runtime.site(b), runtime.text(b, &indices.join(",")), runtime.text(b, &levels.to_string()));
    runtime.call(b, function::LOOP, &[site, names, spelled]);
    for &(variable, sharing) in variables {
        let data = if fir::is_box_address(b.cx(), b.ty(variable)) { fir::build::load(b, variable) } else { variable };
        if let Some(descriptor) = describe(b, data) {
            let sharing = arith::int(b, sharing as i64, Type::I32);
            runtime.call(b, function::SHARE, &[descriptor, sharing]);
        }
    }
    runtime.call(&mut b.at(Point::After(*op)), function::END_LOOP, &[]);
    b.move_to(Point::Start(entry));
    let (values, zero) = (b.arguments(entry).to_vec(), arith::int(b, 0, Type::I64));
    runtime.call(b, function::ITERATION, &[0, 1, 2].map(|depth| values.get(depth).copied().unwrap_or(zero)));
}

fn index_name(acc_loop: Op<'_>, index: ValueId) -> String {
    let store = acc_loop.unit().users(index).find_map(Op::cast::<fir::Store>);
    store.map_or("index".to_owned(), |store| Reference::of(acc_loop.unit(), store.address()).name().replace('`', ""))
}

/// The variables that the loop may write, and that are not shared just if they are in device memory.
fn exceptions(
    acc_loop: acc::Loop<'_>,
    concurrency: Concurrency,
    is_sequential: impl Fn(acc::Loop<'_>) -> bool,
) -> Vec<(ValueId, Sharing)> {
    let (unit, mut seen) = (acc_loop.unit(), IdSet::default());
    let inner = unit.walk_region(acc_loop.body()).filter_map(Op::cast::<acc::Loop>).filter(|&it| is_sequential(it));
    let clauses = private_clauses(*acc_loop).chain(inner.flat_map(|inner| private_clauses(*inner)));
    let reduced = clauses.filter(|clause| clause.kind() == DataEntry::REDUCTION).map(DataEntry::var);
    let reduced = reduced.filter(|&variable| !unit.is_defined_inside(variable, acc_loop.id()));
    let mut variables: Vec<_> = reduced.map(|variable| (variable, Sharing::Reduced)).collect();
    let is_outside = |value| !unit.is_defined_inside(value, acc_loop.id()) && !acc_loop.operands().contains(&value);
    let accesses = unit.walk_region(acc_loop.body()).flat_map(accesses).filter(|(access, _)| access.may_write());
    for (_, address) in accesses {
        let place = fir::Place::of(unit, address);
        // The last name for the whole variable that is at hand before the loop.
        let names =
            place.steps.iter().take_while(|it| matches!(it.kind, fir::StepKind::Declare(_) | fir::StepKind::Clause(_)));
        let names = names
            .map(|step| fir::Declaration::defining(unit, step.value).map_or(step.value, fir::Declaration::variable));
        let variable = [place.root].into_iter().chain(names).take_while(|&it| is_outside(it)).last();
        if let Some(variable) = variable.filter(|&it| seen.insert(it)) {
            variables.extend(sharing(acc_loop, concurrency, variable).map(|sharing| (variable, sharing)));
        }
    }
    variables
}

fn sharing(acc_loop: acc::Loop<'_>, concurrency: Concurrency, variable: ValueId) -> Option<Sharing> {
    let (unit, cx) = (acc_loop.unit(), acc_loop.cx());
    let (place, ty) = (fir::Place::of(unit, variable), acc_loop.ty(variable));
    let is_scalar = fir::rank(cx, ty) == Some(0) && fir::as_record(cx, fir::scalar_type(cx, ty)).is_none();
    let clause = place
        .steps
        .iter()
        .rev()
        .find_map(|it| if let fir::StepKind::Clause(entry) = it.kind { Some(entry) } else { None });
    let loose = if is_scalar { Sharing::Scalar } else { Sharing::Shared };
    match (place.origin().and_then(Op::cast::<DataEntry>), clause) {
        _ if place
            .declarations()
            .any(|(it, _)| it.has(fir::VariableFlags::OPTIONAL) || it.has(fir::VariableFlags::PARAMETER)) =>
        {
            None
        }
        (Some(copy), _) if copy.kind() == DataEntry::REDUCTION => None,
        // Each gang goes through its iterations in turn. Only a sum that nobody takes is wrong.
        (Some(copy), _) if copy.implicit() && !concurrency.has_lanes => {
            let is_later = |user: Op<'_>| {
                !user.is_inside(acc_loop.id()) && !is_private_clause(user) && Compute::of(user).is_none()
            };
            let is_taken = |user: Op<'_>| {
                is_later(user) && accesses(user).iter().any(|(access, it)| *it == variable && !access.may_write())
            };
            (!unit.users(variable).any(is_taken)).then_some(loose)
        }
        // A scalar that a clause names is shared for sure.
        (None, Some(clause)) => {
            (is_scalar && clause.implicit() && clause.kind() != DataEntry::PRESENT).then_some(loose)
        }
        (None, None) if place.global().is_some() || !fir::is_variable(cx, ty) => None,
        _ => concurrency.has_lanes.then_some(loose),
    }
}
