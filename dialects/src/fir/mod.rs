//! FIR, flang's dialect for Fortran: its types, attributes and ops.
//!
//! [`FirType`] and the functions beside it make and inspect types; [`build`] inserts ops; [`TypeInfo`] and
//! [`DefaultInit`] tell what a derived type's components start as. [`Place`] tells which variable an address
//! is in, [`mangle`] what a symbol means, and [`library`] what flang's runtime does.

mod acc_declare;
mod acc_offload;
mod acc_types;
mod attrs;
pub mod build;
mod declaration;
mod default_init;
mod layout;
pub mod library;
pub mod mangle;
mod ops;
mod place;
mod type_info;
mod types;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;

pub use acc_types::reduce::{combined, identity};
pub use acc_types::{FortranSupport, is_flang_recipe};
pub use attrs::{
    BoxField, CaseTag, InlineFlags, Locality, LowerBounds, PackHeuristics, ProcedureFlags, ReduceOperation,
    VariableFlags,
};
pub use declaration::{Declaration, shape_dimension};
pub use default_init::DefaultInit;
pub use layout::size_of;
pub use ops::*;
pub use place::{Place, Step, StepKind, alternatives, unconverted};
pub use type_info::TypeInfoBuilder;
pub use types::*;

pub(crate) fn register(registry: &mut Registry) {
    let dialect = Dialect::new("fir").complete().types(types::syntax::READERS).attrs(attrs::READERS);
    acc_declare::register(registry);
    acc_types::register(registry);
    registry.add_dialect(ops::ALL.iter().fold(dialect, |dialect, ops| dialect.ops(ops)));
    registry.add_implementation::<dyn crate::acc::OffloadOps>(&acc_offload::FirOffload);
}
