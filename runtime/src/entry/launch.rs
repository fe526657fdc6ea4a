//! What lowered code calls to run compute regions. [`crate::abi::function`] describes each.

use crate::device::{DevicePtr, Kernel};
use crate::directive::Directive;
use crate::memory::Span;
use crate::region::{self, Body, Outlined};
use crate::section::Section;
use crate::site::{Site, Text};
use crate::{image, mirror, process, selection};

fn block(start: usize, len: i64) -> Span {
    start..start + usize::try_from(len).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_launch(directive: Option<&mut Directive>) {
    if let Some(directive) = directive {
        directive.launch();
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_defer(
    directive: Option<&mut Directive>,
    function: Outlined,
    arguments: usize,
    len: i64,
) {
    match directive {
        Some(directive) => directive.defer(function, block(arguments, len)),
        None => Body::run_at_once(function, block(arguments, len)),
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_on_device() -> i32 {
    region::token(region::current())
}

/// Puts a thread of a team in a region or back on the host, and returns where it was.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_move_thread(token: i32) -> i32 {
    region::token(region::enter(region::of_token(token)))
}

/// The copy of a global that the calling thread works on.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_global(address: usize) -> usize {
    match region::kernel().and(region::current()) {
        Some(region) => selection::DISCRETE.global(address, region),
        None => mirror::address(&Section::bytes(address, 0)).unwrap_or(address),
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_is_gpu(directive: Option<&mut Directive>) -> i32 {
    directive.and_then(Directive::gpu).is_some().into()
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_image(text: Text) {
    image::add_image(text);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_device_global(symbol: Text, host: usize) {
    image::add_global(symbol, host);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_kernel(
    directive: &mut Directive,
    site: Site,
    name: Text,
    gangs: i64,
    lanes: i32,
    shared_bytes: i32,
    arguments: usize,
    len: i64,
) {
    let (gangs, lanes, shared_bytes) = (gangs.clamp(1, i32::MAX.into()) as u32, lanes as u32, shared_bytes as u32);
    directive.kernel(&Kernel { site, name, gangs, lanes, shared_bytes, arguments: block(arguments, len) });
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_gangs(directive: Option<&mut Directive>, lanes: i32) -> i64 {
    let gpu = directive.and_then(Directive::gpu);
    gpu.map_or_else(|| process::settings().threads.into(), |gpu| gpu.gangs(lanes.unsigned_abs()).into())
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_stage(directive: &mut Directive, data: usize, len: i64) -> usize {
    directive.stage(block(data, len)).address()
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_scratch(directive: &mut Directive, len: i64) -> usize {
    directive.scratch(block(0, len).len()).address()
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_temporaries(directive: &mut Directive) -> i64 {
    directive.temporaries() as i64
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_release(directive: &mut Directive, kept: i64) {
    directive.release(kept as usize);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_retrieve(directive: &mut Directive, to: usize, from: usize, len: i64) {
    directive.retrieve(block(to, len), DevicePtr::new(from));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_mirror(directive: &mut Directive) {
    directive.open_mirror();
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end_mirror() {
    mirror::close();
}
