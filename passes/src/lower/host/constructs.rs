//! Starting teams of threads: for the loops that fork, and for the constructs that run whole on one.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::omp;
use accolade_ir_core::{Builder, OpState, Point, Result};

use super::{FORKS, TEAM, is_marked, threads};
use crate::target::TargetPass;
use crate::util::private_clauses::PRIVATE_GROUPS;
use crate::util::regions::{replace_exits, splice};
use crate::{PassInfo, Target, Task};

pub(crate) const FORK_LOOPS: PassInfo =
    PassInfo::new("acc-fork-loops", "Put each loop that starts its own team of threads in an `omp.parallel`", |_| {
        Ok(Box::new(TargetPass { selects: |unit| unit.may_hold::<acc::Loop>(), edit: fork_loops }))
    });

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-lower-constructs", "Turn compute constructs into `omp.parallel` or into their bodies", |_| {
        Ok(Box::new(TargetPass { selects: Compute::may_be_in, edit: lower_constructs }))
    });

fn fork_loops(task: &mut Task<'_>, target: &Target) -> Result<()> {
    for op in task.find(|op| op.is::<acc::Loop>() && is_marked(op, FORKS)) {
        let acc_loop = task.unit.op(op);
        let construct =
            Compute::enclosing(acc_loop).ok_or_else(|| acc_loop.error("can fork only in a compute construct"))?.id();
        acc_loop.ensure(acc_loop.results().is_empty(), "cannot fork and yield values")?;
        threads::declare_counter(task, threads::AVAILABLE_THREADS, op)?;
        let mut b = Builder::new(task.cx, task.unit, Point::Before(op));
        let (body, block) = threads::region(&mut b, |b| b.block());
        threads::parallel(&mut b, construct, body, target);
        b.move_op(op, Point::Start(block));
        b.remove_attr(op, FORKS);
    }
    Ok(())
}

fn lower_constructs(task: &mut Task<'_>, target: &Target) -> Result<()> {
    for op in task.find(|op| Compute::of(op).is_some()) {
        let construct = Compute::of(task.unit.op(op)).expect("it was found as one");
        let (body, is_team) = (construct.body(), is_marked(*construct, TEAM));
        let mut groups = PRIVATE_GROUPS.into_iter().chain([Compute::FIELDS.data_operands]);
        let has_clauses = groups.any(|group| !construct.operand_group(group).is_empty());
        construct.ensure(!has_clauses, "must have its data and private clauses lowered first")?;
        construct.ensure(task.unit.region_arguments(body).is_empty(), "cannot be lowered with block arguments")?;
        if is_team {
            threads::declare_counter(task, threads::AVAILABLE_THREADS, op)?;
        }
        let mut b = Builder::new(task.cx, task.unit, Point::Before(op));
        if is_team {
            let team = b.new_region();
            replace_exits(&mut b, body, |_| OpState::new(omp::Terminator::KIND));
            b.move_blocks(body, team, None);
            threads::parallel(&mut b, op, team, target);
        } else {
            splice(&mut b, body);
        }
        b.erase(op);
    }
    Ok(())
}
