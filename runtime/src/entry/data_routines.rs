//! The API routines for data (OpenACC sections 3.2.16 to 3.2.30), in their C and their Fortran forms.
//!
//! The Fortran forms take a `class(*)` argument, so that types with bound procedures match. Such an interface cannot
//! be `bind(c)`: it is an external procedure. Those named `untyped` serve `type(*)` arguments.

use super::queue_routines::on_queue;
use crate::abi::{ASYNC_SYNC, Clause, device_kind};
use crate::constants::is_constant;
use crate::data::{Side, Variable};
use crate::descriptor::Descriptor;
use crate::device::{Device, DevicePtr};
use crate::finding::{Finding, Kind};
use crate::queue::Queue;
use crate::section::Section;
use crate::site::{Mention, STATEMENT, Text};
use crate::{memory, selection};

/// Routines are not told the names of their arguments.
const NAME: Text = Text::new(c"argument");

fn perform(clause: Clause, variable: Variable, queue: impl Into<i64>) -> usize {
    on_queue(None, queue, |directive| directive.apply(clause, variable))
}

fn bytes(address: usize, len: usize) -> Variable {
    Variable::direct(NAME, Section::bytes(address, len))
}

fn whole(data: Descriptor) -> Variable {
    Variable::direct(NAME, data.whole())
}

fn leading(address: usize, len: i64) -> Variable {
    bytes(address, usize::try_from(len).unwrap_or(0))
}

/// Exports one function under a computed name.
macro_rules! export {
    ($($part:literal)+, ($($argument:ident: $type:ty),*) -> $result:ty $body:block) => {
        const _: () = {
            #[unsafe(export_name = concat!($($part),+))]
            extern "C" fn entry($($argument: $type),*) -> $result $body
        };
    };
}

/// Exports a Fortran external procedure, under the symbols that it has by default and with `-fno-underscoring`.
macro_rules! export_external {
    ($($part:literal)+, $($function:tt)*) => {
        export!($($part)+ "_", $($function)*);
        export!($($part)+, $($function)*);
    };
}

/// The forms of a routine that takes data, and perhaps a queue: C's, and Fortran's for a whole variable and for its
/// start and a length.
macro_rules! data_routine {
    ($($name:literal)+, |$variable:ident $(, $queue:ident)?| -> $result:ty $body:block) => {
        const _: () = {
            fn act($variable: Variable $(, $queue: i32)?) -> $result $body

            export!("acc_" $($name)+, (data: usize, len: usize $(, $queue: i32)?) -> $result {
                act(bytes(data, len) $(, $queue)?)
            });
            export_external!("accolade_" $($name)+, (data: Descriptor $(, $queue: i32)?) -> $result {
                act(whole(data) $(, $queue)?)
            });
            export_external!("accolade_" $($name)+ "8", (data: Descriptor, len: i64 $(, $queue: i32)?) -> $result {
                act(leading(data.whole().first, len) $(, $queue)?)
            });
            export_external!("accolade_" $($name)+ "_untyped", (data: Descriptor $(, $queue: i32)?) -> $result {
                act(whole(data) $(, $queue)?)
            });
            export_external!("accolade_" $($name)+ "_untyped8", (data: usize, len: i64 $(, $queue: i32)?) -> $result {
                act(leading(data, len) $(, $queue)?)
            });
        };
    };
}

/// Routines that act as a clause. Those that the specification gives no result ignore the address.
macro_rules! clause_routines {
    ($($name:literal => $clause:expr,)*) => {$(
        data_routine!($name, |variable| -> usize { perform($clause, variable, ASYNC_SYNC) });
        data_routine!($name "_async", |variable, queue| -> usize { perform($clause, variable, queue) });
    )*};
}

const COPYIN: Clause = Clause::MAP.with(Clause::DYNAMIC | Clause::TO_DEVICE);
const CREATE: Clause = Clause::MAP.with(Clause::DYNAMIC);

