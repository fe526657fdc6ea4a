//! Kernels, and loops without directives: code that is passed over once, for all its iterations together.
//!
//! A sweep never forks. Where a condition is unknown both branches are taken, as some iteration will take each, and
//! their accesses count as touching "some element".

use super::Machine;
use super::flow::with_stack;
use crate::analysis::summary::{Event, ExprId, Loop};
use crate::check::fault::Fault;
use crate::check::program::Site;
use crate::check::region::Region;
use crate::check::state::State;
use crate::check::storage::ObjectId;
use crate::check::term::Atom;
use crate::check::verdicts::Visit;

#[derive(Default)]
pub(super) struct Sweep {
    /// How many unknown conditions guard the current event.
    guards: u32,
    /// How many loops enclose it.
    loops: u32,
    /// What the open loops have written, and whether under a guard.
    writes: Vec<(ObjectId, Region, bool)>,
    /// Reads of flawed bytes that an earlier iteration may yet turn out to have written.
    suspects: Vec<Suspect>,
}

struct Suspect {
    visit: Visit,
    site: Site,
    region: Region,
    is_guarded: bool,
    fault: Fault,
}

impl<'s> Machine<'s> {
    pub(super) fn is_in_swept_loop(&self) -> bool {
        self.sweep.as_ref().is_some_and(|sweep| sweep.loops > 0)
    }

    pub(super) fn is_sweep_guarded(&self) -> bool {
        self.sweep.as_ref().is_some_and(|sweep| sweep.guards > 0 || !self.frame().skipped.is_empty())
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
    pub(super) fn suspect(&mut self, site: Site, region: Region, fault: Fault) {
        let (visit, is_guarded, fault) = (self.current_visit(), self.is_sweep_guarded(), self.with_calls(fault));
        self.sweep_mut().suspects.push(Suspect { visit, site, region, is_guarded, fault });
    }

    /// Sweeps `body` with one state, sends copies of the result to where it may jump, and returns it if it goes on.
    pub(super) fn sweep_alone(
        &mut self,
        mut state: State,
        body: impl FnOnce(&mut Self, &mut State) -> bool,
    ) -> Option<State> {
        self.sweep = Some(Sweep::default());
        let goes_on = body(self, &mut state);
        self.sweep = None;
        for label in std::mem::take(&mut self.frame_mut().skipped) {
            self.jump(label, vec![state.clone()]);
        }
        goes_on.then_some(state)
    }

    pub(super) fn sweep_guarded<T>(&mut self, is_guarded: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.sweep_mut().guards += u32::from(is_guarded);
        let result = body(self);
        self.sweep_mut().guards -= u32::from(is_guarded);
        result
    }

    /// Returns whether the end of `events` can be reached.
    pub(super) fn sweep_events(&mut self, state: &mut State, events: &'s [Event]) -> bool {
        let mut is_reached = true;
        for event in events {
            if self.fuel == 0 {
                return false;
            }
            self.spend(1);
            if let Event::Label(label) = event {
                is_reached |= self.frame_mut().skipped.remove(label);
            } else if is_reached {
                is_reached = with_stack(|| self.sweep_event(state, event));
            }
        }
        is_reached
    }

    fn sweep_event(&mut self, state: &mut State, event: &'s Event) -> bool {
        match event {
            Event::Effect(effect) => self.apply(state, effect),
            Event::Call(call) => return self.sweep_call(state, call),
            Event::If { condition, then, otherwise } => return self.sweep_if(state, *condition, [then, otherwise]),
            Event::Loop(repeated) => return self.sweep_loop(state, repeated),
            Event::Kernel(kernel) => return self.sweep_events(state, &kernel.body),
            Event::While { condition, exit } => {
                let may_enter = self.truth(state, *condition) != Some(false);
                self.frame_mut().skipped.insert(*exit);
                return may_enter;
            }
            Event::Jump(label) => {
                self.frame_mut().skipped.insert(*label);
                return false;
            }
            Event::Stop => return false,
            // Only device code gets here with a directive, and there all data is where it is needed.
            Event::Directive(_) | Event::Label(_) => {}
        }
        true
    }

    fn sweep_if(&mut self, state: &mut State, condition: ExprId, branches: [&'s [Event]; 2]) -> bool {
        match self.truth(state, condition) {
            Some(truth) => self.sweep_events(state, branches[usize::from(!truth)]),
            None => {
                self.sweep_guarded(true, |machine| branches.map(|it| machine.sweep_events(state, it)) != [false; 2])
            }
        }
    }

    pub(super) fn sweep_loop(&mut self, state: &mut State, repeated: &'s Loop) -> bool {
        let bounds = repeated.counter.map(|counter| self.bounds(state, counter));
        if bounds.is_some_and(|bounds| bounds.trips.as_constant().is_some_and(|trips| trips <= 0)) {
            return true;
        }
        let first_write = self.sweep_mut().writes.len();
        self.sweep_mut().loops += 1;
        for &path in &repeated.assigned {
            let unknown = self.unknown();
            self.set_index(state, path, unknown);
        }
        if let Some((counter, bounds)) = repeated.counter.zip(bounds) {
            let serial = self.terms.serial();
            let index = match bounds.consecutive() {
                Some((low, high)) => self.terms.atom(Atom::Index { low, high, is_swept: true, serial }),
                None => self.unknown(),
            };
            self.set_index(state, counter.index, index);
        }
        let reaches_end = self.sweep_events(state, &repeated.body);
        if repeated.counter.is_none() {
            self.frame_mut().skipped.remove(&repeated.labels.start);
        }
        self.sweep_mut().loops -= 1;
        self.end_swept_loop(state, first_write);
        reaches_end || repeated.counter.is_some()
    }

    fn end_swept_loop(&mut self, state: &mut State, first_write: usize) {
        let writes = std::mem::take(&mut self.sweep_mut().writes);
        self.spend((writes.len() - first_write) / 2);
        for (object, region, _) in &writes[first_write..] {
            if state.is_touched(*object) && !state.get(&self.objects, *object).values.is_empty() {
                let unknown = self.unknown();
                state.get_mut(&self.objects, *object).store(&mut self.terms, region, Some(unknown));
            }
        }
        if self.is_in_swept_loop() {
            self.sweep_mut().writes = writes;
            return;
        }
        for Suspect { visit, site, region, is_guarded, fault } in std::mem::take(&mut self.sweep_mut().suspects) {
            self.spend(writes.len() / 8);
            // `a(i) = a(i) + 1` reads before it writes. `a(i) = a(i - 1)` reads what the last iteration wrote.
            let is_excused = writes.iter().any(|(object, written, is_write_guarded)| {
                let is_same_element = *written == region && !is_guarded && !is_write_guarded;
                *object == fault.object && !is_same_element && !written.is_disjoint(&mut self.terms, &region)
            });
            self.verdicts.record(visit, site, (!is_excused).then_some(fault));
        }
    }
}
