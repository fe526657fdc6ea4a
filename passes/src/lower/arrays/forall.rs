//! A `forall` as one loop, if no iteration reads what another assigns.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, hlfir};
use accolade_ir_core::{Builder, Op, OpId, Point, RegionId, Symbols, Type, ValueId};

use super::masked::Operands;
use super::{Nest, attempt, overlap};
use crate::analysis::dependence::{Body, Reference, may_read_unnamed};

pub(super) fn convert(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) {
    if attempt(b, op, |b| build_loop(b, op, symbols)).is_some() {
        b.move_to(Point::After(op));
        b.erase(op);
    }
}

fn build_loop(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) -> Option<()> {
    let (mut operands, mut levels, mut ranges) = (Operands::default(), Vec::new(), Vec::new());
    let mut next = Some(op);
    while let Some(level) = next {
        let forall = b.view::<hlfir::Forall>(level);
        let (body, control) = (forall.body(), [forall.lower_bound(), forall.upper_bound(), forall.step()]);
        let ty = b.ty(b.region_arguments(body)[0]);
        let is_invariant =
            |region| b.walk_region(region).flat_map(Op::operands).all(|&it| !b.is_defined_inside(it, op));
        control.into_iter().all(is_invariant).then_some(())?;
        let [first, last, step] = control.map(|region| {
            let value = if b.entry_block(region).is_some() { operands.take(b, region)? } else { arith::int(b, 1, ty) };
            Some(build::convert(b, value, ty))
        });
        ranges.push([first?, last?, step?]);
        levels.push(body);
        next = match statements(b, body)[..] {
            [inner] => b.op(inner).is::<hlfir::Forall>().then_some(inner),
            _ => None,
        };
    }
    let nest = Nest::new(b, &ranges);
    let inside = &mut b.at(nest.end);
    let mut variables = Vec::new();
    for (&body, &index) in levels.iter().zip(&nest.indices) {
        let named = inside.ops(inside.entry_block(body)?).find_map(Op::cast::<hlfir::ForallIndex>)?.variable();
        let variable = build::alloca(inside, inside.ty(index), &[], &[]);
        build::store(inside, index, variable);
        operands.mapping.insert(named, variable);
        variables.push((variable, index));
    }
    let mut assigned = Vec::new();
    emit(inside, *levels.last()?, &mut operands, &mut assigned)?;
    for (variable, index) in variables {
        let loads: Vec<_> = b.users(variable).filter(|user| user.is::<fir::Load>()).map(Op::id).collect();
        loads.into_iter().for_each(|load| b.replace_op(load, &[index]));
    }
    overlap::is_pure(b, &nest, symbols).then_some(())?;
    // One assignment cannot name an element twice, so it is enough that nothing reads its variable.
    let is_unread = |&lhs: &ValueId| {
        let variable = Reference::of(b, lhs);
        b.walk_region(b.op(nest.op).body()).all(|op| {
            let mut used = overlap::data_used(op).filter(|&address| address != lhs);
            !may_read_unnamed(op, &variable, symbols) && !used.any(|it| Reference::of(b, it).may_overlap(&variable))
        })
    };
    let body = Body::of(b.view(nest.op));
    let is_independent =
        body.writes_only(|variable| !variable.is_plain_scalar(b)) && body.check_memory(symbols).is_ok();
    (assigned.len() == 1 && assigned.iter().all(is_unread) || is_independent).then_some(())
}

fn statements(b: &Builder<'_>, body: RegionId) -> Vec<OpId> {
    b.blocks(body).flat_map(|block| b.ops(block)).filter(|op| !op.regions().is_empty()).map(Op::id).collect()
}

fn emit(b: &mut Builder<'_>, body: RegionId, operands: &mut Operands, assigned: &mut Vec<ValueId>) -> Option<()> {
    for op in statements(b, body) {
        if let Some(assign) = b.op(op).cast::<hlfir::RegionAssign>() {
            let (rhs, lhs) = (assign.rhs(), assign.lhs());
            b.entry_block(assign.defined()).is_none().then_some(())?;
            let (rhs, lhs) = (operands.take(b, rhs)?, operands.take(b, lhs)?);
            // The other kind is a pointer assignment.
            (!fir::is_box_address(b.cx(), b.ty(lhs))).then_some(())?;
            b.insert(hlfir::build::assignment(rhs, lhs));
            operands.clean_up(b);
            assigned.push(lhs);
        } else {
            let masked = b.op(op).cast::<hlfir::Masked>().filter(|it| it.kind() == hlfir::Masked::FORALL)?;
            let (mask, body) = (masked.mask(), masked.body());
            let (holds, mut outcome) = (operands.take(b, mask)?, None);
            let holds = build::convert(b, holds, Type::I1);
            operands.clean_up(b);
            build::if_then(b, holds, |b| outcome = emit(b, body, operands, assigned));
            outcome?;
        }
    }
    Some(())
}
