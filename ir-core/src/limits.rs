//! How large and how deep an input may be.

/// The deepest nesting of regions, and separately of types and attributes. A chain of `else if` nests one region a
/// link.
pub const MAX_NESTING: u32 = 1024;

/// With their aliases and records spelled out, a module's types and attributes may take this many bytes more than
/// sixteen times its source. Each counts once, however often it is used.
pub const MAX_SPELLING_BYTES: usize = 64 << 20;

/// The most bytes that the types and attributes of a source of this length may spell.
pub(crate) fn spelling_limit(source_len: usize) -> usize {
    source_len.saturating_mul(16).saturating_add(MAX_SPELLING_BYTES)
}

/// The largest input: offsets into it are 32 bits wide.
pub const MAX_SOURCE_BYTES: usize = u32::MAX as usize - 1;

/// Runs one level of a recursion, moving to a new stack when the thread's own runs low.
#[inline]
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
