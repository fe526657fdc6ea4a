//! The data actions of OpenACC 3.3, section 2.7.2.

use smallvec::smallvec;

use super::observe::Movement;
use super::{Launch, Machine};
use crate::analysis::summary::{Action, DataAction, Directive, Fill, Implicit, Queue, Waits};
use crate::check::fault::{Fault, Problem};
use crate::check::program::Site;
use crate::check::region::Region;
use crate::check::state::{OpenClause, State};
use crate::check::storage::{Cell, Defect, Flaw, Hold, Mapping, ObjectId, Presence, Storage, Window, Work};
use crate::check::term::Term;

/// A clause as it runs.
#[derive(Clone, Copy)]
struct Running<'c> {
    clause: &'c DataAction,
    site: Site,
    queue: Option<Term>,
}

impl Running<'_> {
    fn fault(self, problem: Problem, object: ObjectId) -> Fault {
        Fault::new(problem, self.site, object, &self.clause.text)
    }

    fn launch(self) -> Launch {
        Launch { site: self.site, queue: self.queue }
    }

    /// The fault in needing data with this presence.
    fn absence(self, storage: &Storage, window: &Window, presence: Presence) -> Option<Fault> {
        match presence {
            Presence::Absent => Some(self.fault(Problem::NotPresent, window.object).caused_by(storage.unmapped_at)),
            Presence::Partial(index) if !window.is_reshaped && self.clause.implicit.is_none() => {
                Some(self.fault(Problem::PartiallyPresent, window.object).mapped_at(storage.mappings[index].since))
            }
            _ => None,
        }
    }
}

