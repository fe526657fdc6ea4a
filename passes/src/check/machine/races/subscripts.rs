//! Whether two accesses are sure to touch one element in different iterations.

use super::{Level, Touch};
use crate::analysis::summary::Operator;
use crate::check::logic::{Term, Terms};
use crate::check::memory::{Region, Selector};

/// Whether every iteration of `level` has the same elements in `region`.
pub(super) fn is_fixed(terms: &Terms, region: &Region, level: &Level) -> bool {
    let is_fixed = |end| terms.dependence(end, level.serial).is_apart_from(level.serial);
    region.0.iter().all(|span| span.ends().is_some_and(|(first, last)| is_fixed(first) && is_fixed(last)))
}

/// Whether iterations of `level` must share elements, though the subscripts of `touch` change: there are too few
/// elements, or the index is divided.
pub(super) fn is_crowded(terms: &mut Terms, touch: &Touch, level: &Level) -> bool {
    let trips = level.trips.as_constant();
    if trips.zip(touch.capacity).is_some_and(|(trips, capacity)| trips as u64 > capacity) {
        return true;
    }
    let Some(cell) = touch.region.as_cell() else { return false };
    let moving: Vec<_> =
        cell.into_iter().filter(|&it| !terms.dependence(it, level.serial).is_apart_from(level.serial)).collect();
    let [subscript] = moving[..] else { return false };
    let Some((operator, dividend, divisor)) = terms.as_application(subscript) else { return false };
    let (Some(divisor), Some(stride)) = (divisor.as_constant(), stride(terms, dividend, level)) else { return false };
    match operator {
        Operator::Divide => stride.abs() < divisor,
        Operator::Remainder => trips.is_some_and(|trips| trips > divisor),
        _ => false,
    }
}

/// The factor of the index of `level` in `subscript`, if that has no other part that changes in the loop.
fn stride(terms: &mut Terms, subscript: Term, level: &Level) -> Option<i64> {
    let (stride, rest) = terms.take_apart(subscript, level.index);
    (stride != 0 && terms.dependence(rest, level.serial).is_constant()).then_some(stride)
}

/// Whether `a` in one iteration of its level, and `b` in an iteration of another number or in none, have an element in
/// common. The loops from the serial number `since` on run freely.
pub(super) fn collide(terms: &mut Terms, a: (&Region, &Level), b: (&Region, Option<&Level>), since: u32) -> bool {
    let (mut distance, mut is_moved) = (None, false);
    let mut indices = [Vec::new(), Vec::new()];
    for (&ours, &theirs) in a.0.0.iter().zip(&b.0.0) {
        let mut step = |span: Selector, level: Option<&Level>| match (span, level) {
            (Selector::Range(first, last), Some(level)) if first == last => {
                let stride = stride(terms, first, level)?;
                let run = terms.subtract(level.index, level.low);
                let run = terms.apply(Operator::Multiply, Term::constant(stride), run);
                Some((stride, terms.subtract(first, run)))
            }
            _ => None,
        };
        let steps = [step(ours, Some(a.1)), step(theirs, b.1)];
        is_moved |= steps[0].is_some() || steps[1].is_some();
        if let [Some((stride, start)), Some((other_stride, other_start))] = steps
            && stride == other_stride
        {
            // Both go through the dimension in step, so they meet at one distance or never.
            let gap = terms
                .subtract(start, other_start)
                .as_constant()
                .filter(|gap| gap % stride == 0)
                .map(|gap| gap / stride);
            let is_near = |gap: i64| gap != 0 && a.1.trips.as_constant().is_none_or(|trips| gap.abs() < trips);
            let is_adjacent = b.1.is_some_and(|it| it.serial == a.1.serial) || gap.is_some_and(|gap| gap.abs() <= 2);
            if !gap.is_some_and(is_near) || !is_adjacent || *distance.get_or_insert(gap) != gap {
                return false;
            }
            continue;
        }
        let [Some(ours), Some(theirs)] =
            [(ours, 0), (theirs, 1)].map(|(span, side)| extent(terms, span, since, &mut indices[side]))
        else {
            return false;
        };
        if ours != theirs && !ours.overlaps(terms, theirs) {
            return false;
        }
    }
    is_moved || a.0.0.is_empty()
}

/// All that `span` has as the loops from `since` on run, if that is known and uses no index in `used`.
fn extent(terms: &mut Terms, span: Selector, since: u32, used: &mut Vec<u32>) -> Option<Selector> {
    let (first, last) = span.ends()?;
    let dependence = terms.dependence(first, since);
    if dependence.is_constant() && terms.dependence(last, since).is_constant() {
        return Some(span);
    }
    let [index] = dependence.indices[..] else { return None };
    if first != last || dependence.is_opaque || used.contains(&index) {
        return None;
    }
    used.push(index);
    terms.ends_over_newest_index(first, since).map(|(first, last)| Selector::Range(first, last))
}