clause_routines! {
    "copyin" => COPYIN,
    "create" => CREATE,
    "copyout" => Clause::UNMAP.with(Clause::TO_HOST),
    "copyout_finalize" => Clause::UNMAP.with(Clause::TO_HOST | Clause::FINALIZE),
    "delete" => Clause::UNMAP,
    "delete_finalize" => Clause::UNMAP.with(Clause::FINALIZE),
    "update_device" => Clause::UPDATE.with(Clause::TO_DEVICE),
    "update_self" => Clause::UPDATE.with(Clause::TO_HOST),
}

/// The names that OpenACC 2.0 used.
macro_rules! older_names {
    ($($name:literal => $clause:expr,)*) => {$(
        export!($name, (data: usize, len: usize) -> usize { perform($clause, bytes(data, len), ASYNC_SYNC) });
    )*};
}

older_names! {
    "acc_pcopyin" => COPYIN,
    "acc_present_or_copyin" => COPYIN,
    "acc_pcreate" => CREATE,
    "acc_present_or_create" => CREATE,
}

fn c_pointer(slot: usize) -> Variable {
    let target = if slot == 0 { 0 } else { memory::read_address(slot) };
    Variable { pointer: Some(slot..slot + size_of::<usize>()), ..bytes(target, 1) }
}

/// Only a pointer that is present can be attached. Fortran's interface lets any variable through, so nothing else is
/// read as a descriptor.
fn fortran_pointer(descriptor: Descriptor) -> Variable {
    let is_present =
        selection::current().read(|environment| environment.table.containing(&descriptor.header()).is_some());
    let descriptor = if is_present && descriptor.has_version() { descriptor } else { Descriptor(0) };
    Variable::behind(NAME, descriptor, descriptor.whole())
}

macro_rules! pointer_routines {
    ($($name:literal => $clause:expr,)*) => {$(
        export!("acc_" $name, (slot: usize) -> usize { perform($clause, c_pointer(slot), ASYNC_SYNC) });
        export!("acc_" $name "_async", (slot: usize, queue: i32) -> usize { perform($clause, c_pointer(slot), queue) });
        export_external!("accolade_" $name, (data: Descriptor) -> usize {
            perform($clause, fortran_pointer(data), ASYNC_SYNC)
        });
        export_external!("accolade_" $name "_async", (data: Descriptor, queue: i32) -> usize {
            perform($clause, fortran_pointer(data), queue)
        });
    )*};
}

pointer_routines! {
    "attach" => Clause::ATTACH.with(Clause::DYNAMIC),
    "detach" => Clause::DETACH,
    "detach_finalize" => Clause::DETACH.with(Clause::FINALIZE),
}

pub(super) fn is_present(variable: Variable) -> i32 {
    (device_copy(&variable.section).is_some() || is_constant(variable.section.first)).into()
}

/// The device address of data of which every element is present.
fn device_copy(section: &Section) -> Option<usize> {
    let context = selection::current();
    if context.shares_memory() {
        return Some(section.first);
    }
    context.follow_allocations(STATEMENT.get());
    context.read(|environment| {
        let (_, mapping) = environment.table.find(&section.span()).filter(|(_, mapping)| mapping.covers(section))?;
        Some(mapping.translate(section.first).address())
    })
}

/// A constant is its own device copy, where regions can read the host's memory.
fn own_copy(address: usize) -> Option<usize> {
    (selection::current().gpu().is_none() && is_constant(address)).then_some(address)
}

fn invalid(message: &str) -> ! {
    selection::current().fail(&Finding::new(Kind::InvalidArgument, STATEMENT.get(), message))
}

data_routine!("is_present", |variable| -> i32 { is_present(variable) });

