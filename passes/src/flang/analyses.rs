//! `acc-initialize-fir-analyses`, which installs Fortran's support analysis.

use accolade_dialects::fir::FortranSupport;
use accolade_ir_core::Module;

use crate::{Failed, InstallSupport, Pass, PassContext, PassInfo};

pub(crate) const INITIALIZE_FIR_ANALYSES: PassInfo =
    PassInfo::new("acc-initialize-fir-analyses", "Give later passes Fortran's names for variables and recipes", |_| {
        Ok(Box::new(InstallSupport::new(FortranSupport)))
    });

/// The same, unless the pipeline has installed a support analysis already.
pub(crate) fn initialize_by_default(module: &mut Module, context: &mut PassContext) -> Result<(), Failed> {
    match context.installed::<InstallSupport>() {
        Some(_) => Ok(()),
        None => InstallSupport::new(FortranSupport).run(module, context),
    }
}
