//! A parallel pass manager, and Accolade's passes.
//!
//! A [`Pipeline`] runs passes from a [`Catalog`], or your own. A [`Pass`] usually hands a closure to
//! [`PassContext::edit_units`], which calls it for each top-level op on all cores.
//!
//! ```
//! use accolade_ir_core::{Module, Source, Traits};
//! use accolade_passes::{Failed, Pass, PassContext, Pipeline};
//!
//! /// Erases the pure ops whose results nothing uses.
//! struct Sweep;
//!
//! impl Pass for Sweep {
//!     fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
//!         context.edit_units(module, |_| true, |task| {
//!             for op in task.find(|op| op.has(Traits::PURE)).into_iter().rev() {
//!                 let results = task.unit.op(op).results();
//!                 if !results.is_empty() && !results.iter().any(|&result| task.unit.is_used(result)) {
//!                     task.unit.erase(op);
//!                 }
//!             }
//!             Ok(())
//!         })?;
//!         Ok(())
//!     }
//! }
//!
//! let source = Source::new("dead.mlir", "%0 = unrealized_conversion_cast to i32");
//! let mut module = Module::read(&accolade_dialects::registry(), source).unwrap();
//! let mut pipeline = Pipeline::new();
//! pipeline.push("sweep", Sweep);
//! pipeline.run(&mut module).unwrap();
//! assert_eq!(module.ops().count(), 0);
//! ```

#![forbid(unsafe_code)]

mod acc;
mod analysis;
pub mod check;
mod cleanup;
pub mod explain;
mod flang;
mod lower;
mod manager;
pub mod pipelines;
mod standard;
mod target;
mod util;

pub use accolade_runtime::abi::Mode;
pub use flang::constructs;
pub use lower::gpu;
pub use manager::{
    Catalog, Failed, InstallSupport, List, Options, Pass, PassContext, PassInfo, Pipeline, PipelineError, PipelineInfo,
    Placement, Task, UnitPass,
};
pub use target::Target;

/// Runs the examples of the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
