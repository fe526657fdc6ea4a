//! A team of ours while it is an `omp.parallel`, and the `omp` ops that the passes share.

use accolade_dialects::acc::Compute;
use accolade_dialects::arith::{self, IntPredicate};
use accolade_dialects::fir::build;
use accolade_dialects::omp;
use accolade_ir_core::{Attr, Builder, Name, Op, OpId, OpState, RegionId, Result, ValueId};

use super::{TEAM, is_marked};
use crate::{Placement, Task};

/// Marks the op at the start of a team that gives the thread's number, as an `i32`.
pub(super) const PART: Name<Attr> = Name::new("accolade.part");
/// The same for the number of threads.
pub(super) const PARTS: Name<Attr> = Name::new("accolade.parts");
/// The same for an `i1` that says whether the team shares its reserve loops.
pub(super) const USES_RESERVES: Name<Attr> = Name::new("accolade.uses_reserves");

pub(super) fn is_team(op: Op<'_>) -> bool {
    op.is::<omp::Parallel>() && is_marked(op, TEAM)
}

/// The team that runs `op`.
pub(super) fn around(op: Op<'_>) -> Option<Op<'_>> {
    op.ancestors().find(|&outer| is_team(outer))
}

/// The op of a team that has one of the marks of this module.
pub(super) fn marked(team: Op<'_>, mark: Name<Attr>) -> Option<Op<'_>> {
    team.unit().ops(team.unit().entry_block(team.body())?).find(|&op| is_marked(op, mark))
}

/// Makes the threads of a team of `parts` wait for each other, if `condition` holds for them. A team of one may have
/// no OpenMP team of its own.
pub(super) fn barrier(b: &mut Builder<'_>, parts: ValueId, condition: Option<ValueId>) {
    let one = arith::int(b, 1, b.ty(parts));
    let is_shared = arith::cmpi(b, IntPredicate::Sgt, parts, one);
    let is_needed = condition.map_or(is_shared, |condition| arith::and(b, is_shared, condition));
    build::if_then(b, is_needed, |b| _ = b.insert(OpState::new(omp::Barrier::KIND)));
}

/// Whether a construct runs on the device and not on the thread that meets it; `None` if it always does.
pub(super) fn build_is_offloaded(b: &mut Builder<'_>, construct: OpId) -> Option<ValueId> {
    let construct = Compute::of(b.op(construct))?;
    let (if_cond, self_cond) = (construct.if_cond(), construct.self_cond());
    if construct.self_only() {
        return Some(arith::boolean(b, false));
    }
    let Some(self_cond) = self_cond else { return if_cond };
    let yes = arith::boolean(b, true);
    let not_self = arith::xor(b, self_cond, yes);
    Some(arith::and(b, not_self, if_cond.unwrap_or(yes)))
}

/// Declares a lock for [`critical`].
pub(super) fn declare_lock(task: &mut Task<'_>, name: &str, user: OpId) -> Result<()> {
    let declaration = OpState::new(omp::CriticalDeclare::KIND);
    task.require_symbol(name, Placement::End, task.unit.op(user).loc(), |b, _| {
        b.insert(declaration.attr(omp::CriticalDeclare::FIELDS.sym_name, b.cx().string_attr(name)));
        Ok(())
    })
}

/// Runs what `fill` builds on one thread at a time. A lock of our own cannot be one that the program holds.
pub(super) fn critical<T>(b: &mut Builder<'_>, lock: &str, fill: impl FnOnce(&mut Builder<'_>) -> T) -> T {
    let (body, result) = region(b, fill);
    b.insert(OpState::new(omp::Critical::KIND).attr(omp::Critical::FIELDS.name, b.cx().symbol_attr(lock)).body(body));
    result
}

/// A region that `fill` fills and `omp.terminator` ends.
pub(super) fn region<T>(b: &mut Builder<'_>, fill: impl FnOnce(&mut Builder<'_>) -> T) -> (RegionId, T) {
    b.region(&[], |b, _| {
        let result = fill(b);
        b.insert(OpState::new(omp::Terminator::KIND));
        result
    })
}
