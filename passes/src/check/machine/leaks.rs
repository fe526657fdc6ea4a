//! Entries that some path never closes.
//!
//! An object is excused once any path unmaps it while it is absent: its entries and exits then hang on conditions that we
//! cannot relate.

use foldhash::{HashMap, HashSet};

use super::Machine;
use super::directives::Running;
use crate::analysis::summary::{Action, Event, Home};
use crate::check::fault::{Fault, Problem};
use crate::check::logic::{Guard, Risk};
use crate::check::memory::{Hold, Identity, Mapping, Object, ObjectId, State, Storage};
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
    /// The objects that any `enter data` has mapped.
    pub entered: HashSet<ObjectId>,
    pub excused: HashSet<ObjectId>,
    /// The object that each [`Identity::Abandoned`] stands for.
    abandoned: HashMap<ObjectId, ObjectId>,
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
        self.leaks.entered.insert(step.object);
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

    /// Keeps an entry that outlives its memory until the end, as the path may yet stop the program.
    pub(super) fn abandon(&mut self, state: &mut State, object: ObjectId, hold: Hold) {
        let name = self.objects[object].name.clone();
        let limbo = self.objects.intern(Identity::Abandoned(object), || Object::new(name, Storage::default(), 0));
        self.leaks.abandoned.insert(limbo, object);
        let mappings = &mut state.get_mut(&self.objects, limbo).mappings;
        match mappings.iter_mut().flat_map(|mapping| &mut mapping.holds).find(|old| old.site == hold.site) {
            Some(old) => old.when = self.logic.or(old.when, hold.when),
            None => mappings.push(Mapping { holds: vec![hold], permanent: Guard::NEVER, ..Mapping::permanent(None) }),
        }
    }

    /// Reports that nothing will close `hold`, if a run can get so far.
    fn report_leak(&mut self, object: ObjectId, hold: &Hold, problem: Problem) {
        let is_opposed = self.leaks.closed.contains(&hold.site) && hold.skipped_at.is_none();
        let risk = Risk { sure: hold.when, unopposed: if is_opposed { Guard::NEVER } else { hold.when } };
        for site in [Some(hold.site), hold.rival].into_iter().flatten() {
            let Some((name, calls)) = self.leaks.entries.get(&site).cloned() else { continue };
            let fault = Fault { name, cause: hold.skipped_at, ..Fault::new(problem, site, object, risk) };
            if let Some((fault, _)) = (!self.leaks.excused.contains(&object)).then(|| self.weigh(fault)).flatten() {
                // The entry is wrong on every path, as it is what leaves the duty.
                self.verdicts.record(Fault { is_certain: true, calls, ..fault }, None);
            }
        }
    }

    /// Reports what `state`, at the end of the root, still holds.
    pub(super) fn report_leaks(&mut self, state: &State) {
        let idle_exits = if self.is_whole_program() { self.idle_exits() } else { HashSet::default() };
        for (object, storage) in state.touched() {
            for mapping in &storage.mappings {
                self.observe_lifetime(object, mapping, None);
                let exists = state.existence(&self.objects, &mut self.logic, object);
                let holds =
                    mapping.dynamic_holds().map(|hold| Hold { when: self.logic.and(hold.when, exists), ..*hold });
                let holds: Vec<_> = holds.filter(|hold| hold.when.is_possible()).collect();
                for (index, hold) in holds.iter().enumerate() {
                    if let Some(&object) = self.leaks.abandoned.get(&object) {
                        self.report_leak(object, hold, Problem::Leak);
                        continue;
                    }
                    let is_closed = self.leaks.closed.contains(&hold.site);
                    // An unknown caller may close it, unless the procedure shows that it means to do so itself.
                    if !(self.is_whole_program() || hold.skipped_at.is_some() && is_closed) {
                        continue;
                    }
                    let others = holds.iter().enumerate().filter(|other| other.0 != index);
                    let is_piled =
                        others.into_iter().any(|(_, other)| self.logic.split(hold.when, other.when)[0].is_possible());
                    let name = self.leaks.entries.get(&hold.site).map_or("", |entry| last_name(&entry.0));
                    let has_exit =
                        [None, Some(hold.site.procedure)].iter().any(|&scope| idle_exits.contains(&(scope, name)));
                    let is_meant_to_end = is_closed || has_exit || is_piled || hold.has_outlived_exit;
                    self.report_leak(
                        object,
                        hold,
                        if is_meant_to_end { Problem::Leak } else { Problem::NeverUnmapped },
                    );
                }
            }
        }
    }

    /// The names in the `exit data` clauses that never ran, each with the procedure that it is local to. A procedure that
    /// nothing calls says nothing about its arguments.
    fn idle_exits(&self) -> HashSet<(Option<u32>, &'s str)> {
        let mut names = HashSet::default();
        self.program.for_each_event(|index, event| {
            let (Event::Directive(directive), procedure) = (event, self.program.procedure(index)) else { return };
            for clause in directive.clauses.iter().filter(|clause| matches!(clause.action, Action::Exit { .. })) {
                let home = clause.path.and_then(|path| procedure.home(path));
                let is_local = home == Some(&Home::Local)
                    || matches!(home, Some(Home::Dummy(_))) && !self.trace.procedures.contains(&index);
                if !self.leaks.exits.contains(&Site { procedure: index, spot: clause.spot }) {
                    names.insert((is_local.then_some(index), last_name(&clause.text)));
                }
            }
        });
        names
    }
}
