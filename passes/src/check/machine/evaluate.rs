//! The values of expressions.

use smallvec::SmallVec;

use super::Machine;
use crate::analysis::summary::{Expr, ExprId, Link, Operator, Path, PathId};
use crate::check::logic::{Atom, Guard, Nature, Property, Term, Trust, Variation};
use crate::check::memory::{ObjectId, Presence, Referent, State, Window};

impl Machine<'_> {
    pub(super) fn unknown(&mut self, trust: Trust) -> Term {
        let variation = if self.is_in_swept_loop() { Variation::Swept } else { Variation::None };
        self.logic.terms.fresh(Nature { variation, trust })
    }

    pub(super) fn property(&mut self, object: ObjectId, property: Property) -> Term {
        self.logic.terms.atom(Atom::Property { object: object.0, property, trust: self.objects[object].trust })
    }

    /// The paths of the current trail on which `condition` holds.
    pub(super) fn condition(&mut self, state: &State, condition: ExprId) -> Guard {
        let value = self.evaluate(state, condition);
        let guard = self.logic.truth(value);
        self.logic.settle(guard)
    }

    pub(super) fn evaluate(&mut self, state: &State, expr: ExprId) -> Term {
        let value = match self.procedure().expr(expr) {
            Expr::Unknown => Some(self.unknown(Trust::Computed)),
            Expr::Constant(value) => Some(Term::constant(value)),
            Expr::ArgumentCount => {
                let count = self.logic.terms.atom(Atom::ArgumentCount);
                self.logic.terms.assume_not_negative(count);
                Some(count)
            }
            Expr::Load(path) => self.exactly(|this| {
                this.of_each(state, path, |this, it| {
                    this.load(state, it).or_else(|| Some(this.unknown(Trust::Computed)))
                })
            }),
            Expr::IsAssociated(pointer, target) => self.is_associated(state, pointer, target),
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(state, left), self.evaluate(state, right));
                Some(self.logic.apply(operator, left, right))
            }
            Expr::Select(condition, then, otherwise) => Some(self.select(state, condition, [then, otherwise])),
            Expr::Extent(path, dimension) => self.of_each(state, path, |this, window| {
                let &span = window.free.get(dimension).filter(|_| !window.is_reshaped)?;
                window.region.0[span as usize].extent(&mut this.logic.terms)
            }),
            Expr::LowerBound(path, dimension) => self.lower_bound(state, path, dimension),
            Expr::Exists(path) => self.exists(state, path).map(|guard| self.logic.indicator(guard)),
            Expr::IsMapped(path) => self.of_each(state, path, |this, window| this.is_present(state, window)),
            Expr::TypeOf(path) => self.of_each(state, path, |this, window| {
                window.record.or_else(|| Some(this.property(window.object, Property::Type)))
            }),
            Expr::Extends(record, ancestor) => {
                let (record, extensions) = (self.evaluate(state, record), self.program.extensions(ancestor));
                let cases: Vec<_> =
                    extensions.iter().map(|key| self.logic.equal(record, Term::constant(key.0))).collect();
                let extends = self.logic.any(cases);
                Some(self.logic.indicator(extends))
            }
        };
        value.unwrap_or_else(|| self.unknown(Trust::Lost))
    }

    /// What `value` gives for the memory that `path` names, on each path on which it names any.
    fn of_each(
        &mut self,
        state: &State,
        path: PathId,
        value: impl Fn(&mut Self, &Window) -> Option<Term>,
    ) -> Option<Term> {
        let mut result = None;
        for window in self.windows(state, path)? {
            let own = value(self, &window).filter(|_| !window.is_doubtful)?;
            result = Some(result.map_or(own, |others| self.logic.choose(window.when, own, others)));
        }
        result.map(|term| self.logic.resolve(term))
    }

    fn select(&mut self, state: &State, condition: ExprId, sides: [ExprId; 2]) -> Term {
        let guard = self.condition(state, condition);
        if guard.is_decided() {
            return self.evaluate(state, sides[usize::from(guard == Guard::NEVER)]);
        }
        let [then, otherwise] = sides.map(|side| self.evaluate(state, side));
        // The cases of `min` and `max` would only multiply.
        if self.logic.is_swept(guard) || matches!(self.procedure().expr(condition), Expr::Binary(Operator::Less, ..)) {
            let condition = self.logic.indicator(guard);
            return [then, otherwise]
                .into_iter()
                .fold(condition, |all, it| self.logic.apply(Operator::Opaque(0), all, it));
        }
        self.logic.choose(guard, then, otherwise)
    }

    pub(super) fn load(&mut self, state: &State, window: &Window) -> Option<Term> {
        state.get(&self.objects, window.object).values.load(&mut self.logic.terms, window.object, &window.region)
    }

    fn is_associated(&mut self, state: &State, pointer: PathId, target: PathId) -> Option<Term> {
        let (pointers, targets, mut same) = (self.windows(state, pointer)?, self.windows(state, target)?, Guard::NEVER);
        for (ours, theirs) in pointers.iter().flat_map(|ours| targets.iter().map(move |theirs| (ours, theirs))) {
            let is_unknown = |window: &Window| window.is_doubtful || self.objects[window.object].is_wild;
            let holds = if ours.cell() == theirs.cell() && ours.region.is_exact() {
                Guard::ALWAYS
            } else if ours.object == theirs.object || is_unknown(ours) || is_unknown(theirs) {
                self.logic.lost()
            } else {
                continue;
            };
            let both = [ours.when, theirs.when].into_iter().fold(holds, |all, when| self.logic.and(all, when));
            same = self.logic.or(same, both);
        }
        Some(self.logic.indicator(same))
    }

    fn is_present(&mut self, state: &State, window: &Window) -> Option<Term> {
        let mut result = Term::ZERO;
        for (presence, when) in
            state.get(&self.objects, window.object).presence(&mut self.logic, &window.region, Guard::ALWAYS)
        {
            let value = match presence {
                Presence::Present(_) => Term::constant(1),
                Presence::Absent => Term::ZERO,
                Presence::Partial(_) | Presence::Unknown => self.unknown(Trust::Lost),
            };
            result = self.logic.choose(when, value, result);
        }
        Some(result)
    }

    fn lower_bound(&mut self, state: &State, path: PathId, dimension: usize) -> Option<Term> {
        let &Path::Follow { base, .. } = self.procedure().path(path) else { return None };
        let mut bounds = SmallVec::<[Term; 1]>::new();
        for descriptor in self.windows(state, base)? {
            let storage = state.get(&self.objects, descriptor.object);
            for (cell, choices) in storage.targets.listed() {
                for (target, when) in choices {
                    if let Referent::Memory { lower_bounds, .. } = target
                        && !cell.is_disjoint(&self.logic.terms, &descriptor.region)
                        && self.logic.settle(*when).is_possible()
                    {
                        bounds.push(*lower_bounds.get(dimension)?);
                    }
                }
            }
        }
        match bounds.split_first() {
            Some((first, rest)) => rest.iter().all(|bound| bound == first).then_some(*first),
            None => self.of_each(state, path, |this, window| {
                Some(this.property(window.object, Property::LowerBound(dimension)))
            }),
        }
    }

    fn exists(&mut self, state: &State, path: PathId) -> Option<Guard> {
        let mut exists = Guard::NEVER;
        for window in self.windows(state, path)? {
            let mut when = Some(window.when).filter(|_| !window.is_doubtful)?;
            if self.objects[window.object].may_not_exist {
                let is_there = self.property(window.object, Property::Exists);
                let is_there = self.logic.at_most(Term::constant(1), is_there);
                when = self.logic.and(when, is_there);
            }
            exists = self.logic.or(exists, when);
        }
        if matches!(self.procedure().path(path), Path::Follow { link: Link::Allocatable, .. }) {
            self.logic.note_existence(exists);
        }
        Some(exists)
    }
}
