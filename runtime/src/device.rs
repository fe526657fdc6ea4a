//! The devices that compute regions run on, and their memory.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int, c_long};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::memory::{self, Span};
use crate::process::lock;

/// What new device memory holds: a NaN as a 4-byte or 8-byte real, and an unlikely integer.
pub(crate) const POISON: [u8; 4] = 0x7FF7_DEAD_u32.to_ne_bytes();

/// The unused bytes on either side of a block, so that a short overrun harms nothing and can be reported.
pub(crate) const MARGIN: usize = 256;

/// A device copy has its host data's offset within this many bytes, and so any alignment that vector code assumes.
const ALIGNMENT: usize = 64;

pub(crate) trait Device: Sync {
    fn name(&self) -> &'static CStr;

    /// Whether the device works on the host's memory, so that data clauses have nothing to do.
    fn shares_memory(&self) -> bool;

    /// The total and the free bytes of the device's own memory.
    fn capacity(&self) -> (usize, usize);

    /// Allocates `len` bytes, aligned as the host address `like` is.
    fn allocate(&self, len: usize, like: usize) -> Option<usize>;

    /// Like `allocate`, for memory that the caller is about to fill.
    fn allocate_to_fill(&self, len: usize, like: usize) -> Option<usize> {
        self.allocate(len, like)
    }

    /// Frees a block. Returns false if `allocate` did not give that address.
    fn free(&self, address: usize) -> bool;

    fn upload(&self, device: usize, host: Span) {
        memory::copy(device, host.start, host.len());
    }

    /// Writes only if something differs: data in a `copy` clause may be a file that is mapped for reading.
    fn download(&self, host: Span, device: usize) {
        if memory::bytes(host.start, host.len()) != memory::bytes(device, host.len()) {
            memory::copy(host.start, device, host.len());
        }
    }
}

/// The host's cores and the host's memory.
pub(crate) struct Host(Heap);

/// The host's cores with memory of their own, as a GPU has.
pub(crate) struct Discrete(Heap);

pub(crate) static HOST: Host = Host(Heap::new());
pub(crate) static DISCRETE: Discrete = Discrete(Heap::new());

impl Device for Host {
    fn name(&self) -> &'static CStr {
        c"host"
    }

    fn shares_memory(&self) -> bool {
        true
    }

    fn capacity(&self) -> (usize, usize) {
        (0, 0)
    }

    fn allocate(&self, len: usize, like: usize) -> Option<usize> {
        self.0.allocate(len, like)
    }

    fn free(&self, address: usize) -> bool {
        self.0.free(address)
    }
}

impl Device for Discrete {
    fn name(&self) -> &'static CStr {
        c"discrete"
    }

    fn shares_memory(&self) -> bool {
        false
    }

    fn capacity(&self) -> (usize, usize) {
        let total = physical_memory();
        (total, total.saturating_sub(self.0.used.load(Relaxed)))
    }

    fn allocate(&self, len: usize, like: usize) -> Option<usize> {
        let address = self.allocate_to_fill(len, like)?;
        memory::fill(address..address + len, POISON);
        Some(address)
    }

    fn allocate_to_fill(&self, len: usize, like: usize) -> Option<usize> {
        let address = self.0.allocate(len, like)?;
        ask_for_huge_pages(address..address + len);
        [address - MARGIN, address + len].into_iter().for_each(|start| memory::fill(start..start + MARGIN, POISON));
        Some(address)
    }

    fn free(&self, address: usize) -> bool {
        self.0.free(address)
    }
}

struct Heap {
    /// Each block's length and storage, by the address that was handed out.
    blocks: Mutex<BTreeMap<usize, (usize, Vec<u8>)>>,
    used: AtomicUsize,
}

impl Heap {
    const fn new() -> Heap {
        Heap { blocks: Mutex::new(BTreeMap::new()), used: AtomicUsize::new(0) }
    }

    fn allocate(&self, len: usize, like: usize) -> Option<usize> {
        let mut storage = Vec::<u8>::new();
        storage.try_reserve_exact(len.checked_add(2 * MARGIN + ALIGNMENT)?).ok()?;
        let earliest = storage.as_mut_ptr().expose_provenance() + MARGIN;
        let address = earliest + like.wrapping_sub(earliest) % ALIGNMENT;
        self.used.fetch_add(len, Relaxed);
        lock(&self.blocks).insert(address, (len, storage));
        Some(address)
    }

    fn free(&self, address: usize) -> bool {
        let block = lock(&self.blocks).remove(&address);
        block.map(|(len, _)| self.used.fetch_sub(len, Relaxed)).is_some()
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

    #[test]
    fn new_discrete_memory_is_aligned_like_the_host_and_reads_as_nan() {
        let address = DISCRETE.allocate(16, 0x1008).unwrap();
        assert_eq!(address % ALIGNMENT, 8);
        assert!(f64::from_ne_bytes(memory::bytes(address, 8).try_into().unwrap()).is_nan());
        assert!(f32::from_ne_bytes(memory::bytes(address + 12, 4).try_into().unwrap()).is_nan());
        assert!(!DISCRETE.free(address + 1));
        assert!(DISCRETE.free(address));
    }

    #[test]
    fn an_absurd_size_is_refused() {
        assert_eq!(DISCRETE.allocate(usize::MAX - 8, 0), None);
    }

    #[test]
    fn an_unchanged_constant_is_not_written() {
        static CONSTANT: [u8; 4] = [1, 2, 3, 4];
        let (host, device) = (CONSTANT.as_ptr().expose_provenance(), DISCRETE.allocate(4, 0).unwrap());
        DISCRETE.upload(device, host..host + 4);
        DISCRETE.download(host..host + 4, device);
        assert_eq!(memory::bytes(device, 4), CONSTANT);
    }
}
