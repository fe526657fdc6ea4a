//! Device memory that is really the host's.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::DevicePtr;
use crate::process::lock;

/// The unused bytes on either side of a block, so that a short overrun harms nothing and can be reported.
pub(crate) const MARGIN: usize = 256;

/// A device copy has its host data's offset within this many bytes, and so any alignment that vector code assumes.
const ALIGNMENT: usize = 64;

pub(super) struct Heap {
    /// Each block's length and storage, by the address that was handed out.
    blocks: Mutex<BTreeMap<DevicePtr, (usize, Vec<u8>)>>,
    used: AtomicUsize,
}

impl Heap {
    pub(super) const fn new() -> Heap {
        Heap { blocks: Mutex::new(BTreeMap::new()), used: AtomicUsize::new(0) }
    }

    pub(super) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub(super) fn allocate(&self, len: usize, like: usize) -> Option<DevicePtr> {
        let mut storage = Vec::<u8>::new();
        storage.try_reserve_exact(len.checked_add(2 * MARGIN + ALIGNMENT)?).ok()?;
        let earliest = storage.as_mut_ptr().expose_provenance() + MARGIN;
        let block = DevicePtr::new(earliest + like.wrapping_sub(earliest) % ALIGNMENT);
        self.used.fetch_add(len, Relaxed);
        lock(&self.blocks).insert(block, (len, storage));
        Some(block)
    }

    /// Ends a block. Its memory lasts as long as the result does.
    pub(super) fn remove(&self, block: DevicePtr) -> Option<Vec<u8>> {
        let (len, storage) = lock(&self.blocks).remove(&block)?;
        self.used.fetch_sub(len, Relaxed);
        Some(storage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_aligned_like_the_host_and_known_by_its_start() {
        let heap = Heap::new();
        let block = heap.allocate(16, 0x1008).unwrap();
        assert_eq!((block.address() % ALIGNMENT, heap.used()), (8, 16));
        assert!(heap.remove(block.shifted(0, 1)).is_none() && heap.remove(block).is_some());
    }

    #[test]
    fn an_absurd_size_is_refused() {
        assert_eq!(Heap::new().allocate(usize::MAX - 8, 0), None);
    }
}
