//! What lowered code calls for directives and their data. [`crate::abi::function`] describes each.
//!
//! A directive whose `if` is false has no [`Directive`]. Its clauses then do nothing.

use super::data_routines::is_present;
use super::device_routines::{set_device, shut_down};
use super::queue_routines::on_queue;
use crate::abi::{ASYNC_SYNC, Clause, NO_DEVICE_NUMBER, Setting, device_kind};
use crate::data::Variable;
use crate::descriptor::Descriptor;
use crate::directive::Directive;
use crate::queue::{self, Queue};
use crate::site::{STATEMENT, Site, Text};
use crate::{constants, process, region, results, selection};

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_start(stamp: Text) {
    process::start(stamp.as_str());
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_begin(site: Site, condition: i32, queue: i64) -> Option<Box<Directive>> {
    process::require_start();
    (condition != 0).then(|| Directive::begin(site, Queue::select(queue)))
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_wait(directive: Option<&mut Directive>, queue: i64) {
    if let Some(directive) = directive {
        directive.wait(Some(Queue::select(queue)));
    }
}

/// The host itself waits for another device.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_wait_device(directive: Option<&mut Directive>, number: i32, queue: i64) {
    if selection::resolve(Some(number), device_kind::CURRENT) == selection::current_number(device_kind::CURRENT) {
        accolade_wait(directive, queue);
    } else if directive.is_some() {
        on_queue(Some(number), ASYNC_SYNC, |other| other.wait(Some(Queue::select(queue))));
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
    let descriptor = if pointer == Descriptor(0) { data } else { pointer };
    let variable = Variable::behind(name, pointer, descriptor.section(&directive.bounds));
    let (host, creations) = (variable.section.base, directive.creations());
    let address = directive.apply(clause, variable);
    if clause.has(Clause::ANY_PART) && directive.creations() != creations {
        directive.copied_implicitly(descriptor);
    }
    directive.bounds.clear();
    if address == host { 0 } else { address }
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
    directive.map_or(pointer.0, |directive| directive.pointer(pointer, copy, base))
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
    let number = (value != NO_DEVICE_NUMBER).then_some(value as i32);
    match setting {
        Setting::Init | Setting::Device => set_device(number, device_kind),
        Setting::Shutdown => shut_down(number, device_kind),
        Setting::DefaultAsync => queue::set_default(value),
    }
    STATEMENT.set(statement);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_allocated(descriptor: Descriptor) {
    if region::kernel().is_none() {
        selection::for_each_in_use(|context| context.change(STATEMENT.get(), |it| it.allocated(descriptor)));
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_deallocating(descriptor: Descriptor) {
    if region::kernel().is_none() {
        selection::for_each_in_use(|context| context.edit(STATEMENT.get(), |it| it.deallocating(descriptor)));
    }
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

/// Names the statement that is about to call a routine, and returns the one named before.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_at(site: Site) -> Site {
    crate::sanitize::loans::cancel();
    STATEMENT.replace(site)
}
