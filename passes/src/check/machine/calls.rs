//! Calls: which ones are followed, their arguments and their frames.

use smallvec::smallvec;

use super::variables::Actual;
use super::{Frame, Machine};
use crate::analysis::summary::{Argument, Call, Callee, Effect, Event, Home, Key, VariableId};
use crate::check::coverage::Reason;
use crate::check::logic::{Guard, Term, Trust};
use crate::check::memory::{State, Window};
use crate::check::program::Site;
use crate::check::resolve::Resolved;

/// Calls nested more deeply are not followed.
const DEEPEST_CALL: usize = 96;
/// A procedure is followed until its calls have run this many events for each that it has, and this many more. Each has its
/// own share, so one that is called without end takes nothing from the others.
const STEPS_PER_EVENT: usize = 300;
/// The same for one that leads to no directive.
const STEPS_PER_PLAIN_EVENT: usize = 40;
const BASE_STEPS: usize = 30_000;
/// An event costs about as much as visiting this many nodes of guards.
const NODES_PER_STEP: usize = 8;
/// A pointer that may be more procedures than this is unknown.
const MOST_CALLEES: usize = 16;

impl<'s> Machine<'s> {
    pub(super) fn run_root(&mut self, root: u32) {
        let (procedure, mut state) = (self.program.procedure(root), State::default());
        self.push_frame(root, None, &[], &mut state);
        if !procedure.is_main {
            self.lose_track(self.site(procedure.start), Reason::UnknownCaller(procedure.name.clone()));
        }
        let Some(mut state) = self.run(&procedure.body, Some(state)) else { return };
        self.logic.follow(state.trail);
        if !procedure.is_main {
            self.end_locals(&mut state);
        }
        self.report_leaks(&state);
    }

    /// Why the call of `index` at `site` is not followed, if it is not.
    fn obstacle(&self, index: u32, site: Site) -> Option<Reason> {
        let procedure = self.program.procedure(index);
        if self.frames.len() >= DEEPEST_CALL || self.frames.iter().any(|frame| frame.index == index) {
            return Some(Reason::Recursion(procedure.name.clone()));
        }
        // Half as much again is kept for the chains of calls that have not been seen.
        let per_event = if self.program.uses_device(index) { STEPS_PER_EVENT } else { STEPS_PER_PLAIN_EVENT };
        let share = BASE_STEPS + per_event * procedure.size();
        let share = if self.contexts.contains_key(&(self.frame().context, site)) { share } else { share + share / 2 };
        let is_spent = self.fuel == 0 || self.spent_in.get(&index).is_some_and(|&spent| spent > share);
        is_spent.then(|| Reason::OutOfWork(procedure.name.clone()))
    }

    /// What `call` runs on the paths of each guard. Each has only the paths that those before it do not.
    fn callees(&mut self, state: &State, call: &Call) -> Vec<(Guard, Resolved)> {
        let program = self.program;
        let mut cases = match &call.callee {
            Callee::Binding { name, declared, dynamic } => {
                let dynamic = self.evaluate(state, *dynamic);
                let case = |record: &Key| {
                    (self.logic.equal(dynamic, Term::constant(record.0)), program.resolve_binding(*record, name))
                };
                program.extensions(*declared).iter().map(case).collect()
            }
            Callee::Indirect(procedure) => {
                let procedure = self.evaluate(state, *procedure);
                let resolve =
                    |key: Term| key.as_constant().map_or(Resolved::Unknown, |key| program.resolve_key(Key(key)));
                let values = self.logic.alternatives(procedure, MOST_CALLEES).unwrap_or_default();
                values.into_iter().filter(|it| it.1 != Term::ZERO).map(|(guard, key)| (guard, resolve(key))).collect()
            }
            _ => return program.candidates(call).into_iter().map(|callee| (Guard::ALWAYS, callee)).collect::<Vec<_>>(),
        };
        let mut distinct: Vec<(Guard, Resolved)> = Vec::new();
        Vec::retain(&mut cases, |case: &(Guard, Resolved)| self.logic.settle(case.0).is_possible());
        for (guard, callee) in cases {
            match distinct.iter_mut().find(|known| known.1 == callee) {
                Some(known) => known.0 = self.logic.or(known.0, guard),
                None => distinct.push((guard, callee)),
            }
        }
        let last = distinct.pop().map_or(Resolved::Unknown, |last| last.1);
        distinct.push((Guard::ALWAYS, last));
        distinct
    }

    pub(super) fn run_call(&mut self, call: &'s Call, state: State) -> Option<State> {
        let (callees, mut rest, mut cases) = (self.callees(&state, call), Some(state), Vec::new());
        for (guard, callee) in callees {
            let [taken, others] = rest.map_or([None, None], |state| self.fork(state, guard, None));
            cases.push((taken, callee));
            rest = others;
        }
        self.run_each(cases, |this, mut state, callee| {
            let Some(body) = this.enter_callee(&mut state, call, callee) else { return Some(state) };
            let mut state = this.run(body, Some(state));
            this.pop_frame(call, state.as_mut());
            state
        })
    }

