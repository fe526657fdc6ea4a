//! Reads and writes, on the host and on the device.

use super::{Binding, Launch, Machine};
use crate::analysis::summary::{Declared, Effect, Expr, PathId, VariableId, Written};
use crate::check::fault::{Fault, Problem};
use crate::check::program::Site;
use crate::check::region::Region;
use crate::check::state::State;
use crate::check::storage::{Defect, Flaw, ObjectId, Presence, Queued, Referent, Storage, Window, Work};
use crate::check::term::Term;

/// A read or a write of one window.
#[derive(Clone, Copy)]
struct Reach<'w> {
    window: &'w Window,
    path: PathId,
    site: Site,
    is_write: bool,
}

impl Machine<'_> {
    pub(super) fn apply(&mut self, state: &mut State, effect: &Effect) {
        match *effect {
            Effect::Read { path, spot } => self.read(state, path, self.site(spot)),
            Effect::Write { path, value, spot } => self.write(state, path, value, self.site(spot)),
            Effect::Clobber(path) => {
                for window in self.windows(state, path).unwrap_or_default() {
                    state.get_mut(&self.objects, window.object).forget_contents();
                    self.store(state, &window, Written::Data, None);
                }
            }
            Effect::Escape(path) => self.forget_path(state, path),
            Effect::Allocate(ref allocation) => self.allocate(state, allocation),
            Effect::Free { descriptor, is_scope_end, spot } => {
                self.free(state, descriptor, is_scope_end, self.site(spot))
            }
            Effect::Point { descriptor, target, ref lower_bounds } => {
                self.point(state, descriptor, target, lower_bounds)
            }
            Effect::MoveAllocation { from, to, spot } => self.move_allocation(state, from, to, self.site(spot)),
            Effect::Capture { from, to, is_implicit } => self.capture(state, from, to, is_implicit),
            Effect::Initialize { path, ref like } => self.initialize(state, path, like),
            Effect::EndOfScope { variable, spot } => self.end_scope(state, variable, self.site(spot)),
            Effect::EarlyReturn(spot) => self.mark_skipped_holds(state, self.site(spot)),
            Effect::SetDefaultQueue(queue) => self.set_default_queue(state, queue),
            Effect::SwitchDevice => self.switch_device(state),
        }
    }

    /// Sets a variable of which only the value matters.
    pub(super) fn set_index(&mut self, state: &mut State, path: PathId, value: Term) {
        if let Some(window) = self.only_window(state, path) {
            state.get_mut(&self.objects, window.object).store(&mut self.terms, &window.region, Some(value));
        }
    }

    fn read(&mut self, state: &mut State, path: PathId, site: Site) {
        let mut found = None;
        for window in self.windows(state, path).iter().flatten().filter(|window| !window.is_doubtful) {
            let access = Reach { window, path, site, is_write: false };
            let fault = self.touch(state, access);
            if found.is_none() {
                found = fault
                    .map(|fault| (fault, None))
                    .or_else(|| Some((self.flawed_read(state, access)?, Some(window.region.clone()))));
            }
        }
        match found {
            Some((fault, Some(region))) if self.is_in_swept_loop() => self.suspect(site, region, fault),
            found => self.judge(site, found.map(|(fault, _)| fault)),
        }
    }

    fn flawed_read(&mut self, state: &State, Reach { window, path, site, .. }: Reach) -> Option<Fault> {
        let storage = state.get(&self.objects, window.object);
        if storage.host.0.is_empty() && storage.device.0.is_empty() {
            return None;
        }
        let mapping = storage.mapping_over(&mut self.terms, &window.region);
        let object = &self.objects[window.object];
        let on_device = self.launch.is_some() && !object.is_private;
        if on_device && mapping.is_none() || object.declared == Some(Declared::DeviceResident) {
            return None;
        }
        let defect = if on_device { &storage.device } else { &storage.host }.find(&mut self.terms, &window.region)?;
        let fault = Fault::flawed_read(defect, on_device, site, window.object, self.procedure().spell(path));
        Some(fault.mapped_at(mapping.and_then(|mapping| mapping.since)))
    }

    fn write(&mut self, state: &mut State, path: PathId, written: Written, site: Site) {
        let value = match written {
            Written::Scalar(value) if !self.is_sweep_guarded() => Some(self.evaluate(state, value)),
            Written::Scalar(_) => Some(self.unknown()),
            Written::Uniform(_) | Written::Data | Written::Records => None,
        };
        let mut found = None;
        for window in self.windows(state, path).iter().flatten() {
            if self.objects[window.object].is_wild {
                self.forget_aliases(state, Some(window), Storage::forget_contents);
            }
            if window.is_doubtful {
                state.get_mut(&self.objects, window.object).forget_contents();
            } else {
                found = found.or(self.touch(state, Reach { window, path, site, is_write: true }));
                self.outdate_other_copy(state, window, site);
            }
            self.store(state, window, written, value.filter(|_| !window.is_doubtful));
        }
        self.judge(site, found);
    }

    fn store(&mut self, state: &mut State, window: &Window, written: Written, value: Option<Term>) {
        self.note_swept_write(window.object, &window.region);
        if let Written::Scalar(expr) = written
            && !self.loops.is_empty()
            && !matches!(self.procedure().expr(expr), Expr::Constant(_))
            && self.load(state, window) != value
        {
            self.computed.push(window.cell());
        }
        let is_certain = !window.is_doubtful && !window.is_reshaped && self.sweep.is_none();
        let storage = state.get_mut(&self.objects, window.object);
        storage.store(&mut self.terms, &window.region, value);
        if let (Written::Uniform(constant), true) = (written, is_certain) {
            storage.fill(&window.region, Term::constant(constant));
        }
        if matches!(written, Written::Records) {
            storage.targets_version = self.terms.serial();
            let mut replaced = Vec::new();
            storage.targets.retain(|(cell, target)| {
                let stays = cell.is_disjoint(&mut self.terms, &window.region);
                if let (false, Referent::Memory { window, .. }) = (stays, target) {
                    replaced.push(window.object);
                }
                stays
            });
            replaced.into_iter().for_each(|object| self.forget(state, object));
        }
    }

    fn outdate_other_copy(&mut self, state: &mut State, window: &Window, site: Site) {
        let storage = state.get_mut(&self.objects, window.object);
        let is_mapped = storage.mapping_over(&mut self.terms, &window.region).is_some();
        let (written, other, flaw) = match self.launch {
            Some(_) if is_mapped => (&mut storage.device, &mut storage.host, Flaw::WrittenOnDevice),
            Some(_) => return storage.forget_contents(),
            None => (&mut storage.host, &mut storage.device, Flaw::WrittenOnHost),
        };
        written.mend(&mut self.terms, &window.region);
        if is_mapped {
            let region = window.region.clone();
            other.add(&mut self.terms, Defect { region, flaw, cause: Some(site), carried_by: None });
        }
    }

    /// Checks that the memory is there and that no queued work is in the way.
    fn touch(&mut self, state: &mut State, access: Reach) -> Option<Fault> {
        match self.launch {
            Some(launch) => self.touch_on_device(state, access, launch),
            None => self.touch_on_host(state, access),
        }
    }

    fn touch_on_host(&mut self, state: &State, Reach { window, path, site, is_write }: Reach) -> Option<Fault> {
        self.observe_host_access(window.object);
        let storage = state.get(&self.objects, window.object);
        let conflicts = [Some(Work::WritesHost), is_write.then_some(Work::ReadsHost)];
        let mut conflicts = conflicts.into_iter().flatten();
        let queued = conflicts.find_map(|work| storage.unawaited(&mut self.terms, work, &window.region, None))?;
        Some(Fault::missing_wait(queued, site, window.object, self.procedure().spell(path)))
    }

    fn touch_on_device(&mut self, state: &mut State, access: Reach, launch: Launch) -> Option<Fault> {
        let Reach { window, path, is_write, .. } = access;
        let storage = state.get(&self.objects, window.object);
        let fault = self.missing_on_device(&storage, access).or_else(|| {
            // A `firstprivate` copy inherits the queued work that it was taken too early for.
            let is_private = self.objects[window.object].is_private;
            let (work, queue) = if is_private { (Work::WritesHost, None) } else { (Work::WritesDevice, launch.queue) };
            let queued = storage
                .unawaited(&mut self.terms, work, &window.region, queue)
                .filter(|_| !(is_private && is_write))?;
            Some(Fault::missing_wait(queued, launch.site, window.object, self.procedure().spell(path)))
        });
        if !storage.mappings.is_empty() {
            let work = if is_write { Work::WritesDevice } else { Work::ReadsDevice };
            drop(storage);
            self.enqueue(state, (window.object, &window.region), work, launch);
        }
        fault
    }

    fn missing_on_device(&mut self, storage: &Storage, Reach { window, path, site, .. }: Reach) -> Option<Fault> {
        let is_linked = self.objects[window.object].declared == Some(Declared::Link);
        let (problem, mapping) = match storage.presence(&mut self.terms, &window.region) {
            Presence::Absent if window.is_unattached || is_linked => (Problem::NotPresent, None),
            Presence::Present(index) if window.is_unattached => (Problem::NotAttached, Some(index)),
            Presence::Partial(index) if storage.mappings.len() == 1 && !window.is_reshaped => {
                (Problem::OutsideSection, Some(index))
            }
            _ => return None,
        };
        let fault = Fault::new(problem, site, window.object, self.procedure().spell(path));
        Some(match mapping {
            Some(index) => fault.mapped_at(storage.mappings[index].since),
            None => fault.caused_by(storage.unmapped_at),
        })
    }

    /// Records `work` if the operation that does it is asynchronous.
    pub(super) fn enqueue(&mut self, state: &mut State, (object, region): (ObjectId, &Region), work: Work, by: Launch) {
        let Some(queue) = by.queue else { return };
        let queued = Queued { work, region: region.clone(), queues: smallvec::smallvec![queue], site: by.site };
        let storage = state.get_mut(&self.objects, object);
        let was_idle = storage.queued.is_empty();
        storage.enqueue(queued);
        if was_idle && !state.busy.contains(&object) {
            state.busy.push(object);
        }
    }

    fn capture(&mut self, state: &mut State, from: PathId, to: VariableId, is_implicit: bool) {
        let Some(Binding::Memory(copy)) = self.frame().variables.get(to.0 as usize).cloned() else { return };
        let source = self.only_window(state, from);
        if let Some(source) = source.as_ref().filter(|it| is_implicit && self.objects[it.object].declared.is_some()) {
            // `declare` is a visible data clause, so the construct uses the device copy (OpenACC 3.3, section 2.6.2).
            self.frame_mut().variables[to.0 as usize] = Binding::Memory(source.clone());
            return;
        }
        let mut captured = Storage { is_uncertain: false, ..Storage::unknown(self.terms.serial()) };
        if let Some(source) = source {
            let storage = state.get(&self.objects, source.object);
            captured.values.extend(self.load(state, &source).map(|value| (copy.region.clone(), value)));
            if source.region == copy.region && self.launch.is_none() {
                (captured.host, captured.queued) = (storage.host.clone(), storage.queued.clone());
            }
        }
        state.set(copy.object, captured);
    }
}
