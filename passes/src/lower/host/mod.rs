//! Lowering compute constructs, loops and atomics to OpenMP threads or to plain loops.
//!
//! [`schedule`] marks what is to run in parallel, and the later passes follow its marks. Without them, everything runs
//! in order and no `omp` op is made.

pub(crate) mod atomics;
pub(crate) mod bind;
pub(crate) mod constructs;
pub(crate) mod finish;
pub(crate) mod loops;
pub(crate) mod recipes;
pub(crate) mod reductions;
pub(crate) mod schedule;
mod threads;

use accolade_dialects::acc::{self, Compute};
use accolade_ir_core::{Op, OpId, Unit};

use crate::Task;

/// Marks a construct that runs whole on a team of threads.
const TEAM: &str = "accolade.team";
/// Marks a loop whose iterations the threads of a team share.
const SHARED: &str = "accolade.shared";
/// Marks a shared loop that starts its own team.
const FORKS: &str = "accolade.forks";

fn is_marked(op: Op<'_>, mark: &str) -> bool {
    op.attr(mark).is_some()
}

fn holds_compute(unit: &Unit) -> bool {
    unit.may_hold::<acc::Loop>() || Compute::may_be_in(unit)
}

/// The ops of a task that pass `test`, in the order of the text.
fn find(task: &Task<'_>, test: impl Fn(Op<'_>) -> bool) -> Vec<OpId> {
    task.walk().filter(|&op| test(op)).map(Op::id).collect()
}
