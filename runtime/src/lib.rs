//! The OpenACC runtime that programs built by Accolade link.
//!
//! Programs reach it through C entry points only. As a Rust library it offers the [`files`] that a compiler driver
//! installs: the static library, and the interfaces for Fortran and C.

mod data;
mod descriptor;
mod device;
mod directive;
mod entry;
#[cfg(not(static_library))]
pub mod files;
mod finding;
mod memory;
mod observe;
mod process;
mod queue;
mod sanitize;
mod section;
mod site;
