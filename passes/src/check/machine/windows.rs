//! The memory behind paths.

use smallvec::{SmallVec, smallvec};

use super::Machine;
use crate::analysis::summary::{Link, Path, PathId, Subscript};
use crate::check::logic::{Guard, Property, Term, Variation, Version};
use crate::check::memory::{Cell, Identity, Object, Presence, Referent, Region, Selector, State, Storage, Window};

/// All that a path may name. It is empty for an absent argument or an unallocated array, and `None` when unknown.
pub(super) type Windows = Option<SmallVec<[Window; 1]>>;

/// A path through the descriptors of more elements than this is unknown.
const MOST_WINDOWS: usize = 64;

impl Machine<'_> {
    /// The memory that `path` names wherever it names any, if that is certain.
    pub(super) fn only_window(&mut self, state: &State, path: PathId) -> Option<Window> {
        let mut windows = self.windows(state, path)?;
        windows.pop().filter(|window| windows.is_empty() && !window.is_doubtful)
    }

    /// Runs `find` with subscripts that stand for the element of one iteration.
    pub(super) fn exactly<T>(&mut self, find: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_exact, true);
        let found = find(self);
        self.is_exact = outer;
        found
    }

    pub(super) fn windows(&mut self, state: &State, path: PathId) -> Windows {
        match self.procedure().path(path) {
            Path::Variable(variable) => {
                let mut windows = self.frame().variables.get(variable.0 as usize)?.clone()?;
                windows.retain(|window| {
                    window.when = self.logic.settle(window.when);
                    window.when.is_possible()
                });
                Some(windows)
            }
            Path::Field { base, index, extents, .. } => self.refine(state, *base, |_, window| {
                window.record = None;
                window.region.0.push(Selector::point(Term::constant((*index).into())));
                for &extent in extents {
                    window.free.push(window.region.0.len() as u8);
                    window.region.0.push(Selector::Whole(Term::constant(extent)));
                }
            }),
            Path::Elements { base, subscripts } => {
                self.refine(state, *base, |this, window| this.subscript(state, window, subscripts))
            }
            Path::Part(base) => self.refine(state, *base, |_, window| window.region.0.push(Selector::Somewhere)),
            Path::As { base, record } => {
                self.refine(state, *base, |_, window| window.record = Some(Term::constant(record.0)))
            }
            Path::Named { base, .. } => self.windows(state, *base),
            Path::Overlay { base, bytes, .. } => self.refine(state, *base, |_, window| {
                window.region.0 = smallvec![Selector::Range(Term::constant(bytes[0]), Term::constant(bytes[1]))];
                (window.free, window.is_reshaped) = (smallvec![0], true);
            }),
            &Path::Follow { base, link, rank } => {
                let mut targets = SmallVec::new();
                for descriptor in self.windows(state, base)? {
                    self.follow(state, (path, link, rank), &descriptor, &mut targets);
                }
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
            window.is_reshaped = subscripts.iter().any(|subscript| !matches!(subscript, Subscript::At(_)));
            return window.blur();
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
                    match [first, last].map(|end| self.logic.terms.variation(end)).contains(&Variation::Swept)
                        && !self.is_exact
                    {
                        true => span.somewhere(),
                        false => span.narrow(&mut self.logic.terms, first, last),
                    }
                }
                Subscript::Scattered => span.somewhere(),
            };
            window.free.extend((!matches!(subscript, Subscript::At(_))).then_some(dimension));
        }
    }

    /// The element of `span` at `index`, or all those that a swept loop visits.
    fn element(&mut self, span: Selector, index: Term) -> Selector {
        let (is_guarded, terms) = (self.is_sweep_guarded(), &mut self.logic.terms);
        if terms.variation(index) < Variation::Swept || self.is_exact {
            return span.narrow(terms, index, index);
        }
        match terms.consecutive_values(index, Variation::Swept) {
            Some((first, last)) if !is_guarded => span.narrow(terms, first, last),
            Some((first, last)) => span.narrow(terms, first, last).somewhere(),
            None => span.somewhere(),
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
        let listed = storage.targets.listed();
        let exact = listed.iter().find(|(cell, _)| *cell == descriptor.region);
        let candidates: SmallVec<[_; 1]> = match exact {
            Some(entry) => smallvec![entry],
            None => listed.iter().filter(|it| !it.0.is_disjoint(&self.logic.terms, &descriptor.region)).collect(),
        };
        if let Some(version) = candidates.is_empty().then(|| storage.targets.unlisted(&descriptor.region)).flatten() {
            let window = self.unknown_target(step, descriptor.cell(), version);
            windows.push(Window { when: descriptor.when, ..window });
        }
        for (cell, choices) in candidates {
            let is_certain = exact.is_some() || descriptor.region.contains(&self.logic.terms, cell);
            for (target, when) in choices {
                let when = self.logic.split(descriptor.when, *when)[0];
                let mut window = match target {
                    Referent::Memory { window, .. } if when.is_possible() => Window::clone(window),
                    Referent::Unknown(version) if when.is_possible() => {
                        self.unknown_target(step, (descriptor.object, cell.clone()), *version)
                    }
                    _ => continue,
                };
                window.when = when;
                window.is_doubtful |= descriptor.is_doubtful || !is_certain;
                if step.1 != Link::Capture {
                    let unattached = self.unattached(state, step.0, &storage, cell, &window);
                    window.unattached = self.logic.or(descriptor.unattached, unattached);
                    window.descriptor = Some(Box::new((descriptor.object, cell.clone())));
                }
                windows.push(window);
            }
        }
    }

    /// Where the device copy of a component's descriptor still holds a host address.
    fn unattached(&mut self, state: &State, path: PathId, parent: &Storage, cell: &Region, data: &Window) -> Guard {
        if self.launch.is_none() || !matches!(self.procedure().ancestors(path).nth(1), Some(Path::Field { .. })) {
            return Guard::NEVER;
        }
        let attached = parent.attached.iter().filter(|it| it.descriptor == *cell).map(|it| it.when);
        let excused = self.logic.any(attached.chain([parent.uncertain]));
        let (rest, mut unattached) = (self.logic.without(data.when, excused), Guard::NEVER);
        if !rest.is_possible() {
            return Guard::NEVER;
        }
        let absent = state.get(&self.objects, data.object).absent(&mut self.logic, &data.region);
        for (presence, when) in parent.presence(&mut self.logic, cell, rest) {
            let Presence::Present(index) = presence else { continue };
            // Compilers attach what is present when they map the parent themselves.
            let mapping = &parent.mappings[index];
            let explicit = mapping.holds.iter().filter(|hold| !hold.is_implicit).map(|hold| hold.when);
            let is_left = self.logic.any(explicit.chain([mapping.permanent, absent]));
            let when = self.logic.and(when, is_left);
            unattached = self.logic.or(unattached, when);
        }
        unattached
    }

    fn unknown_target(
        &mut self,
        (path, link, rank): (PathId, Link, usize),
        descriptor: Cell,
        version: Version,
    ) -> Window {
        let procedure = self.procedure();
        let object = self.objects.intern(Identity::Behind(descriptor.clone(), version), || Object {
            is_wild: link == Link::Pointer || !descriptor.1.is_constant_cell(),
            is_target: true,
            is_shared: true,
            may_not_exist: link != Link::Capture,
            trust: version.trust,
            ..Object::new(procedure.spell(path), Storage::unknown(version), 0)
        });
        let extents = (0..rank).map(|dimension| self.property(object, Property::Extent(dimension)));
        Window { descriptor: Some(Box::new(descriptor)), ..Window::whole(object, extents) }
    }
}
