//! How a private copy differs from the Fortran variable that it stands for.

use accolade_dialects::acc::{self, DataEntry};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Op, OpId, Unit, ValueId};

use crate::util::private_clauses::drop_private_clause;

/// The copy of a dummy argument must not be declared as one. flang would tell LLVM that it cannot overlap the memory
/// that its recipe allocates, fills and combines.
pub(crate) fn disown_dummy(unit: &mut Unit, declare: OpId) {
    unit.set_operand_group(declare, hlfir::Declare::FIELDS.dummy_scope, &[]);
    unit.remove_attr(declare, hlfir::Declare::FIELDS.dummy_arg_no);
}

/// Nor is the copy of a member of a common block a part of that block.
pub(crate) fn leave_storage(unit: &mut Unit, declare: OpId) {
    let offset = unit.cx().parse_attr("0 : ui64").expect("it is an attribute");
    unit.set_operand_group(declare, hlfir::Declare::FIELDS.storage, &[]);
    unit.set_attr(declare, hlfir::Declare::FIELDS.storage_offset, offset);
}

/// Drops the `private` clauses of a loop whose copies it only reads. Such a copy has no defined value, but programs
/// list an outer loop's index there, and other compilers then give them the index.
pub(crate) fn share_unassigned(unit: &mut Unit, holder: OpId) {
    let Some(acc_loop) = unit.op(holder).cast::<acc::Loop>() else { return };
    let is_only_read = |copy: ValueId| {
        let is_read = |&result: &ValueId| unit.users(result).all(Op::is::<fir::Load>);
        let is_scalar = fir::pointee(unit.cx(), unit.ty(copy)).is_some_and(|ty| fir::is_integer(unit.cx(), ty));
        let mut users = unit.users(copy).filter(|user| user.id() != holder).peekable();
        is_scalar
            && users.peek().is_some()
            && users.all(|user| user.is::<hlfir::Declare>() && user.results().iter().all(is_read))
    };
    let copies = acc_loop.private_operands().iter().copied();
    let shared = copies.filter(|&copy| is_only_read(copy)).filter_map(|copy| DataEntry::defining(unit, copy));
    for clause in shared.map(|clause| clause.id()).collect::<Vec<_>>() {
        drop_private_clause(unit, holder, clause);
    }
}

pub(crate) fn is_assumed_size(declare: hlfir::Declare<'_>) -> bool {
    let unit = declare.unit();
    let last_extent = || unit.defining_op(*unit.defining_op(declare.shape()?)?.operands().last()?);
    last_extent().is_some_and(Op::is::<fir::AssumedSizeExtent>)
}
