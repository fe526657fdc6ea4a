//! The reference and attachment counters of OpenACC 3.3, sections 2.6.7 and 2.6.8.

use super::Machine;
use super::directives::Running;
use super::observe::Movement;
use crate::analysis::summary::{Action, DataAction, Fill, Spot};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Logic, Term};
use crate::check::memory::{Attachment, Cell, Defect, Flaw, Hold, Mapping, Presence, State, Window, Work};
use crate::check::program::Site;

/// A counter that is higher than this is unknown.
const MOST_HOLDS: usize = 48;

/// What a clause of a construct must undo at its end.
#[derive(Clone)]
pub(super) struct Opened {
    memory: Cell,
    within: Guard,
    /// The descriptor that it attached, and on which paths.
    attached: Option<(Cell, Guard)>,
}

impl Machine<'_> {
    pub(super) fn count_attachment(&mut self, state: &mut State, step: Running, window: &Window) {
        let (is_structured, mut attached) = match step.clause.action {
            Action::Enter { is_structured, .. } | Action::Attach { is_structured } => (is_structured, None),
            action => {
                if let (Action::Exit { .. } | Action::Detach, Some((parent, cell))) =
                    (action, window.descriptor.as_deref())
                    && !state.get(&self.objects, *parent).attached.is_empty()
                {
                    let altogether = matches!(action, Action::Exit { finalize: true, .. });
                    state.get_mut(&self.objects, *parent).detach(&mut self.logic, cell, window.when, altogether);
                }
                return;
            }
        };
        if let Some((parent, cell)) = window.descriptor.as_deref() {
            let absent = state.get(&self.objects, *parent).absent(&mut self.logic, cell);
            let when = self.logic.without(window.when, absent);
            if when.is_possible() {
                state.get_mut(&self.objects, *parent).attached.push(Attachment { descriptor: cell.clone(), when });
                attached = Some(((*parent, cell.clone()), when));
            }
        }
        if is_structured {
            let opened = Opened { memory: window.cell(), within: window.when, attached };
            self.frame_mut().opened.entry(step.site.spot).or_default().push(opened);
        }
    }

    pub(super) fn enter(
        &mut self,
        state: &mut State,
        step: Running,
        (presence, when): (Presence, Guard),
        absence: Option<Fault>,
        fill: Fill,
        is_structured: bool,
    ) -> Option<Fault> {
        let repeats = self.loops.iter().rev().find_map(|active| active.sampled_trips).filter(|_| !is_structured);
        let (site, is_implicit) = (step.site, step.clause.implicit.is_some());
        let hold = Hold {
            site,
            when,
            is_structured,
            is_implicit,
            repeats,
            skipped_at: None,
            rival: None,
            has_outlived_exit: false,
        };
        let mut fault = absence.filter(|_| presence != Presence::Absent || fill == Fill::Fail);
        let storage = state.get_mut(&self.objects, step.object);
        match presence {
            Presence::Absent | Presence::Unknown if fill == Fill::Skip => return None,
            // An implicit clause is content with the part that is there.
            Presence::Present(index) | Presence::Partial(index)
                if is_implicit || presence == Presence::Present(index) =>
            {
                let mapping = &mut storage.mappings[index];
                mapping.is_piled |= repeats.is_some() && mapping.holds.iter().any(|old| old.site == site);
                mapping.holds.push(hold);
                if mapping.holds.len() > MOST_HOLDS {
                    storage.uncertain = Guard::ALWAYS;
                    mapping.holds.retain(|hold| hold.is_structured);
                }
                self.observe_clause(step, Movement::None);
            }
            _ => {
                match storage.mappings.iter_mut().find(|mapping| mapping.region == *step.region) {
                    Some(mapping) => match mapping.holds.last_mut().filter(|last| last.site == site) {
                        // The clause has just counted it on the other paths.
                        Some(last) if !self.logic.split(last.when, when)[0].is_possible() => {
                            last.when = self.logic.or(last.when, when)
                        }
                        _ => mapping.holds.push(hold),
                    },
                    None => {
                        let (region, holds) = (step.region.clone(), vec![hold]);
                        storage.mappings.push(Mapping {
                            region,
                            holds,
                            permanent: Guard::NEVER,
                            is_piled: false,
                            since: Some(site),
                        });
                    }
                }
                if presence == Presence::Absent {
                    fault = fault.or(self.fill(state, step, when, fill));
                } else {
                    storage.uncertain = self.logic.or(storage.uncertain, when);
                    if fill != Fill::Fail {
                        storage.device.mend(&mut self.logic, step.region, when);
                    }
                    self.observe_clause(step, Movement::Perhaps);
                }
            }
        }
        if !is_structured {
            self.note_entry(step);
        }
        fault
    }

    /// Gives a new device copy its first contents.
    fn fill(&mut self, state: &mut State, step: Running, when: Guard, fill: Fill) -> Option<Fault> {
        self.observe_clause(step, Movement::Certain);
        if fill == Fill::Copy {
            return self.transfer(state, step, when, false);
        }
        let device = &mut state.get_mut(&self.objects, step.object).device;
        device.mend(&mut self.logic, step.region, when);
        if fill == Fill::Nothing {
            let defect = Defect::new(&mut self.logic, step.region.clone(), when, Flaw::NeverFilled, Some(step.site));
            device.add(&mut self.logic, defect);
        }
        None
    }

    /// Ends the clause at `entry`, on the paths on which it began.
    pub(super) fn close(
        &mut self,
        state: &mut State,
        clause: &DataAction,
        queue: Option<Term>,
        entry: Spot,
        copies_out: bool,
    ) {
        let site = self.site(clause.spot);
        for Opened { memory: (object, region), within, attached } in
            self.frame().opened.get(&entry).cloned().unwrap_or_default()
        {
            let (entry, mut faults) = (self.site(entry), Vec::new());
            let step = Running { clause, site, queue, object, region: &region, within };
            let mut began = if matches!(clause.keyword, "attach") { Guard::ALWAYS } else { Guard::NEVER };
            for index in 0..state.get(&self.objects, object).mappings.len() {
                let holds = &mut state.get_mut(&self.objects, object).mappings[index].holds;
                let when = self.logic.any(holds.extract_if(.., |hold| hold.site == entry).map(|hold| hold.when));
                began = self.logic.or(began, when);
                faults.extend(
                    when.is_possible().then(|| self.unmap_if_unheld(state, step, index, when, copies_out)).flatten(),
                );
            }
            if let Some(((parent, cell), when)) = attached.filter(|it| state.is_touched(it.0.0)) {
                let when = self.logic.and(when, began);
                state.get_mut(&self.objects, parent).detach(&mut self.logic, &cell, when, false);
            }
            if state.is_touched(object) {
                self.conclude(state, step, faults);
            }
        }
    }

    pub(super) fn exit(
        &mut self,
        state: &mut State,
        step: Running,
        (presence, when): (Presence, Guard),
        absence: Option<Fault>,
        copies_out: bool,
        finalize: bool,
    ) -> Option<Fault> {
        self.leaks.exits.insert(step.site);
        let storage = state.get_mut(&self.objects, step.object);
        let index = match presence {
            Presence::Present(index) => index,
            Presence::Absent => {
                self.leaks.excused.insert(step.object);
                return absence.map(|fault| Fault { problem: Problem::ExitWithoutEnter, ..fault });
            }
            Presence::Partial(_) | Presence::Unknown => {
                // The indices of the other cases must stay.
                storage.uncertain = self.logic.or(storage.uncertain, when);
                storage.forget_contents();
                storage.mappings.iter_mut().for_each(|mapping| drop_all_dynamic(&mut self.logic, mapping, when));
                return absence;
            }
        };
        let mapping = &mut storage.mappings[index];
        let counted = self.logic.any(mapping.dynamic_holds().map(|hold| hold.when));
        let [when, uncounted] = self.logic.split(when, counted);
        let excused = self.logic.or(storage.uncertain, mapping.permanent);
        let fault = Fault {
            mapped_at: mapping.since,
            ..step.fault(Problem::ExitInConstruct, self.logic.without(uncounted, excused))
        };
        if uncounted.is_possible() {
            self.leaks.excused.insert(step.object);
        }
        if finalize {
            self.leaks.closed.extend(mapping.dynamic_holds().map(|hold| hold.site));
            drop_all_dynamic(&mut self.logic, mapping, when);
        } else if self.is_count_unknown(mapping) {
            drop_all_dynamic(&mut self.logic, mapping, Guard::ALWAYS);
            storage.uncertain = Guard::ALWAYS;
            storage.forget_contents();
            return None;
        } else {
            self.leaks.closed.extend(drop_one_dynamic(&mut self.logic, mapping, step.site, when));
        }
        let untimely = when.is_possible().then(|| self.unmap_if_unheld(state, step, index, when, copies_out)).flatten();
        untimely.or(fault.risk.is_possible().then_some(fault))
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
            // Entries that the loop itself made are all accounted for.
            mapping.dynamic_holds().filter(|hold| hold.repeats.is_none()).count() > 2 && sampled.next().is_some()
        }
    }

    /// Removes the device copy where a counter has just been lowered, on the paths of `lowered`, and nothing else holds it.
    fn unmap_if_unheld(
        &mut self,
        state: &mut State,
        step: Running,
        index: usize,
        lowered: Guard,
        copies_out: bool,
    ) -> Option<Fault> {
        let before = state.get(&self.objects, step.object);
        let mapping = before.mappings[index].clone();
        let held = mapping.held(&mut self.logic);
        let [kept, removed] = self.logic.split(lowered, held);
        let [perhaps, when] = self.logic.split(removed, before.uncertain);
        drop(before);
        for (paths, movement) in [(kept, Movement::None), (perhaps, Movement::Perhaps), (when, Movement::Certain)] {
            if paths.is_possible() {
                self.observe_clause(step, movement);
            }
        }
        if removed.is_possible() {
            self.observe_lifetime(step.object, &mapping, Some(step.site));
        }
        if copies_out && perhaps.is_possible() {
            self.copy_out_perhaps(state, step, perhaps);
        }
        if !when.is_possible() {
            return None;
        }
        let whole = Running { region: &mapping.region, ..step };
        let untimely = self.untimely(state, whole, &[Work::WritesDevice, Work::ReadsDevice], when);
        let fault = copies_out.then(|| self.transfer(state, step, when, true)).flatten().or(untimely);
        let (storage, logic) = (state.get_mut(&self.objects, step.object), &mut self.logic);
        storage.unmapped_at = Some(step.site);
        storage.device.mend(logic, &mapping.region, when);
        storage.queued.unmap(logic, &mapping.region, when);
        for attachment in &mut storage.attached {
            if !attachment.descriptor.is_disjoint(&logic.terms, &mapping.region) {
                attachment.when = logic.without(attachment.when, when);
            }
        }
        fault
    }

    /// An unknown caller may hold the data too. Whether or not it does, the host must wait before it reads.
    fn copy_out_perhaps(&mut self, state: &mut State, step: Running, when: Guard) {
        let (storage, logic) = (state.get_mut(&self.objects, step.object), &mut self.logic);
        let flawed = storage.host.flawed(logic, step.region);
        storage.host.mend(logic, step.region, when);
        storage.device.mend(logic, step.region, when);
        let brings_news = logic.and(flawed, when);
        if brings_news.is_possible() {
            self.enqueue(state, step.memory(), brings_news, Work::WritesHost, step.launch());
        }
    }
}

