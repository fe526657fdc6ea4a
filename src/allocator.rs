//! The allocator of the executables.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// mimalloc keeps larger blocks in pages of up to 4 MiB for each size, and huge pages make all of those resident:
/// with it alone, the large benchmark module peaks 40 MB higher.
const LARGEST_SMALL_BLOCK: usize = 8 << 10;

/// mimalloc for the many small blocks, and the system's allocator for the few large ones.
pub(crate) struct BySize;

fn is_small(size: usize) -> bool {
    size <= LARGEST_SMALL_BLOCK
}

// SAFETY: a block's size alone says which allocator owns it, and each call passes its caller's guarantees to that one.
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see the `impl`.
        unsafe { if is_small(layout.size()) { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see the `impl`.
        unsafe { if is_small(layout.size()) { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see the `impl`; a block that changes owner is copied into a new one, which cannot overlap it.
        unsafe {
            match (is_small(layout.size()), is_small(size)) {
                (true, true) => MiMalloc.realloc(block, layout, size),
                (false, false) => System.realloc(block, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
