//! Recognising the statements that accumulate into a scalar: `s = s + x`, `m = max(m, x)` and their kin.

use accolade_dialects::acc::{self, DataEntry, ReductionOperator as Operator};
use accolade_dialects::arith::{self, FloatBinary, FloatPredicate, IntBinary, IntPredicate, Overflowing};
use accolade_dialects::{fir, hlfir};
use accolade_ir_core::{Op, Symbols, Type, ValueId};

use super::alias::{Touch, variable_of};
use crate::analysis::accesses::{Access, accesses};

/// A chain of operations from the load of a variable to its assignment, whose values serve for nothing else.
pub(crate) struct Accumulation<'a> {
    pub(crate) operator: Operator,
    /// Each operation, with the operand that carries the total. That of a maximum or minimum is its `arith.select`.
    pub(crate) steps: Vec<(Op<'a>, ValueId)>,
    assignment: Op<'a>,
}

impl<'a> Accumulation<'a> {
    pub(crate) fn starting_at(load: fir::Load<'a>) -> Option<Self> {
        let (unit, mut value, mut steps, mut operator) = (load.unit(), load.result(), Vec::new(), None);
        // The limit ends a cycle, which unreachable code may hold.
        for _ in 0..unit.op_count() {
            let users: Vec<_> = unit.users(value).take(3).collect();
            let (step, own) = match users[..] {
                [user] if user.is::<hlfir::Assign>() || user.is::<fir::Store>() => {
                    let is_same = |&(access, address): &(Access, ValueId)| {
                        access == Access::Assign && variable_of(unit, address) == variable_of(unit, load.address())
                    };
                    let closes = user.block() == load.block() && accesses(user).iter().any(is_same);
                    return closes.then_some(Self { operator: operator?, steps, assignment: user });
                }
                [user] if keeps_value(user) => {
                    value = user.result();
                    continue;
                }
                [user] => (user, arithmetic(user, value)?),
                [first, second] => extremum(first, second).or_else(|| extremum(second, first))?,
                _ => return None,
            };
            (*operator.get_or_insert(own) == own).then_some(())?;
            steps.push((step, value));
            value = step.result();
        }
        None
    }
}

/// Parentheses, and the conversions between a logical and its truth.
fn keeps_value(op: Op<'_>) -> bool {
    let is_logical = |ty| ty == Type::I1 || matches!(fir::FirType::of(op.cx(), ty), Some(fir::FirType::Logical { .. }));
    op.is::<hlfir::NoReassoc>()
        || op.cast::<fir::Convert>().is_some_and(|it| is_logical(op.ty(it.value())) && is_logical(op.ty(it.result())))
}

fn arithmetic(op: Op<'_>, total: ValueId) -> Option<Operator> {
    let (is_truth, is) = (op.ty(total) == Type::I1, |kinds: &[_]| kinds.contains(&op.kind()));
    let is_difference = is(&[FloatBinary::SUBF, Overflowing::SUBI, fir::ComplexBinary::SUB]);
    let sums = is(&[FloatBinary::ADDF, Overflowing::ADDI, fir::ComplexBinary::ADD]);
    Some(match op.kind() {
        _ if sums || is_difference && op.operands()[0] == total => Operator::Add,
        _ if is(&[FloatBinary::MULF, Overflowing::MULI, fir::ComplexBinary::MUL]) => Operator::Mul,
        kind if kind == IntBinary::ANDI => {
            if is_truth {
                Operator::Land
            } else {
                Operator::Iand
            }
        }
        kind if kind == IntBinary::ORI => {
            if is_truth {
                Operator::Lor
            } else {
                Operator::Ior
            }
        }
        kind if kind == IntBinary::XORI => {
            if is_truth {
                Operator::Neqv
            } else {
                Operator::Xor
            }
        }
        kind if kind == IntBinary::MAXSI => Operator::Max,
        kind if kind == IntBinary::MINSI => Operator::Min,
        _ => return None,
    })
}

/// flang spells `max(a, b)` as `a > b ? a : b`.
fn extremum<'a>(comparison: Op<'a>, choice: Op<'a>) -> Option<(Op<'a>, Operator)> {
    let select = choice.cast::<arith::Select>()?;
    let real = comparison.cast().map(arith::CmpF::predicate);
    let operator = match (real, comparison.cast().map(arith::CmpI::predicate)) {
        (Some(FloatPredicate::Ogt), _) | (_, Some(IntPredicate::Sgt)) => Operator::Max,
        (Some(FloatPredicate::Olt), _) | (_, Some(IntPredicate::Slt)) => Operator::Min,
        _ => return None,
    };
    let is_paired = choice.unit().users(comparison.result()).eq([choice]);
    (is_paired && comparison.operands() == [select.if_true(), select.if_false()]).then_some((choice, operator))
}

/// The operator of a `reduction` clause.
pub(crate) fn operator_of(clause: DataEntry<'_>, symbols: &Symbols<'_>) -> Option<Operator> {
    symbols.get(clause.recipe()?)?.cast().map(acc::ReductionRecipe::operator)
}

/// The operator with which all these accesses of a scalar accumulate into it, if that is all they do.
pub(super) fn common_operator(touches: &[Touch<'_>], symbols: &Symbols<'_>) -> Option<Operator> {
    let (mut operators, mut ends, mut assignments) = (Vec::new(), Vec::new(), 0);
    for touch in touches {
        if let Some(load) = touch.op.cast() {
            let Accumulation { operator, assignment, .. } = Accumulation::starting_at(load)?;
            (!ends.contains(&assignment)).then(|| ends.push(assignment))?;
            operators.push(operator);
        } else if touch.access == Access::Assign {
            assignments += 1;
        } else {
            operators.push(operator_of(touch.op.cast()?, symbols)?);
        }
    }
    let first = *operators.first()?;
    (assignments == ends.len() && operators.iter().all(|&operator| operator == first)).then_some(first)
}
