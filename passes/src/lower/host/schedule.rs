//! Marks the constructs and loops that run in parallel, and gives their iterations the scalars that they need.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_dialects::hlfir;
use accolade_ir_core::{
    Attr, Builder, Context, Mapping, Op, OpId, Point, Result, SparseMap, Traits, Type, Unit, Use, ValueId,
};

use super::{FORKS, SHARED, TEAM, holds_compute, is_marked};
use crate::analysis::dependence::{Obstacle, Temporary, variable_of};
use crate::analysis::schedule::{Schedule, Verdict, is_gang_loop};
use crate::target::TargetPass;
use crate::util::regions::exits;
use crate::util::trips::trips_from;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-schedule-loops",
    "Mark the constructs and loops that run in parallel on the host's threads",
    |_| Ok(Box::new(TargetPass { selects: holds_compute, edit })),
);

/// Starting and joining a team takes about a microsecond, in which one thread runs some hundreds of short iterations.
const FEWEST_TRIPS_TO_FORK: i64 = 512;

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    for schedule in task.list(task.roots().map(|function| Schedule::of(function, task.symbols, target))) {
        schedule.teams().iter().for_each(|&construct| task.unit.set_attr(construct, TEAM, Attr::UNIT));
        for (op, verdict) in schedule.loops() {
            match verdict {
                Verdict::Parallel { forks, temporaries, .. } => {
                    if *forks && is_short_and_repeated(task.unit.op(op)) {
                        fork_only_if_long(task.cx, task.unit, op);
                    }
                    task.unit.set_attr(op, SHARED, Attr::UNIT);
                    if *forks {
                        task.unit.set_attr(op, FORKS, Attr::UNIT);
                    }
                    privatize(task.cx, task.unit, op, temporaries);
                }
                Verdict::InOrder(Obstacle::Uncounted) => check_uncounted(task.unit.op(op), target)?,
                Verdict::InOrder(_) => {}
            }
        }
    }
    Ok(())
}

/// Every gang of a team would run the whole of a loop that cannot be divided.
fn check_uncounted(op: Op<'_>, target: &Target) -> Result<()> {
    let is_in_team = Compute::enclosing(op).is_none_or(|construct| is_marked(*construct, TEAM));
    let is_for_gangs = is_in_team && op.cast::<acc::Loop>().is_some_and(|it| is_gang_loop(it, target));
    op.ensure(
        !is_for_gangs,
        "cannot be shared among gangs, because the number of its iterations is not known when it starts",
    )
}

/// Whether a loop does little in each iteration, and a loop around it would start its team again and again.
fn is_short_and_repeated(op: Op<'_>) -> bool {
    let is_loop = |op: Op<'_>| op.is::<acc::Loop>() || op.has(Traits::LOOP);
    let is_array_work = |op: Op<'_>| {
        let is_array = |value| fir::rank(op.cx(), op.ty(value)) != Some(0);
        op.cast::<hlfir::Assign>().is_some_and(|assign| is_array(assign.lhs()))
            || op.results().iter().any(|&value| op.cx().type_as::<hlfir::ExprType>(op.ty(value)).is_some())
    };
    let may_be_long =
        |op: Op<'_>| is_loop(op) || op.effects().is_none() || !op.successors().is_empty() || is_array_work(op);
    op.ancestors().take_while(|&outer| Compute::of(outer).is_none()).any(is_loop) && !op.walk().skip(1).any(may_be_long)
}

/// Makes a copy of the loop run in its place when it has too few iterations to pay for a team.
fn fork_only_if_long(cx: &Context, unit: &mut Unit, op: OpId) {
    let b = &mut Builder::new(cx, unit, Point::Before(op));
    let mut trips = arith::index(b, 1);
    for (depth, first) in b.view::<acc::Loop>(op).lower_bounds().to_vec().into_iter().enumerate() {
        let factor = trips_from(b, op, depth, first);
        trips = arith::mul(b, trips, factor);
    }
    let enough = arith::index(b, FEWEST_TRIPS_TO_FORK);
    let is_long = arith::cmpi(b, IntPredicate::Sge, trips, enough);
    let mut forking = None;
    let keep_place = |b: &mut Builder<'_>| {
        forking = Some(b.block());
        Vec::new()
    };
    build::if_else(b, is_long, &[], keep_place, |b| {
        b.copy(op, &mut Mapping::default());
        Vec::new()
    });
    b.move_op(op, Point::Start(forking.expect("the branch was built")));
}

fn privatize(cx: &Context, unit: &mut Unit, op: OpId, temporaries: &[Temporary]) {
    let body = unit.op(op).body();
    let Some(entry) = unit.entry_block(body).filter(|_| !temporaries.is_empty()) else { return };
    let mut uses = outside_addresses(unit.op(op));
    for temporary in temporaries {
        let Some(uses) = uses.remove(temporary.variable) else { continue };
        let original = unit.op(uses[0].op).operands()[uses[0].index];
        let mut b = Builder::new(cx, unit, Point::Start(entry));
        let ty = b.ty(original);
        let copy = build::alloca(&mut b, fir::unwrap_ref(cx, ty), &[], &[]);
        let copy = build::convert(&mut b, copy, ty);
        uses.into_iter().for_each(|Use { op, index }| b.set_operand(op, index, copy));
        if temporary.copies_in {
            transfer(&mut b, original, copy);
        }
        for exit in exits(&b, body).into_iter().filter(|_| temporary.copies_out) {
            b.move_to(Point::Before(exit));
            let is_last = build_is_last_iteration(&mut b, op);
            build::if_then(&mut b, is_last, |b| transfer(b, copy, original));
        }
    }
}

/// The uses in a loop of addresses from outside it, by variable.
fn outside_addresses(acc_loop: Op<'_>) -> SparseMap<ValueId, Vec<Use>> {
    let (unit, mut uses) = (acc_loop.unit(), SparseMap::<_, Vec<_>>::default());
    for op in acc_loop.walk().skip(1) {
        for (index, &operand) in op.operands().iter().enumerate() {
            if fir::pointee(unit.cx(), unit.ty(operand)).is_some() && !unit.is_defined_inside(operand, acc_loop.id()) {
                let known = uses.entry(variable_of(unit, operand)).expect("it is live");
                known.or_default().push(Use { op: op.id(), index });
            }
        }
    }
    uses
}

fn transfer(b: &mut Builder<'_>, from: ValueId, to: ValueId) {
    let value = build::load(b, from);
    build::store(b, value, to);
}

fn build_is_last_iteration(b: &mut Builder<'_>, op: OpId) -> ValueId {
    let indices = b.view::<acc::Loop>(op).induction_vars().to_vec();
    let mut is_last = arith::boolean(b, true);
    for (depth, index) in indices.into_iter().enumerate() {
        let left = trips_from(b, op, depth, index);
        let one = arith::int(b, 1, Type::INDEX);
        let is_at_end = arith::cmpi(b, IntPredicate::Eq, left, one);
        is_last = arith::and(b, is_last, is_at_end);
    }
    is_last
}
