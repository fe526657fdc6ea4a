//! The `llvm` dialect: LLVM IR's types, instructions and globals. What is not declared here passes through in generic
//! form.

mod acc_types;
mod attrs;
mod calls;
mod intrinsics;
mod memory;
mod metadata;
mod symbols;
mod types;
mod values;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;
pub use attrs::Linkage;
pub use calls::{Call, Return, Unreachable};
pub use intrinsics::{StackRestore, StackSave};
pub use memory::{Alloca, ElementPointer, Load, Store};
pub use symbols::{AddressOf, Func, Global, GlobalCtors, GlobalDtors};
pub use types::{Array, Function, Pointer, Struct};
pub use values::{Blank, Cast, Constant, InsertValue};

pub(crate) fn register(registry: &mut Registry) {
    let dialect = Dialect::new("llvm").types(types::TYPES).attrs(attrs::KEYWORDS).attrs(metadata::TEMPLATES);
    let ops = [symbols::OPS, calls::OPS, memory::OPS, values::OPS, intrinsics::OPS];
    acc_types::register(registry);
    registry.add_dialect(ops.into_iter().fold(dialect, Dialect::ops));
}
