//! Splitting off the code that runs on a GPU.

mod derived;

use accolade_ir_core::{Diagnostic, Module};
pub use derived::{Unsupported, avoid_type_descriptors};

use crate::Target;

/// What the symbol of each kernel starts with.
pub const KERNEL_PREFIX: &str = "accolade_kernel_";
/// Before a variable's symbol, this names the global that holds its address on the device.
pub const ADDRESS_PREFIX: &str = "accolade_address_";

/// The device module of a prepared module, if that has kernels or routines for a GPU.
///
/// # Errors
/// What cannot run on a GPU.
pub fn split(_module: &mut Module, _target: &Target) -> Result<Option<Module>, Vec<Diagnostic>> {
    Ok(None)
}
