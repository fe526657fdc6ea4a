//! The passes and pipelines that Accolade ships.

use crate::lower::{compute, pipelines};
use crate::{Catalog, PassInfo, PipelineInfo, flang};

const PASSES: &[PassInfo] = &[
    crate::declare::PASS,
    crate::pairing::PASS,
    crate::support::INITIALIZE_FIR_ANALYSES,
    crate::implicit_data::PASS,
    crate::legalize_data::PASS,
    crate::offload::implicit_declare::PASS,
    crate::offload::implicit_routine::PASS,
    crate::offload::live_ins::PASS,
    crate::legalize_serial::PASS,
    crate::loop_tiling::PASS,
    crate::target_memory::PASS,
    crate::specialize::if_clause::PASS,
    crate::specialize::host::PASS,
    crate::specialize::device::PASS,
    crate::flang::recipe_bufferization::PASS,
    crate::flang::scf_bodies::PASS,
    crate::cleanup::canonicalize::PASS,
    crate::cleanup::cse::PASS,
    crate::cleanup::symbol_dce::PASS,
    crate::flang::default_init::PASS,
    crate::flang::type_descriptors::PASS,
    crate::flang::unused_globals::PASS,
    crate::lower::declare::PASS,
    crate::lower::data::PASS,
    crate::lower::data::threads::PASS,
    crate::lower::sanitize::PASS,
    flang::loops::PASS,
    flang::private_uses::PASS,
    flang::recipes::PASS,
    flang::implicit_clauses::PASS,
    compute::schedule::PASS,
    compute::reductions::PASS,
    compute::bind::PASS,
    compute::constructs::FORK_LOOPS,
    compute::recipes::PASS,
    compute::loops::PASS,
    compute::constructs::PASS,
    compute::atomics::PASS,
    compute::finish::PASS,
];

const PIPELINES: &[PipelineInfo] = &[
    PipelineInfo::new(
        "acc-pipeline",
        "Make what is implicit explicit, simplify the constructs, and prove that every entry has its exit",
        "acc-initialize-fir-analyses,acc-implicit-declare,acc-lower-declare,acc-implicit-routine,acc-implicit-data,\
         openacc-legalize-data-values,acc-legalize-serial,acc-if-clause-lowering,acc-loop-tiling,\
         fir-acc-recipe-bufferization,flang-wrap-scf-bodies,acc-verify-pairing",
    ),
    pipelines::MULTICORE,
    pipelines::DISCRETE,
    pipelines::SERIAL,
    pipelines::SANITIZE,
];

impl Catalog {
    /// Every pass and pipeline of this crate, to which a user may add more.
    pub fn standard() -> Self {
        let mut catalog = Self::default();
        PASSES.iter().for_each(|&pass| catalog.add_pass(pass));
        PIPELINES.iter().for_each(|&pipeline| catalog.add_pipeline(pipeline));
        catalog
    }
}
