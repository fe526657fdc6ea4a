//! The [`OpenAccSupport`] of a pipeline.

use std::sync::Arc;

use accolade_dialects::acc::{DefaultSupport, OpenAccSupport};
use accolade_ir_core::Module;

use crate::{Failed, Pass, PassContext};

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
