//! Control flow over sets of states.

use super::{Launch, Machine};
use crate::analysis::summary::{Event, ExprId, Kernel, Label};
use crate::check::state::State;

/// More states than this are joined even though they disagree, which silences the objects that they disagree about.
const MOST_STATES: usize = 12;

/// Runs `step` on a stack with room for it: procedures nest events, and calls nest procedures.
pub(super) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}

impl<'s> Machine<'s> {
    /// Takes `states` through `events`, and returns those that reach the end.
    pub(super) fn run(&mut self, events: &'s [Event], mut states: Vec<State>) -> Vec<State> {
        for event in events {
            if self.fuel == 0 {
                return Vec::new();
            }
            if let Event::Label(label) = event {
                states.extend(self.frame_mut().waiting.remove(label).unwrap_or_default());
                states = self.merge(states);
            } else if !states.is_empty() {
                self.spend(states.len());
                self.visit += 1;
                states = with_stack(|| self.step(event, states));
            }
        }
        states
    }

    fn step(&mut self, event: &'s Event, mut states: Vec<State>) -> Vec<State> {
        match event {
            Event::Effect(effect) => states.iter_mut().for_each(|state| self.apply(state, effect)),
            Event::Directive(directive) => states.iter_mut().for_each(|state| self.direct(state, directive)),
            Event::Kernel(kernel) => return self.run_kernel(kernel, states),
            Event::Call(call) => return self.run_call(call, states),
            Event::If { condition, then, otherwise } => return self.run_if(*condition, [then, otherwise], states),
            Event::Loop(repeated) => return self.run_loop(repeated, states),
            Event::While { condition, exit } => return self.run_while(*condition, *exit, states),
            Event::Jump(label) => self.jump(*label, std::mem::take(&mut states)),
            Event::Stop => states.clear(),
            Event::Label(_) => {}
        }
        states
    }

    pub(super) fn jump(&mut self, label: Label, states: Vec<State>) {
        if !states.is_empty() {
            self.frame_mut().waiting.entry(label).or_default().extend(states);
        }
    }

    /// The states in which `condition` holds, and those in which it does not. A state that does not know is in both.
    fn split(&mut self, condition: ExprId, states: Vec<State>) -> [Vec<State>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for mut state in states {
            let condition = self.evaluate(&state, condition);
            let truth = state.facts.truth(&mut self.terms, condition);
            if truth.is_none() {
                self.spend(state.weight());
                let mut other = state.clone();
                other.facts.assume(&mut self.terms, condition, true);
                sides[0].push(other);
                state.facts.assume(&mut self.terms, condition, false);
            }
            sides[usize::from(truth != Some(true))].push(state);
        }
        sides
    }

    fn run_if(&mut self, condition: ExprId, branches: [&'s [Event]; 2], states: Vec<State>) -> Vec<State> {
        let sides = self.split(condition, states);
        let doubt = self.doubt_here(sides.iter().all(|side| !side.is_empty()));
        let mut results = Vec::new();
        for (events, side) in branches.into_iter().zip(sides) {
            if !side.is_empty() {
                results.extend(self.doubting(doubt, |machine| machine.run(events, side)));
            }
        }
        self.merge(results)
    }

    /// A loop whose condition is unknown is taken to run at least once.
    fn run_while(&mut self, condition: ExprId, exit: Label, states: Vec<State>) -> Vec<State> {
        let is_first = self.loops.last().is_some_and(|active| active.passes == 0);
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for state in states {
            let [enters, leaves] = self.split(condition, vec![state]);
            if !is_first || enters.is_empty() {
                outside.extend(leaves);
            }
            inside.extend(enters);
        }
        self.jump(exit, outside);
        inside
    }

    fn run_kernel(&mut self, kernel: &'s Kernel, states: Vec<State>) -> Vec<State> {
        let sides = match kernel.condition {
            Some(condition) => self.split(condition, states),
            None => [states, Vec::new()],
        };
        let mut results = Vec::new();
        for (side, on_device) in sides.into_iter().zip([true, false]) {
            for state in side {
                let queue = self.queue(&state, kernel.queue);
                self.launch = on_device.then(|| Launch { site: self.site(kernel.spot), queue });
                results.extend(self.sweep_alone(state, |machine, state| machine.sweep_events(state, &kernel.body)));
                self.launch = None;
            }
        }
        self.merge(results)
    }

    /// Joins the states that agree about mappings, and all of them if there are too many.
    pub(super) fn merge(&mut self, states: Vec<State>) -> Vec<State> {
        if states.len() < 2 {
            return states;
        }
        let states = self.join_where(states, |machine, kept, state| kept.agrees_with(&machine.objects, state));
        let most = if self.fuel > self.low_fuel { MOST_STATES } else { 2 };
        if states.len() <= most {
            return states;
        }
        let states = self.join_where(states, |machine, kept, state| kept.maps_like(&machine.objects, state));
        if states.len() <= MOST_STATES {
            return states;
        }
        self.join_where(states, |_, kept, state| kept.open == state.open)
    }

    fn join_where(&mut self, states: Vec<State>, belong: impl Fn(&Self, &State, &State) -> bool) -> Vec<State> {
        let mut kept: Vec<State> = Vec::new();
        for state in states {
            self.spend(kept.len() * state.weight());
            match kept.iter_mut().find(|kept| belong(self, kept, &state)) {
                Some(kept) => kept.join(&self.objects, &mut self.terms, &state),
                None => kept.push(state),
            }
        }
        kept
    }
}
