//! ClangIR, in LLVM 22's syntax: the ops of C, and those of C++ for classes, virtual calls and exceptions.
//!
//! It follows ClangIR's published definitions, and has not been run against clang. Whatever it does not declare passes
//! through in generic form.
//!
//! ```
//! use accolade_dialects::cir::{self, CirType};
//! use accolade_ir_core::{Module, Source};
//!
//! let text = "cir.global external @grid = #cir.zero : !cir.array<!cir.int<s, 32> x 8>";
//! let module = Module::read(&accolade_dialects::registry(), Source::new("grid.cir", text)).unwrap();
//! let grid = module.ops().find_map(|op| op.cast::<cir::Global>()).unwrap();
//! assert!(matches!(CirType::of(module.cx(), grid.value_type()), Some(CirType::Array { len: 8, .. })));
//! assert!(module.to_string().starts_with("!s32i = !cir.int<s, 32>"));
//! ```

mod acc_declare;
mod acc_types;
mod attrs;
mod build;
mod builtins;
mod classes;
mod control;
mod layout;
mod numbers;
mod symbols;
mod types;
mod values;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;

pub use attrs::*;
pub use builtins::*;
pub use classes::*;
pub use control::*;
pub use numbers::*;
pub use symbols::*;
pub use types::{CirType, Record, RecordBody, RecordKind};
pub(crate) use types::{pointee, ptr_type};
pub use values::*;

pub(crate) fn register(registry: &mut Registry) {
    let ops = [symbols::OPS, control::OPS, values::OPS, numbers::OPS, builtins::OPS, classes::OPS];
    let dialect = ops.into_iter().fold(Dialect::new("cir").unsettled(), Dialect::ops);
    acc_declare::register(registry);
    acc_types::register(registry);
    registry.add_dialect(dialect.types(types::READERS).attrs(attrs::READERS));
}
