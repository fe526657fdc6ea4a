//! The data environment of a device with its own memory: the data actions of OpenACC section 2.7.2.

mod attach;
mod declare;
mod plan;
mod routines;
mod table;
#[cfg(test)]
mod tests;
mod variable;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use plan::Step;
use table::Key;
pub(crate) use table::{Mapping, PresentTable};
pub(crate) use variable::Variable;

use crate::abi::Clause;
use crate::constants;
use crate::derived::DerivedType;
use crate::descriptor::Descriptor;
use crate::device::{Device, DevicePtr};
use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::queue::Queue;
use crate::region::Region;
use crate::sanitize::Sanitizer;
use crate::section::{Brick, Section};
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
    /// The queue that the device is given, which is none if the work is to be done at once.
    pub(crate) runs_on: Queue,
    started: bool,
    /// The storage of the variables that implicit clauses are going to name.
    expected: Vec<Span>,
    /// The data that the region uses where it is. It stays out of the table, so that no other thread comes to share it.
    in_place: Vec<(Section, Mention)>,
    created: Vec<Key>,
    /// The objects that implicit clauses have copied, until their components are attached.
    parents: Vec<(Section, DerivedType)>,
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
    pub(crate) fn new(site: Site, queue: Queue, runs_on: Queue) -> Scope {
        let (expected, in_place, created, parents, held, attached, declared) = Default::default();
        Scope { site, queue, runs_on, started: false, expected, in_place, created, parents, held, attached, declared }
    }

    /// Becomes a new scope, and keeps the room in its lists.
    pub(crate) fn restart(&mut self, site: Site, queue: Queue, runs_on: Queue) {
        (self.site, self.queue, self.runs_on, self.started) = (site, queue, runs_on, false);
        self.expected.clear();
        self.in_place.clear();
        self.created.clear();
        self.parents.clear();
        self.held.clear();
        self.attached.clear();
        self.declared.clear();
    }

    /// Whether this is the directive's first action, before which declared allocatables must be followed.
    pub(crate) fn start(&mut self) -> bool {
        !std::mem::replace(&mut self.started, true)
    }

    /// Announces a variable that an implicit clause is going to name.
    pub(crate) fn expect(&mut self, section: &Section) {
        self.expected.push(section.span());
    }

    /// How many mappings the directive has begun.
    pub(crate) fn creations(&self) -> usize {
        self.created.len()
    }

    pub(crate) fn add_parent(&mut self, objects: Section, ty: DerivedType) {
        self.parents.push((objects, ty));
    }

    pub(crate) fn has_parents(&self) -> bool {
        !self.parents.is_empty()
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
    /// Whether regions can use the host's memory where there is no copy.
    reaches_host: bool,
    pub(crate) table: PresentTable,
    declared: BTreeMap<Descriptor, declare::Declared>,
    pub(crate) sanitizer: Option<Box<Sanitizer>>,
    steps: Vec<plan::Planned>,
    flights: Vec<Arc<plan::Flight>>,
    /// The mappings that ended while regions were queued, oldest first, each with the next ticket at the time.
    ended: VecDeque<(u64, Span, DevicePtr)>,
}

impl Environment {
    pub(crate) const fn new(device: &'static dyn Device, reaches_host: bool) -> Environment {
        Environment {
            device,
            reaches_host,
            table: PresentTable::new(),
            declared: BTreeMap::new(),
            sanitizer: None,
            steps: Vec::new(),
            flights: Vec::new(),
            ended: VecDeque::new(),
        }
    }

    /// The device address of a global, as it was when a region was queued.
    pub(crate) fn address_in(&self, region: Region, host: usize) -> Option<DevicePtr> {
        let ticket = self.device.tickets().and_then(|tickets| region.ticket_before(tickets.end)).unwrap_or(u64::MAX);
        let ended = self.ended.iter().find(|(next, span, _)| ticket < *next && span.contains(&host));
        ended.map(|(_, span, copy)| copy.shifted(span.start, host)).or_else(|| self.table.device_address(host))
    }