impl Machine<'_> {
    pub(super) fn direct(&mut self, state: &mut State, directive: &Directive) {
        let queue = self.queue(state, directive.queue);
        match &directive.waits {
            Waits::None => {}
            Waits::All => self.wait(state, None, queue),
            Waits::Queues(awaited) => {
                for &awaited in awaited {
                    if let Some(awaited) = self.queue(state, Queue::Numbered(awaited)) {
                        self.wait(state, Some(awaited), queue);
                    }
                }
            }
        }
        self.spend(4 * directive.clauses.len());
        for clause in &directive.clauses {
            let step = Running { clause, site: self.site(clause.spot), queue };
            let fault = self.run_clause(state, step);
            self.judge(step.site, fault);
        }
    }

    fn run_clause(&mut self, state: &mut State, step: Running) -> Option<Fault> {
        if let (Action::Close { copies_out }, Some(entry)) = (step.clause.action, step.clause.opened_at) {
            return self.close(state, step, self.site(entry), copies_out);
        }
        let window = self.clause_window(state, step.clause)?;
        match step.clause.action {
            Action::Enter { fill, is_structured } => self.enter(state, step, &window, fill, is_structured),
            Action::Exit { copies_out, finalize } => self.exit(state, step, &window, copies_out, finalize),
            Action::Update { to_host, if_present } => self.update(state, step, &window, to_host, if_present),
            Action::Attach { is_structured } => {
                let attached = self.attach(state, &window);
                state.open.extend(is_structured.then_some(OpenClause { site: step.site, held: None, attached }));
                None
            }
            Action::Detach => {
                state.detach(&self.objects, window.descriptor.as_ref()?, false);
                None
            }
            Action::UseDevice { if_present } => {
                let storage = state.get_mut(&self.objects, window.object);
                // Whoever gets the address may read, write and queue as they please.
                storage.forget_contents();
                let presence = storage.presence(&mut self.terms, &window.region);
                step.absence(storage, &window, presence).filter(|_| presence == Presence::Absent && !if_present)
            }
            Action::Close { .. } | Action::Nothing => None,
        }
    }

    /// The memory that a clause is about, if it is about any and we know which.
    fn clause_window(&mut self, state: &mut State, clause: &DataAction) -> Option<Window> {
        let Some(mut windows) = clause.path.and_then(|path| self.windows(state, path)) else {
            self.forget_aliases(state, None, Storage::forget_mappings);
            return None;
        };
        if windows.len() > 1 || windows.iter().any(|window| window.is_doubtful) {
            for window in &windows {
                state.get_mut(&self.objects, window.object).forget_mappings();
                if let Some((parent, _)) = window.descriptor {
                    state.get_mut(&self.objects, parent).is_uncertain = true;
                }
            }
            return None;
        }
        let window = windows.pop().filter(|window| !window.region.is_empty(&mut self.terms))?;
        self.forget_aliases(state, Some(&window), Storage::forget_mappings);
        Some(window)
    }

    fn attach(&mut self, state: &mut State, window: &Window) -> Option<Cell> {
        let (parent, cell) = window.descriptor.as_ref()?;
        if state.get(&self.objects, *parent).presence(&mut self.terms, cell) == Presence::Absent {
            return None;
        }
        state.get_mut(&self.objects, *parent).attached.push(cell.clone());
        window.descriptor.clone()
    }

    fn enter(
        &mut self,
        state: &mut State,
        step: Running,
        window: &Window,
        fill: Fill,
        is_structured: bool,
    ) -> Option<Fault> {
        let repeats = self.loops.iter().rev().find_map(|active| active.sampled_trips).filter(|_| !is_structured);
        let is_implicit = step.clause.implicit.is_some();
        let hold = Hold { site: step.site, is_structured, is_implicit, repeats, skipped_at: None, rival: None };
        let storage = state.get_mut(&self.objects, window.object);
        let presence = storage.presence(&mut self.terms, &window.region);
        let mut fault =
            step.absence(storage, window, presence).filter(|_| presence != Presence::Absent || fill == Fill::Fail);
        match presence {
            Presence::Absent | Presence::Unknown if fill == Fill::Skip => return None,
            // An implicit clause is content with the part that is there.
            Presence::Present(index) | Presence::Partial(index)
                if is_implicit || presence == Presence::Present(index) =>
            {
                let mapping = &mut storage.mappings[index];
                mapping.is_piled |= repeats.is_some() && mapping.holds.iter().any(|old| old.site == step.site);
                mapping.holds.push(hold);
                self.observe_clause(step.site, window, Movement::None);
            }
            _ => {
                let (region, since) = (window.region.clone(), Some(step.site));
                storage.mappings.push(Mapping {
                    region,
                    holds: smallvec![hold],
                    is_permanent: false,
                    is_piled: false,
                    since,
                });
                if presence == Presence::Absent {
                    fault = fault.or(self.fill(state, step, window, fill));
                } else {
                    storage.is_uncertain = true;
                    if fill != Fill::Fail {
                        storage.device.mend(&mut self.terms, &window.region);
                    }
                    self.observe_clause(step.site, window, Movement::Perhaps);
                }
            }
        }
        let attached = self.attach(state, window);
        if is_structured {
            state.open.push(OpenClause { site: step.site, held: Some(window.cell()), attached });
        } else {
            self.note_entry(step.site, window.object, &step.clause.text);
            self.frame_mut().entered.insert(window.object);
        }
        fault
    }

    /// Gives a new device copy its first contents.
    fn fill(&mut self, state: &mut State, step: Running, window: &Window, fill: Fill) -> Option<Fault> {
        self.observe_clause(step.site, window, Movement::Certain);
        if fill == Fill::Copy {
            return self.transfer(state, step, &window.cell(), false);
        }
        let device = &mut state.get_mut(&self.objects, window.object).device;
        device.mend(&mut self.terms, &window.region);
        if fill == Fill::Nothing {
            let region = window.region.clone();
            device.add(
                &mut self.terms,
                Defect { region, flaw: Flaw::NeverFilled, cause: Some(step.site), carried_by: None },
            );
        }
        None
    }

    fn transfer(&mut self, state: &mut State, step: Running, (object, region): &Cell, to_host: bool) -> Option<Fault> {
        let (storage, terms) = (state.get_mut(&self.objects, *object), &mut self.terms);
        let conflicts = [Some(Work::WritesDevice), (!to_host).then_some(Work::WritesHost)];
        let queued =
            conflicts.into_iter().flatten().find_map(|work| storage.unawaited(terms, work, region, step.queue));
        let fault = queued.map(|queued| Fault::missing_wait(queued, step.site, *object, &step.clause.text));
        let works: &[Work] = if to_host {
            // Writing back the bytes that the host already has disturbs nobody.
            let is_update = matches!(step.clause.action, Action::Update { .. });
            let brings_news = storage.host.find(terms, region).is_some() || storage.is_uncertain && is_update;
            storage.host.receive(terms, &storage.device, region, step.site);
            if brings_news { &[Work::WritesHost] } else { &[] }
        } else {
            storage.device.receive(terms, &storage.host, region, step.site);
            if step.clause.implicit == Some(Implicit::Scalar) { &[] } else { &[Work::ReadsHost, Work::WritesDevice] }
        };
        for &work in works {
            self.enqueue(state, (*object, region), work, step.launch());
        }
        fault
    }

    fn update(
        &mut self,
        state: &mut State,
        step: Running,
        window: &Window,
        to_host: bool,
        if_present: bool,
    ) -> Option<Fault> {
        let storage = state.get(&self.objects, window.object);
        let presence = storage.presence(&mut self.terms, &window.region);
        let absence = step.absence(&storage, window, presence).filter(|_| !if_present);
        drop(storage);
        if presence == Presence::Absent {
            self.observe_clause(step.site, window, Movement::None);
            return absence;
        }
        self.observe_clause(step.site, window, Movement::Certain);
        if !to_host {
            // The device's descriptors are overwritten with the host's, which hold host addresses.
            state
                .get_mut(&self.objects, window.object)
                .attached
                .retain(|cell| !window.region.contains(&mut self.terms, cell));
        }
        absence.or(self.transfer(state, step, &window.cell(), to_host))
    }

    fn close(&mut self, state: &mut State, step: Running, entry: Site, copies_out: bool) -> Option<Fault> {
        let open = state.open.remove(state.open.iter().rposition(|open| open.site == entry)?);
        if let Some(descriptor) = &open.attached {
            state.detach(&self.objects, descriptor, false);
        }
        let cell = open.held.filter(|(object, _)| state.is_touched(*object))?;
        let mappings = &mut state.get_mut(&self.objects, cell.0).mappings;
        let (index, hold) = mappings
            .iter()
            .enumerate()
            .find_map(|(index, mapping)| Some((index, mapping.holds.iter().rposition(|hold| hold.site == entry)?)))?;
        mappings[index].holds.remove(hold);
        self.unmap_if_unheld(state, step, &cell, index, copies_out)
    }

    fn exit(
        &mut self,
        state: &mut State,
        step: Running,
        window: &Window,
        copies_out: bool,
        finalize: bool,
    ) -> Option<Fault> {
        if let Some(descriptor) = &window.descriptor {
            state.detach(&self.objects, descriptor, finalize);
        }
        let storage = state.get_mut(&self.objects, window.object);
        let index = match storage.presence(&mut self.terms, &window.region) {
            Presence::Present(index) => index,
            Presence::Absent => {
                self.leaks.excused.insert(window.object);
                return Some(step.fault(Problem::ExitWithoutEnter, window.object).caused_by(storage.unmapped_at));
            }
            presence => {
                let fault = step.absence(storage, window, presence);
                storage.forget_mappings();
                return fault;
            }
        };
        let mapping = &mut storage.mappings[index];
        if mapping.dynamic_holds().next().is_none() {
            self.leaks.excused.insert(window.object);
            let is_fault = !storage.is_uncertain && !mapping.is_permanent;
            return is_fault.then(|| step.fault(Problem::ExitInConstruct, window.object).mapped_at(mapping.since));
        }
        if finalize {
            self.leaks.closed.extend(mapping.dynamic_holds().map(|hold| hold.site));
            mapping.holds.retain(|hold| hold.is_structured);
        } else if self.is_count_unknown(mapping) {
            storage.forget_mappings();
            return None;
        } else {
            self.leaks.closed.extend(drop_dynamic_hold(mapping, step.site));
        }
        self.unmap_if_unheld(state, step, &window.cell(), index, copies_out)
    }

    /// Whether the count of `mapping` after one more exit depends on iterations that were not followed.
    fn is_count_unknown(&self, mapping: &Mapping) -> bool {
        let mut sampled = self.loops.iter().filter_map(|active| active.sampled_trips);
        let count = mapping.dynamic_holds().count();
        let repeats = mapping.dynamic_holds().next_back().and_then(|hold| hold.repeats);
        if sampled.clone().any(|trips| Some(trips) == repeats) {
            false
        } else if mapping.is_piled {
            count == 1 || !self.loops.is_empty()
        } else {
            count > 2 && sampled.next().is_some()
        }
    }

    fn unmap_if_unheld(
        &mut self,
        state: &mut State,
        step: Running,
        cell: &Cell,
        index: usize,
        copies_out: bool,
    ) -> Option<Fault> {
        let (object, region) = cell;
        let storage = state.get_mut(&self.objects, *object);
        if storage.mappings[index].is_held() {
            self.observe_region(step.site, *object, region, Movement::None);
            return None;
        }
        let mapping = storage.mappings.remove(index);
        let is_uncertain = storage.is_uncertain;
        self.observe_region(
            step.site,
            *object,
            region,
            if is_uncertain { Movement::Perhaps } else { Movement::Certain },
        );
        self.observe_lifetime(*object, &mapping, Some(step.site));
        if is_uncertain {
            if copies_out {
                self.copy_out_perhaps(state, step, *object, region);
            }
            return None;
        }
        let fault = copies_out.then(|| self.transfer(state, step, cell, true)).flatten();
        let (storage, terms) = (state.get_mut(&self.objects, *object), &mut self.terms);
        let fault = fault.or_else(|| {
            let mut works = [Work::WritesDevice, Work::ReadsDevice].into_iter();
            let queued = works.find_map(|work| storage.unawaited(terms, work, &mapping.region, step.queue))?;
            Some(Fault::missing_wait(queued, step.site, *object, &step.clause.text))
        });
        storage.unmapped_at = Some(step.site);
        storage.device.mend(terms, &mapping.region);
        storage.attached.retain(|cell| cell.is_disjoint(terms, &mapping.region));
        storage.queued.retain(|queued| {
            matches!(queued.work, Work::ReadsHost | Work::WritesHost)
                || queued.region.is_disjoint(terms, &mapping.region)
        });
        fault
    }

    /// An unknown caller may hold the data too. Whether or not it does, the host must wait before it reads.
    fn copy_out_perhaps(&mut self, state: &mut State, step: Running, object: ObjectId, region: &Region) {
        let storage = state.get_mut(&self.objects, object);
        let brings_news = storage.host.find(&mut self.terms, region).is_some();
        storage.host.mend(&mut self.terms, region);
        storage.device.mend(&mut self.terms, region);
        if brings_news {
            self.enqueue(state, (object, region), Work::WritesHost, step.launch());
        }
    }
}

/// Drops the dynamic hold that an exit at `site` most likely belongs to, and returns its entry.
fn drop_dynamic_hold(mapping: &mut Mapping, site: Site) -> Option<Site> {
    let holds = &mut mapping.holds;
    let is_beside = |hold: &Hold| !hold.is_structured && hold.site.procedure == site.procedure;
    let index = (holds.iter().rposition(|hold| is_beside(hold) && hold.skipped_at.is_none()))
        .or_else(|| holds.iter().rposition(|hold| !hold.is_structured && hold.skipped_at.is_none()))
        .or_else(|| holds.iter().rposition(|hold| !hold.is_structured))?;
    let dropped = holds.remove(index);
    let is_twin = |hold: &&mut Hold| !hold.is_structured && hold.site != dropped.site;
    if let Some(twin) = holds.iter_mut().rfind(is_twin).filter(|twin| twin.skipped_at.is_none()) {
        twin.rival = Some(dropped.site).filter(|rival| rival.procedure == twin.site.procedure || !is_beside(&dropped));
    }
    Some(dropped.site)
}
