//! Which loops the host's threads share, and why they do not share the others.
//!
//! Under [`Gangs::Many`] a thread is a gang, so only gang loops are shared, and each thread runs the others whole.
//! Under [`Gangs::One`] one thread runs the construct, and each outermost parallel loop forks a team of its own.

use accolade_dialects::acc::{self, Compute};
use accolade_ir_core::{IdSet, Op, OpId, Symbols, ValueId};

use super::gangs::check_for_one_gang;
use super::{Gangs, Levels, Schedule};
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::dependence::{Body, CopyOut, Obstacle, Reference, has_unknown_effects};
use crate::util::private_clauses::is_private_clause;

/// What the threads do with a loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It starts a team, which shares it.
    Forks,
    /// The team of its construct shares it. They wait for each other afterwards if they are all sure to get there.
    Shared {
        waits: bool,
    },
    /// The team that calls its routine shares it, if their gangs lie along this dimension.
    Orphan(u8),
    /// A team shares it in place of the loop around it, when that has too few iterations.
    Reserve,
    InOrder(Obstacle),
}

/// The role of every `acc.loop` of `function`, in the order of the text.
pub(crate) fn roles(function: Op<'_>, schedule: &Schedule, symbols: &Symbols<'_>) -> Vec<(OpId, Role)> {
    let (unit, mut shared, mut reserves) = (function.unit(), IdSet::default(), IdSet::default());
    let mut role = |op: OpId| {
        let acc_loop = unit.view::<acc::Loop>(op);
        if reserves.contains(op) {
            return Role::Reserve;
        }
        let is_inside_shared = acc_loop.ancestors().any(|outer| shared.contains(outer.id()));
        let role = match own_role(acc_loop, schedule) {
            Err(obstacle @ (Obstacle::Seq | Obstacle::SerialConstruct)) => Role::InOrder(obstacle),
            // The gangs of a routine may lie along the inner dimension.
            Ok(role @ Role::Orphan(_)) => role,
            _ if is_inside_shared => Role::InOrder(Obstacle::InParallelLoop),
            role => role.unwrap_or_else(Role::InOrder),
        };
        if !matches!(role, Role::InOrder(_)) {
            shared.insert(op);
        }
        if role == Role::Forks || matches!(role, Role::Shared { .. }) && is_whole_body(acc_loop) {
            reserves.extend(reserves_of(acc_loop, schedule, symbols).into_iter().flatten());
        }
        role
    };
    schedule.loops().map(|(op, _)| (op, role(op))).collect()
}

fn own_role(acc_loop: acc::Loop<'_>, schedule: &Schedule) -> Result<Role, Obstacle> {
    let plan = schedule.plan(acc_loop.id()).expect("it is a loop of the function");
    if plan.levels.is_empty() {
        plan.sharing.as_ref().map_err(Clone::clone)?;
    }
    let Some(construct) = Compute::enclosing(*acc_loop) else {
        return plan.levels.dimension().map(Role::Orphan).ok_or(Obstacle::WithinGang(plan.levels.to_string()));
    };
    match schedule.gangs(construct) {
        Gangs::Many(level) if plan.levels.contains(level) => {
            Ok(Role::Shared { waits: !is_last(*acc_loop) && is_reached_by_all(construct, acc_loop, schedule) })
        }
        Gangs::Many(_) => Err(Obstacle::WithinGang(plan.levels.to_string())),
        _ => check_for_one_gang(acc_loop, schedule).map(|()| Role::Forks),
    }
}

fn is_last(op: Op<'_>) -> bool {
    op.parent().and_then(Compute::of).is_some() && op.next().is_some_and(Op::is::<acc::Yield>)
}

/// Whether the gangs do nothing but this loop, apart from computing what it needs.
fn is_whole_body(acc_loop: acc::Loop<'_>) -> bool {
    let is_harmless = |op: Op<'_>| {
        let only_reads = accesses(op).iter().all(|(access, _)| !access.may_write());
        is_private_clause(op) || op.regions().is_empty() && op.effects().is_some() && only_reads
    };
    let is_alone = |construct: Op<'_>| acc_loop.unit().only_block(construct.body()).is_some();
    is_last(*acc_loop)
        && acc_loop.parent().is_some_and(is_alone)
        && std::iter::successors(acc_loop.previous(), |op| op.previous()).all(is_harmless)
}

