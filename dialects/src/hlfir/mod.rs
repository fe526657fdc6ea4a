//! The `hlfir` dialect: Fortran's variables, expressions and assignments, before temporaries are placed in memory.

pub mod build;
mod ops;
mod syntax;
mod types;
mod verify;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;

pub use ops::intrinsics::*;
pub use ops::ordered::*;
pub use ops::values::*;
pub use ops::variables::*;
pub use types::ExprType;

pub(crate) fn register(registry: &mut Registry) {
    let dialect = Dialect::new("hlfir")
        .complete()
        .ops(ops::variables::OPS)
        .ops(ops::values::OPS)
        .ops(ops::intrinsics::OPS)
        .ops(ops::ordered::OPS)
        .types(&[("expr", ExprType::read)]);
    registry.add_dialect(dialect);
}
