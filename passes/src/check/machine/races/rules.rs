//! The patterns of accesses that are sure to be races.

use std::collections::BTreeMap;

use super::subscripts::{collide, is_crowded, is_fixed};
use super::{Level, Touch, Watch};
use crate::check::fault::{Fault, Problem, Race};
use crate::check::logic::{Guard, Risk};
use crate::check::machine::Machine;
use crate::check::memory::ObjectId;

/// This many of the accesses to one variable are compared with each other.
const MOST_COMPARED: usize = 40;

/// A race, with the access to report and the one that it meets.
type Conflict<'w> = (Race, &'w Touch, &'w Touch);

/// The accesses of each variable that is written, and never atomically.
fn by_variable<'w>(touches: impl Iterator<Item = &'w Touch>) -> impl Iterator<Item = Vec<&'w Touch>> {
    let mut variables = BTreeMap::<ObjectId, Vec<_>>::new();
    touches.for_each(|touch| variables.entry(touch.object).or_default().push(touch));
    variables.into_values().filter(|all| all.iter().any(|it| it.stored.is_some()) && all.iter().all(|it| !it.is_atomic))
}

/// Those that every iteration makes, without repetitions.
fn distinct<'w>(touches: &[&'w Touch]) -> Vec<&'w Touch> {
    let mut kept: Vec<&Touch> = Vec::new();
    for touch in touches.iter().filter(|touch| !touch.is_guarded) {
        let is_like = |old: &&Touch| {
            (&old.region, old.stored.is_some(), old.when) == (&touch.region, touch.stored.is_some(), touch.when)
        };
        if kept.len() < MOST_COMPARED && !kept.iter().any(is_like) {
            kept.push(touch);
        }
    }
    kept
}

