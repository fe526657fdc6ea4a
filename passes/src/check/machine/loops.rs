//! Loops that contain directives, whose iterations are followed one by one.
//!
//! A short loop is unrolled. Of a longer one we follow the first iteration, one that stands for all in the middle,
//! and the last. Loops with equal bounds have the same three indices, so what one maps the other unmaps.

use super::{ActiveLoop, Machine};
use crate::analysis::summary::{Counter, Loop, Operator};
use crate::check::state::State;
use crate::check::term::{Atom, Term};

/// Loops of up to this many iterations are unrolled.
const LONGEST_UNROLLED: i64 = 16;
/// How many loops deep unrolling goes.
const DEEPEST_UNROLLED: usize = 2;
/// How many iterations of a loop without a counter are followed once its end is unknown.
const SAMPLED_PASSES: usize = 2;

/// The values of a counter in one state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounds {
    pub first: Term,
    pub last: Term,
    pub step: Term,
    pub trips: Term,
}

impl Bounds {
    /// The least and the greatest index, if it takes all values between them.
    pub(super) fn consecutive(self) -> Option<(Term, Term)> {
        match self.step.as_constant()? {
            1 => Some((self.first, self.last)),
            -1 => Some((self.last, self.first)),
            _ => None,
        }
    }
}

impl<'s> Machine<'s> {
    pub(super) fn bounds(&mut self, state: &State, counter: Counter) -> Bounds {
        let [first, last, step] = [counter.first, counter.last, counter.step].map(|expr| {
            let value = self.evaluate(state, expr);
            state.facts.simplify(&mut self.terms, value)
        });
        let distance = match step.as_constant() {
            Some(-1) => self.terms.subtract(first, last).plus(1),
            _ => {
                let distance = self.terms.subtract(last, first);
                let distance = self.terms.add(distance, step);
                self.terms.apply(Operator::Divide, distance, step)
            }
        };
        Bounds { first, last, step, trips: state.facts.simplify(&mut self.terms, distance) }
    }

    pub(super) fn run_loop(&mut self, repeated: &'s Loop, states: Vec<State>) -> Vec<State> {
        let mut results = Vec::new();
        if !self.program.is_eventful(&repeated.body) {
            for state in states {
                results.extend(self.sweep_alone(state, |machine, state| machine.sweep_loop(state, repeated)));
            }
            return self.merge(results);
        }
        let groups = group_by(states, |state| repeated.counter.map(|counter| self.bounds(state, counter)));
        let doubt = self.doubt_in_groups(groups.len());
        let outer_labels = std::mem::replace(&mut self.frame_mut().loop_labels, repeated.labels.clone());
        for (bounds, states) in groups {
            let (site, depth) = (self.site(repeated.spot), self.frames.len());
            self.loops.push(ActiveLoop { site, serial: self.terms.serial(), depth, sampled_trips: None, passes: 0 });
            results.extend(self.doubting(doubt, |machine| match repeated.counter.zip(bounds) {
                Some((counter, bounds)) => machine.run_counted(repeated, counter, bounds, states),
                None => machine.run_uncounted(repeated, states),
            }));
            self.loops.pop();
        }
        self.frame_mut().loop_labels = outer_labels;
        if self.loops.is_empty() {
            self.computed.clear();
            self.exchanged.clear();
        }
        self.merge(results)
    }

    fn active_loop(&mut self) -> &mut ActiveLoop {
        self.loops.last_mut().expect("iterations only run inside a loop")
    }

    fn run_counted(
        &mut self,
        repeated: &'s Loop,
        counter: Counter,
        bounds: Bounds,
        mut states: Vec<State>,
    ) -> Vec<State> {
        let longest =
            if self.loops.len() <= DEEPEST_UNROLLED && self.fuel > self.low_fuel { LONGEST_UNROLLED } else { 2 };
        let unrolled = bounds.trips.as_constant().filter(|&trips| trips <= longest);
        let indices = match unrolled {
            Some(trips) => (0..trips).map(|trip| self.index_after(bounds, Term::constant(trip))).collect(),
            None => self.sample_indices(bounds),
        };
        self.active_loop().sampled_trips = unrolled.is_none().then_some(bounds.trips);
        let (computed, exchanged) = (self.computed.len(), self.exchanged.len());
        for (pass, index) in indices.into_iter().enumerate() {
            if unrolled.is_none() && pass > 0 {
                self.forget_computed(&mut states, computed);
            }
            for state in &mut states {
                self.set_index(state, counter.index, index);
            }
            states = self.run(&repeated.body, states);
            self.active_loop().passes += 1;
        }
        if unrolled.is_none() {
            self.forget_exchanged(&mut states, exchanged);
        }
        states
    }

