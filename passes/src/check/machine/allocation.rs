//! Allocation, deallocation and pointer assignment.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Launch, Machine};
use crate::analysis::summary::{Allocation, Declared, ExprId, Link, Path, PathId, Pointee};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Risk, Term, Trust};
use crate::check::memory::{Hold, Identity, Object, ObjectId, Referent, Region, State, Storage, Values, Window, Work};
use crate::check::program::Site;

/// How many allocations of one descriptor are told apart while they live.
const MOST_GENERATIONS: u32 = 16;

impl Machine<'_> {
    /// The one descriptor that `path` names. If there is no such thing, what it may name is forgotten.
    fn descriptor(&mut self, state: &mut State, path: PathId) -> Option<Window> {
        let descriptor = self.only_window(state, path).filter(|window| window.region.is_cell());
        if descriptor.is_none() {
            self.forget_path(state, path, Trust::Lost);
        }
        descriptor
    }

    /// What `descriptor` refers to on the current paths.
    fn referents(&mut self, state: &State, descriptor: &Window) -> SmallVec<[(Referent, Guard); 1]> {
        let mut choices = state.get(&self.objects, descriptor.object).targets.of(&descriptor.region);
        choices.retain(|(_, when)| {
            *when = self.logic.settle(*when);
            when.is_possible()
        });
        choices
    }

    fn set_target(&mut self, state: &mut State, descriptor: &Window, target: Referent, when: Guard) {
        let storage = state.get_mut(&self.objects, descriptor.object);
        storage.detach(&mut self.logic, &descriptor.region, when, true);
        for doubted in storage.targets.set(&mut self.logic, &descriptor.region, target, when) {
            self.forget(state, doubted);
        }
    }

    pub(super) fn allocate(&mut self, state: &mut State, allocation: &Allocation) {
        let Some(descriptor) = self.descriptor(state, allocation.descriptor) else { return };
        let site = self.site(allocation.spot);
        let bounds = allocation
            .bounds
            .iter()
            .map(|&(lower, extent)| (self.evaluate(state, lower), self.evaluate(state, extent)));
        let (lower_bounds, extents): (SmallVec<_>, Vec<_>) = bounds.unzip();
        let record = allocation.record.map(|record| self.evaluate(state, record));
        let when = if allocation.is_assignment {
            self.reallocate(state, &descriptor, allocation, &extents)
        } else {
            Guard::ALWAYS
        };
        if !when.is_possible() {
            return;
        }
        let object = self.new_allocation(state, &descriptor, allocation);
        self.own_object(object, false);
        let mut storage =
            Storage { values: Values::unknown(self.logic.terms.version(Trust::Lost)), ..Storage::default() };
        let owner = &self.objects[descriptor.object];
        if allocation.is_declared && owner.declared.is_none() || self.is_declared(&descriptor) {
            storage.declare(&mut self.logic, Some(site));
        }
        // The module that we lack may declare it.
        if owner.is_undefined {
            storage.uncertain = Guard::ALWAYS;
        }
        state.set(object, storage);
        let (window, is_owned) =
            (Rc::new(Window { record, ..Window::whole(object, extents) }), allocation.link == Link::Allocatable);
        self.set_target(state, &descriptor, Referent::Memory { window, lower_bounds, is_owned }, when);
    }

    /// Whether `declare` gives a device copy to whatever `descriptor` holds.
    fn is_declared(&self, descriptor: &Window) -> bool {
        descriptor.region.0.is_empty()
            && self.objects[descriptor.object].declared.is_some_and(|it| it != Declared::Link)
    }

    /// The paths on which an assignment to an allocatable gives it new memory. The old memory is freed there.
    fn reallocate(
        &mut self,
        state: &mut State,
        descriptor: &Window,
        allocation: &Allocation,
        extents: &[Term],
    ) -> Guard {
        let mut paths = Guard::NEVER;
        for (target, when) in self.referents(state, descriptor) {
            if let Referent::Memory { window: old, .. } = &target {
                let terms = &mut self.logic.terms;
                let old_extents: Vec<_> = old.region.0.iter().filter_map(|span| span.extent(terms)).collect();
                let differs = old_extents.iter().zip(extents).any(|(&old, &new)| terms.differ(old, new));
                let storage = state.get(&self.objects, old.object);
                let is_plain = storage.mappings.iter().all(|it| it.holds.is_empty())
                    && !storage.uncertain.is_possible()
                    && !self.objects[old.object].is_target;
                if !differs && (!is_plain || old_extents == extents) {
                    continue;
                }
                let (site, name) = (self.site(allocation.spot), self.procedure().spell(allocation.descriptor));
                self.release_memory(state, (old.object, when), Problem::Reallocated, site, &name);
            }
            if !matches!(target, Referent::Unknown(_)) {
                paths = self.logic.or(paths, when);
            }
        }
        self.logic.settle(paths)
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
            owner: (allocation.link == Link::Allocatable).then(|| descriptor.cell()),
            trust: Trust::Lost,
            ..Object::new(procedure.spell(allocation.descriptor), Storage::default(), depth)
        };
        let mut generations = 0..MOST_GENERATIONS;
        loop {
            let generation =
                generations.next().unwrap_or_else(|| self.logic.terms.serial().saturating_add(MOST_GENERATIONS));
            let object = self.objects.intern(Identity::Allocation(descriptor.cell(), generation), describe);
            if !state.is_touched(object) {
                return object;
            }
        }
    }

    pub(super) fn free(&mut self, state: &mut State, path: PathId, is_scope_end: bool, site: Site) {
        let Some(descriptor) = self.descriptor(state, path) else { return };
        let problem = if is_scope_end { Problem::OutOfScope } else { Problem::Deallocated };
        let name = self.procedure().spell(path);
        for (target, when) in self.referents(state, &descriptor) {
            let object = match target {
                Referent::Unknown(version) => self.objects.find(&Identity::Behind(descriptor.cell(), version)),
                _ => target.object(),
            };
            object.into_iter().for_each(|object| self.release_memory(state, (object, when), problem, site, &name));
        }
        self.set_target(state, &descriptor, Referent::Nothing, Guard::ALWAYS);
    }

    /// Ends the life of an object and of its allocatable components, which on other paths than its own do not exist.
    fn release_memory(
        &mut self,
        state: &mut State,
        whole: (ObjectId, Guard),
        problem: Problem,
        site: Site,
        name: &str,
    ) {
        let mut pending = vec![whole];
        while let Some((part, within)) = pending.pop() {
            if !state.is_touched(part) {
                continue;
            }
            let storage = state.get(&self.objects, part);
            for (target, when) in storage.targets.referents().filter(|(target, _)| target.is_owned()) {
                pending.extend(target.object().map(|object| (object, self.logic.and(within, *when))));
            }
            if !storage.is_plain() {
                let name = if part == whole.0 { name } else { &self.objects[part].name }.to_owned();
                let fault = self.still_in_use(state, part, within, problem, site);
                self.judge(site, fault.map(|fault| Fault { name, within, ..fault }));
            }
            state.reset(part);
        }
    }

    fn still_in_use(
        &mut self,
        state: &mut State,
        object: ObjectId,
        within: Guard,
        problem: Problem,
        site: Site,
    ) -> Option<Fault> {
        let (storage, mut risk, mut mapped_at) = (state.get(&self.objects, object), Risk::default(), None);
        for mapping in &storage.mappings {
            let is_permanent = mapping.permanent.is_possible();
            if is_permanent {
                self.observe_lifetime(object, mapping, Some(site));
            }
            // At the end of a scope, `declare` is still open; it unmaps its variables itself.
            for hold in mapping
                .holds
                .iter()
                .filter(|hold| !hold.is_structured || problem != Problem::OutOfScope && !is_permanent)
            {
                let [when, elsewhere] = self.logic.split(within, hold.when);
                let is_closed = self.leaks.closed.contains(&hold.site);
                // What some paths unmap in time is the fault of the others, and is reported where it was mapped.
                let is_leak = problem == Problem::OutOfScope
                    && (hold.skipped_at.is_some() || is_closed && elsewhere.is_possible());
                if is_leak && when.is_possible() {
                    self.abandon(state, object, Hold { when, ..*hold });
                }
                if when.is_possible() && !(is_leak && elsewhere.is_possible()) {
                    risk.sure = self.logic.or(risk.sure, when);
                    risk.unopposed = self.logic.or(risk.unopposed, if is_closed { Guard::NEVER } else { when });
                    mapped_at = mapped_at.or(Some(hold.site));
                }
            }
        }
        match mapped_at {
            Some(_) => Some(Fault { mapped_at, ..Fault::new(problem, site, object, risk) }),
            None => self.missing_wait(
                state,
                (object, &Region::default()),
                &[Work::WritesHost],
                Launch { site, queue: None },
            ),
        }
    }

    pub(super) fn end_scope(&mut self, state: &mut State, variable: PathId, site: Site) {
        if let Some(window) = self.only_window(state, variable) {
            let name = self.procedure().spell(variable);
            self.release_memory(state, (window.object, Guard::ALWAYS), Problem::OutOfScope, site, &name);
        }
    }

    pub(super) fn end_locals(&mut self, state: &mut State) {
        let end = self.site(self.procedure().end);
        for object in std::mem::take(&mut self.frame_mut().locals) {
            let storage = state.get(&self.objects, object);
            if self.objects[object].is_private || storage.is_plain() && storage.targets.listed().is_empty() {
                state.reset(object);
            } else {
                let name = self.objects[object].name.clone();
                self.release_memory(state, (object, Guard::ALWAYS), Problem::OutOfScope, end, &name);
            }
        }
    }

    pub(super) fn point(&mut self, state: &mut State, path: PathId, pointee: Pointee, lower_bounds: &[ExprId]) {
        let Some(descriptor) = self.descriptor(state, path) else { return };
        let lower_bounds: SmallVec<_> = lower_bounds.iter().map(|&bound| self.evaluate(state, bound)).collect();
        let windows = match pointee {
            Pointee::Nothing => Some(SmallVec::new()),
            Pointee::Unknown => None,
            Pointee::Path(source) => {
                let is_pointer = |step: &Path| matches!(step, Path::Follow { link: Link::Pointer, .. });
                if !self.loops.is_empty() && self.procedure().ancestors(source).next().is_some_and(is_pointer) {
                    self.exchanged.push(descriptor.object);
                }
                self.windows(state, source)
            }
        };
        let is_sure = self.swept_paths() == Guard::ALWAYS && !self.is_sweep_guarded();
        let Some(windows) = windows.filter(|windows| is_sure && windows.iter().all(|window| !window.is_doubtful))
        else {
            let unknown = Referent::Unknown(self.logic.terms.version(Trust::Lost));
            return self.set_target(state, &descriptor, unknown, Guard::ALWAYS);
        };
        self.set_target(state, &descriptor, Referent::Nothing, Guard::ALWAYS);
        for window in windows {
            self.note_alias(window.object);
            let (when, window) = (window.when, Rc::new(Window { when: Guard::ALWAYS, ..window }));
            self.set_target(
                state,
                &descriptor,
                Referent::Memory { window, lower_bounds: lower_bounds.clone(), is_owned: false },
                when,
            );
        }
    }

    pub(super) fn move_allocation(&mut self, state: &mut State, from: PathId, to: PathId, site: Site) {
        self.free(state, to, false, site);
        let (Some(source), Some(destination)) = (self.descriptor(state, from), self.descriptor(state, to)) else {
            self.forget_path(state, from, Trust::Lost);
            return self.forget_path(state, to, Trust::Lost);
        };
        for (target, when) in self.referents(state, &source) {
            if let Some(object) =
                target.object().filter(|_| self.is_declared(&source) || self.is_declared(&destination))
            {
                // Compilers differ on what becomes of the device copy.
                state.get_mut(&self.objects, object).forget_mappings(&mut self.logic);
            }
            target.object().into_iter().for_each(|object| self.objects[object].owner = None);
            self.set_target(state, &destination, target, when);
        }
        self.set_target(state, &source, Referent::Nothing, Guard::ALWAYS);
    }
}
