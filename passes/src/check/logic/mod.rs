//! Reasoning about unknown values, and about the paths that they select.

mod guard;
mod term;
mod trail;
mod witness;

use foldhash::{HashMap, HashSet};

pub(super) use self::guard::Guard;
use self::guard::{Guards, Subject};
pub(super) use self::term::{Atom, Nature, Property, Term, Terms, Trust, Variation, Version};
pub(super) use self::trail::Trail;
use self::trail::Trails;
pub(super) use self::witness::{Certainty, Risk};
use super::program::Site;
use crate::analysis::summary::Operator;

/// A value that has been through more joins is lost.
const DEEPEST_CHOICE: u32 = 48;
/// How many cases of a value one comparison looks at.
const MOST_CASES: u32 = 256;

/// What a fault needs of one place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Premise {
    pub site: Site,
    pub supposition: Supposition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Supposition {
    Holds,
    Fails,
    /// A part of the condition there decides.
    Matters,
    /// The loop there has more than one iteration.
    Repeats,
    /// The procedure that is called there works on the host's copy.
    OnHost,
    /// The procedure that is called there maps nothing.
    MapsNothing,
}

impl Premise {
    pub(super) fn denied(self) -> Self {
        let supposition = match self.supposition {
            Supposition::Holds => Supposition::Fails,
            Supposition::Fails => Supposition::Holds,
            _ => Supposition::Matters,
        };
        Self { supposition, ..self }
    }
}

pub(super) struct Logic {
    pub terms: Terms,
    guards: Guards,
    trails: Trails,
    subjects: HashMap<Term, Subject>,
    subject_terms: HashMap<Subject, Term>,
    /// Where each term with cases is at most zero.
    signs: HashMap<Term, Guard>,
    /// Some of the branches on each subject: the first, and the latest.
    tests: HashMap<Subject, Vec<(Guard, Premise)>>,
    /// The branches that stop the program.
    fatal: HashSet<Premise>,
    /// The conditions that ask whether some memory exists.
    existences: HashSet<Guard>,
}

impl Logic {
    pub(super) fn new() -> Self {
        let (subjects, subject_terms, signs, tests, fatal, existences) = Default::default();
        let (terms, guards, trails) = (Terms::new(), Guards::new(), Trails::new());
        Self { terms, guards, trails, subjects, subject_terms, signs, tests, fatal, existences }
    }

