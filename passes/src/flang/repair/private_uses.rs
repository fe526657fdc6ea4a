//! Makes the body of a construct use the private copies that its clauses ask for.
//!
//! flang leaves the body on the original when the variable is also in a data clause, as the reduction variable of a
//! combined construct always is, and when the clause names a section.

use accolade_dialects::acc::DataEntry;
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Builder, Context, Mapping, Op, OpId, Point, Result, SparseMap, Unit, Use};
use foldhash::HashMap;

use crate::analysis::dependence::variable_of;
use crate::flang::private_copies::{disown_dummy, is_assumed_size, leave_storage, share_unassigned};
use crate::util::private_clauses::{is_holder, is_private_clause, private_clauses};
use crate::{PassInfo, Task, UnitPass};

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
