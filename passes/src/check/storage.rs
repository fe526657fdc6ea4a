//! What is known about one object on one path: its values, its device copies, and which of its bytes are out of date.

use smallvec::SmallVec;

use super::program::Site;
use super::region::Region;
use super::term::{Term, Terms, Variation};

/// Lists of defects, queued work and values keep this many entries, and drop the oldest. That only loses findings.
const LONGEST_LIST: usize = 24;

/// A variable or an allocation: memory that is one piece on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ObjectId(pub u32);

/// A part of an object, as a path names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub object: ObjectId,
    pub region: Region,
    /// The spans of `region` that subscripts still apply to.
    pub free: SmallVec<[u8; 8]>,
    /// Whether the path sees the memory in another shape, so that subscripts say nothing about the position.
    pub is_reshaped: bool,
    /// Whether this is only one of the things that the path may name.
    pub is_doubtful: bool,
    /// The descriptor that the path went through last.
    pub descriptor: Option<Cell>,
    /// Whether the path, followed on the device, goes through a component that is not attached.
    pub is_unattached: bool,
}

/// A scalar or a descriptor within an object.
pub(super) type Cell = (ObjectId, Region);

/// What a descriptor refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Referent {
    Nothing,
    Memory {
        window: Box<Window>,
        lower_bounds: SmallVec<[Term; 2]>,
        is_owned: bool,
    },
    /// Something that is only known by this number.
    Unknown(u32),
}

impl Referent {
    pub(super) fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Memory { window, .. } => Some(window.object),
            Self::Nothing | Self::Unknown(_) => None,
        }
    }
}

/// One count of a mapping's structured or dynamic reference counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hold {
    pub site: Site,
    pub is_structured: bool,
    pub is_implicit: bool,
    /// The trip count of the loop around the entry, if only some of its iterations were followed.
    pub repeats: Option<Term>,
    /// The `return` that left the procedure of the entry.
    pub skipped_at: Option<Site>,
    /// An entry beside this one that was counted as closed, though the exit could as well belong to this one.
    pub rival: Option<Site>,
}

/// A device copy of a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mapping {
    pub region: Region,
    pub holds: SmallVec<[Hold; 2]>,
    /// Whether `declare` keeps it for as long as the host memory lives.
    pub is_permanent: bool,
    /// Whether a loop added an unknown number of holds.
    pub is_piled: bool,
    pub since: Option<Site>,
}

impl Mapping {
    pub(super) fn permanent(since: Option<Site>) -> Self {
        Self { region: Region::default(), holds: SmallVec::new(), is_permanent: true, is_piled: false, since }
    }

    pub(super) fn dynamic_holds(&self) -> impl DoubleEndedIterator<Item = &Hold> {
        self.holds.iter().filter(|hold| !hold.is_structured)
    }

    pub(super) fn is_held(&self) -> bool {
        self.is_permanent || !self.holds.is_empty()
    }
}

/// Why some bytes do not hold the value that the program last gave them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flaw {
    NeverFilled,
    WrittenOnHost,
    WrittenOnDevice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Defect {
    pub region: Region,
    pub flaw: Flaw,
    pub cause: Option<Site>,
    /// The transfer that brought the flawed bytes from the other copy.
    pub carried_by: Option<Site>,
}

/// The parts of one copy that are surely flawed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Defects(pub Vec<Defect>);

impl Defects {
    pub(super) fn add(&mut self, terms: &mut Terms, defect: Defect) {
        let is_known = |old: &Defect| {
            old.flaw == defect.flaw && (old.region == defect.region || old.region.contains(terms, &defect.region))
        };
        if !self.0.iter().any(is_known) {
            push_bounded(&mut self.0, defect);
        }
    }

    /// Records that `region` was overwritten, in this iteration and in those like it.
    pub(super) fn mend(&mut self, terms: &mut Terms, region: &Region) {
        if self.0.is_empty() {
            return;
        }
        let cut = region.widen(terms, Variation::Sampled);
        for defect in std::mem::take(&mut self.0) {
            for region in defect.region.without(terms, &cut) {
                self.add(terms, Defect { region, ..defect });
            }
        }
    }

