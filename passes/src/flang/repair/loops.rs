//! Gives each `acc.loop` the control that its source has.
//!
//! Under `collapse(force:n)` flang puts an inner loop both in the control and in the body, so that it repeats. When the
//! body branches, flang leaves the control out and spells the whole loop as branches, which cannot be divided.

use accolade_dialects::{acc, cf, fir, hlfir};
use accolade_ir_core::{BlockId, Builder, Context, IdSet, Op, OpId, OpState, Point, Result, Unit, ValueId};

use crate::analysis::dependence::variable_of;
use crate::flang::do_variables::{counter, include_upper_bounds, keep_final_value};
use crate::target::TargetPass;
use crate::util::is_any;
use crate::util::private_clauses::private_clauses;
use crate::util::trips::control_of;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "flang-repair-loops",
    "Give unstructured loops their bounds back, and drop the loops that `collapse(force:n)` repeats",
    |_| {
        Ok(Box::new(TargetPass { selects: |unit| unit.may_hold::<acc::Loop>() && unit.may_hold::<fir::Store>(), edit }))
    },
);

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    for op in task.find_all::<acc::Loop>() {
        let acc_loop = task.unit.view::<acc::Loop>(op);
        if let Some(shape) = Branches::of(acc_loop) {
            shape.restructure(task.cx, task.unit, op);
        } else {
            repeated_depths(acc_loop).into_iter().rev().for_each(|depth| drop_control(task.unit, op, depth));
        }
        keep_final_value(task.cx, task.unit, op, target);
    }
    Ok(())
}

/// The depths whose variable a loop in the body counts with again.
fn repeated_depths(acc_loop: acc::Loop<'_>) -> Vec<usize> {
    let unit = acc_loop.unit();
    let nested = || unit.walk_region(acc_loop.body()).filter_map(Op::cast::<acc::Loop>);
    let is_repeated = |&depth: &usize| {
        let variable = counter(unit, acc_loop.induction_vars()[depth]);
        let mut inner = nested().flat_map(|inner| inner.induction_vars()).filter_map(|&index| counter(unit, index));
        inner.any(|copy| acc::DataEntry::defining(unit, copy).map(|copy| variable_of(unit, copy.var())) == variable)
            && variable.is_some()
    };
    (1..acc_loop.induction_vars().len()).filter(is_repeated).collect()
}

fn drop_control(unit: &mut Unit, op: OpId, depth: usize) {
    let entry = unit.entry_block(unit.op(op).body()).expect("it has induction variables");
    let store = unit.users(unit.arguments(entry)[depth]).next().expect("it has a counter").id();
    unit.erase(store);
    unit.erase_argument(entry, depth);
    for group in acc::Loop::CONTROL {
        unit.edit_operand_group(op, group, |values| _ = values.remove(depth));
    }
    update_control_attrs(unit, op);
}

/// Makes the attributes agree with a changed control.
fn update_control_attrs(unit: &mut Unit, op: OpId) {
    include_upper_bounds(unit, op);
    let f = acc::Loop::FIELDS;
    for name in [f.collapse_counts, f.collapse_device_types, f.unstructured] {
        unit.remove_attr(op, name);
    }
}

/// A counted loop that is spelled as branches:
///
/// ```text
/// entry:  count = (last - first + step) / step; variable = first
/// header: if count > 0 goto body, else goto exit
/// latch:  count = count - 1; variable = variable + step; goto header
/// ```
struct Branches {
    control: [ValueId; 3],
    variable: ValueId,
    /// The stores of `count` and `variable` in the entry block, and its branch.
    start: [OpId; 3],
    /// The ops of the entry block that compute the control.
    bounds: Vec<OpId>,
    header: BlockId,
    body: BlockId,
    exit: BlockId,
    /// The first op of the latch's stepping.
    stepping: OpId,
}