    /// Performs a clause's entry actions. Returns the variable's device address, or its own if it is not present.
    #[inline(never)]
    pub(crate) fn apply(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<usize, Finding> {
        if scope.start() && self.has_declared_allocations() {
            self.follow_allocations()?;
        }
        let base = variable.section.base;
        let key = match clause.action() {
            Clause::ATTACH | Clause::DETACH | Clause::DECLARE => {
                self.apply_to_pointer(scope, clause, &variable)?;
                self.table.find(&variable.section.span()).map(|(key, _)| key)
            }
            _ if variable.section.len() == 0 => self.table.find(&variable.section.span()).map(|(key, _)| key),
            Clause::MAP
                if clause.has(Clause::IF_ABSENT)
                    && let Some((key, _)) = self.table.find(&variable.section.span())
                    && !scope.created.contains(&key) =>
            {
                Some(key)
            }
            Clause::MAP | Clause::PRESENT => self.enter(scope, clause, variable)?,
            Clause::UNMAP => self.exit(scope, clause, variable)?,
            Clause::UPDATE | Clause::ADDRESS => self.update(scope, clause, variable)?,
            _ => return Err(Finding::new(Kind::InvalidArgument, scope.site, "this runtime does not know the clause")),
        };
        Ok(key.and_then(|key| self.table.get(key)).map_or(base, |mapping| mapping.translate(base).address()))
    }

    /// What [`Environment::apply`] does for most clauses of compute constructs, in one search and with no plan: holds
    /// contiguous data that is present from its start, and whose pointer is not. Anything else is left alone.
    #[inline]
    pub(crate) fn hold_if_plain(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable) -> Option<usize> {
        const SPECIAL: u32 = Clause::DYNAMIC | Clause::PERMANENT | Clause::ALWAYS_TO_DEVICE;
        let &Variable { name, section: Section { base, first, element_len, ref dimensions, .. }, ref pointer } =
            variable;
        let is_plain = matches!(clause.action(), Clause::MAP | Clause::PRESENT)
            && !clause.has(SPECIAL)
            && dimensions.is_empty()
            && element_len != 0
            && scope.created.is_empty()
            && self.flights.is_empty()
            && (scope.started || !self.has_declared_allocations())
            && pointer.as_ref().is_none_or(|pointer| self.table.find(pointer).is_none());
        let (key, mapping) = self.table.starting_at(first).filter(|_| is_plain)?;
        if mapping.sparse.is_some() || element_len > mapping.host.len() {
            return None;
        }
        mapping.structured += 1;
        let variable = Variable::direct(name, Section { base, ..Section::bytes(first, element_len) });
        scope.held.push(Hold { key, clause, variable });
        Some(mapping.translate(base).address())
    }

    /// Performs the exit actions of a directive's clauses.
    /// Returns whether an implicit clause copies something back.
    pub(crate) fn close(&mut self, scope: &Scope) -> bool {
        for pointer in scope.attached.iter().rev() {
            self.detach(pointer, false, scope.runs_on);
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
            return false;
        }
        let mut is_implied = false;
        for Hold { key, clause, variable } in &scope.held {
            if clause.has(Clause::ALWAYS_TO_HOST) || clause.has(Clause::TO_HOST) && self.is_unused(*key) {
                // What queued work has yet to write would be lost for good, and many programs leave out this `wait`.
                if scope.runs_on == Queue::Sync && !clause.has(Clause::ANY_PART) && self.is_unused(*key) {
                    self.issue(variable.section.span(), Queue::Sync, Step::Settle);
                }
                self.transfer(scope, *key, variable, Side::Host);
                is_implied |= clause.has(Clause::ANY_PART);
            }
        }
        for hold in &scope.held {
            if self.is_unused(hold.key) {
                self.sanitize(hold.key, |checks, at| checks.deleting(at, scope.mention(&hold.variable), scope.queue));
                self.remove(hold.key);
            }
        }
        is_implied
    }

    fn apply_to_pointer(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable) -> Result<(), Finding> {
        match (clause.action(), &variable.pointer) {
            (_, None) => {}
            (Clause::ATTACH, _) => {
                if let Some(base) = self.device_base(&variable.section) {
                    self.attach_for(scope, clause, variable, base);
                }
            }
            (Clause::DETACH, Some(pointer)) => self.detach(pointer, clause.has(Clause::FINALIZE), scope.runs_on),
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
                demand_constant(mention, &variable.section)?;
                // The copy of a constant that is an argument is gone when queued work runs.
                let is_usable = self.reaches_host && (scope.runs_on == Queue::Sync || variable.section.size_unknown);
                return if is_usable { Ok(None) } else { self.copy_constant(scope, variable) };
            }
            // It is interleaved with another variable. The region uses the host's memory, to the effect of `copy`.
            None if let Some((_, other)) = self.table.find(&variable.section.span()) => {
                let (span, problem) = (variable.section.span(), "lies in the gaps of data that is on the device");
                let fault = || partly_present(mention, span, problem, other.origin, &other.host);
                return if self.reaches_host { Ok(None) } else { Err(fault()) };
            }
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
                let key = self.create(block, mention, contents, scope.runs_on)?;
                self.mapping(key).sparse = is_sparse.then(|| variable.section.clone());
                scope.created.push(key);
                key
            }
        };
        if clause.has(Clause::ALWAYS_TO_DEVICE) || clause.has(Clause::TO_DEVICE) && scope.created.contains(&key) {
            self.transfer(scope, key, &variable, Side::Device);
        }
        if variable.pointer.is_some() {
            let base = self.mapping(key).translate(variable.section.base).address();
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

    /// Gives a constant a device copy for as long as the directive lasts.
    fn copy_constant(&mut self, scope: &mut Scope, variable: Variable) -> Result<Option<Key>, Finding> {
        if variable.section.size_unknown {
            return Err(not_present(scope.mention(&variable), &variable.section));
        }
        self.enter(scope, Clause::MAP.with(Clause::TO_DEVICE), variable)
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
            self.detach(pointer, finalize, scope.runs_on);
        }
        let mapping = self.mapping(key);
        mapping.dynamic = if finalize { 0 } else { mapping.dynamic.saturating_sub(1) };
        self.sanitize(key, |checks, mapping| checks.exited(mapping, mention.site));
        scope.held.push(Hold { key, clause, variable });
        Ok(Some(key))
    }

