//! The attach and detach actions: making the device copy of a pointer point to the device copy of its target.

use super::table::Attachment;
use super::{Clause, Environment, Scope, Variable};
use crate::descriptor::Descriptor;
use crate::memory::{self, Span};
use crate::section::Section;

impl Environment {
    /// Attaches a clause's variable, if a pointer leads to it, until the clause's own lifetime ends.
    pub(super) fn attach_for(&mut self, scope: &mut Scope, clause: Clause, variable: &Variable) {
        if let Some(pointer) = &variable.pointer
            && self.attach(pointer, &variable.section)
            && !clause.has(Clause::DYNAMIC | Clause::PERMANENT)
        {
            scope.attached.push(pointer.clone());
        }
    }

    /// Does nothing, and returns false, unless both the pointer and its target are present.
    pub(super) fn attach(&mut self, pointer: &Span, target: &Section) -> bool {
        let Some((key, parent)) = self.table.containing(pointer) else { return false };
        let Some((_, data)) = self.table.find(&target.span()) else { return false };
        let mut attached = memory::bytes(pointer.start, pointer.len()).to_vec();
        attached[..size_of::<usize>()].copy_from_slice(&data.translate(target.base).to_ne_bytes());
        let copy = parent.translate(pointer.start);
        let attachments = &mut self.mapping(key).attachments;
        match attachments.get_mut(&pointer.start) {
            Some(attachment) if memory::bytes(copy, pointer.len()) == attached => attachment.count += 1,
            _ => {
                attachments.insert(pointer.start, Attachment { len: pointer.len(), count: 1 });
                self.device.upload(copy, span_of(&attached));
            }
        }
        true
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

fn span_of(bytes: &[u8]) -> Span {
    let start = bytes.as_ptr().expose_provenance();
    start..start + bytes.len()
}
