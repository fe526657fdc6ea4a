//! Joining the loops that `collapse` and `tile` name into one (OpenACC 3.3, sections 2.9.1 and 2.9.8).
//!
//! A loop joins the one around it only if nothing else stands there and its bounds are the same in every iteration.
//! Otherwise it stays a loop of its own, which is what `force` means on a device that shares out the outer one.

use accolade_dialects::acc::{self, DeviceClause, DeviceType};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::schema::Effect;
use accolade_ir_core::{Op, OpId, Point, Result, Unit, ValueId};

use super::bind::is_changed_in;
use super::{Clause, Function, Site};
use crate::flang::do_variables::include_upper_bounds;
use crate::util::is_any;

pub(super) fn join_nests(function: &mut Function<'_>, sites: &mut [Site<'_>]) -> Result<()> {
    for position in 0..sites.len() {
        let (outer, inner) = sites[position..].split_first_mut().expect("it is in the list");
        let (Some(op), depth) = (outer.op, depth(function, outer)?) else { continue };
        for inner in inner {
            let is_plain = !inner.directive.is_written && inner.directive.clauses.len() == 1;
            let Some(nested) = inner.op.filter(|_| is_plain && outer.indices.len() < depth) else { break };
            let Some(bounds) = invariant_bounds(function, outer, op, nested) else { break };
            join(function.unit, op, nested, &bounds);
            inner.op = None;
            outer.indices.append(&mut inner.indices);
        }
    }
    Ok(())
}

/// How many loops the clauses for the target's device name.
fn depth(function: &Function<'_>, site: &Site<'_>) -> Result<usize> {
    let (clauses, wanted) = (&site.directive.clauses, function.pass.target.device_type);
    let own = if clauses.iter().any(|&(device_type, _)| device_type == wanted) { wanted } else { DeviceType::Star };
    let find = |test: fn(&Clause) -> bool| {
        let written_for = |device_type| clauses.iter().find(|(it, clause)| *it == device_type && test(clause));
        written_for(own).or_else(|| written_for(DeviceType::None)).map(|(_, clause)| clause)
    };
    let tiled = match find(|clause| matches!(clause, Clause::ByDevice(DeviceClause::Tile, _))) {
        Some(Clause::ByDevice(_, sizes)) => sizes.len(),
        _ => 1,
    };
    match find(|clause| matches!(clause, Clause::Collapse(_))) {
        Some(&Clause::Collapse(count)) => Ok(function.count(count)?.max(tiled)),
        _ => Ok(tiled),
    }
}

/// The ops between the two loops, if all they do is compute the inner one's bounds from what the nest leaves alone.
fn invariant_bounds(function: &Function<'_>, outer: &Site<'_>, op: OpId, nested: OpId) -> Option<Vec<OpId>> {
    let unit = &*function.unit;
    let [acc_loop, inner] = [op, nested].map(|op| unit.op(op).cast::<acc::Loop>().filter(|it| !it.unstructured()));
    let (block, inner) = (unit.only_block(acc_loop?.body())?, inner?);
    let between = unit.ops(block).skip(outer.indices.len()).take_while(|&op| op != *inner);
    let is_private = |value: ValueId| {
        let mut copies = outer.directive.clauses.iter().filter_map(|(_, clause)| match clause {
            Clause::Copies(_, variable) | Clause::LocalInit(variable) => function.operands.get(&variable.base),
            _ => None,
        });
        copies.any(|copy| copy.value == value)
    };
    let is_invariant = |step: Op<'_>| {
        let is_index = step.is::<fir::Alloca>() || step.is::<hlfir::Declare>();
        let only_reads = step.effects().is_some_and(|mut all| all.all(|(effect, _)| effect == Effect::Read));
        let may_change = |&value: &ValueId| is_private(value) || is_changed_in(unit.op(op), value);
        // What a function says of an object is the same in each iteration, or the nest could not be collapsed.
        let is_object =
            |&value: &ValueId| fir::as_record(step.cx(), fir::scalar_type(step.cx(), step.ty(value))).is_some();
        let is_enquiry = is_any!(step, fir::Call | fir::Dispatch)
            && step.operands().iter().any(is_object)
            && step.results().iter().any(|&result| unit.is_used(result));
        let is_argument = is_any!(step, hlfir::Associate | hlfir::EndAssociate);
        let is_lent = |value: &ValueId| is_object(value) || unit.defining::<hlfir::Associate>(*value).is_some();
        let is_unsure = |value: &ValueId| may_change(value) && (is_private(*value) || only_reads || !is_lent(value));
        is_index
            || (only_reads || is_enquiry || is_argument)
                && step.regions().is_empty()
                && !step.operands().iter().any(is_unsure)
    };
    let is_tight = inner.block() == Some(block) && inner.next().is_some_and(Op::is::<acc::Yield>);
    (is_tight && between.clone().all(is_invariant)).then(|| between.map(Op::id).collect())
}

fn join(unit: &mut Unit, op: OpId, nested: OpId, bounds: &[OpId]) {
    bounds.iter().for_each(|&bound| unit.move_op(bound, Point::Before(op)));
    for group in acc::Loop::CONTROL {
        let both = [op, nested].map(|op| unit.op(op).operand_group(group)).concat();
        unit.set_operand_group(op, group, &both);
    }
    include_upper_bounds(unit, op);

    let [outer, inner] = [op, nested].map(|op| unit.op(op).body());
    let [block, entry] = [outer, inner].map(|region| unit.entry_block(region).expect("a loop has a body"));
    for argument in unit.arguments(entry).to_vec() {
        let new = unit.add_argument(block, unit.ty(argument), unit.value_loc(argument));
        unit.replace_all_uses(argument, new);
    }
    unit.erase(unit.op(nested).next().expect("a yield follows").id());
    unit.move_ops(entry, Point::End(block));
    unit.erase_blocks(&[entry]);
    unit.move_blocks(inner, outer, None);
    unit.erase(nested);
}
