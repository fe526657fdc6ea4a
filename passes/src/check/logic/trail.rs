//! What the branches that were taken say about the paths of a state.
//!
//! The guards in a state only tell its own paths apart. What all of them have in common is its trail.

use foldhash::HashMap;

use super::guard::{Guard, MOST_REMEMBERED, Subject};
use super::term::Trust;
use super::{Logic, Premise};

/// How many of the latest conditions about one subject, and about one guard, are consulted.
const MOST_PER_SUBJECT: usize = 4;
const MOST_CONSULTED: usize = 32;
const MOST_COMPOUND: usize = 4;

/// A list of conditions. Trails share their beginnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::check) struct Trail(u32);

#[derive(Clone, Copy)]
pub(super) struct Step {
    parent: Trail,
    depth: u32,
    pub condition: Guard,
    /// The branch that it comes from, unless it sums up several.
    pub premise: Option<Premise>,
    /// The latest step up to here that depends on something lost.
    last_lost: Trail,
}

pub(super) struct Trails {
    steps: Vec<Step>,
    current: Trail,
    /// The steps of the current trail that test each subject.
    about: HashMap<Subject, Vec<Trail>>,
    settled: HashMap<(Trail, Guard), Guard>,
}

impl Trails {
    pub(super) fn new() -> Self {
        let (start, condition) = (Trail::default(), Guard::ALWAYS);
        let steps = vec![Step { parent: start, depth: 0, condition, premise: None, last_lost: start }];
        Self { steps, current: start, about: HashMap::default(), settled: HashMap::default() }
    }

    fn step(&self, trail: Trail) -> Step {
        self.steps[trail.0 as usize]
    }

    /// The steps of the current trail, the latest first.
    pub(super) fn latest(&self) -> impl Iterator<Item = Step> {
        let steps = std::iter::successors(Some(self.step(self.current)), |step| Some(self.step(step.parent)));
        steps.take_while(|step| step.depth > 0)
    }

    /// The common beginning of two trails, and the further steps of each, the latest first.
    fn parting(&self, mut ends: [Trail; 2]) -> (Trail, [Vec<Trail>; 2]) {
        let mut rests = [Vec::new(), Vec::new()];
        while ends[0] != ends[1] {
            let longer = usize::from(self.step(ends[1]).depth > self.step(ends[0]).depth);
            rests[longer].push(ends[longer]);
            ends[longer] = self.step(ends[longer]).parent;
        }
        (ends[0], rests)
    }
}

impl Logic {
    /// Makes `trail` the one that [`Self::settle`] goes by.
    pub(in crate::check) fn follow(&mut self, trail: Trail) {
        if trail == self.trails.current {
            return;
        }
        let (_, [left, entered]) = self.trails.parting([self.trails.current, trail]);
        for step in left {
            for subject in &*self.guards.support(self.trails.step(step).condition) {
                self.trails.about.entry(*subject).or_default().pop();
            }
        }
        for step in entered.into_iter().rev() {
            for subject in &*self.guards.support(self.trails.step(step).condition) {
                self.trails.about.entry(*subject).or_default().push(step);
            }
        }
        self.trails.current = trail;
    }

    pub(in crate::check) fn extend(&mut self, parent: Trail, condition: Guard, premise: Option<Premise>) -> Trail {
        if condition == Guard::ALWAYS {
            return parent;
        }
        let (before, trail) = (self.trails.step(parent), self.next_trail());
        let last_lost = if self.guards.nature(condition).trust == Trust::Lost { trail } else { before.last_lost };
        self.trails.steps.push(Step { parent, depth: before.depth + 1, condition, premise, last_lost });
        trail
    }

    /// A mark for [`Self::is_lost_since`].
    pub(in crate::check) fn next_trail(&self) -> Trail {
        Trail(self.trails.steps.len() as u32)
    }

    /// Whether the current trail has come to depend on something lost since `mark`.
    pub(in crate::check) fn is_lost_since(&self, mark: Trail) -> bool {
        self.trails.step(self.trails.current).last_lost >= mark
    }

