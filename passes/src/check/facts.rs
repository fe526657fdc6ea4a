//! What the branches taken along a path say about unknown values.

use super::term::{Atom, Term, Terms};
use crate::analysis::summary::Operator;

/// A path remembers this many facts, and forgets the oldest.
const MOST_FACTS: usize = 64;
/// How far into `and`, `or` and `not` a condition is taken apart.
const DEEPEST_CONDITION: u32 = 8;

/// Each fact is about a normalised term without a constant part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fact {
    AtLeast(Term, i64),
    AtMost(Term, i64),
    IsNot(Term, i64),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts(Vec<Fact>);

impl Facts {
    /// Keeps what holds on both paths.
    pub(super) fn intersect(&mut self, other: &Self) {
        self.0.retain(|fact| other.0.contains(fact));
    }

    fn add(&mut self, fact: Fact) {
        if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.push(fact);
    }

    /// The least and the greatest value of `term`.
    fn range(&self, terms: &mut Terms, term: Term) -> (i128, i128) {
        if let Some(value) = term.as_constant() {
            return (value.into(), value.into());
        }
        let (normal, is_negated) = terms.normalize(term);
        let (subject, offset) = normal.split();
        let (low, high) = self.0.iter().fold((i64::MIN, i64::MAX), |(low, high), fact| match *fact {
            Fact::AtLeast(about, bound) if about == subject => (low.max(bound), high),
            Fact::AtMost(about, bound) if about == subject => (low, high.min(bound)),
            _ => (low, high),
        });
        let (low, high) = (i128::from(low) + i128::from(offset), i128::from(high) + i128::from(offset));
        if is_negated { (-high, -low) } else { (low, high) }
    }

    /// `term` as a constant, if the path leaves it one value.
    pub(super) fn simplify(&self, terms: &mut Terms, term: Term) -> Term {
        let (low, high) = self.range(terms, term);
        i64::try_from(low).ok().filter(|_| low == high).map_or(term, Term::constant)
    }

    /// Whether `condition` holds, if that is known.
    pub(super) fn truth(&self, terms: &mut Terms, condition: Term) -> Option<bool> {
        self.truth_within(terms, condition, DEEPEST_CONDITION)
    }

    fn truth_within(&self, terms: &mut Terms, condition: Term, depth: u32) -> Option<bool> {
        if let Some(known) = self.is_nonzero(terms, condition) {
            return Some(known);
        }
        let depth = depth.checked_sub(1)?;
        match *terms.as_atom(condition)? {
            Atom::IsZero(term) => self.truth_within(terms, term, depth).map(|truth| !truth),
            Atom::IsNegative(term) => self.is_negative(terms, term),
            Atom::Apply(operator @ (Operator::And | Operator::Or), left, right) => {
                let decisive = operator == Operator::Or;
                let sides = [left, right].map(|side| self.truth_within(terms, side, depth));
                if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
            }
            _ => None,
        }
    }

    fn is_negative(&self, terms: &mut Terms, term: Term) -> Option<bool> {
        match self.range(terms, term) {
            (_, ..0) => Some(true),
            (0.., _) => Some(false),
            _ if terms.less(term, Term::ZERO) => Some(true),
            _ => terms.at_most(Term::ZERO, term).then_some(false),
        }
    }

    fn is_nonzero(&self, terms: &mut Terms, term: Term) -> Option<bool> {
        match self.range(terms, term) {
            (0, 0) => Some(false),
            (1.., _) | (_, ..0) => Some(true),
            _ => {
                let (subject, offset) = terms.normalize(term).0.split();
                let is_excluded = self.0.contains(&Fact::IsNot(subject, offset.wrapping_neg()));
                (is_excluded || terms.differ(term, Term::ZERO)).then_some(true)
            }
        }
    }

    /// Records that the path goes on only if `condition` is `truth`.
    pub(super) fn assume(&mut self, terms: &mut Terms, condition: Term, truth: bool) {
        self.assume_within(terms, condition, truth, DEEPEST_CONDITION);
    }

    fn assume_within(&mut self, terms: &mut Terms, condition: Term, truth: bool, depth: u32) {
        match terms.as_atom(condition).filter(|_| depth > 0) {
            Some(&Atom::IsZero(term)) => self.assume_within(terms, term, !truth, depth - 1),
            Some(&Atom::IsNegative(term)) => {
                let not_negative = if truth { terms.subtract(Term::constant(-1), term) } else { term };
                let (normal, is_negated) = terms.normalize(not_negative);
                let (subject, offset) = normal.split();
                let fact = if is_negated { Fact::AtMost } else { Fact::AtLeast };
                self.add(fact(subject, offset.wrapping_neg()));
            }
            Some(&Atom::Apply(operator, left, right))
                if operator == if truth { Operator::And } else { Operator::Or } =>
            {
                self.assume_within(terms, left, truth, depth - 1);
                self.assume_within(terms, right, truth, depth - 1);
            }
            _ => {
                let (subject, offset) = terms.normalize(condition).0.split();
                let root = offset.wrapping_neg();
                if truth {
                    self.add(Fact::IsNot(subject, root));
                } else {
                    self.add(Fact::AtLeast(subject, root));
                    self.add(Fact::AtMost(subject, root));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::term::Variation;
    use super::*;

    #[test]
    fn a_comparison_decides_its_other_spellings() {
        let (mut terms, mut facts) = (Terms::new(), Facts::default());
        let n = terms.fresh(Variation::None);
        let positive = terms.apply(Operator::Less, Term::ZERO, n);
        let below_one = terms.apply(Operator::Less, n, Term::constant(1));
        let is_five = terms.apply(Operator::Equal, n, Term::constant(5));
        assert_eq!(facts.truth(&mut terms, positive), None);
        facts.assume(&mut terms, positive, true);
        assert_eq!(facts.truth(&mut terms, below_one), Some(false));
        assert_eq!(facts.truth(&mut terms, is_five), None);
        facts.assume(&mut terms, is_five, true);
        assert_eq!(facts.simplify(&mut terms, n.plus(1)), Term::constant(6));
    }
}
