//! Sets of paths, as decision diagrams over tests of the form `unknown <= constant`. Equal sets are equal guards.
//!
//! Every operation takes bounded time. A result that would be larger is a new unknown that is [lost](Trust::Lost).

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::term::{Nature, Trust};

/// The most tests on one way through a guard.
const TALLEST: u16 = 160;
/// The most nodes that one operation visits.
const MOST_STEPS: u32 = 1000;
/// The most results that are kept for later operations.
pub(super) const MOST_REMEMBERED: usize = 1 << 20;

/// The paths on which something holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) struct Guard(u32);

impl Guard {
    pub(in crate::check) const NEVER: Self = Self(0);
    pub(in crate::check) const ALWAYS: Self = Self(1);

    pub(in crate::check) fn is_decided(self) -> bool {
        self.0 < 2
    }

    pub(in crate::check) fn is_possible(self) -> bool {
        self != Self::NEVER
    }
}

/// An unknown integer that guards test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Subject(pub u32);

/// `subject <= bound`. Tests are ordered by this: newer subjects first, so that a path grows at the top of its guard.
type Test = (Reverse<Subject>, i64);

#[derive(Clone, Copy)]
struct Node {
    test: Test,
    /// Where the test holds. This does not test the subject again.
    low: Guard,
    high: Guard,
    height: u16,
    nature: Nature,
}

pub(super) struct Guards {
    nodes: Vec<Node>,
    ids: HashMap<(Test, Guard, Guard), Guard>,
    subjects: Vec<Nature>,
    choices: HashMap<[Guard; 3], Guard>,
    restrictions: HashMap<[Guard; 2], Guard>,
    supports: HashMap<Guard, Rc<[Subject]>>,
    steps_left: u32,
    /// The nodes that operations have visited.
    pub work: usize,
}

impl Guards {
    pub(super) fn new() -> Self {
        let (test, nature) = ((Reverse(Subject(0)), i64::MAX), Nature::default());
        let end = |it| Node { test, low: it, high: it, height: 0, nature };
        let (ids, choices, restrictions, supports) = Default::default();
        let nodes = vec![end(Guard::NEVER), end(Guard::ALWAYS)];
        Self { nodes, ids, subjects: vec![nature], choices, restrictions, supports, steps_left: 0, work: 0 }
    }

    pub(super) fn subject(&mut self, nature: Nature) -> Subject {
        self.subjects.push(nature);
        Subject(self.subjects.len() as u32 - 1)
    }

    pub(super) fn nature_of(&self, subject: Subject) -> Nature {
        self.subjects[subject.0 as usize]
    }

    fn node(&self, guard: Guard) -> Node {
        self.nodes[guard.0 as usize]
    }

    /// The worst of the natures of its subjects.
    pub(super) fn nature(&self, guard: Guard) -> Nature {
        self.node(guard).nature
    }

    pub(super) fn at_most(&mut self, subject: Subject, bound: i64) -> Guard {
        self.make((Reverse(subject), bound), Guard::ALWAYS, Guard::NEVER).expect("one test is not too many")
    }

    /// A condition that nothing relates to any other.
    pub(super) fn fresh(&mut self, nature: Nature) -> Guard {
        let subject = self.subject(nature);
        self.at_most(subject, 0)
    }

    fn begin(&mut self) {
        self.steps_left = MOST_STEPS;
        if self.choices.len() + self.restrictions.len() > MOST_REMEMBERED {
            self.choices.clear();
            self.restrictions.clear();
        }
    }

    fn step(&mut self) -> Option<()> {
        (self.steps_left, self.work) = (self.steps_left.checked_sub(1)?, self.work + 1);
        Some(())
    }

    fn make(&mut self, test: Test, low: Guard, high: Guard) -> Option<Guard> {
        let [below, above] = [self.node(low), self.node(high)];
        if low == high || above.test.0 == test.0 && above.low == low {
            return Some(high);
        }
        let height = Some(below.height.max(above.height) + 1).filter(|&height| height <= TALLEST)?;
        let nature = self.nature_of(test.0.0).with(below.nature).with(above.nature);
        Some(*self.ids.entry((test, low, high)).or_insert_with(|| {
            self.nodes.push(Node { test, low, high, height, nature });
            Guard(self.nodes.len() as u32 - 1)
        }))
    }