    pub(super) fn sweep_call(&mut self, state: &mut State, call: &'s Call) {
        let (mut rest, mut returns) = (self.reach(), Guard::NEVER);
        for (guard, callee) in self.callees(state, call) {
            let [taken, others] = self.logic.split(rest, guard);
            self.set_reach(taken);
            if let Some(body) = taken.is_possible().then(|| self.enter_callee(state, call, callee)).flatten() {
                self.sweep_events(state, body);
                self.pop_frame(call, Some(state));
            }
            (returns, rest) = (self.logic.or(returns, self.reach()), others);
        }
        self.set_reach(returns);
    }

    /// Pushes the frame of a callee that is followed, and returns its body. Of any other, this applies the effect.
    fn enter_callee(&mut self, state: &mut State, call: &Call, callee: Resolved) -> Option<&'s [Event]> {
        let site = self.site(call.spot);
        match callee {
            Resolved::Nothing => return None,
            Resolved::Procedure(index) => match self.obstacle(index, site) {
                Some(reason) => {
                    self.lose_track(site, reason);
                    self.skip_call(state, call, index);
                }
                None => {
                    let actuals = self.actuals(state, call, index);
                    self.push_frame(index, Some(site), &actuals, state);
                    return Some(&self.procedure().body);
                }
            },
            _ => self.call_missing(state, call, callee),
        }
        let trust =
            if matches!(callee, Resolved::Procedure(_) | Resolved::Unknown) { Trust::Lost } else { Trust::Computed };
        let result = self.unknown(trust);
        self.set_result(state, call, result);
        None
    }

    fn actuals(&mut self, state: &mut State, call: &Call, callee: u32) -> Vec<Actual> {
        call.arguments.iter().filter_map(|argument| argument.path()).for_each(|path| self.note_argument(state, path));
        let actual = |argument: &Argument| match *argument {
            Argument::Value(value) => Actual::Value(self.evaluate(state, value)),
            Argument::Absent => Actual::Bound(Some(smallvec![])),
            Argument::Constant(value) => Actual::Constant(value.map(|value| self.evaluate(state, value))),
            Argument::Unknown => Actual::Bound(None),
            Argument::Device(path) => {
                self.apply(state, &Effect::Clobber(path));
                Actual::Bound(None)
            }
            Argument::Packed(path) if self.program.uses_device(callee) => {
                self.apply(state, &Effect::Clobber(path));
                Actual::Temporary
            }
            Argument::Memory(path) | Argument::Packed(path) => Actual::Bound(
                self.windows(state, path)
                    .map(|all| all.into_iter().map(|it| Window { descriptor: None, ..it }).collect()),
            ),
        };
        call.arguments.iter().map(actual).collect()
    }

    fn push_frame(&mut self, index: u32, call: Option<Site>, actuals: &[Actual], state: &mut State) {
        let procedure = self.program.procedure(index);
        self.charge_for_guards();
        let (next, caller) = (self.contexts.len() as u32 + 1, self.frames.last().map(|frame| frame.context));
        let context = caller.zip(call).map_or(0, |key| *self.contexts.entry(key).or_insert(next));
        let (variables, locals, entered, opened, waiting, skipped) = Default::default();
        let steps = procedure.variables.len() / 2 + 1;
        self.frames.push(Frame {
            index,
            procedure,
            variables,
            locals,
            entered,
            opened,
            call,
            context,
            steps,
            waiting,
            skipped,
        });
        self.trace.procedures.insert(index);
        for (id, variable) in (0..).map(VariableId).zip(&procedure.variables) {
            let actual = match variable.home {
                Home::Dummy(_) if call.is_none() => Some(&Actual::Foreign),
                Home::Dummy(position) => Some(actuals.get(position).unwrap_or(&Actual::Bound(None))),
                _ => None,
            };
            let binding = self.bind(id, variable, actual, state);
            self.frame_mut().variables.push(binding);
        }
    }

    fn pop_frame(&mut self, call: &Call, mut state: Option<&mut State>) {
        let mut result = None;
        if let Some(state) = &mut state {
            self.logic.follow(state.trail);
            result = self.procedure().result.filter(|_| call.result.is_some()).map(|it| self.evaluate(state, it));
            self.end_locals(state);
        }
        self.charge_for_guards();
        if let Some(frame) = self.frames.pop() {
            *self.spent_in.entry(frame.index).or_default() += frame.steps;
            self.fuel = self.fuel.saturating_sub(frame.steps);
        }
        if let Some((state, result)) = state.zip(result) {
            self.set_result(state, call, result);
        }
    }

    fn charge_for_guards(&mut self) {
        let steps = self.logic.take_work() / NODES_PER_STEP;
        self.frames.last_mut().into_iter().for_each(|frame| frame.steps += steps);
    }

    fn set_result(&mut self, state: &mut State, call: &Call, value: Term) {
        if let Some(path) = call.result {
            self.set_index(state, path, value);
        }
    }
}
