//! `acc-initialize-fir-analyses`, which installs Fortran's support analysis.

use accolade_dialects::fir::FortranSupport;

use crate::{InstallSupport, PassInfo};

pub(crate) const INITIALIZE_FIR_ANALYSES: PassInfo =
    PassInfo::new("acc-initialize-fir-analyses", "Give later passes Fortran's names for variables and recipes", |_| {
        Ok(Box::new(InstallSupport::new(FortranSupport)))
    });
