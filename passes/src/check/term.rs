//! Symbolic integers: a constant plus a sum of multiples of unknowns. Equal terms are equal values.

use std::hash::Hash;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::summary::Operator;

/// Longer sums become unknowns, which keeps arithmetic constant-time.
const LONGEST_SUM: usize = 8;
/// How many loop indices [`Terms::extreme`] replaces, which is more than loops nest in practice.
const MOST_SUBSTITUTIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term {
    /// An index into [`Terms::sums`]; zero is the empty sum.
    sum: u32,
    offset: i64,
}

impl Term {
    pub(super) const ZERO: Self = Self::constant(0);

    pub(super) const fn constant(offset: i64) -> Self {
        Self { sum: 0, offset }
    }

    pub(super) fn as_constant(self) -> Option<i64> {
        (self.sum == 0).then_some(self.offset)
    }

    pub(super) fn plus(self, amount: i64) -> Self {
        Self { sum: self.sum, offset: self.offset.wrapping_add(amount) }
    }

    /// The part that is not constant, and the constant.
    pub(super) fn split(self) -> (Self, i64) {
        (Self { sum: self.sum, offset: 0 }, self.offset)
    }
}

/// An unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Fresh(u32),
    /// What an object held at `cell` when it had this version.
    Content {
        object: u32,
        version: u32,
        cell: SmallVec<[Term; 2]>,
    },
    Extent {
        object: u32,
        dimension: usize,
    },
    LowerBound {
        object: u32,
        dimension: usize,
    },
    Exists {
        object: u32,
    },
    /// The index of a loop. A swept one takes every value in its range at once; another is any one of them.
    Index {
        low: Term,
        high: Term,
        is_swept: bool,
        serial: u32,
    },
    IsNegative(Term),
    IsZero(Term),
    Apply(Operator, Term, Term),
}

/// How a term changes from one iteration of the loops around it to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variation {
    #[default]
    None,
    /// It depends on an index that stands for one iteration.
    Sampled,
    /// It has many values at once.
    Swept,
}

type Sum = SmallVec<[(u32, i64); 2]>;

struct Interner<T> {
    rows: Vec<(T, Variation)>,
    ids: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self { rows: Vec::new(), ids: HashMap::default() }
    }

    fn intern(&mut self, value: T, variation: Variation) -> u32 {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.rows.push((value.clone(), variation));
            self.rows.len() as u32 - 1
        })
    }
}

/// The table behind [`Term`]s.
pub(super) struct Terms {
    atoms: Interner<Atom>,
    sums: Interner<Sum>,
    /// The least value of some sums, from the assumption that loops of unknown length do repeat.
    least: HashMap<u32, i64>,
    serial: u32,
}

impl Terms {
    pub(super) fn new() -> Self {
        let mut sums = Interner::new();
        sums.intern(Sum::new(), Variation::None);
        Self { atoms: Interner::new(), sums, least: HashMap::default(), serial: 0 }
    }

    /// A number that was never returned before, and is not zero.
    pub(super) fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn fresh(&mut self, variation: Variation) -> Term {
        let atom = Atom::Fresh(self.serial());
        self.varying_atom(atom, variation)
    }

    pub(super) fn atom(&mut self, atom: Atom) -> Term {
        let variation = match &atom {
            Atom::Index { is_swept: true, .. } => Variation::Swept,
            Atom::Index { .. } => Variation::Sampled,
            Atom::Content { cell, .. } => cell.iter().map(|&term| self.variation(term)).max().unwrap_or_default(),
            Atom::IsNegative(term) | Atom::IsZero(term) => self.variation(*term),
            Atom::Apply(_, left, right) => self.variation(*left).max(self.variation(*right)),
            Atom::Fresh(_) | Atom::Extent { .. } | Atom::LowerBound { .. } | Atom::Exists { .. } => Variation::None,
        };
        self.varying_atom(atom, variation)
    }

    fn varying_atom(&mut self, atom: Atom, variation: Variation) -> Term {
        let atom = self.atoms.intern(atom, variation);
        Term { sum: self.sums.intern(smallvec![(atom, 1)], variation), offset: 0 }
    }