impl Branches {
    fn of(acc_loop: acc::Loop<'_>) -> Option<Self> {
        let unit = acc_loop.unit();
        let entry = unit.entry_block(acc_loop.body()).filter(|_| acc_loop.unstructured())?;
        let branch = unit.terminator(entry)?.cast::<cf::Br>()?;
        let set_variable = branch.previous()?.cast::<fir::Store>()?;
        let set_count = set_variable.previous()?.cast::<fir::Store>()?;
        let control = control_of(unit, set_count.value()).filter(|control| control[0] == set_variable.value())?;

        let header = branch.dest();
        let &[body, exit] = unit.successors(header) else { return None };
        let mut others = unit.users(set_count.address()).filter(|op| *op != *set_count && op.block() != Some(header));
        let (set_again, stepping) = (others.next()?, others.next()?);
        let latch = stepping.block().filter(|&latch| set_again.block() == Some(latch) && others.next().is_none())?;
        let stepping = if unit.is_before(stepping.id(), set_again.id()) { stepping } else { set_again };

        let branches_to =
            |target| unit.blocks(acc_loop.body()).filter(|&from| unit.successors(from).contains(&target)).count();
        let is_simple = unit.successors(latch) == [header]
            && (branches_to(header), branches_to(exit)) == (2, 1)
            && unit.ops(exit).next()?.is::<acc::Yield>()
            && acc_loop.yielded().is_empty()
            && crate::util::regions::exits(unit, acc_loop.body()).len() == 1
            && [entry, header, body].iter().all(|&block| unit.arguments(block).is_empty())
            && is_self_contained(unit.ops(header).next()?)
            && is_self_contained(stepping);
        let bounds = hoistable(acc_loop, entry, set_count.id(), control).filter(|_| is_simple)?;
        let (variable, start) = (set_variable.address(), [set_count.id(), set_variable.id(), branch.id()]);
        Some(Self { control, variable, start, bounds, header, body, exit, stepping: stepping.id() })
    }

    fn restructure(self, cx: &Context, unit: &mut Unit, op: OpId) {
        let [set_count, set_variable, branch] = self.start;
        let entry = unit.op(branch).block().expect("it was found in one");
        let index = unit.add_argument(entry, unit.ty(self.control[0]), unit.op(op).loc());
        fir::build::store(&mut Builder::new(cx, unit, Point::Before(set_variable)), index, self.variable);
        unit.erase(set_count);
        unit.erase(set_variable);
        unit.set_successor(branch, 0, self.body);

        let latch = unit.op(self.stepping).block().expect("it was found in one");
        let stepping = unit.split_block(self.stepping);
        Builder::new(cx, unit, Point::End(latch)).insert(OpState::new(acc::Yield::KIND));
        unit.erase_blocks(&[stepping, self.header, self.exit]);

        self.bounds.into_iter().for_each(|bound| unit.move_op(bound, Point::Before(op)));
        acc::Loop::CONTROL
            .into_iter()
            .zip(self.control)
            .for_each(|(group, value)| unit.set_operand_group(op, group, &[value]));
        update_control_attrs(unit, op);
    }
}

/// Whether the results of `first` and of the ops after it are used only in their block.
fn is_self_contained(first: Op<'_>) -> bool {
    let results = std::iter::successors(Some(first), |op| op.next()).flat_map(Op::results);
    results.flat_map(|&result| first.unit().users(result)).all(|user| user.block() == first.block())
}

/// The ops before `end` that must run once, ahead of the loop; `None` if they need one of its private variables.
fn hoistable(acc_loop: acc::Loop<'_>, entry: BlockId, end: OpId, control: [ValueId; 3]) -> Option<Vec<OpId>> {
    let unit = acc_loop.unit();
    let ops: Vec<_> = unit.ops(entry).take_while(|op| op.id() != end).collect();
    let (mut needed, mut hoisted): (IdSet<_>, _) = (control.into_iter().collect(), Vec::new());
    for op in ops.into_iter().rev() {
        let is_naming = is_any!(op, fir::Alloca | fir::DummyScope | hlfir::Declare | fir::BoxAddr);
        if !is_naming || op.results().iter().any(|&result| needed.contains(result)) {
            needed.extend(op.walk().flat_map(Op::operands).copied());
            hoisted.push(op.id());
        }
    }
    hoisted.reverse();
    let needs_copy = private_clauses(*acc_loop).any(|clause| needed.contains(clause.acc_var()));
    (!needs_copy).then_some(hoisted)
}
