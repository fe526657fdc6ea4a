//! Makes the body of a construct use the private copies that its clauses ask for.
//!
//! flang leaves the body on the original when the variable is also in a data clause, as the reduction variable of a
//! combined construct always is, and when the clause names a section.

use accolade_dialects::acc::{self, DataEntry};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Builder, Context, Mapping, Op, OpId, Point, Result, SparseMap, Unit, Use, ValueId};
use foldhash::HashMap;

use crate::UnitPass;
use crate::analysis::dependence::variable_of;
use crate::util::private_clauses::{drop_private_clause, is_holder, is_private_clause, private_clauses};
use crate::{PassInfo, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-repair-private-uses",
    "Make the bodies of constructs use their private and reduction copies",
    |_| Ok(Box::new(UnitPass { selects: |unit| unit.may_hold::<DataEntry>(), edit })),
);

fn edit(task: &mut Task<'_>) -> Result<()> {
    for holder in task.find(is_holder) {
        let mut declarations = SparseMap::default();
        for (clause, Use { op, index }) in stray_uses(task.unit.op(holder))? {
            let known = declarations.entry(clause).expect("it is live");
            let declare = *known.or_insert_with(|| declare_copy(task.cx, task.unit, holder, clause));
            let stray = task.unit.op(op).operands()[index];
            let is_base = task.unit.defining_op(stray).is_some_and(|original| original.result() != stray);
            let declare = task.unit.view::<hlfir::Declare>(declare);
            let private = if is_base { declare.base() } else { declare.variable() };
            task.unit.op(clause).ensure(task.unit.ty(private) == task.unit.ty(stray), "has a copy of another type")?;
            task.unit.set_operand(op, index, private);
        }
        share_unassigned(task.unit, holder);
    }
    let is_copy =
        |it: hlfir::Declare<'_>| fir::Place::of(it.unit(), it.variable()).origin().is_some_and(is_private_clause);
    for declare in
        task.find(|op| op.cast().is_some_and(|it: hlfir::Declare<'_>| it.dummy_scope().is_some() && is_copy(it)))
    {
        disown_dummy(task.unit, declare);
    }
    Ok(())
}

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

/// Each use in `holder` of a variable that one of its clauses makes private, with that clause.
fn stray_uses(holder: Op<'_>) -> Result<Vec<(OpId, Use)>> {
    let (unit, mut clauses) = (holder.unit(), HashMap::default());
    for clause in private_clauses(holder) {
        if let Some(original) = unit.defining::<hlfir::Declare>(clause.var()) {
            let first = clauses.entry(original.uniq_name()).or_insert(clause);
            // The copy of such an array ends where the first section does.
            let fits = first.id() == clause.id() || !is_assumed_size(original);
            clause.ensure(fits, "names a second section of an assumed-size array; name one that holds both")?;
        } else if unit.defining_op(clause.var()).is_some_and(Op::is::<hlfir::Designate>) {
            let is_used = unit.users(clause.acc_var()).any(|user| user != holder);
            clause.ensure(is_used, "names a section of a component, which cannot be made private")?;
        }
    }
    let mut strays = Vec::new();
    for op in holder.walk().skip(1).take_while(|_| !clauses.is_empty()) {
        for (index, &operand) in op.operands().iter().enumerate() {
            let Some(clause) =
                unit.defining::<hlfir::Declare>(operand).and_then(|declare| clauses.get(declare.uniq_name()))
            else {
                continue;
            };
            let root = variable_of(unit, operand);
            if root != clause.acc_var() && !unit.is_defined_inside(root, holder.id()) {
                strays.push((clause.id(), Use { op: op.id(), index }));
            }
        }
    }
    Ok(strays)
}

/// The `hlfir.declare` of the copy that `clause` makes, which is added if flang left it out.
fn declare_copy(cx: &Context, unit: &mut Unit, holder: OpId, clause: OpId) -> OpId {
    let entry = unit.entry_block(unit.op(holder).body()).expect("it holds a use");
    let (var, copy) = (unit.view::<DataEntry>(clause).var(), unit.op(clause).result());
    let addresses = unit.users(copy).filter(|user| user.is::<fir::BoxAddr>()).map(Op::result);
    let declare = addresses
        .chain([copy])
        .flat_map(|address| unit.users(address))
        .find(|user| user.is::<hlfir::Declare>() && user.block() == Some(entry));
    if let Some(declare) = declare {
        return declare.id();
    }
    let original = unit.defining::<hlfir::Declare>(var).expect("only declared variables have stray uses");
    let (original, memref) = (original.id(), original.memref());
    let mut b = Builder::new(cx, unit, Point::Start(entry));
    let ty = b.ty(memref);
    let address =
        if fir::is_box(cx, b.ty(copy)) && !fir::is_box(cx, ty) { fir::build::box_addr(&mut b, copy) } else { copy };
    let mut mapping = Mapping::default();
    mapping.insert(memref, fir::build::convert(&mut b, address, ty));
    let declare = b.copy(original, &mut mapping);
    leave_storage(&mut b, declare);
    declare
}
