//! The present table: which host memory has a device copy, and where.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::device::DevicePtr;
use crate::memory::{self, Span};
use crate::section::Section;
use crate::site::{Mention, Text};

/// A pointer or descriptor whose device copy points to device memory (OpenACC section 2.6.8).
pub(crate) struct Attachment {
    /// What the device copy was set to. Device code may have aimed it elsewhere since.
    pub(crate) value: Vec<u8>,
    pub(crate) count: u64,
}

pub(crate) struct Mapping {
    pub(crate) host: Span,
    /// The elements that were mapped, if they do not fill `host`.
    pub(crate) sparse: Option<Section>,
    pub(crate) device: DevicePtr,
    /// The reference counts of OpenACC section 2.6.7.
    pub(crate) structured: u64,
    pub(crate) dynamic: u64,
    /// Set when the program supplied the device memory, through `acc_map_data`. Only `acc_unmap_data` ends it.
    pub(crate) borrowed: bool,
    /// The clause that made the mapping.
    pub(crate) origin: Mention,
    /// By the pointer's host address. Every count is positive.
    pub(crate) attachments: BTreeMap<usize, Attachment>,
}

impl Mapping {
    pub(crate) fn new(host: Span, device: DevicePtr, origin: Mention) -> Mapping {
        Mapping {
            host,
            sparse: None,
            device,
            structured: 0,
            dynamic: 0,
            borrowed: false,
            origin,
            attachments: BTreeMap::new(),
        }
    }

    /// The device address for a host address, which may lie outside the mapping, as a subarray's base does.
    pub(crate) fn translate(&self, host: usize) -> DevicePtr {
        self.device.shifted(self.host.start, host)
    }

    pub(crate) fn contains(&self, span: &Span) -> bool {
        self.host.start <= span.start && span.end <= self.host.end
    }

    /// Whether every element of `section` was mapped. The gaps of a sparse mapping were not.
    pub(crate) fn covers(&self, section: &Section) -> bool {
        self.contains(&section.span()) && self.sparse.as_ref().is_none_or(|mapped| mapped.covers(section))
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.structured == 0 && self.dynamic == 0 && !self.borrowed
    }

    /// Visits the parts of `run` that hold no attached pointer.
    pub(crate) fn for_each_unattached(&self, run: Span, mut visit: impl FnMut(Span)) {
        let mut start = run.start;
        for (&pointer, attachment) in self.attachments.range(run.clone()) {
            if start < pointer {
                visit(start..pointer);
            }
            start = pointer + attachment.value.len();
        }
        if start < run.end {
            visit(start..run.end);
        }
    }
}

/// Names a mapping for as long as it lasts, and never a later one at the same address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Key {
    start: usize,
    serial: u64,
}

/// Mappings are never empty and never overlap. Every operation takes logarithmic time.
pub(crate) struct PresentTable {
    by_host: BTreeMap<usize, (Key, Mapping)>,
    by_device: BTreeMap<DevicePtr, Key>,
    /// Rises whenever a mapping begins or ends.
    version: u64,
}

