//! Giving up on objects that unknown code or unknown aliases may have changed.

use foldhash::HashSet;

use super::Machine;
use crate::analysis::summary::{Call, PathId};
use crate::check::region::Region;
use crate::check::state::State;
use crate::check::storage::{ObjectId, Storage, Window};

impl Machine<'_> {
    /// Forgets all about `object` and what its descriptors refer to.
    pub(super) fn forget(&mut self, state: &mut State, object: ObjectId) {
        let mut pending = vec![object];
        while let Some(object) = pending.pop() {
            self.spend(1);
            let storage = state.get_mut(&self.objects, object);
            storage.forget_mappings();
            storage.values.clear();
            storage.version = self.terms.serial();
            storage.targets_version = storage.version;
            pending.extend(storage.targets.drain(..).filter_map(|(_, target)| target.object()));
        }
    }

    /// Forgets all about the memory that `path` may name.
    pub(super) fn forget_path(&mut self, state: &mut State, path: PathId) {
        for window in self.windows(state, path).unwrap_or_default() {
            self.forget_aliases(state, Some(&window), Storage::forget_mappings);
            let storage = state.get(&self.objects, window.object);
            // The other components of a record are out of the callee's reach.
            if storage.targets.iter().all(|(cell, _)| cell.is_disjoint(&mut self.terms, &window.region))
                && !window.region.0.is_empty()
                && (storage.targets_version != 0 || !storage.targets.is_empty())
            {
                let storage = state.get_mut(&self.objects, window.object);
                storage.forget_mappings();
                storage.store(&mut self.terms, &window.region, None);
                storage.targets_version = self.terms.serial();
            } else {
                self.forget(state, window.object);
            }
        }
    }

    /// Forgets the variables that other files can name.
    pub(super) fn forget_shared(&mut self, state: &mut State) {
        self.spend(self.objects.shared.len() / 8);
        for index in 0..self.objects.shared.len() {
            let object = self.objects.shared[index];
            if state.is_touched(object) {
                self.forget(state, object);
            }
        }
        state.epoch = self.terms.serial();
        // It may also have waited.
        self.wait(state, None, None);
    }

    /// Accounts for a call that leaves all mappings as they are, but may read, write, update and wait.
    pub(super) fn forget_contents_around(&mut self, state: &mut State, call: &Call) {
        let mut reachable = [&self.objects.shared[..], &self.objects.unshared_globals].concat();
        for argument in &call.arguments {
            if let Some(path) = argument.path() {
                reachable.extend(self.windows(state, path).iter().flatten().map(|window| window.object));
            }
        }
        let mut seen = HashSet::default();
        while let Some(object) = reachable.pop() {
            if seen.insert(object) {
                let storage = state.get_mut(&self.objects, object);
                storage.forget_contents();
                storage.store(&mut self.terms, &Region::default(), None);
                reachable.extend(storage.targets.iter().filter_map(|(_, target)| target.object()));
            }
        }
        self.spend(seen.len());
        self.has_skipped_calls = true;
        self.wait(state, None, None);
    }

    /// Forgets every variable that outlives a call.
    pub(super) fn forget_globals(&mut self, state: &mut State) {
        self.has_skipped_calls = true;
        self.forget_shared(state);
        for index in 0..self.objects.unshared_globals.len() {
            self.forget(state, self.objects.unshared_globals[index]);
        }
    }

    /// Applies `forget` to the other objects that `window`, or unknown memory, may be a name for.
    pub(super) fn forget_aliases(&mut self, state: &mut State, window: Option<&Window>, forget: fn(&mut Storage)) {
        let aliases = match window.map(|window| &self.objects[window.object]) {
            Some(object) if !object.is_wild && object.is_target => &self.objects.wild,
            Some(object) if !object.is_wild => return,
            _ => &self.objects.targets,
        };
        for &alias in aliases.iter().filter(|&&alias| window.is_none_or(|window| window.object != alias)) {
            if state.is_touched(alias) || self.objects[alias].is_variable {
                forget(state.get_mut(&self.objects, alias));
            }
        }
        self.spend(aliases.len() / 2);
    }

    /// Each device has its own mappings, and we follow only one set.
    pub(super) fn switch_device(&mut self, state: &mut State) {
        let is_mapped = |storage: &Storage| storage.mappings.iter().any(|mapping| !mapping.holds.is_empty());
        let mapped: Vec<_> = state.touched().filter(|(_, storage)| is_mapped(storage)).map(|(id, _)| id).collect();
        for object in mapped {
            state.get_mut(&self.objects, object).forget_mappings();
        }
    }
}