    /// Overwrites `region` with the bytes of the copy that has the defects `source`.
    pub(super) fn receive(&mut self, terms: &mut Terms, source: &Self, region: &Region, transfer: Site) {
        self.mend(terms, region);
        for defect in &source.0 {
            if let Some(region) = defect.region.intersection(terms, region) {
                self.add(terms, Defect { region, carried_by: Some(transfer), ..*defect });
            }
        }
    }

    /// Keeps the parts that have the same flaw in `other`, whatever caused it there.
    fn join(&mut self, terms: &mut Terms, other: &Self) {
        if self == other {
            return;
        }
        for defect in std::mem::take(&mut self.0) {
            for theirs in other.0.iter().filter(|theirs| theirs.flaw == defect.flaw) {
                // Two writes to unknown elements need not be to the same ones, but each leaves some element stale.
                let same = (defect.region == theirs.region).then(|| defect.region.clone());
                if let Some(region) = same.or_else(|| defect.region.intersection(terms, &theirs.region)) {
                    self.add(terms, Defect { region, ..defect });
                }
            }
        }
    }

    /// The worst defect that a read of `region` meets.
    pub(super) fn find(&self, terms: &mut Terms, region: &Region) -> Option<&Defect> {
        self.0.iter().filter(|defect| defect.region.overlaps(terms, region)).min_by_key(|defect| defect.flaw)
    }
}

/// What an asynchronous operation does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    ReadsHost,
    WritesHost,
    ReadsDevice,
    WritesDevice,
}

/// An asynchronous operation that nothing has waited for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Queued {
    pub work: Work,
    pub region: Region,
    /// Its own queue, then those that wait for it.
    pub queues: SmallVec<[Term; 2]>,
    pub site: Site,
}