impl PresentTable {
    pub(crate) const fn new() -> PresentTable {
        PresentTable { by_host: BTreeMap::new(), by_device: BTreeMap::new(), version: 0 }
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// The lowest mapping that shares a byte with `span`. An empty span stands for the byte at its start.
    pub(crate) fn find(&self, span: &Span) -> Option<(Key, &Mapping)> {
        let before = || self.by_host.range(..span.start).next_back().filter(|(_, (_, at))| span.start < at.host.end);
        let within = || self.by_host.range(span.clone()).next();
        // Most clauses name data from its start, and an exact search is the quickest.
        let (_, (key, mapping)) = self.by_host.get_key_value(&span.start).or_else(before).or_else(within)?;
        Some((*key, mapping))
    }

    #[inline]
    pub(crate) fn starting_at(&mut self, host: usize) -> Option<(Key, &mut Mapping)> {
        self.by_host.get_mut(&host).map(|(key, mapping)| (*key, mapping))
    }

    /// The mappings that share a byte with `span`, in address order.
    fn overlapping(&self, span: Span) -> impl Iterator<Item = &Mapping> {
        let start = self.find(&span).map_or(span.end, |(key, _)| key.start);
        self.by_host.range(start..span.end).map(|(_, (_, mapping))| mapping)
    }

    /// Whether no element of `section` was mapped, even if mapped elements lie between its own.
    pub(crate) fn misses(&self, section: &Section) -> bool {
        !self.overlapping(section.span()).any(|mapping| match &mapping.sparse {
            Some(mapped) => mapped.meets(section),
            None => !section.has_gaps() || Section::bytes(mapping.host.start, mapping.host.len()).meets(section),
        })
    }

    /// Whether parts of `section` have device copies that do not lie together as the parts do.
    pub(crate) fn is_scattered(&self, section: &Section) -> bool {
        let mut bases = self.overlapping(section.span()).map(|mapping| mapping.translate(section.base));
        bases.next().is_some_and(|first| bases.any(|base| base != first))
    }

    /// The mapping that holds all of `span`.
    pub(crate) fn containing(&self, span: &Span) -> Option<(Key, &Mapping)> {
        self.find(span).filter(|(_, mapping)| mapping.contains(span))
    }

    pub(crate) fn device_address(&self, host: usize) -> Option<DevicePtr> {
        self.find(&(host..host)).map(|(_, mapping)| mapping.translate(host))
    }

    pub(crate) fn host_address(&self, device: DevicePtr) -> Option<usize> {
        let (start, key) = self.by_device.range(..=device).next_back()?;
        let host = &self.get(*key)?.host;
        let offset = device.address() - start.address();
        (offset < host.len()).then(|| host.start + offset)
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Mapping> {
        self.by_host.get(&key.start).filter(|(current, _)| *current == key).map(|(_, mapping)| mapping)
    }

    pub(crate) fn get_mut(&mut self, key: Key) -> Option<&mut Mapping> {
        self.by_host.get_mut(&key.start).filter(|(current, _)| *current == key).map(|(_, mapping)| mapping)
    }

    pub(crate) fn insert(&mut self, mapping: Mapping) -> Key {
        debug_assert!(!mapping.host.is_empty() && self.find(&mapping.host).is_none());
        let key = Key { start: mapping.host.start, serial: self.version };
        self.version += 1;
        self.by_device.insert(mapping.device, key);
        self.by_host.insert(key.start, (key, mapping));
        key
    }

    pub(crate) fn remove(&mut self, key: Key) -> Option<Mapping> {
        let device = self.get(key)?.device;
        self.version += 1;
        self.by_device.remove(&device);
        self.by_host.remove(&key.start).map(|(_, mapping)| mapping)
    }

    /// The mappings in address order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &(Key, Mapping)> {
        self.by_host.values()
    }

    /// At most `limit` entries, oldest first. Those that share storage or a name with `subject` are preferred, and then
    /// the newest.
    pub(crate) fn describe(&self, subject: Option<&(Text, Span)>, limit: usize) -> String {
        if self.by_host.is_empty() {
            return "present table: empty".to_owned();
        }
        let variable = |name: Text| name.as_str().split(['(', '%']).next();
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_by_cached_key(|(key, Mapping { host, origin, .. })| {
            let overlaps = subject.is_some_and(|(_, storage)| !memory::overlap(host, storage).is_empty());
            let is_namesake = subject.is_some_and(|&(name, _)| variable(name) == variable(origin.name));
            (overlaps, is_namesake, key.serial)
        });
        let hidden = entries.drain(..entries.len().saturating_sub(limit)).len();
        entries.sort_by_key(|(key, _)| key.serial);
        let mut text =
            format!("present table:\n{:>16} {:>16} {:>12} structured dynamic  variable", "host", "device", "bytes");
        for (_, Mapping { host, device, structured, dynamic, origin, .. }) in entries {
            let device = device.address();
            _ = write!(text, "\n{:#16x} {device:#16x} {:12} {structured:10} {dynamic:7}", host.start, host.len());
            _ = write!(text, "  `{}` from {}", origin.name, origin.site);
        }
        if hidden > 0 {
            _ = write!(text, "\nand {hidden} more; ACCOLADE_TRACE=1 shows them all");
        }
        text
    }
}