    fn index_after(&mut self, bounds: Bounds, trips: Term) -> Term {
        let distance = self.terms.apply(Operator::Multiply, trips, bounds.step);
        self.terms.add(bounds.first, distance)
    }

    fn sample_indices(&mut self, bounds: Bounds) -> Vec<Term> {
        self.terms.assume_not_negative(bounds.trips.plus(-3));
        let serial = self.loops.iter().filter(|active| active.sampled_trips == Some(bounds.trips)).count() as u32;
        let between =
            |low: Term, high: Term| Atom::Index { low: low.plus(1), high: high.plus(-1), is_swept: false, serial };
        let middle = match bounds.consecutive() {
            Some((low, high)) => self.terms.atom(between(low, high)),
            None => {
                let trips = self.terms.atom(between(Term::ZERO, bounds.trips.plus(-1)));
                self.index_after(bounds, trips)
            }
        };
        vec![bounds.first, middle, self.index_after(bounds, bounds.trips.plus(-1))]
    }

    /// Unrolls for as long as no path leaves, and then follows a few iterations that stand for the rest.
    fn run_uncounted(&mut self, repeated: &'s Loop, mut states: Vec<State>) -> Vec<State> {
        let (computed, exchanged) = (self.computed.len(), self.exchanged.len());
        let longest = if self.loops.len() == 1 { LONGEST_UNROLLED as usize } else { 2 };
        let leavers = |machine: &Self| machine.frame().waiting.range(repeated.labels.end..).map(|it| it.1.len()).sum();
        let earlier: usize = leavers(self);
        let (mut sampled, mut fallen) = (0, Vec::new());
        while !states.is_empty() && sampled < SAMPLED_PASSES {
            if self.active_loop().passes >= longest || leavers(self) > earlier {
                sampled += 1;
                self.active_loop().sampled_trips = Some(self.unknown());
                self.forget_computed(&mut states, computed);
            }
            fallen.extend(self.run(&repeated.body, states));
            states = self.frame_mut().waiting.remove(&repeated.labels.start).unwrap_or_default();
            self.active_loop().passes += 1;
        }
        if sampled > 0 {
            let mut left = self.frame_mut().waiting.split_off(&repeated.labels.end);
            for states in left.values_mut() {
                self.forget_computed(states, computed);
                self.forget_exchanged(states, exchanged);
            }
            self.frame_mut().waiting.append(&mut left);
        }
        fallen
    }

    /// Accounts for the iterations that are not followed: the scalars computed since `start` become unknown.
    fn forget_computed(&mut self, states: &mut [State], start: usize) {
        let mut seen = foldhash::HashSet::default();
        let mut cells = self.computed.split_off(start);
        cells.retain(|cell| seen.insert(cell.clone()));
        self.spend(cells.len() * states.len());
        for (object, region) in &cells {
            let unknown = self.unknown();
            for state in states.iter_mut().filter(|state| state.is_touched(*object)) {
                state.get_mut(&self.objects, *object).store(&mut self.terms, region, Some(unknown));
            }
        }
        self.computed.append(&mut cells);
    }

    /// After an unknown number of swaps, nobody knows which buffer a descriptor refers to.
    fn forget_exchanged(&mut self, states: &mut [State], start: usize) {
        for index in start..self.exchanged.len() {
            let object = self.exchanged[index];
            for state in states.iter_mut().filter(|state| state.is_touched(object)) {
                self.forget(state, object);
            }
        }
    }
}

/// Groups states by a key, in the order in which the keys first appear.
pub(super) fn group_by<K: PartialEq>(states: Vec<State>, mut key: impl FnMut(&mut State) -> K) -> Vec<(K, Vec<State>)> {
    let mut groups: Vec<(K, Vec<State>)> = Vec::new();
    for mut state in states {
        let key = key(&mut state);
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(state),
            None => groups.push((key, vec![state])),
        }
    }
    groups
}
