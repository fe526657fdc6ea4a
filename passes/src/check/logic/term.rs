//! Symbolic integers: a constant plus a sum of multiples of unknowns. Equal terms are equal values.

use std::hash::Hash;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::guard::Guard;
use crate::analysis::summary::Operator;

/// Longer sums become unknowns, which keeps arithmetic constant-time.
const LONGEST_SUM: usize = 8;
/// How many loop indices [`Terms::least_difference`] replaces, which is more than loops nest in practice.
const MOST_SUBSTITUTIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) struct Term {
    /// An index into [`Terms::sums`]; zero is the empty sum.
    sum: u32,
    offset: i64,
}

impl Term {
    pub(in crate::check) const ZERO: Self = Self::constant(0);

    pub(in crate::check) const fn constant(offset: i64) -> Self {
        Self { sum: 0, offset }
    }

    pub(in crate::check) fn as_constant(self) -> Option<i64> {
        (self.sum == 0).then_some(self.offset)
    }

    pub(in crate::check) fn plus(self, amount: i64) -> Self {
        Self { sum: self.sum, offset: self.offset.wrapping_add(amount) }
    }

    /// The part that is not constant, and the constant.
    pub(in crate::check) fn split(self) -> (Self, i64) {
        (Self { sum: self.sum, offset: 0 }, self.offset)
    }
}

/// An unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) enum Atom {
    Fresh(u32),
    /// What an object held at `cell` when it had this version.
    Content {
        object: u32,
        version: Version,
        cell: SmallVec<[Term; 2]>,
    },
    Property {
        object: u32,
        property: Property,
        trust: Trust,
    },
    ArgumentCount,
    /// The index of a loop. A swept one takes every value in its range at once; another is any one of them.
    Index {
        low: Term,
        high: Term,
        is_swept: bool,
        serial: u32,
    },
    /// The first where the guard holds, and else the second.
    Choice(Guard, [Term; 2]),
    Apply(Operator, Term, Term),
}

/// What an object is like, where nothing shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) enum Property {
    Extent(usize),
    LowerBound(usize),
    Exists,
    Type,
}

/// How far an unknown can be taken to have any value, whatever other unknowns have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::check) enum Trust {
    /// It comes from outside the program.
    #[default]
    Input,
    /// The program computes it from its data, in a way that is not followed.
    Computed,
    /// The analysis has lost track of it, so it may be anything that the program knows.
    Lost,
}

/// Names the contents of memory between two writes. Later versions are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::check) struct Version {
    serial: u32,
    pub trust: Trust,
}

/// That of a variable that the program has not set: flang's library may have.
impl Default for Version {
    fn default() -> Self {
        Self { serial: 0, trust: Trust::Lost }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::check) struct Nature {
    pub variation: Variation,
    pub trust: Trust,
}

impl Nature {
    /// That of something that depends on both.
    pub(super) fn with(self, other: Self) -> Self {
        Self { variation: self.variation.max(other.variation), trust: self.trust.max(other.trust) }
    }
}

impl From<Trust> for Nature {
    fn from(trust: Trust) -> Self {
        Self { trust, ..Self::default() }
    }
}

/// How a term changes from one iteration of the loops around it to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) enum Variation {
    #[default]
    None,
    /// It depends on an index that stands for one iteration.
    Sampled,
    /// It has many values at once.
    Swept,
}

/// What makes a term change in some loops.
#[derive(Default)]
pub(in crate::check) struct Dependence {
    /// The serial numbers of the loops whose indices it depends on.
    pub indices: SmallVec<[u32; 4]>,
    /// Whether it may change in other ways too.
    pub is_opaque: bool,
}

impl Dependence {
    pub(in crate::check) fn is_constant(&self) -> bool {
        self.indices.is_empty() && !self.is_opaque
    }

    pub(in crate::check) fn is_apart_from(&self, index: u32) -> bool {
        !self.indices.contains(&index) && !self.is_opaque
    }
}

type Sum = SmallVec<[(u32, i64); 2]>;

