//! The OpenACC runtime that programs built by Accolade link.
//!
//! Programs reach it through C entry points only, which [`abi`] describes. With the default feature `library`, the
//! crate also holds the runtime itself, and the `files` that a compiler driver installs: the static library, and the
//! interfaces for Fortran and C.

pub mod abi;

#[cfg(feature = "library")]
mod constants;
#[cfg(feature = "library")]
mod context;
#[cfg(feature = "library")]
mod data;
#[cfg(feature = "library")]
mod derived;
#[cfg(feature = "library")]
mod descriptor;
#[cfg(feature = "library")]
mod device;
#[cfg(feature = "library")]
mod directive;
#[cfg(feature = "library")]
mod entry;
#[cfg(all(feature = "library", not(static_library)))]
pub mod files;
#[cfg(feature = "library")]
mod finding;
#[cfg(feature = "library")]
mod globals;
#[cfg(all(feature = "library", not(static_library)))]
mod gpus;
#[cfg(feature = "library")]
mod image;
#[cfg(feature = "library")]
mod memory;
#[cfg(feature = "library")]
mod mirror;
#[cfg(feature = "library")]
mod observe;
#[cfg(feature = "library")]
mod output;
#[cfg(feature = "library")]
mod process;
#[cfg(feature = "library")]
mod queue;
#[cfg(feature = "library")]
mod region;
#[cfg(feature = "library")]
mod results;
#[cfg(feature = "library")]
mod sanitize;
#[cfg(feature = "library")]
mod section;
#[cfg(feature = "library")]
mod selection;
#[cfg(feature = "library")]
mod site;

#[cfg(all(feature = "library", not(static_library)))]
pub use gpus::{GpuInfo, gpus};
