//! Lets the operations of a `reduction` clause be regrouped, without which LLVM does not vectorise those of reals.

use accolade_dialects::acc::{self, DataEntry, LoopMode, ReductionOperator};
use accolade_dialects::arith::{self, FastMath, FloatBinary};
use accolade_dialects::fir;
use accolade_ir_core::{Builder, Op, OpId, Point, Result, SparseMap, ValueId};

use crate::analysis::dependence::{Accumulation, operator_of, variable_of};
use crate::target::TargetPass;
use crate::util::edit::{erase_with, has_uses};
use crate::{PassInfo, Target, Task};

pub(crate) const PASS: PassInfo =
    PassInfo::new("acc-relax-reductions", "Let the floating-point operations of reductions be regrouped", |_| {
        Ok(Box::new(TargetPass { selects: |unit| unit.may_hold::<acc::Loop>(), edit }))
    });

fn edit(task: &mut Task<'_>, target: &Target) -> Result<()> {
    let may_reorder = |acc_loop: &acc::Loop<'_>| acc_loop.mode(target.device_type) != LoopMode::Seq;
    let copies = task.walk().filter_map(Op::cast).filter(may_reorder).flat_map(acc::Loop::reduction_operands);
    let clauses = copies.filter_map(|&copy| DataEntry::defining(task.unit, copy));
    let operators: SparseMap<_, _> =
        clauses.map(|clause| (clause.acc_var(), operator_of(clause, task.symbols))).collect();
    let mut steps = task.list([]);
    for load in task.walk().take_while(|_| !operators.is_empty()).filter_map(Op::cast::<fir::Load>) {
        let Some(&Some(operator)) = operators.get(variable_of(task.unit, load.address())) else { continue };
        let is_real = task.cx.float_kind(load.ty(load.result())).is_some();
        let chain = Accumulation::starting_at(load).filter(|chain| is_real && chain.operator == operator);
        // Later steps go first, so that each still has the operand that carries the total.
        steps.extend(
            chain.into_iter().flat_map(|chain| chain.steps).rev().map(|(op, total)| (op.id(), total, operator)),
        );
    }
    for (op, total, operator) in steps {
        let b = &mut Builder::new(task.cx, task.unit, Point::Before(op));
        match b.op(op).cast().map(FloatBinary::fastmath) {
            Some(flags) => {
                b.set_attr(op, FloatBinary::FIELDS.fastmath, task.cx.dialect_attr(flags | FastMath::REASSOC))
            }
            None => relax_extremum(b, op, total, operator),
        }
    }
    Ok(())
}

/// Replaces the `arith.select` of a maximum or minimum by an op that LLVM vectorises, for which it must know that there
/// is no NaN. So a NaN counts as the identity, as it does on a GPU.
fn relax_extremum(b: &mut Builder<'_>, select: OpId, total: ValueId, operator: ReductionOperator) {
    let choice = b.view::<arith::Select>(select);
    let term = if choice.if_true() == total { choice.if_false() } else { choice.if_true() };
    let Ok(identity) = fir::identity(b, operator, b.ty(term)) else { return };
    let Ok(number) = fir::combined(b, operator, [identity, term]) else { return };
    let kind = if operator == ReductionOperator::Max { FloatBinary::MAXNUMF } else { FloatBinary::MINNUMF };
    let extremum = arith::binary(b, kind, total, number);
    let (op, flags) =
        (b.defining_op(extremum).expect("it is a result").id(), b.cx().dialect_attr(FastMath::NNAN | FastMath::NSZ));
    b.set_attr(op, FloatBinary::FIELDS.fastmath, flags);
    let old = b.op(select).result();
    b.replace_all_uses(old, extremum);
    erase_with(b, select, |op| op.is::<arith::CmpF>() && !has_uses(op));
}
