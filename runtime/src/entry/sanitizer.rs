//! What code built with `--sanitize` calls besides.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use crate::descriptor::Descriptor;
use crate::directive::KERNEL;
use crate::memory::Span;
use crate::process::{holds_environment, is_sanitizing, with_environment};
use crate::sanitize::{self, Access};
use crate::site::{Mention, STATEMENT, Site, Text};

unsafe extern "C" {
    fn malloc_usable_size(block: *mut c_void) -> usize;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<unsafe extern "C" fn(*mut c_void)>;
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_read(site: Site, name: Text, data: Descriptor) {
    sanitize::with(|sanitizer| sanitizer.access(Mention { site, name }, &data.whole(), Access::Read, KERNEL.get()));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_write(site: Site, name: Text, data: Descriptor) {
    sanitize::with(|sanitizer| sanitizer.access(Mention { site, name }, &data.whole(), Access::Write, KERNEL.get()));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_follow(site: Site, name: Text, pointer: Descriptor) {
    if KERNEL.get().is_some() {
        sanitize::with(|sanitizer| sanitizer.follow(Mention { site, name }, pointer.0));
    }
}

/// A local variable's procedure is returning.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_out_of_scope(site: Site, variable: Descriptor) {
    end_storage(variable.whole().span(), site, true);
}

/// The main program has reached its end, and not a `stop`.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_program_end() {
    with_environment(|environment| {
        if let Some(sanitizer) = &mut environment.sanitizer {
            environment.table.iter().for_each(|(_, mapping)| sanitizer.leaked(mapping));
        }
        Ok(())
    });
}

/// Linking with `--wrap=free` sends every deallocation here, also those that the Fortran library makes by itself.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut c_void) {
    static FREE: OnceLock<unsafe extern "C" fn(*mut c_void)> = OnceLock::new();
    if is_sanitizing() && !holds_environment() && !block.is_null() {
        // SAFETY: the caller passes a live block from `malloc`.
        let len = unsafe { malloc_usable_size(block) };
        end_storage(block.addr()..block.addr() + len, STATEMENT.get(), false);
    }
    // `__real_free` exists only with the linker option, and every other mode links without it.
    // SAFETY: a null handle searches the whole process, and `free` has this signature.
    let free = FREE.get_or_init(|| unsafe { dlsym(std::ptr::null_mut(), c"free".as_ptr()) }.expect("libc has `free`"));
    // SAFETY: the caller's block is passed on unchanged.
    unsafe { free(block) }
}

fn end_storage(span: Span, site: Site, is_unreachable: bool) {
    with_environment(|environment| {
        environment.freeing(&span, |sanitizer, mapping| {
            sanitizer.freed_while_mapped(mapping, site);
            if is_unreachable {
                sanitizer.leaked(mapping);
            }
        });
        Ok(())
    });
}
