//! How the sanitizer sees deallocations, also those that the Fortran library makes by itself: a link with
//! `--wrap=free` sends them all here.

use std::ffi::c_void;

use super::sanitizer::end_storage;
use crate::context::holds_environment;
use crate::process::is_sanitizing;
use crate::site::STATEMENT;

// The symbol exists only with that option, and every other mode links without it.
std::arch::global_asm!(".weak __real_free");

unsafe extern "C" {
    fn malloc_usable_size(block: *mut c_void) -> usize;
    fn __real_free(block: *mut c_void);
}

pub(crate) fn is_wrapped() -> bool {
    // The optimiser takes it for granted that no function has the address zero.
    std::hint::black_box((__real_free as *const ()).addr()) != 0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut c_void) {
    if is_sanitizing() && !holds_environment() && !block.is_null() {
        // SAFETY: the caller passes a live block from `malloc`.
        let len = unsafe { malloc_usable_size(block) };
        end_storage(block.addr()..block.addr() + len, STATEMENT.get(), false);
    }
    // SAFETY: only the option that defines `__real_free` leads here, and the caller's block is passed on unchanged.
    unsafe { __real_free(block) }
}
