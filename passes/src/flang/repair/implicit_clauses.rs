//! Drops the clauses that `acc-implicit-data`, like LLVM's, adds to flang's IR though OpenACC implies none (3.3, section
//! 2.6.2).
//!
//! - `firstprivate` of a scalar that a visible clause covers: one on its common block, or a `declare` of a global, of a
//!   host procedure's variable, or in a procedure that may `stop`.
//! - Any clause on a named constant, which is no variable. `default(present)` would demand a copy of it.

use accolade_dialects::acc::{self, Compute, Data, DataEntry, DeclareAttr, DeclareEnter};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Attr, Module, Op, OpId, Symbols, Unit, ValueId};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::util::edit::erase_entry;
use crate::util::private_clauses::drop_private_clause;
use crate::{Failed, Pass, PassContext, PassInfo, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-repair-implicit-clauses",
    "Drop the implicit clauses of named constants, and of scalars that a visible clause covers",
    |_| Ok(Box::new(RepairImplicitClauses)),
);

struct RepairImplicitClauses;

impl Pass for RepairImplicitClauses {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let declared: HashSet<Attr> = module.units().par_iter().flat_map_iter(declared_names).collect();
        let repair = |task: &mut Task<'_>| {
            for construct in task.walk().filter_map(Compute::of).map(|it| it.id()).collect::<Vec<_>>() {
                let op = task.unit.op(construct);
                let shared = implicit(op, "firstprivate_operands", |var| is_covered(op, var, &declared, task.symbols));
                let constants = implicit(op, "data_operands", |var| is_named_constant(op.unit(), var));
                shared.into_iter().for_each(|clause| drop_private_clause(task.unit, construct, clause));
                constants.into_iter().for_each(|clause| drop_data_clause(task.unit, construct, clause));
            }
            Ok(())
        };
        context.edit_units(module, Compute::may_be_in, repair).map(drop)
    }
}

/// The implicit clauses in one operand group whose variables are `wanted`.
fn implicit(construct: Op<'_>, group: &str, wanted: impl Fn(ValueId) -> bool) -> Vec<OpId> {
    let clauses = construct.operand_group(group).iter().filter_map(|&it| DataEntry::defining(construct.unit(), it));
    clauses.filter(|clause| clause.implicit() && wanted(clause.var())).map(|clause| clause.id()).collect()
}

fn is_named_constant(unit: &Unit, var: ValueId) -> bool {
    let flags = unit.defining_op(var).and_then(Op::cast::<hlfir::Declare>).and_then(hlfir::Declare::flags);
    flags.is_some_and(|flags| flags.contains(fir::VariableFlags::PARAMETER))
}

fn drop_data_clause(unit: &mut Unit, construct: OpId, clause: OpId) {
    let mut kept = acc::data_operands(unit.op(construct)).to_vec();
    kept.retain(|&other| other != unit.op(clause).result());
    unit.set_operand_group(construct, "data_operands", &kept);
    erase_entry(unit, clause);
}

/// The variables in the `declare` directives of a procedure, by the names that its internal procedures also use.
fn declared_names(unit: &Unit) -> impl Iterator<Item = Attr> {
    let clauses = unit.scan::<DeclareEnter>().flat_map(|directive| acc::data_operands(*directive));
    clauses.filter_map(|&clause| unique_name(unit, DataEntry::defining(unit, clause)?.var()))
}

fn unique_name(unit: &Unit, var: ValueId) -> Option<Attr> {
    unit.defining_op(var)?.attr("uniq_name")
}

fn is_covered(construct: Op<'_>, var: ValueId, declared: &HashSet<Attr>, symbols: &Symbols<'_>) -> bool {
    let unit = construct.unit();
    if unique_name(unit, var).is_some_and(|name| declared.contains(&name)) {
        return true;
    }
    let declare = unit.defining_op(var).and_then(Op::cast::<hlfir::Declare>);
    let Some(global) = declare.and_then(|it| global_at(unit, it.storage().unwrap_or(it.memref()))) else {
        return false;
    };
    let around = construct.ancestors().filter(|op| op.is::<Data>()).flat_map(acc::data_operands);
    let mut named = around.filter_map(|&clause| global_at(unit, DataEntry::defining(unit, clause)?.var()));
    symbols.resolve(unit.cx(), global).and_then(DeclareAttr::of).is_some() || named.any(|other| other == global)
}

/// The symbol of the global that `address` is. Shared storage that has initial values is first converted to bytes.
fn global_at(unit: &Unit, address: ValueId) -> Option<Attr> {
    let mut op = unit.defining_op(address)?;
    if op.is::<fir::Convert>() {
        op = unit.defining_op(op.operands()[0])?;
    }
    op.cast::<fir::AddressOf>()?.attr("symbol")
}
