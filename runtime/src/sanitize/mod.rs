//! `--sanitize`: finds mapping faults and races while the program runs. Each is reported once, and the program goes on.

mod access;
pub(crate) mod loans;
mod losses;
pub(crate) mod races;
mod shadow;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use shadow::Access;
use shadow::{DeviceCopy, Shadow, WorkId};

use crate::data::{Mapping, Side};
use crate::finding::{Finding, Kind, log};
use crate::memory::Span;
use crate::process::{is_sanitizing, settings};
use crate::queue::{Order, Queue, Ticket};
use crate::selection::DISCRETE;
use crate::site::{Mention, Site, file_and_line};

/// Makes the sanitizer watch the discrete device, whose work is then never deferred.
pub(crate) fn start() {
    DISCRETE.edit(Site::UNKNOWN, |environment| environment.sanitizer = Some(Box::default()));
}

/// Runs a check, if the program was built with the sanitizer.
#[inline]
pub(crate) fn with(check: impl FnOnce(&mut Sanitizer)) {
    if is_sanitizing() {
        DISCRETE.edit(Site::UNKNOWN, |environment| environment.sanitizer.as_deref_mut().map(check));
    }
}

/// A launch, a transfer, or what the host does itself.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    id: WorkId,
    queue: Queue,
}

impl Work {
    const SYNCHRONOUS: Work = Work { id: 0, queue: Queue::Sync };
}

#[derive(Default)]
pub(crate) struct Sanitizer {
    /// By host address. Shadows never overlap.
    shadows: BTreeMap<usize, Shadow>,
    /// The host address for the device address of each live shadow.
    by_device: BTreeMap<usize, usize>,
    pub(crate) order: Order,
    /// All queued work so far, in the order of its ids.
    queued: Vec<(Ticket, Site)>,
    /// The latest launch on each queue.
    kernels: BTreeMap<Queue, Work>,
    /// The `enter data` clauses that an exit has closed.
    closed: BTreeSet<Site>,
    /// Takes the findings that are not to be reported yet.
    held: Option<Vec<Finding>>,
    reported: BTreeSet<(Kind, &'static str, u32)>,
}

impl Sanitizer {
    pub(crate) fn has_findings(&self) -> bool {
        !self.reported.is_empty()
    }

    pub(crate) fn begin_work(&mut self, site: Site, queue: Queue) -> Work {
        let Queue::Async(number) = queue else { return Work::SYNCHRONOUS };
        self.queued.push((self.order.enqueue(number), site));
        Work { id: self.queued.len() as WorkId, queue }
    }

    pub(crate) fn launch(&mut self, site: Site, queue: Queue) {
        let work = self.begin_work(site, queue);
        self.kernels.insert(queue, work);
    }

    pub(crate) fn mapped(&mut self, mapping: &Mapping, defined: bool) {
        let mut shadow = Shadow::new(mapping, defined);
        while let Some(earlier) = self.shadow_at(&mapping.host).and_then(|start| self.shadows.remove(&start)) {
            shadow.succeed(earlier);
        }
        self.by_device.insert(mapping.device.address(), mapping.host.start);
        self.shadows.insert(mapping.host.start, shadow);
    }

    pub(crate) fn entered(&mut self, mapping: &Mapping, entry: Mention) {
        let Some(shadow) = self.shadows.get_mut(&mapping.host.start) else { return };
        match shadow.entries.iter_mut().find(|(open, _)| *open == entry) {
            Some((_, count)) => *count += 1,
            None => shadow.entries.push((entry, 1)),
        }
    }

    /// Counts do not say which entry an exit closes. Take the nearest one above it in its file, or else the latest.
    pub(crate) fn exited(&mut self, mapping: &Mapping, site: Site) {
        let Some(Shadow { entries, has_seen_exit, .. }) = self.shadows.get_mut(&mapping.host.start) else { return };
        let (file, line) = file_and_line(site);
        let nearness = |(entry, _): &&mut (Mention, u64)| {
            Some(file_and_line(entry.site)).filter(|place| place.0 == file && place.1 <= line)
        };
        if let Some((entry, count)) = entries.iter_mut().max_by_key(nearness) {
            (*count, *has_seen_exit) = (*count - 1, true);
            self.closed.insert(entry.site);
        }
        entries.retain(|(_, count)| *count > 0 && mapping.dynamic > 0);
    }

    pub(crate) fn exit_without_enter(&mut self, Mention { site, name }: Mention) {
        self.report(Finding::new(Kind::ExitWithoutEnter, site, format!("no `enter data` of `{name}` is open")));
    }

