//! `acc-attach-components`: attaches what is present to a parent that the compiler maps by itself.
//!
//! Programs map `x%v` alone, and leave `x` to the implicit `copy` of each construct. They cannot name the component in
//! a clause that they do not write, so it gets an implicit `attach`, which acts only if the parent's copy is new.

use accolade_dialects::acc::{self, Compute, DataClause, DataEntry, EntrySpec};
use accolade_dialects::fir::{self, mangle};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, Result};
use foldhash::HashSet;

use crate::{PassInfo, Task, UnitPass};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-attach-components",
    "Attach the components that a construct uses of what it copies implicitly",
    |_| Ok(Box::new(UnitPass { selects: Compute::may_be_in, edit })),
);

/// An allocatable or pointer component of the variable of an implicit clause.
struct Component {
    name: String,
    parent: OpId,
    /// The ops that lead from the clause's result to the descriptor, the last first.
    steps: Vec<OpId>,
}

fn edit(task: &mut Task<'_>) -> Result<()> {
    for construct in task.find(|op| Compute::of(op).is_some() && Compute::enclosing(op).is_none()) {
        let (op, mut seen) = (task.unit.op(construct), HashSet::default());
        let used = op.walk().filter_map(Op::cast).filter_map(|part| Component::of(part, construct));
        for component in used.filter(|it| seen.insert((it.parent, it.name.clone()))).collect::<Vec<_>>() {
            component.attach(&mut Builder::new(task.cx, task.unit, Point::Before(construct)), construct);
        }
    }
    Ok(())
}

impl Component {
    fn of(part: hlfir::Designate<'_>, construct: OpId) -> Option<Self> {
        let (unit, cx) = (part.unit(), part.cx());
        fir::is_box_address(cx, part.ty(part.part())).then_some(())?;
        let (mut op, mut name, mut steps) = (*part, String::new(), Vec::new());
        while op.is_inside(construct) {
            let &[base] = op.operands() else { return None };
            match op.cast::<hlfir::Designate>() {
                Some(part) => name.insert_str(0, &format!("%{}", mangle::component_name(part.component()?))),
                // Only the variable's own descriptor is followed. The target of a component is no part of the copy.
                None if op.is::<fir::Load>() && DataEntry::defining(unit, base).is_some() => {}
                None => (op.is::<fir::BoxAddr>() || op.is::<hlfir::ParentComponent>()).then_some(())?,
            }
            steps.push(op.id());
            op = unit.defining_op(base)?;
        }
        let parent = op.cast::<DataEntry>().filter(|it| it.implicit() && it.kind() == DataEntry::COPYIN)?;
        Some(Self { name: parent.var_name().unwrap_or_default().to_owned() + &name, parent: parent.id(), steps })
    }

    fn attach(self, b: &mut Builder<'_>, construct: OpId) {
        let (parent, mut mapping) = (b.view::<DataEntry>(self.parent), Mapping::default());
        mapping.insert(parent.acc_var(), parent.var());
        self.steps.iter().rev().for_each(|&step| _ = b.copy(step, &mut mapping));
        let mut spec = EntrySpec::new(DataClause::Attach, mapping.value(b.op(self.steps[0]).result()));
        (spec.implicit, spec.name) = (true, Some(self.name));
        let clause = spec.build(b);
        b.edit_operand_group(construct, Compute::FIELDS.data_operands, |all| all.push(clause));
        acc::build_exit(&mut b.at(Point::After(construct)), clause);
    }
}
