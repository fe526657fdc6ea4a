//! What lowered code calls. [`crate::abi::function`] describes each.
//!
//! A directive whose `if` is false has no [`Directive`]. Its clauses then do nothing.

use super::data_routines::is_present;
use super::device_routines::{acc_init_device, acc_set_device_num, acc_shutdown_device};
use crate::abi::{Clause, Setting, device_kind};
use crate::data::Variable;
use crate::descriptor::Descriptor;
use crate::directive::{Directive, KERNEL};
use crate::process::{self, REGION_KIND, with_environment};
use crate::queue::{self, Queue};
use crate::site::{STATEMENT, Site, Text};
use crate::{constants, results};

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_start(stamp: Text) {
    process::start(stamp.as_str());
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_num_threads() -> i32 {
    if process::is_sanitizing() { 1 } else { process::settings().threads }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_begin(site: Site, condition: i32, queue: i64) -> Option<Box<Directive>> {
    process::require_start();
    (condition != 0).then(|| Box::new(Directive::begin(site, Queue::select(queue))))
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_wait(directive: Option<&mut Directive>, queue: i64) {
    if let Some(directive) = directive {
        directive.wait(Some(Queue::select(queue)));
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_wait_all(directive: Option<&mut Directive>) {
    if let Some(directive) = directive {
        directive.wait(None);
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_bounds(directive: Option<&mut Directive>, lower: isize, upper: isize) {
    if let Some(directive) = directive {
        directive.bounds.push(lower..=upper);
    }
}

/// The variable is `pointer`, the own descriptor of an allocatable or a pointer, or else `data`. The result is null if
/// the variable has no device copy.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_clause(
    directive: Option<&mut Directive>,
    clause: Clause,
    name: Text,
    data: Descriptor,
    pointer: Descriptor,
) -> usize {
    let Some(directive) = directive else { return 0 };
    let bounds = std::mem::take(&mut directive.bounds);
    let variable = match pointer {
        Descriptor(0) => Variable::direct(name, data.section(&bounds)),
        _ => Variable::behind(name, pointer, pointer.section(&bounds)),
    };
    let host = variable.section.base;
    Some(directive.apply(clause, variable)).filter(|&address| address != host).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_rebase(descriptor: Descriptor, base: usize) {
    descriptor.rebase(base);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_pointer(
    directive: Option<&mut Directive>,
    pointer: Descriptor,
    copy: Descriptor,
    base: usize,
) -> usize {
    directive.map_or(pointer, |_| Directive::pointer(pointer, copy, base)).0
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_launch(directive: Option<&mut Directive>) {
    if let Some(directive) = directive {
        directive.launch();
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end(directive: Option<Box<Directive>>) {
    if let Some(directive) = directive {
        directive.end();
    }
}

/// `init`, `shutdown` and `set`. The `value` is a device number, or for `default_async` a queue.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_configure(
    directive: Option<&mut Directive>,
    setting: Setting,
    device_kind: i32,
    value: i64,
) {
    let Some(directive) = directive else { return };
    let statement = STATEMENT.replace(directive.site());
    match setting {
        Setting::Init => acc_init_device(value as i32, device_kind),
        Setting::Shutdown => acc_shutdown_device(value as i32, device_kind),
        Setting::Device => acc_set_device_num(value as i32, device_kind),
        Setting::DefaultAsync => queue::set_default(value),
    }
    STATEMENT.set(statement);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_allocated(descriptor: Descriptor) {
    with_environment(|environment| environment.allocated(descriptor));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_deallocating(descriptor: Descriptor) {
    with_environment(|environment| {
        environment.deallocating(descriptor);
        Ok(())
    });
}

/// The copy of a global that the calling thread works on.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_global(address: usize) -> usize {
    KERNEL.get().map_or(address, |_| process::device_global(address))
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_constant(data: Descriptor) -> usize {
    let span = data.whole().span();
    constants::add_argument(span.clone());
    span.start
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end_constant(start: usize) {
    constants::remove_argument(start);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_result(address: usize) {
    results::begin(address);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end_result(site: Site, data: Descriptor) {
    if !results::end() {
        return;
    }
    let variable = || Variable::direct(Text::new(c"result"), data.whole());
    // This variable may be the result of the caller.
    results::note(variable().section.base);
    if is_present(variable()) != 0 {
        let mut directive = Directive::begin(site, Queue::Sync);
        directive.apply(Clause::UPDATE.with(Clause::TO_DEVICE), variable());
        directive.end();
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_on_device() -> i32 {
    REGION_KIND.get().unwrap_or(device_kind::NONE)
}

/// Puts a thread of a team on the device or back on the host, and returns where it was.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_move_thread(kind: i32) -> i32 {
    let is_discrete = !matches!(kind, device_kind::NONE | device_kind::HOST);
    KERNEL.set(is_discrete.then(|| KERNEL.get().unwrap_or(Queue::Sync)));
    REGION_KIND.replace((kind != device_kind::NONE).then_some(kind)).unwrap_or(device_kind::NONE)
}

/// Names the statement that is about to call a routine, and returns the one named before.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_at(site: Site) -> Site {
    STATEMENT.replace(site)
}