/// A sum and its constant that are not in the table. Comparisons make many, and need none again.
struct Draft {
    sum: SmallVec<[(u32, i64); LONGEST_SUM]>,
    offset: i64,
}

/// Values by their numbers, each with its nature and how deep [`Atom::Choice`]s nest in it.
struct Interner<T>(IndexMap<T, (Nature, u32), RandomState>);

impl<T: Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self(IndexMap::default())
    }

    fn intern(&mut self, value: T, nature: Nature, depth: u32) -> u32 {
        let entry = self.0.entry(value);
        let number = entry.index() as u32;
        entry.or_insert((nature, depth));
        number
    }

    fn row(&self, number: u32) -> (&T, Nature, u32) {
        let (value, &(nature, depth)) = self.0.get_index(number as usize).expect("it was interned");
        (value, nature, depth)
    }
}

/// The table behind [`Term`]s.
pub(in crate::check) struct Terms {
    atoms: Interner<Atom>,
    sums: Interner<Sum>,
    /// The least value of some sums, from the assumption that loops of unknown length do repeat.
    least: HashMap<Sum, i64>,
    serial: u32,
}

impl Terms {
    pub(in crate::check) fn new() -> Self {
        let mut sums = Interner::new();
        sums.intern(Sum::new(), Nature::default(), 0);
        Self { atoms: Interner::new(), sums, least: HashMap::default(), serial: 0 }
    }

    /// A number that was never returned before, and is not zero.
    pub(in crate::check) fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub(in crate::check) fn version(&mut self, trust: Trust) -> Version {
        Version { serial: self.serial(), trust }
    }

    pub(in crate::check) fn fresh(&mut self, nature: Nature) -> Term {
        let atom = Atom::Fresh(self.serial());
        self.intern(atom, nature, 0)
    }

    pub(in crate::check) fn atom(&mut self, atom: Atom) -> Term {
        let nature = match &atom {
            Atom::Index { is_swept: true, .. } => Nature { variation: Variation::Swept, trust: Trust::Computed },
            // It stands for iterations in which other branches are taken.
            Atom::Index { .. } => Nature { variation: Variation::Sampled, trust: Trust::Lost },
            Atom::Content { cell, version, .. } => {
                cell.iter().map(|&term| self.nature(term)).fold(version.trust.into(), Nature::with)
            }
            Atom::Apply(_, left, right) => self.nature(*left).with(self.nature(*right)),
            Atom::Property { trust, .. } => (*trust).into(),
            Atom::ArgumentCount => Trust::Input.into(),
            Atom::Fresh(_) | Atom::Choice(..) => Trust::Lost.into(),
        };
        self.intern(atom, nature, 0)
    }

    pub(super) fn choice(&mut self, condition: Guard, cases: [Term; 2], nature: Nature, depth: u32) -> Term {
        self.intern(Atom::Choice(condition, cases), nature, depth)
    }

    fn intern(&mut self, atom: Atom, nature: Nature, depth: u32) -> Term {
        let atom = self.atoms.intern(atom, nature, depth);
        self.alone(atom)
    }

    fn alone(&mut self, atom: u32) -> Term {
        let (_, nature, depth) = self.atoms.row(atom);
        Term { sum: self.sums.intern(smallvec![(atom, 1)], nature, depth), offset: 0 }
    }

    pub(in crate::check) fn nature(&self, term: Term) -> Nature {
        self.sums.row(term.sum).1
    }

    pub(in crate::check) fn variation(&self, term: Term) -> Variation {
        self.nature(term).variation
    }

    /// How deep choices nest in `term`, which is zero if it is the same on every path.
    pub(in crate::check) fn depth(&self, term: Term) -> u32 {
        self.sums.row(term.sum).2
    }

    /// A condition on which `term` depends, with what it is where that holds and where it does not.
    pub(super) fn cases(&mut self, term: Term) -> Option<(Guard, [Term; 2])> {
        if self.depth(term) == 0 {
            return None;
        }
        let (atom, weight, condition, cases) =
            self.parts(term).iter().find_map(|&(atom, weight)| match *self.atoms.row(atom).0 {
                Atom::Choice(condition, cases) => Some((atom, weight, condition, cases)),
                _ => None,
            })?;
        let choice = self.alone(atom);
        let rest = self.add_multiple(term, weight.wrapping_neg(), choice);
        Some((condition, cases.map(|case| self.add_multiple(rest, weight, case))))
    }

