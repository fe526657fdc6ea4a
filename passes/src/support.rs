//! The [`OpenAccSupport`] of a pipeline, and `acc-initialize-fir-analyses`, which installs Fortran's.

use std::sync::Arc;

use accolade_dialects::acc::{DefaultSupport, OpenAccSupport};
use accolade_dialects::fir::FortranSupport;
use accolade_ir_core::Module;

use crate::{Failed, Pass, PassContext, PassInfo};

pub(crate) const INITIALIZE_FIR_ANALYSES: PassInfo =
    PassInfo::new("acc-initialize-fir-analyses", "Give later passes Fortran's names for variables and recipes", |_| {
        Ok(Box::new(InstallSupport::new(FortranSupport)))
    });

/// A set-up pass that makes an implementation the [`PassContext::support`] of all later passes. No edit invalidates it.
#[derive(Clone)]
pub struct InstallSupport(Arc<dyn OpenAccSupport>);

impl InstallSupport {
    /// The pass that installs `support`.
    pub fn new(support: impl OpenAccSupport + 'static) -> Self {
        Self(Arc::new(support))
    }
}

impl Pass for InstallSupport {
    fn run(&self, _: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
        context.install(self.clone());
        Ok(())
    }
}

impl PassContext {
    /// What the latest [`InstallSupport`] installed, or else [`DefaultSupport`].
    pub fn support(&self) -> Arc<dyn OpenAccSupport> {
        match self.installed::<InstallSupport>() {
            Some(installed) => installed.0.clone(),
            None => Arc::new(DefaultSupport),
        }
    }
}
