//! Asking for memory before it is needed.

const LINE_BYTES: usize = 64;

/// Hints that `bytes` will soon be read. It never waits for them, nor for their page.
#[inline(always)]
pub(crate) fn hint<const N: usize>(bytes: &[u8; N]) {
    #[cfg(target_arch = "x86_64")]
    for byte in bytes.iter().step_by(LINE_BYTES) {
        use std::arch::x86_64::{_MM_HINT_NTA, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it only hints.
        unsafe { _mm_prefetch::<_MM_HINT_NTA>(std::ptr::from_ref(byte).cast()) };
    }
    _ = bytes;
}

/// Brings a column into the cache, by reading a `part` of one entry in each line: so many hints in a row would be
/// dropped.
#[inline]
pub(crate) fn load<T, P>(column: &[T], part: impl Fn(&T) -> P) {
    let per_line = (LINE_BYTES / size_of::<T>()).max(1);
    column.chunks_exact(per_line).for_each(|line| _ = std::hint::black_box(part(&line[0])));
}
