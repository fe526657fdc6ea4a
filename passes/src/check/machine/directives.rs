//! The data actions of OpenACC 3.3, section 2.7.2, but for those on the reference counters.

use super::observe::Movement;
use super::{Launch, Machine};
use crate::analysis::summary::{Action, DataAction, Directive, Implicit, Queue, Waits};
use crate::check::coverage::Reason;
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Risk, Term};
use crate::check::memory::{ObjectId, Presence, Region, State, Storage, Window, Work};
use crate::check::program::Site;

/// A clause as it runs on one piece of memory.
#[derive(Clone, Copy)]
pub(super) struct Running<'c> {
    pub clause: &'c DataAction,
    pub site: Site,
    pub queue: Option<Term>,
    pub object: ObjectId,
    pub region: &'c Region,
    /// The paths on which the clause names this memory.
    pub within: Guard,
}

impl<'c> Running<'c> {
    pub(super) fn fault(self, problem: Problem, when: Guard) -> Fault {
        Fault::new(problem, self.site, self.object, Risk::opposed(when))
    }

    pub(super) fn launch(self) -> Launch {
        Launch { site: self.site, queue: self.queue }
    }

    pub(super) fn memory(self) -> (ObjectId, &'c Region) {
        (self.object, self.region)
    }

    /// The fault in needing data with this presence.
    pub(super) fn absence(self, storage: &Storage, window: &Window, presence: Presence, when: Guard) -> Option<Fault> {
        match presence {
            Presence::Absent => Some(Fault { cause: storage.unmapped_at, ..self.fault(Problem::NotPresent, when) }),
            Presence::Partial(index) if !window.is_reshaped && self.clause.implicit.is_none() => {
                Some(Fault { mapped_at: storage.mappings[index].since, ..self.fault(Problem::PartiallyPresent, when) })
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
        self.frame_mut().steps += 4 * directive.clauses.len();
        let (mut statement, mut is_followed) = (directive.spot, true);
        for clause in &directive.clauses {
            match (clause.action, clause.opened_at) {
                (Action::Close { copies_out }, Some(entry)) => self.close(state, clause, queue, entry, copies_out),
                _ => {
                    is_followed &= self.run_clause(state, clause, queue);
                    statement = Some(self.procedure().statement(clause.spot));
                }
            }
        }
        if let Some(spot) = statement {
            *self.trace.statements.entry(self.site(spot)).or_default() |= is_followed;
        }
    }

    /// Returns whether it is known which memory the clause is about.
    fn run_clause(&mut self, state: &mut State, clause: &DataAction, queue: Option<Term>) -> bool {
        let site = self.site(clause.spot);
        self.frame_mut().opened.remove(&clause.spot);
        let windows = clause.path.and_then(|path| self.windows(state, path));
        let Some(windows) = windows.as_ref().filter(|windows| windows.iter().all(|window| !window.is_doubtful)) else {
            if windows.is_none() {
                self.forget_aliases(state, None, Storage::forget_mappings);
            }
            for window in windows.iter().flatten() {
                state.get_mut(&self.objects, window.object).forget_mappings(&mut self.logic);
                if let Some((parent, _)) = window.descriptor.as_deref() {
                    state.get_mut(&self.objects, *parent).uncertain = Guard::ALWAYS;
                }
            }
            self.lose_track(site, Reason::UnknownMemory(clause.text.clone()));
            return false;
        };
        for window in windows {
            if !window.region.is_empty(&self.logic.terms) {
                self.forget_aliases(state, Some(window), Storage::forget_mappings);
                let step =
                    Running { clause, site, queue, object: window.object, region: &window.region, within: window.when };
                self.act(state, step, window);
            }
        }
        true
    }

    fn act(&mut self, state: &mut State, step: Running, window: &Window) {
        let cases = state.get(&self.objects, window.object).presence(&mut self.logic, &window.region, window.when);
        let is_unknown = cases.iter().all(|case| case.0 == Presence::Unknown) && !cases.is_empty();
        if is_unknown && self.is_whole_program() {
            self.lose_track(step.site, Reason::UnknownPresence(step.clause.text.clone()));
        }
        let mut faults = Vec::new();
        for (presence, when) in cases {
            let absence = step.absence(&state.get(&self.objects, window.object), window, presence, when);
            faults.extend(match step.clause.action {
                Action::Enter { fill, is_structured } => {
                    self.enter(state, step, (presence, when), absence, fill, is_structured)
                }
                Action::Exit { copies_out, finalize } => {
                    self.exit(state, step, (presence, when), absence, copies_out, finalize)
                }
                Action::Update { to_host, if_present } => {
                    let untimely = self.update(state, step, (presence, when), to_host);
                    absence.filter(|_| !if_present).or(untimely)
                }
                Action::UseDevice { if_present } => absence.filter(|_| presence == Presence::Absent && !if_present),
                _ => None,
            });
        }
        self.count_attachment(state, step, window);
        if is_unknown && faults.is_empty() {
            // That shows no iteration to be sound.
            return state.get_mut(&self.objects, step.object).drop_unheld();
        }
        self.conclude(state, step, faults);
    }

    pub(super) fn conclude(&mut self, state: &mut State, step: Running, faults: Vec<Fault>) {
        state.get_mut(&self.objects, step.object).drop_unheld();
        if faults.is_empty() {
            self.judge(step.site, None);
        }
        for fault in faults {
            self.judge(step.site, Some(Fault { name: step.clause.text.clone(), within: step.within, ..fault }));
        }
    }

    /// The fault of `step` on the paths of `when`, where it needs all queued `works` to be over.
    pub(super) fn untimely(&mut self, state: &State, step: Running, works: &[Work], when: Guard) -> Option<Fault> {
        let fault = self.missing_wait(state, step.memory(), works, step.launch())?;
        let [sure, unopposed] = [fault.risk.sure, fault.risk.unopposed].map(|guard| self.logic.split(guard, when)[0]);
        Some(Fault { risk: Risk { sure, unopposed }, ..fault }).filter(|fault| fault.risk.is_possible())
    }

    pub(super) fn transfer(&mut self, state: &mut State, step: Running, when: Guard, to_host: bool) -> Option<Fault> {
        let conflicts = [Work::WritesDevice, Work::WritesHost, Work::ReadsDevice];
        let mut fault = self.untimely(state, step, if to_host { &conflicts[..1] } else { &conflicts }, when);
        let (storage, logic) = (state.get_mut(&self.objects, step.object), &mut self.logic);
        if to_host {
            let flaws = [&storage.host, &storage.device].map(|copy| copy.flawed(logic, step.region));
            let is_update = matches!(step.clause.action, Action::Update { .. });
            let brings_news = logic.any(flaws.into_iter().chain(is_update.then_some(storage.uncertain)));
            storage.host.receive(logic, &storage.device, step.region, when, step.site);
            let [news, repetition] = logic.split(when, brings_news);
            fault = fault.or_else(|| self.untimely(state, step, &[Work::ReadsHost, Work::WritesHost], news));
            // Writing back the bytes that the host already has disturbs only those who change them.
            let is_scalar = step.clause.implicit == Some(Implicit::Scalar);
            for (paths, work) in [(news, Work::WritesHost), (repetition, Work::ReadsHost)] {
                if paths.is_possible() && !(is_scalar && work == Work::ReadsHost) {
                    self.enqueue(state, step.memory(), paths, work, step.launch());
                }
            }
            self.enqueue(state, step.memory(), when, Work::ReadsDevice, step.launch());
        } else {
            storage.host.drop_zeros(logic, step.region, when);
            storage.device.receive(logic, &storage.host, step.region, when, step.site);
            for work in [Work::ReadsHost, Work::WritesDevice]
                .into_iter()
                .filter(|_| step.clause.implicit != Some(Implicit::Scalar))
            {
                self.enqueue(state, step.memory(), when, work, step.launch());
            }
        }
        fault
    }

    fn update(
        &mut self,
        state: &mut State,
        step: Running,
        (presence, when): (Presence, Guard),
        to_host: bool,
    ) -> Option<Fault> {
        if presence == Presence::Absent {
            self.observe_clause(step, Movement::None);
            return None;
        }
        self.observe_clause(step, Movement::Certain);
        self.transfer(state, step, when, to_host)
    }
}
