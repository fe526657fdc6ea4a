//! `sum`, `product`, `maxval`, `minval`, `count`, `any`, `all` and `dot_product` as loops with a reduction.

use accolade_dialects::acc::ReductionOperator as Operator;
use accolade_dialects::arith::{self, FloatPredicate, IntPredicate};
use accolade_dialects::fir::{self, build};
use accolade_dialects::hlfir::{self, MaskReduction, Product, Reduction};
use accolade_ir_core::{Builder, Op, OpId, Point, Symbols, Type, TypeData, ValueId};

use super::elements::{self, element, element_type};
use super::{Nest, attempt, overlap};
use crate::lower::privatize::add_reduction;

pub(super) fn is_reduction(op: Op<'_>) -> bool {
    op.is::<Reduction>() || op.is::<MaskReduction>() || op.kind() == Product::DOT
}

/// The dimension, counted from zero, that `op` reduces to give an array, if that is a constant.
pub(super) fn reduced_dimension(op: Op<'_>) -> Option<usize> {
    let dimension = op.cast().and_then(Reduction::dim).or_else(|| op.cast().and_then(MaskReduction::dim))?;
    let dimension = usize::try_from(arith::constant_int(op.unit(), dimension)? - 1).ok()?;
    let rank = elements::static_extents(op.cx(), op.ty(op.operands()[0]))?.len();
    (rank > 1 && dimension < rank).then_some(dimension)
}

pub(super) fn convert(b: &mut Builder<'_>, op: OpId, symbols: &Symbols<'_>) -> Option<()> {
    let result = attempt(b, op, |b| {
        let (totals, extents) = (Totals::start(b, op)?, elements::extents(b, b.op(op).operands()[0])?);
        let nest = Nest::over(b, &extents);
        let mut own = totals.clone();
        for (variable, operator) in &mut own.variables {
            *variable = add_reduction(&mut b.at(Point::Before(nest.op)), nest.op, *variable, *operator);
        }
        own.add(&mut b.at(nest.end), &nest.indices)?;
        overlap::is_pure(b, &nest, symbols).then_some(())?;
        totals.finish(b)
    })?;
    let operands = b.op(op).operands().to_vec();
    b.move_to(Point::After(op));
    b.replace_op(op, &[result]);
    elements::sweep(b, &operands);
    Some(())
}

/// Inserts one element of the reduction `op` along a dimension.
pub(super) fn along(b: &mut Builder<'_>, op: OpId, dimension: usize, indices: &[ValueId]) -> Option<ValueId> {
    let (totals, one, mut outcome) = (Totals::start(b, op)?, arith::index(b, 1), None);
    let extent = elements::extents(b, b.op(op).operands()[0])?[dimension];
    build::do_loop(b, one, extent, one, |b, index| {
        outcome = totals.add(b, &[&indices[..dimension], &[index], &indices[dimension..]].concat());
    });
    outcome.and_then(|()| totals.finish(b))
}

/// The variables that an intrinsic accumulates into. A real `maxval` or `minval` has a second, which tells an empty
/// array (0) from one of NaNs (1) and from one with a number (2).
#[derive(Clone)]
struct Totals {
    op: OpId,
    ty: Type,
    variables: Vec<(ValueId, Operator)>,
}

