//! A `where` construct as one loop, if each iteration touches only its own element of what is assigned.

use accolade_dialects::fir::build;
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, Mapping, Op, OpId, Point, RegionId, Symbols, Type, Unit, ValueId};

use super::assignments::store;
use super::elements::{self, element, element_type, is_array};
use super::{Nest, attempt, overlap};
use crate::analysis::accesses::accesses;
use crate::analysis::dependence::{Reference, has_unknown_effects, may_read_unnamed};

/// A statement whose operands have been computed before the construct.
enum Statement {
    Assign { value: ValueId, array: ValueId },
    Choose { mask: ValueId, then: Vec<Statement>, otherwise: Vec<Statement> },
}

/// Copies the code of operands out of their regions.
#[derive(Default)]
pub(super) struct Operands {
    pub(super) mapping: Mapping,
    /// The copies.
    pub(super) ops: Vec<OpId>,
    /// The ops that are to run after the last use.
    cleanup: Vec<OpId>,
    pub(super) values: Vec<ValueId>,
}

impl Operands {
    pub(super) fn take(&mut self, b: &mut Builder<'_>, region: RegionId) -> Option<ValueId> {
        let mut ops: Vec<_> = b.ops(b.only_block(region)?).map(Op::id).collect();
        let end = b.op(ops.pop()?).cast::<hlfir::Yield>()?;
        let cleanup =
            b.blocks(end.cleanup()).flat_map(|block| b.ops(block).rev().skip(1).collect::<Vec<_>>().into_iter().rev());
        let (value, cleanup) = (end.entity(), cleanup.map(Op::id).collect::<Vec<_>>());
        (!b.walk_region(region).any(Op::is::<hlfir::ExactlyOnce>)).then_some(())?;
        self.ops.extend(ops.into_iter().map(|op| b.copy(op, &mut self.mapping)));
        self.cleanup.extend(cleanup);
        self.values.push(self.mapping.value(value));
        self.values.last().copied()
    }

    pub(super) fn clean_up(&mut self, b: &mut Builder<'_>) {
        std::mem::take(&mut self.cleanup).into_iter().for_each(|op| _ = b.copy(op, &mut self.mapping));
    }
}

pub(super) fn convert(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) {
    let Some((operands, is_safe)) = attempt(b, op, |b| build_loop(b, op, symbols)) else { return };
    elements::sweep(b, &operands.values);
    b.move_to(Point::After(op));
    let Some(is_safe) = is_safe else { return b.erase(op) };
    let yes = arith::boolean(b, true);
    let overlaps = arith::xor(b, is_safe, yes);
    build::if_then(b, overlaps, |b| {
        let point = b.point();
        b.move_op(op, point);
    });
}

/// Returns also the condition under which the loop runs in the construct's place, unless it always does.
fn build_loop(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) -> Option<(Operands, Option<ValueId>)> {
    let (mut operands, mut arrays, construct) = (Operands::default(), Vec::new(), b.view::<hlfir::Masked>(op));
    let (mask, body) = (construct.mask(), construct.body());
    let mask = operands.take(b, mask)?;
    let of_first_mask = operands.ops.len();
    let (then, otherwise) = read_body(b, body, &mut operands, &mut arrays)?;
    let extents = elements::extents(b, *arrays.first()?)?;
    let nest = Nest::over(b, &extents);
    emit(&mut b.at(nest.end), &[Statement::Choose { mask, then, otherwise }], &nest.indices)?;
    overlap::is_pure(b, &nest, symbols).then_some(())?;

    let mut is_safe = None;
    for &array in &arrays {
        // What is computed before the loop must not depend on the assignments that come before it in the construct.
        (!is_read_early(b, &operands.ops[of_first_mask..], array, symbols)).then_some(())?;
        let suspects = overlap::suspects(b, &nest, array, symbols)?;
        if !suspects.is_empty() {
            let b = &mut b.at(Point::Before(nest.op));
            let own = overlap::build_is_safe(b, array, &suspects)?;
            is_safe = Some(is_safe.map_or(own, |all| arith::and(b, all, own)));
        }
    }
    if let Some(is_safe) = is_safe {
        // The construct may compute its first mask again.
        let acts =
            |op: Op<'_>| has_unknown_effects(op, symbols) || accesses(op).iter().any(|(access, _)| access.may_write());
        (!operands.ops[..of_first_mask].iter().flat_map(|&op| b.op(op).walk()).any(acts)).then_some(())?;
        nest.only_if(b, is_safe);
    }
    operands.clean_up(b);
    Some((operands, is_safe))
}

