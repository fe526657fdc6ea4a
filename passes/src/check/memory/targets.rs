//! What the descriptors in an object refer to.

use std::collections::BTreeSet;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::region::Region;
use super::storage::{ObjectId, Window, join_facts};
use crate::check::logic::{Guard, Logic, Term, Trust, Version};

/// A descriptor that may refer to more things than this is unknown.
const MOST_CHOICES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::check) enum Referent {
    Nothing,
    Memory {
        window: Rc<Window>,
        lower_bounds: SmallVec<[Term; 2]>,
        is_owned: bool,
    },
    /// Something that is only known by this version.
    Unknown(Version),
}

impl Referent {
    pub(in crate::check) fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Memory { window, .. } => Some(window.object),
            Self::Nothing | Self::Unknown(_) => None,
        }
    }

    pub(in crate::check) fn is_owned(&self) -> bool {
        matches!(self, Self::Memory { is_owned: true, .. })
    }
}

/// Each path has one of these.
pub(in crate::check) type Choices = SmallVec<[(Referent, Guard); 1]>;

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Targets {
    /// Names the targets of the descriptors that are not listed. Without it they refer to nothing.
    rest: Option<Version>,
    /// The components that those descriptors lie in, each by the numbers that lead to it.
    unknown: Rc<BTreeSet<Vec<i64>>>,
    listed: Rc<Vec<(Region, Choices)>>,
}

impl Targets {
    pub(in crate::check) fn listed(&self) -> &[(Region, Choices)] {
        &self.listed
    }

    pub(in crate::check) fn referents(&self) -> impl Iterator<Item = &(Referent, Guard)> {
        self.listed.iter().flat_map(|(_, choices)| choices)
    }

    /// Names what a descriptor refers to if it is not listed, unless that is nothing.
    pub(in crate::check) fn unlisted(&self, descriptor: &Region) -> Option<Version> {
        let own = descriptor.leading_points();
        self.rest.filter(|_| self.unknown.iter().any(|other| other.iter().zip(&own).all(|(a, b)| a == b)))
    }

    /// Makes the descriptors in `region` that are not listed unknown.
    pub(in crate::check) fn lose_unlisted(&mut self, region: &Region, version: Version) {
        self.rest = Some(version);
        if let points = region.leading_points()
            && !self.unknown.contains(&points)
        {
            Rc::make_mut(&mut self.unknown).insert(points);
        }
    }

    pub(in crate::check) fn of(&self, descriptor: &Region) -> Choices {
        let listed = self.listed.iter().find(|(cell, _)| cell == descriptor).map(|(_, choices)| choices.clone());
        listed.unwrap_or_else(|| {
            smallvec![(self.unlisted(descriptor).map_or(Referent::Nothing, Referent::Unknown), Guard::ALWAYS)]
        })
    }

    /// Returns the objects of other descriptors that this may be, which are no longer listed.
    pub(in crate::check) fn set(
        &mut self,
        logic: &mut Logic,
        cell: &Region,
        target: Referent,
        when: Guard,
    ) -> Vec<ObjectId> {
        let mut choices = smallvec![(target, Guard::ALWAYS)];
        if when != Guard::ALWAYS {
            choices = choose(logic, when, choices, &self.of(cell));
        }
        Rc::make_mut(&mut self.listed).retain(|(old, _)| old != cell);
        let overlaps = self.listed.iter().any(|(old, _)| !old.is_disjoint(&logic.terms, cell));
        let doubted = if overlaps { self.forget(logic, cell, |_| false) } else { Vec::new() };
        Rc::make_mut(&mut self.listed).push((cell.clone(), choices));
        doubted
    }

    /// Makes the descriptors in `region` unknown, unless `stays` holds for all their referents. Returns the objects that
    /// they referred to.
    pub(in crate::check) fn forget(
        &mut self,
        logic: &mut Logic,
        region: &Region,
        stays: fn(&Referent) -> bool,
    ) -> Vec<ObjectId> {
        let (version, mut objects) = (logic.terms.version(Trust::Lost), Vec::new());
        self.lose_unlisted(region, version);
        if !self.listed.is_empty() {
            Rc::make_mut(&mut self.listed).retain(|(cell, choices)| {
                cell.is_disjoint(&logic.terms, region) || {
                    objects.extend(choices.iter().filter_map(|(referent, _)| referent.object()));
                    choices.iter().all(|(referent, _)| stays(referent))
                }
            });
        }
        objects
    }

    pub(super) fn settle(&mut self, logic: &mut Logic, other: &Self) {
        let common = self.in_common(other);
        if self.listed[common..].iter().any(|(_, choices)| choices.len() > 1) {
            for (cell, choices) in &mut Rc::make_mut(&mut self.listed)[common..] {
                if choices.len() > 1 && *choices != other.of(cell) {
                    choices.iter_mut().for_each(|(_, when)| *when = logic.settle(*when));
                    choices.retain(|(_, when)| when.is_possible());
                }
            }
        }
    }

    /// How many entries both lists start with.
    fn in_common(&self, other: &Self) -> usize {
        match Rc::ptr_eq(&self.listed, &other.listed) {
            true => self.listed.len(),
            false => self.listed.iter().zip(&*other.listed).take_while(|(ours, theirs)| ours == theirs).count(),
        }
    }

    pub(super) fn join(&mut self, logic: &mut Logic, is_ours: Guard, other: &Self) {
        let common = self.in_common(other);
        if common < self.listed.len().max(other.listed.len()) {
            let is_new = |cell: &&Region| self.listed.iter().all(|(ours, _)| ours != *cell);
            let theirs = other.listed[common..].iter().map(|(cell, _)| cell).filter(is_new);
            let cells = self.listed[common..].iter().map(|(cell, _)| cell).chain(theirs);
            let joined = cells.map(|cell| (cell.clone(), choose(logic, is_ours, self.of(cell), &other.of(cell))));
            self.listed = Rc::new(self.listed[..common].iter().cloned().chain(joined).collect());
        }
        if self.rest != other.rest {
            self.rest = Some(logic.terms.version(Trust::Lost));
            self.unknown = Rc::new(&*self.unknown | &*other.unknown);
        }
    }
}

fn choose(logic: &mut Logic, condition: Guard, then: Choices, otherwise: &Choices) -> Choices {
    let mut choices = then.into_vec();
    join_facts(logic, condition, &mut choices, otherwise, |it| &mut it.1, |ours, theirs| ours.0 == theirs.0);
    match choices.len() {
        ..=MOST_CHOICES => choices.into(),
        _ => smallvec![(Referent::Unknown(logic.terms.version(Trust::Lost)), Guard::ALWAYS)],
    }
}
