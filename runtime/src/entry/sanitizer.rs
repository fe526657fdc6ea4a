//! What code built with `--sanitize` calls besides.

use crate::descriptor::Descriptor;
use crate::memory::Span;
use crate::region;
use crate::sanitize::{self, Access};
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
            environment.table.iter().for_each(|(_, mapping)| sanitizer.leaked(mapping));
        }
    });
}

pub(super) fn end_storage(span: Span, site: Site, is_unreachable: bool) {
    DISCRETE.edit(site, |environment| {
        environment.freeing(&span, |sanitizer, mapping| {
            sanitizer.freed_while_mapped(mapping, site);
            if is_unreachable {
                sanitizer.leaked(mapping);
            }
        });
    });
}
