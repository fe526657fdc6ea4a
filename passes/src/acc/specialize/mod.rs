//! Making code for one side only, host or device, by taking out the directives that mean nothing there.

mod atomics;
pub(crate) mod device;
pub(crate) mod host;
pub(crate) mod if_clause;
mod loops;
mod privates;

use accolade_dialects::acc::{
    Bounds, Compute, Data, DataEntry, DataExit, Declare, DeclareEnter, DeclareExit, EnterData, ExitData, HostData,
    InitOrShutdown, KernelEnvironment, Set, Update, Wait,
};
use accolade_ir_core::{Builder, Op, OpId, Result, Traits, Unit, ValueId};

use crate::util::edit::has_uses;
use crate::util::is_any;
use crate::util::private_clauses::is_private_clause;
use crate::util::regions::unwrap_body;

fn is_function(unit: &Unit) -> bool {
    unit.top_ops().any(|op| op.has(Traits::FUNCTION))
}

/// Whether `op` is a `private`, `firstprivate`, `reduction` or `cache` clause: one that moves nothing between memories.
fn is_local_clause(op: Op<'_>) -> bool {
    is_private_clause(op) || op.kind() == DataEntry::CACHE
}

/// Whether `op` is how the host directs the device.
fn directs_device(op: Op<'_>) -> bool {
    let is_construct = Compute::of(op).is_some() || is_any!(op, Data | HostData | Declare | KernelEnvironment);
    let is_directive =
        is_any!(op, EnterData | ExitData | Update | DeclareEnter | DeclareExit | Wait | Set | InitOrShutdown);
    is_construct || is_directive || op.is::<DataEntry>() && !is_local_clause(op) || DataExit::of(op).is_some()
}

/// Takes out a construct, directive or clause at the builder. What is left is the body, or the variable itself.
fn strip(b: &mut Builder<'_>, id: OpId) -> Result<()> {
    let op = b.op(id);
    let bounds: Vec<_> = op.operands().iter().filter_map(|&value| Some(b.defining::<Bounds>(value)?.id())).collect();
    if let Some(entry) = op.cast::<DataEntry>() {
        let (var, copy) = (entry.var(), entry.acc_var());
        let is_needed = b.users(copy).any(|user| !directs_device(user));
        op.ensure(!is_needed || b.ty(var) == b.ty(copy), "cannot be replaced by its variable, which has another type")?;
        b.replace_op(id, &[var]);
    } else {
        let token_users: Vec<_> = op.results().iter().flat_map(|&token| b.users(token)).collect();
        op.ensure(token_users.iter().all(|user| user.is::<DeclareExit>()), "has a token that cannot be taken out")?;
        token_users.into_iter().map(Op::id).collect::<Vec<_>>().into_iter().for_each(|exit| b.erase(exit));
        unwrap_body(b, id);
    }
    for bounds in bounds {
        if b.contains(bounds) && !has_uses(b.op(bounds)) {
            b.erase(bounds);
        }
    }
    Ok(())
}

/// The variable that `value` is the device's copy of.
fn mapped_variable(unit: &Unit, value: ValueId) -> Option<ValueId> {
    let entry = DataEntry::defining(unit, value)?;
    let is_copy = !is_local_clause(*entry) && entry.kind() != DataEntry::USE_DEVICE;
    (is_copy && unit.ty(entry.var()) == unit.ty(value)).then(|| entry.var())
}
