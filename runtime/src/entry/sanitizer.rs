//! What code built with `--sanitize` calls besides.

use crate::abi::Sharing;
use crate::descriptor::Descriptor;
use crate::memory::Span;
use crate::region;
use crate::sanitize::races::{self, Construct};
use crate::sanitize::{self, Access, Sanitizer};
use crate::selection::DISCRETE;
use crate::site::{Mention, Site, Text};

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_read(site: Site, name: Text, data: Descriptor) {
    sanitize::with(|sanitizer| sanitizer.access(Mention { site, name }, &data.whole(), Access::Read, region::kernel()));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_write(site: Site, name: Text, data: Descriptor) {
    sanitize::with(|sanitizer| {
        sanitizer.access(Mention { site, name }, &data.whole(), Access::Write, region::kernel())
    });
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_follow(site: Site, name: Text, pointer: Descriptor) {
    if region::kernel().is_some() {
        sanitize::with(|sanitizer| sanitizer.follow(Mention { site, name }, pointer.0));
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_lend(site: Site, name: Text, data: Descriptor, count: i64, reads: i32, writes: i32) {
    let accesses = [(Access::Read, reads), (Access::Write, writes)].into_iter().filter(|it| it.1 != 0).map(|it| it.0);
    sanitize::with(|sanitizer| sanitizer.lend(Mention { site, name }, data.whole(), count.try_into().ok(), accesses));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end_loans() {
    sanitize::with(Sanitizer::end_loans);
}

/// Tells the check for races of a construct that runs on the device.
fn on_device(tell: impl FnOnce(&mut Construct)) {
    if region::kernel().is_some() {
        races::with(tell);
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_construct(has_free_gangs: i32) {
    on_device(|construct| construct.begin(has_free_gangs != 0));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_loop(site: Site, indices: Text, levels: Text) {
    on_device(|construct| construct.begin_loop(races::Loop { site, indices, levels }));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_share(data: Descriptor, sharing: i32) {
    let sharing = [Sharing::Shared, Sharing::Scalar, Sharing::Reduced].into_iter().find(|&it| it as i32 == sharing);
    sharing.into_iter().for_each(|sharing| on_device(|construct| construct.except(data.whole().span(), sharing)));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_iteration(first: i64, second: i64, third: i64) {
    on_device(|construct| construct.begin_iteration([first, second, third]));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_end_loop() {
    on_device(Construct::end_loop);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_atomic(begins: i32) {
    on_device(|construct| construct.is_atomic = begins != 0);
}

/// A local variable's procedure is returning.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_out_of_scope(site: Site, variable: Descriptor) {
    end_storage(variable.whole().span(), site, true);
}

/// The main program has reached its end, and not a `stop`.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn accolade_program_end() {
    DISCRETE.edit(Site::UNKNOWN, |environment| {
        if let Some(sanitizer) = &mut environment.sanitizer {
            environment.table.iter().for_each(|(_, mapping)| sanitizer.leaked(mapping, true));
        }
    });
}

pub(super) fn end_storage(span: Span, site: Site, is_unreachable: bool) {
    DISCRETE.edit(site, |environment| {
        environment.freeing(&span, |sanitizer, mapping| {
            sanitizer.freed_while_mapped(mapping, site);
            if is_unreachable {
                sanitizer.leaked(mapping, false);
            }
        });
    });
}
