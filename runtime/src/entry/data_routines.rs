//! The API routines for data (OpenACC sections 3.2.16 to 3.2.30), in their C and their Fortran forms.
//!
//! The Fortran forms take a `class(*)` argument, so that types with bound procedures match. Such an interface cannot
//! be `bind(c)`: it is an external procedure. Those named `untyped` serve `type(*)` arguments.

use crate::abi::{ASYNC_SYNC, Clause};
use crate::constants::is_constant;
use crate::data::Variable;
use crate::descriptor::Descriptor;
use crate::directive::Directive;
use crate::finding::{Finding, Kind};
use crate::memory;
use crate::process::{current_device, fail, read_environment, with_environment};
use crate::queue::Queue;
use crate::section::Section;
use crate::site::{Mention, STATEMENT, Text};

/// Routines are not told the names of their arguments.
const NAME: Text = Text::new(c"argument");

fn perform(clause: Clause, variable: Variable, queue: impl Into<i64>) -> usize {
    let mut directive = Directive::begin(STATEMENT.get(), Queue::select(queue));
    let address = directive.apply(clause, variable);
    directive.end();
    address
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
    let is_present = read_environment(|environment| environment.table.containing(&descriptor.header()).is_some());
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
    let is_mapped = || {
        with_environment(|environment| {
            environment.follow_allocations()?;
            let found = environment.table.find(&variable.section.span());
            Ok(found.is_some_and(|(_, mapping)| mapping.covers(&variable.section)))
        })
    };
    (current_device().shares_memory() || is_mapped() || is_constant(variable.section.first)).into()
}

data_routine!("is_present", |variable| -> i32 { is_present(variable) });

#[unsafe(no_mangle)]
extern "C" fn acc_deviceptr(host: usize) -> usize {
    if is_present(bytes(host, 1)) == 0 { 0 } else { perform(Clause::ADDRESS, bytes(host, 1), ASYNC_SYNC) }
}

#[unsafe(no_mangle)]
extern "C" fn acc_hostptr(device: usize) -> usize {
    if current_device().shares_memory() {
        return device;
    }
    read_environment(|environment| environment.table.host_address(device))
        .or(is_constant(device).then_some(device))
        .unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn acc_malloc(len: usize) -> usize {
    if len == 0 { 0 } else { current_device().allocate(len, 0).unwrap_or(0) }
}

#[unsafe(no_mangle)]
extern "C" fn acc_free(device: usize) {
    let invalid = |message| fail(Finding::new(Kind::InvalidArgument, STATEMENT.get(), message));
    if read_environment(|environment| environment.table.host_address(device)).is_some() {
        invalid("`acc_free` was given memory that is still mapped");
    }
    if device != 0 && !current_device().free(device) {
        invalid("`acc_free` was given an address that `acc_malloc` did not return");
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_map_data(host: usize, device: usize, len: usize) {
    if !current_device().shares_memory() {
        let origin = Mention { site: STATEMENT.get(), name: NAME };
        with_environment(|environment| environment.map_to(host..host.saturating_add(len), device, origin));
    }
}

#[unsafe(no_mangle)]
extern "C" fn acc_unmap_data(host: usize) {
    if !current_device().shares_memory() {
        with_environment(|environment| environment.unmap_from(host, Mention { site: STATEMENT.get(), name: NAME }));
    }
}

fn copy(to: usize, from: usize, len: usize) {
    if len != 0 && (to == 0 || from == 0) {
        fail(Finding::new(Kind::InvalidArgument, STATEMENT.get(), "an `acc_memcpy` routine was given a null address"));
    }
    memory::copy(to, from, len);
}

macro_rules! copy_routines {
    ($($name:literal),*) => {$(
        export!($name, (to: usize, from: usize, len: usize) -> () { copy(to, from, len) });
        export!($name "_async", (to: usize, from: usize, len: usize, _queue: i32) -> () { copy(to, from, len) });
    )*};
}

copy_routines!("acc_memcpy_to_device", "acc_memcpy_from_device", "acc_memcpy_device");

/// Copies between the device copies of two host arrays.
#[unsafe(no_mangle)]
extern "C" fn acc_memcpy_d2d(to: usize, from: usize, len: usize, _to_device: i32, _from_device: i32) {
    let [to, from] = [to, from].map(|host| perform(Clause::ADDRESS, bytes(host, len), ASYNC_SYNC));
    copy(to, from, len);
}

#[unsafe(no_mangle)]
extern "C" fn acc_memcpy_d2d_async(to: usize, from: usize, len: usize, to_device: i32, from_device: i32, _queue: i32) {
    acc_memcpy_d2d(to, from, len, to_device, from_device);
}
