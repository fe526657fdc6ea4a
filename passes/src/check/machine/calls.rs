//! Calls: which ones are followed, their arguments and their frames.

use super::loops::group_by;
use super::variables::Actual;
use super::{Binding, Frame, Machine};
use crate::analysis::summary::{Argument, Call, Callee, Effect, Home, VariableId};
use crate::check::program::{Resolved, Site};
use crate::check::state::State;
use crate::check::storage::Window;
use crate::check::term::Term;

/// Calls nested more deeply are treated as calls of unknown code.
const DEEPEST_CALL: usize = 64;

/// A procedure is followed until it has used up one in this many parts of the fuel that is left.
const FUEL_SHARES: usize = 6;

impl<'s> Machine<'s> {
    pub(super) fn run_root(&mut self, root: u32) {
        let procedure = self.program.procedure(root);
        let mut states = vec![State::default()];
        if !procedure.is_main {
            states[0].epoch = self.terms.serial();
        }
        self.push_frame(root, None, &[], &mut states);
        let mut states = self.run(&procedure.body, states);
        if !procedure.is_main {
            self.end_locals(&mut states);
        }
        self.report_leaks(&states);
    }

    /// Recursion is not followed, nor a procedure that has had its share of the fuel.
    fn is_worth_following(&self, procedure: u32) -> bool {
        self.frames.len() < DEEPEST_CALL
            && self.frames.iter().all(|frame| frame.index != procedure)
            && self.spent_in.get(&procedure).is_none_or(|spent| spent * FUEL_SHARES < self.fuel)
    }

    /// The procedure that `call` runs, if it is one to follow. Otherwise this applies the call's effect.
    fn callee(&mut self, call: &Call, states: &mut [State]) -> Option<u32> {
        let resolved = match self.program.resolve(call) {
            Resolved::Nothing => return None,
            Resolved::Procedure(index) if self.is_worth_following(index) => return Some(index),
            Resolved::Procedure(index) if self.program.is_balanced(index) => {
                for state in states {
                    self.forget_contents_around(state, call);
                    self.set_result(state, call, None);
                }
                return None;
            }
            Resolved::Procedure(_) => None,
            other => Some(other),
        };
        for state in states {
            for argument in &call.arguments {
                if let Some(path) = argument.path() {
                    self.forget_path(state, path);
                }
            }
            match resolved {
                Some(Resolved::Library) => {}
                Some(_) if matches!(call.callee, Callee::Symbol(_)) => self.forget_shared(state),
                // A procedure of this program can also reach its saved variables and those of its host.
                _ => self.forget_globals(state),
            }
            self.set_result(state, call, None);
        }
        None
    }

    pub(super) fn run_call(&mut self, call: &'s Call, mut states: Vec<State>) -> Vec<State> {
        let Some(index) = self.callee(call, &mut states) else { return self.merge(states) };
        let groups = group_by(states, |state| self.actuals(state, call, index));
        let doubt = self.doubt_in_groups(groups.len());
        let mut results = Vec::new();
        for (actuals, mut states) in groups {
            self.push_frame(index, Some(self.site(call.spot)), &actuals, &mut states);
            let body = &self.procedure().body;
            let mut states = self.doubting(doubt, |machine| machine.run(body, states));
            self.pop_frame(call, &mut states);
            results.append(&mut states);
        }
        self.merge(results)
    }

    pub(super) fn sweep_call(&mut self, state: &mut State, call: &'s Call) -> bool {
        let Some(index) = self.callee(call, std::slice::from_mut(state)) else { return true };
        let (actuals, is_guarded) = (self.actuals(state, call, index), self.is_sweep_guarded());
        self.push_frame(index, Some(self.site(call.spot)), &actuals, std::slice::from_mut(state));
        let body = &self.procedure().body;
        let returns = self.sweep_guarded(is_guarded, |machine| machine.sweep_events(state, body));
        self.pop_frame(call, std::slice::from_mut(state));
        returns
    }

    fn actuals(&mut self, state: &mut State, call: &Call, callee: u32) -> Vec<Actual> {
        let actual = |argument: &Argument| match *argument {
            Argument::Value(value) => Actual::Value(self.evaluate(state, value)),
            Argument::Absent => Actual::Bound(Binding::Nothing),
            Argument::Unknown => Actual::Bound(Binding::Unknown),
            Argument::Packed(path) if self.program.uses_device(callee) => {
                self.apply(state, &Effect::Clobber(path));
                Actual::Temporary
            }
            Argument::Memory(path) | Argument::Packed(path) => {
                Actual::Bound(match self.windows(state, path).as_deref() {
                    Some([]) => Binding::Nothing,
                    Some([window]) if !window.is_doubtful => {
                        Binding::Memory(Window { descriptor: None, ..window.clone() })
                    }
                    _ => {
                        self.forget_path(state, path);
                        Binding::Unknown
                    }
                })
            }
        };
        call.arguments.iter().map(actual).collect()
    }

    fn push_frame(&mut self, index: u32, call: Option<Site>, actuals: &[Actual], states: &mut [State]) {
        let procedure = self.program.procedure(index);
        let next = self.contexts.len() as u32 + 1;
        let context = call
            .map_or(0, |call| *self.contexts.entry((self.frames[self.frames.len() - 1].context, call)).or_insert(next));
        let (variables, locals, entered, waiting, skipped) = Default::default();
        self.frames.push(Frame {
            index,
            procedure,
            variables,
            locals,
            entered,
            call,
            context,
            waiting,
            skipped,
            loop_labels: 0..u32::MAX,
            initial_fuel: self.fuel,
        });
        self.spent_in.entry(index).or_default();
        self.spend(procedure.variables.len() * states.len());
        for (id, variable) in (0..).map(VariableId).zip(&procedure.variables) {
            let actual = match variable.home {
                Home::Dummy(_) if call.is_none() => Some(&Actual::Foreign),
                Home::Dummy(position) => Some(actuals.get(position).unwrap_or(&Actual::Bound(Binding::Unknown))),
                _ => None,
            };
            let binding = self.bind(id, variable, actual, states);
            self.frame_mut().variables.push(binding);
        }
    }

    fn pop_frame(&mut self, call: &Call, states: &mut [State]) {
        let result = self.procedure().result;
        let results: Vec<_> = states.iter().map(|state| result.map(|result| self.evaluate(state, result))).collect();
        self.end_locals(states);
        if let Some(frame) = self.frames.pop() {
            *self.spent_in.entry(frame.index).or_default() += frame.initial_fuel - self.fuel;
        }
        for (state, result) in states.iter_mut().zip(results) {
            self.set_result(state, call, result);
        }
    }

    fn set_result(&mut self, state: &mut State, call: &Call, value: Option<Term>) {
        if let Some(path) = call.result {
            let value = value.unwrap_or_else(|| self.unknown());
            self.set_index(state, path, value);
        }
    }
}
