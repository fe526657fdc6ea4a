//! Drops the clauses that `acc-implicit-data`, like LLVM's, adds to flang's IR though OpenACC implies none (3.3,
//! section 2.6.2).
//!
//! - `firstprivate` of a scalar that a visible clause covers: one on its common block, or a `declare` of a global, of a
//!   host procedure's variable, or in a procedure that may `stop`.
//! - Any clause on a named constant, which is no variable. `default(present)` would demand a copy of it.

use accolade_dialects::acc::{self, Compute, Data, DataEntry, DeclareAttr, DeclareEnter};
use accolade_dialects::fir::{self, Declaration, Place, Step, StepKind};
use accolade_ir_core::{Attr, Module, Name, Op, OpId, Symbols, Unit, ValueId};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::util::edit::erase_entry;
use crate::util::private_clauses::drop_private_clause;
use crate::{Failed, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-repair-implicit-clauses",
    "Drop the implicit clauses of named constants, and of scalars that a visible clause covers",
    |_| Ok(Box::new(run)),
);

fn run(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    let declared: HashSet<Attr> = module.units().par_iter().flat_map_iter(declared_names).collect();
    let repair = |task: &mut Task<'_>| {
        for construct in task.find(|op| Compute::of(op).is_some()) {
            let (op, f) = (task.unit.op(construct), Compute::FIELDS);
            let shared = implicit(op, f.firstprivate_operands, |var| is_covered(op, var, &declared, task.symbols));
            let constants = implicit(op, f.data_operands, |var| is_named_constant(op.unit(), var));
            shared.into_iter().for_each(|clause| drop_private_clause(task.unit, construct, clause));
            constants.into_iter().for_each(|clause| drop_data_clause(task.unit, construct, clause));
        }
        Ok(())
    };
    context.edit_units(module, Compute::may_be_in, repair).map(drop)
}

/// The implicit clauses in one operand group whose variables are `wanted`.
fn implicit(construct: Op<'_>, group: Name<ValueId>, wanted: impl Fn(ValueId) -> bool) -> Vec<OpId> {
    let clauses = construct.operand_group(group).iter().filter_map(|&it| DataEntry::defining(construct.unit(), it));
    clauses.filter(|clause| clause.implicit() && wanted(clause.var())).map(|clause| clause.id()).collect()
}

fn is_named_constant(unit: &Unit, var: ValueId) -> bool {
    Declaration::defining(unit, var).is_some_and(|declaration| declaration.has(fir::VariableFlags::PARAMETER))
}

fn drop_data_clause(unit: &mut Unit, construct: OpId, clause: OpId) {
    let copy = unit.op(clause).result();
    unit.edit_operand_group(construct, Compute::FIELDS.data_operands, |all| all.retain(|&other| other != copy));
    erase_entry(unit, clause);
}

/// The variables in the `declare` directives of a procedure, by the names that its internal procedures also use.
fn declared_names(unit: &Unit) -> impl Iterator<Item = Attr> {
    let clauses = unit.scan::<DeclareEnter>().flat_map(|directive| acc::data_operands(*directive));
    clauses.filter_map(|&clause| unique_name(unit, DataEntry::defining(unit, clause)?.var()))
}

fn unique_name(unit: &Unit, var: ValueId) -> Option<Attr> {
    unit.defining_op(var)?.attr(fir::Declare::FIELDS.uniq_name)
}

fn is_covered(construct: Op<'_>, var: ValueId, declared: &HashSet<Attr>, symbols: &Symbols<'_>) -> bool {
    let unit = construct.unit();
    if unique_name(unit, var).is_some_and(|name| declared.contains(&name)) {
        return true;
    }
    let Some(global) = global_around(unit, var, true) else { return false };
    let around = construct.ancestors().filter(|op| op.is::<Data>()).chain([construct]).flat_map(acc::data_operands);
    let mut named = around.filter_map(|&clause| global_around(unit, DataEntry::defining(unit, clause)?.var(), false));
    symbols.get(global).and_then(DeclareAttr::of).is_some() || named.any(|other| other == global)
}

/// The symbol of the global that `address` is, or that it `may_be_member` of, as of a common block.
fn global_around(unit: &Unit, address: ValueId, may_be_member: bool) -> Option<&str> {
    let place = Place::of(unit, address);
    let is_member = |step: &Step<'_>| matches!(step.kind, StepKind::Coordinate(_) | StepKind::Declare(_));
    let is_in_global = place.steps.iter().all(|step| step.is_cast() || may_be_member && is_member(step));
    place.global().filter(|_| is_in_global).map(fir::AddressOf::symbol)
}
