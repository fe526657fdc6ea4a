//! Which iterations the program allows to run at the same time, on any device. Races are judged by this.

use accolade_dialects::acc::{self, Compute};
use accolade_dialects::arith;
use accolade_ir_core::ValueId;

use super::schedule::{Levels, Schedule};
use crate::Target;

/// Who may share the iterations of a loop that the programmer has made independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Concurrency {
    /// The levels that it has, written or implied.
    pub(crate) levels: Levels,
    /// Whether it is sure to have several lanes of one gang, which share what is private to the gang. A compiler that is
    /// free to choose need not use them.
    pub(crate) has_lanes: bool,
}

impl Concurrency {
    pub(crate) fn of(acc_loop: acc::Loop<'_>, schedule: &Schedule, target: &Target) -> Option<Self> {
        let plan =
            schedule.plan(acc_loop.id()).filter(|plan| plan.is_marked && !acc_loop.induction_vars().is_empty())?;
        let levels =
            plan.levels - Compute::enclosing(*acc_loop).map_or(Levels::empty(), |it| single_levels(it, target));
        let sure = if plan.levels.has_gangs() { levels & Levels::written(acc_loop, target) } else { levels };
        (!levels.is_empty()).then_some(Self { levels, has_lanes: sure.intersects(Levels::LANES) })
    }
}

/// Whether several gangs may go through the whole of `construct`, with nothing that makes one wait for another.
pub(crate) fn has_free_gangs(construct: Compute<'_>, target: &Target) -> bool {
    construct.kind() == Compute::PARALLEL && !single_levels(construct, target).has_gangs()
}

/// The levels at which the clauses of `construct` ask for just one.
fn single_levels(construct: Compute<'_>, target: &Target) -> Levels {
    let (device, is_one) = (target.device_type, |size: ValueId| arith::constant_int(construct.unit(), size) == Some(1));
    let gangs = construct.num_gangs(device);
    let sizes = [
        (!Levels::LANES, !gangs.is_empty() && gangs.iter().copied().all(is_one)),
        (Levels::WORKER, construct.num_workers(device).is_some_and(is_one)),
        (Levels::VECTOR, construct.vector_length(device).is_some_and(is_one)),
    ];
    sizes.into_iter().filter(|size| size.1).map(|size| size.0).collect()
}
