//! Which bytes of an object are out of date, and which asynchronous work on them is unfinished.
//!
//! Both lists remember when something last took from them, on any path. An entry that is older has met the program's own
//! attempt to deal with it, and it takes more to believe that the attempt fails.

use smallvec::SmallVec;

use super::region::Region;
use super::storage::join_facts;
use crate::check::logic::{Guard, Logic, Risk, Term, Variation};
use crate::check::program::Site;

/// Each list keeps this many entries, and drops the oldest. That only loses findings.
const LONGEST_LIST: usize = 32;

/// Why some bytes do not hold the value that the program last gave them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) enum Flaw {
    NeverFilled,
    WrittenOnHost,
    WrittenOnDevice,
    /// The same with zeros, as programs put in new memory. An upload may replace those.
    ZeroedOnDevice,
    /// A compute construct assigned a copy of its own.
    WrittenPrivately,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) struct Defect {
    pub region: Region,
    pub when: Guard,
    pub flaw: Flaw,
    pub cause: Option<Site>,
    /// The transfer that brought the flawed bytes from the other copy.
    pub carried_by: Option<Site>,
    born: u32,
}

impl Defect {
    pub(in crate::check) fn new(
        logic: &mut Logic,
        region: Region,
        when: Guard,
        flaw: Flaw,
        cause: Option<Site>,
    ) -> Self {
        Self { region, when, flaw, cause, carried_by: None, born: logic.terms.serial() }
    }
}

/// The parts of one copy that are flawed.
#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Defects {
    pub(super) list: Vec<Defect>,
    mended: u32,
}

impl Defects {
    pub(in crate::check) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn clear(&mut self) {
        // What was forgotten on one path may have been mended there.
        self.mended = self.list.drain(..).map(|defect| defect.born + 1).fold(self.mended, u32::max);
    }

    pub(in crate::check) fn add(&mut self, logic: &mut Logic, defect: Defect) {
        for old in self.list.iter_mut().filter(|old| old.flaw == defect.flaw) {
            if old.region == defect.region && (old.born < self.mended) == (defect.born < self.mended) {
                return old.when = logic.or(old.when, defect.when);
            } else if old.when == Guard::ALWAYS
                && old.born >= self.mended
                && old.region.contains(&logic.terms, &defect.region)
            {
                return;
            }
        }
        if defect.when.is_possible() {
            push_bounded(&mut self.list, defect);
        }
    }

    /// Records that `region` was overwritten, in this iteration and in those like it.
    pub(in crate::check) fn mend(&mut self, logic: &mut Logic, region: &Region, when: Guard) {
        if self.list.is_empty() || !when.is_possible() {
            return;
        }
        let cut = region.widen(&mut logic.terms, Variation::Sampled);
        let hit: Vec<_> = self.list.extract_if(.., |it| !it.region.is_disjoint(&logic.terms, &cut)).collect();
        if !hit.is_empty() {
            self.mended = logic.terms.serial();
        }
        for defect in hit {
            let [inside, outside] = logic.split(defect.when, when);
            for region in defect.region.without(&logic.terms, &cut) {
                self.add(logic, Defect { region, when: inside, ..defect });
            }
            self.add(logic, Defect { when: outside, ..defect });
        }
    }

    /// Records that the zeros on the device are not wanted in `region`.
    pub(in crate::check) fn drop_zeros(&mut self, logic: &mut Logic, region: &Region, when: Guard) {
        let list = self.list.extract_if(.., |defect| defect.flaw == Flaw::ZeroedOnDevice).collect();
        let mut zeros = Self { list, mended: self.mended };
        zeros.mend(logic, region, when);
        self.list.append(&mut zeros.list);
        self.mended = zeros.mended;
    }

    /// Overwrites `region` with the bytes of the copy that has the defects `source`.
    pub(in crate::check) fn receive(
        &mut self,
        logic: &mut Logic,
        source: &Self,
        region: &Region,
        when: Guard,
        transfer: Site,
    ) {
        self.mend(logic, region, when);
        for defect in &source.list {
            if let Some(region) = defect.region.intersection(&logic.terms, region) {
                let born = if defect.born < source.mended { 0 } else { logic.terms.serial() };
                let when = logic.split(defect.when, when)[0];
                self.mended = self.mended.max(1);
                self.add(logic, Defect { region, when, carried_by: Some(transfer), born, ..*defect });
            }
        }
    }

    pub(super) fn join(&mut self, logic: &mut Logic, is_ours: Guard, other: &Self) {
        self.mended = self.mended.max(other.mended);
        let is_opposed = |defect: &Defect| defect.born < self.mended;
        join_facts(
            logic,
            is_ours,
            &mut self.list,
            &other.list,
            |it| &mut it.when,
            |ours, theirs| {
                (ours.flaw, &ours.region, is_opposed(ours)) == (theirs.flaw, &theirs.region, is_opposed(theirs))
            },
        );
        self.list.drain(..self.list.len().saturating_sub(LONGEST_LIST));
    }

    /// The paths on which some of `region` may be flawed.
    pub(in crate::check) fn flawed(&self, logic: &mut Logic, region: &Region) -> Guard {
        let near: Vec<_> = self.list.iter().filter(|it| !it.region.is_disjoint(&logic.terms, region)).collect();
        logic.any(near.into_iter().map(|defect| defect.when))
    }