    /// The work on guards since this was last asked.
    pub(super) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.guards.work)
    }

    pub(super) fn and(&mut self, a: Guard, b: Guard) -> Guard {
        self.guards.choose(a, b, Guard::NEVER)
    }

    pub(super) fn or(&mut self, a: Guard, b: Guard) -> Guard {
        self.guards.choose(a, Guard::ALWAYS, b)
    }

    pub(super) fn not(&mut self, guard: Guard) -> Guard {
        self.without(Guard::ALWAYS, guard)
    }

    pub(super) fn without(&mut self, guard: Guard, excluded: Guard) -> Guard {
        self.guards.choose(excluded, Guard::NEVER, guard)
    }

    pub(super) fn choose_guard(&mut self, condition: Guard, then: Guard, otherwise: Guard) -> Guard {
        self.guards.choose(condition, then, otherwise)
    }

    /// The paths of `guard` that `condition` has and those that it does not, both [settled](Self::settle).
    pub(super) fn split(&mut self, guard: Guard, condition: Guard) -> [Guard; 2] {
        [self.and(guard, condition), self.without(guard, condition)].map(|side| self.settle(side))
    }

    pub(super) fn any(&mut self, guards: impl IntoIterator<Item = Guard>) -> Guard {
        guards.into_iter().fold(Guard::NEVER, |any, guard| self.or(any, guard))
    }

    pub(super) fn lost(&mut self) -> Guard {
        self.guards.fresh(Trust::Lost.into())
    }

    /// The paths on which something that no input tells is as `premise` says.
    pub(super) fn suppose(&mut self, premise: Premise) -> Guard {
        let guard = self.guards.fresh(Nature::default());
        self.note_test(guard, premise);
        guard
    }

    /// Whether `guard` differs between the iterations of a swept loop.
    pub(super) fn is_swept(&self, guard: Guard) -> bool {
        self.guards.nature(guard).variation == Variation::Swept
    }

    /// The paths on which some iteration has `guard`.
    pub(super) fn in_some_iteration(&mut self, guard: Guard) -> Guard {
        self.guards.quantify(guard, true, |nature| nature.variation == Variation::Swept)
    }

    pub(super) fn at_most(&mut self, left: Term, right: Term) -> Guard {
        let difference = self.terms.subtract(left, right);
        self.at_most_zero(difference, &mut { MOST_CASES })
    }

    fn at_most_zero(&mut self, term: Term, cases_left: &mut u32) -> Guard {
        if self.terms.depth(term) > 0 {
            if let Some(&known) = self.signs.get(&term) {
                return known;
            }
            if let Some((condition, cases)) = self.terms.cases(term).filter(|_| *cases_left > 0) {
                *cases_left -= 1;
                let [then, otherwise] = cases.map(|case| self.at_most_zero(case, cases_left));
                let result = self.guards.choose(condition, then, otherwise);
                self.signs.insert(term, result);
                return result;
            }
            return self.guards.fresh(Nature { trust: Trust::Lost, ..self.terms.nature(term) });
        }
        if self.terms.at_most(term, Term::ZERO) {
            return Guard::ALWAYS;
        } else if self.terms.less(Term::ZERO, term) {
            return Guard::NEVER;
        }
        let (normal, is_negated) = self.terms.normalize(term);
        let (unknown, offset) = normal.split();
        let subject = *self.subjects.entry(unknown).or_insert_with(|| {
            let subject = self.guards.subject(self.terms.nature(unknown));
            self.subject_terms.insert(subject, unknown);
            subject
        });
        let test = self.guards.at_most(subject, offset.wrapping_neg().wrapping_sub(is_negated.into()));
        if is_negated { self.not(test) } else { test }
    }

    pub(super) fn equal(&mut self, left: Term, right: Term) -> Guard {
        let (at_most, at_least) = (self.at_most(left, right), self.at_most(right, left));
        self.and(at_most, at_least)
    }

    /// The paths on which `term` is not zero.
    pub(super) fn truth(&mut self, term: Term) -> Guard {
        let is_zero = self.equal(term, Term::ZERO);
        self.not(is_zero)
    }

    /// One where `guard` holds, and zero elsewhere.
    pub(super) fn indicator(&mut self, guard: Guard) -> Term {
        self.choose(guard, Term::constant(1), Term::ZERO)
    }

    pub(super) fn apply(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        let guard = match operator {
            Operator::Less => self.at_most(left.plus(1), right),
            Operator::Equal => self.equal(left, right),
            Operator::And | Operator::Or => {
                let (left, right) = (self.truth(left), self.truth(right));
                if operator == Operator::And { self.and(left, right) } else { self.or(left, right) }
            }
            _ => return self.terms.apply(operator, left, right),
        };
        self.indicator(guard)
    }

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    pub(super) fn choose(&mut self, mut condition: Guard, then: Term, otherwise: Term) -> Term {
        let mut cases = [then, otherwise];
        // A flag that is set in many places still has only two values.
        let parts = cases.map(|case| self.terms.cases(case));
        if let Some((_, [a, b])) = parts[0].or(parts[1]) {
            let is_first = [0, 1].map(|side| match parts[side] {
                _ if cases[side] == a => Some(Guard::ALWAYS),
                _ if cases[side] == b => Some(Guard::NEVER),
                Some((guard, own)) if own == [a, b] => Some(guard),
                Some((guard, own)) if own == [b, a] => Some(self.not(guard)),
                _ => None,
            });
            if let [Some(then), Some(otherwise)] = is_first {
                (condition, cases) = (self.guards.choose(condition, then, otherwise), [a, b]);
            }
        }
        if condition.is_decided() || cases[0] == cases[1] {
            return cases[usize::from(condition == Guard::NEVER)];
        }
        let nature = self.guards.nature(condition).with(self.terms.nature(cases[0])).with(self.terms.nature(cases[1]));
        match 1 + self.terms.depth(cases[0]).max(self.terms.depth(cases[1])) {
            depth @ ..=DEEPEST_CHOICE => self.terms.choice(condition, cases, nature, depth),
            _ => self.terms.fresh(Nature { trust: Trust::Lost, ..nature }),
        }
    }

    /// `term`, without the cases that the current trail rules out from the top.
    pub(super) fn resolve(&mut self, mut term: Term) -> Term {
        while let Some((condition, [then, otherwise])) = self.terms.cases(term) {
            term = match self.settle(condition) {
                Guard::ALWAYS => then,
                Guard::NEVER => otherwise,
                _ => break,
            };
        }
        term
    }

    /// The values that `term` has, each with its paths, unless there are more than `most`.
    pub(super) fn alternatives(&mut self, term: Term, most: usize) -> Option<Vec<(Guard, Term)>> {
        let (mut found, mut pending) = (Vec::new(), vec![(Guard::ALWAYS, term)]);
        while let Some((guard, term)) = pending.pop().filter(|_| found.len() <= most) {
            match self.terms.cases(term) {
                Some((condition, cases)) => {
                    pending.extend(self.split(guard, condition).into_iter().zip(cases).filter(|it| it.0.is_possible()))
                }
                None => found.push((guard, term)),
            }
        }
        (found.len() <= most).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_decides_its_other_spellings() {
        let mut logic = Logic::new();
        let n = logic.terms.fresh(Nature::default());
        let (positive, below_one) = (logic.at_most(Term::constant(1), n), logic.at_most(n.plus(1), Term::constant(1)));
        let (is_five, is_six) = (logic.equal(n, Term::constant(5)), logic.equal(Term::constant(7), n.plus(1)));
        assert_eq!((logic.not(positive), logic.and(is_five, is_six)), (below_one, Guard::NEVER));
        let trail = logic.extend(Trail::default(), is_five, None);
        logic.follow(trail);
        assert_eq!([positive, is_six].map(|guard| logic.settle(guard)), [Guard::ALWAYS, Guard::NEVER]);
    }

    #[test]
    fn a_flag_remembers_the_branch_that_set_it() {
        let mut logic = Logic::new();
        let option = logic.lost();
        let branches = [option, logic.not(option)].map(|side| logic.extend(Trail::default(), side, None));
        let (together, is_first) = logic.meet(branches);
        let flag = logic.choose(is_first, Term::constant(7), Term::ZERO);
        assert_eq!((together, logic.truth(flag)), (Trail::default(), option));
    }
}