    fn update(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<Option<Key>, Finding> {
        let (found, section) = (self.look_up(scope, clause, &variable)?, &variable.section);
        match found {
            Some(key) if clause.has(Clause::TO_DEVICE) => self.transfer(scope, key, &variable, Side::Device),
            Some(key) if clause.has(Clause::TO_HOST) => self.transfer(scope, key, &variable, Side::Host),
            Some(_) => {}
            None if clause.action() == Clause::ADDRESS
                && !self.reaches_host
                && constants::is_constant(section.first) =>
            {
                return self.copy_constant(scope, variable);
            }
            None if clause.has(Clause::IF_PRESENT) => {}
            None => demand_constant(scope.mention(&variable), section)?,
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
        self.table.find(&section.span()).map(|(_, mapping)| mapping.translate(section.base).address())
    }

    fn create(&mut self, host: Span, origin: Mention, contents: Contents, queue: Queue) -> Result<Key, Finding> {
        let block = self.device.allocate(host.len(), host.start, None).map_err(|error| error.at(origin.site))?;
        let Some(block) = block else {
            let free = self.device.free_memory().map_err(|error| error.at(origin.site))?;
            let message =
                format!("the device has no room for `{}` ({} bytes; {free} are free)", origin.name, host.len());
            return Err(Finding::new(Kind::OutOfMemory, origin.site, message));
        };
        let zero = contents == Contents::Zero;
        if contents != Contents::Upload || self.sanitizer.is_some() {
            self.issue(host.clone(), queue, Step::Initialise { block, zero });
        }
        let key = self.table.insert(Mapping::new(host, block, origin));
        self.sanitize(key, |checks, mapping| checks.mapped(mapping, zero));
        Ok(key)
    }

    /// Ends a mapping, whatever its counts are.
    fn remove(&mut self, key: Key) {
        self.sanitize(key, Sanitizer::unmapped);
        let Some(Mapping { host, device, borrowed, .. }) = self.table.remove(key) else { return };
        let tickets = self.device.tickets();
        while self.ended.pop_front_if(|(next, ..)| tickets.as_ref().is_none_or(|it| *next <= it.start)).is_some() {}
        self.ended.extend(tickets.map(|tickets| (tickets.end, host.clone(), device)));
        if !borrowed {
            self.issue(host, Queue::Sync, Step::Free(device));
        }
    }

    /// Copies a variable's elements. Attached pointers are left out, so that neither side gets the other's addresses.
    fn transfer(&mut self, scope: &Scope, key: Key, variable: &Variable, to: Side) {
        let is_writable = to == Side::Device || !constants::is_read_only(variable.section.first);
        let Some(mapping) = self.table.get(key).filter(|_| is_writable) else { return };
        let (mention, span, mut parts) = (scope.mention(variable), variable.section.span(), Vec::new());
        let mut add = |brick: Brick| parts.push((brick, mapping.translate(brick.first)));
        if mapping.contains(&span) && mapping.attachments.range(span.clone()).next().is_none() {
            variable.section.for_each_brick(add);
        } else {
            variable.section.for_each_run(|run| {
                let run = memory::overlap(&run, &mapping.host);
                if !run.is_empty() {
                    mapping.for_each_unattached(run, |part| add(Brick::of(part)));
                }
            });
        }
        let watched = if self.sanitizer.is_some() { parts.clone() } else { Vec::new() };
        if let Some(checks) = &mut self.sanitizer {
            watched.iter().for_each(|(brick, _)| brick.for_each_run(|run| checks.transferring(run, to)));
        }
        self.issue(span, scope.runs_on, Step::Transfer { variable: mention, to, named: scope.queue, parts });
        if let Some(checks) = &mut self.sanitizer {
            let work = checks.begin_work(scope.site, scope.queue);
            watched.iter().for_each(|(brick, _)| brick.for_each_run(|run| checks.transferred(mention, work, run, to)));
        }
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
fn demand_constant(variable: Mention, section: &Section) -> Result<(), Finding> {
    if constants::is_constant(section.first) { Ok(()) } else { Err(not_present(variable, section)) }
}

fn not_present(Mention { site, name }: Mention, section: &Section) -> Finding {
    let message = if section.size_unknown {
        format!("`{name}` is not present on the device, and its size is unknown: give it bounds in a data clause")
    } else {
        format!("`{name}` ({} bytes) is not present on the device", section.len())
    };
    Finding::new(Kind::NotPresent, site, message).about(name, section.span())
}
