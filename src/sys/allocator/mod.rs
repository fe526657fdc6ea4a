//! The allocator of the executables.

mod pages;

use std::alloc::{GlobalAlloc, Layout, System};

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};

use self::pages::prepared;

/// mimalloc sorts blocks by size, which would scatter the columns of a unit. glibc puts one after another, in the order
/// in which every pass reads them, and wastes less between them.
const LARGEST_SMALL_BLOCK: usize = 256;

/// mimalloc for the many small blocks, and the system's allocator for the larger ones.
pub(crate) struct BySize;

/// Makes glibc's allocator keep what it has. By default it maps and unmaps each large block and grows its heaps page by
/// page, and each such call stops all threads.
pub(crate) fn tune() {
    #[cfg(target_env = "gnu")]
    for (parameter, bytes) in
        [(libc::M_MMAP_THRESHOLD, 4 << 20), (libc::M_TOP_PAD, 16 << 20), (libc::M_TRIM_THRESHOLD, 32 << 20)]
    {
        // SAFETY: these settings change only where later blocks come from, and `main` calls this before it starts threads.
        unsafe { libc::mallopt(parameter, bytes) };
    }
}

/// Like any `malloc`, mimalloc's aligns a block to 16 bytes if it is that large. Its aligning entry points are slower.
#[inline]
fn is_small(layout: Layout) -> bool {
    layout.size() <= LARGEST_SMALL_BLOCK && layout.align() <= layout.size().min(16)
}

// SAFETY: a block's layout alone says which allocator owns it, and each call passes its caller's guarantees to that one.
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see the `impl`.
        let block = unsafe { if is_small(layout) { mi_malloc(layout.size()).cast() } else { System.alloc(layout) } };
        prepared(block, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see the `impl`.
        let block =
            unsafe { if is_small(layout) { mi_zalloc(layout.size()).cast() } else { System.alloc_zeroed(layout) } };
        prepared(block, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see the `impl`.
        unsafe { if is_small(layout) { mi_free(block.cast()) } else { System.dealloc(block, layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see the `impl`; a block that changes owner is copied into a new one, which cannot overlap it.
        unsafe {
            let resized = Layout::from_size_align_unchecked(size, layout.align());
            match (is_small(layout), is_small(resized)) {
                (true, true) => prepared(mi_realloc(block.cast(), size).cast(), size),
                (false, false) => prepared(System.realloc(block, layout, size), size),
                _ => {
                    let moved = self.alloc(resized);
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_keeps_its_contents_and_alignment_through_every_size() {
        let mut words = Vec::new();
        for len in 1..2000 {
            words.reserve_exact(1);
            words.push(len as u128 - 1);
            assert!(words.as_ptr().is_aligned());
        }
        while !words.is_empty() {
            assert!(words.iter().copied().eq(0..words.len() as u128));
            words.truncate(words.len() / 3);
            words.shrink_to_fit();
        }
    }
}
