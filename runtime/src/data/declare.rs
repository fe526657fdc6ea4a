//! Allocatables and pointers in `declare`, whose device copies follow their allocation (OpenACC section 2.13.2).
//!
//! Lowered `allocate` and `deallocate` statements report themselves. An allocatable also changes by assignment, by
//! `move_alloc` and as an argument, so each directive first compares the declared descriptors with what is mapped.

use super::plan::Step;
use super::table::Key;
use super::{Clause, Contents, Environment, Scope, Variable};
use crate::descriptor::Descriptor;
use crate::finding::Finding;
use crate::memory::{self, Span};
use crate::queue::Queue;
use crate::section::Section;
use crate::site::Mention;

pub(super) struct Declared {
    origin: Mention,
    /// The descriptor's bytes when the device last agreed with it.
    seen: Vec<u8>,
    /// The mapping of the data, on which the declaration holds one structured reference.
    data: Option<Key>,
}

impl Environment {
    pub(super) fn declare(
        &mut self,
        scope: &mut Scope,
        clause: Clause,
        variable: &Variable,
        descriptor: Descriptor,
    ) -> Result<(), Finding> {
        let lifetime = if clause.has(Clause::PERMANENT) { Clause::PERMANENT } else { 0 };
        let itself = Variable::direct(variable.name, Section::bytes(descriptor.0, descriptor.span().len()));
        self.enter(scope, Clause::MAP.with(Clause::TO_DEVICE | lifetime), itself)?;
        if clause.has(Clause::LINK) || self.declared.contains_key(&descriptor) {
            return Ok(());
        }
        self.declared.insert(descriptor, Declared { origin: scope.mention(variable), seen: Vec::new(), data: None });
        scope.declared.extend((lifetime == 0).then_some(descriptor));
        self.allocated(descriptor)
    }

    pub(super) fn undeclare(&mut self, descriptor: Descriptor) {
        self.release_data(descriptor);
        self.declared.remove(&descriptor);
    }

    /// Gives a declared variable's new allocation a device copy.
    pub(crate) fn allocated(&mut self, descriptor: Descriptor) -> Result<(), Finding> {
        let Some(origin) = self.declared.get(&descriptor).map(|declared| declared.origin) else { return Ok(()) };
        if descriptor.is_allocatable() {
            self.release_data(descriptor);
        }
        let (pointer, section) = (descriptor.span(), descriptor.whole());
        let mut data = None;
        if section.len() > 0 {
            let key = match self.table.find(&section.span()) {
                Some((key, _)) => key,
                None => self.create(section.span(), origin, Contents::Undefined, Queue::Sync)?,
            };
            self.mapping(key).structured += 1;
            data = Some(key);
        }
        if !self.device_base(&section).is_some_and(|base| self.attach(&pointer, base, true, Queue::Sync))
            && let Some(copy) = self.table.device_address(descriptor.0)
        {
            self.reset(&pointer, copy, Queue::Sync);
        }
        let seen = memory::bytes(pointer.start, pointer.len()).to_vec();
        self.declared.insert(descriptor, Declared { origin, seen, data });
        Ok(())
    }

    /// Ends the device copy of a declared variable that is about to be deallocated.
    pub(crate) fn deallocating(&mut self, descriptor: Descriptor) {
        if self.declared.contains_key(&descriptor) {
            self.release_data(descriptor);
            self.remove_within(&descriptor.whole().span(), |_, _| {});
            if let Some(copy) = self.table.device_address(descriptor.0) {
                self.issue(descriptor.span(), Queue::Sync, Step::Aim { copy, value: 0_usize.to_ne_bytes().to_vec() });
            }
        }
    }

    pub(crate) fn has_declared_allocations(&self) -> bool {
        !self.declared.is_empty()
    }

    /// Catches up with the declared allocatables that have changed unannounced.
    pub(crate) fn follow_allocations(&mut self) -> Result<(), Finding> {
        let has_changed = |(descriptor, declared): (&Descriptor, &Declared)| {
            let differs = memory::bytes(descriptor.0, declared.seen.len()) != declared.seen;
            (differs && descriptor.is_allocatable()).then_some(*descriptor)
        };
        let changed: Vec<Descriptor> = self.declared.iter().filter_map(has_changed).collect();
        // One variable's new storage may be another's old, so all the old mappings go first.
        changed.iter().for_each(|&descriptor| self.release_data(descriptor));
        changed.iter().try_for_each(|&descriptor| self.allocated(descriptor))
    }

    /// Ends the mappings of host memory that is being freed, and tells the sanitizer of those that are not declared.
    pub(crate) fn freeing(&mut self, span: &Span, mut report: impl FnMut(&mut super::Sanitizer, &super::Mapping)) {
        if self.table.find(span).is_some() {
            let is_within = |key| self.table.get(key).is_some_and(|mapping| span.contains(&mapping.host.start));
            let owners = self.declared.iter().filter(|(_, declared)| declared.data.is_some_and(is_within));
            for descriptor in owners.map(|(descriptor, _)| *descriptor).collect::<Vec<_>>() {
                self.release_data(descriptor);
            }
            self.remove_within(span, &mut report);
        }
        self.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.forget(span));
    }

    pub(super) fn is_declared_and_allocated(&self, descriptor: Descriptor) -> bool {
        self.declared.get(&descriptor).is_some_and(|declared| declared.data.is_some())
    }

    fn remove_within(&mut self, span: &Span, mut report: impl FnMut(&mut super::Sanitizer, &super::Mapping)) {
        while let Some((key, _)) = self.table.find(span).filter(|_| !span.is_empty()) {
            self.sanitize(key, &mut report);
            self.discard(key);
        }
    }

    fn release_data(&mut self, descriptor: Descriptor) {
        let Some(declared) = self.declared.get_mut(&descriptor) else { return };
        let Some(key) = declared.data.take() else { return };
        // The next allocation may have the same address and shape, and must still count as a change.
        declared.seen.fill(0);
        self.detach(&descriptor.span(), true, Queue::Sync);
        if let Some(mapping) = self.table.get_mut(key) {
            mapping.structured -= 1;
        }
        if self.is_unused(key) {
            self.discard(key);
        }
    }

    /// Ends a mapping whose host memory may be gone already.
    fn discard(&mut self, key: Key) {
        self.sanitize(key, |sanitizer, mapping| sanitizer.forget(&mapping.host));
        self.remove(key);
    }
}
