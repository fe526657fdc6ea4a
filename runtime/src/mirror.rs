//! A copy in the host's memory of what a GPU holds, for a function that a construct calls and only the host can run.
//!
//! Mappings are fetched whole, each with all that is attached in it. What the function changes is sent back.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::context::Context;
use crate::data::{Mapping, Side};
use crate::descriptor::Descriptor;
use crate::device::DevicePtr;
use crate::memory::{self, Span};
use crate::observe::Stopwatch;
use crate::queue::Queue;
use crate::section::Section;
use crate::site::{Mention, Site};

/// A copy keeps this much of its original's alignment, which is all that vector instructions can ask for.
const ALIGNMENT: usize = 64;

thread_local! {
    /// The innermost is last, since the function may have constructs of its own.
    static OPEN: RefCell<Vec<Mirror>> = const { RefCell::new(Vec::new()) };
}

struct Mirror {
    context: &'static Context,
    site: Site,
    queue: Queue,
    /// By the device address of the mapping.
    copies: BTreeMap<DevicePtr, Fetched>,
}

struct Fetched {
    /// What the function works on, somewhere in `_room`.
    span: Span,
    _room: Vec<u8>,
    /// What that held when the function got it.
    original: Vec<u8>,
}

/// What is needed of a mapping after the table's lock is released.
struct Source {
    host: Span,
    device: DevicePtr,
    origin: Mention,
    pointers: Vec<Span>,
}

impl Source {
    fn of(mapping: &Mapping) -> Source {
        let pointers = mapping.attachments.iter().map(|(&start, it)| start..start + it.value.len()).collect();
        Source { host: mapping.host.clone(), device: mapping.device, origin: mapping.origin, pointers }
    }
}

/// Starts a mirror of the device as it is when the work on `queue` is over.
pub(crate) fn open(context: &'static Context, site: Site, queue: Queue) {
    OPEN.with_borrow_mut(|open| open.push(Mirror { context, site, queue, copies: BTreeMap::new() }));
}

/// The address of a host variable in this thread's mirror, if there is one and the variable is present.
pub(crate) fn address(variable: &Section) -> Option<usize> {
    let find = |open: &RefCell<Vec<Mirror>>| {
        let mut open = open.borrow_mut();
        let mirror = open.last_mut()?;
        let source = mirror.context.read(|it| it.table.find(&variable.span()).map(|(_, it)| Source::of(it)))?;
        let on_device = source.device.shifted(source.host.start, variable.base);
        Some(mirror.fetch(source, on_device))
    };
    // A destructor of globals runs after those of the thread.
    OPEN.try_with(find).ok()?
}

pub(crate) fn close() {
    let Some(Mirror { context, site, queue, copies }) = OPEN.with_borrow_mut(Vec::pop) else { return };
    for (device, Fetched { span, original, .. }) in &copies {
        let now = memory::bytes(span.start, span.len());
        if now == original {
            continue;
        }
        let (changed, mut offset) = (now.iter().zip(original).map(|(new, old)| new != old).collect::<Vec<_>>(), 0);
        for run in changed.chunk_by(|a, b| a == b) {
            if run[0] {
                context
                    .check(site, context.device.write(device.shifted(0, offset), &now[offset..][..run.len()], queue));
            }
            offset += run.len();
        }
    }
}

impl Mirror {
    /// Fetches a mapping and all that it leads to, and gives what stands for an address that is counted from it.
    fn fetch(&mut self, source: Source, address: DevicePtr) -> usize {
        let (mut pending, mut new) = (Vec::new(), Vec::new());
        let result = self.translate(source, address, &mut pending);
        while let Some(parent) = pending.pop() {
            for pointer in &parent.pointers {
                let slot = self.copies[&parent.device].span.start + (pointer.start - parent.host.start);
                let value = DevicePtr::new(memory::read_address(slot));
                if let Some(target) = self.target(pointer, value) {
                    memory::write(slot, &self.translate(target, value, &mut pending).to_ne_bytes());
                }
            }
            new.push(parent.device);
        }
        for device in new {
            let copy = self.copies.get_mut(&device).expect("it was fetched");
            copy.original.copy_from_slice(memory::bytes(copy.span.start, copy.span.len()));
        }
        result
    }

    /// The same for one mapping, which becomes `pending` if it is new.
    fn translate(&mut self, source: Source, address: DevicePtr, pending: &mut Vec<Source>) -> usize {
        let (device, &mut Mirror { context, site, queue, .. }) = (source.device, &mut *self);
        let copy = self.copies.entry(device).or_insert_with(|| {
            let len = source.host.len();
            let stopwatch = Stopwatch::transfer(Mention { site, ..source.origin }, Side::Host, len, queue);
            let original = context.check(site, context.device.read(device, len, queue));
            stopwatch.transferred(site, Side::Host, len);
            let mut room = vec![0; len + ALIGNMENT];
            let lowest = room.as_mut_ptr().expose_provenance();
            let start = lowest + source.host.start.wrapping_sub(lowest) % ALIGNMENT;
            memory::write(start, &original);
            pending.push(source);
            Fetched { span: start..start + len, _room: room, original }
        });
        copy.span.start.wrapping_add(address.address().wrapping_sub(device.address()))
    }

    /// The mapping that the device's copy of a pointer leads to. The address of an array of which only a part is
    /// mapped lies outside it, so the host's pointer is asked first.
    fn target(&self, pointer: &Span, value: DevicePtr) -> Option<Source> {
        let on_host = match pointer.len() > size_of::<usize>() {
            true => Descriptor(pointer.start).whole(),
            false => Section::bytes(memory::read_address(pointer.start), 0),
        };
        self.context.read(|environment| {
            let table = &environment.table;
            let attached = table.find(&on_host.span()).filter(|(_, it)| it.translate(on_host.base) == value);
            let assigned = || table.host_address(value).and_then(|host| table.find(&(host..host)));
            attached.or_else(assigned).map(|(_, mapping)| Source::of(mapping))
        })
    }
}