    /// The unknowns that `term` is computed from.
    pub(super) fn roots(&self, term: Term) -> HashSet<u32> {
        let (mut roots, mut pending) = (HashSet::default(), vec![term]);
        while let Some(term) = pending.pop() {
            for &(atom, _) in self.parts(term).iter().filter(|part| roots.insert(part.0)) {
                if let Atom::Apply(_, left, right) | Atom::Choice(_, [left, right]) = *self.atoms.row(atom).0 {
                    pending.extend([left, right]);
                }
            }
        }
        roots
    }

    fn parts(&self, term: Term) -> &Sum {
        self.sums.row(term.sum).0
    }

    /// `left + factor * right`.
    fn add_multiple(&mut self, left: Term, factor: i64, right: Term) -> Term {
        let offset = left.offset.wrapping_add(factor.wrapping_mul(right.offset));
        match (left.sum, factor, right.sum) {
            (sum, _, 0) | (0, 1, sum) => return Term { sum, offset },
            (left, -1, right) if left == right => return Term::constant(offset),
            _ => {}
        }
        let Draft { sum, offset } = self.draft(left, factor, right);
        let rows = sum.iter().map(|part| self.atoms.row(part.0));
        let (nature, depth) = rows.fold((Nature::default(), 0), |all, row| (all.0.with(row.1), all.1.max(row.2)));
        if sum.len() > LONGEST_SUM {
            return self.fresh(nature.with(Trust::Computed.into()));
        }
        Term { sum: self.sums.intern(Sum::from_slice(&sum), nature, depth), offset }
    }

    fn draft(&self, left: Term, factor: i64, right: Term) -> Draft {
        let mut draft = Draft { sum: SmallVec::from_slice(self.parts(left)), offset: left.offset };
        self.add_to_draft(&mut draft, factor, right);
        draft
    }

    fn add_to_draft(&self, Draft { sum, offset }: &mut Draft, factor: i64, term: Term) {
        *offset = offset.wrapping_add(factor.wrapping_mul(term.offset));
        for &(atom, weight) in self.parts(term) {
            let weight = weight.wrapping_mul(factor);
            match sum.binary_search_by_key(&atom, |part| part.0) {
                Ok(at) => sum[at].1 = sum[at].1.wrapping_add(weight),
                Err(at) => sum.insert(at, (atom, weight)),
            }
        }
        sum.retain(|part| part.1 != 0);
    }

    pub(in crate::check) fn add(&mut self, left: Term, right: Term) -> Term {
        self.add_multiple(left, 1, right)
    }

    pub(in crate::check) fn subtract(&mut self, left: Term, right: Term) -> Term {
        self.add_multiple(left, -1, right)
    }

    /// `term` or its negation, whichever starts with a positive weight, and whether it was negated.
    pub(super) fn normalize(&mut self, term: Term) -> (Term, bool) {
        let is_negated = self.parts(term).first().is_some_and(|part| part.1 < 0);
        (if is_negated { self.subtract(Term::ZERO, term) } else { term }, is_negated)
    }