impl Machine<'_> {
    pub(super) fn find_races(&mut self, watch: &Watch) {
        for &(ref level, depth, end) in &watch.ended {
            let is_shared = |touch: &&Touch| touch.owner.is_none_or(|owner| owner.depth <= depth);
            let is_own_reduction = |touch: &Touch| touch.is_reduction && touch.site == level.site;
            let inside =
                watch.touches[level.first_touch..end].iter().filter(is_shared).filter(|it| !is_own_reduction(it));
            for touches in by_variable(inside) {
                // Each gang has its own, and goes through its iterations in turn. Only a sum that nobody takes is wrong.
                let is_dropped = || watch.touches[end..].iter().all(|later| later.object != touches[0].object);
                if touches[0]
                    .owner
                    .is_some_and(|owner| !(level.concurrency.has_lanes || owner.is_implicit && is_dropped()))
                {
                    continue;
                }
                let since = if watch.has_free_gangs && level.concurrency.levels.has_gangs() {
                    watch.serial
                } else {
                    level.serial
                };
                let conflict = match touches[0].is_loose_scalar {
                    true => self.carried_scalar(&touches),
                    false => {
                        self.contested_element(&touches, level).or_else(|| self.dependence(&touches, level, since))
                    }
                };
                conflict.into_iter().for_each(|conflict| self.report_race(conflict, level));
            }
        }
        if watch.has_free_gangs && watch.touches.iter().any(|touch| !touch.gangs.is_empty()) {
            for touches in by_variable(watch.touches.iter().filter(|touch| touch.owner.is_none())) {
                if let Some((conflict, level)) = self.missing_barrier(&touches, watch.serial) {
                    self.report_race(conflict, level);
                }
            }
        }
    }

    fn can_meet(&mut self, a: &Touch, b: &Touch) -> bool {
        self.logic.split(a.when, b.when)[0].is_possible()
    }

    /// The read of the same element in the statement of `touches[index]`, if that is a write.
    fn own_read<'w>(&self, touches: &[&'w Touch], index: usize) -> Option<&'w Touch> {
        let write = touches[index];
        let line = |touch: &Touch| (touch.site.procedure, self.program.line(touch.site));
        let mut statement =
            touches[..index].iter().rev().take_while(|read| write.stored.is_some() && line(read) == line(write));
        statement.find(|read| read.stored.is_none() && read.region == write.region).copied()
    }

    fn operator(&self, read: &Touch) -> Option<&'static str> {
        self.program.procedure(read.site.procedure).accumulations.get(&read.site.spot).copied()
    }

    /// A scalar that each iteration assigns before it reads it is private, as every compiler makes it.
    fn carried_scalar<'w>(&mut self, touches: &[&'w Touch]) -> Option<Conflict<'w>> {
        let read = Some(touches[0]).filter(|first| first.stored.is_none())?;
        let writes: Vec<_> = (0..touches.len()).filter(|&index| touches[index].stored.is_some()).collect();
        let only_updates = writes.iter().all(|&index| self.own_read(touches, index).is_some());
        let write = touches[writes.into_iter().find(|&index| self.can_meet(read, touches[index]))?];
        // Iterations that all set a flag, and skip their work once it is set, do no harm.
        let is_flag = touches
            .iter()
            .filter_map(|it| it.stored)
            .all(|it| it.is_some_and(|it| it.as_constant().is_some()) && Some(it) == write.stored);
        let operator = touches.iter().find_map(|touch| self.operator(touch));
        ((only_updates || !read.is_guarded) && !is_flag).then_some((Race::Carried(operator), write, read))
    }

    /// An element that several iterations write.
    fn contested_element<'w>(&mut self, touches: &[&'w Touch], level: &Level) -> Option<Conflict<'w>> {
        let is_read = touches.iter().any(|touch| touch.stored.is_none());
        let first_write = *touches
            .iter()
            .find(|it| it.stored.is_some() && is_fixed(&self.logic.terms, &it.region, level))
            .unwrap_or(&touches[0]);
        for (index, &write) in touches.iter().enumerate() {
            let (Some(value), update) = (write.stored, self.own_read(touches, index)) else { continue };
            let terms = &mut self.logic.terms;
            if !is_fixed(terms, &write.region, level) {
                match update.filter(|_| !write.is_guarded && is_crowded(terms, write, level)) {
                    Some(read) => return Some((Race::Update(None), write, read)),
                    None => continue,
                }
            }
            let dependence = value.map(|value| terms.dependence(value, level.serial));
            let differs = dependence.as_ref().is_some_and(|it| it.indices.contains(&level.serial));
            let may_differ = dependence.is_none_or(|it| it.is_opaque);
            let is_scratch = touches[0].stored.is_some();
            if let Some(read) = update.filter(|_| !is_scratch) {
                return Some((Race::Update(self.operator(read).filter(|_| write.region.0.is_empty())), write, read));
            } else if !write.is_guarded && (differs || may_differ && is_read && (update.is_some() || is_scratch)) {
                let is_global = write.calls.len() >= level.frame
                    && self.program.procedure(write.site.procedure).is_global(write.path);
                let read = touches.iter().find(|touch| touch.stored.is_none()).unwrap_or(&write);
                let race = if !is_read {
                    Race::Overwrite
                } else if is_global {
                    Race::GlobalTemporary
                } else {
                    Race::WorkArray
                };
                return Some((race, first_write, read));
            }
        }
        None
    }

    /// An element that one iteration writes and another uses.
    fn dependence<'w>(&mut self, touches: &[&'w Touch], level: &Level, since: u32) -> Option<Conflict<'w>> {
        let touches = distinct(touches);
        for (index, &later) in touches.iter().enumerate() {
            for &earlier in touches[..index].iter().filter(|it| it.stored.is_some() || later.stored.is_some()) {
                let is_same_value = earlier.stored.flatten().is_some_and(|it| it.as_constant().is_some())
                    && earlier.stored == later.stored;
                let (a, b) = ((&earlier.region, level), (&later.region, Some(level)));
                if !is_same_value
                    && !earlier.region.0.is_empty()
                    && collide(&mut self.logic.terms, a, b, since)
                    && self.can_meet(earlier, later)
                {
                    return Some((Race::Dependence, later, earlier));
                }
            }
        }
        None
    }

    /// An element that a gang loop touches, and that other gangs touch later in the construct.
    fn missing_barrier<'w>(&mut self, touches: &[&'w Touch], since: u32) -> Option<(Conflict<'w>, &'w Level)> {
        let touches = distinct(touches);
        for (index, &later) in touches.iter().enumerate() {
            for &earlier in touches[..index].iter().filter(|it| it.stored.is_some() || later.stored.is_some()) {
                let loop_of = |touch: &Touch| touch.gangs.first().map(|level| level.serial);
                // A scalar that the loop only uses as a temporary is private there.
                let is_result = !earlier.region.0.is_empty() || earlier.is_reduction && !later.is_reduction;
                let is_same_value = earlier.stored.flatten().is_some_and(|it| it.as_constant().is_some())
                    && earlier.stored == later.stored;
                if loop_of(earlier) == loop_of(later) || !is_result || is_same_value || !self.can_meet(earlier, later) {
                    continue;
                }
                let depth = if earlier.gangs.len() == later.gangs.len() { earlier.gangs.len() } else { 1 };
                for (position, level) in earlier.gangs.iter().enumerate().take(depth) {
                    if collide(
                        &mut self.logic.terms,
                        (&earlier.region, level),
                        (&later.region, later.gangs.get(position)),
                        since,
                    ) {
                        return Some(((Race::NoBarrier, later, earlier), level));
                    }
                }
            }
        }
        None
    }

    fn report_race(&mut self, (race, at, other): Conflict, level: &Level) {
        let risk = Risk { sure: Guard::ALWAYS, unopposed: Guard::ALWAYS };
        let spelled = self.program.procedure(at.site.procedure).spell(at.path);
        // The clause must name it as the procedure of the loop does.
        let frame = self
            .frames
            .get(level.frame - 1)
            .filter(|frame| frame.index == level.site.procedure && frame.index != at.site.procedure);
        let variables = frame.into_iter().flat_map(|frame| frame.variables.iter().zip(&frame.procedure.variables));
        let mut names = variables
            .filter(|(windows, _)| windows.iter().flatten().any(|it| it.object == at.object))
            .map(|it| &it.1.name);
        let fault = Fault {
            name: names.next().cloned().unwrap_or(spelled),
            within: self.logic.and(at.when, other.when),
            cause: Some(other.site)
                .filter(|&site| site != level.site && self.program.line(site) != self.program.line(at.site)),
            parallel_at: Some(level.site),
            calls: at.calls.clone(),
            ..Fault::new(Problem::Race(race), at.site, at.object, risk)
        };
        if let Some((fault, _)) = self.weigh(fault) {
            // Nothing shows that two iterations get past the condition around it.
            self.verdicts.record(Fault { is_certain: !at.is_guarded, ..fault }, None);
        }
    }
}
