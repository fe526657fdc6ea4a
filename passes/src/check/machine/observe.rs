//! What `explain` learns from the analysis: which clauses really move data, how much, and for how long.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Machine;
use super::directives::Running;
use crate::check::memory::{Mapping, ObjectId, Region};
use crate::check::program::Site;

/// Whether a clause acts, which for most means that it makes or removes the device copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Movement {
    None,
    Perhaps,
    Certain,
}

/// What one clause does, over all the paths that reach it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    pub may_act: bool,
    pub may_idle: bool,
    /// The numbers of elements that it covers; `None` is one that only a run can tell.
    pub elements: BTreeSet<Option<u64>>,
    /// The variables that it acts on, by their names where they are declared.
    pub variables: BTreeSet<String>,
    pub repeat: Option<Repeat>,
}

/// A loop in each iteration of which a clause acts on the same memory.
#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    pub site: Site,
    /// The variable's name where it is declared.
    pub name: String,
    pub is_used_on_host: bool,
    object: ObjectId,
}

/// The life of a device copy. It has no end if nothing unmaps it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Residence {
    pub begin: Site,
    pub end: Option<Site>,
    pub name: String,
}

#[derive(Default)]
pub(crate) struct Observations {
    pub usages: BTreeMap<Site, Usage>,
    pub lifetimes: BTreeSet<Residence>,
}

impl Observations {
    pub(crate) fn extend(&mut self, other: Self) {
        for (site, usage) in other.usages {
            let known = self.usages.entry(site).or_default();
            known.may_act |= usage.may_act;
            known.may_idle |= usage.may_idle;
            known.elements.extend(usage.elements);
            known.variables.extend(usage.variables);
            known.repeat = known.repeat.take().or(usage.repeat);
        }
        self.lifetimes.extend(other.lifetimes);
    }
}

#[derive(Default)]
pub(super) struct Observer {
    observations: Observations,
    /// The memory that each clause has acted on during a loop, by the loop's serial number.
    acted: HashSet<(u32, u32, Site, ObjectId, Region)>,
    /// The objects that the host reads or writes in each loop.
    used_on_host: HashSet<(Site, ObjectId)>,
}

impl Observer {
    pub(super) fn finish(mut self) -> Observations {
        for repeat in self.observations.usages.values_mut().filter_map(|usage| usage.repeat.as_mut()) {
            repeat.is_used_on_host = self.used_on_host.contains(&(repeat.site, repeat.object));
        }
        self.observations
    }
}

impl Machine<'_> {
    pub(super) fn observe_clause(&mut self, Running { site, object, region, .. }: Running, movement: Movement) {
        let context = self.frame().context;
        let Some(observer) = &mut self.observer else { return };
        let usage = observer.observations.usages.entry(site).or_default();
        usage.may_idle |= movement != Movement::Certain;
        if movement == Movement::None {
            return;
        }
        usage.may_act = true;
        usage.elements.insert(region.element_count(&mut self.logic.terms));
        let described = &self.objects[object];
        usage.variables.insert(described.name.clone());
        let born = described.born_in.map_or(0, |serial| {
            self.loops.iter().position(|active| active.serial == serial).map_or(0, |index| index + 1)
        });
        if let Some(outermost) = self.loops[born..].iter().find(|active| active.depth >= described.depth) {
            let is_again = !observer.acted.insert((outermost.serial, context, site, object, region.clone()));
            if is_again && outermost.passes > 0 {
                let name = described.name.clone();
                usage.repeat.get_or_insert(Repeat { site: outermost.site, name, is_used_on_host: false, object });
            }
        }
    }

    pub(super) fn observe_host_access(&mut self, object: ObjectId) {
        if let Some(observer) = &mut self.observer {
            observer.used_on_host.extend(self.loops.iter().map(|active| (active.site, object)));
        }
    }

    pub(super) fn observe_lifetime(&mut self, object: ObjectId, mapping: &Mapping, end: Option<Site>) {
        if let (Some(observer), Some(begin)) = (&mut self.observer, mapping.since) {
            observer.observations.lifetimes.insert(Residence { begin, end, name: self.objects[object].name.clone() });
        }
    }
}
