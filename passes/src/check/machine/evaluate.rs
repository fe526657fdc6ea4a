//! The values of expressions and the memory behind paths.

use smallvec::{SmallVec, smallvec};

use super::{Binding, Machine};
use crate::analysis::summary::{Expr, ExprId, Link, Operator, Path, PathId, Subscript};
use crate::check::region::{Region, Selector};
use crate::check::state::{Identity, Object, State};
use crate::check::storage::{Cell, ObjectId, Presence, Referent, Storage, Window};
use crate::check::term::{Atom, Term, Variation};

/// All that a path may name. It is empty for an absent argument or an unallocated array, and `None` when unknown.
pub(super) type Windows = Option<SmallVec<[Window; 1]>>;

/// A path through the descriptors of more elements than this is unknown.
const MOST_WINDOWS: usize = 64;

impl Window {
    pub(super) fn whole(object: ObjectId, extents: impl IntoIterator<Item = Term>) -> Self {
        let region = Region(extents.into_iter().map(Selector::Whole).collect());
        let free = (0..region.0.len() as u8).collect();
        Self { object, region, free, is_reshaped: false, is_doubtful: false, descriptor: None, is_unattached: false }
    }

    pub(super) fn cell(&self) -> Cell {
        (self.object, self.region.clone())
    }
}

