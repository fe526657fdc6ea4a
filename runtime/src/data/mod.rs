//! The data environment of a device with its own memory: the data actions of OpenACC section 2.7.2.

mod attach;
mod declare;
mod routines;
mod table;
#[cfg(test)]
mod tests;
mod variable;

use std::collections::BTreeMap;

use table::Key;
pub(crate) use table::{Mapping, PresentTable};
pub(crate) use variable::Variable;

use crate::abi::Clause;
use crate::constants;
use crate::descriptor::Descriptor;
use crate::device::Device;
use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::observe::Stopwatch;
use crate::queue::Queue;
use crate::sanitize::Sanitizer;
use crate::section::Section;
use crate::site::{Mention, Site};

const PARTLY_PRESENT: &str = "is only partly present on the device";

/// One of the two copies of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Side {
    Host,
    Device,
}

/// What a directive has done so far, and must undo or finish at its end.
///
/// A directive's clauses act together. With `copyin(a) copyout(a)`, or two names for one array, data moves if the
/// directive as a whole creates or ends the mapping, whichever clause comes first.
pub(crate) struct Scope {
    pub(crate) site: Site,
    pub(crate) queue: Queue,
    started: bool,
    /// The storage of the variables that implicit clauses are going to name.
    expected: Vec<Span>,
    /// The data that the region uses where it is. It stays out of the table, so that no other thread comes to share it.
    in_place: Vec<(Section, Mention)>,
    created: Vec<Key>,
    held: Vec<Hold>,
    attached: Vec<Span>,
    declared: Vec<Descriptor>,
}

/// What a new device copy is to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Undefined,
    Zero,
    /// All of it is about to be copied from the host.
    Upload,
}

struct Hold {
    key: Key,
    clause: Clause,
    variable: Variable,
}

impl Scope {
    pub(crate) fn new(site: Site, queue: Queue) -> Scope {
        let (expected, in_place, created, held, attached, declared) = Default::default();
        Scope { site, queue, started: false, expected, in_place, created, held, attached, declared }
    }

    /// Announces a variable that an implicit clause is going to name.
    pub(crate) fn expect(&mut self, section: &Section) {
        self.expected.push(section.span());
    }

    pub(crate) fn holds_data(&self) -> bool {
        !(self.held.is_empty() && self.attached.is_empty())
    }

    /// Whether an earlier clause has left the variable in place, so that the region has it already.
    fn is_in_place(&self, clause: Clause, Variable { name, section, .. }: &Variable) -> Result<bool, Finding> {
        let span = section.span();
        let is_near = |(other, _): &&(Section, Mention)| !memory::overlap(&other.span(), &span).is_empty();
        let mut sharers = self.in_place.iter().filter(is_near).filter(|(other, _)| other.meets(section));
        let Some((other, origin)) = sharers.clone().next() else { return Ok(false) };
        if clause.has(Clause::ANY_PART) || sharers.any(|(other, _)| other.covers(section)) {
            return Ok(true);
        }
        Err(partly_present(Mention { site: self.site, name: *name }, span, PARTLY_PRESENT, *origin, &other.span()))
    }

    fn mention(&self, variable: &Variable) -> Mention {
        Mention { site: self.site, name: variable.name }
    }
}

pub(crate) struct Environment {
    device: &'static dyn Device,
    pub(crate) table: PresentTable,
    declared: BTreeMap<Descriptor, declare::Declared>,
    pub(crate) sanitizer: Option<Box<Sanitizer>>,
}

impl Environment {
    pub(crate) const fn new(device: &'static dyn Device) -> Environment {
        Environment { device, table: PresentTable::new(), declared: BTreeMap::new(), sanitizer: None }
    }

