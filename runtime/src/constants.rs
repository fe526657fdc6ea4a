//! The program's constants, which every device has without a clause.

use std::ffi::{c_char, c_int};
use std::sync::Mutex;

use crate::memory::Span;
use crate::process::lock;

/// The copies of constants that flang has made for the calls that are under way.
static ARGUMENTS: Mutex<Vec<Span>> = Mutex::new(Vec::new());

pub(crate) fn add_argument(span: Span) {
    lock(&ARGUMENTS).push(span);
}

pub(crate) fn remove_argument(start: usize) {
    let mut arguments = lock(&ARGUMENTS);
    if let Some(position) = arguments.iter().rposition(|span| span.start == start) {
        arguments.remove(position);
    }
}

pub(crate) fn is_constant(address: usize) -> bool {
    lock(&ARGUMENTS).iter().any(|span| span.contains(&address)) || is_read_only(address)
}

/// The start of `struct dl_phdr_info`.
#[repr(C)]
struct LoadedObject {
    base: usize,
    name: *const c_char,
    segments: *const Segment,
    count: u16,
}

/// `Elf64_Phdr`.
#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_len: usize,
    len: usize,
    alignment: usize,
}

/// Whether the loader has protected the memory at `address` against writes.
pub(crate) fn is_read_only(address: usize) -> bool {
    const LOADED: u32 = 1;
    const READ_ONLY_AFTER_RELOCATION: u32 = 0x6474_e552;
    const WRITABLE: u32 = 2;
    unsafe extern "C" {
        safe fn dl_iterate_phdr(visit: extern "C" fn(&LoadedObject, usize, &usize) -> c_int, data: &usize) -> c_int;
    }
    extern "C" fn protects(object: &LoadedObject, _: usize, address: &usize) -> c_int {
        // SAFETY: the loader passes the object's own table, and keeps the object loaded during this call.
        let segments = unsafe { std::slice::from_raw_parts(object.segments, object.count.into()) };
        let is_protected =
            |it: &&Segment| it.kind == LOADED && it.flags & WRITABLE == 0 || it.kind == READ_ONLY_AFTER_RELOCATION;
        let holds = |it: &Segment| address.wrapping_sub(object.base).wrapping_sub(it.address) < it.len;
        segments.iter().filter(is_protected).any(holds).into()
    }
    dl_iterate_phdr(protects, &address) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_told_from_variables() {
        static TABLE: [u8; 4] = [1, 2, 3, 4];
        let copy = TABLE.to_vec();
        let [table, variable] = [TABLE.as_ptr().addr(), copy.as_ptr().addr()];
        assert!(is_read_only(table) && !is_constant(variable));
        add_argument(variable..variable + 4);
        assert!(is_constant(variable + 3) && !is_read_only(variable));
        remove_argument(variable);
        assert!(!is_constant(variable));
    }
}
