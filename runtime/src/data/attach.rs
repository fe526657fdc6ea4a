//! The attach and detach actions: making the device copy of a pointer point to the device copy of its target.

use super::plan::Step;
use super::table::Attachment;
use super::{Clause, Environment, Scope, Variable};
use crate::descriptor::Descriptor;
use crate::device::DevicePtr;
use crate::memory::{self, Span};
use crate::queue::Queue;

impl Environment {
    /// Attaches a clause's variable, if a pointer leads to it, until the clause's own lifetime ends. `base` is its
    /// address on the device.
    pub(super) fn attach_for(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable, base: usize) {
        if let Some(pointer) = &variable.pointer
            && self.attach(pointer, base, clause.action() == Clause::ATTACH, scope.runs_on)
            && !clause.has(Clause::DYNAMIC | Clause::PERMANENT)
        {
            scope.attached.push(pointer.clone());
        }
    }

    /// Aims a pointer's device copy at `base`. Does nothing, and returns false, unless the pointer is present. Only an
    /// attachment that `is_asked_for` by name undoes a pointer assignment on the device.
    pub(super) fn attach(&mut self, pointer: &Span, base: usize, is_asked_for: bool, queue: Queue) -> bool {
        let Some((key, parent)) = self.table.containing(pointer) else { return false };
        let copy = parent.translate(pointer.start);
        let step = match self.mapping(key).attachments.get_mut(&pointer.start) {
            Some(attachment) if !is_asked_for && is_aimed_at(&attachment.value, pointer, base) => {
                attachment.count += 1;
                return true;
            }
            Some(attachment) => {
                (attachment.value, attachment.count) = (aimed_at(pointer, base), attachment.count + 1);
                Step::Reattach { copy, value: attachment.value.clone() }
            }
            None => {
                let value = aimed_at(pointer, base);
                self.mapping(key).attachments.insert(pointer.start, Attachment { value: value.clone(), count: 1 });
                Step::Aim { copy, value }
            }
        };
        self.issue(pointer.clone(), queue, step);
        true
    }

    /// Attaches what is present to the parents that implicit clauses have copied, since a program cannot order clauses
    /// that it does not write. These attachments end with the copies.
    pub(crate) fn attach_components(&mut self, scope: &mut Scope) {
        for (objects, ty) in std::mem::take(&mut scope.parents) {
            let (offsets, mut found) = (ty.descriptors(), Vec::new());
            let Some((key, _)) = self.table.containing(&objects.span()).filter(|_| !offsets.is_empty()) else {
                continue;
            };
            objects.for_each_run(|run| {
                let starts = run.step_by(ty.size()).flat_map(|object| offsets.iter().map(move |it| object + it));
                let descriptors = starts.map(Descriptor).filter(|descriptor| descriptor.has_version());
                found.extend(descriptors.filter_map(|it| Some((it.span(), self.device_base(&it.whole())?))));
            });
            let Some(span) = found.iter().map(|it| it.0.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            else {
                continue;
            };
            let parent = self.mapping(key);
            for (pointer, base) in found {
                let attachment = Attachment { value: aimed_at(&pointer, base), count: 1 };
                parent.attachments.entry(pointer.start).or_insert(attachment);
            }
            // One write serves for all, since the copy is new.
            let mut value = memory::bytes(span.start, span.len()).to_vec();
            for (start, attachment) in parent.attachments.range(span.clone()) {
                value[start - span.start..][..attachment.value.len()].copy_from_slice(&attachment.value);
            }
            let copy = parent.translate(span.start);
            self.issue(span, scope.runs_on, Step::Aim { copy, value });
        }
    }

    /// The device copy of an attached pointer turned out to point elsewhere, so its earlier attachments do not count.
    pub(crate) fn restart_attachment(&mut self, pointer: usize) {
        if let Some((key, _)) = self.table.find(&(pointer..pointer))
            && let Some(attachment) = self.mapping(key).attachments.get_mut(&pointer)
        {
            attachment.count = 1;
        }
    }

    /// The device's copy of a pointer, and whether it is attached to the device address `base`. It is not if the host
    /// has aimed the pointer elsewhere since.
    pub(crate) fn device_pointer(&self, pointer: Descriptor, base: usize) -> Option<(DevicePtr, bool)> {
        let span = pointer.span();
        let (_, parent) = self.table.containing(&span)?;
        let is_attached = parent.attachments.get(&pointer.0).is_some_and(|it| is_aimed_at(&it.value, &span, base));
        Some((parent.translate(pointer.0), is_attached))
    }

    /// Lowers the attachment count, or clears it. At zero the device copy takes the host pointer's value again.
    pub(super) fn detach(&mut self, pointer: &Span, finalize: bool, queue: Queue) {
        let least = u64::from(self.is_declared_and_allocated(Descriptor(pointer.start)));
        let Some((key, _)) = self.table.containing(pointer) else { return };
        let parent = self.mapping(key);
        let Some(attachment) = parent.attachments.get_mut(&pointer.start) else { return };
        attachment.count = least.max(if finalize { 0 } else { attachment.count - 1 });
        if attachment.count == 0 {
            parent.attachments.remove(&pointer.start);
            let copy = parent.translate(pointer.start);
            self.reset(pointer, copy, queue);
        }
    }

    /// Gives a pointer's device copy the value that it has on the host.
    pub(super) fn reset(&mut self, pointer: &Span, copy: DevicePtr, queue: Queue) {
        let value = memory::bytes(pointer.start, pointer.len()).to_vec();
        self.issue(pointer.clone(), queue, Step::Aim { copy, value });
    }
}

/// The bytes of a pointer or descriptor, with `base` for its address.
fn aimed_at(pointer: &Span, base: usize) -> Vec<u8> {
    [&base.to_ne_bytes(), &memory::bytes(pointer.start, pointer.len())[size_of::<usize>()..]].concat()
}

/// Whether `value` is what [`aimed_at`] would give.
fn is_aimed_at(value: &[u8], pointer: &Span, base: usize) -> bool {
    value.strip_prefix(&base.to_ne_bytes()) == Some(&memory::bytes(pointer.start, pointer.len())[size_of::<usize>()..])
}