/// Whether every gang runs the loop as often as any other. Gangs come to differ through the private variables that a
/// gang loop or a procedure writes, and through atomics.
fn is_reached_by_all(construct: Compute<'_>, acc_loop: acc::Loop<'_>, schedule: &Schedule) -> bool {
    let unit = construct.unit();
    if acc_loop.parent() == Some(*construct) && unit.only_block(construct.body()).is_some() {
        return true;
    }
    let (mut differing, mut read) = (IdSet::default(), Vec::new());
    for op in unit.walk_region(construct.body()) {
        let is_partitioned = schedule.mode(op).partitioned.has_gangs();
        if !is_partitioned && (op.effects().is_none() && op.regions().is_empty() || acc::atomic_location(op).is_some())
        {
            return false;
        }
        for (access, address) in accesses(op) {
            let variable = Reference::of(unit, address);
            if (is_partitioned || is_private_clause(op)) && access.may_write() {
                differing.extend(variable.is_gang_private(unit, Some(construct)).then_some(variable.root));
            } else if !is_partitioned && access == Access::Read {
                read.push(variable.root);
            }
        }
    }
    !read.into_iter().any(|variable| differing.contains(variable))
}

/// The outermost parallel loops inside `outer`, if all threads may run the rest of its body and share those.
pub(crate) fn reserves_of(outer: acc::Loop<'_>, schedule: &Schedule, symbols: &Symbols<'_>) -> Option<Vec<OpId>> {
    let (unit, construct) = (outer.unit(), Compute::enclosing(*outer)?);
    let privacy = schedule.plan(outer.id())?.sharing.as_ref().ok()?;
    let is_plain = |copy_out: CopyOut| copy_out == CopyOut::Never;
    if !privacy.temporaries.iter().all(|temporary| is_plain(temporary.copy_out)) {
        return None;
    }
    let is_total = |root: ValueId| {
        outer.reduction_operands().contains(&root) || privacy.sums.iter().any(|sum| sum.variable == root)
    };
    let is_own = |variable: &Reference<'_>| {
        outer.operands().contains(&variable.root)
            || variable.is_local && unit.is_defined_inside(variable.root, outer.id())
            || privacy.temporaries.iter().any(|temporary| temporary.variable == variable.root)
    };
    let (mut reserves, mut walk) = (Vec::new(), unit.walk_region(outer.body()));
    while let Some(op) = walk.next() {
        if schedule.levels(op.id()).intersects(Levels::LANES) {
            walk.skip_regions();
            let inner = op.cast::<acc::Loop>()?;
            let own = schedule.plan(op.id())?.sharing.as_ref().ok()?;
            // Each thread would see only its own part of what the loop leaves in a private variable.
            let is_harmless = |variable: &Reference<'_>| {
                is_total(variable.root)
                    || own.temporaries.iter().any(|it| it.variable == variable.root && is_plain(it.copy_out))
                        && is_own(variable)
                    || !is_own(variable) && !variable.is_gang_private(unit, Some(construct))
            };
            let clauses = inner.reduction_operands().iter().filter_map(|&it| acc::DataEntry::defining(unit, it));
            let totals_are_shared = clauses.map(|it| Reference::of(unit, it.var()).root).all(is_total);
            (totals_are_shared && Body::of(inner).writes_only(is_harmless)).then(|| reserves.push(op.id()))?;
        } else if !is_private_clause(op) {
            let is_repeatable = |&(access, address): &(Access, ValueId)| {
                let variable = Reference::of(unit, address);
                access == Access::Refer
                    || !is_total(variable.root)
                        && (!access.may_write() || is_own(&variable) && variable.is_plain_scalar(unit))
            };
            (!has_unknown_effects(op, symbols) && accesses(op).iter().all(is_repeatable)).then_some(())?;
        }
    }
    Some(reserves)
}