impl Totals {
    fn start(b: &mut Builder<'_>, op: OpId) -> Option<Self> {
        let (cx, view) = (b.cx(), b.op(op));
        let (ty, kind) = (element_type(b, view.result())?, view.kind());
        let is_logical = matches!(fir::FirType::of(cx, ty), Some(fir::FirType::Logical { .. }));
        let operator = match kind {
            _ if kind == Reduction::PRODUCT => Operator::Mul,
            _ if kind == Reduction::MAXVAL => Operator::Max,
            _ if kind == Reduction::MINVAL => Operator::Min,
            _ if kind == MaskReduction::ALL => Operator::Land,
            _ if is_logical => Operator::Lor,
            _ => Operator::Add,
        };
        // The first vector of complex numbers would have to be conjugated, and a mask in a descriptor may be absent.
        let is_complex = |&value: &ValueId| {
            element_type(b, value).is_some_and(|it| matches!(cx.type_data(it), TypeData::Complex(_)))
        };
        let may_be_absent = |mask| {
            let declarations = || fir::Place::of(b, mask).may_be_absent();
            fir::is_variable(cx, b.ty(mask))
                && (declarations()
                    || fir::is_pointer(cx, b.ty(mask))
                    || fir::is_allocatable(cx, b.ty(mask))
                    || b.defining_op(mask).is_some_and(|it| !it.regions().is_empty() || it.is::<arith::Select>()))
        };
        let is_odd = kind == Product::DOT && view.operands().iter().any(is_complex);
        (!is_odd && !view.cast().and_then(Reduction::mask).is_some_and(may_be_absent)).then_some(())?;

        let is_real_extremum = matches!(operator, Operator::Max | Operator::Min) && cx.float_kind(ty).is_some();
        let mut variables = Vec::new();
        for (ty, operator) in [(ty, operator)].into_iter().chain(is_real_extremum.then_some((Type::I32, Operator::Max)))
        {
            let (variable, identity) = (build::alloca(b, ty, &[], &[]), fir::identity(b, operator, ty).ok()?);
            build::store(b, identity, variable);
            variables.push((variable, operator));
        }
        Some(Self { op, ty, variables })
    }

    /// Inserts the code that adds the element at `indices`.
    fn add(&self, b: &mut Builder<'_>, indices: &[ValueId]) -> Option<()> {
        let Some(mask) = b.op(self.op).cast().and_then(Reduction::mask) else { return self.add_unmasked(b, indices) };
        let (holds, mut outcome) = (element(b, mask, indices)?, None);
        let holds = build::convert(b, holds, Type::I1);
        build::if_then(b, holds, |b| outcome = self.add_unmasked(b, indices));
        outcome
    }

    fn add_unmasked(&self, b: &mut Builder<'_>, indices: &[ValueId]) -> Option<()> {
        let (kind, operands) = (b.op(self.op).kind(), b.op(self.op).operands().to_vec());
        let mut term = element(b, operands[0], indices)?;
        if kind == MaskReduction::COUNT {
            let (holds, one, zero) =
                (build::convert(b, term, Type::I1), arith::int(b, 1, self.ty), arith::int(b, 0, self.ty));
            term = arith::select(b, holds, one, zero);
        }
        term = build::convert(b, term, self.ty);
        if kind == Product::DOT {
            let other = element(b, operands[1], indices)?;
            let operator = if self.variables[0].1 == Operator::Lor { Operator::Land } else { Operator::Mul };
            let factors = [term, build::convert(b, other, self.ty)];
            term = fir::combined(b, operator, factors).ok()?;
        }
        let seen = (self.variables.len() > 1).then(|| {
            let is_number = arith::cmpf(b, FloatPredicate::Ord, term, term);
            let [number, nan] = [2, 1].map(|state| arith::int(b, state, Type::I32));
            arith::select(b, is_number, number, nan)
        });
        for (&(variable, operator), term) in self.variables.iter().zip([term].into_iter().chain(seen)) {
            let total = build::load(b, variable);
            let total = fir::combined(b, operator, [total, term]).ok()?;
            b.insert(hlfir::build::assignment(total, variable));
        }
        Some(())
    }

    fn finish(&self, b: &mut Builder<'_>) -> Option<ValueId> {
        let total = build::load(b, self.variables[0].0);
        let Some(&(seen, _)) = self.variables.get(1) else { return Some(total) };
        let huge = match b.cx().float_kind(self.ty)?.width() {
            32 => f64::from(f32::MAX),
            64 => f64::MAX,
            _ => return None,
        };
        let empty = arith::float(b, if self.variables[0].1 == Operator::Max { -huge } else { huge }, self.ty);
        let (seen, nan, one) = (build::load(b, seen), arith::float(b, f64::NAN, self.ty), arith::int(b, 1, Type::I32));
        let [is_empty, is_nan] =
            [IntPredicate::Slt, IntPredicate::Eq].map(|predicate| arith::cmpi(b, predicate, seen, one));
        let total = arith::select(b, is_nan, nan, total);
        Some(arith::select(b, is_empty, empty, total))
    }
}
