//! Running passes: one after another over the module, each on all cores over its units.
//!
//! - A task edits one unit. It sees whole the units that the pass leaves alone, and only the headers of the others, as
//!   they were when the pass began. So no task can see another's work.
//! - New top-level ops are requests, merged in the order of the text; diagnostics keep that order too. Output is
//!   therefore the same on any number of threads.
//! - A pass is given valid IR, and each nested module as a module of its own. What the passes edited is verified after
//!   the last of them.

mod catalog;
mod context;
mod parse;
mod pipeline;
mod support;
mod task;
mod unit_pass;

pub use catalog::{Catalog, Options, PassInfo, PipelineError, PipelineInfo};
pub use context::PassContext;
pub use pipeline::Pipeline;
pub use support::InstallSupport;
pub use task::{List, Placement, Task};
pub use unit_pass::UnitPass;

use accolade_ir_core::{Diagnostic, Module};

/// A transformation or check of a verified module.
///
/// The pipeline runs it on each nested `builtin.module` separately, so it need not look inside them.
pub trait Pass: Send + Sync {
    /// Runs the pass.
    ///
    /// # Errors
    /// When the module cannot be compiled. Reporting an error to the context fails the pipeline too.
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed>;
}

/// A pass with no options may be a plain function.
impl<F: Fn(&mut Module, &mut PassContext) -> Result<(), Failed> + Send + Sync> Pass for F {
    fn run(&self, module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        self(module, context)
    }
}

/// Why a pass stopped: a diagnostic, which `?` converts, or the errors that its context has already been given.
#[derive(Debug)]
pub struct Failed(Option<Diagnostic>);

impl From<Diagnostic> for Failed {
    fn from(error: Diagnostic) -> Self {
        Self(Some(error))
    }
}
