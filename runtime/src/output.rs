//! Keeps what kernels print, which the driver writes through C's library, in order with what Fortran prints.

use std::ffi::{c_int, c_void};
use std::ptr;

// A program that prints nothing does not link this function. Unlike `flush`, it may be called in the middle of an
// output statement, as by a function that launches a kernel.
std::arch::global_asm!(".weak _ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE");

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
    #[link_name = "_ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE"]
    fn flush_standard_units(file_and_line: &[usize; 2]);
}

pub(crate) fn flush_c() {
    // SAFETY: a null stream asks for every stream to be flushed.
    unsafe { fflush(ptr::null_mut()) };
}

pub(crate) fn flush_fortran() {
    // The optimiser takes it for granted that no function has the address zero.
    if std::hint::black_box((flush_standard_units as *const ()).addr()) != 0 {
        // SAFETY: it is linked, and its argument is a place in the source, which may be null.
        unsafe { flush_standard_units(&[0; 2]) };
    }
}
