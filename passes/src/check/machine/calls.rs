//! Calls: binding arguments, and the birth and death of locals.

use smallvec::SmallVec;

use super::loops::group_by;
use super::{Binding, Frame, Machine};
use crate::check::program::{Resolved, Site};
use crate::check::region::{Region, Span};
use crate::check::state::{Identity, Object, State};
use crate::check::storage::{Mapping, ObjectId, Storage, Window};
use crate::check::summary::{
    Argument, Call, Callee, Declared, Effect, Global, Home, Initial, PathId, Variable, VariableId,
};
use crate::check::term::{Atom, Term};

/// Calls nested more deeply are treated as calls of unknown code.
const DEEPEST_CALL: usize = 64;

/// A procedure is followed until it has used up one in this many parts of the fuel that is left.
const FUEL_SHARES: usize = 6;

/// An argument in one state.
#[derive(Clone, PartialEq, Eq)]
#[expect(
    clippy::large_enum_variant,
    reason = "the large variant is the usual one, so a box would only add allocations"
)]
enum Actual {
    Bound(Binding),
    Value(Term),
    /// A copy that lives as long as the call, and so is never present when it starts.
    Temporary,
    /// An argument of the root, about which nothing is known.
    Foreign,
}

fn initial_values(initial: &Initial, whole: &Region) -> impl Iterator<Item = (Region, Term)> {
    initial.values.iter().map(|&(component, value)| {
        let mut cell = whole.clone();
        cell.0.extend(component.map(|index| Span::point(Term::constant(index.into()))));
        (cell, Term::constant(value))
    })
}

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

    fn bind(
        &mut self,
        id: VariableId,
        variable: &'s Variable,
        actual: Option<&Actual>,
        states: &mut [State],
    ) -> Binding {
        let extents: SmallVec<[Option<Term>; 4]> = (variable.extents.iter())
            .map(|extent| {
                let mut values = states.iter().map(|state| Some(self.evaluate(state, (*extent)?)));
                let first = values.next()??;
                values.all(|value| value == Some(first)).then_some(first)
            })
            .collect();
        let object = match (actual, &variable.home) {
            (Some(Actual::Bound(Binding::Memory(window))), _) => {
                return Binding::Memory(self.reshape(window, &extents));
            }
            (Some(Actual::Bound(binding)), _) => return binding.clone(),
            (_, Home::Global(symbol)) => self.global(symbol, variable),
            _ => self.local(id, variable, actual == Some(&Actual::Foreign)),
        };
        if let Some(&Actual::Value(value)) = actual {
            for state in states {
                state.get_mut(&self.objects, object).store(&mut self.terms, &Region::default(), Some(value));
            }
        }
        let extents = extents.iter().enumerate().map(|(dimension, extent)| {
            extent.unwrap_or_else(|| self.terms.atom(Atom::Extent { object: object.0, dimension }))
        });
        Binding::Memory(Window::whole(object, extents))
    }

    /// The actual argument `window` as a dummy argument with these extents sees it.
    fn reshape(&mut self, window: &Window, extents: &[Option<Term>]) -> Window {
        let mut window = window.clone();
        let Some((last, leading)) = extents.split_last() else { return window };
        if window.free.is_empty() {
            // An element starts a sequence that runs on through its array.
            window.free = (0..window.region.0.len() as u8).collect();
            window.region.0.fill(Span::Somewhere);
            window.is_reshaped = true;
        }
        window.is_reshaped |= window.free.len() != extents.len()
            || leading.iter().zip(&window.free).any(|(extent, &span)| {
                let actual = window.region.0[span as usize].extent(&mut self.terms);
                extent.zip(actual).is_some_and(|(extent, actual)| self.terms.differ(extent, actual))
            });
        if let (Some(extent), Some(&span), false) = (last, window.free.last(), window.is_reshaped) {
            let span = &mut window.region.0[span as usize];
            *span = span.narrow(&mut self.terms, Term::ZERO, extent.plus(-1));
        }
        window
    }

    fn local(&mut self, id: VariableId, variable: &Variable, is_foreign: bool) -> ObjectId {
        let (identity, depth) = (Identity::Variable(self.frame().index, id), self.frames.len());
        let object = self.objects.intern(identity, || {
            let initial = if is_foreign { Storage::unknown(self.terms.serial()) } else { Storage::default() };
            Object {
                is_variable: true,
                is_private: variable.home == Home::Private,
                is_target: variable.is_target,
                may_not_exist: is_foreign,
                declared: variable.declared,
                ..Object::new(variable.name.clone(), initial, depth)
            }
        });
        if !is_foreign {
            self.frame_mut().locals.push(object);
        }
        object
    }

    fn global(&mut self, symbol: &'s str, variable: &Variable) -> ObjectId {
        let definition = self.program.global(symbol.split_once('+').map_or(symbol, |(block, _)| block));
        let is_pristine = self.frames[0].procedure.is_main && !self.has_skipped_calls;
        self.objects.intern(Identity::Global(symbol), || {
            let declared = definition.and_then(|global| global.declared);
            let mut storage = match definition.filter(|_| is_pristine) {
                Some(Global { initial, .. }) => {
                    let targets_version = if initial.is_linked { self.terms.serial() } else { 0 };
                    Storage {
                        values: initial_values(initial, &Region::default()).collect(),
                        targets_version,
                        ..Storage::default()
                    }
                }
                None => Storage::unknown(self.terms.serial()),
            };
            match declared {
                Some(Declared::Create) if is_pristine => storage.declare(None),
                Some(Declared::Link) | None => {}
                Some(_) => storage.mappings.push(Mapping::permanent(None)),
            }
            Object {
                declared,
                is_variable: true,
                is_global: true,
                is_undefined: definition.is_none(),
                is_shared: definition.is_none_or(|global| global.is_shared),
                is_target: variable.is_target,
                ..Object::new(variable.name.clone(), storage, 0)
            }
        })
    }

    pub(super) fn initialize(&mut self, state: &mut State, path: PathId, like: &str) {
        let Some((window, global)) = self.only_window(state, path).zip(self.program.global(like)) else { return };
        let storage = state.get_mut(&self.objects, window.object);
        storage.store(&mut self.terms, &window.region, None);
        for (cell, value) in initial_values(&global.initial, &window.region) {
            storage.store(&mut self.terms, &cell, Some(value));
        }
        if global.initial.is_linked {
            storage.targets_version = self.terms.serial();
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
