//! Building the ops of the `declare` directive (OpenACC 3.3, section 2.13).
//!
//! - In a function, [`enter`] starts the lifetime of some variables and [`exit`] ends it. The pass `acc-lower-declare`
//!   calls [`exit`] on every way out of the scope, so a front end may leave that to it.
//! - A global is mapped by a constructor and unmapped by a destructor, which a [`GlobalSpec`] makes.
//! - The data of an allocatable comes and goes with its allocation, through the functions that a [`Hook`] makes.
//!
//! A source dialect takes part by registering a [`GlobalVariable`], and an [`Allocatable`] if it has such variables.

mod global;
mod hooks;

use accolade_ir_core::{Builder, Diagnostic, OpKind, OpState, Place, Result, ValueId};

pub use global::{BuildBounds, GlobalSpec, GlobalVariable, global_variable, mapped_globals};
pub use hooks::{Allocatable, Hook, local_hook_prefix};

use super::{DataClause, DataEntry, DeclareEnter, DeclareExit, EntrySpec, Modifiers, build_exit, token_type};

/// Inserts an entry op for each of `variables` and a [`DeclareEnter`], and returns its token.
///
/// # Errors
/// If there is no variable, or `declare` has no such clause, or the clause no such modifier. Nothing is then inserted.
pub fn enter(b: &mut Builder<'_>, variables: &[EntrySpec]) -> Result<ValueId> {
    let place = || b.cx().place(b.loc());
    if variables.is_empty() {
        return Err(Diagnostic::error(place(), "`declare` needs at least one variable"));
    }
    for variable in variables {
        let is_allowed = is_global_clause(variable.clause)
            || matches!(
                variable.clause,
                DataClause::Copy | DataClause::Copyout | DataClause::CopyoutZero | DataClause::Present
            );
        check_clause(is_allowed, "`declare`", variable.clause, variable.modifiers, place)?;
    }
    let acc_vars: Vec<_> = variables.iter().map(|variable| variable.build(b)).collect();
    Ok(enter_with(b, &acc_vars))
}

/// Inserts the [`DeclareExit`] for `token`, then the exit op of each of its variables whose clause has one.
///
/// # Panics
/// If `token` is not the result of a [`DeclareEnter`].
pub fn exit(b: &mut Builder<'_>, token: ValueId) {
    let enter = b.defining_op(token).and_then(|op| op.cast::<DeclareEnter>()).expect("the token of a declare_enter");
    let has_exit = |&acc_var: &ValueId| DataEntry::defining(b, acc_var).is_some_and(|entry| entry.exit_op().is_some());
    let acc_vars: Vec<_> = enter.data_operands().iter().copied().filter(has_exit).collect();
    exit_with(b, Some(token), &acc_vars);
    for acc_var in acc_vars {
        build_exit(b, acc_var);
    }
}

fn enter_with(b: &mut Builder<'_>, acc_vars: &[ValueId]) -> ValueId {
    let state = OpState::new(DeclareEnter::KIND).operands(DeclareEnter::FIELDS.data_operands, acc_vars.iter().copied());
    b.value(state.result(token_type(b.cx())))
}

fn exit_with(b: &mut Builder<'_>, token: Option<ValueId>, acc_vars: &[ValueId]) {
    let f = DeclareExit::FIELDS;
    b.insert(
        OpState::new(DeclareExit::KIND).operands(f.token, token).operands(f.data_operands, acc_vars.iter().copied()),
    );
}

/// Inserts an entry op whose lifetime another function ends.
fn open(b: &mut Builder<'_>, mut variable: EntrySpec) {
    variable.structured = false;
    let acc_var = variable.build(b);
    enter_with(b, &[acc_var]);
}

/// Looks up a variable whose lifetime another function started, and returns it for its exit op.
fn close(b: &mut Builder<'_>, mut variable: EntrySpec) -> ValueId {
    (variable.kind, variable.structured) = (DataEntry::GETDEVICEPTR, false);
    let acc_var = variable.build(b);
    exit_with(b, None, &[acc_var]);
    acc_var
}

fn is_global_clause(clause: DataClause) -> bool {
    use DataClause::{Copyin, CopyinReadonly, Create, CreateZero, DeviceResident, Deviceptr, Link};
    matches!(clause, Copyin | CopyinReadonly | Create | CreateZero | DeviceResident | Deviceptr | Link)
}

fn check_clause(
    is_allowed: bool,
    directive: &str,
    clause: DataClause,
    modifiers: Modifiers,
    place: impl Fn() -> Place,
) -> Result<()> {
    let name = clause.source_name();
    if !is_allowed {
        return Err(Diagnostic::error(place(), format_args!("{directive} cannot have a `{name}` clause")));
    }
    let carries = |kind: OpKind| Modifiers::allowed_on(kind).contains(modifiers);
    if !(carries(clause.entry_op()) && clause.exit_op().is_none_or(carries)) {
        return Err(Diagnostic::error(place(), format_args!("a `{name}` clause cannot have these modifiers")));
    }
    Ok(())
}
