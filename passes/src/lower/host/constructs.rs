//! What becomes of a compute construct on the host: functions for its teams and its body, and then that body in its
//! place.

use accolade_dialects::acc::{Compute, DataEntry};
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::build;
use accolade_dialects::omp;
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Result, Type, Unit, ValueId};

use super::TEAM;
use super::team::{self, PART, PARTS};
use crate::lower::outline::{Outline, Outlined};
use crate::target::TargetPass;
use crate::util::private_clauses::{PRIVATE_GROUPS, private_clauses};
use crate::util::regions::splice;
use crate::{PassInfo, Target, Task, UnitPass};

pub(crate) const OUTLINE_TEAMS: PassInfo =
    PassInfo::new("acc-outline-teams", "Make a function of each team's code, which one thread calls directly", |_| {
        Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<omp::Parallel>(), edit: outline_teams }))
    });

pub(crate) const OUTLINE: PassInfo =
    PassInfo::new("acc-outline-constructs", "With separate memory, make a function of each construct's body", |_| {
        Ok(Box::new(TargetPass { selects: Compute::may_be_in, edit: outline_constructs }))
    });

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-lower-constructs", "Put the body of each compute construct in its place", |_| {
        Ok(Box::new(UnitPass { selects: Compute::may_be_in, edit: lower_constructs }))
    });

fn outline_teams(task: &mut Task<'_>) -> Result<()> {
    for team in task.find(team::is_team) {
        let view = task.unit.op(team);
        let [Some(part), Some(parts)] = [PART, PARTS].map(|mark| team::marked(view, mark).map(Op::id)) else {
            continue;
        };
        [part, parts].into_iter().for_each(|query| task.unit.move_op(query, Point::Before(team)));
        let outlined = Outline::for_host("team").run(task, team, Point::Before(team))?;
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(team));
        b.remove_attr(team, TEAM);
        let block = b.entry_block(b.op(team).body()).expect("outlining leaves one");
        let end = Point::Before(b.terminator(block).expect("it ends").id());
        [part, parts].into_iter().for_each(|query| b.move_op(query, end));
        outlined.call(&mut b.at(end));
        skip_if_alone(b, team, &outlined, [part, parts].map(|query| b.op(query).result()));
    }
    Ok(())
}

/// Even a team of one thread costs libomp a quarter of a microsecond.
fn skip_if_alone(b: &mut Builder<'_>, team: OpId, outlined: &Outlined, [part, parts]: [ValueId; 2]) {
    let threads = b.op(team).operand_group(omp::Parallel::FIELDS.num_threads)[0];
    b.move_to(Point::After(team));
    let (zero, one) = (arith::int(b, 0, Type::I32), arith::int(b, 1, Type::I32));
    let (is_alone, mut alone) = (arith::cmpi(b, IntPredicate::Eq, threads, one), Mapping::default());
    alone.insert(part, zero);
    alone.insert(parts, one);
    let arguments: Vec<_> = outlined.arguments.iter().map(|&argument| alone.value(argument)).collect();
    let call = |b: &mut Builder<'_>| {
        build::call(b, &outlined.name, &arguments, &[]);
        Vec::new()
    };
    build::if_else(b, is_alone, &[], call, |b| {
        let point = b.point();
        b.move_op(team, point);
        Vec::new()
    });
}

fn outline_constructs(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let is_outermost = |op: Op<'_>| Compute::of(op).is_some() && Compute::enclosing(op).is_none();
    for construct in task.find(|op| target.outlines_constructs() && is_outermost(op)) {
        let before = task.unit.op(construct).previous().map(Op::id);
        let outlined = Outline::for_host("region").run(task, construct, Point::Before(construct))?;
        // The arguments are made inside, from the device's variables.
        let made = std::iter::successors(task.unit.op(construct).previous(), |op| op.previous());
        let made = task.list(made.map(Op::id).take_while(|&op| Some(op) != before));
        let block = task.unit.entry_block(task.unit.op(construct).body()).expect("outlining leaves one");
        outlined.call(&mut Builder::new(task.cx, task.unit, Point::Start(block)));
        made.into_iter().for_each(|op| task.unit.move_op(op, Point::Start(block)));
    }
    Ok(())
}

fn lower_constructs(task: &mut Task<'_>) -> Result<()> {
    for op in task.find(|op| Compute::of(op).is_some()) {
        let construct = Compute::of(task.unit.op(op)).expect("it was found as one");
        let is_lowered =
            construct.data_operands().is_empty() && private_clauses(*construct).all(|it| it.recipe().is_none());
        construct.ensure(is_lowered, "must have its data and private clauses lowered first")?;
        let has_arguments = !task.unit.region_arguments(construct.body()).is_empty();
        construct.ensure(!has_arguments, "cannot be lowered with block arguments")?;
        unwrap(&mut Builder::new(task.cx, task.unit, Point::Before(op)), op);
    }
    Ok(())
}

/// Replaces a construct whose clauses have been lowered by its body.
pub(in crate::lower) fn unwrap(b: &mut Builder<'_>, construct: OpId) {
    release_originals(b, construct);
    let body = b.op(construct).body();
    splice(&mut b.at(Point::Before(construct)), body);
    b.erase(construct);
}

/// Makes a construct use the originals that its private clauses have come to stand for.
pub(in crate::lower) fn release_originals(unit: &mut Unit, construct: OpId) {
    let clauses: Vec<_> = private_clauses(unit.op(construct)).map(|clause| clause.id()).collect();
    PRIVATE_GROUPS.into_iter().for_each(|group| unit.set_operand_group(construct, group, &[]));
    for clause in clauses {
        let original = unit.view::<DataEntry>(clause).var();
        unit.replace_op(clause, &[original]);
    }
}
