//! Allocation, deallocation and pointer assignment.

use smallvec::SmallVec;

use super::Machine;
use crate::analysis::summary::{Allocation, Declared, ExprId, Link, Path, PathId, Pointee};
use crate::check::fault::{Fault, Problem};
use crate::check::program::Site;
use crate::check::region::Region;
use crate::check::state::{Identity, Object, State};
use crate::check::storage::{ObjectId, Referent, Storage, Window, Work};
use crate::check::term::Term;

/// How many allocations of one descriptor are told apart while they live.
const MOST_GENERATIONS: u32 = 16;

impl Machine<'_> {
    /// The one descriptor that `path` names. If there is no such thing, what it may name is forgotten.
    fn descriptor(&mut self, state: &mut State, path: PathId) -> Option<Window> {
        let descriptor = self.only_window(state, path).filter(|window| window.region.as_cell().is_some());
        if descriptor.is_none() {
            self.forget_path(state, path);
        }
        descriptor
    }

    fn target(&self, state: &State, descriptor: &Window) -> Option<Referent> {
        let storage = state.get(&self.objects, descriptor.object);
        let listed = storage.targets.iter().find(|(cell, _)| *cell == descriptor.region);
        listed.map(|(_, target)| target.clone()).or((storage.targets_version == 0).then_some(Referent::Nothing))
    }

    fn set_target(&mut self, state: &mut State, descriptor: &Window, target: Referent) {
        state.detach(&self.objects, &descriptor.cell(), true);
        let storage = state.get_mut(&self.objects, descriptor.object);
        let mut doubted = Vec::new();
        let count = storage.targets.len();
        storage.targets.retain(|(cell, old)| {
            let stays = cell.is_disjoint(&mut self.terms, &descriptor.region);
            if !stays && *cell != descriptor.region {
                doubted.push(old.clone());
            }
            stays
        });
        if !doubted.is_empty() {
            storage.targets_version = self.terms.serial();
        }
        if target != Referent::Nothing || storage.targets_version != 0 {
            storage.targets.push((descriptor.region.clone(), target));
        }
        self.spend(count / 4);
        for target in doubted {
            if let Referent::Memory { window, .. } = target {
                self.forget(state, window.object);
            }
        }
    }

    pub(super) fn allocate(&mut self, state: &mut State, allocation: &Allocation) {
        let Some(descriptor) = self.descriptor(state, allocation.descriptor) else { return };
        let site = self.site(allocation.spot);
        let (lower_bounds, extents): (SmallVec<_>, Vec<_>) = allocation
            .bounds
            .iter()
            .map(|&(lower, extent)| (self.evaluate(state, lower), self.evaluate(state, extent)))
            .unzip();
        if allocation.is_assignment && !self.reallocates(state, &descriptor, allocation, &extents) {
            return;
        }
        let object = self.new_allocation(state, &descriptor, allocation);
        let mut storage = Storage { version: self.terms.serial(), ..Storage::default() };
        let owner = &self.objects[descriptor.object];
        if allocation.is_declared && owner.declared.is_none() || self.is_declared(&descriptor) {
            storage.declare(Some(site));
        }
        // The module that we lack may declare it.
        storage.is_uncertain = owner.is_undefined;
        state.set(object, storage);
        let window = Box::new(Window::whole(object, extents));
        self.set_target(
            state,
            &descriptor,
            Referent::Memory { window, lower_bounds, is_owned: allocation.link == Link::Allocatable },
        );
    }

    /// Whether `declare` gives a device copy to whatever `descriptor` holds.
    fn is_declared(&self, descriptor: &Window) -> bool {
        descriptor.region.0.is_empty()
            && self.objects[descriptor.object].declared.is_some_and(|it| it != Declared::Link)
    }

    /// Whether an assignment to an allocatable gives it new memory. If so, the old memory is freed.
    fn reallocates(
        &mut self,
        state: &mut State,
        descriptor: &Window,
        allocation: &Allocation,
        extents: &[Term],
    ) -> bool {
        let old = match self.target(state, descriptor) {
            Some(Referent::Nothing) => return true,
            Some(Referent::Memory { window, .. }) => window,
            Some(Referent::Unknown(_)) | None => return false,
        };
        let old_extents: Vec<_> = old.region.0.iter().filter_map(|span| span.extent(&mut self.terms)).collect();
        let differs = old_extents.iter().zip(extents).any(|(&old, &new)| self.terms.differ(old, new));
        let storage = state.get(&self.objects, old.object);
        let is_plain = storage.mappings.iter().all(|it| it.holds.is_empty())
            && !storage.is_uncertain
            && !self.objects[old.object].is_target;
        let site = self.site(allocation.spot);
        let reallocates = differs || is_plain && old_extents != extents;
        let name = self.procedure().spell(allocation.descriptor);
        let fault = reallocates.then(|| self.release_memory(state, old.object, Problem::Reallocated, site, &name));
        self.judge(site, fault.flatten());
        reallocates
    }

    fn new_allocation(&mut self, state: &State, descriptor: &Window, allocation: &Allocation) -> ObjectId {
        let (procedure, owner) = (self.procedure(), &self.objects[descriptor.object]);
        let (is_target, declared) = (allocation.link == Link::Pointer || owner.is_target, owner.declared);
        let declared = declared.filter(|_| descriptor.region.0.is_empty());
        let (depth, born_in) = (owner.depth, self.loops.last().map(|active| active.serial));
        let describe = || Object {
            is_target,
            declared,
            born_in,
            ..Object::new(procedure.spell(allocation.descriptor), Storage::default(), depth)
        };
        let mut generations = (0..MOST_GENERATIONS).chain([self.terms.serial().saturating_add(MOST_GENERATIONS)]);
        loop {
            let identity =
                Identity::Allocation(descriptor.cell(), generations.next().unwrap_or_else(|| self.terms.serial()));
            let object = self.objects.intern(identity, describe);
            if !state.is_touched(object) {
                return object;
            }
        }
    }

    pub(super) fn free(&mut self, state: &mut State, path: PathId, is_scope_end: bool, site: Site) {
        let Some(descriptor) = self.descriptor(state, path) else { return self.judge(site, None) };
        let problem = if is_scope_end { Problem::OutOfScope } else { Problem::Deallocated };
        let object = match self.target(state, &descriptor) {
            Some(Referent::Nothing) => return,
            Some(Referent::Memory { window, .. }) => Some(window.object),
            Some(Referent::Unknown(version)) => self.objects.find(&Identity::Behind(descriptor.cell(), version)),
            None => {
                let version = state.get(&self.objects, descriptor.object).targets_version;
                self.objects.find(&Identity::Behind(descriptor.cell(), version))
            }
        };
        let name = self.procedure().spell(path);
        let fault = object.and_then(|object| self.release_memory(state, object, problem, site, &name));
        self.judge(site, fault);
        self.set_target(state, &descriptor, Referent::Nothing);
    }

    /// Ends the life of `object` and of its allocatable components. Returns the first fault in doing so.
    pub(super) fn release_memory(
        &mut self,
        state: &mut State,
        object: ObjectId,
        problem: Problem,
        site: Site,
        name: &str,
    ) -> Option<Fault> {
        let mut found = None;
        let mut pending = vec![object];
        while let Some(part) = pending.pop() {
            if !state.is_touched(part) {
                continue;
            }
            let storage = state.get(&self.objects, part);
            state.reset(part);
            pending.extend(storage.targets.iter().filter_map(|(_, target)| match target {
                Referent::Memory { window, is_owned: true, .. } => Some(window.object),
                _ => None,
            }));
            for mapping in storage.mappings.iter().filter(|mapping| mapping.is_permanent) {
                self.observe_lifetime(part, mapping, Some(site));
            }
            let name = if part == object { name } else { &self.objects[part].name }.to_owned();
            let mut holds = storage.mappings.iter().flat_map(|mapping| &mapping.holds);
            // At the end of a scope, `declare` is still open; it unmaps its variables itself.
            if let Some(hold) = holds
                .find(|hold| !hold.is_structured || problem != Problem::OutOfScope && !storage.mappings[0].is_permanent)
            {
                self.note_abandoned(part, hold, problem);
                found = found.or(Some(Fault::new(problem, site, part, name).mapped_at(Some(hold.site))));
            } else if let Some(queued) = storage.unawaited(&mut self.terms, Work::WritesHost, &Region::default(), None)
            {
                found = found.or(Some(Fault::missing_wait(queued, site, part, name)));
            }
        }
        found
    }

    pub(super) fn end_scope(&mut self, state: &mut State, variable: PathId, site: Site) {
        let (window, name) = (self.only_window(state, variable), self.procedure().spell(variable));
        let fault = window.and_then(|it| self.release_memory(state, it.object, Problem::OutOfScope, site, &name));
        self.judge(site, fault);
    }

    pub(super) fn end_locals(&mut self, states: &mut [State]) {
        let end = self.site(self.procedure().end);
        for object in std::mem::take(&mut self.frame_mut().locals) {
            let is_relevant = |state: &State| {
                let storage = state.get(&self.objects, object);
                !storage.mappings.is_empty() || !storage.targets.is_empty() || !storage.queued.is_empty()
            };
            if self.objects[object].is_private || !states.iter().any(is_relevant) {
                states.iter_mut().for_each(|state| state.reset(object));
                continue;
            }
            let name = self.objects[object].name.clone();
            let release = |state| self.release_memory(state, object, Problem::OutOfScope, end, &name);
            let mut faults: Vec<_> = states.iter_mut().map(release).collect();
            if faults.iter().all(Option::is_some)
                && let Some(Some(fault)) = faults.pop()
            {
                self.verdicts.insist(self.with_calls(fault));
            }
        }
    }

    pub(super) fn point(&mut self, state: &mut State, path: PathId, pointee: Pointee, lower_bounds: &[ExprId]) {
        let Some(descriptor) = self.descriptor(state, path) else { return };
        let lower_bounds = lower_bounds.iter().map(|&bound| self.evaluate(state, bound)).collect();
        let target = match pointee {
            Pointee::Nothing => Some(Referent::Nothing),
            Pointee::Unknown => None,
            Pointee::Path(source) => {
                let is_pointer = |step: &Path| matches!(step, Path::Follow { link: Link::Pointer, .. });
                if !self.loops.is_empty() && self.procedure().ancestors(source).next().is_some_and(is_pointer) {
                    self.exchanged.push(descriptor.object);
                }
                match self.windows(state, source).as_deref() {
                    Some([]) => Some(Referent::Nothing),
                    Some([window]) if !window.is_doubtful => {
                        Some(Referent::Memory { window: Box::new(window.clone()), lower_bounds, is_owned: false })
                    }
                    _ => None,
                }
            }
        };
        let target =
            target.filter(|_| !self.is_sweep_guarded()).unwrap_or_else(|| Referent::Unknown(self.terms.serial()));
        self.set_target(state, &descriptor, target);
    }

    pub(super) fn move_allocation(&mut self, state: &mut State, from: PathId, to: PathId, site: Site) {
        self.free(state, to, false, site);
        let (Some(source), Some(destination)) = (self.descriptor(state, from), self.descriptor(state, to)) else {
            self.forget_path(state, from);
            return self.forget_path(state, to);
        };
        let target = self.target(state, &source).unwrap_or_else(|| Referent::Unknown(self.terms.serial()));
        if let Some(object) = target.object().filter(|_| self.is_declared(&source) || self.is_declared(&destination)) {
            // Compilers differ on what becomes of the device copy.
            state.get_mut(&self.objects, object).forget_mappings();
        }
        self.set_target(state, &destination, target);
        self.set_target(state, &source, Referent::Nothing);
    }
}
