//! Lowering compute constructs, loops and atomics to OpenMP threads or to plain loops.
//!
//! [`schedule`] marks what is to run in parallel, and the later passes follow its marks. Without them, everything runs
//! in order and no `omp` op is made.
//!
//! Threads learn their share of a loop from the team that we start, and never from OpenMP's worksharing, which would
//! bind to whichever team is running. So the program's own teams cannot capture our loops.

pub(crate) mod atomics;
pub(crate) mod bind;
pub(crate) mod constructs;
pub(crate) mod finish;
pub(crate) mod fork;
mod independence;
pub(crate) mod loops;
mod math;
pub(crate) mod recipes;
pub(crate) mod reductions;
pub(crate) mod schedule;
mod team;
mod work;

use accolade_dialects::acc::{self, Compute};
use accolade_ir_core::{Attr, Name, Unit};

use super::marks::{is_marked, number};

/// Marks a construct that runs whole on a team of threads, with the dimension that its gangs lie along; and the
/// `omp.parallel` of any team of ours.
const TEAM: Name<Attr> = Name::new("accolade.team");
/// Marks a loop whose iterations the threads of a team share. In a routine it gives the loop's dimension.
const SHARED: Name<Attr> = Name::new("accolade.shared");
/// Marks a shared loop that starts its own team.
const FORKS: Name<Attr> = Name::new("accolade.forks");
/// Marks a shared loop after which the threads wait for each other.
const WAITS: Name<Attr> = Name::new("accolade.waits");
/// Marks a loop that is shared in place of the one around it, when that is short.
const RESERVE: Name<Attr> = Name::new("accolade.reserve");
/// Marks an innermost independent loop, which LLVM is told about.
const INDEPENDENT: Name<Attr> = Name::new("accolade.independent");

pub(super) fn holds_compute(unit: &Unit) -> bool {
    unit.may_hold::<acc::Loop>() || Compute::may_be_in(unit)
}