    pub(super) fn variation(&self, term: Term) -> Variation {
        self.sums.rows[term.sum as usize].1
    }

    fn parts(&self, term: Term) -> &Sum {
        &self.sums.rows[term.sum as usize].0
    }

    /// The unknown that `term` is, if it is nothing more.
    pub(super) fn as_atom(&self, term: Term) -> Option<&Atom> {
        match self.parts(term)[..] {
            [(atom, 1)] if term.offset == 0 => Some(&self.atoms.rows[atom as usize].0),
            _ => None,
        }
    }

    /// `left + factor * right`.
    fn add_multiple(&mut self, left: Term, factor: i64, right: Term) -> Term {
        let offset = left.offset.wrapping_add(factor.wrapping_mul(right.offset));
        match (left.sum, factor, right.sum) {
            (sum, _, 0) | (0, 1, sum) => return Term { sum, offset },
            (left, -1, right) if left == right => return Term::constant(offset),
            _ => {}
        }
        let mut sum = self.parts(left).clone();
        for &(atom, weight) in self.parts(right) {
            let weight = weight.wrapping_mul(factor);
            match sum.binary_search_by_key(&atom, |part| part.0) {
                Ok(at) => sum[at].1 = sum[at].1.wrapping_add(weight),
                Err(at) => sum.insert(at, (atom, weight)),
            }
        }
        sum.retain(|part| part.1 != 0);
        let variation = sum.iter().map(|part| self.atoms.rows[part.0 as usize].1).max().unwrap_or_default();
        if sum.len() > LONGEST_SUM {
            return self.fresh(variation);
        }
        Term { sum: self.sums.intern(sum, variation), offset }
    }

    pub(super) fn add(&mut self, left: Term, right: Term) -> Term {
        self.add_multiple(left, 1, right)
    }

    pub(super) fn subtract(&mut self, left: Term, right: Term) -> Term {
        self.add_multiple(left, -1, right)
    }

    /// `term` or its negation, whichever starts with a positive weight, and whether it was negated.
    pub(super) fn normalize(&mut self, term: Term) -> (Term, bool) {
        let is_negated = self.parts(term).first().is_some_and(|part| part.1 < 0);
        (if is_negated { self.subtract(Term::ZERO, term) } else { term }, is_negated)
    }

