//! Drops the implicit `firstprivate` of a scalar that a visible data clause covers (OpenACC 3.3, section 2.6.2).
//!
//! `acc-implicit-data`, like LLVM's, misses a clause on the scalar's common block. It also misses a `declare` of a global,
//! of a host procedure's variable, or in a procedure that may `stop`.

use accolade_dialects::acc::{self, Compute, Data, DataEntry, DeclareAttr, DeclareEnter};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Attr, Module, Op, Symbols, Unit, ValueId};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::private_clauses::drop_private_clause;
use crate::{Failed, Pass, PassContext, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-share-scalars",
    "Drop the implicit `firstprivate` of a scalar that `declare`, or a clause on its common block, covers",
    |_| Ok(Box::new(ShareScalars)),
);

pub(crate) struct ShareScalars;

impl Pass for ShareScalars {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        let declared: HashSet<Attr> = module.units().par_iter().flat_map_iter(declared_names).collect();
        let shared = context.edit_units(module, Compute::may_be_in, |task| {
            let mut shared = Vec::new();
            for construct in task.walk().filter_map(Compute::of) {
                let copies = construct.operand_group("firstprivate_operands").iter();
                let clauses = copies.filter_map(|&copy| DataEntry::defining(task.unit, copy));
                let is_shared = |clause: &DataEntry<'_>| {
                    clause.implicit() && is_covered(*construct, clause.var(), &declared, task.symbols)
                };
                shared.extend(clauses.filter(is_shared).map(|clause| (construct.id(), clause.id())));
            }
            shared.into_iter().for_each(|(construct, clause)| drop_private_clause(task.unit, construct, clause));
            Ok(())
        });
        shared.map(drop)
    }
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
