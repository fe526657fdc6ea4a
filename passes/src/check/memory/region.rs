//! Parts of an object, as boxes with symbolic bounds.
//!
//! A region has a span for each array dimension and a one-point span for each component on the way to the part, so
//! `cells(2:4)%mass` is `[1..=3, mass]`. Dimensions that a region leaves out are whole. Every test answers "yes" only
//! when it is sure.

use smallvec::SmallVec;

use crate::check::logic::{Term, Terms, Trust, Variation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) enum Selector {
    /// The whole dimension, which has this extent.
    Whole(Term),
    /// The first and the last element, counted from zero.
    Range(Term, Term),
    /// At least one element.
    Somewhere,
    /// At least one element from the first to the last.
    Within(Term, Term),
}

impl Selector {
    pub(in crate::check) fn point(at: Term) -> Self {
        Self::Range(at, at)
    }

    pub(in crate::check) fn ends(self) -> Option<(Term, Term)> {
        match self {
            Self::Whole(extent) => Some((Term::ZERO, extent.plus(-1))),
            Self::Range(first, last) => Some((first, last)),
            Self::Somewhere | Self::Within(..) => None,
        }
    }

    /// The first and the last element that it may have, unless those are the dimension's.
    fn limits(self) -> Option<(Term, Term)> {
        match self {
            Self::Range(first, last) | Self::Within(first, last) => Some((first, last)),
            Self::Whole(_) | Self::Somewhere => None,
        }
    }

    /// Whether it is a range of constants.
    pub(super) fn is_fixed(self) -> bool {
        matches!(self, Self::Range(first, last) if first.as_constant().and(last.as_constant()).is_some())
    }

    /// Some elements of this span.
    pub(in crate::check) fn somewhere(self) -> Self {
        match self.limits() {
            Some((first, last)) if first == last => Self::point(first),
            Some((first, last)) => Self::Within(first, last),
            None => Self::Somewhere,
        }
    }

    pub(in crate::check) fn extent(self, terms: &mut Terms) -> Option<Term> {
        self.ends().map(|(first, last)| terms.subtract(last, first).plus(1))
    }

    /// Elements `first..=last` of this span, counted from its start.
    pub(in crate::check) fn narrow(self, terms: &mut Terms, first: Term, last: Term) -> Self {
        match self.ends() {
            Some((start, end)) => match (terms.add(start, first), terms.add(start, last)) {
                ends if ends == (start, end) => self,
                (first, last) => Self::Range(first, last),
            },
            None => self,
        }
    }

    /// All that the span touches as the indices of at least `variation` run.
    pub(in crate::check) fn widen(self, terms: &mut Terms, variation: Variation) -> Self {
        match self {
            Self::Range(first, last) if terms.variation(first).max(terms.variation(last)) >= variation => {
                let values = (first == last).then(|| terms.consecutive_values(first, variation)).flatten();
                values.map_or(Self::Somewhere, |(first, last)| Self::Range(first, last))
            }
            Self::Within(first, last) if terms.variation(first).max(terms.variation(last)) >= variation => {
                Self::Somewhere
            }
            _ => self,
        }
    }

    fn is_empty(self, terms: &Terms) -> bool {
        self.ends().is_some_and(|(first, last)| terms.less(last, first))
    }

    fn contains(self, terms: &Terms, inner: Self) -> bool {
        match (self, inner.limits().or(inner.ends())) {
            (Self::Whole(_), _) => true,
            (Self::Range(start, end), Some((first, last))) => terms.at_most(start, first) && terms.at_most(last, end),
            _ => false,
        }
    }

    fn is_disjoint(self, terms: &Terms, other: Self) -> bool {
        match (self.limits(), other.limits()) {
            (Some((start, end)), Some((first, last))) => terms.less(end, first) || terms.less(last, start),
            _ => false,
        }
    }

