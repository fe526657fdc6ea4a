//! Whether some run can take a path that a guard has, and which conditions lead there.
//!
//! Guards take their subjects to be unrelated. That is believable of a few separate inputs, and not of values that the
//! program computed from each other, or that the analysis lost track of.

use foldhash::HashSet;

use super::guard::{Guard, Subject};
use super::term::Trust;
use super::{Logic, Premise, Supposition};

/// The most inputs that must have particular values for a fault that the program guards against.
const MOST_SUBJECTS: usize = 2;
/// How many of the latest branches are the surroundings of an event.
const NEARBY: usize = 6;
/// How many of the tests of one subject, and how many premises of one fault, are kept.
const MOST_PREMISES: usize = 4;

/// The paths on which an event has a fault.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::check) struct Risk {
    pub sure: Guard,
    /// Those where it is at least likely, and the program has done nothing about it on any path.
    pub unopposed: Guard,
}

impl Risk {
    /// A fault that other paths avoid.
    pub(in crate::check) fn opposed(sure: Guard) -> Self {
        Self { sure, unopposed: Guard::NEVER }
    }

    pub(in crate::check) fn is_possible(self) -> bool {
        self.sure.is_possible() || self.unopposed.is_possible()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) enum Certainty {
    Impossible,
    /// It hangs on conditions that may never hold together.
    Undecided,
    Possible(Vec<Premise>),
    Certain,
}

impl Logic {
    /// Notes that the program branches on `condition`, so that a fault that depends on it can point there.
    pub(in crate::check) fn note_test(&mut self, condition: Guard, premise: Premise) {
        for subject in &*self.guards.support(condition) {
            let tests = self.tests.entry(*subject).or_default();
            tests.retain(|test| test.1 != premise);
            if tests.len() == MOST_PREMISES {
                tests.remove(1);
            }
            tests.push((condition, premise));
        }
    }

    /// How `risk` stands on the current trail, for an event that only happens `within` some paths.
    pub(in crate::check) fn assess(&mut self, risk: Risk, within: Guard) -> Certainty {
        let within = self.settle(within);
        let [sure, unopposed] = [risk.sure, risk.unopposed].map(|guard| {
            let both = self.and(guard, within);
            let both = self.settle(both);
            self.guards.restrict(both, within)
        });
        if sure == Guard::ALWAYS {
            return Certainty::Certain;
        } else if unopposed.is_possible() {
            let way = self.guards.shortest_way(unopposed);
            return Certainty::Possible(self.premises(way));
        } else if !sure.is_possible() {
            return Certainty::Impossible;
        }
        let regardless = self.guards.quantify(sure, false, |nature| nature.trust == Trust::Lost);
        match self.guards.shortest_way(regardless) {
            way if way.is_possible() && self.is_believable(way) => Certainty::Possible(self.premises(way)),
            _ => Certainty::Undecided,
        }
    }

    fn is_believable(&mut self, way: Guard) -> bool {
        let chosen = self.guards.support(way);
        let nearby: Vec<_> = self.trails.latest().take(NEARBY).map(|step| step.condition).collect();
        let mut others: HashSet<_> = chosen.iter().copied().collect();
        nearby.into_iter().for_each(|condition| others.extend(&*self.guards.support(condition)));
        let are_unrelated = |a: Subject, b: Subject| {
            let trusts = [a, b].map(|subject| self.guards.nature_of(subject).trust);
            let roots =
                [a, b].map(|it| self.subject_terms.get(&it).map(|&term| self.terms.roots(term)).unwrap_or_default());
            trusts.contains(&Trust::Input) && roots[0].is_disjoint(&roots[1])
        };
        chosen.len() <= MOST_SUBJECTS
            && chosen.iter().all(|&subject| others.iter().all(|&it| it == subject || are_unrelated(subject, it)))
    }

    fn premises(&mut self, way: Guard) -> Vec<Premise> {
        let mut premises = Vec::new();
        for subject in self.guards.support(way).iter().rev() {
            for (condition, premise) in self.tests.get(subject).cloned().unwrap_or_default() {
                let outcome = self.guards.restrict(condition, way);
                let premise = match self.settle(outcome) {
                    Guard::ALWAYS => premise,
                    Guard::NEVER => premise.denied(),
                    _ => Premise { supposition: Supposition::Matters, ..premise },
                };
                if !premises.contains(&premise) {
                    premises.push(premise);
                    if premise.supposition != Supposition::Matters {
                        break;
                    }
                }
            }
        }
        premises.truncate(MOST_PREMISES);
        premises
    }

    /// The latest branches of the current trail, in their order, but for those that only avoid the end of the program.
    pub(in crate::check) fn surroundings(&self) -> Vec<Premise> {
        let premises = self.trails.latest().take(NEARBY).filter_map(|step| step.premise);
        let mut premises: Vec<_> =
            premises.filter(|it| !self.fatal.contains(&it.denied())).take(MOST_PREMISES - 1).collect();
        premises.reverse();
        premises
    }

    /// Notes that the program stops on the current trail.
    pub(in crate::check) fn note_stop(&mut self) {
        let last = self.trails.latest().next();
        self.fatal.extend(last.and_then(|step| step.premise));
    }

    pub(in crate::check) fn note_existence(&mut self, guard: Guard) {
        let settled = self.settle(guard);
        self.existences.insert(settled);
    }

    /// Whether one of the latest branches depends on more than the program's input, and on what is allocated.
    pub(in crate::check) fn is_in_obscure_branch(&self) -> bool {
        let is_choice = |premise: Premise| !self.fatal.contains(&premise.denied());
        let mut nearby = self.trails.latest().take(NEARBY).filter(|step| step.premise.is_some_and(is_choice));
        nearby.any(|step| {
            self.guards.nature(step.condition).trust != Trust::Input && !self.existences.contains(&step.condition)
        })
    }
}
