//! The allocator of the executables.
//!
//! Touching fresh memory is a good part of a run's time, and costs a third as much in huge pages. mimalloc uses those,
//! but it keeps a page of up to 4 MiB for each size and thread, all of it resident: given every block, it makes the
//! large benchmark module peak 40 MB higher. So it gets the small blocks, and the few others share one heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;
use memmap2::MmapMut;
use mimalloc::MiMalloc;

const LARGEST_SMALL_BLOCK: usize = 8 << 10;
/// A larger block goes back to the system when it is freed, and grows without a copy.
const LARGEST_SHARED_BLOCK: usize = 4 << 20;
const SEGMENT_BYTES: usize = 64 << 20;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Chooses one of three allocators by the size of the block.
pub(crate) struct BySize;

#[derive(PartialEq)]
enum Size {
    Small,
    Medium,
    Large,
}

impl Size {
    #[inline]
    fn of(bytes: usize) -> Self {
        match bytes {
            ..=LARGEST_SMALL_BLOCK => Self::Small,
            _ if bytes <= LARGEST_SHARED_BLOCK => Self::Medium,
            _ => Self::Large,
        }
    }
}

// SAFETY: a block's size alone says which allocator owns it, and each call passes its caller's guarantees to that one.
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see the `impl`.
        unsafe {
            match Size::of(layout.size()) {
                Size::Small => MiMalloc.alloc(layout),
                Size::Medium => shared_heap().malloc(layout.size(), layout.align()),
                Size::Large => System.alloc(layout),
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see the `impl`.
        unsafe {
            match Size::of(layout.size()) {
                Size::Small => MiMalloc.dealloc(block, layout),
                Size::Medium => shared_heap().free(block, layout.size(), layout.align()),
                Size::Large => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see the `impl`; a block that changes owner is copied into a new one, which cannot overlap it.
        unsafe {
            match Size::of(size) {
                class if class != Size::of(layout.size()) => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
                Size::Small => MiMalloc.realloc(block, layout, size),
                Size::Medium => shared_heap().realloc(block, layout.size(), layout.align(), size),
                Size::Large => System.realloc(block, layout, size),
            }
        }
    }
}

fn shared_heap() -> MutexGuard<'static, Dlmalloc<HugePages>> {
    static HEAP: Mutex<Dlmalloc<HugePages>> = Mutex::new(Dlmalloc::new_with_allocator(HugePages));
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the shared heap its memory, and never takes any back.
struct HugePages;

// SAFETY: each segment is a new private mapping of the size that is returned, and is never unmapped.
unsafe impl dlmalloc::Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let size = size.next_multiple_of(SEGMENT_BYTES);
        let Ok(segment) = MmapMut::map_anon(size) else { return (std::ptr::null_mut(), 0, 0) };
        // The heap writes a few bytes at the very end, which are not worth a huge page.
        #[cfg(target_os = "linux")]
        let _ = segment.advise_range(memmap2::Advice::HugePage, 0, size - HUGE_PAGE_BYTES);
        (std::mem::ManuallyDrop::new(segment).as_mut_ptr(), size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        std::ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        HUGE_PAGE_BYTES
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_keeps_its_contents_through_every_size() {
        let mut words = Vec::new();
        for step in 0..22 {
            words.reserve_exact(1 << step);
            words.extend(words.len() as u32..1 << step);
        }
        while !words.is_empty() {
            assert!(words.iter().copied().eq(0..words.len() as u32));
            words.truncate(words.len() / 8);
            words.shrink_to_fit();
        }
    }
}
