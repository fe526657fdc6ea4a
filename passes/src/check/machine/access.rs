//! Reads and writes, on the host and on the device.

use smallvec::smallvec;

use super::{Launch, Machine};
use crate::analysis::summary::{Declared, Effect, Expr, PathId, VariableId, Written};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Risk, Term, Trust};
use crate::check::memory::{Defect, Flaw, Presence, State, Storage, Window, Work};
use crate::check::program::Site;

/// A read or a write of one window.
#[derive(Clone, Copy)]
struct Reach<'w> {
    window: &'w Window,
    /// The paths that make it.
    when: Guard,
    site: Site,
    is_write: bool,
}

impl Machine<'_> {
    pub(super) fn apply(&mut self, state: &mut State, effect: &Effect) {
        match *effect {
            Effect::Read { path, spot } => {
                self.note_access(state, path, self.site(spot), None);
                let windows = self.windows(state, path).unwrap_or_default();
                self.read_windows(state, (path, &windows), Guard::ALWAYS, self.site(spot));
            }
            Effect::Write { path, value, spot } => {
                self.note_access(state, path, self.site(spot), Some(value));
                let windows = self.windows(state, path).unwrap_or_default();
                self.write_windows(state, (path, &windows), value, Guard::ALWAYS, self.site(spot));
            }
            Effect::Clobber(path) => self.clobber(state, path),
            Effect::Escape(path) => self.forget_path(state, path, Trust::Lost),
            Effect::Allocate(ref allocation) => self.allocate(state, allocation),
            Effect::Free { descriptor, is_scope_end, spot } => {
                self.free(state, descriptor, is_scope_end, self.site(spot))
            }
            Effect::Point { descriptor, target, ref lower_bounds } => {
                self.point(state, descriptor, target, lower_bounds)
            }
            Effect::MoveAllocation { from, to, spot } => self.move_allocation(state, from, to, self.site(spot)),
            Effect::Capture { from, to, is_implicit } => self.capture(state, from, to, is_implicit),
            Effect::Discard { variable, spot } => self.discard(state, variable, self.site(spot)),
            Effect::Initialize { path, ref like } => self.initialize(state, path, like),
            Effect::EndOfScope { variable, spot } => self.end_scope(state, variable, self.site(spot)),
            Effect::EarlyReturn(spot) => self.mark_skipped_holds(state, self.site(spot)),
            Effect::Atomic(begins) => self.set_atomic(begins),
            Effect::SetDefaultQueue(queue) => self.set_default_queue(state, queue),
            Effect::SwitchDevice(spot) => self.switch_device(state, self.site(spot)),
        }
    }

    /// Sets a variable of which only the value matters.
    pub(super) fn set_index(&mut self, state: &mut State, path: PathId, value: Term) {
        if let Some(window) = self.only_window(state, path) {
            state.get_mut(&self.objects, window.object).values.set(&mut self.logic.terms, &window.region, value);
        }
    }

    pub(super) fn clobber(&mut self, state: &mut State, path: PathId) {
        for window in self.windows(state, path).unwrap_or_default() {
            state.get_mut(&self.objects, window.object).forget_contents();
            self.store(state, &window, Written::Input, None);
        }
    }

    /// The access that the current paths make to `window`, unless the device has nothing to do with it.
    fn reach_of<'w>(&mut self, state: &State, window: &'w Window, site: Site, is_write: bool) -> Option<Reach<'w>> {
        if self.launch.is_none() {
            self.observe_host_access(window.object);
        }
        let needs_copy =
            window.unattached.is_possible() || self.objects[window.object].declared == Some(Declared::Link);
        if window.is_doubtful
            || state.get(&self.objects, window.object).is_plain() && !(needs_copy && self.launch.is_some())
        {
            return None;
        }
        let paths = self.swept_paths();
        Some(Reach { window, when: self.logic.and(window.when, paths), site, is_write })
    }

    /// The read only happens on the paths of `supposed`.
    pub(super) fn read_windows(
        &mut self,
        state: &mut State,
        (path, windows): (PathId, &[Window]),
        supposed: Guard,
        site: Site,
    ) {
        for window in windows {
            let Some(access) = self.reach_of(state, window, site, false) else { continue };
            let (untimely, flawed) = (self.touch(state, access), self.flawed_read(state, access));
            let [untimely, flawed] =
                [untimely, flawed].map(|fault| fault.map(|it| self.complete(it, access, path, supposed)));
            if untimely.is_some() && self.judge(site, untimely) {
                continue;
            }
            match flawed {
                Some(fault) if self.is_in_swept_loop() => self.suspect(&window.region, fault),
                fault => _ = self.judge(site, fault),
            }
        }
    }

    fn complete(&mut self, fault: Fault, access: Reach, path: PathId, supposed: Guard) -> Fault {
        let [sure, unopposed] = [fault.risk.sure, fault.risk.unopposed].map(|guard| self.logic.and(guard, supposed));
        let within = self.logic.and(fault.within, access.when);
        Fault { risk: Risk { sure, unopposed }, within, name: self.procedure().spell(path), ..fault }
    }

    fn flawed_read(&mut self, state: &State, Reach { window, site, .. }: Reach) -> Option<Fault> {
        let (storage, object) = (state.get(&self.objects, window.object), &self.objects[window.object]);
        let on_device = self.launch.is_some() && !object.is_private;
        let defects = if on_device { &storage.device } else { &storage.host };
        let (risk, defect) = defects
            .find(&mut self.logic, &window.region)
            .filter(|_| object.declared != Some(Declared::DeviceResident))?;
        let (mapped, mapped_at) = storage.mapped(&mut self.logic, &window.region);
        let within = if on_device { mapped } else { Guard::ALWAYS };
        let fault = Fault::new(Problem::of_read(defect.flaw, on_device), site, window.object, risk);
        Some(Fault { cause: defect.cause, transfer: defect.carried_by, mapped_at, within, ..fault })
    }

    pub(super) fn write_windows(
        &mut self,
        state: &mut State,
        (path, windows): (PathId, &[Window]),
        written: Written,
        supposed: Guard,
        site: Site,
    ) {
        let value = match written {
            Written::Scalar(_) if self.is_sweep_guarded() => Some(self.unknown(Trust::Computed)),
            Written::Scalar(value) => Some(self.evaluate(state, value)),
            Written::Uniform(constant) if self.sweep.is_none() => Some(Term::constant(constant)),
            _ => None,
        };
        let is_zero = match written {
            Written::Scalar(value) => matches!(self.procedure().expr(value), Expr::Constant(0)),
            _ => matches!(written, Written::Uniform(0)),
        };
        for window in windows {
            if self.objects[window.object].is_wild {
                self.forget_aliases(state, Some(window), |storage, _| storage.forget_contents());
            }
            if window.is_doubtful {
                state.get_mut(&self.objects, window.object).forget_contents();
            } else if let Some(access) = self.reach_of(state, window, site, true) {
                let fault = self.touch(state, access).map(|fault| self.complete(fault, access, path, supposed));
                self.judge(site, fault);
                self.outdate_other_copy(state, access, supposed, is_zero);
            }
            let is_one = window.region.is_cell() || matches!(written, Written::Uniform(_)) && !window.is_reshaped;
            let value = value.filter(|_| is_one && !window.is_doubtful).and_then(|value| {
                // Memory that is written exists.
                let when = self.swept_paths();
                match self.logic.and(when, if windows.len() > 1 { window.when } else { Guard::ALWAYS }) {
                    Guard::ALWAYS => Some(value),
                    when => self.load(state, window).map(|old| self.logic.choose(when, value, old)),
                }
            });
            self.store(state, window, written, value);
        }
    }

    fn store(&mut self, state: &mut State, window: &Window, written: Written, value: Option<Term>) {
        self.note_swept_write(window.object, &window.region);
        if let Written::Scalar(expr) = written
            && !self.loops.is_empty()
            && !matches!(self.procedure().expr(expr), Expr::Constant(_))
            && value.is_some_and(|value| self.load(state, window) != Some(value))
        {
            self.computed.push(window.cell());
        }
        let storage = state.get_mut(&self.objects, window.object);
        match (value, written) {
            (Some(value), _) => storage.values.set(&mut self.logic.terms, &window.region, value),
            (None, Written::Input) => storage.values.spoil(&mut self.logic.terms, &window.region, Trust::Input),
            (None, Written::Records) => {
                storage.values.spoil(&mut self.logic.terms, &window.region, Trust::Lost);
                let replaced = storage.targets.forget(&mut self.logic, &window.region, |_| false);
                replaced.into_iter().for_each(|object| self.forget(state, object));
            }
            (None, _) => storage.values.spoil(&mut self.logic.terms, &window.region, Trust::Computed),
        }
    }

    fn outdate_other_copy(
        &mut self,
        state: &mut State,
        Reach { window, when, site, .. }: Reach,
        supposed: Guard,
        is_zero: bool,
    ) {
        let (is_private, logic) = (self.objects[window.object].is_private, &mut self.logic);
        let storage = state.get_mut(&self.objects, window.object);
        let (mapped, _) = storage.mapped(logic, &window.region);
        let (written, other, flaw) = match self.launch {
            Some(_) if mapped.is_possible() && !is_private => (
                &mut storage.device,
                &mut storage.host,
                if is_zero { Flaw::ZeroedOnDevice } else { Flaw::WrittenOnDevice },
            ),
            Some(_) => return storage.forget_contents(),
            None => (&mut storage.host, &mut storage.device, Flaw::WrittenOnHost),
        };
        written.mend(logic, &window.region, when);
        let when = [mapped, supposed].into_iter().fold(when, |all, guard| logic.and(all, guard));
        if when.is_possible() {
            let defect = Defect::new(logic, window.region.clone(), when, flaw, Some(site));
            other.add(logic, defect);
        }
    }

    /// Checks that the memory is there and that no queued work is in the way.
    fn touch(&mut self, state: &mut State, access: Reach) -> Option<Fault> {
        let Reach { window, when, site, is_write } = access;
        let memory = (window.object, &window.region);
        let Some(launch) = self.launch else {
            let works = [Work::WritesHost, Work::ReadsHost];
            return self.missing_wait(state, memory, &works[..=usize::from(is_write)], Launch { site, queue: None });
        };
        if self.objects[window.object].is_private {
            // A `firstprivate` copy inherits the queued work that it was taken too early for.
            return self
                .missing_wait(state, memory, &[Work::WritesHost], Launch { queue: None, ..launch })
                .filter(|_| !is_write);
        }
        let works = [Work::WritesDevice, Work::ReadsDevice];
        let fault = self.missing_on_device(state, access);
        let fault = fault.or_else(|| self.missing_wait(state, memory, &works[..=usize::from(is_write)], launch));
        if !state.get(&self.objects, window.object).mappings.is_empty() {
            self.enqueue(state, memory, when, works[usize::from(!is_write)], launch);
        }
        fault
    }

    fn missing_on_device(&mut self, state: &State, Reach { window, when, site, .. }: Reach) -> Option<Fault> {
        let (storage, is_linked) =
            (state.get(&self.objects, window.object), self.objects[window.object].declared == Some(Declared::Link));
        storage.presence(&mut self.logic, &window.region, when).into_iter().find_map(|(presence, when)| {
            let (problem, needed, mapping) = match presence {
                Presence::Absent => {
                    (Problem::NotPresent, if is_linked { Guard::ALWAYS } else { window.unattached }, None)
                }
                Presence::Present(index) => (Problem::NotAttached, window.unattached, Some(index)),
                Presence::Partial(index) if storage.mappings.len() == 1 && !window.is_reshaped => {
                    (Problem::OutsideSection, Guard::ALWAYS, Some(index))
                }
                _ => return None,
            };
            let risk = Some(Risk::opposed(self.logic.split(when, needed)[0])).filter(|risk| risk.is_possible())?;
            let (mapped_at, cause) =
                (mapping.and_then(|it| storage.mappings[it].since), storage.unmapped_at.filter(|_| mapping.is_none()));
            Some(Fault { mapped_at, cause, ..Fault::new(problem, site, window.object, risk) })
        })
    }

    fn capture(&mut self, state: &mut State, from: PathId, to: VariableId, is_implicit: bool) {
        let Some(copy) = self.frame().variables.get(to.0 as usize).cloned().flatten().and_then(|mut it| it.pop())
        else {
            return;
        };
        let source = self.only_window(state, from);
        if let Some(source) = source.as_ref().filter(|it| is_implicit && self.objects[it.object].declared.is_some()) {
            // `declare` is a visible data clause, so the construct uses the device copy (OpenACC 3.3, section 2.6.2).
            self.frame_mut().variables[to.0 as usize] = Some(smallvec![source.clone()]);
            return;
        }
        let mut captured =
            Storage { uncertain: Guard::NEVER, ..Storage::unknown(self.logic.terms.version(Trust::Lost)) };
        if let Some(source) = source {
            let storage = state.get(&self.objects, source.object);
            if let Some(value) = self.load(state, &source).filter(|_| source.free.is_empty()) {
                captured.values.set(&mut self.logic.terms, &copy.region, value);
            }
            if source.region == copy.region && self.launch.is_none() {
                (captured.host, captured.queued) = (storage.host.clone(), storage.queued.clone());
            }
        }
        state.set(copy.object, captured);
    }

    fn discard(&mut self, state: &mut State, variable: PathId, site: Site) {
        if let Some(window) = self.only_window(state, variable).filter(|it| self.objects[it.object].declared.is_none())
        {
            let defect = Defect::new(&mut self.logic, window.region, window.when, Flaw::WrittenPrivately, Some(site));
            state.get_mut(&self.objects, window.object).host.add(&mut self.logic, defect);
        }
    }
}
