//! The memory that the variables of a procedure stand for, and what it holds at first.

use smallvec::SmallVec;

use super::{Binding, Machine};
use crate::analysis::summary::{Declared, Global, Home, Initial, PathId, Variable, VariableId};
use crate::check::region::{Region, Selector};
use crate::check::state::{Identity, Object, State};
use crate::check::storage::{Mapping, ObjectId, Storage, Window};
use crate::check::term::{Atom, Term};

/// An argument in one state.
#[derive(Clone, PartialEq, Eq)]
#[expect(
    clippy::large_enum_variant,
    reason = "the large variant is the usual one, so a box would only add allocations"
)]
pub(super) enum Actual {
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
        cell.0.extend(component.map(|index| Selector::point(Term::constant(index.into()))));
        (cell, Term::constant(value))
    })
}

impl<'s> Machine<'s> {
    /// What `variable` stands for in the frame that was just pushed. Only a dummy argument has an `actual`.
    pub(super) fn bind(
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
            (_, Home::Global(symbol)) if self.program.is_in_mapped_block(symbol) => return Binding::Unknown,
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
            window.region.0.fill(Selector::Somewhere);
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
                Some(Declared::Partly) => storage.forget_mappings(),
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
}