/// Whether the ops, which run before the loop, may read `array` or have effects.
fn is_read_early(unit: &Unit, ops: &[OpId], array: ValueId, symbols: &Symbols<'_>) -> bool {
    let assigned = Reference::of(unit, array);
    let mut early = ops.iter().map(|&op| unit.op(op)).filter(|op| !op.is::<hlfir::Elemental>()).flat_map(Op::walk);
    early.any(|op| {
        has_unknown_effects(op, symbols)
            || may_read_unnamed(op, &assigned, symbols)
            || overlap::data_used(op).any(|address| Reference::of(unit, address).may_overlap(&assigned))
    })
}

/// The statements of a body, and those of the `elsewhere` that ends it. Adds the assigned variables to `arrays`.
fn read_body(
    b: &mut Builder<'_>,
    body: RegionId,
    operands: &mut Operands,
    arrays: &mut Vec<ValueId>,
) -> Option<(Vec<Statement>, Vec<Statement>)> {
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for op in b.blocks(body).flat_map(|block| b.ops(block)).map(Op::id).collect::<Vec<_>>() {
        let view = b.op(op);
        let (regions, is_else) = (view.regions().to_vec(), view.is::<hlfir::ElseWhere>());
        if let Some(assign) = view.cast::<hlfir::RegionAssign>() {
            let (rhs, lhs) = (assign.rhs(), assign.lhs());
            b.entry_block(assign.defined()).is_none().then_some(())?;
            let (value, array) = (operands.take(b, rhs)?, operands.take(b, lhs)?);
            element_type(b, array).filter(|_| is_array(b, array))?;
            let value = if is_array(b, value) { value } else { element(b, value, &[])? };
            arrays.push(array);
            own.push(Statement::Assign { value, array });
        } else if let &[mask, body] = &regions[..] {
            let mask = match b.entry_block(mask) {
                Some(_) => Some(operands.take(b, mask)?),
                None => None,
            };
            let (then, otherwise) = read_body(b, body, operands, arrays)?;
            let list = if is_else { &mut others } else { &mut own };
            match mask {
                Some(mask) => list.push(Statement::Choose { mask, then, otherwise }),
                None => list.extend(then),
            }
        } else {
            (regions.is_empty() && view.next().is_none()).then_some(())?;
        }
    }
    Some((own, others))
}

fn emit(b: &mut Builder<'_>, statements: &[Statement], indices: &[ValueId]) -> Option<()> {
    for statement in statements {
        match statement {
            &Statement::Assign { value, array } => {
                let value = element(b, value, indices)?;
                store(b, value, array, indices);
            }
            Statement::Choose { mask, then, otherwise } => {
                let (holds, mut outcomes) = (element(b, *mask, indices)?, [None; 2]);
                let (holds, [first, second]) = (build::convert(b, holds, Type::I1), &mut outcomes);
                let branch = |b: &mut Builder<'_>, statements, outcome: &mut _| {
                    *outcome = emit(b, statements, indices);
                    Vec::new()
                };
                build::if_else(b, holds, &[], |b| branch(b, then, first), |b| branch(b, otherwise, second));
                outcomes[0].and(outcomes[1])?;
            }
        }
    }
    Some(())
}
