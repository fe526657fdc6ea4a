//! `acc-lower-declare`: completes the `declare` directives of a module (OpenACC 3.3, section 2.13).
//!
//! It adds what is missing and leaves the rest alone, so running it twice changes nothing: the constructor and
//! destructor of each declared global, the exits of each local `declare_enter`, and the hooks of declared allocatables.

mod globals;
mod locals;

use accolade_dialects::acc::declare::{Hook, local_hook_prefix};
use accolade_dialects::acc::{DataEntry, DeclareEnter};
use accolade_ir_core::{Module, Op, Unit};

use crate::{Failed, PassContext, PassInfo, Placement, Task};

pub(crate) use locals::close_scopes;

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-lower-declare",
    "Add the constructors, destructors, exits and hooks that declare directives lack",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let edit = |task: &mut Task<'_>| {
        add_local_hooks(task);
        locals::close_scopes(task.cx, task.unit)
    };
    context.edit_units(module, |unit| unit.may_hold::<DeclareEnter>(), edit)?;
    globals::complete(module, context)
}

fn add_local_hooks(task: &mut Task<'_>) {
    let declared = task.walk().filter_map(Op::cast::<DeclareEnter>).flat_map(DeclareEnter::data_operands);
    let mut hooks: Vec<(String, Unit)> = Vec::new();
    for entry in
        declared.filter_map(|&acc_var| DataEntry::defining(task.unit, acc_var)).filter(|entry| entry.structured())
    {
        let Some(prefix) = local_hook_prefix(task.unit, entry.var()) else { continue };
        let named = Hook::for_clause(entry.clause()).iter().map(|hook| (hook, hook.symbol(prefix)));
        let missing = named.filter(|(_, name)| !task.has_symbol(name));
        hooks.extend(missing.filter_map(|(hook, name)| Some((name, hook.for_local(entry)?))));
    }
    hooks.into_iter().for_each(|(name, unit)| task.add_symbol(&name, Placement::After, unit));
}
