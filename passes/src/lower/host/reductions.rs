//! Lets the sums and products of a `reduction` clause be regrouped, without which LLVM does not vectorise them.

use accolade_dialects::acc::{self, DataEntry, LoopMode, ReductionOperator};
use accolade_dialects::arith::{FastMath, FloatBinary};
use accolade_dialects::fir;
use accolade_ir_core::{Op, OpId, OpKind, Result, SparseMap, Symbols, ValueId};

use crate::analysis::dependence::variable_of;
use crate::target::TargetPass;
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "acc-relax-reductions",
    "Let the floating-point sums and products of reductions be regrouped",
    |_| Ok(Box::new(TargetPass { selects: |unit| unit.may_hold::<acc::Loop>(), edit })),
);

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let may_reorder = |acc_loop: &acc::Loop<'_>| acc_loop.mode(target.device_type) != LoopMode::Seq;
    let copies = task.walk().filter_map(Op::cast).filter(may_reorder).flat_map(acc::Loop::reduction_operands);
    let clauses = copies.filter_map(|&copy| DataEntry::defining(task.unit, copy));
    let operations: SparseMap<_, _> =
        clauses.map(|clause| (clause.acc_var(), operations(clause, task.symbols))).collect();
    let mut steps = task.list([]);
    for load in task.walk().take_while(|_| !operations.is_empty()).filter_map(Op::cast::<fir::Load>) {
        if let Some(kinds) = operations.get(variable_of(task.unit, load.address())) {
            steps.extend(accumulation(*load, kinds));
        }
    }
    for (op, flags) in steps {
        task.unit.set_attr(op, FloatBinary::FIELDS.fastmath, task.cx.dialect_attr(flags | FastMath::REASSOC));
    }
    Ok(())
}

/// The ops that accumulate into the variable of a clause.
fn operations(clause: DataEntry<'_>, symbols: &Symbols<'_>) -> Vec<OpKind> {
    let recipe = clause.recipe().and_then(|name| symbols.get(name)?.cast::<acc::ReductionRecipe>());
    match recipe.map(acc::ReductionRecipe::operator) {
        Some(ReductionOperator::Add) => vec![FloatBinary::ADDF, FloatBinary::SUBF],
        Some(ReductionOperator::Mul) => vec![FloatBinary::MULF],
        _ => Vec::new(),
    }
}

/// The chain of ops of `kinds` that starts with the value of `load`, with their flags.
fn accumulation(load: Op<'_>, kinds: &[OpKind]) -> Vec<(OpId, FastMath)> {
    let next =
        |value: ValueId| load.unit().users(value).find(|user| kinds.contains(&user.kind()))?.cast::<FloatBinary>();
    let chain = std::iter::successors(next(load.result()), |step| next(step.result()));
    // The limit ends a cycle, which unreachable code may hold.
    chain.take(load.unit().op_count()).map(|step| (step.id(), step.fastmath())).collect()
}
