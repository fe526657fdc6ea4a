//! How large and how deep an input may be.

/// The deepest nesting of regions, and separately of types and attributes. A chain of `else if` nests one region a
/// link.
pub const MAX_NESTING: u32 = 1024;

/// The most bytes that one type or attribute may spell once its aliases and records are expanded.
pub const MAX_SPELLING_BYTES: usize = 256 << 20;

/// The largest input: offsets into it are 32 bits wide.
pub const MAX_SOURCE_BYTES: usize = u32::MAX as usize - 1;

/// Runs one level of a recursion, moving to a new stack when the thread's own runs low.
#[inline]
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