    /// Arithmetic. Comparisons and logic are unknown here.
    pub(in crate::check) fn apply(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Add, ..) => self.add(left, right),
            (Operator::Subtract, ..) => self.subtract(left, right),
            (Operator::Multiply, Some(factor), _) => self.add_multiple(Term::ZERO, factor, right),
            (Operator::Multiply, _, Some(factor)) => self.add_multiple(Term::ZERO, factor, left),
            (Operator::Divide, _, Some(1)) => left,
            (Operator::Divide, Some(a), Some(b)) if b != 0 => Term::constant(a.wrapping_div(b)),
            (Operator::Remainder, Some(a), Some(b)) if b != 0 => Term::constant(a.wrapping_rem(b)),
            (Operator::Positive, ..) => {
                let result = self.atom(Atom::Apply(operator, left, right));
                self.assume_not_negative(result.plus(-1));
                result
            }
            _ => self.atom(Atom::Apply(operator, left, right)),
        }
    }

    /// The loop index in `term` that was made last, of those that vary at `least` so much, with its weight and range.
    fn newest_index(&mut self, term: Term, least: Variation) -> Option<(Term, i64, Term, Term)> {
        if self.variation(term) < least {
            return None;
        }
        let (position, low, high) = self.find_index(self.parts(term), least)?;
        let (atom, weight) = self.parts(term)[position];
        Some((self.alone(atom), weight, low, high))
    }

    /// The position of that index in a sum, and its range.
    fn find_index(&self, sum: &[(u32, i64)], least: Variation) -> Option<(usize, Term, Term)> {
        sum.iter().enumerate().rev().find_map(|(position, part)| match self.atoms.row(part.0) {
            (&Atom::Index { low, high, .. }, nature, _) if nature.variation >= least => Some((position, low, high)),
            _ => None,
        })
    }

    /// The least value that `right - left` takes as its loop indices run.
    fn least_difference(&self, left: Term, right: Term) -> Draft {
        let mut draft = self.draft(right, -1, left);
        if self.variation(left).max(self.variation(right)) == Variation::None {
            return draft;
        }
        for _ in 0..MOST_SUBSTITUTIONS {
            let Some((position, low, high)) = self.find_index(&draft.sum, Variation::Sampled) else { break };
            let (_, weight) = draft.sum.remove(position);
            self.add_to_draft(&mut draft, weight, if weight > 0 { low } else { high });
        }
        draft
    }

    /// The first and last value of a term that runs through consecutive values with one index of at least `variation`.
    pub(in crate::check) fn consecutive_values(&mut self, term: Term, variation: Variation) -> Option<(Term, Term)> {
        let (index, weight @ (1 | -1), low, high) = self.newest_index(term, variation)? else { return None };
        let rest = self.add_multiple(term, -weight, index);
        let ends = [low, high].map(|end| self.add_multiple(rest, weight, end));
        let is_fixed = ends.iter().all(|&end| self.variation(end) < variation);
        is_fixed.then_some(if weight > 0 { (ends[0], ends[1]) } else { (ends[1], ends[0]) })
    }

    /// What `term` depends on among the swept loops and the unknowns from the serial number `since` on.
    pub(in crate::check) fn dependence(&self, term: Term, since: u32) -> Dependence {
        let (mut dependence, mut pending, mut seen) = (Dependence::default(), vec![term], HashSet::default());
        while let Some(term) = pending.pop() {
            for &(atom, _) in self.parts(term).iter().filter(|part| seen.insert(part.0)) {
                match self.atoms.row(atom) {
                    (Atom::Index { low, high, is_swept: true, serial }, ..) if *serial >= since => {
                        dependence.indices.push(*serial);
                        pending.extend([low, high]);
                    }
                    (Atom::Content { version, cell, .. }, ..) => {
                        dependence.is_opaque |= version.serial >= since;
                        pending.extend(cell);
                    }
                    (Atom::Apply(_, left, right), ..) => pending.extend([left, right]),
                    (Atom::Choice(_, cases), nature, _) => {
                        dependence.is_opaque |= nature.variation == Variation::Swept;
                        pending.extend(cases);
                    }
                    (Atom::Fresh(serial), ..) => dependence.is_opaque |= *serial >= since,
                    _ => {}
                }
            }
        }
        dependence
    }

    /// The factor that `unknown` has in `term`, and the rest of `term`.
    pub(in crate::check) fn take_apart(&mut self, term: Term, unknown: Term) -> (i64, Term) {
        let atom = self.parts(unknown).first().map(|part| part.0);
        let factor = self.parts(term).iter().find(|part| Some(part.0) == atom).map_or(0, |part| part.1);
        (factor, self.add_multiple(term, factor.wrapping_neg(), unknown))
    }

    /// The operation that `term` is the result of, but for a constant.
    pub(in crate::check) fn as_application(&self, term: Term) -> Option<(Operator, Term, Term)> {
        let [(atom, _)] = self.parts(term)[..] else { return None };
        if let Atom::Apply(operator, left, right) = *self.atoms.row(atom).0 {
            Some((operator, left, right))
        } else {
            None
        }
    }

    /// The first and last value of a term that runs through consecutive values with the only index from `since` on.
    pub(in crate::check) fn ends_over_newest_index(&mut self, term: Term, since: u32) -> Option<(Term, Term)> {
        let (index, weight @ (1 | -1), low, high) = self.newest_index(term, Variation::Swept)? else { return None };
        let rest = self.add_multiple(term, -weight, index);
        let [low, high] = [low, high].map(|end| self.add_multiple(rest, weight, end));
        let is_fixed = [low, high].iter().all(|&end| self.dependence(end, since).is_constant());
        is_fixed.then_some(if weight > 0 { (low, high) } else { (high, low) })
    }

    /// Takes for granted from now on that `term >= 0`.
    pub(in crate::check) fn assume_not_negative(&mut self, term: Term) {
        if term.sum != 0 {
            let least = self.least.entry(self.parts(term).clone()).or_insert(i64::MIN);
            *least = term.offset.saturating_neg().max(*least);
        }
    }

    /// Whether `left <= right` is certain.
    pub(in crate::check) fn at_most(&self, left: Term, right: Term) -> bool {
        if left.sum == right.sum {
            return left.offset <= right.offset;
        }
        let Draft { sum, offset } = self.least_difference(left, right);
        let least = if sum.is_empty() { Some(&0) } else { self.least.get(&sum[..]) };
        least.is_some_and(|least| least.saturating_add(offset) >= 0)
    }

    /// Whether `left < right` is certain.
    pub(in crate::check) fn less(&self, left: Term, right: Term) -> bool {
        self.at_most(left.plus(1), right)
    }

    /// Whether `left <= right` holds once the unknowns, which are mostly sizes, are large.
    pub(in crate::check) fn at_most_when_large(&self, left: Term, right: Term) -> bool {
        let grows = |sum: &[(u32, i64)]| !sum.is_empty() && sum.iter().all(|part| part.1 > 0);
        self.at_most(left, right) || grows(&self.least_difference(left, right).sum)
    }

    pub(in crate::check) fn differ(&self, left: Term, right: Term) -> bool {
        left != right && (self.less(left, right) || self.less(right, left))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknowns_cancel() {
        let mut terms = Terms::new();
        let (n, m) = (terms.fresh(Nature::default()), terms.fresh(Nature::default()));
        let sum = terms.add(n.plus(3), m);
        assert_eq!(terms.subtract(sum, m), n.plus(3));
        assert!(terms.less(n, n.plus(1)));
        assert!(!terms.less(n, m) && !terms.less(m, n));
    }

    #[test]
    fn comparisons_leave_nothing_in_the_table() {
        let mut terms = Terms::new();
        let (n, m) = (terms.fresh(Nature::default()), terms.fresh(Nature::default()));
        let room = terms.subtract(m, n);
        terms.assume_not_negative(room.plus(-2));
        let before = terms.sums.0.len();
        assert!(terms.less(n.plus(1), m) && !terms.less(n.plus(2), m) && !terms.at_most(m, n));
        assert_eq!(terms.sums.0.len(), before);
    }

    #[test]
    fn an_index_lies_within_its_range() {
        let mut terms = Terms::new();
        let n = terms.fresh(Nature::default());
        let index = terms.atom(Atom::Index { low: Term::constant(2), high: n.plus(-1), is_swept: true, serial: 0 });
        assert!(terms.differ(index, Term::constant(1)) && terms.differ(index, n));
        assert!(!terms.differ(index, Term::constant(5)));
        let mirrored = terms.subtract(n, index);
        assert_eq!(terms.consecutive_values(mirrored, Variation::Swept), Some((Term::constant(1), n.plus(-2))));
    }
}
