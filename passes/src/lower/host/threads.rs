//! Building the `omp` ops that the passes share.

use accolade_dialects::acc::Compute;
use accolade_dialects::{arith, fir, omp};
use accolade_ir_core::{Builder, OpId, OpState, RegionId, Result, Type, ValueId};
use accolade_runtime::abi::function;

use crate::util::edit::declare_function;
use crate::{Placement, Target, Task};

/// The runtime's number of threads for a team.
pub(super) const AVAILABLE_THREADS: &str = function::NUM_THREADS.name;
/// The size of the team that the caller is in.
pub(super) const TEAM_SIZE: &str = "omp_get_num_threads";

/// Declares one of the functions that count threads.
pub(super) fn declare_counter(task: &mut Task<'_>, name: &str, user: OpId) -> Result<()> {
    declare_function(task, name, task.cx.function_type(&[], &[Type::I32]), user)
}

pub(super) fn count_threads(b: &mut Builder<'_>, counter: &str) -> ValueId {
    let call = fir::build::call(b, counter, &[], &[Type::I32]);
    b.op(call).result()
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

/// Inserts an `omp.parallel` that runs `body` on as many threads as `construct` allows.
pub(super) fn parallel(b: &mut Builder<'_>, construct: OpId, body: RegionId, target: &Target) {
    let mut threads = count_threads(b, AVAILABLE_THREADS);
    let gangs = Compute::of(b.op(construct))
        .map_or_else(Vec::new, |construct| construct.num_gangs(target.device_type).to_vec());
    let one = arith::int(b, 1, Type::I32);
    let gangs: Vec<_> = gangs.into_iter().map(|extent| clamp(b, extent, threads)).collect();
    if let Some(gangs) = gangs.into_iter().reduce(|product, extent| arith::mul(b, product, extent)) {
        threads = clamp(b, gangs, threads);
    }
    if let Some(is_offloaded) = build_is_offloaded(b, construct) {
        threads = arith::select(b, is_offloaded, threads, one);
    }
    b.insert(OpState::new(omp::Parallel::KIND).operand(omp::Parallel::FIELDS.num_threads, threads).body(body));
}

/// An integer of any type as an `i32` between one and `most`.
fn clamp(b: &mut Builder<'_>, value: ValueId, most: ValueId) -> ValueId {
    let [value, most] = [value, most].map(|value| arith::int_cast(b, value, Type::I64));
    let (one, limited) = (arith::int(b, 1, Type::I64), arith::min(b, value, most));
    let clamped = arith::max(b, limited, one);
    arith::int_cast(b, clamped, Type::I32)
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