    /// `guard` where `test` holds and where it does not. No test of `guard` comes before it.
    fn sides(&self, guard: Guard, test: Test) -> [Guard; 2] {
        match self.node(guard) {
            node if node.test == test => [node.low, node.high],
            node if node.test.0 == test.0 => [node.low, guard],
            _ => [guard, guard],
        }
    }

    /// The paths of `then` that `condition` has, and those of `otherwise` that it does not, unless that is too large.
    pub(super) fn try_choose(&mut self, condition: Guard, then: Guard, otherwise: Guard) -> Option<Guard> {
        self.begin();
        self.combine([condition, then, otherwise])
    }

    pub(super) fn choose(&mut self, condition: Guard, then: Guard, otherwise: Guard) -> Guard {
        self.try_choose(condition, then, otherwise).unwrap_or_else(|| {
            let nature = self.nature(condition).with(self.nature(then)).with(self.nature(otherwise));
            let lost = self.fresh(Nature { trust: Trust::Lost, ..nature });
            self.choices.insert([condition, then, otherwise], lost);
            lost
        })
    }

    fn combine(&mut self, operands: [Guard; 3]) -> Option<Guard> {
        match operands {
            [Guard::ALWAYS, it, _] | [Guard::NEVER, _, it] | [it, Guard::ALWAYS, Guard::NEVER] => return Some(it),
            [_, then, otherwise] if then == otherwise => return Some(then),
            [it, then, otherwise] if it == then => return self.combine([it, Guard::ALWAYS, otherwise]),
            [it, then, otherwise] if it == otherwise => return self.combine([it, then, Guard::NEVER]),
            _ => {}
        }
        if let Some(&known) = self.choices.get(&operands) {
            return Some(known);
        }
        self.step()?;
        let [a, b, c] = operands;
        let test = self.node(a).test.min(self.node(b).test).min(self.node(c).test);
        let [a, b, c] = [self.sides(a, test), self.sides(b, test), self.sides(c, test)];
        let (low, high) = (self.combine([a[0], b[0], c[0]])?, self.combine([a[1], b[1], c[1]])?);
        let result = self.make(test, low, high)?;
        self.choices.insert(operands, result);
        Some(result)
    }

    /// A guard that is the same as `guard` within `known`, and mostly simpler.
    pub(super) fn restrict(&mut self, guard: Guard, known: Guard) -> Guard {
        self.begin();
        self.simplify(guard, known).unwrap_or(guard)
    }

    fn simplify(&mut self, guard: Guard, known: Guard) -> Option<Guard> {
        if guard.is_decided() || known.is_decided() {
            return Some(guard);
        } else if guard == known {
            return Some(Guard::ALWAYS);
        } else if let Some(&result) = self.restrictions.get(&[guard, known]) {
            return Some(result);
        }
        self.step()?;
        let test = self.node(guard).test.min(self.node(known).test);
        let result = match (self.sides(guard, test), self.sides(known, test)) {
            ([_, side], [Guard::NEVER, known]) | ([side, _], [known, Guard::NEVER]) => self.simplify(side, known)?,
            ([low, high], [below, above]) if low == high => {
                let either = self.combine([below, Guard::ALWAYS, above])?;
                self.simplify(guard, either)?
            }
            ([low, high], [below, above]) => {
                let (low, high) = (self.simplify(low, below)?, self.simplify(high, above)?);
                self.make(test, low, high)?
            }
        };
        self.restrictions.insert([guard, known], result);
        Some(result)
    }

    /// The paths on which `guard` holds for some values of the subjects that `is_free` picks, or else for all. If it
    /// picks a nature, it must pick the worse ones too.
    pub(super) fn quantify(&mut self, guard: Guard, for_some: bool, is_free: fn(Nature) -> bool) -> Guard {
        self.begin();
        let result = self.eliminate(guard, for_some, is_free, &mut HashMap::default());
        result.unwrap_or(Guard(for_some.into()))
    }

    fn eliminate(
        &mut self,
        guard: Guard,
        for_some: bool,
        is_free: fn(Nature) -> bool,
        done: &mut HashMap<Guard, Guard>,
    ) -> Option<Guard> {
        let node = self.node(guard);
        if !is_free(node.nature) {
            return Some(guard);
        } else if let Some(&result) = done.get(&guard) {
            return Some(result);
        }
        self.step()?;
        let low = self.eliminate(node.low, for_some, is_free, done)?;
        let high = self.eliminate(node.high, for_some, is_free, done)?;
        let result = match is_free(self.nature_of(node.test.0.0)) {
            true => self.combine(if for_some { [low, Guard::ALWAYS, high] } else { [low, high, Guard::NEVER] })?,
            false => self.make(node.test, low, high)?,
        };
        done.insert(guard, result);
        Some(result)
    }

