//! An object's device copies, and the reference counts that keep them.

use smallvec::SmallVec;

use super::region::Region;
use super::storage::{Storage, join_facts};
use crate::check::logic::{Guard, Logic, Term};
use crate::check::program::Site;

/// One count of a mapping's structured or dynamic reference counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) struct Hold {
    pub site: Site,
    pub when: Guard,
    pub is_structured: bool,
    pub is_implicit: bool,
    /// The trip count of the loop around the entry, if only some of its iterations were followed.
    pub repeats: Option<Term>,
    /// The `return` that left the procedure of the entry.
    pub skipped_at: Option<Site>,
    /// An entry beside this one that was counted as closed, though the exit could as well belong to this one.
    pub rival: Option<Site>,
    /// Whether an exit has lowered the counter since.
    pub has_outlived_exit: bool,
}

/// A device copy of a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) struct Mapping {
    pub region: Region,
    pub holds: Vec<Hold>,
    /// Where `declare` keeps it for as long as the host memory lives.
    pub permanent: Guard,
    /// Whether a loop added an unknown number of holds.
    pub is_piled: bool,
    pub since: Option<Site>,
}

impl Mapping {
    pub(in crate::check) fn permanent(since: Option<Site>) -> Self {
        Self { region: Region::default(), holds: Vec::new(), permanent: Guard::ALWAYS, is_piled: false, since }
    }

    pub(in crate::check) fn dynamic_holds(&self) -> impl DoubleEndedIterator<Item = &Hold> {
        self.holds.iter().filter(|hold| !hold.is_structured && hold.when.is_possible())
    }

    /// The paths on which it exists.
    pub(in crate::check) fn held(&self, logic: &mut Logic) -> Guard {
        logic.any(self.holds.iter().map(|hold| hold.when).chain([self.permanent]))
    }

    /// Makes this the mapping where `is_ours` holds, and `other` elsewhere.
    fn join(&mut self, logic: &mut Logic, is_ours: Guard, other: Option<&Self>) {
        let (holds, permanent) = other.map_or((&[][..], Guard::NEVER), |it| (&it.holds, it.permanent));
        join_facts(
            logic,
            is_ours,
            &mut self.holds,
            holds,
            |hold| &mut hold.when,
            |ours, theirs| {
                let is_same = (ours.site, ours.repeats) == (theirs.site, theirs.repeats);
                if is_same {
                    (ours.skipped_at, ours.rival) =
                        (theirs.skipped_at.and(ours.skipped_at), ours.rival.or(theirs.rival));
                    ours.has_outlived_exit |= theirs.has_outlived_exit;
                }
                is_same
            },
        );
        self.permanent = logic.choose_guard(is_ours, self.permanent, permanent);
        self.is_piled |= other.is_some_and(|it| it.is_piled);
    }
}

/// One count of a descriptor's attachment counter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) struct Attachment {
    pub descriptor: Region,
    pub when: Guard,
}

/// The numbers are indices into [`Storage::mappings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Presence {
    Present(usize),
    Partial(usize),
    Absent,
    Unknown,
}

impl Storage {
    /// Divides the paths of `when` by how much of `region` is on the device.
    pub(in crate::check) fn presence(
        &self,
        logic: &mut Logic,
        region: &Region,
        when: Guard,
    ) -> SmallVec<[(Presence, Guard); 2]> {
        let (mut cases, mut rest) = (SmallVec::new(), logic.settle(when));
        let mut take = |logic: &mut Logic, presence, guard| {
            let [taken, left] = logic.split(rest, guard);
            cases.extend(taken.is_possible().then_some((presence, taken)));
            rest = left;
        };
        let mut others = SmallVec::<[_; 2]>::new();
        for (index, mapping) in self.mappings.iter().enumerate() {
            let held = mapping.held(logic);
            if mapping.region.contains(&logic.terms, region) {
                take(logic, Presence::Present(index), held);
            } else if !mapping.region.is_disjoint(&logic.terms, region) {
                others.push((index, &mapping.region, held));
            }
        }
        take(logic, Presence::Unknown, self.uncertain);
        for (index, mapped, held) in others {
            let is_partial = region.overlaps(&logic.terms, mapped) && region.exceeds(&logic.terms, mapped);
            take(logic, if is_partial { Presence::Partial(index) } else { Presence::Unknown }, held);
        }
        take(logic, Presence::Absent, Guard::ALWAYS);
        cases
    }

