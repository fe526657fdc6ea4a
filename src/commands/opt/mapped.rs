//! A large input, mapped instead of copied, whose pages leave memory as soon as they have been read.
//!
//! Touching a page of a mapped file that has shrunk raises `SIGBUS`. The handler here puts zeros in place of such a
//! file, so that reading runs to its end and the change can be reported like any other error.

use std::fs::File;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use accolade_ir_core::PagedText;
use libc::{c_int, c_void, siginfo_t};
use memmap2::{Mmap, UncheckedAdvice};

use crate::sys::allocator::HUGE_PAGE_BYTES;

/// A mapping that the signal handler knows of. It is free while `len` is zero.
struct Watch {
    start: AtomicUsize,
    len: AtomicUsize,
    was_cut: AtomicBool,
}

static WATCHES: [Watch; 64] =
    [const { Watch { start: AtomicUsize::new(0), len: AtomicUsize::new(0), was_cut: AtomicBool::new(false) } }; 64];

pub(super) struct Mapped {
    file: File,
    map: Mmap,
    watch: &'static Watch,
}

impl Mapped {
    /// `None` if the file cannot be mapped and watched, and so must be copied.
    pub(super) fn new(file: &File) -> Option<Self> {
        static IS_HANDLED: OnceLock<bool> = OnceLock::new();
        let file = IS_HANDLED.get_or_init(handle_bus_errors).then(|| file.try_clone().ok()).flatten()?;
        // SAFETY: if another process shortens the file, the handler keeps the bytes readable. If it rewrites them, the
        // reader, which is safe code and checks every offset, sees a mixture, as it would while copying.
        let map = unsafe { Mmap::map(&file) }.ok().filter(|map| !map.is_empty())?;
        let watch = WATCHES.iter().find(|watch| watch.len.compare_exchange(0, map.len(), SeqCst, SeqCst).is_ok())?;
        watch.was_cut.store(false, SeqCst);
        watch.start.store(map.as_ptr() as usize, SeqCst);
        Some(Self { file, map, watch })
    }

    /// Whether the file has had another size at some time since it was mapped.
    pub(super) fn has_changed_size(&self) -> bool {
        self.watch.was_cut.load(SeqCst) || self.file.metadata().is_ok_and(|now| now.len() != self.map.len() as u64)
    }
}

impl PagedText for Mapped {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    fn release(&self, range: Range<usize>) {
        // One touch can bring in a whole huge page, and each release interrupts the other threads. So a page goes when
        // its end is passed, and once more a page later, since a thread that lagged may have brought it back.
        let (first, last) = (range.start / HUGE_PAGE_BYTES, range.end / HUGE_PAGE_BYTES);
        let end = match range.end {
            end if end >= self.map.len() => self.map.len(),
            _ if first == last => return,
            _ => last * HUGE_PAGE_BYTES,
        };
        let start = (first.saturating_sub(1) * HUGE_PAGE_BYTES).min(end);
        // SAFETY: the mapping is never written, so a page that is touched again comes back from the file as it was.
        _ = unsafe { self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) };
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        self.watch.start.store(0, SeqCst);
        self.watch.len.store(0, SeqCst);
    }
}

fn handle_bus_errors() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &raw const action, std::ptr::null_mut()) == 0
    }
}

/// Returning repeats the access, which then finds zeros or, if the fault is not a watched file's, ends the process.
extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`, which for this signal holds an address.
    let address = unsafe { (*info).si_addr() } as usize;
    for watch in &WATCHES {
        let (start, len) = (watch.start.load(SeqCst), watch.len.load(SeqCst));
        if start != 0 && (start..start + len).contains(&address) {
            watch.was_cut.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: this replaces exactly the mapping that the faulting thread has borrowed, by one just as readable.
            if unsafe { libc::mmap(start as *mut c_void, len, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED {
                return;
            }
        }
    }
    // SAFETY: restoring a signal's default action is always allowed, also in a handler.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_shrinks_reads_as_zeros_and_says_so() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&vec![b'x'; 1 << 20]).unwrap();
        let mapped = Mapped::new(&file).unwrap();
        mapped.release(0..1 << 20);
        assert_eq!((mapped.bytes()[500_000], mapped.has_changed_size()), (b'x', false));

        file.set_len(10).unwrap();
        assert_eq!(std::hint::black_box(mapped.bytes())[900_000], 0);
        file.set_len(1 << 20).unwrap();
        assert!(mapped.has_changed_size());
    }
}
