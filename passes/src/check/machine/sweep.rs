//! Kernels, and loops without directives: code that is passed over once, for all its iterations together.
//!
//! A sweep never forks. It takes both sides of a branch in turn, and keeps the guard of the paths and iterations that get
//! to each event. An access that only some iterations make counts as touching "some element".

use super::Machine;
use super::flow::with_stack;
use crate::analysis::summary::{Event, Label, Loop};
use crate::check::fault::Fault;
use crate::check::logic::{Atom, Guard, Term, Trust};
use crate::check::memory::{ObjectId, Region, State};
use crate::check::verdicts::Visit;

#[derive(Default)]
pub(super) struct Sweep {
    /// The paths and iterations that get to the current event, and the paths on which any iteration does.
    reach: Guard,
    paths: Guard,
    /// The iterations that have just stopped the program. They go on with the others, so as not to hide what those touch.
    stopped: Guard,
    /// How many loops enclose the current event.
    loops: u32,
    /// What the open loops have written, and whether only some iterations did.
    writes: Vec<(ObjectId, Region, bool)>,
    /// Reads of flawed bytes that an earlier iteration may yet turn out to have written.
    suspects: Vec<Suspect>,
}

struct Suspect {
    region: Region,
    is_guarded: bool,
    fault: Fault,
    unless_sound: Option<Visit>,
}

impl<'s> Machine<'s> {
    pub(super) fn is_in_swept_loop(&self) -> bool {
        self.sweep.as_ref().is_some_and(|sweep| sweep.loops > 0)
    }

    /// Whether only some iterations get to the current event.
    pub(super) fn is_sweep_guarded(&self) -> bool {
        self.logic.is_swept(self.reach())
    }

    pub(super) fn reach(&self) -> Guard {
        self.sweep.as_ref().map_or(Guard::ALWAYS, |sweep| sweep.reach)
    }

    pub(super) fn swept_paths(&self) -> Guard {
        self.sweep.as_ref().map_or(Guard::ALWAYS, |sweep| sweep.paths)
    }

    pub(super) fn set_reach(&mut self, reach: Guard) {
        if reach != self.reach() {
            let paths = self.logic.in_some_iteration(reach);
            (self.sweep_mut().reach, self.sweep_mut().paths) = (reach, paths);
        }
    }

    fn sweep_mut(&mut self) -> &mut Sweep {
        self.sweep.as_mut().expect("a sweep is under way")
    }

    pub(super) fn note_swept_write(&mut self, object: ObjectId, region: &Region) {
        if self.is_in_swept_loop() {
            let is_guarded = self.is_sweep_guarded();
            self.sweep_mut().writes.push((object, region.clone(), is_guarded));
        }
    }

    /// Holds back the verdict on a read until the loops around it end.
    pub(super) fn suspect(&mut self, region: &Region, fault: Fault) {
        if let Some((fault, unless_sound)) = self.weigh(fault) {
            let (region, is_guarded) = (region.clone(), self.is_sweep_guarded());
            self.sweep_mut().suspects.push(Suspect { region, is_guarded, fault, unless_sound });
        }
    }

    /// Sweeps `body`, sends the paths that jump out of it to their labels, and returns the others.
    pub(super) fn sweep_alone(&mut self, mut state: State, body: impl FnOnce(&mut Self, &mut State)) -> Option<State> {
        self.sweep = Some(Sweep { reach: Guard::ALWAYS, paths: Guard::ALWAYS, ..Sweep::default() });
        body(self, &mut state);
        let (mut later, skipped) = (self.swept_paths(), std::mem::take(&mut self.frame_mut().skipped));
        self.sweep = None;
        let (goes_on, mut ways) = (later.is_possible(), Vec::new());
        for (label, reach) in skipped.into_iter().rev() {
            // Where it depends on the iteration, nobody knows which way is taken.
            let (paths, unknown) = (self.logic.in_some_iteration(reach), self.logic.lost());
            let taken = self.logic.choose_guard(later, unknown, Guard::ALWAYS);
            ways.push((label, if later.is_possible() { self.logic.and(paths, taken) } else { Guard::ALWAYS }));
            later = self.logic.or(later, paths);
        }
        let mut rest = Some(state);
        for (label, guard) in ways.into_iter().rev() {
            let [taken, others] = rest.map_or([None, None], |state| self.fork(state, guard, None));
            self.jump(label, taken);
            rest = others;
        }
        rest.filter(|_| goes_on)
    }

    pub(super) fn sweep_events(&mut self, state: &mut State, events: &'s [Event]) {
        for event in events {
            if let Event::Label(label) = event {
                let arrivals = self.frame_mut().skipped.remove(label).unwrap_or_default();
                self.rejoin(arrivals);
            } else if self.reach().is_possible() {
                self.frame_mut().steps += 1;
                with_stack(|| self.sweep_event(state, event));
            }
        }
    }

