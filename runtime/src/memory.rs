//! The only reads and writes of the program's memory.
//!
//! The runtime holds addresses as integers. Each comes from a descriptor or a length that the program gave for live
//! storage, or from a device allocation; that is the contract of every entry point, and all that these rely on.

use std::ops::Range;
use std::ptr;

/// A range of addresses.
pub(crate) type Span = Range<usize>;

/// The addresses that two spans share, which may be none.
pub(crate) fn overlap(a: &Span, b: &Span) -> Span {
    a.start.max(b.start)..a.end.min(b.end)
}

pub(crate) fn span_of(bytes: &[u8]) -> Span {
    let start = bytes.as_ptr().expose_provenance();
    start..start + bytes.len()
}

/// Views `len` bytes. The view must be dropped before anything writes to them.
pub(crate) fn bytes<'a>(address: usize, len: usize) -> &'a [u8] {
    if len == 0 {
        return &[];
    }
    // SAFETY: the bytes are live, by the contract above.
    unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(address), len) }
}

pub(crate) fn write(address: usize, bytes: &[u8]) {
    copy(address, bytes.as_ptr().expose_provenance(), bytes.len());
}

pub(crate) fn copy(to: usize, from: usize, len: usize) {
    if len != 0 && to != from {
        // SAFETY: both ranges are live, by the contract above, and `ptr::copy` lets them overlap.
        unsafe { ptr::copy(ptr::with_exposed_provenance::<u8>(from), ptr::with_exposed_provenance_mut(to), len) }
    }
}

/// Fills a span with a pattern whose phase follows the address, so that every aligned word holds it whole.
pub(crate) fn fill(span: Span, pattern: [u8; 4]) {
    let words = [std::array::from_fn::<u8, 4, _>(|index| pattern[(span.start + index) % 4]); 256];
    let block = words.as_flattened();
    for start in span.clone().step_by(block.len()) {
        write(start, &block[..block.len().min(span.end - start)]);
    }
}

pub(crate) fn read_address(slot: usize) -> usize {
    usize::from_ne_bytes(bytes(slot, size_of::<usize>()).try_into().expect("the length is that of an address"))
}
