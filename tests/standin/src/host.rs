//! The memory of the program that has loaded us. Its addresses are trusted, as a driver trusts them.

use std::ffi::{CStr, c_char};
use std::ptr;

/// Views `len` bytes, for no longer than one copy or one instruction.
pub(crate) fn bytes<'a>(address: u64, len: usize) -> &'a mut [u8] {
    if len == 0 {
        return &mut [];
    }
    // SAFETY: the caller of the API gave the address for that many bytes, or it lies in pinned memory of ours.
    unsafe { std::slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(address as usize), len) }
}

/// As [`bytes`], for memory that may be read-only.
pub(crate) fn view<'a>(address: u64, len: usize) -> &'a [u8] {
    if len == 0 {
        return &[];
    }
    // SAFETY: as for `bytes`.
    unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(address as usize), len) }
}

/// An element of an array of pointers or sizes.
pub(crate) fn word(array: u64, index: usize) -> u64 {
    little_endian(view(array + 8 * index as u64, 8))
}

pub(crate) fn text<'a>(address: u64) -> Option<&'a str> {
    // SAFETY: the caller of the API gave the address as that of a string.
    (address != 0)
        .then(|| unsafe { CStr::from_ptr(ptr::with_exposed_provenance::<c_char>(address as usize)) })?
        .to_str()
        .ok()
}

/// Stores as much of a text as fits before a NUL, and gives that length.
pub(crate) fn store_text(address: u64, room: usize, text: &str) -> usize {
    let Some(len) = room.checked_sub(1).map(|room| room.min(text.len())) else { return 0 };
    bytes(address, len + 1).copy_from_slice(&[&text.as_bytes()[..len], &[0]].concat());
    len
}

/// Writes to the program's own `stdout`, with its buffer.
pub(crate) fn print(text: &[u8]) {
    // SAFETY: `%.*s` reads that many bytes at most.
    unsafe { libc::printf(c"%.*s".as_ptr(), text.len() as libc::c_int, text.as_ptr()) };
}

/// The number in 1, 2, 4 or 8 bytes.
#[inline(always)]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

#[inline(always)]
pub(crate) fn store_little_endian(bytes: &mut [u8], value: u64) {
    match bytes.len() {
        8 => bytes.copy_from_slice(&value.to_le_bytes()),
        4 => bytes.copy_from_slice(&(value as u32).to_le_bytes()),
        2 => bytes.copy_from_slice(&(value as u16).to_le_bytes()),
        _ => bytes[0] = value as u8,
    }
}
