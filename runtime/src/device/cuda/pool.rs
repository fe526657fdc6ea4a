//! Keeps freed memory for later use, because the driver is slow to allocate and waits for the whole device to free.
//!
//! Each block is an allocation of the driver's own, as GPU-aware MPI needs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use super::driver::{Driver, Result, code, unless};
use super::streams::{Point, Streams};
use crate::process::lock;
use crate::queue::Queue;

/// With this many blocks of one size still in use by queued work, the host waits for the oldest.
const MOST_WAITING: usize = 64;

/// A block is handed out at an offset below this, which the driver's addresses are multiples of.
pub(super) const ALIGNMENT: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Device,
    /// The host's, which copies can read while the host goes on.
    Pinned,
}

struct Spare {
    start: usize,
    /// Queued work may use the block until the device has passed all of these.
    fence: Vec<Point>,
}

#[derive(Default)]
struct State {
    /// The size of each block in use, by the address that was handed out.
    live: BTreeMap<usize, usize>,
    /// By size, the oldest first.
    spare: BTreeMap<usize, VecDeque<Spare>>,
    spare_bytes: usize,
}

pub(super) struct Pool {
    driver: &'static Driver,
    memory: Memory,
    /// Past this many spare bytes the pool does not grow. With zero, blocks have exactly their size and are not kept.
    limit: usize,
    state: Mutex<State>,
}

impl Pool {
    pub(super) fn new(driver: &'static Driver, memory: Memory, limit: usize) -> Pool {
        Pool { driver, memory, limit, state: Mutex::default() }
    }

    pub(super) fn spare_bytes(&self) -> usize {
        lock(&self.state).spare_bytes
    }

    /// `len` bytes at `offset` in a block that no queue but `user` is still working on, or none if there is no room.
    pub(super) fn take(
        &self,
        streams: &Streams,
        len: usize,
        offset: usize,
        user: Option<Queue>,
    ) -> Result<Option<usize>> {
        let size =
            len.max(1).checked_add(offset).and_then(|len| if self.limit == 0 { Some(len) } else { rounded(len) });
        let Some(size) = size else { return Ok(None) };
        let start = match self.reuse(streams, size, user)? {
            None => self.grow(streams, size)?,
            reused => reused,
        };
        Ok(start.map(|start| start + offset).inspect(|&address| _ = lock(&self.state).live.insert(address, size)))
    }

    /// Returns a block that the work now on `user`, or on any queue, may still use. Gives false if it is not one of ours.
    pub(super) fn give_back(&self, streams: &Streams, address: usize, user: Option<Queue>) -> Result<bool> {
        let fence = streams.fence(user)?;
        let mut state = lock(&self.state);
        let Some(size) = state.live.remove(&address) else { return Ok(false) };
        state.spare.entry(size).or_default().push_back(Spare { start: address - address % ALIGNMENT, fence });
        state.spare_bytes += size;
        drop(state);
        if self.limit == 0 {
            self.trim(streams)?;
        }
        Ok(true)
    }

    /// Frees every spare block.
    pub(super) fn trim(&self, streams: &Streams) -> Result<()> {
        let mut state = lock(&self.state);
        let spare = std::mem::take(&mut state.spare);
        state.spare_bytes = 0;
        drop(state);
        spare.into_values().flatten().try_for_each(|Spare { start, fence }| {
            fence.into_iter().try_for_each(|point| streams.reach(point))?;
            match self.memory {
                Memory::Device => self.driver.free(start),
                Memory::Pinned => self.driver.free_pinned(start),
            }
        })
    }

    fn reuse(&self, streams: &Streams, size: usize, user: Option<Queue>) -> Result<Option<usize>> {
        let mut state = lock(&self.state);
        let is_over_limit = state.spare_bytes > self.limit;
        let Some(blocks) = state.spare.get_mut(&size).filter(|blocks| !blocks.is_empty()) else { return Ok(None) };
        let first_free = |progress: &BTreeMap<Queue, u64>| {
            let is_harmless = |(queue, point): &Point| Some(*queue) == user || progress.get(queue) >= Some(point);
            blocks.iter().position(|block| block.fence.iter().all(is_harmless))
        };
        let index = match first_free(&BTreeMap::new()) {
            None => first_free(&streams.progress()?).or((is_over_limit || blocks.len() >= MOST_WAITING).then_some(0)),
            found => found,
        };
        let Some(Spare { start, fence }) = index.and_then(|index| blocks.remove(index)) else { return Ok(None) };
        state.spare_bytes -= size;
        drop(state);
        fence.into_iter().filter(|&(queue, _)| Some(queue) != user).try_for_each(|point| streams.reach(point))?;
        Ok(Some(start))
    }

    fn grow(&self, streams: &Streams, size: usize) -> Result<Option<usize>> {
        let allocate = || match self.memory {
            Memory::Device => unless(code::OUT_OF_MEMORY, self.driver.allocate(size)),
            Memory::Pinned => unless(code::OUT_OF_MEMORY, self.driver.allocate_pinned(size, 0)),
        };
        if self.spare_bytes() <= self.limit
            && let Some(start) = allocate()?
        {
            return Ok(Some(start));
        }
        self.trim(streams)?;
        allocate()
    }
}

/// The size of the blocks that serve `len` bytes. At most an eighth is wasted, and no more than the driver's page.
fn rounded(len: usize) -> Option<usize> {
    len.checked_next_multiple_of(((1 << len.ilog2()) / 8_usize).clamp(256, 2 << 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_rounded_up_a_little() {
        assert_eq!([1, 257, 4097, (1 << 30) + 1].map(rounded), [256, 512, 4608, (1 << 30) + (2 << 20)].map(Some));
        assert_eq!(rounded(usize::MAX), None);
    }
}
