//! The passes and pipelines that Accolade ships.

use crate::lower::host;
use crate::pipelines::{self, prepare_and_lower};
use crate::{Catalog, Mode, PassInfo, PipelineInfo, flang};

const PASSES: &[PassInfo] = &[
    crate::acc::declare::PASS,
    crate::acc::pairing::PASS,
    crate::flang::analyses::INITIALIZE_FIR_ANALYSES,
    crate::acc::implicit_data::PASS,
    crate::acc::legalize_data::PASS,
    crate::acc::offload::implicit_declare::PASS,
    crate::acc::offload::implicit_routine::PASS,
    crate::acc::offload::live_ins::PASS,
    crate::acc::legalize_serial::PASS,
    crate::acc::tiling::PASS,
    crate::flang::target_memory::PASS,
    crate::acc::specialize::if_clause::PASS,
    crate::acc::specialize::host::PASS,
    crate::acc::specialize::device::PASS,
    crate::flang::recipe_bufferization::PASS,
    crate::flang::scf_bodies::PASS,
    crate::cleanup::canonicalize::PASS,
    crate::cleanup::cse::PASS,
    crate::cleanup::symbol_dce::PASS,
    crate::flang::descriptors::default_init::PASS,
    crate::flang::descriptors::type_descriptors::PASS,
    crate::flang::descriptors::unused_globals::PASS,
    crate::lower::declare::PASS,
    crate::lower::arrays::PASS,
    crate::lower::data::PASS,
    crate::lower::data::components::PASS,
    crate::lower::data::footprint::PASS,
    crate::lower::data::threads::PASS,
    crate::lower::gpu::twins::PASS,
    crate::lower::gpu::kernels::PASS,
    crate::lower::gpu::symbols::PASS,
    crate::lower::sanitize::races::PASS,
    crate::lower::sanitize::PASS,
    flang::repair::loops::PASS,
    flang::repair::private_uses::PASS,
    flang::repair::recipes::PASS,
    flang::shifts::PASS,
    flang::repair::implicit_clauses::PASS,
    host::schedule::PASS,
    host::reductions::PASS,
    host::bind::PASS,
    host::fork::PASS,
    host::constructs::OUTLINE_TEAMS,
    host::constructs::OUTLINE,
    host::recipes::PASS,
    host::loops::PASS,
    host::constructs::PASS,
    host::atomics::PASS,
    host::finish::PASS,
];

const PIPELINES: &[PipelineInfo] = &[
    PipelineInfo::new(
        "acc-pipeline",
        "Make what is implicit explicit, simplify the constructs, and prove that every entry has its exit",
        pipelines::standard,
    ),
    PipelineInfo::new("acc-lower-multicore", "Lower flang's OpenACC to threads that share the host's memory", || {
        prepare_and_lower(Mode::Multicore)
    }),
    PipelineInfo::new("acc-lower-gpu", "Lower flang's OpenACC to kernels, with their launches", || {
        prepare_and_lower(Mode::Gpu)
    }),
    PipelineInfo::new("acc-lower-discrete", "Lower flang's OpenACC to threads with separate device memory", || {
        prepare_and_lower(Mode::Discrete)
    }),
    PipelineInfo::new("acc-lower-serial", "Lower flang's OpenACC to one thread, with no OpenMP", || {
        prepare_and_lower(Mode::Serial)
    }),
    PipelineInfo::new(
        "acc-lower-sanitize",
        "Lower flang's OpenACC to one thread with separate device memory, and check every access",
        || prepare_and_lower(Mode::Sanitize),
    ),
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
