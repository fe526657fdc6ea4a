//! The checks on each read and write that the program makes.

use super::shadow::{DeviceCopy, is_poison};
use super::{Access, Sanitizer, Work, races};
use crate::data::Side;
use crate::device::{MARGIN, POISON};
use crate::finding::{Finding, Kind};
use crate::memory::{self, Span};
use crate::queue::Queue;
use crate::section::Section;
use crate::site::Mention;

impl Sanitizer {
    /// Checks an access by the host, or by the compute region that runs on the queue `kernel`.
    pub(crate) fn access(&mut self, variable: Mention, section: &Section, access: Access, kernel: Option<Queue>) {
        let work = kernel.and_then(|queue| self.kernels.get(&queue).copied()).unwrap_or(Work::SYNCHRONOUS);
        section.for_each_run(|run| {
            let on_device = self.device_shadow_near(&run);
            if kernel.is_some() {
                let check = |it: &mut races::Construct| {
                    it.access(variable, run.clone(), section.element_len, access, on_device.is_some())
                };
                races::with(check).flatten().into_iter().for_each(|race| self.report(race));
            }
            let (start, side, span) = match (on_device, self.shadow_at(&run)) {
                (Some((start, span)), _) => (start, Side::Device, span),
                (None, Some(start)) if kernel.is_none() => (start, Side::Host, run),
                _ => return,
            };
            let mapped = memory::overlap(&span, &self.shadow(start).host);
            if side == Side::Device && mapped != span {
                self.outside_subarray(start, variable);
            }
            if mapped.is_empty() {
                return;
            }
            self.check_order(start, variable, work, (side, access), &mapped);
            match access {
                Access::Read => self.check_value(start, variable, side, &mapped, section.element_len),
                Access::Write => self.shadow(start).assigned(side, &mapped),
            }
        });
    }

    /// Checks that a pointer which a compute region follows does not lead from the device back to the host.
    pub(crate) fn follow(&mut self, Mention { site, name }: Mention, pointer: usize) {
        let Some((start, original)) = self.device_shadow_near(&(pointer..pointer + size_of::<usize>())) else { return };
        let parent = self.shadow(start);
        if !parent.host.contains(&original.start) {
            return;
        }
        let (target, origin) = (memory::read_address(pointer), parent.origin);
        let is_unset = is_poison(pointer, &target.to_ne_bytes());
        if is_unset || target != 0 && target == memory::read_address(original.start) && !self.is_on_device(target) {
            let message = format!("`{name}` is not attached: its device copy does not point to device memory");
            let note = format!("`{}` was mapped here; map `{name}` after it, or attach it", origin.name);
            self.report(Finding::new(Kind::NotPresent, site, message).note(origin.site, note));
        }
    }

    pub(super) fn check_value(&mut self, start: usize, variable: Mention, side: Side, span: &Span, element_len: usize) {
        let Mention { site, name } = variable;
        let shadow = self.shadow(start);
        let mapped_at = shadow.origin.site;
        let stale = shadow.first_stale(side, span, element_len);
        let is_unset = |address: usize| {
            let element = address..span.end.min(address + element_len);
            is_poison(address, shadow.bytes(side, &element)) && is_poison(address, shadow.bytes(Side::Device, &element))
        };
        // A shorter value equals the pattern too easily, unless the other copy shows that it was never set.
        let unset = element_len >= POISON.len() && span.clone().step_by(element_len).any(is_unset);
        let finding = if unset || stale.is_some_and(is_unset) {
            let message = format!("`{name}` is read, but nothing has set its device copy");
            Finding::new(Kind::UninitializedDevice, site, message).note(mapped_at, "it was mapped here, with no copy")
        } else if stale.is_none() {
            let Some(loser) = shadow.first_lost(side, span, element_len) else { return };
            let (kind, cause) = match loser {
                Side::Host => (Kind::StaleDevice, "an older device copy overwrote its newest value"),
                Side::Device => (Kind::StaleHost, "its newest value never left the device"),
            };
            Finding::new(kind, site, format!("`{name}` is read, but {cause}")).note(mapped_at, "it was mapped here")
        } else if side == Side::Device {
            let message = format!("the device reads `{name}`, but the host has a newer value");
            let note = format!("it was mapped here; `!$acc update device({name})` sends the new value");
            Finding::new(Kind::StaleDevice, site, message).note(mapped_at, note)
        } else if let DeviceCopy::Deleted { site: deleted_at, .. } = shadow.device {
            let message = format!("the host reads `{name}`, but its newest value was left on the device");
            Finding::new(Kind::StaleHost, site, message).note(deleted_at, "the device copy ends without `copyout`")
        } else {
            let message = format!("the host reads `{name}`, but the device has a newer value");
            let note = format!("it was mapped here; `!$acc update self({name})` fetches the new value");
            Finding::new(Kind::StaleHost, site, message).note(mapped_at, note)
        };
        self.report(finding);
    }

    fn outside_subarray(&mut self, start: usize, Mention { site, name }: Mention) {
        let origin = self.shadow(start).origin;
        let message = format!("the device uses `{name}` outside the part that is present");
        let note = format!("`{}` was mapped here", origin.name);
        self.report(Finding::new(Kind::NotPresent, site, message).note(origin.site, note));
    }

    fn is_on_device(&self, address: usize) -> bool {
        self.device_shadow_near(&(address..address + 1)).is_some()
    }

    /// For device memory in a mapping or its margins: the start of the shadow, and the matching host addresses.
    pub(super) fn device_shadow_near(&self, span: &Span) -> Option<(usize, Span)> {
        let candidates = self.by_device.range(..=span.start.saturating_add(MARGIN)).rev();
        let (device, shadow) = candidates
            .filter_map(|(&device, start)| Some((device, self.shadows.get(start)?)))
            .find(|(device, shadow)| device - shadow.margin <= span.start)?;
        let host = shadow.host.start.wrapping_add(span.start.wrapping_sub(device));
        (span.start < device + shadow.host.len() + shadow.margin).then(|| (shadow.host.start, host..host + span.len()))
    }
}
