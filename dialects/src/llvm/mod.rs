//! The `llvm` dialect: LLVM IR's types, instructions and globals. What is not declared here passes through in generic
//! form.

mod types;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;
pub use types::{Array, Function, Pointer, Struct, pointer_type};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("llvm").types(types::TYPES));
}
