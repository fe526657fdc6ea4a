//! Entries that some path never closes.
//!
//! Unlike other faults, a leak needs only one path. To keep impossible paths out of it, an object is excused once any
//! path unmaps it while it is absent: its entries and exits then hang on conditions that we cannot relate.

use foldhash::{HashMap, HashSet};

use super::Machine;
use crate::check::fault::{Fault, Problem};
use crate::check::program::Site;
use crate::check::state::State;
use crate::check::storage::{Hold, ObjectId};

#[derive(Default)]
pub(super) struct Evidence {
    /// The variable of each `enter data` clause that ran, as it is spelled there, and the first calls that led to it.
    entries: HashMap<Site, Fault>,
    /// The entries that some path closed.
    pub closed: HashSet<Site>,
    pub excused: HashSet<ObjectId>,
    /// The holds on locals whose scope ended.
    abandoned: Vec<(ObjectId, Hold)>,
}

impl Machine<'_> {
    pub(super) fn note_entry(&mut self, site: Site, object: ObjectId, name: &str) {
        if !self.leaks.entries.contains_key(&site) {
            let fault = self.with_calls(Fault::new(Problem::Leak, site, object, name));
            self.leaks.entries.insert(site, fault);
        }
    }

    pub(super) fn note_abandoned(&mut self, object: ObjectId, hold: &Hold, problem: Problem) {
        if problem == Problem::OutOfScope {
            self.leaks.abandoned.push((object, *hold));
        }
    }

    /// Marks the dynamic holds that the current procedure took, and leaves behind at `site`.
    pub(super) fn mark_skipped_holds(&mut self, state: &mut State, site: Site) {
        let is_own = |hold: &Hold| !hold.is_structured && hold.site.procedure == site.procedure;
        for object in self.frame().entered.clone() {
            if state.get(&self.objects, object).mappings.iter().any(|mapping| mapping.holds.iter().any(is_own)) {
                let mappings = &mut state.get_mut(&self.objects, object).mappings;
                for hold in mappings.iter_mut().flat_map(|mapping| &mut mapping.holds).filter(|hold| is_own(hold)) {
                    hold.skipped_at.get_or_insert(site);
                }
            }
        }
    }

    /// Reports what `states`, at the end of the root, still hold.
    pub(super) fn report_leaks(&mut self, states: &[State]) {
        let is_whole_program = self.procedure().is_main;
        let mut leaked = std::mem::take(&mut self.leaks.abandoned);
        // A local that no path unmaps is reported where its scope ends.
        leaked.retain(|(_, hold)| self.leaks.closed.contains(&hold.site) || hold.skipped_at.is_some());
        for (object, storage) in states.iter().flat_map(State::touched) {
            for mapping in &storage.mappings {
                self.observe_lifetime(object, mapping, None);
            }
            for hold in storage.mappings.iter().flat_map(|mapping| mapping.dynamic_holds()) {
                // An unknown caller may close it, unless the procedure shows that it means to do so itself.
                if is_whole_program || hold.skipped_at.is_some() && self.leaks.closed.contains(&hold.site) {
                    leaked.push((object, *hold));
                }
            }
        }
        for (_, hold) in leaked.iter().filter(|(object, _)| !self.leaks.excused.contains(object)) {
            for site in [Some(hold.site), hold.rival].into_iter().flatten() {
                if let Some(fault) = self.leaks.entries.remove(&site) {
                    self.verdicts.insist(fault.caused_by(hold.skipped_at));
                }
            }
        }
    }
}