impl Machine<'_> {
    pub(super) fn unknown(&mut self) -> Term {
        self.terms.fresh(if self.is_in_swept_loop() { Variation::Swept } else { Variation::None })
    }

    pub(super) fn truth(&mut self, state: &State, condition: ExprId) -> Option<bool> {
        let condition = self.evaluate(state, condition);
        state.facts.truth(&mut self.terms, condition)
    }

    pub(super) fn evaluate(&mut self, state: &State, expr: ExprId) -> Term {
        let value = match self.procedure().expr(expr) {
            Expr::Unknown => None,
            Expr::Constant(value) => Some(Term::constant(value)),
            Expr::Load(path) => self.only_window(state, path).and_then(|window| self.load(state, &window)),
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(state, left), self.evaluate(state, right));
                Some(self.terms.apply(operator, left, right))
            }
            Expr::Select(condition, then, otherwise) => Some(self.select(state, condition, then, otherwise)),
            Expr::Extent(path, dimension) => self.only_window(state, path).and_then(|window| {
                let &span = window.free.get(dimension).filter(|_| !window.is_reshaped)?;
                window.region.0[span as usize].extent(&mut self.terms)
            }),
            Expr::LowerBound(path, dimension) => self.lower_bound(state, path, dimension),
            Expr::Exists(path) => self.exists(state, path),
            Expr::IsMapped(path) => self.only_window(state, path).and_then(|window| {
                match state.get(&self.objects, window.object).presence(&mut self.terms, &window.region) {
                    Presence::Present(_) => Some(Term::constant(1)),
                    Presence::Absent => Some(Term::ZERO),
                    Presence::Partial(_) | Presence::Unknown => None,
                }
            }),
        };
        value.unwrap_or_else(|| self.unknown())
    }

    fn select(&mut self, state: &State, condition: ExprId, then: ExprId, otherwise: ExprId) -> Term {
        let condition = self.evaluate(state, condition);
        if let Some(truth) = state.facts.truth(&mut self.terms, condition) {
            return self.evaluate(state, if truth { then } else { otherwise });
        }
        [then, otherwise].into_iter().fold(condition, |so_far, side| {
            let side = self.evaluate(state, side);
            self.terms.apply(Operator::Opaque(0), so_far, side)
        })
    }

    pub(super) fn load(&mut self, state: &State, window: &Window) -> Option<Term> {
        let storage = state.get(&self.objects, window.object);
        match storage.values.iter().rfind(|(region, _)| !region.is_disjoint(&mut self.terms, &window.region)) {
            Some((region, value)) => region.contains(&mut self.terms, &window.region).then_some(*value),
            None => {
                let cell = window.region.as_cell()?;
                Some(self.terms.atom(Atom::Content { object: window.object.0, version: storage.version, cell }))
            }
        }
    }

    fn lower_bound(&mut self, state: &State, path: PathId, dimension: usize) -> Option<Term> {
        let &Path::Follow { base, .. } = self.procedure().path(path) else { return None };
        let mut bounds = SmallVec::<[Term; 1]>::new();
        for descriptor in self.windows(state, base)? {
            let storage = state.get(&self.objects, descriptor.object);
            for (cell, target) in &storage.targets {
                if let Referent::Memory { lower_bounds, .. } = target
                    && !cell.is_disjoint(&mut self.terms, &descriptor.region)
                {
                    bounds.push(*lower_bounds.get(dimension)?);
                }
            }
        }
        match bounds.split_first() {
            Some((first, rest)) => rest.iter().all(|bound| bound == first).then_some(*first),
            None => {
                let object = self.only_window(state, path)?.object.0;
                Some(self.terms.atom(Atom::LowerBound { object, dimension }))
            }
        }
    }

    fn exists(&mut self, state: &State, path: PathId) -> Option<Term> {
        match &self.windows(state, path)?[..] {
            [] => Some(Term::ZERO),
            [window] if window.is_doubtful => None,
            [window] if self.objects[window.object].may_not_exist => {
                Some(self.terms.atom(Atom::Exists { object: window.object.0 }))
            }
            [_] => Some(Term::constant(1)),
            _ => None,
        }
    }

    /// The memory that `path` names, if that is certain.
    pub(super) fn only_window(&mut self, state: &State, path: PathId) -> Option<Window> {
        let mut windows = self.windows(state, path)?;
        windows.pop().filter(|window| windows.is_empty() && !window.is_doubtful)
    }

    pub(super) fn windows(&mut self, state: &State, path: PathId) -> Windows {
        match self.procedure().path(path) {
            Path::Variable(variable) => match self.frame().variables.get(variable.0 as usize)? {
                Binding::Memory(window) => Some(smallvec![window.clone()]),
                Binding::Nothing => Some(SmallVec::new()),
                Binding::Unknown => None,
            },
            Path::Field { base, index, extents, .. } => self.refine(state, *base, |_, window| {
                window.region.0.push(Selector::point(Term::constant((*index).into())));
                for &extent in extents {
                    window.free.push(window.region.0.len() as u8);
                    window.region.0.push(Selector::Whole(Term::constant(extent)));
                }
            }),
            Path::Elements { base, subscripts } => {
                self.refine(state, *base, |machine, window| machine.subscript(state, window, subscripts))
            }
            Path::Part(base) => self.refine(state, *base, |_, window| window.region.0.push(Selector::Somewhere)),
            &Path::Follow { base, link, rank } => {
                let mut targets = SmallVec::new();
                for descriptor in self.windows(state, base)? {
                    self.follow(state, (path, link, rank), &descriptor, &mut targets);
                }
                self.spend(targets.len());
                (targets.len() <= MOST_WINDOWS).then_some(targets)
            }
        }
    }

    fn refine(&mut self, state: &State, base: PathId, step: impl Fn(&mut Self, &mut Window)) -> Windows {
        let mut windows = self.windows(state, base)?;
        for window in &mut windows {
            step(self, window);
        }
        Some(windows)
    }

    fn subscript(&mut self, state: &State, window: &mut Window, subscripts: &[Subscript]) {
        let Some(outer) = window.free.len().checked_sub(subscripts.len()).filter(|_| !window.is_reshaped) else {
            for &span in &window.free {
                window.region.0[span as usize] = Selector::Somewhere;
            }
            window.is_reshaped = subscripts.iter().any(|subscript| !matches!(subscript, Subscript::At(_)));
            window.free.clear();
            return;
        };
        let dimensions: SmallVec<[u8; 8]> = window.free.drain(outer..).collect();
        for (dimension, subscript) in dimensions.into_iter().zip(subscripts) {
            let span = window.region.0[dimension as usize];
            window.region.0[dimension as usize] = match *subscript {
                Subscript::At(index) => {
                    let index = self.evaluate(state, index);
                    self.element(span, index)
                }
                Subscript::Range(first, last) => {
                    let (first, last) = (self.evaluate(state, first), self.evaluate(state, last));
                    span.narrow(&mut self.terms, first, last)
                }
                Subscript::Scattered => Selector::Somewhere,
            };
            window.free.extend((!matches!(subscript, Subscript::At(_))).then_some(dimension));
        }
    }

    /// The element of `span` at `index`, or all those that a swept loop visits.
    fn element(&mut self, span: Selector, index: Term) -> Selector {
        if self.terms.variation(index) < Variation::Swept {
            return span.narrow(&mut self.terms, index, index);
        }
        match self.terms.consecutive_values(index, Variation::Swept).filter(|_| !self.is_sweep_guarded()) {
            Some((first, last)) => span.narrow(&mut self.terms, first, last),
            None => Selector::Somewhere,
        }
    }

    /// Adds what `descriptor` may refer to.
    fn follow(
        &mut self,
        state: &State,
        step: (PathId, Link, usize),
        descriptor: &Window,
        windows: &mut SmallVec<[Window; 1]>,
    ) {
        let storage = state.get(&self.objects, descriptor.object);
        let exact = storage.targets.iter().find(|(cell, _)| *cell == descriptor.region && cell.as_cell().is_some());
        let candidates: SmallVec<[_; 1]> = match exact {
            Some(entry) => smallvec![entry],
            None => {
                self.spend(storage.targets.len() / 4);
                storage.targets.iter().filter(|it| !it.0.is_disjoint(&mut self.terms, &descriptor.region)).collect()
            }
        };
        if candidates.is_empty() && storage.targets_version != 0 {
            windows.push(self.unknown_target(step, descriptor.cell(), storage.targets_version));
        }
        for (cell, target) in candidates {
            let mut window = match target {
                Referent::Nothing => continue,
                Referent::Memory { window, .. } => (**window).clone(),
                Referent::Unknown(version) => self.unknown_target(step, (descriptor.object, cell.clone()), *version),
            };
            let is_certain = exact.is_some() || descriptor.region.contains(&mut self.terms, cell);
            window.is_doubtful |= descriptor.is_doubtful || !is_certain;
            if step.1 != Link::Capture {
                window.is_unattached =
                    descriptor.is_unattached || self.is_unattached(state, step.0, &storage, cell, &window);
                window.descriptor = Some((descriptor.object, cell.clone()));
            }
            windows.push(window);
        }
    }

    /// Whether the device copy of a component's descriptor still holds a host address.
    fn is_unattached(&mut self, state: &State, path: PathId, parent: &Storage, cell: &Region, data: &Window) -> bool {
        let is_component = matches!(self.procedure().ancestors(path).nth(1), Some(Path::Field { .. }));
        if self.launch.is_none() || !is_component || parent.is_uncertain || parent.attached.contains(cell) {
            return false;
        }
        let Presence::Present(index) = parent.presence(&mut self.terms, cell) else { return false };
        // Compilers attach what is present when they map the parent themselves.
        let mapping = &parent.mappings[index];
        let is_implicit = !mapping.is_permanent && mapping.holds.iter().all(|hold| hold.is_implicit);
        !is_implicit
            || state.get(&self.objects, data.object).presence(&mut self.terms, &data.region) == Presence::Absent
    }

    fn unknown_target(&mut self, (path, link, rank): (PathId, Link, usize), descriptor: Cell, version: u32) -> Window {
        let procedure = self.procedure();
        let is_wild = link == Link::Pointer || !descriptor.1.is_constant_cell();
        let object = self.objects.intern(Identity::Behind(descriptor.clone(), version), || Object {
            is_wild,
            is_target: true,
            is_shared: true,
            may_not_exist: link != Link::Capture,
            ..Object::new(procedure.spell(path), Storage::unknown(version), 0)
        });
        let extents = (0..rank).map(|dimension| self.terms.atom(Atom::Extent { object: object.0, dimension }));
        Window { descriptor: Some(descriptor), ..Window::whole(object, extents) }
    }
}
