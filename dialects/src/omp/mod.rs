//! The `omp` dialect: OpenMP's constructs. What is not declared here passes through in generic form.
//!
//! Operand groups and attributes keep the names that LLVM's generic form gives them, and an op's one region is `body`.

#[macro_use]
mod clauses;

mod attrs;
mod bodies;
mod canonical;
mod loops;
mod parallel;
mod recipes;
mod sync;
mod target;

use accolade_ir_core::Registry;
use accolade_ir_core::schema::Dialect;
pub use attrs::{Hint, MemoryOrder, Schedule, Sharing};
pub use loops::{LoopNest, Simd, Wsloop};
pub use parallel::{Parallel, Single, Terminator};
pub use recipes::{DeclareReduction, Private, Yield};
pub use sync::{AtomicCapture, AtomicRead, AtomicUpdate, AtomicWrite, Barrier, Critical, CriticalDeclare};
pub use target::{TargetAllocMem, TargetFreeMem};

pub(crate) fn register(registry: &mut Registry) {
    let ops = [parallel::OPS, loops::OPS, canonical::OPS, sync::OPS, recipes::OPS, target::OPS];
    registry
        .add_dialect(ops.into_iter().fold(Dialect::new("omp").attrs(attrs::ATTRS).types(attrs::TYPES), Dialect::ops));
}