    fn rejoin(&mut self, others: Guard) {
        let mut reach = self.logic.or(self.reach(), others);
        if reach.is_possible() {
            let stopped = std::mem::take(&mut self.sweep_mut().stopped);
            reach = self.logic.or(reach, stopped);
        }
        self.set_reach(reach);
    }

    fn skip_to(&mut self, label: Label) {
        let earlier = self.frame().skipped.get(&label).copied().unwrap_or_default();
        let all = self.logic.or(earlier, self.reach());
        self.frame_mut().skipped.insert(label, all);
    }

    fn sweep_event(&mut self, state: &mut State, event: &'s Event) {
        match event {
            Event::Effect(effect) => self.apply(state, effect),
            Event::Call(call) => self.sweep_call(state, call),
            Event::If { condition, then, otherwise, spot } => {
                let (outer, (guard, _)) = (self.reach(), self.test(state, *condition, *spot));
                let sides = [self.logic.and(outer, guard), self.logic.without(outer, guard)];
                let ends = [(sides[0], then), (sides[1], otherwise)].map(|(side, events)| {
                    self.set_reach(side);
                    self.sweep_events(state, events);
                    self.reach()
                });
                if ends == sides { self.set_reach(outer) } else { self.rejoin(ends[0]) }
            }
            Event::Loop(repeated) => self.sweep_loop(state, repeated),
            Event::Kernel(kernel) => self.sweep_events(state, &kernel.body),
            Event::While { condition, exit, .. } => {
                self.skip_to(*exit);
                let guard = self.condition(state, *condition);
                let inside = self.logic.and(self.reach(), guard);
                self.set_reach(inside);
            }
            Event::Jump(label) => {
                self.skip_to(*label);
                self.set_reach(Guard::NEVER);
            }
            Event::Stop => {
                let (reach, earlier) = (self.reach(), self.sweep_mut().stopped);
                self.sweep_mut().stopped = self.logic.or(earlier, reach);
                self.set_reach(Guard::NEVER);
            }
            // Only device code gets here with a directive, and there all data is where it is needed.
            Event::Directive(_) | Event::Label(_) => {}
        }
    }

    pub(super) fn sweep_loop(&mut self, state: &mut State, repeated: &'s Loop) {
        let bounds = repeated.counter.map(|counter| self.bounds(state, counter));
        if bounds.is_some_and(|bounds| bounds.trips.as_constant().is_some_and(|trips| trips <= 0)) {
            return;
        }
        let (outer, first_write) = (self.reach(), self.sweep_mut().writes.len());
        self.sweep_mut().loops += 1;
        let serial = self.logic.terms.serial();
        for &path in &repeated.assigned {
            let unknown = self.unknown(Trust::Computed);
            self.set_index(state, path, unknown);
        }
        let counting = repeated.counter.zip(bounds).map(|(counter, bounds)| {
            let (low, high) = bounds.consecutive().unwrap_or((Term::ZERO, bounds.trips.plus(-1)));
            let index = self.logic.terms.atom(Atom::Index { low, high, is_swept: true, serial });
            let value = if bounds.consecutive().is_some() { index } else { self.index_after(bounds, index) };
            self.set_index(state, counter.index, value);
            (index, serial, low, bounds.trips)
        });
        self.watch_loop(state, repeated, counting, |this, state| this.sweep_events(state, &repeated.body));
        if repeated.counter.is_some() {
            self.set_reach(outer);
        } else {
            self.frame_mut().skipped.remove(&repeated.labels.start);
            // Every path leaves in the end, and most by the statement that follows.
            let mut exits = self.frame_mut().skipped.range_mut(repeated.labels.end..=repeated.labels.end);
            exits.next().into_iter().for_each(|(_, reach)| *reach = outer);
        }
        self.sweep_mut().loops -= 1;
        self.end_swept_loop(state, first_write);
    }

    fn end_swept_loop(&mut self, state: &mut State, first_write: usize) {
        let mut writes = std::mem::take(&mut self.sweep_mut().writes);
        for (object, region, _) in &writes[first_write..] {
            if state.is_touched(*object) && region.is_cell() {
                let unknown = self.unknown(Trust::Computed);
                state.get_mut(&self.objects, *object).values.replace(&mut self.logic.terms, region, unknown);
            }
        }
        if self.is_in_swept_loop() {
            self.sweep_mut().writes = writes;
            return;
        }
        writes.sort_by_key(|write| write.0);
        for Suspect { region, is_guarded, fault, unless_sound } in std::mem::take(&mut self.sweep_mut().suspects) {
            // `a(i) = a(i) + 1` reads before it writes. `a(i) = a(i - 1)` reads what the last iteration wrote.
            let own = writes[writes.partition_point(|write| write.0 < fault.object)..]
                .iter()
                .take_while(|it| it.0 == fault.object);
            let is_excused = own.into_iter().any(|(_, written, is_write_guarded)| {
                let is_same_element = *written == region && !is_guarded && !is_write_guarded;
                !is_same_element && !written.is_disjoint(&self.logic.terms, &region)
            });
            if !is_excused {
                self.verdicts.record(fault, unless_sound);
            }
        }
    }
}
