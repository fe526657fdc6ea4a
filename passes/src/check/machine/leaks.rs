//! Entries that some path never closes.
//!
//! An object is excused once any path unmaps it while it is absent: its entries and exits then hang on conditions that we
//! cannot relate.

use foldhash::{HashMap, HashSet};

use super::Machine;
use super::directives::Running;
use crate::analysis::summary::{Action, Event};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Risk};
use crate::check::memory::{Hold, ObjectId, State};
use crate::check::program::Site;

/// A `return` is blamed for this many of the latest entries of its procedure.
const MOST_SKIPPED: usize = 64;

#[derive(Default)]
pub(super) struct Evidence {
    /// The variable of each `enter data` clause that ran, as it is spelled there, and the first calls that led to it.
    entries: HashMap<Site, (String, Vec<Site>)>,
    /// The entries that some path closed.
    pub closed: HashSet<Site>,
    /// The `exit data` clauses that ran.
    pub exits: HashSet<Site>,
    pub excused: HashSet<ObjectId>,
}

/// The variable or component that a clause names, without subscripts.
fn last_name(text: &str) -> &str {
    let last = text.rsplit('%').next().unwrap_or(text);
    last.split('(').next().unwrap_or(last)
}

impl<'s> Machine<'s> {
    pub(super) fn note_entry(&mut self, step: Running) {
        if !self.leaks.entries.contains_key(&step.site) {
            self.leaks.entries.insert(step.site, (step.clause.text.clone(), self.calls()));
        }
        self.frame_mut().entered.push(step.object);
    }

    /// Marks the dynamic holds that the current procedure took, and leaves behind at `site`.
    pub(super) fn mark_skipped_holds(&mut self, state: &mut State, site: Site) {
        let is_own = |hold: &Hold| !hold.is_structured && hold.site.procedure == site.procedure;
        for &object in self.frame().entered.iter().rev().take(MOST_SKIPPED) {
            if state.get(&self.objects, object).mappings.iter().any(|mapping| mapping.holds.iter().any(is_own)) {
                let mappings = &mut state.get_mut(&self.objects, object).mappings;
                for hold in mappings.iter_mut().flat_map(|mapping| &mut mapping.holds).filter(|hold| is_own(hold)) {
                    hold.skipped_at.get_or_insert(site);
                }
            }
        }
    }

    /// Reports that nothing will close `hold`, if a run can get so far. Returns whether it can.
    pub(super) fn report_leak(&mut self, object: ObjectId, hold: &Hold, problem: Problem) -> bool {
        let is_opposed = self.leaks.closed.contains(&hold.site) && hold.skipped_at.is_none();
        let risk = Risk { sure: hold.when, unopposed: if is_opposed { Guard::NEVER } else { hold.when } };
        let mut is_reported = false;
        for site in [Some(hold.site), hold.rival].into_iter().flatten() {
            let Some((name, calls)) = self.leaks.entries.get(&site).cloned() else { continue };
            let fault = Fault { name, cause: hold.skipped_at, ..Fault::new(problem, site, object, risk) };
            if let Some((fault, _)) = (!self.leaks.excused.contains(&object)).then(|| self.weigh(fault)).flatten() {
                // The entry is wrong on every path, as it is what leaves the duty.
                self.verdicts.record(Fault { is_certain: true, calls, ..fault }, None);
                is_reported = true;
            }
        }
        is_reported
    }

    /// Reports what `state`, at the end of the root, still holds.
    pub(super) fn report_leaks(&mut self, state: &State) {
        let idle_exits = if self.is_whole_program() { self.idle_exits() } else { HashSet::default() };
        for (object, storage) in state.touched() {
            for mapping in &storage.mappings {
                self.observe_lifetime(object, mapping, None);
                let holds: Vec<_> = mapping.dynamic_holds().collect();
                for (index, hold) in holds.iter().enumerate() {
                    let is_closed = self.leaks.closed.contains(&hold.site);
                    // An unknown caller may close it, unless the procedure shows that it means to do so itself.
                    if !self.is_whole_program() && !(hold.skipped_at.is_some() && is_closed) {
                        continue;
                    }
                    let others = holds.iter().enumerate().filter(|other| other.0 != index);
                    let is_piled = others.into_iter().any(|(_, other)| self.logic.split(hold.when, other.when)[0].is_possible());
                    let has_exit = self.leaks.entries.get(&hold.site).is_some_and(|it| idle_exits.contains(last_name(&it.0)));
                    let is_meant_to_end = is_closed || has_exit || is_piled || hold.has_outlived_exit;
                    self.report_leak(object, hold, if is_meant_to_end { Problem::Leak } else { Problem::NeverUnmapped });
                }
            }
        }
    }

    /// The names in the `exit data` clauses that never ran.
    fn idle_exits(&self) -> HashSet<&'s str> {
        let mut names = HashSet::default();
        self.program.for_each_event(|procedure, event| {
            let Event::Directive(directive) = event else { return };
            let exits = directive.clauses.iter().filter(|clause| matches!(clause.action, Action::Exit { .. }));
            let idle = exits.filter(|clause| !self.leaks.exits.contains(&Site { procedure, spot: clause.spot }));
            names.extend(idle.map(|clause| last_name(&clause.text)));
        });
        names
    }
}
