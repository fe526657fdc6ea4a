//! Copies between the program's memory and a device.
//!
//! The driver does not say when it touches pageable memory in an asynchronous copy. So a small upload goes through
//! pinned memory of ours, and the host waits for every other copy, as the driver would make it do anyway.

use super::Session;
use super::driver::{Result, Volume, VolumeCopy};
use crate::memory;
use crate::queue::Queue;
use crate::section::Brick;

const LARGEST_STAGED: usize = 256 << 10;

impl Session {
    pub(super) fn upload(&self, to: usize, from: Brick, queue: Queue) -> Result<()> {
        let is_small = from.len() <= LARGEST_STAGED && self.fits(&from);
        let staged = if is_small { self.pinned.take(&self.streams, from.len(), 0, None)? } else { None };
        let Some(staged) = staged else { return self.upload_and_wait(to, from, queue) };
        let mut end = staged;
        from.for_each_run(|run| {
            memory::copy(end, run.start, run.len());
            end += run.len();
        });
        self.send(to, from, from.packed_at(staged), queue)?;
        self.pinned.give_back(&self.streams, staged, Some(queue)).map(drop)
    }

    pub(super) fn upload_and_wait(&self, to: usize, from: Brick, queue: Queue) -> Result<()> {
        for part in self.parts(from) {
            self.send(to + (part.first - from.first), part, part, queue)?;
        }
        self.streams.finish(Some(queue))
    }

    pub(super) fn download(&self, to: Brick, from: usize, queue: Queue) -> Result<()> {
        for part in self.parts(to) {
            let from = from + (part.first - to.first);
            self.streams.submit(queue, None, |stream| match part.is_one_run() {
                true => self.driver.download(part.first, from, part.width, stream),
                false => self.driver.copy_volume(&volume_copy(on_device(from, part), on_host(part), part), stream),
            })?;
        }
        self.streams.finish(Some(queue))
    }

    /// Copies `from` to a brick that is laid out as `layout` is.
    fn send(&self, to: usize, layout: Brick, from: Brick, queue: Queue) -> Result<()> {
        self.streams.submit(queue, None, |stream| match layout.is_one_run() {
            true => self.driver.upload(to, from.first, from.width, stream),
            false => self.driver.copy_volume(&volume_copy(on_host(from), on_device(to, layout), from), stream),
        })
    }

    fn fits(&self, brick: &Brick) -> bool {
        brick.is_one_run() || brick.pitch <= self.largest_pitch
    }

    /// The brick, or its runs if they are too far apart for one call.
    fn parts(&self, brick: Brick) -> Vec<Brick> {
        if self.fits(&brick) {
            return vec![brick];
        }
        let mut parts = Vec::new();
        brick.for_each_run(|run| parts.push(Brick::of(run)));
        parts
    }
}

fn on_host(brick: Brick) -> Volume {
    Volume::host(brick.first, brick.pitch, brick.height)
}

fn on_device(first: usize, layout: Brick) -> Volume {
    Volume::device(first, layout.pitch, layout.height)
}

fn volume_copy(from: Volume, to: Volume, brick: Brick) -> VolumeCopy {
    VolumeCopy { from, to, extents: [brick.width, brick.rows, brick.planes] }
}
