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
use accolade_ir_core::{Attr, Name, Op, Unit};

/// Marks a construct that runs whole on a team of threads.
const TEAM: Name<Attr> = Name::new("accolade.team");
/// Marks a loop whose iterations the threads of a team share.
const SHARED: Name<Attr> = Name::new("accolade.shared");
/// Marks a shared loop that starts its own team.
const FORKS: Name<Attr> = Name::new("accolade.forks");

fn is_marked(op: Op<'_>, mark: Name<Attr>) -> bool {
    op.attr(mark).is_some()
}

fn holds_compute(unit: &Unit) -> bool {
    unit.may_hold::<acc::Loop>() || Compute::may_be_in(unit)
}
