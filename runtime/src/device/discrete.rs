//! The host's cores with memory and queues of their own, as a GPU has.
//!
//! Regions and downloads on a queue are done as late as they may be, so that a missing `wait` shows. Uploads are done as
//! CUDA does them from pageable memory, on which programs have come to rely.

use std::ffi::{c_int, c_long};
use std::ops::Range;
use std::sync::{Arc, Once};

use super::backlog::{Backlog, Work};
use super::heap::{Heap, MARGIN};
use super::{Description, Device, DevicePtr, Result, host};
use crate::memory::{self, Span};
use crate::process;
use crate::queue::Queue;
use crate::region::{Body, Region};
use crate::section::Brick;

/// What new device memory holds: a NaN as a 4-byte or 8-byte real, and an unlikely integer.
pub(crate) const POISON: [u8; 4] = 0x7FF7_DEAD_u32.to_ne_bytes();

/// A larger upload waits for its queue, instead of being copied twice.
const LARGEST_STAGED: usize = 64 << 10;

pub(crate) struct Discrete {
    heap: Heap,
    backlog: Backlog,
}

pub(crate) static DISCRETE: Discrete = Discrete::new();

impl Discrete {
    pub(crate) const fn new() -> Discrete {
        Discrete { heap: Heap::new(), backlog: Backlog::new() }
    }

    pub(crate) fn defer(&self, queue: i64, region: Region, body: Body) {
        static HANDLER: Once = Once::new();
        extern "C" fn finish() {
            process::wind_up(|| DISCRETE.backlog.finish_at_exit());
        }
        // Registered this late, it runs before the handlers of the libraries that regions use.
        HANDLER.call_once(|| process::at_exit(finish));
        self.backlog.push(queue, Work::Region(region, body));
    }

    fn busy(&self, queue: Option<Queue>) -> Vec<i64> {
        match queue {
            Some(Queue::Sync) => Vec::new(),
            _ => self.backlog.busy(queue.and_then(Queue::number)),
        }
    }
}

impl Device for Discrete {
    fn describe(&self) -> Description<'_> {
        Description::built_in(c"discrete", physical_memory())
    }

    fn free_memory(&self) -> Result<usize> {
        Ok(physical_memory().saturating_sub(self.heap.used()))
    }

    fn allocate(&self, len: usize, like: usize, _: Option<Queue>) -> Result<Option<DevicePtr>> {
        Ok(self.heap.allocate(len, like).inspect(|block| {
            let Span { start, end } = block.address()..block.address() + len;
            ask_for_huge_pages(start..end);
            [start - MARGIN, end].into_iter().for_each(|start| memory::fill(start..start + MARGIN, POISON));
        }))
    }

    fn initialise(&self, block: DevicePtr, len: usize, zero: bool, _: Queue) -> Result<()> {
        memory::fill(block.address()..block.address() + len, if zero { [0; 4] } else { POISON });
        Ok(())
    }

    fn free(&self, block: DevicePtr, user: Option<Queue>) -> Result<bool> {
        let Some(storage) = self.heap.remove(block) else { return Ok(false) };
        let users = self.busy(user);
        if !users.is_empty() {
            let storage = Arc::new(storage);
            users.into_iter().for_each(|queue| self.backlog.push(queue, Work::Keep(storage.clone())));
        }
        Ok(true)
    }

    fn upload(&self, to: DevicePtr, from: Brick, queue: Queue) -> Result<()> {
        if let [queue] = self.busy(Some(queue))[..] {
            if from.len() <= LARGEST_STAGED && !self.backlog.will_write(&from.span()) {
                let mut bytes = Vec::with_capacity(from.len());
                from.for_each_run(|run| bytes.extend_from_slice(memory::bytes(run.start, run.len())));
                self.backlog.push(queue, Work::Upload(to, from, bytes));
                return Ok(());
            }
            self.backlog.finish(Some(queue));
        }
        host::upload(to, from);
        Ok(())
    }

    fn download(&self, to: Brick, from: DevicePtr, queue: Queue) -> Result<()> {
        match queue {
            Queue::Sync => host::download(to, from),
            Queue::Async(queue) => self.backlog.push(queue, Work::Download(to, from)),
        }
        Ok(())
    }

    fn copy(&self, to: DevicePtr, from: DevicePtr, len: usize, queue: Queue) -> Result<()> {
        match queue {
            Queue::Sync => memory::copy(to.address(), from.address(), len),
            Queue::Async(queue) => self.backlog.push(queue, Work::Copy { to, from, len }),
        }
        Ok(())
    }

    fn finish(&self, queue: Option<Queue>) -> Result<()> {
        if queue != Some(Queue::Sync) {
            self.backlog.finish(queue.and_then(Queue::number));
        }
        Ok(())
    }

    fn join(&self, waiter: i64, awaited: Option<Queue>) -> Result<()> {
        let others = self.busy(awaited).into_iter().filter(|&queue| queue != waiter);
        others.for_each(|queue| self.backlog.push(waiter, Work::Join(queue)));
        Ok(())
    }

    fn is_idle(&self, queue: Option<Queue>) -> Result<bool> {
        self.finish(queue).map(|()| true)
    }

    fn tickets(&self) -> Option<Range<u64>> {
        self.backlog.tickets()
    }
}

