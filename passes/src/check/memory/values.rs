//! The values of an object's scalars.

use std::rc::Rc;

use super::region::{Region, Selector};
use super::storage::ObjectId;
use crate::check::logic::{Atom, Guard, Logic, Term, Terms, Trust, Version};

/// An object remembers this many writes. What it held before them is then lost.
const MOST_WRITES: usize = 160;
/// With this many of them at subscripts that are not constant, which mostly hide each other, another replaces those.
const MOST_FLOATING: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Write {
    region: Region,
    /// That of every element, if it is known.
    value: Option<Term>,
    /// Names the contents where the value is not known to apply.
    version: Version,
}

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Values {
    /// Names the contents that no write touches.
    rest: Version,
    /// Later ones hide earlier ones.
    writes: Rc<Vec<Write>>,
}

impl Values {
    pub(in crate::check) fn unknown(rest: Version) -> Self {
        Self { rest, writes: Rc::default() }
    }

    /// The value that all of `region` has, if it has one.
    pub(in crate::check) fn load(&self, terms: &mut Terms, object: ObjectId, region: &Region) -> Option<Term> {
        let version = match self.writes.iter().rfind(|write| !write.region.is_disjoint(terms, region)) {
            Some(Write { region: written, value: Some(value), .. }) if written.contains(terms, region) => {
                return Some(*value);
            }
            write => write.map_or(self.rest, |write| write.version),
        };
        Some(terms.atom(Atom::Content { object: object.0, version, cell: region.as_cell()? }))
    }

    /// Records that every element of `region` has `value`.
    pub(in crate::check) fn set(&mut self, terms: &mut Terms, region: &Region, value: Term) {
        let floating = self.writes.iter().filter(|write| write.region.floats());
        if region.floats() && floating.count() >= MOST_FLOATING {
            self.spoil(terms, region, Trust::Lost);
        }
        match region.is_exact() {
            true => self.write(terms, region.clone(), Some(value), Trust::Lost),
            false => self.spoil(terms, region, terms.nature(value).trust.max(Trust::Computed)),
        }
    }

    /// Gives a scalar that has a known value another.
    pub(in crate::check) fn replace(&mut self, terms: &mut Terms, cell: &Region, value: Term) {
        if self.writes.iter().any(|write| write.value.is_some() && write.region == *cell) {
            self.write(terms, cell.clone(), Some(value), Trust::Lost);
        }
    }

    /// Records that `region` has new, unknown contents.
    pub(in crate::check) fn spoil(&mut self, terms: &mut Terms, region: &Region, trust: Trust) {
        let coarse = region.0.iter().map(|span| if span.is_fixed() { *span } else { Selector::Whole(Term::ZERO) });
        self.write(terms, Region(coarse.collect()), None, trust);
    }

    fn write(&mut self, terms: &mut Terms, region: Region, value: Option<Term>, trust: Trust) {
        let writes = Rc::make_mut(&mut self.writes);
        writes.retain(|old| !region.contains(terms, &old.region));
        if writes.len() == MOST_WRITES {
            writes.remove(0);
            self.rest = terms.version(Trust::Lost);
        }
        writes.push(Write { region, value, version: terms.version(trust) });
    }

    /// Makes these the values where `is_ours` holds, and those of `other` elsewhere.
    pub(super) fn join(&mut self, logic: &mut Logic, object: ObjectId, is_ours: Guard, other: &Self) {
        if self.rest == other.rest && Rc::ptr_eq(&self.writes, &other.writes) {
            return;
        }
        // Both lists are in the order of their versions.
        let is_in =
            |write: &Write, values: &Self| values.writes.binary_search_by_key(&write.version, |it| it.version).is_ok();
        let (ours, mut oldest) = (self.clone(), Version::default());
        if self.rest != other.rest {
            // What one side has forgotten is lost. Taking it from the other would only push out later writes.
            let kept = ours.writes.iter().skip_while(|write| !is_in(write, other));
            *self = Self { rest: logic.terms.version(Trust::Lost), writes: Rc::new(kept.cloned().collect()) };
            oldest = self.writes.first().map_or(oldest, |write| write.version);
        }
        let disputed = [(&ours, other), (other, &ours)].into_iter().flat_map(|(values, others)| {
            values.writes.iter().filter(move |write| write.version >= oldest && !is_in(write, others))
        });
        let (cells, areas): (Vec<_>, Vec<_>) =
            disputed.partition(|write| write.value.is_some() && write.region.is_cell());
        for area in areas {
            self.spoil(&mut logic.terms, &area.region, area.version.trust);
        }
        for (index, Write { region, .. }) in cells.iter().enumerate() {
            if cells[..index].iter().all(|earlier| earlier.region != *region)
                && let [Some(then), Some(otherwise)] =
                    [&ours, other].map(|it| it.load(&mut logic.terms, object, region))
            {
                let value = logic.choose(is_ours, then, otherwise);
                self.set(&mut logic.terms, region, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn element(at: Term) -> Region {
        Region([Selector::point(at)].into_iter().collect())
    }

    #[test]
    fn a_join_of_full_lists_keeps_what_both_have() {
        let (mut logic, mut ours) = (Logic::new(), Values::default());
        let numbers = || (0..MOST_WRITES as i64).map(Term::constant);
        numbers().for_each(|number| ours.set(&mut logic.terms, &element(number), number));
        let (theirs, is_ours) = (ours.clone(), logic.lost());
        ours.set(&mut logic.terms, &element(Term::constant(-1)), Term::ZERO);
        ours.join(&mut logic, ObjectId(0), is_ours, &theirs);
        assert_eq!(ours.writes[..MOST_WRITES - 1], theirs.writes[1..]);
        assert_eq!(ours.load(&mut logic.terms, ObjectId(0), &element(Term::ZERO)).and_then(Term::as_constant), None);
    }

    #[test]
    fn writes_at_unknown_subscripts_do_not_pile_up() {
        let (mut terms, mut values) = (Terms::new(), Values::default());
        for number in (0..100).map(Term::constant) {
            let cell = element(terms.fresh(Trust::Input.into()));
            values.set(&mut terms, &cell, number);
            assert_eq!(values.load(&mut terms, ObjectId(0), &cell), Some(number));
            assert!(values.writes.len() <= MOST_FLOATING + 1);
        }
    }
}
