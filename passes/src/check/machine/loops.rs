//! Loops that contain directives, whose iterations are followed one by one.
//!
//! A short loop is unrolled. Of a longer one we follow the first iteration, one that stands for all in the middle,
//! and the last. Loops with equal bounds have the same three indices, so what one maps the other unmaps.

use super::{ActiveLoop, Machine};
use crate::analysis::summary::{Counter, Loop, Operator};
use crate::check::coverage::Reason;
use crate::check::logic::{Atom, Guard, Term, Trust};
use crate::check::memory::{Mapping, State};

/// How often a body runs at most, for all the loops around it together. Those nested more deeply get one pass.
pub(super) const BREADTH: usize = 512;
/// Loops of up to this many iterations are unrolled, if that leaves room for two more loops inside.
const LONGEST_UNROLLED: usize = 16;
/// How many iterations of a loop stand for all.
const SAMPLES: usize = 3;
/// How many iterations of a loop without a counter are followed once its end is unknown.
const SAMPLED_PASSES: usize = 2;

/// An iteration that takes more steps than this is dear to repeat.
const DEAR_PASS: usize = 200_000;

/// The values of a counter.
#[derive(Clone, Copy)]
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
        let [first, last, step] = [counter.first, counter.last, counter.step].map(|expr| self.evaluate(state, expr));
        let terms = &mut self.logic.terms;
        let trips = match step.as_constant() {
            Some(-1) => terms.subtract(first, last).plus(1),
            _ => {
                let distance = terms.subtract(last, first);
                let distance = terms.add(distance, step);
                terms.apply(Operator::Divide, distance, step)
            }
        };
        // A branch may have shown that the loop is short.
        let mut is_at_most = |count: &i64| {
            let guard = self.logic.at_most(trips, Term::constant(*count));
            self.logic.settle(guard) == Guard::ALWAYS
        };
        let most = if trips.as_constant().is_none() && is_at_most(&2) { (0..=2).find(is_at_most) } else { None };
        Bounds { first, last, step, trips: most.map_or(trips, Term::constant) }
    }

    pub(super) fn run_loop(&mut self, repeated: &'s Loop, state: State) -> Option<State> {
        let site = self.site(repeated.spot);
        if !*self.eventful_loops.entry(site).or_insert_with(|| self.program.is_eventful(&repeated.body)) {
            return self.sweep_alone(state, |this, state| this.sweep_loop(state, repeated));
        }
        let (serial, depth, start, breadth) =
            (self.logic.terms.serial(), self.frames.len(), self.logic.next_trail(), self.breadth);
        self.loops.push(ActiveLoop { site, serial, depth, start, sampled_trips: None, passes: 0 });
        let result = match repeated.counter {
            Some(counter) => self.run_counted(repeated, counter, state),
            None => self.run_uncounted(repeated, state),
        };
        self.loops.pop();
        self.breadth = breadth;
        if self.loops.is_empty() {
            self.computed.clear();
            self.exchanged.clear();
        }
        result
    }

    fn active_loop(&mut self) -> &mut ActiveLoop {
        self.loops.last_mut().expect("iterations only run inside a loop")
    }

    fn longest_unrolled(&self) -> usize {
        (self.breadth / (SAMPLES * SAMPLES)).min(LONGEST_UNROLLED).max(self.breadth.min(SAMPLES))
    }

    fn run_counted(&mut self, repeated: &'s Loop, counter: Counter, state: State) -> Option<State> {
        let bounds = self.bounds(&state, counter);
        let unrolled = bounds.trips.as_constant().filter(|&trips| trips <= self.longest_unrolled() as i64);
        let indices = match unrolled {
            Some(trips) => (0..trips).map(|trip| self.index_after(bounds, Term::constant(trip))).collect(),
            None if self.breadth >= SAMPLES => self.sample_indices(bounds),
            None => vec![self.unknown(Trust::Lost)],
        };
        self.breadth /= indices.len().max(1);
        self.active_loop().sampled_trips = unrolled.is_none().then_some(bounds.trips);
        let marks = (self.computed.len(), self.exchanged.len());
        let (before, mut state) = ((unrolled.is_none() && indices.len() == 1).then(|| state.clone()), Some(state));
        for (pass, index) in indices.into_iter().enumerate() {
            let Some(state_now) = &mut state else { break };
            self.logic.follow(state_now.trail);
            if unrolled.is_none() && pass > 0 {
                self.forget_computed(&mut [state_now], marks.0);
            }
            self.set_index(state_now, counter.index, index);
            // What one iteration leaves to the next shows in the second, or in that of a loop further out.
            let may_be_last = unrolled.is_none() && (pass > 0 || self.loops.len() > 1);
            let (start, fuel) = (may_be_last.then(|| state_now.clone()), self.fuel);
            state = self.run(&repeated.body, state);
            self.active_loop().passes += 1;
            if let (Some(start), Some(end)) = (start, &mut state)
                && fuel - self.fuel > DEAR_PASS
                && self.has_same_entries(&start, end)
            {
                self.forget_computed(&mut [end], marks.0);
                break;
            }
        }
        if let Some(state) = state.as_mut().filter(|_| unrolled.is_none()) {
            self.forget_exchanged(&mut [state], marks.1);
            before.iter().for_each(|before| self.forget_other_passes(&mut [state], before, marks.0));
        }
        state
    }

    fn has_same_entries(&self, first: &State, second: &State) -> bool {
        first.differences(second).all(|object| {
            let count = |state: &State| {
                state.get(&self.objects, object).mappings.iter().flat_map(Mapping::dynamic_holds).count()
            };
            count(first) == count(second)
        })
    }

    /// Accounts for all but the one iteration that was followed: what it has mapped or unmapped becomes unknown.
    fn forget_other_passes(&mut self, states: &mut [&mut State], before: &State, computed: usize) {
        let site = self.active_loop().site;
        self.lose_track(site, Reason::OnePass);
        self.forget_computed(states, computed);
        for state in states {
            for object in state.differences(before).collect::<Vec<_>>() {
                let [old, new] = [before, &**state].map(|state| state.get(&self.objects, object));
                if old.mappings != new.mappings || old.targets.listed() != new.targets.listed() {
                    self.forget(state, object);
                }
            }
        }
    }

    pub(super) fn index_after(&mut self, bounds: Bounds, trips: Term) -> Term {
        let distance = self.logic.terms.apply(Operator::Multiply, trips, bounds.step);
        self.logic.terms.add(bounds.first, distance)
    }

    fn sample_indices(&mut self, bounds: Bounds) -> Vec<Term> {
        self.logic.terms.assume_not_negative(bounds.trips.plus(-3));
        let serial = self.loops.iter().filter(|active| active.sampled_trips == Some(bounds.trips)).count() as u32;
        let between =
            |low: Term, high: Term| Atom::Index { low: low.plus(1), high: high.plus(-1), is_swept: false, serial };
        let middle = match bounds.consecutive() {
            Some((low, high)) => self.logic.terms.atom(between(low, high)),
            None => {
                let trips = self.logic.terms.atom(between(Term::ZERO, bounds.trips.plus(-1)));
                self.index_after(bounds, trips)
            }
        };
        vec![bounds.first, middle, self.index_after(bounds, bounds.trips.plus(-1))]
    }

    /// Unrolls for as long as no path leaves, and then follows a few iterations that stand for the rest.
    fn run_uncounted(&mut self, repeated: &'s Loop, state: State) -> Option<State> {
        let marks = (self.computed.len(), self.exchanged.len());
        let before = (self.breadth <= SAMPLES).then(|| state.clone());
        let longest = if self.loops.len() == 1 { LONGEST_UNROLLED } else { 2 };
        let most_sampled = if before.is_some() { 1 } else { SAMPLED_PASSES };
        self.breadth = (self.breadth / (SAMPLES + 1)).max(1);
        let leavers = |this: &Self| this.frame().waiting.range(repeated.labels.end..).map(|it| it.1.len()).sum();
        let earlier: usize = leavers(self);
        let (mut state, mut sampled, mut fallen) = (Some(state), 0, Vec::new());
        while let Some(state_now) = state.as_mut().filter(|_| sampled < most_sampled) {
            if self.active_loop().passes >= longest || leavers(self) > earlier || before.is_some() {
                sampled += 1;
                self.active_loop().sampled_trips = Some(self.unknown(Trust::Lost));
                self.forget_computed(&mut [state_now], marks.0);
            }
            fallen.extend(self.run(&repeated.body, state));
            let again = self.frame_mut().waiting.remove(&repeated.labels.start).unwrap_or_default();
            state = self.merge(again.into_iter());
            self.active_loop().passes += 1;
        }
        // The iterations that were not followed end too.
        if let Some(state) = state.filter(|_| before.is_some() || leavers(self) == earlier && fallen.is_empty()) {
            self.jump(repeated.labels.end, Some(state));
        }
        if sampled > 0 {
            let mut left = self.frame_mut().waiting.split_off(&repeated.labels.end);
            let mut states: Vec<_> =
                left.values_mut().flatten().filter(|it| it.trail >= self.active_loop().start || earlier == 0).collect();
            self.forget_computed(&mut states, marks.0);
            self.forget_exchanged(&mut states, marks.1);
            before.iter().for_each(|before| self.forget_other_passes(&mut states, before, marks.0));
            self.frame_mut().waiting.append(&mut left);
        }
        self.merge(fallen.into_iter())
    }

    /// Accounts for the iterations that are not followed: the scalars computed since `start` become unknown.
    fn forget_computed(&mut self, states: &mut [&mut State], start: usize) {
        let mut seen = foldhash::HashSet::default();
        let mut cells = self.computed.split_off(start);
        cells.retain(|cell| seen.insert(cell.clone()));
        self.frame_mut().steps += cells.len() * states.len();
        for (object, region) in &cells {
            let unknown = self.unknown(Trust::Lost);
            for state in states.iter_mut().filter(|state| state.is_touched(*object)) {
                state.get_mut(&self.objects, *object).values.replace(&mut self.logic.terms, region, unknown);
            }
        }
        self.computed.append(&mut cells);
    }

    /// After an unknown number of swaps, nobody knows which buffer a descriptor refers to.
    fn forget_exchanged(&mut self, states: &mut [&mut State], start: usize) {
        for index in start..self.exchanged.len() {
            let object = self.exchanged[index];
            for state in states.iter_mut().filter(|state| state.is_touched(object)) {
                self.forget(state, object);
            }
        }
    }
}
