//! Asking for memory before it is needed.

const LINE_BYTES: usize = 64;

/// Starts to bring `item` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T: Copy>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it only hints.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(*item);
}

#[inline]
pub(crate) fn prefetch_all<T: Copy>(items: &[T]) {
    items.iter().step_by(LINE_BYTES / size_of::<T>()).for_each(prefetch);
}