    /// The paths on which a read of `region` meets a defect, and the worst of those.
    pub(in crate::check) fn find(&self, logic: &mut Logic, region: &Region) -> Option<(Risk, &Defect)> {
        let (mut risk, mut met) = (Risk::default(), Vec::new());
        for defect in &self.list {
            let (is_sure, is_opposed) = (defect.region.overlaps(&logic.terms, region), defect.born < self.mended);
            if is_sure || !is_opposed && defect.region.may_well_overlap(&logic.terms, region) {
                let when = logic.settle(defect.when);
                add_risk(logic, &mut risk, when, is_sure, is_opposed);
                met.extend(
                    when.is_possible().then_some(((when != Guard::ALWAYS, !is_sure, is_opposed, defect.flaw), defect)),
                );
            }
        }
        met.into_iter().min_by_key(|it| it.0).map(|(_, defect)| (risk, defect))
    }
}

fn add_risk(logic: &mut Logic, risk: &mut Risk, when: Guard, is_sure: bool, is_opposed: bool) {
    if is_sure {
        risk.sure = logic.or(risk.sure, when);
    }
    if !is_opposed {
        risk.unopposed = logic.or(risk.unopposed, when);
    }
}

/// What an asynchronous operation does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Work {
    ReadsHost,
    WritesHost,
    ReadsDevice,
    WritesDevice,
}

/// An asynchronous operation that nothing has waited for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) struct Queued {
    pub work: Work,
    pub region: Region,
    pub when: Guard,
    /// Its own queue, then those that wait for it.
    pub queues: SmallVec<[Term; 2]>,
    pub site: Site,
    pub born: u32,
}

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Backlog {
    pub(super) list: Vec<Queued>,
    waited: u32,
}

impl Backlog {
    pub(in crate::check) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.waited = self.list.drain(..).map(|queued| queued.born + 1).fold(self.waited, u32::max);
    }

    fn are_alike(waited: u32, a: &Queued, b: &Queued) -> bool {
        (a.work, &a.region, &a.queues, a.born < waited) == (b.work, &b.region, &b.queues, b.born < waited)
    }

    pub(in crate::check) fn add(&mut self, logic: &mut Logic, queued: Queued) {
        match self.list.iter_mut().find(|old| Self::are_alike(self.waited, old, &queued)) {
            Some(old) => old.when = logic.or(old.when, queued.when),
            None => push_bounded(&mut self.list, queued),
        }
    }

    /// Makes the queue `waiter`, or else the host, wait for the queue `awaited`, or else for all.
    pub(in crate::check) fn wait(&mut self, logic: &mut Logic, awaited: Option<Term>, waiter: Option<Term>) {
        self.list.retain_mut(|queued| {
            let is_awaited = awaited.is_none_or(|it| !queued.queues.iter().all(|&own| logic.terms.differ(it, own)));
            if is_awaited {
                self.waited = logic.terms.serial();
                queued.queues.extend(waiter.filter(|waiter| !queued.queues.contains(waiter)));
            }
            !is_awaited || waiter.is_some()
        });
    }

    /// Drops the work on a device copy that is gone.
    pub(in crate::check) fn unmap(&mut self, logic: &mut Logic, region: &Region, when: Guard) {
        self.list.retain_mut(|queued| {
            if matches!(queued.work, Work::ReadsDevice | Work::WritesDevice)
                && !queued.region.is_disjoint(&logic.terms, region)
            {
                (queued.when, self.waited) = (logic.split(queued.when, when)[1], logic.terms.serial());
            }
            queued.when.is_possible()
        });
    }

    pub(super) fn join(&mut self, logic: &mut Logic, is_ours: Guard, other: &Self) {
        self.waited = self.waited.max(other.waited);
        join_facts(
            logic,
            is_ours,
            &mut self.list,
            &other.list,
            |it| &mut it.when,
            |a, b| Self::are_alike(self.waited, a, b),
        );
        self.list.drain(..self.list.len().saturating_sub(LONGEST_LIST));
    }

    /// The queued `works` on `region` that an operation on `queue`, or a synchronous one, does not come after.
    pub(in crate::check) fn find(
        &self,
        logic: &mut Logic,
        works: &[Work],
        region: &Region,
        queue: Option<Term>,
    ) -> Option<(Risk, &Queued)> {
        let (mut risk, mut met) = (Risk::default(), Vec::new());
        for queued in self.list.iter().filter(|queued| works.contains(&queued.work)) {
            let (is_sure, is_opposed) = (queued.region.overlaps(&logic.terms, region), queued.born < self.waited);
            // Programs give each queue its own part of an array, which subscripts often do not show.
            let is_likely = queue.is_none() && !is_opposed && queued.region.may_well_overlap(&logic.terms, region);
            if (is_sure || is_likely)
                && queue.is_none_or(|it| queued.queues.iter().all(|&own| logic.terms.differ(it, own)))
            {
                let when = logic.settle(queued.when);
                add_risk(logic, &mut risk, when, is_sure, is_opposed);
                met.extend(when.is_possible().then_some(((when != Guard::ALWAYS, !is_sure, is_opposed), queued)));
            }
        }
        met.into_iter().min_by_key(|it| it.0).map(|(_, queued)| (risk, queued))
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= LONGEST_LIST {
        list.remove(0);
    }
    list.push(item);
}
