//! The API routines that select and describe devices (OpenACC sections 3.2.1 to 3.2.8, and 3.2.15).
//!
//! There is one device of each available type, and the discrete device answers to every type of accelerator. Programs
//! are usually written for a GPU, so asking for an absent type changes nothing, and another number gets a warning.

use std::ffi::{CStr, c_char};
use std::sync::Once;

use crate::abi::device_kind as kind;
use crate::descriptor::Descriptor;
use crate::device::Device;
use crate::directive::KERNEL;
use crate::finding::log;
use crate::memory;
use crate::process::{current_kind, device_of_kind, select_device, with_environment};
use crate::site::STATEMENT;

/// The values of `acc_device_property_t`.
mod property {
    pub(super) const MEMORY: i32 = 1;
    pub(super) const FREE_MEMORY: i32 = 2;
    pub(super) const SHARED_MEMORY_SUPPORT: i32 = 3;
    pub(super) const NAME: i32 = 0x10001;
    pub(super) const VENDOR: i32 = 0x10002;
    pub(super) const DRIVER: i32 = 0x10003;
}

/// The device that a routine is to act on. A negative number asks for the default.
fn requested(number: i32, kind: i32) -> Option<&'static dyn Device> {
    static WARNING: Once = Once::new();
    let device = device_of_kind(if kind == kind::NONE { kind::CURRENT } else { kind })?;
    if number > 0 {
        let site = STATEMENT.get();
        WARNING.call_once(|| log(format_args!("{site}: warning: there is no device {number}; using device 0")));
    }
    Some(device)
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_num_devices(kind: i32) -> i32 {
    device_of_kind(kind).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn acc_set_device_type(kind: i32) {
    acc_set_device_num(0, kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_device_type() -> i32 {
    current_kind()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn acc_set_device_num(number: i32, kind: i32) {
    if requested(number, kind).is_some() {
        select_device(kind);
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_device_num(kind: i32) -> i32 {
    if device_of_kind(kind).is_some() { 0 } else { -1 }
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_property(number: i32, kind: i32, property: i32) -> usize {
    device_of_kind(kind).filter(|_| number == 0).map_or(0, |device| match property {
        property::MEMORY => device.capacity().0,
        property::FREE_MEMORY => device.capacity().1,
        property::SHARED_MEMORY_SUPPORT => device.shares_memory().into(),
        _ => 0,
    })
}

fn text_property(number: i32, kind: i32, property: i32) -> Option<&'static CStr> {
    let device = device_of_kind(kind).filter(|_| number == 0)?;
    match property {
        property::NAME => Some(device.name()),
        property::VENDOR => Some(c"Accolade"),
        property::DRIVER => CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()).ok(),
        _ => None,
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_property_string(number: i32, kind: i32, property: i32) -> *const c_char {
    text_property(number, kind, property).map_or(std::ptr::null(), CStr::as_ptr)
}

/// The Fortran form, which pads its argument with blanks.
#[unsafe(no_mangle)]
extern "C" fn accolade_get_property_string(number: i32, kind: i32, property: i32, string: Descriptor) {
    let (text, string) = (text_property(number, kind, property).unwrap_or_default().to_bytes(), string.whole().span());
    memory::fill(string.clone(), [b' '; 4]);
    memory::write(string.start, &text[..text.len().min(string.len())]);
}

#[unsafe(no_mangle)]
extern "C" fn acc_init(kind: i32) {
    acc_init_device(0, kind);
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn acc_init_device(number: i32, kind: i32) {
    acc_set_device_num(number, kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_shutdown(kind: i32) {
    acc_shutdown_device(0, kind);
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn acc_shutdown_device(number: i32, kind: i32) {
    if requested(number, kind).is_some_and(|device| !device.shares_memory()) {
        with_environment(|environment| {
            environment.shut_down();
            Ok(())
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_on_device(kind: i32) -> i32 {
    device_of_kind(kind).is_some_and(|device| device.shares_memory() == KERNEL.get().is_none()).into()
}

/// Defines routines of OpenACC's appendix A, which give the handles of a vendor's own API. These devices have none.
macro_rules! vendor_handles {
    ($($name:ident($($type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($(_: $type),*) -> $result {
            0
        }
    )*};
}

vendor_handles! {
    acc_get_current_cuda_device() -> usize;
    acc_get_current_cuda_context() -> usize;
    acc_get_cuda_stream(i32) -> usize;
    acc_set_cuda_stream(i32, usize) -> i32;
}
