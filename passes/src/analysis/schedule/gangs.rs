//! Choosing between one gang and many.
//!
//! One gang is always allowed, and gives the answer of the program without directives. Many are chosen when they share
//! loops, unless the program seems to count on what only one would do.

use accolade_dialects::acc::{self, Compute, DataEntry};
use accolade_dialects::arith;
use accolade_ir_core::{Op, Symbols, ValueId};

use super::{Gangs, Levels, Schedule};
use crate::Target;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::dependence::{Body, Obstacle, Reference, has_unknown_effects, variable_of};
use crate::util::private_clauses::is_private_clause;

pub(super) fn choose(construct: Compute<'_>, schedule: &Schedule, symbols: &Symbols<'_>, target: &Target) -> Gangs {
    if construct.kind() == Compute::KERNELS {
        return Gangs::One;
    }
    let (mut loops, mut outside, mut walk) = (Vec::new(), Vec::new(), construct.unit().walk_region(construct.body()));
    while let Some(op) = walk.next() {
        match op.cast::<acc::Loop>().filter(|_| schedule.levels(op.id()).has_gangs()) {
            Some(gang_loop) => {
                walk.skip_regions();
                loops.push(gang_loop);
            }
            None => outside.push(op),
        }
    }
    let calls_gang_routine = outside.iter().any(|&op| Levels::of_call(op, symbols, target).has_gangs());
    let is_wanted = if calls_gang_routine {
        true
    } else if loops.iter().all(|gang_loop| gang_loop.induction_vars().is_empty()) {
        !construct.num_gangs(target.device_type).is_empty()
            && !outside.iter().any(|op| op.is::<acc::Loop>())
            && loops.is_empty()
    } else {
        // The host's threads are free to take each loop in turn, so they need not all write the same variables.
        let is_wasteful = || {
            outside.iter().any(|&op| writes_shared(construct, op, symbols))
                && loops.iter().all(|&gang_loop| check_for_one_gang(gang_loop, schedule).is_ok())
        };
        !(loops.iter().any(|&gang_loop| is_total_read(construct, gang_loop, schedule))
            || !target.is_gpu() && is_wasteful())
    };
    if !is_wanted {
        return Gangs::One;
    }
    let extents = construct.num_gangs(target.device_type);
    let level = if extents.is_empty() {
        let levels: Levels = loops.iter().map(|gang_loop| schedule.levels(gang_loop.id()) - Levels::LANES).collect();
        Some(levels).filter(|&levels| levels == levels.outermost() && !calls_gang_routine)
    } else {
        let used = |op: Op<'_>| schedule.levels(op.id()) | Levels::of_call(op, symbols, target);
        let used: Levels = construct.walk().map(used).collect();
        let is_wide = |&(_, &extent): &(_, &ValueId)| arith::constant_int(construct.unit(), extent) != Some(1);
        let wide: Levels = (1..).zip(extents).filter(is_wide).map(|(dimension, _)| Levels::gang(dimension)).collect();
        Some((used & wide).outermost()).filter(|level| !level.is_empty())
    };
    Gangs::Many(level.unwrap_or(Levels::GANG))
}

/// Whether the construct goes on to read what a gang loop sums up. With many gangs, each would see only its own part.
fn is_total_read(construct: Compute<'_>, gang_loop: acc::Loop<'_>, schedule: &Schedule) -> bool {
    let unit = construct.unit();
    let clauses = gang_loop.reduction_operands().iter().filter_map(|&copy| DataEntry::defining(unit, copy));
    let privacy = schedule.plan(gang_loop.id()).and_then(|plan| plan.sharing.as_ref().ok());
    let sums = privacy.into_iter().flat_map(|privacy| &privacy.sums).map(|sum| sum.variable);
    let totals: Vec<_> = clauses.map(|clause| variable_of(unit, clause.var())).chain(sums).collect();
    let reads = |op: Op<'_>| {
        let read = accesses(op).into_iter().filter(|&(access, _)| matches!(access, Access::Read | Access::Lend));
        read.map(|(_, address)| variable_of(unit, address)).any(|variable| totals.contains(&variable))
    };
    let mut others = unit.walk_region(construct.body()).filter(|&op| !is_private_clause(op));
    !totals.is_empty() && others.any(|op| reads(op) && !op.is_inside(gang_loop.id()))
}

/// Whether `op` may write what the gangs of `construct` have in common.
pub(crate) fn writes_shared(construct: Compute<'_>, op: Op<'_>, symbols: &Symbols<'_>) -> bool {
    let is_shared = |address| !Reference::of(op.unit(), address).is_gang_private(op.unit(), Some(construct));
    let writes = || accesses(op).into_iter().any(|(access, address)| access.may_write() && is_shared(address));
    !is_private_clause(op) && op.regions().is_empty() && has_unknown_effects(op, symbols) || writes()
}

/// Shows that the whole device may share the iterations of a loop while its construct has one gang.
pub(crate) fn check_for_one_gang(acc_loop: acc::Loop<'_>, schedule: &Schedule) -> Result<(), Obstacle> {
    let plan = schedule.plan(acc_loop.id()).expect("it is a loop of the function");
    plan.sharing.as_ref().map_err(Clone::clone)?;
    let construct = Compute::enclosing(*acc_loop).filter(|construct| construct.kind() == Compute::PARALLEL);
    // A gang runs its iterations one after another, so they may all use its arrays.
    let is_in_turn = plan.is_marked && plan.levels.has_gangs() && construct.is_some();
    let is_private = |variable: &Reference<'_>| variable.is_gang_private(acc_loop.unit(), construct);
    let written = is_in_turn.then(|| Body::of(acc_loop).written_aggregate(is_private)).flatten();
    written.map_or(Ok(()), |name| Err(Obstacle::GangPrivate(name)))
}
