//! The memory that the variables of a procedure stand for, and what it holds at first.

use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::windows::Windows;
use crate::analysis::summary::{Declared, Home, Initial, PathId, Variable, VariableId};
use crate::check::logic::{Guard, Property, Term, Terms, Trust};
use crate::check::memory::{Identity, Mapping, Object, ObjectId, Region, Selector, State, Storage, Window};

pub(super) enum Actual {
    Bound(Windows),
    Value(Term),
    /// A copy that lives as long as the call, and so is never present when it starts.
    Temporary,
    /// Memory that both sides have, with the same contents, which may be known.
    Constant(Option<Term>),
    /// An argument of the root, about which nothing is known.
    Foreign,
}

fn initialize(storage: &mut Storage, terms: &mut Terms, initial: &Initial, whole: &Region) {
    for (components, value) in &initial.values {
        let mut cell = whole.clone();
        cell.0.extend(components.iter().map(|&index| Selector::point(Term::constant(index.into()))));
        storage.values.set(terms, &cell, Term::constant(*value));
    }
    if initial.is_linked {
        storage.targets.lose_unlisted(whole, terms.version(Trust::Lost));
    }
}

impl<'s> Machine<'s> {
    /// What `variable` stands for in the frame that was just pushed. Only a dummy argument has an `actual`.
    pub(super) fn bind(
        &mut self,
        id: VariableId,
        variable: &'s Variable,
        actual: Option<&Actual>,
        state: &mut State,
    ) -> Windows {
        let extents: SmallVec<[_; 4]> =
            variable.extents.iter().map(|extent| Some(self.evaluate(state, (*extent)?))).collect();
        let object = match (actual, &variable.home) {
            (Some(Actual::Bound(windows)), _) => {
                return Some(windows.as_ref()?.iter().map(|window| self.reshape(window, &extents)).collect());
            }
            (_, Home::Global(symbol)) if self.program.is_in_mapped_block(symbol) => return None,
            (_, Home::Global(symbol)) => self.global(symbol, variable),
            _ => self.local(id, variable, matches!(actual, Some(Actual::Foreign))),
        };
        if let Some(Actual::Constant(_)) = actual {
            let contents = Storage::unknown(self.logic.terms.version(Trust::Computed));
            state
                .set(object, Storage { uncertain: Guard::NEVER, mappings: vec![Mapping::permanent(None)], ..contents });
        }
        if let Some(&(Actual::Value(value) | Actual::Constant(Some(value)))) = actual {
            state.get_mut(&self.objects, object).values.set(&mut self.logic.terms, &Region::default(), value);
        }
        let extent = |(dimension, known): (usize, &Option<Term>)| {
            known.unwrap_or_else(|| self.property(object, Property::Extent(dimension)))
        };
        Some(smallvec![Window::whole(object, extents.iter().enumerate().map(extent))])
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
                let actual = window.region.0[span as usize].extent(&mut self.logic.terms);
                extent.zip(actual).is_some_and(|(extent, actual)| self.logic.terms.differ(extent, actual))
            });
        if let (Some(extent), Some(&span), false) = (last, window.free.last(), window.is_reshaped) {
            let span = &mut window.region.0[span as usize];
            *span = span.narrow(&mut self.logic.terms, Term::ZERO, extent.plus(-1));
        }
        window
    }

    fn local(&mut self, id: VariableId, variable: &Variable, is_foreign: bool) -> ObjectId {
        let (identity, depth) = (Identity::Variable(self.frame().index, id), self.frames.len());
        let object = self.objects.intern(identity, || {
            let initial =
                if is_foreign { Storage::unknown(self.logic.terms.version(Trust::Input)) } else { Storage::default() };
            Object {
                is_variable: true,
                is_private: variable.home == Home::Private,
                is_target: variable.is_target,
                may_not_exist: is_foreign,
                trust: if is_foreign { Trust::Input } else { Trust::Lost },
                declared: variable.declared,
                ..Object::new(variable.name.clone(), initial, depth)
            }
        });
        if !is_foreign {
            self.frame_mut().locals.push(object);
        }
        if variable.home != Home::Private {
            self.own_object(object, false);
        }
        object
    }

    fn global(&mut self, symbol: &'s str, variable: &Variable) -> ObjectId {
        let definition = self.program.global(symbol.split_once('+').map_or(symbol, |(block, _)| block));
        let is_shared = definition.is_none_or(|global| global.is_shared);
        let has_changed =
            self.has_run_unknown && (is_shared || !self.is_whole_program()) || self.touched_unseen.contains(symbol);
        let pristine = definition.filter(|global| global.is_constant || !has_changed);
        let trust = if self.is_whole_program() { Trust::Lost } else { Trust::Input };
        self.objects.intern(Identity::Global(symbol), || {
            let (declared, mut storage) = (definition.and_then(|global| global.declared), Storage::default());
            match pristine {
                Some(global) => initialize(&mut storage, &mut self.logic.terms, &global.initial, &Region::default()),
                None => storage = Storage::unknown(self.logic.terms.version(trust)),
            }
            match declared {
                Some(Declared::Create) if !has_changed => storage.declare(&mut self.logic, None),
                Some(Declared::Link) | None if !has_changed => {}
                Some(Declared::Partly | Declared::Link) | None => storage.uncertain = Guard::ALWAYS,
                Some(_) => storage.mappings.push(Mapping::permanent(None)),
            }
            Object {
                declared,
                is_variable: true,
                is_undefined: definition.is_none(),
                is_shared,
                trust,
                is_target: variable.is_target,
                ..Object::new(variable.name.clone(), storage, 0)
            }
        })
    }

    pub(super) fn initialize(&mut self, state: &mut State, path: PathId, like: &str) {
        let Some((window, global)) = self.only_window(state, path).zip(self.program.global(like)) else { return };
        let storage = state.get_mut(&self.objects, window.object);
        storage.values.spoil(&mut self.logic.terms, &window.region, Trust::Lost);
        initialize(storage, &mut self.logic.terms, &global.initial, &window.region);
    }
}