    pub(in crate::check) fn overlaps(self, terms: &Terms, other: Self) -> bool {
        match (self, other) {
            _ if self.is_empty(terms) || other.is_empty(terms) => false,
            (Self::Whole(_), _) | (_, Self::Whole(_)) => true,
            (Self::Range(start, end), Self::Range(first, last)) => {
                start == first
                    || end == last
                    || terms.at_most_when_large(start, last) && terms.at_most_when_large(first, end)
            }
            _ => self.contains(terms, other) || other.contains(terms, self),
        }
    }

    /// The parts of this span that surely lie before and after `cut`.
    fn outside(self, terms: &Terms, cut: Self) -> [Option<Self>; 2] {
        let (Some((start, end)), Some((first, last))) = (self.ends(), cut.limits()) else { return [None; 2] };
        [
            (terms.less(start, first) && terms.at_most(first.plus(-1), end))
                .then(|| Self::Range(start, first.plus(-1))),
            (terms.less(last, end) && terms.at_most(start, last.plus(1))).then(|| Self::Range(last.plus(1), end)),
        ]
    }

    fn intersection(self, terms: &Terms, other: Self) -> Option<Self> {
        if self.contains(terms, other) {
            return Some(other);
        }
        if other.contains(terms, self) {
            return Some(self);
        }
        let ((start, end), (first, last)) = (self.ends()?, other.ends()?);
        let ordered = |a, b| terms.at_most(a, b).then_some((a, b)).or_else(|| terms.at_most(b, a).then_some((b, a)));
        Some(Self::Range(ordered(start, first)?.1, ordered(end, last)?.0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) struct Region(pub SmallVec<[Selector; 3]>);

impl Region {
    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Selector, Selector)> + 'a {
        self.0.iter().copied().zip(other.0.iter().copied())
    }

    /// The coordinates of a region that is one element.
    pub(in crate::check) fn as_cell(&self) -> Option<SmallVec<[Term; 2]>> {
        self.0.iter().map(|span| span.ends().filter(|(first, last)| first == last).map(|ends| ends.0)).collect()
    }

    pub(in crate::check) fn is_cell(&self) -> bool {
        self.0.iter().all(|span| span.ends().is_some_and(|(first, last)| first == last))
    }

    pub(in crate::check) fn is_constant_cell(&self) -> bool {
        self.as_cell().is_some_and(|cell| cell.iter().all(|term| term.as_constant().is_some()))
    }

    /// Whether its place depends on an unknown.
    pub(super) fn floats(&self) -> bool {
        self.0.iter().any(|span| matches!(span, Selector::Range(..)) && !span.is_fixed())
    }

    /// Whether it says which elements it has.
    pub(in crate::check) fn is_exact(&self) -> bool {
        self.0.iter().all(|span| span.ends().is_some())
    }

    pub(in crate::check) fn is_empty(&self, terms: &Terms) -> bool {
        self.0.iter().any(|span| span.is_empty(terms))
    }

    pub(in crate::check) fn element_count(&self, terms: &mut Terms) -> Option<u64> {
        let mut extents = self.0.iter().map(|span| span.extent(terms)?.as_constant());
        extents.try_fold(1u64, |count, extent| count.checked_mul(extent?.max(0) as u64))
    }

    pub(in crate::check) fn widen(&self, terms: &mut Terms, variation: Variation) -> Self {
        Self(self.0.iter().map(|span| span.widen(terms, variation)).collect())
    }

    pub(in crate::check) fn contains(&self, terms: &Terms, inner: &Self) -> bool {
        self.pairs(inner).all(|(outer, inner)| outer.contains(terms, inner))
            && self.0.iter().skip(inner.0.len()).all(|span| matches!(span, Selector::Whole(_)))
    }

    pub(in crate::check) fn is_disjoint(&self, terms: &Terms, other: &Self) -> bool {
        // Components come last, and differ most often.
        (0..self.0.len().min(other.0.len())).rev().any(|index| self.0[index].is_disjoint(terms, other.0[index]))
    }

    pub(in crate::check) fn overlaps(&self, terms: &Terms, other: &Self) -> bool {
        self.pairs(other).all(|(a, b)| a.overlaps(terms, b))
    }

    /// The constant components and subscripts that it starts with.
    pub(super) fn leading_points(&self) -> Vec<i64> {
        let point = |span: &Selector| match *span {
            Selector::Range(first, last) if first == last => first.as_constant(),
            _ => None,
        };
        self.0.iter().map_while(point).collect()
    }

    /// Whether they overlap, unless the elements that one of them does not name are others.
    pub(in crate::check) fn may_well_overlap(&self, terms: &Terms, other: &Self) -> bool {
        let is_vague = |terms: &Terms, span: Selector| {
            // A stretch between two ends that are looked up, such as a rank's part of a grid.
            span.ends().is_none_or(|(first, last)| {
                first.split().0 != last.split().0
                    && [first, last]
                        .iter()
                        .all(|&end| end.as_constant().is_none() && terms.nature(end).trust != Trust::Input)
            })
        };
        self.pairs(other).all(|(a, b)| {
            a.overlaps(terms, b) || (is_vague(terms, a) || is_vague(terms, b)) && !a.is_disjoint(terms, b)
        })
    }

    /// Whether this region, which overlaps `other`, sticks out of it.
    pub(in crate::check) fn exceeds(&self, terms: &Terms, other: &Self) -> bool {
        self.pairs(other).any(|(span, bound)| match (span.ends(), bound) {
            (Some((start, end)), Selector::Range(first, last)) => terms.less(start, first) || terms.less(last, end),
            _ => false,
        })
    }

    /// The part that is surely in both.
    pub(in crate::check) fn intersection(&self, terms: &Terms, other: &Self) -> Option<Self> {
        if !self.overlaps(terms, other) {
            return None;
        }
        let longer = if self.0.len() > other.0.len() { self } else { other };
        let mut common = longer.clone();
        for (slot, (a, b)) in common.0.iter_mut().zip(self.pairs(other)) {
            *slot = a.intersection(terms, b)?;
        }
        Some(common)
    }

    /// The parts of this region that surely lie outside `cut`. They may overlap each other.
    pub(in crate::check) fn without(&self, terms: &Terms, cut: &Self) -> SmallVec<[Self; 2]> {
        if self.is_disjoint(terms, cut) {
            return SmallVec::from_elem(self.clone(), 1);
        }
        let mut pieces = SmallVec::new();
        for (dimension, (span, cut)) in self.pairs(cut).enumerate() {
            for rest in span.outside(terms, cut).into_iter().flatten() {
                let mut piece = self.clone();
                piece.0[dimension] = rest;
                pieces.push(piece);
            }
        }
        pieces
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform2;
    use proptest::prelude::*;

    use super::*;

    fn region(spans: &[(i64, i64)]) -> Region {
        Region(
            spans
                .iter()
                .map(|&(first, more)| Selector::Range(Term::constant(first), Term::constant(first + more)))
                .collect(),
        )
    }

    proptest! {
        #[test]
        fn constant_regions_behave_as_sets(boxes in uniform2(uniform2((0..5i64, 0..4i64)))) {
            let terms = &mut Terms::new();
            let [a, b] = boxes.map(|spans| region(&spans));
            let (rest, common) = (a.without(terms, &b), a.intersection(terms, &b));
            prop_assert_eq!(a.overlaps(terms, &b), !a.is_disjoint(terms, &b));
            for cell in (0..81).map(|n| region(&[(n / 9, 0), (n % 9, 0)])) {
                let (in_a, in_b) = (a.contains(terms, &cell), b.contains(terms, &cell));
                prop_assert_eq!(rest.iter().any(|piece| piece.contains(terms, &cell)), in_a && !in_b);
                prop_assert_eq!(common.as_ref().is_some_and(|common| common.contains(terms, &cell)), in_a && in_b);
            }
        }
    }
}