    /// Performs a clause's entry actions. Returns the variable's device address, or its own if it is not present.
    pub(crate) fn apply(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<usize, Finding> {
        if !std::mem::replace(&mut scope.started, true) {
            self.follow_allocations()?;
        }
        let base = variable.section.base;
        let key = match clause.action() {
            Clause::ATTACH | Clause::DETACH | Clause::DECLARE => {
                self.apply_to_pointer(scope, clause, &variable)?;
                self.table.find(&variable.section.span()).map(|(key, _)| key)
            }
            _ if variable.section.len() == 0 => self.table.find(&variable.section.span()).map(|(key, _)| key),
            Clause::MAP | Clause::PRESENT => self.enter(scope, clause, variable)?,
            Clause::UNMAP => self.exit(scope, clause, variable)?,
            Clause::UPDATE | Clause::ADDRESS => self.update(scope, clause, &variable)?,
            _ => return Err(Finding::new(Kind::InvalidArgument, scope.site, "this runtime does not know the clause")),
        };
        Ok(key.and_then(|key| self.table.get(key)).map_or(base, |mapping| mapping.translate(base)))
    }

    /// Performs the exit actions of a directive's clauses.
    pub(crate) fn close(&mut self, scope: Scope) {
        for pointer in scope.attached.iter().rev() {
            self.detach(pointer, false);
        }
        for &descriptor in &scope.declared {
            self.undeclare(descriptor);
        }
        let mut has_work = false;
        for hold in &scope.held {
            if let Some(mapping) = self.table.get_mut(hold.key) {
                mapping.structured -= u64::from(hold.clause.action() != Clause::UNMAP);
                has_work |= mapping.is_unused() || hold.clause.has(Clause::ALWAYS_TO_HOST);
            }
        }
        if !has_work {
            return;
        }
        for Hold { key, clause, variable } in &scope.held {
            if clause.has(Clause::ALWAYS_TO_HOST) || clause.has(Clause::TO_HOST) && self.is_unused(*key) {
                self.transfer(&scope, *key, variable, Side::Host);
            }
        }
        for hold in &scope.held {
            if self.is_unused(hold.key) {
                self.sanitize(hold.key, |checks, at| checks.deleting(at, scope.mention(&hold.variable), scope.queue));
                self.remove(hold.key);
            }
        }
    }

    fn apply_to_pointer(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable) -> Result<(), Finding> {
        match (clause.action(), &variable.pointer) {
            (_, None) => {}
            (Clause::ATTACH, _) => {
                if let Some(base) = self.device_base(&variable.section) {
                    self.attach_for(scope, clause, variable, base);
                }
            }
            (Clause::DETACH, Some(pointer)) => self.detach(pointer, clause.has(Clause::FINALIZE)),
            (_, Some(pointer)) => self.declare(scope, clause, variable, Descriptor(pointer.start))?,
        }
        Ok(())
    }

    fn enter(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<Option<Key>, Finding> {
        let mention = scope.mention(&variable);
        let key = match self.look_up(scope, clause, &variable)? {
            Some(key) => key,
            None if scope.is_in_place(clause, &variable)? => {
                self.attach_for(scope, clause, &variable, variable.section.base);
                return Ok(None);
            }
            None if clause.has(Clause::IF_PRESENT) => return Ok(None),
            None if clause.action() == Clause::PRESENT || variable.section.size_unknown => {
                return demand_constant(mention, &variable.section).map(|()| None);
            }
            // It is interleaved with another variable. The region uses the host's memory, to the effect of `copy`.
            None if self.table.find(&variable.section.span()).is_some() => return Ok(None),
            None => {
                let own = variable.section.span();
                let block = if clause.has(Clause::ANY_PART) { self.with_aliases(scope, &own) } else { own.clone() };
                if clause.has(Clause::IN_PLACE) && block == own {
                    self.attach_for(scope, clause, &variable, variable.section.base);
                    scope.in_place.push((variable.section, mention));
                    return Ok(None);
                }
                let is_sparse = block == own && variable.section.has_gaps();
                let contents = match clause {
                    _ if clause.has(Clause::ZERO) => Contents::Zero,
                    _ if clause.has(Clause::TO_DEVICE) && block == own && !is_sparse => Contents::Upload,
                    _ => Contents::Undefined,
                };
                let key = self.create(block, mention, contents)?;
                self.mapping(key).sparse = is_sparse.then(|| variable.section.clone());
                scope.created.push(key);
                key
            }
        };
        if clause.has(Clause::ALWAYS_TO_DEVICE) || clause.has(Clause::TO_DEVICE) && scope.created.contains(&key) {
            self.transfer(scope, key, &variable, Side::Device);
        }
        if variable.pointer.is_some() {
            let base = self.mapping(key).translate(variable.section.base);
            self.attach_for(scope, clause, &variable, base);
        }
        if clause.has(Clause::DYNAMIC) {
            self.mapping(key).dynamic += 1;
            self.sanitize(key, |checks, mapping| checks.entered(mapping, mention));
        } else {
            self.mapping(key).structured += 1;
            scope.held.extend((!clause.has(Clause::PERMANENT)).then_some(Hold { key, clause, variable }));
        }
        Ok(Some(key))
    }

    /// `own`, widened to the expected variables that overlap it. An address that a region has been given cannot move,
    /// so a pointer to a part of an array must leave room for the whole.
    fn with_aliases(&self, scope: &Scope, own: &Span) -> Span {
        let mut block = own.clone();
        while let Some(alias) = scope.expected.iter().find(|alias| {
            let shared = memory::overlap(alias, &block);
            !shared.is_empty() && shared != **alias && self.table.find(alias).is_none()
        }) {
            block = block.start.min(alias.start)..block.end.max(alias.end);
        }
        block
    }

    fn exit(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<Option<Key>, Finding> {
        let (mention, finalize) = (scope.mention(&variable), clause.has(Clause::FINALIZE));
        let found = self.look_up(scope, clause, &variable)?;
        let is_entered = |key| self.table.get(key).is_some_and(|at| at.dynamic > 0 || at.borrowed);
        let Some(key) = found.filter(|&key| is_entered(key) || scope.held.iter().any(|hold| hold.key == key)) else {
            if let Some(checks) = self.sanitizer.as_mut().filter(|_| !constants::is_constant(variable.section.first)) {
                checks.exit_without_enter(mention);
            }
            return Ok(found);
        };
        if let Some(pointer) = &variable.pointer {
            self.detach(pointer, finalize);
        }
        let mapping = self.mapping(key);
        mapping.dynamic = if finalize { 0 } else { mapping.dynamic.saturating_sub(1) };
        self.sanitize(key, |checks, mapping| checks.exited(mapping, mention.site));
        scope.held.push(Hold { key, clause, variable });
        Ok(Some(key))
    }

    fn update(&mut self, scope: &Scope, clause: Clause, variable: &Variable) -> Result<Option<Key>, Finding> {
        let found = self.look_up(scope, clause, variable)?;
        match found {
            Some(key) if clause.has(Clause::TO_DEVICE) => self.transfer(scope, key, variable, Side::Device),
            Some(key) if clause.has(Clause::TO_HOST) => self.transfer(scope, key, variable, Side::Host),
            None if !clause.has(Clause::IF_PRESENT) => demand_constant(scope.mention(variable), &variable.section)?,
            _ => {}
        }
        Ok(found)
    }

    /// Finds a variable's mapping. It is a fault if only a part of the variable is present.
    fn look_up(&self, scope: &Scope, clause: Clause, variable: &Variable) -> Result<Option<Key>, Finding> {
        let span = variable.section.span();
        let Some((key, mapping)) = self.table.find(&span) else { return Ok(None) };
        if mapping.covers(&variable.section) {
            return Ok(Some(key));
        }
        let mut problem = PARTLY_PRESENT;
        if clause.has(Clause::ANY_PART) {
            // Nobody chose the part that an implicit clause mapped, so the region may well use the rest.
            let is_accident = scope.created.contains(&key)
                && scope.held.iter().find(|hold| hold.key == key).is_some_and(|hold| hold.clause.has(Clause::ANY_PART));
            if self.table.misses(&variable.section) {
                return Ok(None);
            } else if self.table.is_scattered(&variable.section) {
                problem = "is on the device in separate pieces, but needs one address there";
            } else if !is_accident {
                return Ok(Some(key));
            }
        }
        Err(partly_present(scope.mention(variable), span, problem, mapping.origin, &mapping.host))
    }

    /// The device address of a variable of which something is present.
    fn device_base(&self, section: &Section) -> Option<usize> {
        self.table.find(&section.span()).map(|(_, mapping)| mapping.translate(section.base))
    }

    fn create(&mut self, host: Span, origin: Mention, contents: Contents) -> Result<Key, Finding> {
        let (zero, is_filled) = (contents == Contents::Zero, contents != Contents::Undefined);
        let device = match is_filled && self.sanitizer.is_none() {
            true => self.device.allocate_to_fill(host.len(), host.start),
            false => self.device.allocate(host.len(), host.start),
        };
        let Some(device) = device else {
            let message = format!("the device has no room for `{}` ({} bytes)", origin.name, host.len());
            return Err(Finding::new(Kind::OutOfMemory, origin.site, message));
        };
        if zero {
            memory::fill(device..device + host.len(), [0; 4]);
        }
        let key = self.table.insert(Mapping::new(host, device, origin));
        self.sanitize(key, |checks, mapping| checks.mapped(mapping, zero));
        Ok(key)
    }

    /// Ends a mapping, whatever its counts are.
    fn remove(&mut self, key: Key) {
        self.sanitize(key, Sanitizer::unmapped);
        if let Some(mapping) = self.table.remove(key).filter(|mapping| !mapping.borrowed) {
            self.device.free(mapping.device);
        }
    }

    /// Copies a variable's elements. Attached pointers are left out, so that neither side gets the other's addresses.
    fn transfer(&mut self, scope: &Scope, key: Key, variable: &Variable, to: Side) {
        let is_writable = to == Side::Device || !constants::is_read_only(variable.section.first);
        let Some(mapping) = self.table.get(key).filter(|_| is_writable) else { return };
        let (mention, len) = (scope.mention(variable), variable.section.len());
        let stopwatch = Stopwatch::transfer(mention, to, len, scope.queue);
        let mut checks = self.sanitizer.as_mut().map(|checks| (checks.begin_work(scope.site, scope.queue), checks));
        variable.section.for_each_run(|run| {
            let run = memory::overlap(&run, &mapping.host);
            if run.is_empty() {
                return;
            }
            mapping.for_each_unattached(run, |part| {
                match to {
                    Side::Device => self.device.upload(mapping.translate(part.start), part.clone()),
                    Side::Host => self.device.download(part.clone(), mapping.translate(part.start)),
                }
                if let Some((work, checks)) = &mut checks {
                    checks.transferred(mention, *work, part, to);
                }
            });
        });
        stopwatch.transferred(scope.site, to, len);
    }

    fn is_unused(&self, key: Key) -> bool {
        self.table.get(key).is_some_and(Mapping::is_unused)
    }

    fn mapping(&mut self, key: Key) -> &mut Mapping {
        self.table.get_mut(key).expect("the key was found under the same lock")
    }

    fn sanitize(&mut self, key: Key, check: impl FnOnce(&mut Sanitizer, &Mapping)) {
        if let Some(sanitizer) = &mut self.sanitizer
            && let Some(mapping) = self.table.get(key)
        {
            check(sanitizer, mapping);
        }
    }
}

fn partly_present(variable: Mention, span: Span, problem: &str, origin: Mention, mapped: &Span) -> Finding {
    let message = format!("`{}` ({} bytes) {problem}", variable.name, span.len());
    let note = format!("`{}` ({} bytes) was mapped here", origin.name, mapped.len());
    Finding::new(Kind::PartiallyPresent, variable.site, message).note(origin.site, note).about(variable.name, span)
}

/// Only a constant is present without a mapping.
fn demand_constant(Mention { site, name }: Mention, section: &Section) -> Result<(), Finding> {
    if constants::is_constant(section.first) {
        return Ok(());
    }
    let message = if section.size_unknown {
        format!("`{name}` is not present on the device, and its size is unknown: give it bounds in a data clause")
    } else {
        format!("`{name}` ({} bytes) is not present on the device", section.len())
    };
    Err(Finding::new(Kind::NotPresent, site, message).about(name, section.span()))
}
