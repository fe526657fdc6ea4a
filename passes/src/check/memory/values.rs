//! The values of an object's scalars.

use std::rc::Rc;

use super::region::{Region, Selector};
use super::storage::ObjectId;
use crate::check::logic::{Atom, Guard, Logic, Term, Terms, Trust, Version};

/// An object remembers this many writes. What it held before them is then lost.
const MOST_WRITES: usize = 160;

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
        let is_fixed = |span: &Selector| match *span {
            Selector::Range(first, last) => first.as_constant().and(last.as_constant()).is_some(),
            _ => false,
        };
        let coarse = region.0.iter().map(|span| if is_fixed(span) { *span } else { Selector::Whole(Term::ZERO) });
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
        let ours = self.clone();
        if self.rest != other.rest {
            *self = Self::unknown(logic.terms.version(Trust::Lost));
        } else if Rc::ptr_eq(&self.writes, &other.writes) {
            return;
        }
        // Both lists are in the order of their versions.
        let is_in =
            |write: &Write, values: &Self| values.writes.binary_search_by_key(&write.version, |it| it.version).is_ok();
        let disputed = [(&ours, other), (other, &ours)].into_iter().flat_map(|(values, others)| {
            values.writes.iter().filter(move |write| values.rest != others.rest || !is_in(write, others))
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
