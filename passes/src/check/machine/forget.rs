//! Giving up on objects that unknown code or unknown aliases may have changed.

use foldhash::HashSet;

use super::Machine;
use crate::analysis::summary::PathId;
use crate::check::coverage::Reason;
use crate::check::logic::{Logic, Trust};
use crate::check::memory::{Cell, ObjectId, Referent, Region, State, Storage, Window};
use crate::check::program::Site;

impl Machine<'_> {
    /// Forgets all about `object` and what its descriptors refer to.
    pub(super) fn forget(&mut self, state: &mut State, object: ObjectId) {
        self.forget_part(state, (object, Region::default()), Trust::Lost, |_| false);
    }

    /// The same for a part of an object. A descriptor is kept if `stays` holds for its referents.
    fn forget_part(&mut self, state: &mut State, part: (ObjectId, Region), trust: Trust, stays: fn(&Referent) -> bool) {
        let (mut pending, mut seen) = (vec![part], HashSet::default());
        while let Some((object, region)) = pending.pop() {
            let storage = state.get_mut(&self.objects, object);
            storage.forget_mappings(&mut self.logic);
            storage.values.spoil(&mut self.logic.terms, &region, trust);
            let targets = storage.targets.forget(&mut self.logic, &region, stays);
            pending.extend(targets.into_iter().filter(|&it| seen.insert(it)).map(|it| (it, Region::default())));
        }
    }

    /// Forgets all about the memory that `path` may name.
    pub(super) fn forget_path(&mut self, state: &mut State, path: PathId, trust: Trust) {
        for window in self.windows(state, path).unwrap_or_default() {
            self.forget_aliases(state, Some(&window), Storage::forget_mappings);
            self.note_swept_write(window.object, &window.region);
            self.forget_part(state, window.cell(), trust, |_| false);
        }
    }

    /// Forgets the variables that other files can name. What is allocated is taken to stay so.
    pub(super) fn forget_shared(&mut self, state: &mut State) {
        self.frame_mut().steps += self.objects.shared.len();
        for index in 0..self.objects.shared.len() {
            self.forget_part(state, (self.objects.shared[index], Region::default()), Trust::Lost, Referent::is_owned);
        }
        self.has_run_unknown = true;
        // It may also have waited.
        self.wait(state, None, None);
    }

    /// Forgets the values of `parts` and of all that they refer to, and which copies are newer.
    pub(super) fn forget_contents(&mut self, state: &mut State, mut parts: Vec<Cell>) {
        let mut seen = HashSet::default();
        while let Some((object, region)) = parts.pop() {
            let (storage, terms) = (state.get_mut(&self.objects, object), &mut self.logic.terms);
            storage.forget_contents();
            storage.values.spoil(terms, &region, Trust::Lost);
            let inside = storage.targets.listed().iter().filter(|(cell, _)| !cell.is_disjoint(terms, &region));
            let targets = inside.flat_map(|(_, choices)| choices).filter_map(|(target, _)| target.object());
            parts.extend(targets.filter(|&it| seen.insert(it)).map(|it| (it, Region::default())));
        }
    }

    /// Applies `forget` to the other objects that `window`, or unknown memory, may be a name for.
    pub(super) fn forget_aliases(
        &mut self,
        state: &mut State,
        window: Option<&Window>,
        forget: fn(&mut Storage, &mut Logic),
    ) {
        let aliases = match window.map(|window| &self.objects[window.object]) {
            Some(object) if !object.is_wild && object.is_target => &self.objects.wild,
            Some(object) if !object.is_wild => return,
            _ => &self.objects.targets,
        };
        for &alias in aliases.iter().filter(|&&alias| window.is_none_or(|window| window.object != alias)) {
            if state.is_touched(alias) || self.objects[alias].is_variable {
                forget(state.get_mut(&self.objects, alias), &mut self.logic);
            }
        }
        self.frame_mut().steps += aliases.len() / 2;
    }

    /// Each device has its own mappings, and we follow only one set.
    pub(super) fn switch_device(&mut self, state: &mut State, site: Site) {
        let is_mapped = |storage: &Storage| storage.mappings.iter().any(|mapping| !mapping.holds.is_empty());
        let mapped: Vec<_> = state.touched().filter(|(_, storage)| is_mapped(storage)).map(|(id, _)| id).collect();
        for object in mapped {
            state.get_mut(&self.objects, object).forget_mappings(&mut self.logic);
            self.lose_track(site, Reason::DeviceSwitch);
        }
    }
}