impl Queued {
    fn is_like(&self, other: &Self) -> bool {
        (self.work, &self.region, &self.queues) == (other.work, &other.region, &other.queues)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Storage {
    /// Names the contents of the cells that `values` does not list.
    pub version: u32,
    /// Later entries hide earlier ones.
    pub values: Vec<(Region, Term)>,
    /// Names the targets of the descriptors that `targets` does not list. At zero they refer to nothing.
    pub targets_version: u32,
    pub targets: Vec<(Region, Referent)>,
    /// Whether there may be more mappings, holds and attachments than are listed.
    pub is_uncertain: bool,
    pub mappings: Vec<Mapping>,
    /// Each descriptor, as often as it is attached.
    pub attached: Vec<Region>,
    pub host: Defects,
    pub device: Defects,
    pub queued: Vec<Queued>,
    pub unmapped_at: Option<Site>,
}

impl Storage {
    pub(super) fn unknown(version: u32) -> Self {
        Self { version, targets_version: version, is_uncertain: true, ..Self::default() }
    }

    /// Adds the device copy of `declare create`.
    pub(super) fn declare(&mut self, since: Option<Site>) {
        self.mappings.push(Mapping::permanent(since));
        self.device.0.push(Defect {
            region: Region::default(),
            flaw: Flaw::NeverFilled,
            cause: since,
            carried_by: None,
        });
    }

    /// Whether two paths differ at most in the values of scalars.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        (self.is_uncertain, &self.mappings, &self.attached) == (other.is_uncertain, &other.mappings, &other.attached)
            && (&self.host, &self.device, &self.queued) == (&other.host, &other.device, &other.queued)
            && self.targets == other.targets
    }

    /// Keeps what also holds for `other`.
    pub(super) fn join(&mut self, terms: &mut Terms, other: &Self) {
        self.join_values(terms, other);
        if self.targets != other.targets || self.targets_version != other.targets_version {
            self.targets.retain(|target| other.targets.contains(target));
            self.targets_version = terms.serial();
        }
        self.is_uncertain |= other.is_uncertain || self.attached != other.attached;
        if self.mappings != other.mappings {
            self.forget_mappings();
        }
        self.host.join(terms, &other.host);
        self.device.join(terms, &other.device);
        self.queued.retain(|queued| other.queued.iter().any(|other| queued.is_like(other)));
    }

    fn join_values(&mut self, terms: &mut Terms, other: &Self) {
        if self.version != other.version {
            self.version = terms.serial();
        }
        let ours = self.values.iter().filter(|value| !other.values.contains(value));
        let theirs = other.values.iter().filter(|value| !self.values.contains(value));
        let disputed: Vec<_> = ours.chain(theirs).map(|(cell, _)| cell.clone()).collect();
        for cell in disputed {
            let unknown = terms.fresh(Variation::None);
            self.store(terms, &cell, Some(unknown));
        }
    }

    /// Records a write of `value`, or of something unknown, to `region`.
    pub(super) fn store(&mut self, terms: &mut Terms, region: &Region, value: Option<Term>) {
        let value = value.filter(|_| region.as_cell().is_some());
        // A filled array stays filled around the elements that are listed after it.
        self.values.retain(|(old, _)| {
            old.is_disjoint(terms, region) || value.is_some() && old.as_cell().is_none() && region.is_constant_cell()
        });
        if value.is_none() || !region.is_constant_cell() || self.values.len() >= LONGEST_LIST {
            self.version = terms.serial();
        }
        if let Some(value) = value {
            self.fill(region, value);
        }
    }

    /// Records that every element of `region`, which was just stored to, has `value`.
    pub(super) fn fill(&mut self, region: &Region, value: Term) {
        push_bounded(&mut self.values, (region.clone(), value));
    }

    /// Gives up on which copy is newer.
    pub(super) fn forget_contents(&mut self) {
        self.host.0.clear();
        self.device.0.clear();
        self.queued.clear();
    }

    /// Gives up on all but what open constructs and `declare` guarantee.
    pub(super) fn forget_mappings(&mut self) {
        self.is_uncertain = true;
        self.forget_contents();
        self.mappings.retain_mut(|mapping| {
            mapping.holds.retain(|hold| hold.is_structured);
            mapping.is_held()
        });
    }

    pub(super) fn enqueue(&mut self, queued: Queued) {
        if !self.queued.iter().any(|old| old.is_like(&queued)) {
            push_bounded(&mut self.queued, queued);
        }
    }

    /// Queued `work` on `region` that an operation on `queue`, or a synchronous one, does not come after.
    pub(super) fn unawaited(
        &self,
        terms: &mut Terms,
        work: Work,
        region: &Region,
        queue: Option<Term>,
    ) -> Option<&Queued> {
        self.queued.iter().find(|queued| {
            queued.work == work
                && queue.is_none_or(|queue| queued.queues.iter().all(|&other| terms.differ(queue, other)))
                && queued.region.overlaps(terms, region)
        })
    }

    /// How much of `region` is on the device.
    pub(super) fn presence(&self, terms: &mut Terms, region: &Region) -> Presence {
        if let Some(index) = self.mappings.iter().position(|mapping| mapping.region.contains(terms, region)) {
            return Presence::Present(index);
        }
        let mut presence = if self.is_uncertain { Presence::Unknown } else { Presence::Absent };
        for (index, mapping) in self.mappings.iter().enumerate() {
            if mapping.region.is_disjoint(terms, region) {
                continue;
            }
            if !self.is_uncertain && region.overlaps(terms, &mapping.region) && region.exceeds(terms, &mapping.region) {
                return Presence::Partial(index);
            }
            presence = Presence::Unknown;
        }
        presence
    }

    /// The first mapping that surely has a part of `region`.
    pub(super) fn mapping_over(&self, terms: &mut Terms, region: &Region) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| mapping.region.overlaps(terms, region))
    }
}

/// The numbers are indices into [`Storage::mappings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Present(usize),
    Partial(usize),
    Absent,
    Unknown,
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= LONGEST_LIST {
        list.remove(0);
    }
    list.push(item);
}
