//! The attach and detach actions: making the device copy of a pointer point to the device copy of its target.

use super::table::Attachment;
use super::{Clause, Environment, Scope, Variable};
use crate::descriptor::Descriptor;
use crate::memory::{self, Span};

impl Environment {
    /// Attaches a clause's variable, if a pointer leads to it, until the clause's own lifetime ends. `base` is its
    /// address on the device.
    pub(super) fn attach_for(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable, base: usize) {
        if let Some(pointer) = &variable.pointer
            && self.attach(pointer, base, clause.action() == Clause::ATTACH)
            && !clause.has(Clause::DYNAMIC | Clause::PERMANENT)
        {
            scope.attached.push(pointer.clone());
        }
    }

    /// Aims a pointer's device copy at `base`. Does nothing, and returns false, unless the pointer is present. Only an
    /// attachment that `is_asked_for` by name undoes a pointer assignment on the device.
    pub(super) fn attach(&mut self, pointer: &Span, base: usize, is_asked_for: bool) -> bool {
        let Some((key, parent)) = self.table.containing(pointer) else { return false };
        let (value, copy) = (aimed_at(pointer, base), parent.translate(pointer.start));
        let is_intact = memory::bytes(copy, pointer.len()) == value;
        match self.mapping(key).attachments.get_mut(&pointer.start) {
            Some(attachment) if is_intact || attachment.value == value && !is_asked_for => {
                (attachment.value, attachment.count) = (value, attachment.count + 1);
            }
            _ => {
                self.device.upload(copy, span_of(&value));
                self.mapping(key).attachments.insert(pointer.start, Attachment { value, count: 1 });
            }
        }
        true
    }

    /// The device's copy of a pointer whose target has the device address `base`, unless the host has aimed the
    /// pointer elsewhere since that copy was attached.
    pub(crate) fn device_pointer(&self, pointer: Descriptor, base: usize) -> Option<Descriptor> {
        let span = pointer.span();
        let (_, parent) = self.table.containing(&span)?;
        let (value, copy) = (aimed_at(&span, base), Descriptor(parent.translate(pointer.0)));
        let is_attached = parent.attachments.get(&pointer.0).is_some_and(|attachment| attachment.value == value);
        (is_attached || base == 0 && copy.has_version()).then_some(copy)
    }

    /// Lowers the attachment count, or clears it. At zero the device copy takes the host pointer's value again.
    pub(super) fn detach(&mut self, pointer: &Span, finalize: bool) {
        let least = u64::from(self.is_declared_and_allocated(Descriptor(pointer.start)));
        let Some((key, _)) = self.table.containing(pointer) else { return };
        let parent = self.mapping(key);
        let Some(attachment) = parent.attachments.get_mut(&pointer.start) else { return };
        attachment.count = least.max(if finalize { 0 } else { attachment.count - 1 });
        if attachment.count == 0 {
            parent.attachments.remove(&pointer.start);
            let copy = parent.translate(pointer.start);
            self.device.upload(copy, pointer.clone());
        }
    }
}

/// The bytes of a pointer or descriptor, with `base` for its address.
fn aimed_at(pointer: &Span, base: usize) -> Vec<u8> {
    [&base.to_ne_bytes(), &memory::bytes(pointer.start, pointer.len())[size_of::<usize>()..]].concat()
}

pub(super) fn span_of(bytes: &[u8]) -> Span {
    let start = bytes.as_ptr().expose_provenance();
    start..start + bytes.len()
}
