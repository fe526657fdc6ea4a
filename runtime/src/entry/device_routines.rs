//! The API routines that select and describe devices (OpenACC sections 3.2.1 to 3.2.8, and 3.2.15).
//!
//! Programs are usually written for a larger machine, so asking for an absent type changes nothing, and a number that is
//! too high gets a warning.

use std::ffi::{CStr, c_char};

use crate::abi::device_kind as kind;
use crate::context::Context;
use crate::descriptor::Descriptor;
use crate::device::Handle;
use crate::queue::Queue;
use crate::selection::{self, devices};
use crate::site::STATEMENT;
use crate::{memory, region};

/// The values of `acc_device_property_t`.
mod property {
    pub(super) const MEMORY: i32 = 1;
    pub(super) const FREE_MEMORY: i32 = 2;
    pub(super) const SHARED_MEMORY_SUPPORT: i32 = 3;
    pub(super) const NAME: i32 = 0x10001;
    pub(super) const VENDOR: i32 = 0x10002;
    pub(super) const DRIVER: i32 = 0x10003;
}

fn or_current(kind: i32) -> i32 {
    if kind == kind::NONE { kind::CURRENT } else { kind }
}

/// Selects a device and readies it, so that the vendor's libraries use it too.
pub(super) fn set_device(number: Option<i32>, kind: i32) {
    selection::select(number, or_current(kind));
    if !devices(or_current(kind)).is_empty() {
        let context = selection::current();
        context.check(STATEMENT.get(), context.device.activate());
    }
}

/// Finishes the work of one device or of all of a kind, and ends the mappings that no region or declaration holds.
pub(super) fn shut_down(number: Option<i32>, kind: i32) {
    let (site, kind) = (STATEMENT.get(), or_current(kind));
    let chosen = number.and_then(|number| selection::resolve(Some(number), kind));
    let contexts = devices(kind).iter().enumerate().filter(|&(index, _)| chosen.is_none_or(|it| it == index));
    for (_, context) in contexts.filter(|(_, context)| context.is_in_use()) {
        selection::visit(context, |context| {
            context.check(site, context.device.finish(None));
            context.edit(site, |environment| environment.shut_down());
            context.check(site, context.device.trim());
        });
    }
}

fn numbered(number: i32, kind: i32) -> Option<&'static Context> {
    devices(kind).get(usize::try_from(number).ok()?)
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_num_devices(kind: i32) -> i32 {
    devices(kind).len() as i32
}

#[unsafe(no_mangle)]
extern "C" fn acc_set_device_type(kind: i32) {
    // A number may follow, and readying another GPU first would take some of its memory.
    selection::select(None, or_current(kind));
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_device_type() -> i32 {
    selection::current_kind()
}

#[unsafe(no_mangle)]
extern "C" fn acc_set_device_num(number: i32, kind: i32) {
    set_device(Some(number), kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_device_num(kind: i32) -> i32 {
    selection::current_number(kind).map_or(-1, |number| number as i32)
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_property(number: i32, kind: i32, property: i32) -> usize {
    numbered(number, kind).map_or(0, |context| match property {
        property::MEMORY => context.device.describe().memory,
        property::FREE_MEMORY => selection::visit(context, |it| it.check(STATEMENT.get(), it.device.free_memory())),
        property::SHARED_MEMORY_SUPPORT => context.shares_memory().into(),
        _ => 0,
    })
}

fn text_property(number: i32, kind: i32, property: i32) -> Option<&'static CStr> {
    let description = numbered(number, kind)?.device.describe();
    match property {
        property::NAME => Some(description.name),
        property::VENDOR => Some(description.vendor),
        property::DRIVER => Some(description.driver),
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
    set_device(None, kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_init_device(number: i32, kind: i32) {
    set_device(Some(number), kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_shutdown(kind: i32) {
    shut_down(None, kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_shutdown_device(number: i32, kind: i32) {
    shut_down(Some(number), kind);
}

#[unsafe(no_mangle)]
extern "C" fn acc_on_device(kind: i32) -> i32 {
    let is_here = |kind| !selection::is_gpu(kind) && (kind == kind::HOST) == region::kernel().is_none();
    selection::particular(kind).is_some_and(is_here).into()
}

/// An object of CUDA's own API (OpenACC appendix A), or zero if the current device is no GPU.
fn handle(handle: Handle) -> usize {
    let context = selection::current();
    context.gpu().map_or(0, |gpu| context.check(STATEMENT.get(), gpu.handle(handle)))
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_current_cuda_device() -> usize {
    handle(Handle::Device)
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_current_cuda_context() -> usize {
    handle(Handle::Context)
}

#[unsafe(no_mangle)]
extern "C" fn acc_get_cuda_stream(queue: i32) -> usize {
    handle(Handle::Stream(Queue::select(queue)))
}

#[unsafe(no_mangle)]
extern "C" fn acc_set_cuda_stream(queue: i32, stream: usize) -> i32 {
    let context = selection::current();
    context
        .gpu()
        .map(|gpu| context.check(STATEMENT.get(), gpu.set_stream(Queue::select(queue), stream)))
        .is_some()
        .into()
}
