//! The simplifications of `acc` ops.

use accolade_dialects::acc::{
    self, AtomicCapture, AtomicUpdate, AtomicWrite, DataEntry, DataExit, DeviceType, EnterData, ExitData, HostData,
    KernelEnvironment, Update, Wait,
};
use accolade_dialects::arith::{constant, constant_attr, constant_int};
use accolade_ir_core::{Builder, Op, OpId, OpState, ValueId};

use crate::cleanup::effects::{Impact, own_impact};
use crate::util::edit::erase_entry;
use crate::util::is_any;
use crate::util::regions::unwrap_body;

/// Simplifies `op` if it can, and says whether it did.
pub(super) fn simplify(b: &mut Builder<'_>, id: OpId) -> bool {
    let op = b.op(id);
    if is_any!(op, EnterData | ExitData | Update | HostData) {
        decide_if_clause(b, id)
    } else if op.is::<AtomicUpdate>() {
        simplify_atomic_update(b, id)
    } else {
        op.is::<KernelEnvironment>() && erase_empty_environment(b, id)
    }
}

fn decide_if_clause(b: &mut Builder<'_>, id: OpId) -> bool {
    match acc::if_cond(b.op(id)).and_then(|condition| constant_int(b, condition)) {
        None => false,
        Some(0) => erase_directive(b, id),
        Some(_) => {
            b.set_operand_group(id, Update::FIELDS.if_cond, &[]);
            true
        }
    }
}

/// Erases a directive that never acts, with the entry and exit ops that do its work.
fn erase_directive(b: &mut Builder<'_>, id: OpId) -> bool {
    let variables = acc::data_operands(b.op(id)).to_vec();
    let is_own = |&variable: &ValueId| {
        let is_part = |user: Op<'_>| user.id() == id || DataExit::of(user).is_some() || user.is_inside(id);
        let keeps_type = DataEntry::defining(b, variable).is_some_and(|entry| b.ty(entry.var()) == b.ty(variable));
        keeps_type && b.users(variable).all(is_part)
    };
    if !variables.iter().all(is_own) {
        return false;
    }
    let entries: Vec<_> = variables.iter().filter_map(|&variable| b.defining_op(variable)).map(Op::id).collect();
    unwrap_body(b, id);
    for entry in entries {
        if b.contains(entry) {
            erase_entry(b, entry);
        }
    }
    true
}

/// An update that keeps the old value is nothing, and one that ignores it is a write.
fn simplify_atomic_update(b: &mut Builder<'_>, id: OpId) -> bool {
    let f = AtomicWrite::FIELDS;
    let Some(update) = b.op(id).cast::<AtomicUpdate>() else { return false };
    let Some(end) = b.only_block(update.body()).and_then(|block| b.terminator(block)) else { return false };
    // A capture must keep both of its ops.
    let is_captured = update.parent().is_some_and(|parent| parent.is::<AtomicCapture>());
    if is_captured || update.walk().skip(1).any(|op| own_impact(op) == Impact::Changes) {
        return false;
    }
    let Some(&[new]) = end.cast().map(acc::Yield::values) else { return false };
    if new != b.region_arguments(update.body())[0] {
        let write = OpState::new(AtomicWrite::KIND).operand(f.x, update.x()).operands(f.if_cond, update.if_cond());
        let new = match (b.is_defined_inside(new, id), constant_attr(b, new)) {
            (false, _) => new,
            (true, Some(value)) => constant(b, value),
            (true, None) => return false,
        };
        b.insert(write.operand(f.value, new));
    }
    b.erase(id);
    true
}

/// All that an environment with no body does is wait, which a plain `acc.wait` can do if no device type or number is
/// named.
fn erase_empty_environment(b: &mut Builder<'_>, id: OpId) -> bool {
    let Some(environment) = b.op(id).cast::<KernelEnvironment>() else { return false };
    let wait = acc::wait_clause(*environment, DeviceType::None);
    let device_types = environment.wait_device_types().into_iter().chain(environment.wait_only()).flatten();
    let is_plain = device_types.count() == usize::from(wait.is_some()) && wait.is_none_or(|wait| wait.devnum.is_none());
    if !is_plain || b.walk_region(environment.body()).next().is_some() {
        return false;
    }
    if let Some(wait) = wait {
        let state = OpState::new(Wait::KIND).operands(Wait::FIELDS.wait_operands, wait.queues.iter().copied());
        b.insert(state);
    }
    b.erase(id);
    true
}
