//! Branches, jumps, and the joins after them.

use super::{Launch, Machine};
use crate::analysis::summary::{Event, ExprId, Kernel, Label, Spot};
use crate::check::logic::{Guard, Premise, Supposition};
use crate::check::memory::State;

/// Runs `step` on a stack with room for it: procedures nest events, and calls nest procedures.
pub(super) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}

impl<'s> Machine<'s> {
    /// Takes `state` through `events`, and returns the paths that reach the end.
    pub(super) fn run(&mut self, events: &'s [Event], mut state: Option<State>) -> Option<State> {
        for event in events {
            if let Event::Loop(repeated) = event
                && self.frame().waiting.range(repeated.labels.clone()).next().is_some()
            {
                // Paths that jump into the middle of a loop finish that iteration first.
                with_stack(|| self.run(&repeated.body, None));
                let again = self.frame_mut().waiting.remove(&repeated.labels.start).unwrap_or_default();
                state = self.merge(state.into_iter().chain(again));
            }
            if let Event::Label(label) = event {
                let arrivals = self.frame_mut().waiting.remove(label).unwrap_or_default();
                state = self.merge(arrivals.into_iter().chain(state));
            } else if let Some(before) = state {
                self.frame_mut().steps += 1;
                self.logic.follow(before.trail);
                state = with_stack(|| self.step(event, before));
            }
        }
        state
    }

    fn step(&mut self, event: &'s Event, mut state: State) -> Option<State> {
        match event {
            Event::Effect(effect) => self.apply(&mut state, effect),
            Event::Directive(directive) => self.direct(&mut state, directive),
            Event::Kernel(kernel) => return self.run_kernel(kernel, state),
            Event::Call(call) => return self.run_call(call, state),
            Event::If { condition, then, otherwise, spot } => {
                let sides = self.branch(state, *condition, *spot);
                return self.run_each(sides.into_iter().zip([then, otherwise]), |this, side, events| {
                    this.run(events, Some(side))
                });
            }
            Event::Loop(repeated) => return self.run_loop(repeated, state),
            Event::While { condition, exit, spot } => return self.run_while(*condition, *exit, *spot, state),
            Event::Jump(label) => {
                self.jump(*label, Some(state));
                return None;
            }
            Event::Stop => {
                self.logic.note_stop();
                return None;
            }
            Event::Label(_) => {}
        }
        Some(state)
    }

    pub(super) fn jump(&mut self, label: Label, state: Option<State>) {
        if let Some(state) = state {
            self.frame_mut().waiting.entry(label).or_default().push(state);
        }
    }

    /// The paths on which the condition of the branch at `spot` holds.
    pub(super) fn test(&mut self, state: &State, condition: ExprId, spot: Spot) -> (Guard, Premise) {
        let guard = self.condition(state, condition);
        let premise = Premise { site: self.site(spot), supposition: Supposition::Holds };
        if !guard.is_decided() && !self.logic.is_swept(guard) {
            self.logic.note_test(guard, premise);
        }
        (guard, premise)
    }

    fn branch(&mut self, state: State, condition: ExprId, spot: Spot) -> [Option<State>; 2] {
        let (guard, premise) = self.test(&state, condition, spot);
        self.fork(state, guard, Some(premise))
    }

    /// The paths of `state` that `guard` has, and the others.
    pub(super) fn fork(&mut self, state: State, guard: Guard, premise: Option<Premise>) -> [Option<State>; 2] {
        self.logic.follow(state.trail);
        match self.logic.settle(guard) {
            Guard::ALWAYS => [Some(state), None],
            Guard::NEVER => [None, Some(state)],
            guard => {
                let opposite = self.logic.not(guard);
                let taken = self.logic.extend(state.trail, guard, premise);
                let other = self.logic.extend(state.trail, opposite, premise.map(Premise::denied));
                [(state.clone(), taken), (state, other)].map(|(mut side, trail)| {
                    side.trail = trail;
                    Some(side)
                })
            }
        }
    }

    /// Takes each state its own way, and joins the results.
    pub(super) fn run_each<T>(
        &mut self,
        cases: impl IntoIterator<Item = (Option<State>, T)>,
        mut run: impl FnMut(&mut Self, State, T) -> Option<State>,
    ) -> Option<State> {
        let cases: Vec<_> = cases.into_iter().filter_map(|(state, way)| Some((state?, way))).collect();
        let is_forked = usize::from(cases.len() > 1);
        self.forks += is_forked;
        let mut results = Vec::new();
        for (state, way) in cases {
            self.logic.follow(state.trail);
            results.extend(run(self, state, way));
        }
        self.forks -= is_forked;
        self.merge(results.into_iter())
    }

    /// A loop whose condition is unknown is taken to run at least once.
    fn run_while(&mut self, condition: ExprId, exit: Label, spot: Spot, state: State) -> Option<State> {
        if self.loops.last().is_some_and(|active| active.passes == 0) && self.condition(&state, condition).is_possible()
        {
            return Some(state);
        }
        let [inside, outside] = self.branch(state, condition, spot);
        self.jump(exit, outside);
        inside
    }

    fn run_kernel(&mut self, kernel: &'s Kernel, state: State) -> Option<State> {
        let site = self.site(kernel.spot);
        self.trace.statements.entry(site).or_insert(true);
        let sides = match kernel.condition {
            Some(condition) => self.branch(state, condition, kernel.spot),
            None => [Some(state), None],
        };
        self.run_each(sides.into_iter().zip([true, false]), |this, state, on_device| {
            let queue = this.queue(&state, kernel.queue);
            this.launch = on_device.then_some(Launch { site, queue });
            if on_device {
                this.begin_watch(&state, kernel, site);
            }
            let result = this.sweep_alone(state, |this, state| {
                this.sweep_events(state, &kernel.body);
                this.end_watch();
            });
            this.launch = None;
            result
        })
    }

    /// Joins states that came in this order. The latest have the most in common, so they go first.
    pub(super) fn merge(&mut self, states: impl DoubleEndedIterator<Item = State>) -> Option<State> {
        let merged = states.rev().reduce(|later, mut state| {
            self.frame_mut().steps += state.join(&self.objects, &mut self.logic, later) / 4;
            state
        })?;
        self.logic.follow(merged.trail);
        Some(merged)
    }
}