    /// The copy of `span` on the side `to` is about to be replaced by the other.
    pub(crate) fn transferring(&mut self, span: Span, to: Side) {
        if let Some(start) = self.shadow_at(&span) {
            self.shadow(start).lose(to, &span);
        }
    }

    pub(crate) fn transferred(&mut self, variable: Mention, work: Work, span: Span, to: Side) {
        let Some(start) = self.shadow_at(&span) else { return };
        self.check_order(start, variable, work, (shadow::other(to), Access::Read), &span);
        self.check_order(start, variable, work, (to, Access::Write), &span);
        self.shadow(start).wrote(to, &span);
    }

    /// A directive is about to delete a device copy, which no other queue may still be using.
    pub(crate) fn deleting(&mut self, mapping: &Mapping, variable: Mention, queue: Queue) {
        let Some(start) = self.shadow_at(&mapping.host) else { return };
        self.check_order(start, variable, Work { id: 0, queue }, (Side::Device, Access::Write), &mapping.host);
        let shadow = self.shadow(start);
        if shadow.matters_after_deletion() {
            let bytes = shadow.bytes(Side::Device, &mapping.host).to_vec();
            shadow.device = DeviceCopy::Deleted { bytes, site: variable.site };
        }
    }

    pub(crate) fn unmapped(&mut self, mapping: &Mapping) {
        self.by_device.remove(&mapping.device.address());
        if self.shadows.get(&mapping.host.start).is_some_and(|shadow| matches!(shadow.device, DeviceCopy::Live(_))) {
            self.shadows.remove(&mapping.host.start);
        }
    }

    /// Drops all knowledge of host memory that is freed.
    pub(crate) fn forget(&mut self, span: &Span) {
        while let Some(start) = self.shadow_at(span) {
            self.shadows.remove(&start);
        }
    }

    pub(crate) fn freed_while_mapped(&mut self, mapping: &Mapping, site: Site) {
        let Mention { site: mapped_at, name } = mapping.origin;
        let message = format!("the storage of `{name}` ends while it is still on the device");
        self.report(Finding::new(Kind::FreedWhileMapped, site, message).note(mapped_at, "it was mapped here"));
    }

    /// Reports the entries of one mapping that no exit can close any more.
    pub(crate) fn leaked(&mut self, mapping: &Mapping, is_program_end: bool) {
        let Some(shadow) = self.shadows.get_mut(&mapping.host.start) else { return };
        let is_once = is_program_end && mapping.dynamic == 1 && !shadow.has_seen_exit;
        for (Mention { site, name }, _) in std::mem::take(&mut shadow.entries) {
            let message = format!("`{name}` ({} bytes) is mapped here and never unmapped", mapping.host.len());
            if !is_once || self.closed.contains(&site) {
                self.report(Finding::new(Kind::Leak, site, message));
            } else if settings().reports_never_unmapped {
                self.report(Finding::new(Kind::NeverUnmapped, site, message));
            }
        }
    }

    fn check_order(&mut self, start: usize, variable: Mention, work: Work, access: (Side, Access), span: &Span) {
        let Sanitizer { shadows, order, queued, .. } = self;
        let is_over = |id: WorkId| order.follows(work.queue, queued[id as usize - 1].0);
        if let Some(id) = shadows.get_mut(&start).and_then(|shadow| shadow.race(access, span, work.id, is_over)) {
            let (Ticket { queue, .. }, queued_at) = self.queued[id as usize - 1];
            let message = format!("`{}` is used while queue {queue} may still be working on it", variable.name);
            let note = format!("the work was queued here; `!$acc wait({queue})` waits for it");
            self.report(Finding::new(Kind::MissingWait, variable.site, message).note(queued_at, note));
        }
    }

    /// The start of a shadow that shares a byte with a span of host memory.
    fn shadow_at(&self, span: &Span) -> Option<usize> {
        let (start, shadow) = self.shadows.range(..span.end).next_back()?;
        (span.start < shadow.host.end && !span.is_empty()).then_some(*start)
    }

    fn shadow(&mut self, start: usize) -> &mut Shadow {
        self.shadows.get_mut(&start).expect("the shadow was found under the same lock")
    }

    fn report(&mut self, finding: Finding) {
        let (file, line) = file_and_line(finding.site);
        if let Some(held) = &mut self.held {
            held.push(finding);
        } else if self.reported.insert((finding.kind, file, line)) {
            log(finding);
        }
    }
}