    /// The subjects that `guard` tests, the newest first.
    pub(super) fn support(&mut self, guard: Guard) -> Rc<[Subject]> {
        if let Some(known) = self.supports.get(&guard) {
            return known.clone();
        }
        let (mut subjects, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![guard]);
        while let Some(guard) = pending.pop() {
            if !guard.is_decided() && seen.insert(guard) {
                let node = self.node(guard);
                subjects.push(node.test.0);
                pending.extend([node.low, node.high]);
            }
        }
        subjects.sort_unstable();
        subjects.dedup();
        self.supports.entry(guard).or_insert(subjects.iter().map(|it| it.0).collect()).clone()
    }

    /// One way through `guard`, which must be possible, that tests as few subjects as any.
    pub(super) fn shortest_way(&mut self, guard: Guard) -> Guard {
        if guard.is_decided() {
            return guard;
        }
        let (mut lengths, mut way, mut at) = (HashMap::default(), Vec::new(), guard);
        while !at.is_decided() {
            let [low, high] = self.way_lengths(at, &mut lengths);
            let node = self.node(at);
            way.push((node.test, low <= high));
            at = if low <= high { node.low } else { node.high };
        }
        way.into_iter().rev().fold(Guard::ALWAYS, |rest, (test, holds)| {
            let sides = if holds { [rest, Guard::NEVER] } else { [Guard::NEVER, rest] };
            self.make(test, sides[0], sides[1]).unwrap_or(rest)
        })
    }

    /// The number of subjects on the shortest way through each side of `guard`.
    fn way_lengths(&self, guard: Guard, known: &mut HashMap<Guard, [u32; 2]>) -> [u32; 2] {
        if guard.is_decided() {
            return [if guard == Guard::ALWAYS { 0 } else { u32::MAX }; 2];
        } else if let Some(&lengths) = known.get(&guard) {
            return lengths;
        }
        let node = self.node(guard);
        let lengths = [node.low, node.high].map(|side| {
            let [low, high] = self.way_lengths(side, known);
            low.min(high).saturating_add(u32::from(self.node(side).test.0 != node.test.0))
        });
        known.insert(guard, lengths);
        lengths
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// A bit for each pair of values of two subjects, from 0 to 3.
    fn table(guards: &Guards, guard: Guard) -> u16 {
        let holds = |bit: &i64| {
            let mut at = guard;
            while !at.is_decided() {
                let Node { test: (Reverse(subject), bound), low, high, .. } = guards.node(at);
                at = if [bit % 4, bit / 4][subject.0 as usize - 1] <= bound { low } else { high };
            }
            at == Guard::ALWAYS
        };
        (0..16).filter(holds).map(|bit| 1 << bit).sum()
    }

    proptest! {
        #[test]
        fn guards_are_sets_with_one_name_each(choices in vec(any::<[usize; 3]>(), 1..24)) {
            let mut guards = Guards::new();
            let subjects = [(); 2].map(|()| guards.subject(Nature::default()));
            let mut made = vec![Guard::NEVER, Guard::ALWAYS];
            made.extend((0..6).map(|n| guards.at_most(subjects[n % 2], n as i64 / 2)));
            for picks in choices {
                let [a, b, c] = picks.map(|pick| made[pick % made.len()]);
                let (chosen, restricted, way) = (guards.choose(a, b, c), guards.restrict(b, a), guards.shortest_way(b));
                let [a, b, c, result, restricted, way] = [a, b, c, chosen, restricted, way].map(|it| table(&guards, it));
                prop_assert_eq!(result, a & b | !a & c);
                prop_assert_eq!(restricted & a, b & a);
                prop_assert!(way & !b == 0 && (way == 0) == (b == 0));
                prop_assert!(made.iter().all(|&old| (old == chosen) == (table(&guards, old) == result)));
                made.push(chosen);
            }
        }
    }

    #[test]
    fn what_grows_too_large_is_lost() {
        let mut guards = Guards::new();
        let all = (0..=TALLEST).fold(Guard::ALWAYS, |all, _| {
            assert_eq!(guards.nature(all).trust, Trust::Input);
            let next = guards.fresh(Nature::default());
            guards.choose(next, all, Guard::NEVER)
        });
        assert_eq!((guards.nature(all).trust, guards.support(all).len()), (Trust::Lost, 1));
    }
}