    /// The paths on which none of `region` is on the device.
    pub(in crate::check) fn absent(&self, logic: &mut Logic, region: &Region) -> Guard {
        let cases = self.presence(logic, region, Guard::ALWAYS);
        cases.into_iter().find(|case| case.0 == Presence::Absent).map_or(Guard::NEVER, |case| case.1)
    }

    /// The paths on which a mapping is likely to have a part of `region`, and where the first was made.
    pub(in crate::check) fn mapped(&self, logic: &mut Logic, region: &Region) -> (Guard, Option<Site>) {
        let (mut mapped, mut since) = (Guard::NEVER, None);
        for mapping in &self.mappings {
            if mapping.region.may_well_overlap(&logic.terms, region) {
                let held = mapping.held(logic);
                (mapped, since) = (logic.or(mapped, held), since.or(mapping.since));
            }
        }
        (logic.settle(mapped), since)
    }

    /// Gives up on all but what open constructs and `declare` guarantee, on the paths of `when`.
    pub(in crate::check) fn forget_mappings_when(&mut self, logic: &mut Logic, when: Guard) {
        self.uncertain = logic.or(self.uncertain, when);
        self.forget_contents();
        for hold in self.mappings.iter_mut().flat_map(|mapping| &mut mapping.holds).filter(|hold| !hold.is_structured) {
            hold.when = logic.without(hold.when, when);
        }
        self.drop_unheld();
    }

    pub(in crate::check) fn forget_mappings(&mut self, logic: &mut Logic) {
        self.forget_mappings_when(logic, Guard::ALWAYS);
    }

    pub(in crate::check) fn drop_unheld(&mut self) {
        self.mappings.retain_mut(|mapping| {
            mapping.holds.retain(|hold| hold.when.is_possible());
            mapping.permanent.is_possible() || !mapping.holds.is_empty()
        });
        self.attached.retain(|attachment| attachment.when.is_possible());
    }

    /// Detaches a descriptor once, or altogether.
    pub(in crate::check) fn detach(
        &mut self,
        logic: &mut Logic,
        descriptor: &Region,
        mut when: Guard,
        altogether: bool,
    ) {
        for attachment in self.attached.iter_mut().rev().filter(|it| it.descriptor == *descriptor) {
            let before = attachment.when;
            attachment.when = logic.split(before, when)[1];
            if !altogether {
                when = logic.without(when, before);
            }
        }
        self.attached.retain(|attachment| attachment.when.is_possible());
    }

    pub(super) fn join_mappings(&mut self, logic: &mut Logic, is_ours: Guard, other: &Self) {
        let mut theirs: Vec<_> = other.mappings.iter().collect();
        for mapping in &mut self.mappings {
            let twin = theirs.iter().position(|it| it.region == mapping.region).map(|index| theirs.remove(index));
            mapping.join(logic, is_ours, twin);
        }
        for mut mapping in theirs.into_iter().cloned() {
            let is_theirs = logic.not(is_ours);
            mapping.join(logic, is_theirs, None);
            self.mappings.push(mapping);
        }
        join_facts(
            logic,
            is_ours,
            &mut self.attached,
            &other.attached,
            |it| &mut it.when,
            |a, b| a.descriptor == b.descriptor,
        );
        self.uncertain = logic.choose_guard(is_ours, self.uncertain, other.uncertain);
        self.unmapped_at = self.unmapped_at.or(other.unmapped_at);
        self.drop_unheld();
    }
}
