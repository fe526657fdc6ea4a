//! The pipelines that Accolade's commands run.
//!
//! `fc`, `check` and `explain` all start with [`prepare`], so they see the same program. `fc` goes on with [`lower`]
//! and [`drop_unused`].

use crate::acc::legalize_data::LegalizeData;
use crate::flang::constructs::BuildConstructs;
use crate::flang::descriptors::{type_descriptors, unused_globals};
pub use crate::flang::shifts::has_shifts;
use crate::lower::{self, gpu, host};
use crate::{Mode, Pipeline, Target, acc, flang};

/// Turns flang's IR into the program that OpenACC says it is: [`repair`], then [`complete`].
pub fn prepare(target: &Target) -> Pipeline {
    let mut pipeline = repair(target);
    pipeline.append(complete(target));
    pipeline
}

/// Makes the `acc` ops of a source from the markers that the front end left in it. That needs no [`repair`].
pub fn build(constructs: BuildConstructs) -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.push("flang-build-constructs", constructs);
    pipeline
}

/// Mends the loops and private copies that flang's own lowering of OpenACC spoils.
pub fn repair(target: &Target) -> Pipeline {
    let mut pipeline = starting_with(target);
    pipeline.add(&[flang::repair::loops::PASS, flang::repair::private_uses::PASS]);
    pipeline
}

/// Gives each variable of a compute construct its clause, makes the body use the clause's result, makes every recipe
/// anew from its variable's type, and proves that every entry has its exit.
pub fn complete(target: &Target) -> Pipeline {
    let (name, legalize) = (acc::legalize_data::PASS.name, LegalizeData { to_device: true, data_constructs: false });
    let mut pipeline = starting_with(target);
    pipeline.add(&[flang::analyses::INITIALIZE_FIR_ANALYSES]).push(name, legalize);
    pipeline.add(&[acc::implicit_data::PASS]).push(name, legalize);
    pipeline.add(&[flang::repair::recipes::PASS, flang::repair::implicit_clauses::PASS, acc::pairing::PASS]);
    pipeline
}

/// Lowers a [prepared](prepare) module to calls of the runtime, and to OpenMP or plain loops.
pub fn lower(target: &Target) -> Pipeline {
    let mut pipeline = starting_with(target);
    if target.mode == Mode::Sanitize {
        pipeline.add(&[lower::sanitize::races::PASS]);
    }
    let declare = [acc::offload::implicit_routine::PASS, host::bind::PASS, lower::declare::PASS];
    let loops = [host::recipes::PASS, host::loops::PASS];
    if target.has_threads() {
        // The analyses and the outlining need the variables that the data pass hides behind calls.
        pipeline.append(scalarize(target));
        if target.is_gpu() {
            pipeline.add(&[lower::data::footprint::PASS, acc::offload::implicit_routine::PASS, gpu::twins::PASS]);
            pipeline.add(&[host::reductions::PASS, gpu::kernels::PASS, gpu::symbols::PASS]);
            // What is left is for the host's threads, when there is no GPU.
            pipeline.push("set-target", Target { mode: Mode::Discrete, ..*target });
            pipeline.add(&[host::schedule::PASS]).append(starting_with(target));
        } else {
            pipeline.add(&[host::schedule::PASS, host::reductions::PASS, lower::data::footprint::PASS]);
        }
        pipeline.add(&declare).add(&[host::fork::PASS]).add(&loops);
        pipeline.add(&[host::atomics::PASS, host::constructs::OUTLINE_TEAMS, host::constructs::OUTLINE]);
        pipeline.add(&[lower::data::PASS, host::constructs::PASS]);
    } else {
        pipeline
            .add(&declare)
            .add(&[lower::data::PASS])
            .add(&loops)
            .add(&[host::constructs::PASS, host::atomics::PASS]);
    }
    pipeline.add(&[lower::data::threads::PASS]);
    if target.mode == Mode::Sanitize {
        pipeline.add(&[lower::sanitize::PASS]);
    }
    pipeline.add(&[host::finish::PASS]);
    pipeline
}

/// The first steps of [`lower`] for threads: a GPU gets its components, and array statements become loops.
pub(crate) fn scalarize(target: &Target) -> Pipeline {
    let mut pipeline = starting_with(target);
    if target.is_gpu() {
        pipeline.add(&[lower::data::components::PASS]);
    }
    pipeline.add(&[lower::arrays::PASS]);
    pipeline
}

/// Erases other files' types and variables, which are most of a real file, where this one does not use them. Only a
/// debugger misses the variables.
pub fn drop_unused(keeps_variables: bool) -> Pipeline {
    let mut pipeline = Pipeline::new();
    if !keeps_variables {
        pipeline.add(&[unused_globals::PASS]);
    }
    pipeline.push(type_descriptors::PASS.name, type_descriptors::DropTypeDescriptors { report: false });
    pipeline
}

/// Mends the FIR that flang's optimiser makes of a module that [`has_shifts`].
pub fn repair_shifts() -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.add(&[flang::shifts::PASS]);
    pipeline
}

/// `acc-lower-MODE`.
pub(crate) fn prepare_and_lower(mode: Mode) -> Pipeline {
    let mut pipeline = prepare(&Target::new(mode));
    pipeline.append(lower(&Target::new(mode)));
    pipeline
}

/// `acc-pipeline`.
pub(crate) fn standard() -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.push(flang::analyses::INITIALIZE_FIR_ANALYSES.name, flang::analyses::initialize_by_default);
    pipeline.add(&[flang::repair::loops::PASS, flang::repair::private_uses::PASS]);
    pipeline.add(&[acc::offload::implicit_declare::PASS, acc::declare::PASS, acc::offload::implicit_routine::PASS]);
    pipeline.push(acc::legalize_data::PASS.name, LegalizeData { to_device: true, data_constructs: false });
    pipeline.add(&[acc::implicit_data::PASS, acc::legalize_data::PASS]);
    pipeline.add(&[flang::repair::recipes::PASS, flang::repair::implicit_clauses::PASS]);
    pipeline.add(&[acc::legalize_serial::PASS, acc::specialize::if_clause::PASS]);
    pipeline.push(acc::tiling::PASS.name, acc::tiling::LoopTiling::FOR_ANY_TRIP_COUNT);
    pipeline.add(&[flang::recipe_bufferization::PASS, flang::scf_bodies::PASS, acc::pairing::PASS]);
    pipeline
}

fn starting_with(target: &Target) -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.push("set-target", *target);
    pipeline
}