fn drop_all_dynamic(logic: &mut Logic, mapping: &mut Mapping, when: Guard) {
    for hold in mapping.holds.iter_mut().filter(|hold| !hold.is_structured) {
        hold.when = logic.without(hold.when, when);
    }
}

/// Drops, on each path of `when`, the dynamic hold that an exit at `site` most likely belongs to. Returns their entries.
fn drop_one_dynamic(logic: &mut Logic, mapping: &mut Mapping, site: Site, mut when: Guard) -> Vec<Site> {
    let is_beside = |entry: Site| entry.procedure == site.procedure;
    let mut holds: Vec<_> = mapping.holds.iter_mut().rev().filter(|hold| !hold.is_structured).collect();
    holds.sort_by_key(|hold| (hold.skipped_at.is_some(), !is_beside(hold.site)));
    let mut dropped: Vec<Site> = Vec::new();
    let lowered = when;
    for hold in holds {
        let [taken, kept] = logic.split(hold.when, when);
        if taken.is_possible() {
            (when, hold.when) = (logic.split(when, taken)[1], kept);
            dropped.push(hold.site);
        } else if logic.split(kept, lowered)[0].is_possible() {
            // Another procedure's own pair of entry and exit says nothing about this one.
            hold.has_outlived_exit |= is_beside(hold.site) || !dropped.first().is_some_and(|&entry| is_beside(entry));
            let rival = dropped.first().filter(|&&rival| rival != hold.site && hold.skipped_at.is_none());
            hold.rival = rival.copied().filter(|&rival| rival.procedure == hold.site.procedure || !is_beside(rival));
        }
    }
    dropped
}
