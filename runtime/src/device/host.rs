//! The host as a device: its own cores and memory, and no work that is left for later.

use super::heap::Heap;
use super::{Description, Device, DevicePtr, Result};
use crate::memory;
use crate::queue::Queue;
use crate::section::Brick;

pub(crate) struct Host(Heap);

pub(crate) static HOST: Host = Host(Heap::new());

pub(super) fn upload(to: DevicePtr, from: Brick) {
    from.for_each_run(|run| memory::copy(to.shifted(from.first, run.start).address(), run.start, run.len()));
}

/// Writes only what differs: data in a `copy` clause may be a file that is mapped for reading.
pub(super) fn download(to: Brick, from: DevicePtr) {
    to.for_each_run(|run| {
        let from = from.shifted(to.first, run.start).address();
        if memory::bytes(run.start, run.len()) != memory::bytes(from, run.len()) {
            memory::copy(run.start, from, run.len());
        }
    });
}

impl Device for Host {
    fn describe(&self) -> Description<'_> {
        Description::built_in(c"host", 0)
    }

    fn free_memory(&self) -> Result<usize> {
        Ok(0)
    }

    fn allocate(&self, len: usize, like: usize, _: Option<Queue>) -> Result<Option<DevicePtr>> {
        Ok(self.0.allocate(len, like))
    }

    fn initialise(&self, block: DevicePtr, len: usize, zero: bool, _: Queue) -> Result<()> {
        if zero {
            memory::fill(block.address()..block.address() + len, [0; 4]);
        }
        Ok(())
    }

    fn free(&self, block: DevicePtr, _: Option<Queue>) -> Result<bool> {
        Ok(self.0.remove(block).is_some())
    }

    fn upload(&self, to: DevicePtr, from: Brick, _: Queue) -> Result<()> {
        upload(to, from);
        Ok(())
    }

    fn download(&self, to: Brick, from: DevicePtr, _: Queue) -> Result<()> {
        download(to, from);
        Ok(())
    }

    fn copy(&self, to: DevicePtr, from: DevicePtr, len: usize, _: Queue) -> Result<()> {
        memory::copy(to.address(), from.address(), len);
        Ok(())
    }

    fn finish(&self, _: Option<Queue>) -> Result<()> {
        Ok(())
    }

    fn join(&self, _: i64, _: Option<Queue>) -> Result<()> {
        Ok(())
    }

    fn is_idle(&self, _: Option<Queue>) -> Result<bool> {
        Ok(true)
    }
}
