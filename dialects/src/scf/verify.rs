//! The types that flow into and out of regions.

use std::iter;

use accolade_ir_core::{Op, RegionId, Result, Symbols, Type, ValueId};

use super::{Condition, FORALL_BOUNDS, For, Forall, If, IndexSwitch, Parallel, ReduceReturn, While, Yield};
use crate::arith::constant_int;
use crate::common::{types_of, verify_arguments, verify_types};

fn terminator(op: Op<'_>, region: RegionId) -> Option<Op<'_>> {
    op.unit().terminator(op.unit().entry_block(region)?)
}

fn verify_carried(op: Op<'_>, inits: &[ValueId]) -> Result<()> {
    verify_types(op, op.results(), types_of(op, inits), "result", "its list of initial values")
}

/// Checks that each region has a block, which takes no arguments.
pub(super) fn plain_regions(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    op.regions().iter().try_for_each(|&region| verify_arguments(op, region, iter::empty()))
}

pub(super) fn for_loop(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let for_loop = For(op);
    let counter = op.ty(for_loop.lower());
    let agree = op.ty(for_loop.upper()) == counter && op.ty(for_loop.step()) == counter;
    op.ensure(agree, "needs one type for its bounds and its step")?;
    verify_carried(op, for_loop.inits())?;
    verify_arguments(op, for_loop.body(), iter::once(counter).chain(types_of(op, for_loop.inits())))
}

pub(super) fn if_else(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    if op.unit().entry_block(If(op).else_region()).is_some() {
        return plain_regions(op, symbols);
    }
    op.ensure(op.results().is_empty(), "must have an else block if it has results")?;
    verify_arguments(op, If(op).then_region(), iter::empty())
}

pub(super) fn while_loop(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let (before, after) = (While(op).before(), While(op).after());
    verify_arguments(op, before, types_of(op, op.operands()))?;
    verify_arguments(op, after, types_of(op, op.results()))?;
    op.ensure(
        terminator(op, before).is_some_and(Op::is::<Condition>),
        "must end its first region with `scf.condition`",
    )?;
    op.ensure(terminator(op, after).is_some_and(Op::is::<Yield>), "must end its second region with `scf.yield`")
}

pub(super) fn condition(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let results = op.parent().map_or(&[][..], Op::results);
    verify_types(op, Condition(op).values(), types_of(op, results), "value", "the loop's result list")
}

pub(super) fn index_switch(op: Op<'_>, symbols: &Symbols<'_>) -> Result<()> {
    let (cases, mut seen) = (IndexSwitch(op).cases(), foldhash::HashSet::default());
    op.ensure(cases.len() == IndexSwitch(op).case_regions().len(), "needs a region for each case")?;
    op.ensure(cases.iter().all(|case| seen.insert(case)), "has a case twice")?;
    plain_regions(op, symbols)
}

pub(super) fn yielded(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let expected =
        op.parent().map_or(&[][..], |parent| if parent.is::<While>() { parent.operands() } else { parent.results() });
    verify_types(op, op.operands(), types_of(op, expected), "value", "the op that holds it")
}

pub(super) fn parallel(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let nest = Parallel(op);
    let rank = nest.steps().len();
    let agree = rank > 0 && nest.lower().len() == rank && nest.upper().len() == rank;
    op.ensure(agree, "needs a lower bound, an upper bound and a step for each of at least one loop")?;
    let advance = nest.steps().iter().all(|&step| constant_int(op.unit(), step).is_none_or(|step| step > 0));
    op.ensure(advance, "needs positive steps")?;
    verify_carried(op, nest.inits())?;
    verify_arguments(op, nest.body(), iter::repeat_n(Type::INDEX, rank))
}

pub(super) fn reduce(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let results = op.parent().map_or(&[][..], Op::results);
    verify_types(op, op.operands(), types_of(op, results), "value", "the loop's result list")?;
    op.ensure(op.regions().len() == results.len(), "needs a region for each value")?;
    for (&region, ty) in op.regions().iter().zip(types_of(op, results)) {
        verify_arguments(op, region, iter::repeat_n(ty, 2))?;
        let end = terminator(op, region).and_then(Op::cast::<ReduceReturn>);
        op.ensure(
            end.is_some_and(|end| op.ty(end.value()) == ty),
            "must return each value's type by `scf.reduce.return`",
        )?;
    }
    Ok(())
}

pub(super) fn forall(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let nest = Forall(op);
    let rank = nest.static_upper().len();
    FORALL_BOUNDS.iter().try_for_each(|list| list.verify(op, rank))?;
    verify_carried(op, nest.outputs())?;
    verify_arguments(op, nest.body(), iter::repeat_n(Type::INDEX, rank).chain(types_of(op, nest.outputs())))
}