#[unsafe(no_mangle)]
extern "C" fn acc_deviceptr(host: usize) -> usize {
    device_copy(&Section::bytes(host, 1)).or_else(|| own_copy(host)).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn acc_hostptr(device: usize) -> usize {
    let context = selection::current();
    if context.shares_memory() {
        return device;
    }
    context.read(|it| it.table.host_address(DevicePtr::new(device))).or_else(|| own_copy(device)).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn acc_malloc(len: usize) -> usize {
    let (context, site) = (selection::current(), STATEMENT.get());
    let block = if len == 0 { None } else { context.check(site, context.device.allocate(len, 0, None)) };
    let Some(block) = block else { return 0 };
    context.check(site, context.device.initialise(block, len, false, Queue::Sync));
    block.address()
}

#[unsafe(no_mangle)]
extern "C" fn acc_free(device: usize) {
    let (context, block) = (selection::current(), DevicePtr::new(device));
    if context.read(|environment| environment.table.host_address(block)).is_some() {
        invalid("`acc_free` was given memory that is still mapped");
    }
    if device != 0 && !context.check(STATEMENT.get(), context.device.free(block, None)) {
        invalid("`acc_free` was given an address that `acc_malloc` did not return");
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_map_data(host: usize, device: usize, len: usize) {
    let (context, origin) = (selection::current(), Mention { site: STATEMENT.get(), name: NAME });
    if !context.shares_memory() {
        context.change(origin.site, |it| it.map_to(host..host.saturating_add(len), DevicePtr::new(device), origin));
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_unmap_data(host: usize) {
    let (context, origin) = (selection::current(), Mention { site: STATEMENT.get(), name: NAME });
    if !context.shares_memory() {
        context.change(origin.site, |environment| environment.unmap_from(host, origin));
    }
}

/// Copies bytes. `sides` says where they go and where they come from.
fn copy(device: Option<i32>, sides: [Side; 2], [to, from]: [usize; 2], len: usize, queue: impl Into<i64>) {
    if len == 0 {
        return;
    }
    if to == 0 || from == 0 {
        invalid("an `acc_memcpy` routine was given a null address");
    }
    on_queue(device, queue, |directive| match sides {
        [Side::Host, _] => directive.transfer(NAME, to..to + len, DevicePtr::new(from), Side::Host),
        [_, Side::Host] => directive.transfer(NAME, from..from + len, DevicePtr::new(to), Side::Device),
        _ => directive.on_device(|device, queue| {
            device.copy(DevicePtr::new(to), DevicePtr::new(from), len, queue)?;
            device.finish(Some(Queue::Sync))
        }),
    });
}

macro_rules! copy_routines {
    ($($name:literal => $sides:expr,)*) => {$(
        export!($name, (to: usize, from: usize, len: usize) -> () { copy(None, $sides, [to, from], len, ASYNC_SYNC) });
        export!($name "_async", (to: usize, from: usize, len: usize, queue: i32) -> () {
            copy(None, $sides, [to, from], len, queue)
        });
    )*};
}

copy_routines! {
    "acc_memcpy_to_device" => [Side::Device, Side::Host],
    "acc_memcpy_from_device" => [Side::Host, Side::Device],
    "acc_memcpy_device" => [Side::Device, Side::Device],
}

#[unsafe(no_mangle)]
extern "C" fn acc_memcpy_d2d(to: usize, from: usize, len: usize, to_device: i32, from_device: i32) {
    acc_memcpy_d2d_async(to, from, len, to_device, from_device, ASYNC_SYNC as i32);
}

/// Copies between the device copies of two host arrays. Between two devices the bytes go through the host, which waits.
#[unsafe(no_mangle)]
extern "C" fn acc_memcpy_d2d_async(to: usize, from: usize, len: usize, to_device: i32, from_device: i32, queue: i32) {
    let on_device = |host, number| on_queue(Some(number), ASYNC_SYNC, |it| it.apply(Clause::ADDRESS, bytes(host, len)));
    let (to, from) = (on_device(to, to_device), on_device(from, from_device));
    let [target, source] = [to_device, from_device].map(|it| selection::resolve(Some(it), device_kind::CURRENT));
    if target == source {
        return copy(Some(from_device), [Side::Device; 2], [to, from], len, queue);
    }
    let read = |device: &dyn Device, queue| device.read(DevicePtr::new(from), len, queue);
    let bytes = on_queue(Some(from_device), queue, |directive| directive.on_device(read));
    copy(Some(to_device), [Side::Device, Side::Host], [to, memory::span_of(&bytes).start], len, ASYNC_SYNC);
}
