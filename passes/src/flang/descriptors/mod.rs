//! Passes on the descriptors of derived types, and on other globals.

pub(crate) mod default_init;
pub(crate) mod type_descriptors;
pub(crate) mod unused_globals;
