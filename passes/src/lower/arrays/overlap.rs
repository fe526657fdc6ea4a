//! Whether a loop may assign the elements of an array while it still reads others.

use accolade_dialects::arith::{self, IntPredicate, Overflowing};
use accolade_dialects::fir::{self, Place};
use accolade_dialects::hlfir;
use accolade_ir_core::{Builder, Op, Symbols, Unit, ValueId};

use super::Nest;
use crate::analysis::accesses::{Access, accesses};
use crate::analysis::dependence::{Reference, has_unknown_effects, may_read_unnamed};
use crate::flang::constructs::is_same;
use crate::lower::data::Extent;

/// A variable from outside the loop that it uses, and that may overlap the one that it assigns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Suspect {
    variable: ValueId,
    /// Whether each iteration uses only the element at its own indices.
    is_aligned: bool,
}

/// Whether the loop only computes, and so can run in any order.
pub(super) fn is_pure(unit: &Unit, nest: &Nest, symbols: &Symbols<'_>) -> bool {
    !unit.walk_region(unit.op(nest.op).body()).any(|op| has_unknown_effects(op, symbols))
}

/// The addresses whose data `op` uses.
pub(super) fn data_used(op: Op<'_>) -> impl Iterator<Item = ValueId> {
    let is_descriptor = op.is::<fir::Load>() && fir::is_box(op.cx(), op.ty(op.result()));
    accesses(op).into_iter().filter(move |&(access, _)| access != Access::Refer && !is_descriptor).map(|(_, it)| it)
}

/// What the loop uses that may overlap `array`, other than in the element that an iteration assigns. Returns nothing
/// if not even the running program can tell.
pub(super) fn suspects(unit: &Unit, nest: &Nest, array: ValueId, symbols: &Symbols<'_>) -> Option<Vec<Suspect>> {
    let (assigned, mut suspects) = (Reference::of(unit, array), Vec::new());
    for op in unit.walk_region(unit.op(nest.op).body()) {
        (!may_read_unnamed(op, &assigned, symbols)).then_some(())?;
        for address in data_used(op).filter(|&address| Reference::of(unit, address).may_overlap(&assigned)) {
            let is_inside = |value| unit.is_defined_inside(value, nest.op);
            let place = Place::of(unit, address);
            if place.is_allocated_here() && is_inside(place.root) {
                continue;
            }
            let part =
                unit.defining::<hlfir::Designate>(address).filter(|it| is_inside(address) && it.component().is_none());
            let variable = part.map_or(address, hlfir::Designate::memref);
            let is_aligned = part.is_some_and(|part| is_aligned(part, &nest.indices));
            (!is_inside(variable) && !place.may_be_absent() || is_aligned && variable == array).then_some(())?;
            let suspect = Suspect { variable, is_aligned };
            if !(is_aligned && is_same(unit, variable, array, |_| true) || suspects.contains(&suspect)) {
                suspects.push(suspect);
            }
        }
    }
    Some(suspects)
}

/// Whether each subscript is an index, or that plus `lower bound - 1`.
fn is_aligned(part: hlfir::Designate<'_>, indices: &[ValueId]) -> bool {
    let unit = part.unit();
    let operands =
        |value, kind| unit.defining::<Overflowing>(value).filter(|op| op.kind() == kind).map(|op| (op.lhs(), op.rhs()));
    let is_offset =
        |value| operands(value, Overflowing::SUBI).is_some_and(|(_, one)| arith::constant_int(unit, one) == Some(1));
    let follows = |(&subscript, &index): (&ValueId, &ValueId)| {
        subscript == index
            || operands(subscript, Overflowing::ADDI).is_some_and(|(own, offset)| own == index && is_offset(offset))
    };
    part.indices().len() == indices.len()
        && !part.is_triplet().contains(&1)
        && part.indices().iter().zip(indices).all(follows)
}

/// Inserts the test that each suspect is apart from `array`, or is aligned and has the very same elements.
pub(super) fn build_is_safe(b: &mut Builder<'_>, array: ValueId, suspects: &[Suspect]) -> Option<ValueId> {
    let (own, mut is_safe) = (Extent::of(b, array)?, arith::boolean(b, true));
    for suspect in suspects {
        let other = Extent::of(b, suspect.variable)?;
        let [is_below, is_above] =
            [(&other, &own), (&own, &other)].map(|(low, high)| arith::cmpi(b, IntPredicate::Sle, low.end, high.start));
        let mut is_harmless = arith::or(b, is_below, is_above);
        if suspect.is_aligned {
            let is_equal =
                own.layout.iter().zip(&other.layout).fold(arith::boolean(b, true), |all, (&first, &second)| {
                    let is_equal = arith::cmpi(b, IntPredicate::Eq, first, second);
                    arith::and(b, all, is_equal)
                });
            is_harmless = arith::or(b, is_harmless, is_equal);
        }
        is_safe = arith::and(b, is_safe, is_harmless);
    }
    Some(is_safe)
}
