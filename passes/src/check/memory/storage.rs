//! All that is known about one object, and the parts of it that paths name.

use smallvec::SmallVec;

use super::freshness::{Backlog, Defect, Defects, Flaw};
use super::mappings::{Attachment, Mapping};
use super::region::{Region, Selector};
use super::targets::Targets;
use super::values::Values;
use crate::check::logic::{Guard, Logic, Term, Version};
use crate::check::program::Site;

/// A variable or an allocation: memory that is one piece on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::check) struct ObjectId(pub u32);

/// A scalar or a descriptor within an object.
pub(in crate::check) type Cell = (ObjectId, Region);

/// A part of an object, as a path names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) struct Window {
    pub object: ObjectId,
    pub region: Region,
    /// Where the path names this.
    pub when: Guard,
    /// The spans of `region` that subscripts still apply to.
    pub free: SmallVec<[u8; 8]>,
    /// Whether the path sees the memory in another shape, so that subscripts say nothing about the position.
    pub is_reshaped: bool,
    /// Whether subscripts leave it open if the path names this.
    pub is_doubtful: bool,
    /// The descriptor that the path went through last.
    pub descriptor: Option<Box<Cell>>,
    /// Where the path, followed on the device, goes through a component that is not attached.
    pub unattached: Guard,
    /// The dynamic type, if something has shown it.
    pub record: Option<Term>,
}

impl Window {
    pub(in crate::check) fn whole(object: ObjectId, extents: impl IntoIterator<Item = Term>) -> Self {
        let region = Region(extents.into_iter().map(Selector::Whole).collect());
        Self {
            object,
            when: Guard::ALWAYS,
            free: (0..region.0.len() as u8).collect(),
            region,
            is_reshaped: false,
            is_doubtful: false,
            descriptor: None,
            unattached: Guard::NEVER,
            record: None,
        }
    }

    pub(in crate::check) fn cell(&self) -> Cell {
        (self.object, self.region.clone())
    }

    /// Narrows it to some of its elements, of which nothing says which.
    pub(in crate::check) fn blur(&mut self) {
        for span in self.free.drain(..) {
            self.region.0[span as usize] = self.region.0[span as usize].somewhere();
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Storage {
    pub values: Values,
    pub targets: Targets,
    /// Where there may be more mappings, holds and attachments than are listed.
    pub uncertain: Guard,
    pub mappings: Vec<Mapping>,
    pub attached: Vec<Attachment>,
    pub host: Defects,
    pub device: Defects,
    pub queued: Backlog,
    pub unmapped_at: Option<Site>,
}

impl Storage {
    pub(in crate::check) fn unknown(version: Version) -> Self {
        let mut storage = Self { values: Values::unknown(version), uncertain: Guard::ALWAYS, ..Self::default() };
        storage.targets.lose_unlisted(&Region::default(), version);
        storage
    }

    /// Whether the device has nothing to do with it.
    pub(in crate::check) fn is_plain(&self) -> bool {
        self.mappings.is_empty() && self.host.is_empty() && self.queued.is_empty()
    }

    /// Adds the device copy of `declare create`.
    pub(in crate::check) fn declare(&mut self, logic: &mut Logic, since: Option<Site>) {
        self.mappings.push(Mapping::permanent(since));
        let defect = Defect::new(logic, Region::default(), Guard::ALWAYS, Flaw::NeverFilled, since);
        self.device.add(logic, defect);
    }

    /// Gives up on which copy is newer.
    pub(in crate::check) fn forget_contents(&mut self) {
        self.host.clear();
        self.device.clear();
        self.queued.clear();
    }

    /// Takes what the current trail decides out of the guards, but for those of what `other` is sure to have too.
    pub(super) fn settle(&mut self, logic: &mut Logic, other: &Self) {
        let mut settle = |guard: &mut Guard| {
            *guard = logic.settle(*guard);
            guard.is_possible()
        };
        settle(&mut self.uncertain);
        for mapping in &mut self.mappings {
            settle(&mut mapping.permanent);
            mapping.holds.retain_mut(|hold| settle(&mut hold.when));
        }
        if self.attached != other.attached {
            self.attached.retain_mut(|attachment| settle(&mut attachment.when));
        }
        self.host.list.retain_mut(|defect| settle(&mut defect.when));
        self.device.list.retain_mut(|defect| settle(&mut defect.when));
        self.queued.list.retain_mut(|queued| settle(&mut queued.when));
        self.targets.settle(logic, &other.targets);
    }

    /// Makes this what is known where `is_ours` holds, and `other` elsewhere.
    pub(super) fn join(&mut self, logic: &mut Logic, object: ObjectId, is_ours: Guard, other: &Self) {
        self.values.join(logic, object, is_ours, &other.values);
        self.targets.join(logic, is_ours, &other.targets);
        self.join_mappings(logic, is_ours, other);
        self.host.join(logic, is_ours, &other.host);
        self.device.join(logic, is_ours, &other.device);
        self.queued.join(logic, is_ours, &other.queued);
    }
}

/// Makes `ours` the facts where `is_ours` holds, and `theirs` elsewhere. `absorbs` says whether one of ours can stand for
/// one of theirs too.
pub(super) fn join_facts<T: Clone>(
    logic: &mut Logic,
    is_ours: Guard,
    ours: &mut Vec<T>,
    theirs: &[T],
    guard: impl Fn(&mut T) -> &mut Guard,
    absorbs: impl Fn(&mut T, &T) -> bool,
) {
    let mut unmatched: Vec<_> = theirs.iter().rev().cloned().collect();
    ours.retain_mut(|fact| {
        let twin = unmatched.iter().rposition(|other| absorbs(fact, other));
        let otherwise = twin.map_or(Guard::NEVER, |index| *guard(&mut unmatched.remove(index)));
        let when = guard(fact);
        *when = logic.choose_guard(is_ours, *when, otherwise);
        when.is_possible()
    });
    for mut fact in unmatched.into_iter().rev() {
        let when = guard(&mut fact);
        *when = logic.without(*when, is_ours);
        if when.is_possible() {
            ours.push(fact);
        }
    }
}
