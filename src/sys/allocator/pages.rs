//! Getting fresh memory from the kernel in bulk, since one fault for each page is a fifth of a large run's time.
//!
//! A huge page is usually much the cheapest. But a virtual machine may hand its free huge pages back to the host, and
//! then they cost several times as much as small ones. So both ways are timed, and huge pages are used while they win.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// Both allocators fill one such run after another, in the order of their addresses.
const RUN_BYTES: usize = 64 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Most of the first runs are for a size or a thread that needs only a few blocks.
const UNPREPARED_RUNS: usize = 32;
/// The runs after those, which show what small pages cost.
const SAMPLED_RUNS: usize = 16;
/// How long before a heap reaches a huge page to ask for it: it is too late once the allocator has written there.
const LEAD_BYTES: usize = 4 * RUN_BYTES;

/// Whether a block has been seen in each run. Runs that are far apart can share a flag, which costs only speed.
static SEEN: [AtomicBool; 1 << 14] = [const { AtomicBool::new(false) }; 1 << 14];
static RUNS: AtomicUsize = AtomicUsize::new(0);
/// The nanoseconds that the [`SAMPLED_RUNS`] took.
static SAMPLED_TIME: AtomicU64 = AtomicU64::new(0);
/// A thread takes this while it gets a huge page, and puts it back only if that was quick. A second thread that asked
/// meanwhile would wait for the first, and then pay for a slow page of its own.
static MAY_TRY_HUGE_PAGE: AtomicBool = AtomicBool::new(true);

/// Returns `block`, after making the memory around its end resident if it is the first to get there. A block of more
/// than one run is left alone, since it may never be filled.
#[inline]
pub(super) fn prepared(block: *mut u8, bytes: usize) -> *mut u8 {
    let end = block.addr() + bytes;
    if bytes <= RUN_BYTES && is_first_in(end) {
        prepare(end / RUN_BYTES * RUN_BYTES);
    }
    block
}

/// Whether the run of `address` has not been asked about before.
#[inline]
fn is_first_in(address: usize) -> bool {
    let run = address / RUN_BYTES;
    let seen = &SEEN[(run ^ (run / SEEN.len())) % SEEN.len()];
    !seen.load(Relaxed) && !seen.swap(true, Relaxed)
}

#[cold]
fn prepare(run: usize) {
    let Some(count) = RUNS.fetch_add(1, Relaxed).checked_sub(UNPREPARED_RUNS) else { return };
    let (time, next) = (populate(run, RUN_BYTES), (run + 1).next_multiple_of(HUGE_PAGE_BYTES));
    if count < SAMPLED_RUNS {
        SAMPLED_TIME.fetch_add(time, Relaxed);
    } else if next - run <= LEAD_BYTES && MAY_TRY_HUGE_PAGE.swap(false, Relaxed) {
        MAY_TRY_HUGE_PAGE.store(!is_first_in(next) || huge_page_wins(next), Relaxed);
    }
}

/// Gets a huge page, and says whether small ones would have taken longer.
fn huge_page_wins(address: usize) -> bool {
    advise(address, HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE);
    let with_small_pages = SAMPLED_TIME.load(Relaxed) * (HUGE_PAGE_BYTES / RUN_BYTES / SAMPLED_RUNS) as u64;
    populate(address, HUGE_PAGE_BYTES) < with_small_pages
}

/// Returns the nanoseconds that it took.
fn populate(address: usize, bytes: usize) -> u64 {
    let start = Instant::now();
    advise(address, bytes, libc::MADV_POPULATE_WRITE);
    start.elapsed().as_nanos() as u64
}

fn advise(address: usize, bytes: usize, advice: libc::c_int) {
    // SAFETY: neither kind of advice changes what any memory holds, and both merely fail where nothing is mapped.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(address), bytes, advice) };
}