    pub(super) fn apply(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Add, ..) => self.add(left, right),
            (Operator::Subtract, ..) => self.subtract(left, right),
            (Operator::Multiply, Some(factor), _) => self.add_multiple(Term::ZERO, factor, right),
            (Operator::Multiply, _, Some(factor)) => self.add_multiple(Term::ZERO, factor, left),
            (Operator::Divide, _, Some(1)) => left,
            (Operator::Divide, Some(a), Some(b)) if b != 0 => Term::constant(a.wrapping_div(b)),
            (Operator::Remainder, Some(a), Some(b)) if b != 0 => Term::constant(a.wrapping_rem(b)),
            (Operator::And, Some(a), Some(b)) => Term::constant((a != 0 && b != 0).into()),
            (Operator::Or, Some(a), Some(b)) => Term::constant((a != 0 || b != 0).into()),
            (Operator::Less | Operator::Equal, ..) => self.compare(operator == Operator::Less, left, right),
            _ => self.atom(Atom::Apply(operator, left, right)),
        }
    }

    fn compare(&mut self, is_less: bool, left: Term, right: Term) -> Term {
        let difference = self.subtract(left, right);
        match difference.as_constant() {
            Some(value) => Term::constant(if is_less { value < 0 } else { value == 0 }.into()),
            None if is_less => self.atom(Atom::IsNegative(difference)),
            None => {
                let (difference, _) = self.normalize(difference);
                self.atom(Atom::IsZero(difference))
            }
        }
    }

    /// The loop index in `term` that was made last, of those that vary at `least` so much, with its weight and range.
    fn newest_index(&mut self, term: Term, least: Variation) -> Option<(Term, i64, Term, Term)> {
        let (atom, weight, low, high, variation) =
            self.parts(term).iter().rev().find_map(|&(atom, weight)| match self.atoms.rows[atom as usize] {
                (Atom::Index { low, high, .. }, variation) if variation >= least => {
                    Some((atom, weight, low, high, variation))
                }
                _ => None,
            })?;
        Some((Term { sum: self.sums.intern(smallvec![(atom, 1)], variation), offset: 0 }, weight, low, high))
    }

    /// The greatest or least value that `term` takes as its loop indices run.
    fn extreme(&mut self, mut term: Term, greatest: bool) -> Term {
        for _ in 0..MOST_SUBSTITUTIONS {
            let Some((index, weight, low, high)) = self.newest_index(term, Variation::Sampled) else { break };
            let change = self.subtract(if (weight > 0) == greatest { high } else { low }, index);
            term = self.add_multiple(term, weight, change);
        }
        term
    }

    /// The first and last value of a term that runs through consecutive values with one index of at least `variation`.
    pub(super) fn consecutive_values(&mut self, term: Term, variation: Variation) -> Option<(Term, Term)> {
        let (index, weight @ (1 | -1), low, high) = self.newest_index(term, variation)? else { return None };
        let rest = self.add_multiple(term, -weight, index);
        let ends = [low, high].map(|end| self.add_multiple(rest, weight, end));
        let is_fixed = ends.iter().all(|&end| self.variation(end) < variation);
        is_fixed.then_some(if weight > 0 { (ends[0], ends[1]) } else { (ends[1], ends[0]) })
    }

    /// Takes for granted from now on that `term >= 0`.
    pub(super) fn assume_not_negative(&mut self, term: Term) {
        if term.sum != 0 {
            let least = self.least.entry(term.sum).or_insert(i64::MIN);
            *least = term.offset.saturating_neg().max(*least);
        }
    }

    /// Whether `left <= right` is certain.
    pub(super) fn at_most(&mut self, left: Term, right: Term) -> bool {
        let difference = self.subtract(right, left);
        let least = self.extreme(difference, false);
        match least.sum {
            0 => least.offset >= 0,
            sum => self.least.get(&sum).is_some_and(|&bound| bound.saturating_add(least.offset) >= 0),
        }
    }

    /// Whether `left < right` is certain.
    pub(super) fn less(&mut self, left: Term, right: Term) -> bool {
        self.at_most(left.plus(1), right)
    }

    /// Whether `left <= right` holds once the unknowns, which are mostly sizes, are large.
    pub(super) fn at_most_when_large(&mut self, left: Term, right: Term) -> bool {
        let difference = self.subtract(right, left);
        let least = self.extreme(difference, false);
        self.at_most(left, right) || least.sum != 0 && self.parts(least).iter().all(|part| part.1 > 0)
    }

    pub(super) fn differ(&mut self, left: Term, right: Term) -> bool {
        left != right && (self.less(left, right) || self.less(right, left))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknowns_cancel() {
        let mut terms = Terms::new();
        let (n, m) = (terms.fresh(Variation::None), terms.fresh(Variation::None));
        let sum = terms.add(n.plus(3), m);
        assert_eq!(terms.subtract(sum, m), n.plus(3));
        assert!(terms.less(n, n.plus(1)));
        assert!(!terms.less(n, m) && !terms.less(m, n));
    }

    #[test]
    fn an_index_lies_within_its_range() {
        let mut terms = Terms::new();
        let n = terms.fresh(Variation::None);
        let index = terms.atom(Atom::Index { low: Term::constant(2), high: n.plus(-1), is_swept: true, serial: 0 });
        assert!(terms.differ(index, Term::constant(1)) && terms.differ(index, n));
        assert!(!terms.differ(index, Term::constant(5)));
        let mirrored = terms.subtract(n, index);
        assert_eq!(terms.consecutive_values(mirrored, Variation::Swept), Some((Term::constant(1), n.plus(-2))));
    }
}