    /// `guard`, with what the current trail decides taken out.
    pub(in crate::check) fn settle(&mut self, guard: Guard) -> Guard {
        if guard.is_decided() || self.trails.current == Trail::default() {
            return guard;
        } else if let Some(&settled) = self.trails.settled.get(&(self.trails.current, guard)) {
            return settled;
        }
        // Conditions on one subject come first, also those that only bear on the other conditions.
        let mut consulted = Vec::new();
        self.consult(guard, usize::MAX, &mut consulted);
        let compound: Vec<_> =
            consulted.extract_if(.., |&mut it| self.guards.support(it).len() > 1).take(MOST_COMPOUND).collect();
        compound.iter().for_each(|&condition| self.consult(condition, 1, &mut consulted));
        let mut known = Guard::ALWAYS;
        consulted.retain(|&condition| self.guards.support(condition).len() == 1);
        consulted.sort_by_cached_key(|&condition| self.guards.support(condition)[0]);
        for condition in consulted {
            known = self.guards.try_choose(condition, known, Guard::NEVER).unwrap_or(known);
        }
        let mut settled = self.guards.restrict(guard, known);
        for condition in compound {
            if !settled.is_decided() {
                let condition = self.guards.restrict(condition, known);
                settled = self.guards.restrict(settled, condition);
            }
        }
        if self.trails.settled.len() > MOST_REMEMBERED {
            self.trails.settled.clear();
        }
        self.trails.settled.insert((self.trails.current, guard), settled);
        settled
    }

    /// Adds the latest conditions on the subjects of `guard` that have at most `widest` subjects.
    fn consult(&mut self, guard: Guard, widest: usize, consulted: &mut Vec<Guard>) {
        for subject in self.guards.support(guard).iter().filter_map(|subject| self.trails.about.get(subject)) {
            for condition in subject.iter().rev().take(MOST_PER_SUBJECT).map(|&step| self.trails.step(step).condition) {
                if consulted.len() < MOST_CONSULTED
                    && !consulted.contains(&condition)
                    && self.guards.support(condition).len() <= widest
                {
                    consulted.push(condition);
                }
            }
        }
    }

    /// Whether one of two trails has more to say than the branch at which they part, which their meeting may not keep.
    pub(in crate::check) fn is_more_than_a_branch(&self, trails: [Trail; 2]) -> bool {
        self.trails.step(trails[0]).parent != self.trails.step(trails[1]).parent
    }

    /// The trail of two states together, and a guard that holds on the paths of the first and on none of the second.
    pub(in crate::check) fn meet(&mut self, trails: [Trail; 2]) -> (Trail, Guard) {
        let (common, rests) = self.trails.parting(trails);
        self.follow(common);
        let firsts = [0, 1].map(|side| rests[side].last().map_or(Guard::ALWAYS, |&it| self.trails.step(it).condition));
        let wholes = rests.map(|rest| {
            // Leaving a condition out only says less about the paths.
            rest.iter().rev().take(MOST_CONSULTED).fold(Guard::ALWAYS, |all, &step| {
                self.guards.try_choose(self.trails.step(step).condition, all, Guard::NEVER).unwrap_or(all)
            })
        });
        let is_first = [firsts, wholes].into_iter().find_map(|[ours, theirs]| {
            let both = self.guards.try_choose(ours, theirs, Guard::NEVER)?;
            let either = self.guards.try_choose(ours, Guard::ALWAYS, theirs)?;
            (!self.settle(both).is_possible()).then(|| self.guards.restrict(ours, either))
        });
        let either = [wholes, firsts].into_iter().find_map(|[a, b]| self.guards.try_choose(a, Guard::ALWAYS, b));
        let either = self.settle(either.unwrap_or(Guard::ALWAYS));
        (self.extend(common, either, None), is_first.unwrap_or_else(|| self.lost()))
    }
}
