//! `acc-copy-components`: copies to a GPU the allocatable components that a construct uses and nothing has mapped.
//!
//! OpenACC does not ask for this. But programs that were written for nvfortran count on it, and they work on the
//! discrete device, which can follow the host's addresses. A pointer is left alone, since it may hold the device's.

use accolade_dialects::acc::{self, Compute, DataClause, DataEntry, EntrySpec};
use accolade_dialects::fir::{self, Place, StepKind, mangle};
use accolade_dialects::hlfir;
use accolade_ir_core::{Attr, Builder, Mapping, Name, Op, OpId, Point, Result, Unit, ValueId};
use foldhash::HashSet;

use crate::analysis::accesses::{Access, accesses};
use crate::util::is_any;
use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-copy-components",
    "Copy the allocatable components that a construct uses, where they are absent",
    |_| Ok(Box::new(UnitPass { selects: Compute::may_be_in, edit })),
);

/// Marks a clause that leaves alone whatever the program has mapped.
pub(crate) const IF_ABSENT: Name<Attr> = Name::new("accolade.if_absent");

/// An allocatable component of a variable that a construct gets from outside.
struct Component {
    name: String,
    parent: ValueId,
    /// The ops that lead from there to the descriptor, the last first.
    steps: Vec<OpId>,
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    let is_open = |op: Op<'_>| Compute::enclosing(op).is_none() && acc::visible_default(op).is_none();
    for construct in task.find(|op| Compute::of(op).is_some() && is_open(op)) {
        let (unit, op) = (&*task.unit, task.unit.op(construct));
        let named = acc::data_operands(op).iter().filter_map(|&it| DataEntry::defining(unit, it)?.var_name());
        let mut seen: HashSet<_> = named.map(str::to_owned).collect();
        let used = op.walk().flat_map(accesses).flat_map(|(access, address)| descriptors(unit, access, address));
        let components = used.filter_map(|descriptor| Component::of(unit, descriptor, construct));
        for component in components.filter(|it| seen.insert(it.name.clone())).collect::<Vec<_>>() {
            component.copy(&mut Builder::new(task.cx, task.unit, Point::Before(construct)), construct);
        }
    }
    Ok(())
}

/// The addresses of the descriptors whose data an access needs. An enquiry about the last one needs none of its own.
fn descriptors(unit: &Unit, access: Access, address: ValueId) -> Vec<ValueId> {
    let steps = Place::of(unit, address).steps.into_iter().filter(|_| access != Access::Refer);
    let followed =
        steps.filter_map(|step| if let StepKind::Follow(load) = step.kind { Some(load.address()) } else { None });
    followed.chain(access.may_write().then_some(address)).collect()
}

impl Component {
    fn of(unit: &Unit, descriptor: ValueId, construct: OpId) -> Option<Self> {
        let is_allocatable =
            |it| fir::is_box_address(unit.cx(), unit.ty(it)) && fir::is_allocatable(unit.cx(), unit.ty(it));
        is_allocatable(descriptor).then_some(())?;
        let (mut parent, mut name, mut steps) = (descriptor, String::new(), Vec::new());
        while let Some(op) = unit.defining_op(parent).filter(|op| op.is_inside(construct)) {
            let &[base] = op.operands() else { return None };
            if let Some(part) = op.cast::<hlfir::Designate>() {
                name.insert_str(0, &format!("%{}", mangle::component_name(part.component()?)));
            } else if op.is::<fir::Load>() {
                (is_allocatable(base) || !unit.is_defined_inside(base, construct)).then_some(())?;
            } else {
                let is_name = op.is::<hlfir::Declare>() && unit.ty(parent) == unit.ty(base);
                (is_name || is_any!(op, fir::BoxAddr | fir::Rebox | hlfir::ParentComponent)).then_some(())?;
            }
            steps.push(op.id());
            parent = base;
        }
        let variable = match DataEntry::defining(unit, parent) {
            Some(clause) if clause.is_private() || clause.kind() == DataEntry::DEVICEPTR => return None,
            Some(clause) => clause.var_name()?,
            None => mangle::source_name(unit.defining::<hlfir::Declare>(parent)?.uniq_name()),
        };
        (!name.is_empty()).then(|| Self { name: variable.to_owned() + &name, parent, steps })
    }

    fn copy(self, b: &mut Builder<'_>, construct: OpId) {
        let mut descriptor = DataEntry::defining(b, self.parent).map_or(self.parent, DataEntry::var);
        for step in self.steps.into_iter().rev() {
            if !b.op(step).is::<hlfir::Declare>() {
                let mut mapping = Mapping::default();
                mapping.insert(b.op(step).operands()[0], descriptor);
                let copy = b.copy(step, &mut mapping);
                descriptor = b.op(copy).result();
            }
        }
        let mut spec = EntrySpec::new(DataClause::Copy, descriptor);
        (spec.implicit, spec.name) = (true, Some(self.name));
        let clause = spec.build(b);
        let entry = b.defining_op(clause).expect("it was just made").id();
        b.set_attr(entry, IF_ABSENT, Attr::UNIT);
        b.edit_operand_group(construct, Compute::FIELDS.data_operands, |all| all.push(clause));
        acc::build_exit(&mut b.at(Point::After(construct)), clause);
    }
}