/// One thread touches all of a new block at once, and with small pages spends most of that time in faults.
fn ask_for_huge_pages(span: Span) {
    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: usize, len: usize, advice: c_int) -> c_int;
    }
    let pages = span.start.next_multiple_of(HUGE_PAGE)..span.end / HUGE_PAGE * HUGE_PAGE;
    if !pages.is_empty() {
        // SAFETY: the pages lie in a block of ours, and this advice changes none of their contents.
        unsafe { madvise(pages.start, pages.len(), MADV_HUGEPAGE) };
    }
}

fn physical_memory() -> usize {
    const PAGE_SIZE: c_int = 30;
    const PHYSICAL_PAGES: c_int = 85;
    unsafe extern "C" {
        safe fn sysconf(name: c_int) -> c_long;
    }
    usize::try_from(sysconf(PAGE_SIZE).saturating_mul(sysconf(PHYSICAL_PAGES))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(device: &Discrete, len: usize) -> DevicePtr {
        let block = device.allocate(len, 0, None).unwrap().unwrap();
        device.initialise(block, len, false, Queue::Sync).unwrap();
        block
    }

    #[test]
    fn new_memory_reads_as_nan() {
        let bytes = DISCRETE.read(block(&DISCRETE, 16), 16, Queue::Sync).unwrap();
        assert!(f64::from_ne_bytes(bytes[..8].try_into().unwrap()).is_nan());
        assert!(f32::from_ne_bytes(bytes[12..].try_into().unwrap()).is_nan());
    }

    #[test]
    fn an_unchanged_constant_is_not_written() {
        static CONSTANT: [u8; 4] = [1, 2, 3, 4];
        let (host, copy) = (Brick::of(memory::span_of(&CONSTANT)), block(&DISCRETE, 4));
        DISCRETE.upload(copy, host, Queue::Sync).unwrap();
        DISCRETE.download(host, copy, Queue::Sync).unwrap();
        assert_eq!(DISCRETE.read(copy, 4, Queue::Sync).unwrap(), CONSTANT);
    }

    #[test]
    fn a_wait_does_only_the_work_that_it_must() {
        let device = Discrete::new();
        let [a, b, c, d] = [(); 4].map(|()| block(&device, 4));
        device.write(a, b"data", Queue::Sync).unwrap();
        device.copy(b, a, 4, Queue::Async(1)).unwrap();
        device.join(2, Some(Queue::Async(1))).unwrap();
        device.copy(d, a, 4, Queue::Async(1)).unwrap();
        device.copy(c, b, 4, Queue::Async(2)).unwrap();
        assert!(device.free(a, None).unwrap());
        assert_eq!(device.read(c, 4, Queue::Async(2)).unwrap(), b"data");
        assert_eq!(device.read(d, 4, Queue::Sync).unwrap(), POISON);
        assert_eq!(device.read(d, 4, Queue::Async(1)).unwrap(), b"data");
    }

    #[test]
    fn a_program_that_never_waits_has_a_short_backlog() {
        let device = Discrete::new();
        let copy = block(&device, 4);
        (0..10_000).for_each(|queue| device.copy(copy, copy, 4, Queue::Async(queue % 3)).unwrap());
        assert!(device.tickets().is_some_and(|tickets| tickets.start > 8_000));
    }
}
