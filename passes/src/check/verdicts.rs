//! Decides which faults are certain enough to report.
//!
//! The analysis follows some paths that no run takes. So a fault is reported only if, for one chain of calls, every
//! path to its event has it; or if every path of one loop iteration has it, and no unknown condition guards the event.

use foldhash::{HashMap, HashSet};

use super::Kind;
use super::fault::{Fault, Problem};
use super::program::Site;
use super::storage::ObjectId;

/// One pass of all the current paths over an event.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    /// Tells chains of calls apart.
    pub context: u32,
    pub number: u32,
    /// Whether an unknown condition decides if this iteration reaches the event.
    pub is_guarded: bool,
    /// Whether an unknown condition decides if the program reaches it at all.
    pub is_conditional: bool,
}

#[derive(Default)]
struct Tally {
    /// An index into [`Verdicts::faults`].
    fault: Option<u32>,
    visit: u32,
    /// Whether the latest visit was unguarded and found the fault on every path so far.
    is_unanimous: bool,
    was_unanimous: bool,
    was_ever_sound: bool,
}

#[derive(Default)]
pub(super) struct Verdicts {
    tallies: HashMap<(u32, Site), Tally>,
    /// In the order in which they were met, each with whether it stands without a tally.
    faults: Vec<(Fault, bool)>,
}

impl Verdicts {
    /// Records what one path met at `site`.
    pub(super) fn record(&mut self, visit: Visit, site: Site, fault: Option<Fault>) {
        // A condition that we cannot evaluate may be the program's own record of what is mapped.
        let is_absence = |fault: &Fault| {
            matches!(fault.problem.kind(), Kind::ExitWithoutEnter | Kind::NotPresent | Kind::PartiallyPresent)
        };
        let fault = fault.filter(|fault| !(visit.is_conditional && is_absence(fault)));
        let tally = self.tallies.entry((visit.context, site)).or_default();
        if tally.visit != visit.number {
            tally.was_unanimous |= tally.is_unanimous;
            (tally.visit, tally.is_unanimous) = (visit.number, true);
        }
        tally.is_unanimous &= fault.is_some() && !visit.is_guarded;
        match fault {
            None => tally.was_ever_sound = true,
            Some(fault) if tally.fault.is_none() => {
                tally.fault = Some(self.faults.len() as u32);
                self.faults.push((fault, false));
            }
            Some(_) => {}
        }
    }

    /// Records a fault that one path is enough for.
    pub(super) fn insist(&mut self, fault: Fault) {
        self.faults.push((fault, true));
    }

    /// The faults that stand. Of those with one cause, only the first does.
    pub(super) fn into_faults(mut self) -> Vec<Fault> {
        for tally in self.tallies.values() {
            if let Some(index) = tally.fault {
                self.faults[index as usize].1 = !tally.was_ever_sound || tally.was_unanimous || tally.is_unanimous;
            }
        }
        let mut earlier = Earlier::default();
        self.faults
            .into_iter()
            .filter_map(|(fault, stands)| (stands && earlier.admits(&fault)).then_some(fault))
            .collect()
    }
}

/// The faults that were reported, so that what only follows from them is not.
#[derive(Default)]
struct Earlier {
    causes: HashSet<(Kind, Option<ObjectId>, Option<Site>)>,
    /// The objects that were missing from the device, after which it means little which copy is newer.
    missing: HashSet<ObjectId>,
    queues: HashSet<(Problem, ObjectId)>,
}

impl Earlier {
    fn admits(&mut self, fault: &Fault) -> bool {
        let (kind, object) = (fault.problem.kind(), fault.object);
        match kind {
            Kind::Leak => return true,
            Kind::MissingWait => {
                return self.causes.insert((kind, None, fault.cause)) & self.queues.insert((fault.problem, object));
            }
            Kind::NotPresent | Kind::PartiallyPresent => _ = self.missing.insert(object),
            Kind::StaleHost | Kind::StaleDevice | Kind::UninitializedDevice if self.missing.contains(&object) => {
                return false;
            }
            _ => {}
        }
        self.causes.insert((kind, Some(object), fault.cause.or(fault.mapped_at)))
    }
}
